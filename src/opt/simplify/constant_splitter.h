#pragma once

#include "opt/simplify/simplifier.h"

namespace swell {
/// The constant that can be taken out of an integer expression of one dword or two. This builds nothing.
int64_t constantPartOf(Simplifier& s, const Operand& x);
/// Builds `x` without that constant.
Operand withoutConstantPart(Simplifier& s, const Operand& x);
}  // namespace swell
