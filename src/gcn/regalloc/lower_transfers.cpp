#include "gcn/regalloc/lower_transfers.h"

#include "gcn/regalloc/code_builder.h"
#include "gcn/regalloc/count_resources.h"
#include "ir/calling_convention.h"
#include "ir/pseudo.h"

namespace swell::regalloc {
namespace {
using OperandList = SmallVector<Operand, 16>;

void appendImplicit(OperandList& list, std::span<const Operand> operands) {
  for (const Operand& operand : operands)
    if (operand.isReg()) list.push_back(operand.withFlags(OperandFlag::Implicit));
}

Inst* replace(Function& function, const Inst& inst, Op op, const OperandList& results, const OperandList& sources) {
  Inst* const jump =
      function.create(op, std::span(results.data(), results.size()), std::span(sources.data(), sources.size()));
  jump->flags = inst.flags;
  jump->location = inst.location;
  return jump;
}

Inst* lowerCall(Function& function, const Inst& call) {
  Resources& resources = function.resources;
  if (call.source(1).kind == Operand::Kind::Symbol) {
    resources.callees.push_back(call.source(1).symbol());
  } else {
    resources.hasIndirectCall = resources.hasDynamicStack = true;
  }
  OperandList results{Operand::ofReg(kReturnAddress, 2)}, sources{call.source(0)};
  appendImplicit(results, call.results());
  appendImplicit(sources, call.sources().subspan(2));
  return replace(function, call, Op::SSwappcB64, results, sources);
}

void lowerAddress(Function& function, const Target& target, const Inst& inst, std::vector<Inst*>& out) {
  const Operand address = Operand::ofReg(inst.result().reg, 2), &symbol = inst.source(0);
  const auto part = static_cast<SymbolPart>(symbol.first);
  const bool isInGot = part == SymbolPart::GotRel32Lo || part == SymbolPart::GotRel32Hi;
  CodeBuilder code(function, target, out);
  code.setOrigin(inst.flags, inst.location);
  code.add(Op::SGetpcB64, {address}, {});
  code.setOrigin(inst.flags | InstFlag::BundledWithPrevious, inst.location);
  // Each literal is relative to its own address, so it adds its distance from the end of s_getpc.
  int32_t distance = symbol.addend() + 4;
  if (target.getPcLacksSign) {
    code.add(Op::SSextI32I16, {address.high()}, {address.high()});
    distance += 4;
  }
  code.add(Op::SAddU32, {address.low(), CodeBuilder::scc()},
           {address.low(),
            Operand::ofSymbol(symbol.symbol(), 1, distance, isInGot ? SymbolPart::GotRel32Lo : SymbolPart::Rel32Lo)});
  code.add(Op::SAddcU32, {address.high(), CodeBuilder::deadScc()},
           {address.high(),
            Operand::ofSymbol(symbol.symbol(), 1, distance + 8, isInGot ? SymbolPart::GotRel32Hi : SymbolPart::Rel32Hi),
            CodeBuilder::scc()});
}
}  // namespace

void lowerTransfer(Function& function, const Target& target, Inst& inst, std::vector<Inst*>& out) {
  if (inst.is(Pseudo::Entry)) {
    for (const Operand& input : inst.results())
      if (input.isReg()) countRegisters(function.resources, input);
  } else if (inst.is(Pseudo::Call)) {
    out.push_back(lowerCall(function, inst));
  } else if (inst.is(Pseudo::Return)) {
    OperandList sources{Operand::ofReg(kReturnAddress, 2)};
    appendImplicit(sources, inst.sources());
    out.push_back(replace(function, inst, Op::SSetpcB64, {}, sources));
  } else if (inst.is(Pseudo::PcRelativeAddress)) {
    lowerAddress(function, target, inst, out);
  } else {
    out.push_back(&inst);
  }
}
}  // namespace swell::regalloc
