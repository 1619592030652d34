#pragma once

#include <cstdint>
#include <span>

namespace swell {
class Function;
class Liveness;

/// Computes cheap vector values afresh at their uses, where they would otherwise wait in registers through code that
/// has too few. It takes back what hoisting and value numbering have overdone: many offsets from one base.
/// `excess` gives, for each block, how many vector dwords are too many at its peak; `spareDwords` more are freed.
/// Returns whether it changed anything. Needs: SSA. Leaves: `liveness` out of date. Cost: linear, and a sort of the
/// candidates.
bool rematerialise(Function& function, const Liveness& liveness, std::span<const uint32_t> excess,
                   unsigned spareDwords);
}  // namespace swell
