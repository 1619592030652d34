#pragma once

#include "driver/pass.h"

namespace swell {
/// The stage of a function. MIR from llc carries none of Swell's marks, so it may count as several.
Stage stageOf(const Function& function);

/// Throws an Error that names the pass and both stages, unless the function is at a stage that the pass needs.
void checkStageBefore(const Pass& pass, const Function& function);
}  // namespace swell
