// Reads and writes of a tuple's element at a run-time index.
#include "gcn/select/expand/expansion.h"
#include "ir/pseudo.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
struct Access {
  Operand result, tuple;
  Operand element;  ///< what a write stores; Off for a read
  int32_t offset = 0;
};

/// For a scalar index. An offset inside the tuple moves the first register; any other is added to the index.
void addAccess(Expansion& expansion, const Access& access, Operand position) {
  MachineBuilder& build = expansion.build;
  const bool isScalarTuple = !expansion.function.isVector(access.tuple);
  const bool usesMode = expansion.target.hasGprIndexMode && !isScalarTuple;
  const bool movesBase = access.offset >= 0 && access.offset < access.tuple.dwords;
  const unsigned first = movesBase ? unsigned(access.offset) : 0;
  const Operand m0 = Operand::ofReg(Reg::M0);
  if (!movesBase) {
    const Operand sum = usesMode ? expansion.function.addValue(1) : m0;
    const Operand augend = position.isConstant() ? expansion.toScalarValue(position) : position;
    expansion.add(build.make(Op::SAddI32, {sum}, {augend, Operand::c32(uint32_t(access.offset))}));
    position = sum;
  } else if (!usesMode) {
    expansion.add(build.make(Op::SMovB32, {m0}, {position}));
    position = m0;
  }

  const Operand results[] = {access.result, implicitRegister(Reg::M0)};
  const std::span<const Operand> written(results, usesMode ? 2 : 1);
  if (!access.element.isOff()) {
    const Operand sources[] = {access.tuple.withFlags(OperandFlag::Tied), access.element, position,
                               Operand::c32(first)};
    expansion.add(build.make(Pseudo::IndirectWrite, written, sources));
  } else if (usesMode) {
    const Operand sources[] = {access.tuple, position, Operand::c32(first)};
    expansion.add(build.make(Pseudo::IndirectRead, written, sources));
  } else {
    Inst* const move =
        expansion.add(build.make(isScalarTuple ? Op::SMovrelsB32 : Op::VMovrelsB32, {access.result},
                                 {access.tuple.part(first), access.tuple.withFlags(OperandFlag::Implicit)}));
    if (!isScalarTuple) move->encoding = Encoding::Short;
  }
}

void addDivergentAccess(Expansion& expansion, Access access, const Operand& position) {
  Waterfall loop(expansion);
  if (!access.element.isOff() && !expansion.function.hasLogicalGraph) {
    // Seen from the wave, each round changes the tuple that the round before left.
    const Operand soFar = expansion.function.addValue(access.tuple.dwords, Bank::Vector);
    if (access.result.isValue())
      expansion.function[soFar.value()].mirClass = expansion.function[access.result.value()].mirClass;
    expansion.add(expansion.build.make(Pseudo::Phi, {soFar}, {access.tuple, access.result}));
    access.tuple = soFar;
  }
  const Operand scalar = loop.addKey(position);
  loop.startBody();
  addAccess(expansion, access, scalar);
  loop.finish();
}
}  // namespace

void expandIndexing(Expansion& expansion, const Inst& inst) {
  Function& function = expansion.function;
  const Operand result = withoutFlags(inst.result());
  Operand position = withoutKill(inst.source(1));
  Access access{
      .result = result, .tuple = withoutKill(inst.source(0)), .offset = static_cast<int32_t>(inst.source(2).bits)};
  if (inst.is(Pseudo::SiIndirectDst)) access.element = withoutKill(inst.source(3));
  if (!function.isVector(result)) {
    // A scalar result says that all the sources are uniform.
    if (!access.element.isOff() || !function.isVector(access.tuple)) {
      access.tuple = expansion.toScalarValue(access.tuple);
      if (function.isVector(access.element)) access.element = expansion.toScalarValue(access.element);
      return addAccess(expansion, access, function.isVector(position) ? expansion.toScalarValue(position) : position);
    }
    if (function.isVector(position)) position = expansion.toScalarValue(position);
    access.result = function.addValue(1, Bank::Vector);
  }
  access.tuple = expansion.toVectorValue(access.tuple);
  // M0 takes the constant bus.
  if (!access.element.isOff() &&
      !(access.element.isConstant() && isInlineConstant(access.element.bits, OperandType::B32)))
    access.element = expansion.toVectorValue(access.element);
  function.isVector(position) ? addDivergentAccess(expansion, access, expansion.toVectorValue(position))
                              : addAccess(expansion, access, position);
  if (access.result != result) expansion.add(expansion.build.make(Op::VReadfirstlaneB32, {result}, {access.result}));
}
}  // namespace swell
