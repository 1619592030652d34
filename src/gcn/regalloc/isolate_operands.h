#pragma once

namespace swell::regalloc {
struct Allocation;

/// Turns each constraint on an operand into one on a short-lived value of its own, which a ParallelCopy fills or
/// empties: the sources and the result of a phi, Fixed and Tied operands, and misaligned parts of tuples. Coalescing
/// then removes the copies that it can, and the rest need no special case. A source that a result may not overwrite
/// is flagged EarlyClobber.
/// Needs: SSA machine code. Leaves: SSA, the flow graphs unchanged, no Undef outside copies and phis. Cost: linear.
void isolateOperands(Allocation& allocation);
}  // namespace swell::regalloc
