#pragma once

#include "import/builders/flow_builder.h"

namespace swell {
/// C's fmod of two F16, F32 or F64 values. It takes a loop, with a round for each set bit of the quotient.
Operand exactRemainder(FlowBuilder& b, Type type, Operand x, Operand y);
}  // namespace swell
