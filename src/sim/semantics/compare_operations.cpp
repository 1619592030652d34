#include "sim/semantics/lane_operation.h"

namespace swell::sim {
namespace {
constexpr auto kCompare = [](auto a, auto b, Context in) {
  const unsigned ordered =
      (a < b ? Condition::Less : 0) | (a == b ? Condition::Equal : 0) | (a > b ? Condition::Greater : 0);
  return ((ordered ? ordered : unsigned{Condition::Unordered}) & in.condition) != 0;
};

/// The classes run from the signalling and the quiet NaN, through the negative numbers, up to infinity.
template <unsigned FractionBits>
constexpr auto kClass = [](auto bits, U32 classes) {
  constexpr U64 kSign = U64{1} << (8 * sizeof bits - 1), kLeastNormal = U64{1} << FractionBits,
                kInfinity = kSign - kLeastNormal;
  const U64 magnitude = bits & (kSign - 1);
  const unsigned size = unsigned{magnitude > 0} + (magnitude >= kLeastNormal) + (magnitude == kInfinity);
  const unsigned place = magnitude > kInfinity ? magnitude >> (FractionBits - 1) & 1
                         : bits & kSign        ? 5 - size
                                               : 6 + size;
  return (classes >> place & 1) != 0;
};

struct TypedCompare {
  OperandType type;
  bool testsClass;
  LaneOperation operation;
};

constexpr TypedCompare kCompares[] = {
    {OperandType::B16, false, row<bool(U16, U16, Context)>(Op::None, kCompare)},
    {OperandType::I16, false, row<bool(I16, I16, Context)>(Op::None, kCompare)},
    {OperandType::F16, false, row<bool(Half, Half, Context)>(Op::None, kCompare)},
    {OperandType::B32, false, row<bool(U32, U32, Context)>(Op::None, kCompare)},
    {OperandType::I32, false, row<bool(I32, I32, Context)>(Op::None, kCompare)},
    {OperandType::F32, false, row<bool(float, float, Context)>(Op::None, kCompare)},
    {OperandType::B64, false, row<bool(U64, U64, Context)>(Op::None, kCompare)},
    {OperandType::I64, false, row<bool(I64, I64, Context)>(Op::None, kCompare)},
    {OperandType::F64, false, row<bool(double, double, Context)>(Op::None, kCompare)},
    {OperandType::F16, true, row<bool(U16, U16)>(Op::None, kClass<10>)},
    {OperandType::F32, true, row<bool(U32, U32)>(Op::None, kClass<23>)},
    {OperandType::F64, true, row<bool(U64, U32)>(Op::None, kClass<52>)},
};
}  // namespace

const LaneOperation* findCompare(const OpInfo& info) {
  for (const TypedCompare& compare : kCompares)
    if (compare.type == info.sources[0].type && compare.testsClass == (info.condition == Condition::Other))
      return &compare.operation;
  return nullptr;
}
}  // namespace swell::sim
