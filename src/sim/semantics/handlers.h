#pragma once

#include "sim/host_vectors.h"
#include "sim/step.h"

// What each family of instructions does. A `prepare` function gives the handler of a step, which it may adjust for
// that handler, or null if the instruction is not of its family.
namespace swell::sim {
Handler prepareControl(Step& step, const Target& target);
Handler prepareScalarAlu(Step& step);
/// For every instruction that computes each lane from that lane's sources, and for scalar floating point.
Handler prepareLaneOperation(Step& step, const Target& target);
/// The quick way for those of them that have next to no modifiers. The step has its operations already.
Handler preparePlainOperation(Step& step, const Target& target);
Handler prepareCrossLane(Step& step);
Handler prepareSmallFloatConversion(Step& step, const Target& target);
Handler prepareMatrix(Step& step, const Target& target);
Handler prepareLds(Step& step, const Target& target);
Handler prepareFlat(Step& step, const Target& target);
/// The quick way for a global or an LDS access, if it has one; otherwise `general`.
Handler preparePlainAccess(Step& step, Handler general, const Target& target);
Handler prepareBuffer(Step& step, const Target& target);
Handler prepareImage(const Step& step);

/// A handler with all that it calls in its file, compiled for a host that has wide vectors.
template <Handler Run>
SWELL_WIDE_VECTORS void runWidely(Wave& wave, const Step& step) {
  Run(wave, step);
}

void runScalarMemory(Wave& wave, const Step& step);
void runGws(Wave& wave, const Step& step);
void runExport(Wave& wave, const Step& step);
}  // namespace swell::sim
