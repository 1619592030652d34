#pragma once

#include "sim/step.h"

// What each family of instructions does. A `prepare` function gives the handler of a step, which it may adjust for
// that handler, or null if the instruction is not of its family.
namespace swell::sim {
Handler prepareControl(Step& step, const Target& target);
Handler prepareScalarAlu(Step& step);
/// For every instruction that computes each lane from that lane's sources, and for scalar floating point.
Handler prepareLaneOperation(Step& step, const Target& target);
Handler prepareCrossLane(Step& step);
Handler prepareSmallFloatConversion(Step& step, const Target& target);
Handler prepareMatrix(Step& step, const Target& target);
Handler prepareLds(Step& step);
Handler prepareFlat(Step& step);
Handler prepareBuffer(Step& step, const Target& target);
Handler prepareImage(const Step& step);

void runScalarMemory(Wave& wave, const Step& step);
void runGws(Wave& wave, const Step& step);
void runExport(Wave& wave, const Step& step);
}  // namespace swell::sim
