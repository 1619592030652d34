// What crosses a function's edge: inputs, arguments, results, calls and inline assembly.
#include <llvm/IR/InlineAsm.h>

#include "import/body_importer.h"
#include "ir/calling_convention.h"
#include "ir/generic_asm.h"
#include "ir/kernel_inputs.h"

namespace swell {
namespace {
constexpr unsigned kMaxResultDwords = 32;
constexpr unsigned kKernargAlignLog2 = 4;

bool isPassedPacked(Shape shape) { return shape.bits == 16 && shape.count > 1; }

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
    return operand
        .withMods(asmBankMods(isScalar(reg.reg) ? Bank::Scalar
                              : isVgpr(reg.reg) ? Bank::Vector
                                                : Bank::Accumulator))
        .fixedTo(reg.reg);
  }
  fail("the inline assembly constraint '{}' cannot be met for an operand of {} dwords on {}",
       codes.empty() ? "" : codes[0], operand.dwords, target.name);
}
}  // namespace

Operand BodyImporter::input(KernelInput which) {
  for (const Inst* const inst : inputs_)
    if (inputOf(*inst) == which) return inst->result();
  if (function_.signature.convention > CallingConvention::Callable &&
      !(target_.hasArchitectedWorkgroupIds && isWorkgroupId(which)))
    fail("a shader has no dispatch values or work-item IDs beyond its arguments");
  entry_.usedInputs |= bit(which);
  inputs_.push_back(b_.make(Generic::Input, Type::None, target_.isR600() ? 1 : inputDwords(which), {}));
  inputs_.back()->setVariant(which);
  return inputs_.back()->result();
}

AccessedPlace BodyImporter::kernargAt(uint32_t offsetBytes) {
  AccessedPlace address{input(KernelInput::KernargPointer),
                        {.space = AddressSpace::Constant, .alignLog2 = kKernargAlignLog2, .isInvariant = true}};
  address.memory = address.at(offsetBytes);
  address.base = b_.add(address.base, offsetBytes, InstFlag::NoUnsignedWrap);
  return address;
}

Operand BodyImporter::implicitArguments() {
  if (!function_.isKernel()) return input(KernelInput::ImplicitArgPointer);
  entry_.usedInputs |= bit(KernelInput::ImplicitArgPointer);
  return kernargAt(implicitArgumentOffset(facts_, entry_)).base;
}

Operand BodyImporter::loadHiddenArgument(unsigned offsetBytes, unsigned dwords) {
  OperandList loaded;
  loadBytes(b_, {implicitArguments(), {.space = AddressSpace::Constant, .alignLog2 = 3, .isInvariant = true}},
            offsetBytes, 4 * dwords, loaded);
  return b_.pack(loaded);
}

void BodyImporter::importKernelArguments() {
  for (const llvm::Argument& source : entry_.source->args()) {
    if (source.use_empty()) continue;
    const uint32_t start = function_.kernel.arguments[source.getArgNo()].offsetBytes;
    if (source.hasByRefAttr()) {
      const Operand address = castAddress(kernargAt(start).base, AddressSpace::Constant, spaceOf(source.getType()));
      values_[&source] = keep(
          address, {spaceOf(source.getType()) == AddressSpace::Flat ? AddressSpace::Constant : AddressSpace::Flat});
      continue;
    }
    OperandList parts;
    forEachLeaf(source.getType(), [&](Shape shape, uint32_t offset) {
      // The scalar unit loads whole dwords.
      const unsigned skew = (start + offset) % 4;
      OperandList dwords;
      loadBytes(b_, kernargAt(0), start + offset - skew, (skew + shape.packedBytes() + 3) & ~3U, dwords);
      for (unsigned at = 0; skew && at < dwords.size(); ++at)
        dwords[at] = at + 1 == dwords.size() ? b_.lshr(dwords[at], 8 * skew)
                                             : b_.emit(Generic::FunnelRight, Type::I32,
                                                       {dwords[at + 1], dwords[at], Operand::c32(8 * skew)});
      splitBits(b_, shape, dwords, parts);
    });
    values_[&source] = keep(parts, source.getType()->isPointerTy() ? originOfLeaf(source) : Origin{});
  }
}

