#pragma once

#include "driver/parse_options.h"
#include "launch/journal.h"

namespace swell {
/// Writes the statistics and the report that the request asks for, of all the journal's launches.
void writeResults(const Request& request, const sim::Journal& journal);
/// Prints the findings of the sanitizer, and writes them if the request asks for that.
void writeFindings(const Request& request, const sim::Findings& findings);
}  // namespace swell
