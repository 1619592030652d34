#include "isa/op_info.h"
#include "isa/row_builder.h"

namespace swell {
namespace rows {
namespace {
/// A variable for each row keeps every constant evaluation short. The bases let a row name traits bare.
struct Table : Trait, ImagePart {
#define SWELL_OP(enumerator, names, numbers, description)                        \
  static constexpr OpInfo k##enumerator = complete(Op::enumerator, description); \
  static constexpr OpNumbers kNumbersOf##enumerator = numbersOf(k##enumerator, numbers);
#include "isa/rows/all.inc"
#undef SWELL_OP
};

constexpr const OpNumbers* kNumbersByRow[] = {
#define SWELL_OP(enumerator, ...) &Table::kNumbersOf##enumerator,
#include "isa/rows/all.inc"
#undef SWELL_OP
};

/// A compilation reads only one instruction set, so each lies in one piece.
constexpr OpNumberTable byInstructionSet() {
  OpNumberTable table;
  for (unsigned op = 0; op < kOpCount; ++op)
    for (unsigned set = 0; set < kInstructionSets; ++set) table.of[set][op] = kNumbersByRow[op]->in[set];
  return table;
}
}  // namespace
}  // namespace rows

constinit const OpInfo kOpTable[kOpCount + 1] = {
#define SWELL_OP(enumerator, ...) rows::withoutClaims(rows::Table::k##enumerator),
#include "isa/rows/all.inc"
#undef SWELL_OP
};

constinit const OpNumberTable kOpNumberTable = rows::byInstructionSet();
}  // namespace swell
