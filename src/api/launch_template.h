#pragma once

#include "api/code_summary.h"

namespace swell {
/// A launch file with one workgroup of each kernel, on zeros, that saves every buffer.
std::string writeLaunchTemplate(const CodeSummary& summary, const InfoOptions& options);
}  // namespace swell