void BodyImporter::describeParameter(llvm::Type* type, llvm::AttributeSet attributes,
                                     std::vector<Parameter>& parameters) const {
  if (llvm::Type* const copied = attributes.getByValType()) {
    const uint64_t bytes = facts_.sizeOf(copied);
    if (bytes > 1U << 20) fail("an argument of {} bytes is too large to pass by value", bytes);
    if (spaceOf(type) != AddressSpace::Private) fail("a byval argument must be in address space 5");
    const uint64_t align = facts_.layout.getValueOrABITypeAlignment(attributes.getAlignment(), copied).value();
    return parameters.push_back({.byValueBytes = uint32_t(llvm::alignTo(bytes, 4)),
                                 .byValueAlignBytes = uint32_t(std::clamp<uint64_t>(align, 4, 4096))});
  }
  const bool isScalar = attributes.hasAttribute(llvm::Attribute::InReg);
  forEachLeaf(type, [&](Shape shape, uint32_t) {
    const bool isWhole = isPassedPacked(shape) || shape.limbs() > 1;
    parameters.insert(parameters.end(), isWhole ? shape.packedDwords() : shape.count,
                      {.dwords = uint8_t(isWhole || shape.bits <= 32 ? 1 : 2), .inScalarRegisters = isScalar});
  });
}

bool BodyImporter::isReturnedInMemory(llvm::Type* type, CallingConvention convention) const {
  std::vector<Parameter> results;
  describeParameter(type, {}, results);
  unsigned dwords = 0;
  for (const Parameter& result : results) dwords += result.dwords;
  return convention == CallingConvention::Callable && dwords > kMaxResultDwords;
}

void BodyImporter::describeResult(llvm::Type* type, Signature& signature) const {
  if (isReturnedInMemory(type, signature.convention)) return signature.parameters.emplace_back(), void();
  describeParameter(type, {}, signature.results);
  if (signature.convention == CallingConvention::Callable) return;
  // A shader hands its integers on in scalar registers.
  size_t next = 0;
  forEachLeaf(type, [&](Shape shape, uint32_t) {
    for (unsigned left = isPassedPacked(shape) || shape.limbs() > 1 ? shape.packedDwords() : shape.count; left; --left)
      signature.results[next++].inScalarRegisters = shape.floatType == Type::None;
  });
}

void BodyImporter::toRegisters(const llvm::Value* value, llvm::AttributeSet attributes, OperandList& registers) {
  Parts parts = partsOf(value);
  const bool isSigned = attributes.hasAttribute(llvm::Attribute::SExt);
  const bool isExtended = isSigned || attributes.hasAttribute(llvm::Attribute::ZExt);
  forEachLeaf(value->getType(), [&](Shape shape, uint32_t) {
    if (isPassedPacked(shape) || shape.limbs() > 1) {
      joinBits(b_, shape, parts.first(shape.parts()), registers);
    } else {
      for (unsigned at = 0; at < shape.count; ++at) {
        const Operand element = integerAt(shape, parts, at).limbs[0];
        registers.push_back(isExtended ? b_.extendInPlace(element, shape.bits, isSigned) : element);
      }
    }
    parts = parts.subspan(shape.parts());
  });
}

Imported BodyImporter::fromRegisters(llvm::Type* type, std::span<const Operand> registers) {
  OperandList parts;
  forEachLeaf(type, [&](Shape shape, uint32_t) {
    const bool isWhole = isPassedPacked(shape) || shape.limbs() > 1;
    if (isWhole) splitBits(b_, shape, registers, parts);
    for (unsigned at = 0; !isWhole && at < shape.count; ++at) appendInteger({shape.bits, {registers[at]}}, parts);
    registers = registers.subspan(isWhole ? shape.packedDwords() : shape.count);
  });
  return keep(parts);
}

