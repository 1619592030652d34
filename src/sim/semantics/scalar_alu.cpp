#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
uint64_t wholeQuads(uint64_t mask) {
  const uint64_t pairs = mask | mask >> 1;
  return ((pairs | pairs >> 2) & 0x1111111111111111) * 15;
}

uint64_t bitForEachQuad(uint64_t mask) {
  uint64_t quads = 0;
  for (unsigned quad = 0; quad < 16; ++quad) quads |= uint64_t{(mask >> 4 * quad & 15) != 0} << quad;
  return quads;
}

uint64_t doubleEachBit(uint64_t value) {
  uint64_t doubled = 0;
  for (unsigned bit = 0; bit < 32; ++bit) doubled |= (value >> bit & 1) * 3 << 2 * bit;
  return doubled;
}

/// The instructions that set SCC in a way of their own. Returns false for any other.
bool computeWithFlag(Op op, uint64_t a, uint64_t b, uint64_t& result, bool& scc) {
  const int64_t signedA = signExtend(a, 32), signedB = signExtend(b, 32);
  const auto withCarry = [&](uint64_t wide) { return result = wide, scc = wide >> 32, true; };
  const auto withOverflow = [&](int64_t wide) { return result = uint64_t(wide), scc = wide != int32_t(wide), true; };
  const auto choose = [&](bool first) { return result = first ? a : b, scc = first, true; };
  switch (op) {
    case Op::SAddU32: return withCarry(a + b);
    case Op::SSubU32: return withCarry(a - b);
    case Op::SAddcU32: return withCarry(a + b + scc);
    case Op::SSubbU32: return withCarry(a - b - scc);
    case Op::SLshl1AddU32: return withCarry((a << 1) + b);
    case Op::SLshl2AddU32: return withCarry((a << 2) + b);
    case Op::SLshl3AddU32: return withCarry((a << 3) + b);
    case Op::SLshl4AddU32: return withCarry((a << 4) + b);
    case Op::SAddI32:
    case Op::SAddkI32: return withOverflow(signedA + signedB);
    case Op::SSubI32: return withOverflow(signedA - signedB);
    case Op::SMinI32: return choose(signedA < signedB);
    case Op::SMinU32: return choose(a < b);
    case Op::SMaxI32: return choose(signedA > signedB);
    case Op::SMaxU32: return choose(a > b);
    default: return false;
  }
}

// clang-format off
/// `bits` is the result's width. If the instruction writes SCC, that is whether the result is not zero.
uint64_t compute(Op op, uint64_t a, uint64_t b, unsigned bits, bool scc) {
  using enum Op;
  const unsigned shift = b & (bits - 1), fieldWidth = b >> 16 & 127;
  const int64_t signedA = signExtend(a, 32);
  switch (op) {
    case SMovB32: case SMovB64: case SMovkI32: case SMovrelsB32: case SMovrelsB64: case SMovreldB32: case SMovreldB64:
    case SMovrelsd2B32: return a;
    case SCselectB32: case SCselectB64: case SCmovB32: case SCmovB64: case SCmovkI32: return scc ? a : b;
    case SNotB32: case SNotB64: return ~a;
    case SAndB32: case SAndB64: case SAndSaveexecB32: case SAndSaveexecB64: return a & b;
    case SOrB32: case SOrB64: case SOrSaveexecB32: case SOrSaveexecB64: return a | b;
    case SXorB32: case SXorB64: case SXorSaveexecB32: case SXorSaveexecB64: return a ^ b;
    case SNandB32: case SNandB64: case SNandSaveexecB32: case SNandSaveexecB64: return ~(a & b);
    case SNorB32: case SNorB64: case SNorSaveexecB32: case SNorSaveexecB64: return ~(a | b);
    case SXnorB32: case SXnorB64: case SXnorSaveexecB32: case SXnorSaveexecB64: return ~(a ^ b);
    case SAndn2B32: case SAndn2B64: case SAndn2SaveexecB32: case SAndn2SaveexecB64: case SAndn2WrexecB32:
    case SAndn2WrexecB64: return a & ~b;
    case SOrn2B32: case SOrn2B64: case SOrn2SaveexecB32: case SOrn2SaveexecB64: return a | ~b;
    case SAndn1SaveexecB32: case SAndn1SaveexecB64: case SAndn1WrexecB32: case SAndn1WrexecB64: return ~a & b;
    case SOrn1SaveexecB32: case SOrn1SaveexecB64: return ~a | b;
    case SLshlB32: case SLshlB64: return a << shift;
    case SLshrB32: case SLshrB64: return a >> shift;
    case SAshrI32: case SAshrI64: return uint64_t(signExtend(a, bits) >> shift);
    case SBfmB32: case SBfmB64: return lowBits(a & (bits - 1)) << shift;
    case SBfeU32: case SBfeU64: return extractField(a, shift, fieldWidth, false);
    case SBfeI32: case SBfeI64: return extractField(uint64_t(signExtend(a, bits)), shift, fieldWidth, true);
    case SBitset0B32: case SBitset0B64: return b & ~laneBit(a & (bits - 1));
    case SBitset1B32: case SBitset1B64: return b | laneBit(a & (bits - 1));
    case SBrevB32: case SBrevB64: return reverseBits(a, bits);
    case SWqmB32: case SWqmB64: return wholeQuads(a);
    case SQuadmaskB32: case SQuadmaskB64: return bitForEachQuad(a);
    case SBitreplicateB64B32: return doubleEachBit(a);
    case SBcnt1I32B32: case SBcnt1I32B64: return uint64_t(std::popcount(a));
    case SBcnt0I32B32: return uint64_t(32 - std::popcount(a));
    case SBcnt0I32B64: return uint64_t(64 - std::popcount(a));
    case SFf1I32B32: case SFf1I32B64: return lowestOne(a);
    case SFf0I32B32: return lowestOne(uint32_t(~a));
    case SFf0I32B64: return lowestOne(~a);
    case SFlbitI32B32: return zerosAboveHighestOne(a, 32);
    case SFlbitI32B64: return zerosAboveHighestOne(a, 64);
    case SFlbitI32: return bitsEqualToSign(signedA, 32);
    case SFlbitI32I64: return bitsEqualToSign(int64_t(a), 64);
    case SSextI32I8: return uint64_t(signExtend(a, 8));
    case SSextI32I16: return uint64_t(signExtend(a, 16));
    case SAbsI32: return signedA < 0 ? -a : a;
    case SAbsdiffI32: return signExtend(a - b, 32) < 0 ? b - a : a - b;
    case SAddU64: return a + b;
    case SSubU64: return a - b;
    case SMulI32: case SMulkI32: case SMulU64: return a * b;
    case SMulHiU32: return a * b >> 32;
    case SMulHiI32: return uint64_t(signedA * signExtend(b, 32) >> 32);
    case SPackLlB32B16: return (a & 0xffff) | b << 16;
    case SPackLhB32B16: return (a & 0xffff) | (b & 0xffff0000);
    case SPackHlB32B16: return a >> 16 | b << 16;
    case SPackHhB32B16: return a >> 16 | (b & 0xffff0000);
    default: refuseInstruction();
  }
}
// clang-format on

