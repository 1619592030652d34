#include "isa/operand_shapes.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/float_values.h"
#include "sim/semantics/lane_access.h"

namespace swell::sim {
namespace {
template <class Float>
uint64_t applyToFloat(AtomicKind kind, uint64_t oldBits, uint64_t dataBits, uint64_t comparand, Mode mode) {
  constexpr bool kIsF32 = sizeof(Float) == 4;
  const auto flush = [](Float value, bool flushes) {
    return flushes && std::fabs(value) < std::numeric_limits<Float>::min() ? std::copysign(Float{0}, value) : value;
  };
  const auto read = [&](uint64_t bits) {
    return flush(std::bit_cast<Float>(static_cast<BitsOf<Float>>(bits)), mode.flushesInputs(kIsF32));
  };
  const Float old = read(oldBits), data = read(dataBits);
  if (kind == AtomicKind::CompareSwap) return old == read(comparand) ? dataBits : oldBits;
  const Float result = kind == AtomicKind::Add ? old + data : pickNumber(old, data, kind == AtomicKind::Max, false);
  return std::bit_cast<BitsOf<Float>>(flush(result, mode.flushesResults(kIsF32)));
}

uint64_t addPairs(uint64_t old, uint64_t data, float (*widen)(uint16_t), uint16_t (*narrow)(double, Rounding)) {
  uint64_t sums = 0;
  for (const unsigned shift : {0U, 16U})
    sums |=
        uint64_t{narrow(double{widen(uint16_t(old >> shift))} + widen(uint16_t(data >> shift)), Rounding::NearestEven)}
        << shift;
  return sums;
}

uint64_t applyToInteger(const OpInfo& info, bool isSigned, uint64_t old, uint64_t data, uint64_t second) {
  const unsigned bits = 8U * info.memoryBytes;
  const bool isDataLess = isSigned ? signExtend(data, bits) < signExtend(old, bits) : data < old;
  switch (info.atomic) {
    case AtomicKind::Swap: return data;
    case AtomicKind::CompareSwap: return old == second ? data : old;
    case AtomicKind::Add: return old + data;
    case AtomicKind::Sub: return old - data;
    case AtomicKind::ReverseSub: return data - old;
    case AtomicKind::Min: return isDataLess ? data : old;
    case AtomicKind::Max: return isDataLess ? old : data;
    case AtomicKind::And: return old & data;
    case AtomicKind::Or: return old | data;
    case AtomicKind::Xor: return old ^ data;
    case AtomicKind::Increment: return old >= data ? 0 : old + 1;
    case AtomicKind::Decrement: return old == 0 || old > data ? data : old - 1;
    case AtomicKind::MaskOr: return (old & ~data) | second;
    case AtomicKind::ClampedSub: return old < data ? 0 : old - data;
    case AtomicKind::ConditionalSub: return old < data ? old : old - data;
    default: refuseInstruction();
  }
}

/// Each dword whose top bit is set replaces its half of `old`, without that bit.
uint64_t exchangeMarked(uint64_t old, uint64_t data) {
  const uint64_t replaced = (data >> 31 & 0x100000001) * UINT32_MAX;
  return (old & ~replaced) | (data & replaced & 0x7fffffff7fffffff);
}

/// The lower dword is a ticket. The driver sets where tickets wrap; here they have 12 bits.
uint64_t addInTurn(uint64_t old, uint64_t data) {
  if (uint32_t(old) != uint32_t(data)) return old;
  return ((old >> 32) + (data >> 32)) << 32 | ((old + 1) & 0xfff);
}
}  // namespace

uint64_t applyAtomic(Op op, uint64_t old, uint64_t data, uint64_t second, Mode mode) {
  if (op == Op::DsWrapRtnB32) return old >= data ? old - data : old + second;
  if (op == Op::DsCondxchg32RtnB64) return exchangeMarked(old, data);
  if (op == Op::GlobalAtomicOrderedAddB64) return addInTurn(old, data);
  const OpInfo& info = swell::info(op);
  const unsigned dataPlace = info.format == Format::Image ? unsigned{ImageSource::Data} : info.sourceCount - 1U;
  switch (const OperandType type = info.sources[dataPlace].type) {
    case OperandType::F32: return applyToFloat<float>(info.atomic, old, data, second, mode);
    case OperandType::F64: return applyToFloat<double>(info.atomic, old, data, second, mode);
    case OperandType::V2F16: return addPairs(old, data, halfToFloat, toHalf);
    case OperandType::V2Bf16: return addPairs(old, data, bf16ToFloat, toBf16);
    default: return applyToInteger(info, type == OperandType::I32 || type == OperandType::I64, old, data, second);
  }
}
}  // namespace swell::sim
