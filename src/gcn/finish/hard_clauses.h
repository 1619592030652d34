#pragma once

namespace swell {
class Function;
struct Target;

/// Opens each run of like memory accesses from one base with an s_clause, so that no other wave's come between them
/// and they share cache lines.
/// Needs: the waits in place. Cost: linear.
void insertHardClauses(Function& function, const Target& target);
}  // namespace swell
