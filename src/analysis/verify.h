#pragma once

namespace swell {
class Function;
struct Target;

/// Throws an Error that names the block and the instruction unless, in generic or machine code:
///  - each edge of both graphs is listed at both its ends, once, and the branches agree with the linear graph;
///  - loops are ordered if the function says so;
///  - phis come first, with a source for each predecessor in the graph of their bank, and terminators last;
///  - in SSA form, each value has one definition, which dominates its uses in the graph of its bank;
///  - operands lie inside their values, and have the count, sizes and banks that the instruction table gives;
///  - the constant bus and the literal are not overfilled;
///  - no vector code lies outside the ExecSetup runs' bounds, and SCC is written in the block that reads it.
/// Cost: linear, but not for the hot path.
void verifyFunction(const Function& function, const Target& target);
}  // namespace swell
