#include "ir/generic_builder.h"

#include "ir/module.h"
#include "ir/poison.h"

namespace swell {
namespace {
/// The piece of a Pack that holds all of the dwords that `operand` reads, or Off.
Operand pieceOf(const Inst& pack, const Operand& operand) {
  if (pack.sourceCount == pack.result().dwords)
    return operand.dwords == 1 ? pack.source(operand.first) : Operand::off();
  unsigned start = 0;
  for (const Operand& piece : pack.sources()) {
    const unsigned end = start + piece.dwords;
    if (operand.first < end)
      return operand.first + operand.dwords <= end ? piece.part(operand.first - start, operand.dwords) : Operand::off();
    start = end;
  }
  return Operand::off();
}

unsigned resultDwords(Generic opcode, Type type) {
  switch (opcode) {
    case Generic::ICmp:
    case Generic::FCmp:
    case Generic::FClass: return 0;
    case Generic::LeadingZeros:
    case Generic::TrailingZeros:
    case Generic::PopCount:
    case Generic::FrexpExponent: return 1;
    case Generic::MulWideU:
    case Generic::MulWideS: return 2;
    default: return dwordsOf(type);
  }
}

bool continues(const Operand& run, const Operand& next) {
  if (run.isUndef()) return next.isUndef();
  return run.isValue() && next.isValue() && run.id() == next.id() && run.first + run.dwords == next.first;
}
}  // namespace

Operand resolveThroughDefinition(const Function& function, Operand operand) {
  while (const Inst* const definition = function.definitionOf(operand)) {
    if (definition->is(Pseudo::Copy)) {
      operand = definition->source(0).part(operand.first, operand.dwords);
      continue;
    }
    const Operand piece = definition->is(Pseudo::Pack) ? pieceOf(*definition, operand) : Operand::off();
    if (piece.isOff()) break;
    operand = piece;
  }
  return operand;
}

void resolveSources(const Function& function, Inst& inst) {
  for (Operand& source : inst.sources()) {
    const Inst* const definition = function.definitionOf(source);
    if (!definition || !(definition->is(Pseudo::Copy) || definition->is(Pseudo::Pack))) continue;
    Operand resolved = resolveThroughDefinition(function, source);
    resolved.mods = source.mods;
    resolved.flags = source.flags;
    resolved.reg = source.reg;
    source = resolved;
  }
}

void forward(Function& function, const Operand& result, const Operand& replacement) {
  SWELL_ASSERT(result.dwords == replacement.dwords && !replacement.isOff());
  function.create(Pseudo::Copy, {result}, {replacement});
}

void resolveAllSources(Function& function) {
  for (Block& block : function.blocks)
    for (Inst* const inst : block.insts) resolveSources(function, *inst);
}

Operand GenericBuilder::submit(Inst* inst) {
  const Operand folded = fold(*inst);
  if (!folded.isOff()) return folded;
  output->push_back(inst);
  return inst->result();
}

Inst* GenericBuilder::make(Opcode opcode, Type type, unsigned dwords, std::span<const Operand> sources) {
  const Operand result = function.addValue(dwords);
  Inst* const inst = function.create(opcode, std::span(&result, 1), sources);
  inst->type = type;
  inst->location = location;
  return inst;
}

Inst* GenericBuilder::append(Opcode opcode, Type type, unsigned dwords, std::span<const Operand> sources) {
  return output->emplace_back(make(opcode, type, dwords, sources));
}

Inst* GenericBuilder::appendEffect(Opcode opcode, Type type, std::span<const Operand> sources) {
  Inst* const inst = output->emplace_back(function.create(opcode, {}, sources));
  inst->type = type;
  inst->location = location;
  return inst;
}

Operand GenericBuilder::intrinsic(Intrinsic which, Type type, unsigned dwords, std::initializer_list<Operand> sources) {
  Inst* const inst = append(Generic::Intrinsic, type, dwords, sources);
  inst->setVariant(which);
  return inst->result();
}

Operand GenericBuilder::emit(Generic opcode, Type type, std::initializer_list<Operand> sources, uint32_t flags,
                             unsigned variant) {
  Inst* const inst = make(opcode, type, resultDwords(opcode, type), std::span(sources.begin(), sources.size()));
  inst->flags = flags;
  inst->setVariant(variant);
  return submit(inst);
}

Operand GenericBuilder::extendInPlace(Operand x, unsigned bits, Extension extension) {
  const bool isSigned = extension == Extension::Sign;
  if (bits >= 32U * x.dwords) return x;
  if (x.isConstant()) return constantLike(x, isSigned ? signExtended(x.bits, bits) : x.bits & lowMask(bits));
  if (bits > 32) return pack(low(x), extendInPlace(high(x), bits - 32, extension));
  if (x.dwords == 2) return widen(extendInPlace(low(x), bits, extension), extension);
  if (isSigned) return emit(Generic::ExtractS, Type::I32, {x, Operand::c32(0), Operand::c32(bits)});
  return bitAnd(x, lowMask(bits));
}

Operand GenericBuilder::widen(Operand dword, Extension extension) {
  return pack(dword, extension == Extension::Sign ? ashr(dword, 31) : Operand::c32(0));
}

std::optional<Extension> GenericBuilder::extensionIn(const Operand& wide) const {
  const Operand upper = resolve(function, wide.high());
  if (upper.isConstant(0)) return Extension::Zero;
  const Inst* const sign = matchWithConstant(upper, Generic::AShr);
  if (sign && sign->source(1).bits == 31 && sign->source(0) == resolve(function, wide.low())) return Extension::Sign;
  return {};
}

Operand GenericBuilder::freeze(Operand x) {
  if (x.isUndef()) return constantLike(x, 0);
  if (!mayBePoison(function, x)) return x;
  OperandList dwords;
  for (unsigned at = 0; at < x.dwords; ++at) dwords.push_back(emit(Generic::Freeze, Type::I32, {part(x, at)}));
  return pack(dwords);
}

void GenericBuilder::reportRulesIfAsked(std::string_view pass) {
  reportsRules_ = function.module->options.passRemarks == pass;
}

Operand GenericBuilder::pack(std::span<const Operand> pieces) {
  if (pieces.size() == 1) return pieces[0];
  OperandList runs;
  unsigned dwords = 0;
  for (const Operand& piece : pieces) {
    for (unsigned at = 0; at < piece.dwords; ++at, ++dwords) {
      const Operand dword = part(piece, at);
      if (!runs.empty() && continues(runs.back(), dword)) {
        ++runs.back().dwords;
      } else {
        runs.push_back(dword);
      }
    }
  }
  if (runs.size() == 1) return runs[0];
  const auto isFree = [](const Operand& x) { return x.isConstant() || x.isUndef(); };
  if (dwords == 2 && isFree(runs[0]) && isFree(runs[1])) return Operand::c64(runs[0].bits | runs[1].bits << 32);
  if (dwords > 32) fail("an operand of {} dwords is larger than any tuple of registers", dwords);
  return submit(make(Pseudo::Pack, Type::None, dwords, runs));
}
}  // namespace swell
