#pragma once

#include "api/result.h"
#include "driver/parse_options.h"

namespace swell {
/// The input's code object, compiled if need be, and then with a line table if a report is to show the source.
std::string codeToRunFrom(const Input& input, const Request& request, Result& result);

/// The bodies of swell_run and swell_run_launch_file.
void runLaunch(const Input& input, const Request& request, const swell_launch* launch, const swell_listener* listener,
               Result& result);
void runLaunchFile(const Input& input, const Request& request, const std::string& path, const swell_listener* listener,
                   Result& result);
}  // namespace swell
