#pragma once

#include "ir/generic_builder.h"

namespace swell {
enum class PowerAccuracy : uint8_t {
  Rough,  ///< the error grows with the result's exponent, to about one part in 2^16
  Close,  ///< within two ulp. It takes double precision
};

/// C's pow of two F32 values, with all its special cases.
Operand power(GenericBuilder& b, Operand x, Operand y, PowerAccuracy accuracy);
}  // namespace swell