void BodyImporter::importParameters() {
  const llvm::Function& source = *entry_.source;
  Signature& signature = function_.signature;
  describeResult(source.getReturnType(), signature);
  const size_t hidden = signature.parameters.size();
  std::vector<size_t> starts;
  for (const llvm::Argument& argument : source.args()) {
    starts.push_back(signature.parameters.size());
    describeParameter(argument.getType(), source.getAttributes().getParamAttrs(argument.getArgNo()),
                      signature.parameters);
  }
  if (signature.parameters.size() > 0xffff) fail("the arguments take more than 65535 registers");
  OperandList registers;
  for (const Parameter& parameter : signature.parameters) {
    Inst* const argument = b_.append(Generic::Argument, Type::None, parameter.dwords, {});
    argument->variant = uint16_t(registers.size());
    registers.push_back(argument->result());
  }
  if (hidden) resultAddress_ = registers[0];
  for (const llvm::Argument& argument : source.args())
    values_[&argument] = fromRegisters(argument.getType(), Parts(registers).subspan(starts[argument.getArgNo()]));
}

void BodyImporter::importReturn(const llvm::ReturnInst& exit) {
  OperandList registers;
  if (const llvm::Value* const value = exit.getReturnValue(); value && resultAddress_.isOff()) {
    toRegisters(value, entry_.source->getAttributes().getRetAttrs(), registers);
  } else if (value) {
    storeValue(value->getType(), partsOf(value), {resultAddress_, {.space = AddressSpace::Private, .alignLog2 = 2}});
  }
  b_.appendEffect(Generic::Return, Type::None, registers);
}

Imported BodyImporter::importCall(Call call) {
  if (call.isInlineAsm()) return importInlineAsm(call);
  const auto* const callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (callee && callee->isIntrinsic()) return importIntrinsic(call, *callee);
  if (callee && callee->isDeclaration()) failUndefined(*callee);
  if (call.getFunctionType()->isVarArg()) fail("a call with a variable number of arguments is not supported");
  if (callee && conventionOf(callee->getCallingConv()) != CallingConvention::Callable)
    fail("'{}' is a kernel or a shader, and cannot be called", callee->getName().str());

  Signature signature;
  describeResult(call.getType(), signature);
  OperandList sources = {callee ? Operand::ofSymbol(facts_.symbols.lookup(callee), target_.isR600() ? 1 : 2)
                                : scalarOf(call.getCalledOperand())};
  Operand resultAddress;
  if (!signature.parameters.empty()) {
    resultAddress = Operand::ofFrame(uint32_t(function_.frame.size()));
    function_.frame.push_back({.sizeBytes = uint32_t(llvm::alignTo(facts_.sizeOf(call.getType()), 4))});
    sources.push_back(resultAddress);
  }
  for (unsigned at = 0; at < call.arg_size(); ++at) {
    // The callee's attributes count where a call leaves them out.
    llvm::AttributeSet attributes = call.getAttributes().getParamAttrs(at);
    if (callee && callee->getFunctionType() == call.getFunctionType())
      attributes = callee->getAttributes().getParamAttrs(at);
    describeParameter(call.getArgOperand(at)->getType(), attributes, signature.parameters);
    toRegisters(call.getArgOperand(at), attributes, sources);
  }
  OperandList results;
  for (const Parameter& result : signature.results) results.push_back(function_.addValue(result.dwords));
  Inst* const inst = b_.output->emplace_back(function_.create(Generic::Call, results, sources));
  inst->location = b_.location;
  setSignature(*inst, function_.signatures.size());
  function_.signatures.push_back(std::move(signature));
  entry_.callees.push_back(callee ? facts_.functionEntries.lookup(callee) : kUnknownCallee);
  if (resultAddress.isOff()) return fromRegisters(call.getType(), results);
  return loadValue(call.getType(), {resultAddress, {.space = AddressSpace::Private, .alignLog2 = 2}});
}

