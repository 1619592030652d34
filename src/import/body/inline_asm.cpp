#include "import/body/inline_asm.h"

#include <llvm/IR/InlineAsm.h>

#include "import/body/values.h"
#include "ir/calling_convention.h"
#include "ir/generic_asm.h"

namespace swell {
namespace {
/// A register as a constraint names it: "{v5}", "{s[2:3]}", "{vcc}". Off if there is no such register.
Operand parseRegister(llvm::StringRef name, const Target& target) {
  name = name.drop_front().drop_back();
  const unsigned mask = target.maskDwords();
  const std::pair<const char*, Operand> special[] = {
      {"vcc", Operand::ofReg(Reg::Vcc, mask)}, {"vcc_lo", Operand::ofReg(Reg::Vcc)},
      {"vcc_hi", Operand::ofReg(Reg::VccHi)},  {"exec", Operand::ofReg(Reg::Exec, mask)},
      {"exec_lo", Operand::ofReg(Reg::Exec)},  {"exec_hi", Operand::ofReg(Reg::ExecHi)},
      {"m0", Operand::ofReg(Reg::M0)},         {"scc", Operand::ofReg(Reg::Scc)}};
  for (const auto& [spelling, reg] : special)
    if (name.equals_insensitive(spelling)) return reg;
  if (name.empty()) return {};
  const char file = name.front();
  const auto [from, to] = name.drop_front().trim("[]").split(':');
  unsigned first = 0, last = 0;
  if (from.getAsInteger(10, first) || (to.empty() ? from : to).getAsInteger(10, last) || last < first ||
      last - first >= 32)
    return {};
  if (file == 's' && last < target.addressableSgprs) return Operand::ofReg(sgpr(first), last - first + 1);
  if (last < 256 && (file == 'v' || (file == 'a' && target.hasAgprs)))
    return Operand::ofReg(file == 'v' ? vgpr(first) : agpr(first), last - first + 1);
  return {};
}

Bank bankHolding(Reg reg) {
  if (isScalar(reg)) return Bank::Scalar;
  return isVgpr(reg) ? Bank::Vector : Bank::Accumulator;
}

/// Marks `operand` with the bank or the register that one of `codes` asks for.
Operand constrained(Operand operand, const llvm::InlineAsm::ConstraintCodeVector& codes, const Target& target) {
  for (const std::string& code : codes) {
    const bool isImmediate = code == "i" || code == "n" || code == "DA" || code == "DB" ||
                             (code.size() == 1 && std::strchr("IJABC", code[0]));
    if (isImmediate && operand.isConstant()) return operand;
  }
  for (const std::string& code : codes) {
    if (code == "v" || code == "VA" || code == "^VA") return operand.withMods(asmBankMods(Bank::Vector));
    if (code == "s" || code == "r") return operand.withMods(asmBankMods(Bank::Scalar));
    if (code == "a" && target.hasAgprs) return operand.withMods(asmBankMods(Bank::Accumulator));
    const Operand reg = code.starts_with('{') ? parseRegister(code, target) : Operand::off();
    if (reg.isOff() || (reg.dwords != operand.dwords && reg.dwords != 1)) continue;
    return operand.withMods(asmBankMods(bankHolding(reg.reg))).fixedTo(reg.reg);
  }
  fail("the inline assembly constraint '{}' cannot be met for an operand of {} dwords on {}",
       codes.empty() ? "" : codes[0], operand.dwords, target.name);
}
}  // namespace

Imported importInlineAsm(Body& body, const llvm::CallInst& call) {
  FlowBuilder& b = body.builder;
  const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
  if (body.target.isR600()) fail("inline assembly is not supported on {}", body.target.name);
  const auto* const record = llvm::dyn_cast<llvm::StructType>(call.getType());
  OperandList results, clobbers, sources = {Operand::ofText(uint32_t(body.function.texts.size()))};
  body.function.texts.emplace_back(assembly.getAsmString());
  unsigned flags = (assembly.hasSideEffects() ? InlineAsmFlag::SideEffects : 0) |
                   (call.isConvergent() ? InlineAsmFlag::Convergent : 0);
  llvm::SmallVector<Shape, 4> shapes;
  for (const llvm::InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (constraint.isIndirect || constraint.Codes.empty() || constraint.Type == llvm::InlineAsm::isLabel)
      fail("inline assembly with memory, label or alternative operands is not supported");
    const std::string& code = constraint.Codes[0];
    if (constraint.Type == llvm::InlineAsm::isClobber) {
      if (code == "{memory}") flags |= InlineAsmFlag::ClobbersMemory;
      // As with llc, a callee's stack pointer cannot be clobbered.
      const Operand reg = parseRegister(code, body.target);
      if (!reg.isOff() && (!reg.isReg(kStackPointer) || body.function.isKernel()))
        clobbers.push_back(reg.withFlags(OperandFlag::Implicit));
    } else if (constraint.Type == llvm::InlineAsm::isOutput) {
      const Shape shape =
          shapes.emplace_back(shapeOf(body, record ? record->getElementType(results.size()) : call.getType()));
      if (shape.packedDwords() > 32 || results.size() >= kAsmTiedMask)
        fail("the results of inline assembly are too large");
      const Operand result = constrained(
          body.function.addValue(shape.bits * shape.count == 1 ? body.target.maskDwords() : shape.packedDwords()),
          constraint.Codes, body.target);
      body.function[result.value()].bank = asmBankOf(result);
      results.push_back(constraint.isEarlyClobber ? result.withFlags(OperandFlag::EarlyClobber) : result);
    } else {
      Operand value = tupleOf(body, call.getArgOperand(sources.size() - 1));
      if (value.dwords == 0 && !value.isConstant())
        value = b.intrinsic(Intrinsic::Ballot, Type::None, body.target.maskDwords(), {value});
      if (value.dwords == 0) value = Operand::c32(uint32_t(value.bits));
      unsigned tied = 0;
      if (llvm::StringRef(code).getAsInteger(10, tied)) {
        sources.push_back(constrained(value, constraint.Codes, body.target));
        continue;
      }
      if (results[tied].dwords != value.dwords)
        fail("an input of inline assembly differs in size from the result that it is tied to");
      sources.push_back(value.withMods(results[tied].mods | tied).withFlags(OperandFlag::Tied));
    }
  }
  results.append(clobbers.begin(), clobbers.end());
  Inst* const inst = b.output->emplace_back(body.function.create(Pseudo::InlineAsm, results, sources));
  inst->location = b.location;
  inst->variant = uint16_t(shapes.empty() ? flags | InlineAsmFlag::SideEffects : flags);
  OperandList parts;
  for (unsigned at = 0; at < shapes.size(); ++at) {
    const Operand result = Operand::ofValue(results[at].value(), results[at].dwords);
    const bool isMask = shapes[at].bits * shapes[at].count == 1;
    splitTuple(b, shapes[at], isMask ? b.intrinsic(Intrinsic::InverseBallot, Type::I1, 0, {result}) : result, parts);
  }
  return keep(body, parts);
}
}  // namespace swell
