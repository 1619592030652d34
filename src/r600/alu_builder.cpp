#include "r600/alu_builder.h"

#include <algorithm>
#include <bit>

namespace swell::r600 {
namespace {
constexpr uint32_t kSign = 0x80000000;
constexpr size_t kLargestTable = 1 << 14;
constexpr unsigned kProbes = 4;

uint64_t hashOf(R600Op op, std::span<const Operand> sources) {
  uint64_t hash = uint64_t(op);
  for (const Operand& source : sources) {
    hash = (hash ^ source.bits ^ uint64_t{number(source.reg)} << 20 ^ uint64_t(source.kind) << 40) * 0x9e3779b97f4a7c15;
  }
  return hash >> 40;
}
}  // namespace

AluBuilder::AluBuilder(Function& built, size_t expectedInstructions)
    : function(built),
      firstValue_(built.valueCount()),
      computed_(std::min(std::bit_ceil(2 * expectedInstructions + 16), kLargestTable) + kProbes) {
  if (function.blockCount() > 1) dominators_.emplace(function);
  blockOf_.reserve(expectedInstructions + expectedInstructions / 2);
  function.values.reserve(function.values.size() + blockOf_.capacity());
}

Operand AluBuilder::newValue() {
  blockOf_.push_back(block_);
  return function.addValue(1, Bank::Vector);
}

Inst* AluBuilder::append(Opcode opcode, unsigned resultCount, std::span<const Operand> sources) {
  Operand results[kChannels];
  for (unsigned at = 0; at < resultCount; ++at) results[at] = newValue();
  return output.emplace_back(function.create(opcode, std::span(results, resultCount), sources));
}

Inst* AluBuilder::appendLds(R600Op op, Operand address, Operand a, Operand b) {
  const AluInfo& row = info(op);
  Operand sources[] = {address, a, b};
  legalise(row, {sources, row.sourceCount});
  return append(op, row.has(AluInfo::Queues), std::span<const Operand>(sources, row.sourceCount));
}

Operand AluBuilder::emit(R600Op op, Operand a, Operand b, Operand c) {
  const AluInfo& row = info(op);
  const bool isOutOfOrder = a.isValue() ? b.isValue() && b.id() < a.id() : b.isValue() || a.isConstant();
  if (row.has(AluInfo::Commutes) && isOutOfOrder) std::swap(a, b);
  if (!row.has(AluInfo::Float)) {
    if (const Operand folded = fold(op, a, b, c); !folded.isOff()) return folded;
  }
  Operand sources[] = {a, b, c};
  legalise(row, {sources, row.sourceCount});
  return share(op, {sources, row.sourceCount});
}

void AluBuilder::legalise(const AluInfo& row, std::span<Operand> sources) {
  for (Operand& source : sources) {
    if (!source.mods) continue;
    const bool lacksAbsolute = row.format == AluFormat::Op3 && source.mods & OperandMod::Abs;
    if (!row.has(AluInfo::Float) || lacksAbsolute) source = withoutModifiers(source);
  }
  if (sources.size() < 3 || !std::all_of(sources.begin(), sources.end(), isArgumentDword)) return;
  // A group reads at most two pairs of constants.
  const auto pairOf = [&](unsigned at) { return positionOfArgumentDword(sources[at]) / 2; };
  if (pairOf(0) != pairOf(1) && pairOf(1) != pairOf(2) && pairOf(0) != pairOf(2)) sources[2] = inRegister(sources[2]);
}

Operand AluBuilder::share(R600Op op, std::span<const Operand> sources) {
  Inst** const first = &computed_[hashOf(op, sources) & (computed_.size() - kProbes - 1)];
  Inst** place = first;
  for (; place != first + kProbes && *place; ++place) {
    const Inst& known = **place;
    if (!known.is(op) || !std::equal(sources.begin(), sources.end(), known.sources().begin())) continue;
    const BlockId home = blockOf_[known.result().id() - firstValue_];
    // A move is cheaper than a register that stays taken from block to block.
    if (home == block_ || (op != R600Op::Mov && dominators_->dominates(home, block_))) return known.result();
    break;
  }
  if (place == first + kProbes) place = first + blockOf_.size() % kProbes;
  *place = append(op, 1, sources);
  return (*place)->result();
}

Operand AluBuilder::extract(Operand x, Operand first, unsigned width, Extension extension) {
  const bool isSigned = extension == Extension::Sign;
  if (first.isConstant()) {
    first = c32(first.bits & 31);
    if (first.bits + width >= 32) return isSigned ? ashr(x, first) : lshr(x, first);
    if (first.bits == 0 && !isSigned) return bitAnd(x, c32((1U << width) - 1));
  }
  return emit(isSigned ? R600Op::BfeInt : R600Op::BfeUint, x, first, c32(width));
}

Operand AluBuilder::select(Operand condition, Operand ifTrue, Operand ifFalse) {
  if (ifTrue == kAllOnes) return bitOr(condition, ifFalse);
  // The conditional moves compare with zero themselves.
  if (const Inst* const test = definitionOf(condition)) {
    if (test->is(R600Op::NotInt)) return select(test->source(0), ifFalse, ifTrue);
    const Operand a = test->sourceCount == 2 ? test->source(0) : Operand::off();
    const Operand b = test->sourceCount == 2 ? test->source(1) : Operand::off();
    switch (opOf(*test)) {
      case R600Op::SeteInt:
        if (b == kZero) return emit(R600Op::CndeInt, a, ifTrue, ifFalse);
        break;
      case R600Op::SetneInt:
        if (b == kZero) return emit(R600Op::CndeInt, a, ifFalse, ifTrue);
        break;
      case R600Op::SetgtInt:
        if (b == kZero) return emit(R600Op::CndgtInt, a, ifTrue, ifFalse);
        if (b == kAllOnes) return emit(R600Op::CndgeInt, a, ifTrue, ifFalse);
        if (a == kZero) return emit(R600Op::CndgeInt, b, ifFalse, ifTrue);
        if (a == c32(1)) return emit(R600Op::CndgtInt, b, ifFalse, ifTrue);
        break;
      case R600Op::SetgeInt:
        if (b == kZero) return emit(R600Op::CndgeInt, a, ifTrue, ifFalse);
        if (a == kZero) return emit(R600Op::CndgtInt, b, ifFalse, ifTrue);
        break;
      default: break;
    }
  }
  return ifFalse == kZero ? bitAnd(condition, ifTrue) : emit(R600Op::CndeInt, condition, ifFalse, ifTrue);
}

Operand AluBuilder::negated(Operand x) {
  return x.isConstant() ? c32(uint32_t(x.bits) ^ kSign) : x.withMods(x.mods ^ OperandMod::Neg);
}

Operand AluBuilder::absolute(Operand x) {
  return x.isConstant() ? c32(uint32_t(x.bits) & ~kSign) : x.withMods(OperandMod::Abs);
}
}  // namespace swell::r600