void BodyImporter::importChainCall(Call call) {
  require(call, target_.generation >= Generation::Gfx11);
  const bool hasDynamicVgprs = immediate(call, 4) & 1;
  if (immediate(call, 4) > 1 || call.arg_size() != (hasDynamicVgprs ? 8 : 5))
    fail("a chain call takes flags 0 and nothing more, or flags 1 with a count of VGPRs, a mask and a callee");
  if (hasDynamicVgprs && !target_.hasDynamicVgprs) fail("{} has no dynamic VGPRs", target_.name);
  const auto maskAt = [&](unsigned at) {
    if (!call.getArgOperand(at)->getType()->isIntegerTy(target_.waveSize))
      fail("the mask of a chain call must have {} bits, one for each lane", target_.waveSize);
    return scalarOf(call.getArgOperand(at));
  };
  Signature signature{.convention = CallingConvention::Chain};
  OperandList sources = {scalarOf(call.getArgOperand(0)), maskAt(1)};
  for (const unsigned at : {2U, 3U}) {
    const size_t first = signature.parameters.size();
    describeParameter(call.getArgOperand(at)->getType(), {}, signature.parameters);
    for (Parameter& parameter : std::span(signature.parameters).subspan(first)) parameter.inScalarRegisters = at == 2;
    toRegisters(call.getArgOperand(at), {}, sources);
  }
  if (hasDynamicVgprs)
    for (const Operand& more : {dwordOf(call.getArgOperand(5)), maskAt(6), scalarOf(call.getArgOperand(7))})
      sources.push_back(more);
  Inst* const inst = b_.appendEffect(Generic::Intrinsic, Type::None, sources);
  inst->setVariant(Intrinsic::ChainCall);
  setSignature(*inst, function_.signatures.size());
  function_.signatures.push_back(std::move(signature));
  entry_.callees.push_back(facts_.functionEntries.lookup(entry_.source));
}

Imported BodyImporter::importInlineAsm(Call call) {
  const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
  if (target_.isR600()) fail("inline assembly is not supported on {}", target_.name);
  const auto* const record = llvm::dyn_cast<llvm::StructType>(call.getType());
  OperandList results, clobbers, sources = {Operand::ofText(uint32_t(function_.texts.size()))};
  function_.texts.emplace_back(assembly.getAsmString());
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
      const Operand reg = parseRegister(code, target_);
      if (!reg.isOff() && (!reg.isReg(kStackPointer) || function_.isKernel()))
        clobbers.push_back(reg.withFlags(OperandFlag::Implicit));
    } else if (constraint.Type == llvm::InlineAsm::isOutput) {
      const Shape shape =
          shapes.emplace_back(shapeOf(record ? record->getElementType(results.size()) : call.getType()));
      if (shape.packedDwords() > 32 || results.size() >= kAsmTiedMask)
        fail("the results of inline assembly are too large");
      const Operand result =
          constrained(function_.addValue(shape.bits * shape.count == 1 ? target_.maskDwords() : shape.packedDwords()),
                      constraint.Codes, target_);
      function_[result.value()].bank = asmBankOf(result);
      results.push_back(constraint.isEarlyClobber ? result.withFlags(OperandFlag::EarlyClobber) : result);
    } else {
      Operand value = tupleOf(call.getArgOperand(sources.size() - 1));
      if (value.dwords == 0 && !value.isConstant())
        value = b_.intrinsic(Intrinsic::Ballot, Type::None, target_.maskDwords(), {value});
      if (value.dwords == 0) value = Operand::c32(uint32_t(value.bits));
      unsigned tied = 0;
      if (llvm::StringRef(code).getAsInteger(10, tied)) {
        sources.push_back(constrained(value, constraint.Codes, target_));
        continue;
      }
      if (results[tied].dwords != value.dwords)
        fail("an input of inline assembly differs in size from the result that it is tied to");
      sources.push_back(value.withMods(results[tied].mods | tied).withFlags(OperandFlag::Tied));
    }
  }
  results.append(clobbers.begin(), clobbers.end());
  Inst* const inst = b_.output->emplace_back(function_.create(Pseudo::InlineAsm, results, sources));
  inst->location = b_.location;
  inst->variant = uint16_t(shapes.empty() ? flags | InlineAsmFlag::SideEffects : flags);
  OperandList parts;
  for (unsigned at = 0; at < shapes.size(); ++at) {
    const Operand result = Operand::ofValue(results[at].value(), results[at].dwords);
    const bool isMask = shapes[at].bits * shapes[at].count == 1;
    splitTuple(b_, shapes[at], isMask ? b_.intrinsic(Intrinsic::InverseBallot, Type::I1, 0, {result}) : result, parts);
  }
  return keep(parts);
}
}  // namespace swell
