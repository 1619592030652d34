#include "ir/estimated_cycles.h"

namespace swell {
namespace {
constexpr unsigned kClassCount = static_cast<unsigned>(Latency::Export) + 1;

// In the order of Latency: scalar, scalar float, control, branch; full rate, wide, quarter rate, transcendental;
// double, double transcendental, matrix without its passes; scalar memory, LDS, vector memory, export.
// clang-format off
constexpr EstimatedCycles kGfx8[kClassCount] = {
    {4, 4}, {4, 4}, {4, 4}, {4, 4},   {4, 4}, {8, 8}, {16, 16}, {16, 16},   {32, 32}, {64, 64}, {4, 4},
    {4, 80}, {4, 96}, {4, 600}, {4, 4}};
constexpr EstimatedCycles kGfx9[kClassCount] = {
    {4, 4}, {4, 4}, {4, 4}, {4, 4},   {4, 4}, {4, 4}, {16, 16}, {16, 16},   {4, 4}, {32, 32}, {4, 16},
    {4, 80}, {4, 96}, {4, 600}, {4, 4}};
constexpr EstimatedCycles kRdna[kClassCount] = {
    {1, 2}, {1, 4}, {1, 1}, {1, 1},   {1, 5}, {2, 6}, {4, 8}, {1, 10},   {16, 20}, {32, 36}, {1, 5},
    {1, 60}, {1, 64}, {1, 500}, {1, 1}};
// clang-format on
}  // namespace

CycleEstimator::CycleEstimator(const Target& target)
    : byClass_(target.generation == Generation::Gfx8   ? kGfx8
               : target.generation == Generation::Gfx9 ? kGfx9
                                                       : kRdna),
      cyclesPerPass_(4),
      hasWaitStates_(target.generation == Generation::Gfx9) {}
}  // namespace swell
