#include "gcn/select/emitter.h"

#include <utility>

#include "ir/operand_rules.h"

namespace swell {
namespace {
using OperandList = SmallVector<Operand, 8>;

OperandList listOf(Operands operands) {
  OperandList list;
  list.append(operands.data(), operands.data() + operands.size());
  return list;
}

bool isFrame(const Operand& operand) { return operand.kind == Operand::Kind::Frame; }
}  // namespace

Inst* Emitter::emit(Opcode opcode, Operands results, Operands sources) {
  Inst* inst = nullptr;
  constexpr uint64_t kUnseen = Trait::ReadsScc | Trait::WritesScc | Trait::ReadsM0 | Trait::WritesM0 |
                               Trait::WritesExec | Trait::TiedResult | Trait::EarlyClobber;
  const Op op = static_cast<Op>(opcode.number);
  if (opcode.number >= kFirstPseudo || !(info(op).has(kUnseen) || target.ldsNeedsM0)) {
    inst = function.create(opcode, results, sources);
  } else {
    const OpInfo& row = info(op);
    OperandList allResults = listOf(results), allSources = listOf(sources);
    const auto implicit = [](Reg reg) { return Operand::ofReg(reg).withFlags(OperandFlag::Implicit); };
    if (row.has(Trait::EarlyClobber)) allResults[0].flags |= OperandFlag::EarlyClobber;
    if (row.has(Trait::TiedResult)) allSources[row.sourceCount - 1].flags |= OperandFlag::Tied;
    if (row.has(Trait::WritesExec)) allResults.push_back(exec().withFlags(OperandFlag::Implicit));
    if (row.has(Trait::WritesScc)) allResults.push_back(implicit(Reg::Scc).withFlags(OperandFlag::Dead));
    if (row.has(Trait::WritesM0)) allResults.push_back(implicit(Reg::M0));
    if (row.has(Trait::ReadsScc)) allSources.push_back(implicit(Reg::Scc));
    if (readsM0(op, {}, target)) allSources.push_back(implicit(Reg::M0));
    inst = function.create(opcode, Operands(allResults), Operands(allSources));
  }
  inst->location = location;
  emitted.push_back(inst);
  return inst;
}

void Emitter::keepScc(Inst* inst) {
  for (Operand& result : inst->results())
    if (result.isReg(Reg::Scc)) result.flags &= ~OperandFlag::Dead;
}

Inst* Emitter::salu(Op op, Operands results, Operands sources) {
  const OpInfo& row = info(op);
  OperandList fitted = listOf(sources);
  const Operand* literal = nullptr;
  for (unsigned place = 0; place < fitted.size(); ++place) {
    Operand& source = fitted[place];
    source = toScalar(source);
    if (source.isValue()) continue;
    const bool isLiteral = needsLiteral(source, row.sources[place], target);
    if (!acceptsSource(function, op, {}, place, source, target) || (isLiteral && literal && !(*literal == source))) {
      source = toSgpr(source);
    } else if (isLiteral) {
      literal = &source;
    }
  }
  if (results.empty() || !isVector(results[0])) return emit(op, results, fitted);
  const Operand scalar = newScalar(results[0].dwords);
  Inst* const inst = emit(op, {scalar}, fitted);
  copy(results[0], scalar);
  return inst;
}

Operand Emitter::salu(Op op, Operands sources) {
  const Operand result = newScalar(info(op).results[0].dwords);
  salu(op, {result}, sources);
  return result;
}

bool Emitter::shortenForLiteral(Op& op, std::span<Operand> sources) const {
  const OpInfo& row = info(op);
  if (row.resultCount != 1 || row.results[0].type == OperandType::Mask || sources.size() > 2) return false;
  for (const Operand& source : sources)
    if (source.mods) return false;
  const bool swaps = !needsLiteral(sources[0], row.sources[0], target);
  if (swaps && (sources.size() < 2 || !needsLiteral(sources[1], row.sources[1], target))) return false;
  const Op form = swaps ? row.commuted : op;
  const Operand ordered[2] = {swaps ? sources.back() : sources[0], swaps ? sources[0] : sources.back()};
  if (form == Op::None || !hasEncoding(form, Encoding::Short, target) ||
      !acceptsSources(function, form, Encoding::Short, std::span(ordered, sources.size()), target))
    return false;
  op = form;
  if (swaps) std::swap(sources[0], sources[1]);
  return true;
}

void Emitter::fitVectorSources(Op& op, Encoding& encoding, std::span<Operand> sources, bool mayShorten) {
  if (acceptsSources(function, op, encoding, sources, target)) return;
  if (mayShorten && !target.hasLongLiterals && shortenForLiteral(op, sources)) {
    encoding = Encoding::Short;
    return;
  }
  const OpInfo& row = info(op);
  const unsigned count = std::min<unsigned>(row.sourceCount, sources.size());
  for (unsigned place = 0; place < count; ++place) {
    Operand& source = sources[place];
    if (acceptsSource(function, op, encoding, place, source, target)) continue;
    const bool fitsSgpr = acceptsSource(function, op, encoding, place, Operand::ofReg(sgpr(0), source.dwords), target);
    if (!row.sources[place].takes(Accepts::Vgpr)) {
      source = toSgpr(source);
    } else if (!fitsSgpr || source.isValue()) {
      source = copyTo(Bank::Vector, source);
    } else {
      // A constant goes to an SGPR, which costs no VGPR, if the bus has room for one more.
      const Operand constant = std::exchange(source, Operand::ofReg(sgpr(place), source.dwords));
      OperandList others = listOf(sources);
      for (unsigned later = place + 1; later < count; ++later)
        if (others[later].isConstant()) others[later] = Operand::undef(others[later].dwords);
      const bool hasRoom = acceptsSources(function, op, encoding, Operands(others), target);
      source = copyTo(hasRoom ? Bank::Scalar : Bank::Vector, constant);
    }
  }
  // Constants leave the bus first: their moves are shared and leave loops.
  for (const bool constantsOnly : {true, false}) {
    for (unsigned place = count; place-- > 0;) {
      const Operand& source = sources[place];
      const bool isOnBus = source.isConstant() ? needsLiteral(source, row.sources[place], target)
                                               : !constantsOnly && !source.isUndef() && !isVector(source);
      if (!isOnBus || !row.sources[place].takes(Accepts::Vgpr)) continue;
      if (acceptsSources(function, op, encoding, sources, target)) return;
      sources[place] = toVector(source);
    }
  }
}

bool Emitter::takesDirectly(Op op, Operands sources) const {
  OperandList list = listOf(sources);
  for (unsigned place = 0; place < list.size(); ++place)
    if (!list[place].isValue() && !acceptsSource(function, op, {}, place, list[place], target))
      list[place] = Operand::ofReg(sgpr(place), list[place].dwords);
  return acceptsSources(function, op, {}, Operands(list), target);
}

Inst* Emitter::valu(Op op, Operands results, Operands sources, const Modifiers& mods, Encoding encoding) {
  SWELL_CHECK(hasOp(target, op));
  OperandList fitted = listOf(sources), placed = listOf(results);
  bool allVector = true;
  for (unsigned place = 0; place < fitted.size(); ++place) {
    Operand& source = fitted[place];
    if (isFrame(source)) source = toSgpr(source);
    allVector &= source.isValue() && function[source.value()].bank == Bank::Vector &&
                 (place >= info(op).sourceCount || info(op).sources[place].takes(Accepts::Vgpr));
  }
  if (encoding == Encoding::Default && !hasEncoding(op, encoding, target)) encoding = Encoding::Short;
  if (!allVector)
    fitVectorSources(op, encoding, {fitted.data(), fitted.size()},
                     encoding == Encoding::Default && mods == Modifiers{});

  const OpInfo& row = info(op);
  for (unsigned place = placed.size(); place < row.resultCount; ++place)
    placed.push_back(row.results[place].type == OperandType::Mask ? newMask()
                                                                  : newVector(dwordsOf(row.results[place], target)));
  const bool readsBack = !results.empty() && row.results[0].takes(Accepts::Vgpr) && !isVector(results[0]);
  if (readsBack) placed[0] = newVector(results[0].dwords);
  Inst* const inst = emit(op, placed, fitted);
  inst->encoding = encoding;
  inst->mods = mods;
  if (readsBack) copy(results[0], placed[0]);
  return inst;
}

Operand Emitter::valu(Op op, Operands sources) {
  const bool givesScalar = !info(op).results[0].takes(Accepts::Vgpr) && info(op).results[0].type != OperandType::Mask;
  const Operand result = (givesScalar ? valu(op, {newScalar()}, sources) : valu(op, {}, sources))->result();
  return Operand::ofValue(result.value(), result.dwords);
}

Operand Emitter::copyTo(Bank bank, Operand operand) {
  const Operand result = function.addValue(operand.dwords, bank);
  copy(result, operand.withMods(0));
  return result.withMods(operand.mods);
}

Operand Emitter::toVector(Operand operand) { return isVector(operand) ? operand : copyTo(Bank::Vector, operand); }

Operand Emitter::toScalar(Operand operand) {
  return isVector(operand) || isFrame(operand) ? copyTo(Bank::Scalar, operand) : operand;
}

Operand Emitter::toSgpr(Operand operand) {
  const bool isThere = (operand.isValue() || operand.isReg()) && !isVector(operand);
  return isThere ? operand : copyTo(Bank::Scalar, operand);
}

void Emitter::copy(Operand result, Operand source) {
  if (source.isUndef()) {
    emit(Pseudo::ImplicitDef, {result}, {});
  } else if (isVector(result) || !isVector(source)) {
    emit(Pseudo::Copy, {result}, {source});
  } else if (result.dwords == 1) {
    valu(Op::VReadfirstlaneB32, {result}, {source});
  } else {
    OperandList pieces;
    for (unsigned at = 0; at < result.dwords; ++at) pieces.push_back(toScalar(source.part(at)));
    emit(Pseudo::Pack, {result}, pieces);
  }
}

void Emitter::pack(Operand result, Operands pieces) {
  OperandList fitted = listOf(pieces);
  for (Operand& piece : fitted)
    if (!isVector(result) || isFrame(piece)) piece = toScalar(piece);
  emit(Pseudo::Pack, {result}, fitted);
}

Operand Emitter::packVector(Operands pieces) {
  unsigned dwords = 0;
  for (const Operand& piece : pieces) dwords += piece.dwords;
  const Operand tuple = newVector(dwords);
  pack(tuple, pieces);
  return tuple;
}

void Emitter::setM0(Operand source) { salu(Op::SMovB32, {Operand::ofReg(Reg::M0)}, {source}); }
}  // namespace swell