void runArithmeticAs(Op op, Wave& wave, const Step& step) {
  const MachineInst& inst = step.inst;
  const uint64_t a = wave.scalarValue(inst.sources[0]), b = wave.scalarValue(inst.sources[1]);
  const unsigned dwords = inst.results[0].dwords, bits = 32 * dwords;
  const bool writesScc = step.info->has(Trait::WritesScc);
  uint64_t result = 0;
  bool scc = wave.scc();
  if (!writesScc || !computeWithFlag(op, a, b, result, scc)) {
    result = compute(op, a, b, bits, scc) & lowBits(bits);
    if (writesScc) scc = result != 0;
  }
  wave.setScalars(inst.results[0].reg, dwords, result);
  wave.setScc(scc);
}

void runArithmetic(Wave& wave, const Step& step) { runArithmeticAs(step.inst.op, wave, step); }

template <Op Known>
[[gnu::flatten]] void runKnownArithmetic(Wave& wave, const Step& step) {
  runArithmeticAs(Known, wave, step);
}

/// Each of the `Frequent` instructions has a handler of its own, from which the switches above fold away.
template <Op... Frequent>
Handler arithmeticHandler(Op op) {
  Handler handler = runArithmetic;
  ((handler = op == Frequent ? runKnownArithmetic<Frequent> : handler), ...);
  return handler;
}

void runOnExec(Wave& wave, const Step& step) {
  const MachineInst& inst = step.inst;
  const unsigned dwords = inst.results[0].dwords, bits = 32 * dwords;
  const uint64_t before = wave.scalarPair(Reg::Exec) & lowBits(bits);
  const uint64_t after = compute(inst.op, wave.scalarValue(inst.sources[0]), before, bits, false) & lowBits(bits);
  const bool savesNew = step.is(Op::SAndn1WrexecB32) || step.is(Op::SAndn1WrexecB64) || step.is(Op::SAndn2WrexecB32) ||
                        step.is(Op::SAndn2WrexecB64);
  wave.setScalars(inst.results[0].reg, dwords, savesNew ? after : before);
  wave.setScalars(Reg::Exec, dwords, after);
  wave.setScc(after != 0);
}

void runBitTest(Wave& wave, const Step& step) {
  const unsigned bits = is64Bit(step.info->sources[0].type) ? 64 : 32;
  const bool isSet =
      wave.scalarValue(step.inst.sources[0]) >> (wave.scalarValue(step.inst.sources[1]) & (bits - 1)) & 1;
  wave.setScc(isSet == (step.is(Op::SBitcmp1B32) || step.is(Op::SBitcmp1B64)));
}

void runCompare(Wave& wave, const Step& step) {
  uint64_t a = wave.scalarValue(step.inst.sources[0]), b = wave.scalarValue(step.inst.sources[1]);
  if (step.info->sources[0].type == OperandType::I32) {
    a = uint32_t(a) ^ 0x80000000;
    b = uint32_t(b) ^ 0x80000000;
  }
  wave.setScc(step.info->condition & (a < b ? Condition::Less : a == b ? Condition::Equal : Condition::Greater));
}
}  // namespace

Handler prepareScalarAlu(Step& step) {
  const OpInfo& row = *step.info;
  if (row.has(Trait::Compare)) return row.condition & Condition::Other ? runBitTest : runCompare;
  if (!row.resultCount || row.has(Trait::SideEffects)) return nullptr;
  if (row.has(Trait::WritesExec)) return runOnExec;
  using enum Op;
  return arithmeticHandler<SMovB32, SMovB64, SAddI32, SAddU32, SAddcU32, SSubI32, SMulI32, SLshlB32, SLshlB64, SAshrI32,
                           SAndB32, SAndB64, SOrB32, SOrB64, SCselectB32, SCselectB64>(step.inst.op);
}
}  // namespace swell::sim
