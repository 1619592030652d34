#pragma once

#include "api/result.h"
#include "sim/sanitize/findings.h"

namespace swell {
/// Makes each finding an error of the result, and all of them its part SWELL_FINDINGS. One without a source position
/// is laid to `inputName`.
void addFindings(const sim::Findings& findings, std::string_view inputName, Result& result);
}  // namespace swell
