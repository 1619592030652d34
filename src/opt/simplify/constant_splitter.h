#pragma once

#include "opt/simplify/rewriter.h"

namespace swell {
/// The constant that can be taken out of an integer expression of one dword or two. This builds nothing.
int64_t constantPartOf(Rewriter& s, const Operand& x);
/// Builds `x` without that constant.
Operand withoutConstantPart(Rewriter& s, const Operand& x);
}  // namespace swell
