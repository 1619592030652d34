#pragma once

#include "api/result.h"
#include "driver/parse_options.h"

namespace swell {
/// Compiles source or IR for each chip that the request names. Several make an offload bundle.
void build(const Input& input, const Request& request, Result& result);
/// The same for several inputs, which are linked.
void buildTogether(std::span<const Input> inputs, const Request& request, Result& result);

/// The bytes themselves, or what -mcpu chooses of an offload bundle or of a program for the host.
std::string codeObjectIn(std::string_view bytes, const Request& request);

/// The same, but source and IR are compiled first.
std::string codeObjectFrom(const Input& input, const Request& request, Result& result);
}  // namespace swell
