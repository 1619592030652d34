#pragma once

namespace swell {
class Function;

/// Puts the blocks in reverse postorder, and deletes those that the entry does not reach. Cost: linear.
void sortBlocks(Function& function);
}  // namespace swell
