#pragma once

#include "import/body/body.h"

namespace swell {
/// Imports the whole body.
void importBlocks(Body& body);
}  // namespace swell
