#pragma once

namespace swell {
class Function;
struct Target;

/// Deletes a store whose bytes a later one in its block overwrites before anything can read them.
/// Needs: addresses with their constants apart. Cost: linear; it keeps a few later stores in mind.
void removeDeadStores(Function& function, const Target& target);
}  // namespace swell
