#include "isa/op_info.h"
#include "isa/row_builder.h"

namespace swell {
namespace rows {
namespace {
/// A variable for each row keeps every constant evaluation short. The bases let a row name traits bare.
struct Table : Trait, ImagePart {
#define SWELL_OP(enumerator, names, numbers, description) \
  static constexpr OpInfo k##enumerator = complete(Op::enumerator, numbers, description);
#include "isa/rows/all.inc"
#undef SWELL_OP
};
}  // namespace
}  // namespace rows

constinit const OpInfo kOpTable[kOpCount + 1] = {
#define SWELL_OP(enumerator, ...) rows::withoutClaims(rows::Table::k##enumerator),
#include "isa/rows/all.inc"
#undef SWELL_OP
};

constinit const uint8_t kSetsOfOp[kOpCount + 1] = {
#define SWELL_OP(enumerator, ...) rows::setsOf(rows::Table::k##enumerator),
#include "isa/rows/all.inc"
#undef SWELL_OP
};
}  // namespace swell
