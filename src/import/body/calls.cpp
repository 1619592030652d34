#include "import/body/calls.h"

#include "import/body/accesses.h"
#include "import/body/inline_asm.h"
#include "import/body/pointers.h"
#include "import/body/values.h"
#include "import/body/variadics.h"
#include "import/intrinsics/dispatch.h"
#include "import/intrinsics/pass_on.h"
#include "support/demangle.h"

namespace swell {
namespace {
constexpr unsigned kMaxResultDwords = 32;

/// Whether it travels in dwords as memory holds it, rather than element by element.
bool isPassedPacked(Shape shape) { return (shape.bits == 16 && shape.count > 1) || shape.limbs() > 1; }

void describeParameter(const Body& body, llvm::Type* type, llvm::AttributeSet attributes,
                       std::vector<Parameter>& parameters) {
  if (llvm::Type* const copied = attributes.getByValType()) {
    const uint64_t bytes = body.facts.sizeOf(copied);
    if (bytes > 1U << 20) fail("an argument of {} bytes is too large to pass by value", bytes);
    if (spaceOf(body, type) != AddressSpace::Private) fail("a byval argument must be in address space 5");
    const uint64_t align = body.facts.layout.getValueOrABITypeAlignment(attributes.getAlignment(), copied).value();
    return parameters.push_back({.byValueBytes = uint32_t(llvm::alignTo(bytes, 4)),
                                 .byValueAlignBytes = uint32_t(std::clamp<uint64_t>(align, 4, 4096))});
  }
  const bool isScalar = attributes.hasAttribute(llvm::Attribute::InReg);
  forEachLeaf(body, type, [&](Shape shape, uint32_t) {
    const bool isWhole = isPassedPacked(shape);
    parameters.insert(parameters.end(), isWhole ? shape.packedDwords() : shape.count,
                      {.dwords = uint8_t(isWhole || shape.bits <= 32 ? 1 : 2), .inScalarRegisters = isScalar});
  });
}

bool isReturnedInMemory(const Body& body, llvm::Type* type, CallingConvention convention) {
  std::vector<Parameter> results;
  describeParameter(body, type, {}, results);
  unsigned dwords = 0;
  for (const Parameter& result : results) dwords += result.dwords;
  return convention == CallingConvention::Callable && dwords > kMaxResultDwords;
}

void describeResult(const Body& body, llvm::Type* type, Signature& signature) {
  if (isReturnedInMemory(body, type, signature.convention)) return signature.parameters.push_back({});
  describeParameter(body, type, {}, signature.results);
  if (signature.convention == CallingConvention::Callable) return;
  // A shader hands its integers on in scalar registers.
  size_t next = 0;
  forEachLeaf(body, type, [&](Shape shape, uint32_t) {
    for (unsigned left = isPassedPacked(shape) ? shape.packedDwords() : shape.count; left; --left)
      signature.results[next++].inScalarRegisters = shape.floatType == Type::None;
  });
}

void toRegisters(Body& body, const llvm::Value* value, llvm::AttributeSet attributes, OperandList& registers) {
  Parts parts = partsOf(body, value);
  const bool isSigned = attributes.hasAttribute(llvm::Attribute::SExt);
  const bool isExtended = isSigned || attributes.hasAttribute(llvm::Attribute::ZExt);
  forEachLeaf(body, value->getType(), [&](Shape shape, uint32_t) {
    if (isPassedPacked(shape)) {
      joinBits(body.builder, shape, parts.first(shape.parts()), registers);
    } else {
      for (unsigned at = 0; at < shape.count; ++at) {
        const Operand element = integerAt(body, shape, parts, at).limbs[0];
        registers.push_back(isExtended ? body.builder.extendInPlace(element, shape.bits, signedIf(isSigned)) : element);
      }
    }
    parts = parts.subspan(shape.parts());
  });
}

Imported fromRegisters(Body& body, llvm::Type* type, std::span<const Operand> registers) {
  OperandList parts;
  forEachLeaf(body, type, [&](Shape shape, uint32_t) {
    const bool isWhole = isPassedPacked(shape);
    if (isWhole) splitBits(body.builder, shape, registers, parts);
    for (unsigned at = 0; !isWhole && at < shape.count; ++at) appendInteger(body, {shape.bits, {registers[at]}}, parts);
    registers = registers.subspan(isWhole ? shape.packedDwords() : shape.count);
  });
  return keep(body, parts);
}
}  // namespace

void importParameters(Body& body) {
  const llvm::Function& source = *body.entry.source;
  Signature& signature = body.function.signature;
  describeResult(body, source.getReturnType(), signature);
  const size_t hidden = signature.parameters.size();
  std::vector<size_t> starts;
  for (const llvm::Argument& argument : source.args()) {
    starts.push_back(signature.parameters.size());
    describeParameter(body, argument.getType(), source.getAttributes().getParamAttrs(argument.getArgNo()),
                      signature.parameters);
  }
  if (source.isVarArg()) signature.parameters.push_back({.dwords = 2});
  if (signature.parameters.size() > 0xffff) fail("the arguments take more than 65535 registers");
  OperandList registers;
  for (const Parameter& parameter : signature.parameters) {
    Inst* const argument = body.builder.append(Generic::Argument, Type::None, parameter.dwords, {});
    argument->variant = uint16_t(registers.size());
    registers.push_back(argument->result());
  }
  if (hidden) body.resultAddress = registers[0];
  if (source.isVarArg()) body.extraArguments = registers.back();
  for (const llvm::Argument& argument : source.args())
    body.values[&argument] =
        fromRegisters(body, argument.getType(), Parts(registers).subspan(starts[argument.getArgNo()]));
}

void importReturn(Body& body, const llvm::ReturnInst& exit) {
  OperandList registers;
  if (const llvm::Value* const value = exit.getReturnValue(); value && body.resultAddress.isOff()) {
    toRegisters(body, value, body.entry.source->getAttributes().getRetAttrs(), registers);
  } else if (value) {
    storeValue(body, value->getType(), partsOf(body, value),
               {body.resultAddress, {.space = AddressSpace::Private, .alignLog2 = 2}});
  }
  body.builder.appendEffect(Generic::Return, Type::None, registers);
}

Imported importCall(Body& body, const llvm::CallInst& call) {
  if (call.isInlineAsm()) return importInlineAsm(body, call);
  const auto* const callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (callee && callee->isIntrinsic()) return importIntrinsic(body, call, *callee);
  const bool leavesUnlinked = body.facts.module.options.leavesUnlinked;
  if (callee && callee->isDeclaration() && !leavesUnlinked) failUndefined(*callee);
  // What the linker supplies or may replace is as unknown as what a pointer leads to.
  const bool isKnown = callee && !(leavesUnlinked && (callee->isDeclaration() || callee->isWeakForLinker()));
  const bool isVariadic = call.getFunctionType()->isVarArg();
  if (isVariadic && body.target.isR600())
    fail("a variable number of arguments is not supported on {}", body.target.name);
  if (callee && conventionOf(callee->getCallingConv()) != CallingConvention::Callable)
    fail("'{}' is a kernel or a shader, and cannot be called", demangled(callee->getName()));

  Signature signature;
  describeResult(body, call.getType(), signature);
  OperandList sources = {isKnown ? Operand::ofSymbol(body.facts.symbols.lookup(callee), body.target.isR600() ? 1 : 2)
                                 : scalarOf(body, call.getCalledOperand())};
  Operand resultAddress;
  if (!signature.parameters.empty()) {
    resultAddress = Operand::ofFrame(uint32_t(body.function.frame.size()));
    body.function.frame.push_back({.sizeBytes = uint32_t(llvm::alignTo(body.facts.sizeOf(call.getType()), 4))});
    sources.push_back(resultAddress);
  }
  for (unsigned at = 0; at < call.getFunctionType()->getNumParams(); ++at) {
    // The callee's attributes count where a call leaves them out.
    llvm::AttributeSet attributes = call.getAttributes().getParamAttrs(at);
    if (callee && callee->getFunctionType() == call.getFunctionType())
      attributes = callee->getAttributes().getParamAttrs(at);
    describeParameter(body, call.getArgOperand(at)->getType(), attributes, signature.parameters);
    toRegisters(body, call.getArgOperand(at), attributes, sources);
  }
  if (isVariadic) {
    signature.parameters.push_back({.dwords = 2});
    sources.push_back(storeExtraArguments(body, call));
  }
  OperandList results;
  for (const Parameter& result : signature.results) results.push_back(body.function.addValue(result.dwords));
  Inst* const inst = body.builder.output->emplace_back(body.function.create(Generic::Call, results, sources));
  inst->location = body.builder.location;
  setSignature(*inst, body.function.signatures.size());
  body.function.signatures.push_back(std::move(signature));
  body.entry.callees.push_back(isKnown ? body.facts.functionEntries.lookup(callee) : kUnknownCallee);
  if (resultAddress.isOff()) return fromRegisters(body, call.getType(), results);
  return loadValue(body, call.getType(), {resultAddress, {.space = AddressSpace::Private, .alignLog2 = 2}});
}

void importChainCall(Body& body, const llvm::CallInst& call) {
  require(body, call, body.target.hasChainCalls);
  const bool hasDynamicVgprs = immediate(call, 4) & 1;
  if (immediate(call, 4) > 1 || call.arg_size() != (hasDynamicVgprs ? 8 : 5))
    fail("a chain call takes flags 0 and nothing more, or flags 1 with a count of VGPRs, a mask and a callee");
  if (hasDynamicVgprs && !body.target.hasDynamicVgprs) fail("{} has no dynamic VGPRs", body.target.name);
  const auto maskAt = [&](unsigned at) {
    if (!call.getArgOperand(at)->getType()->isIntegerTy(body.target.waveSize))
      fail("the mask of a chain call must have {} bits, one for each lane", body.target.waveSize);
    return scalarOf(body, call.getArgOperand(at));
  };
  Signature signature{.convention = CallingConvention::Chain};
  OperandList sources = {scalarOf(body, call.getArgOperand(0)), maskAt(1)};
  for (const unsigned at : {2U, 3U}) {
    const size_t first = signature.parameters.size();
    describeParameter(body, call.getArgOperand(at)->getType(), {}, signature.parameters);
    for (Parameter& parameter : std::span(signature.parameters).subspan(first)) parameter.inScalarRegisters = at == 2;
    toRegisters(body, call.getArgOperand(at), {}, sources);
  }
  if (hasDynamicVgprs)
    for (const Operand& more : {dwordOf(body, call.getArgOperand(5)), maskAt(6), scalarOf(body, call.getArgOperand(7))})
      sources.push_back(more);
  Inst* const inst = body.builder.appendEffect(Generic::Intrinsic, Type::None, sources);
  inst->setVariant(Intrinsic::ChainCall);
  setSignature(*inst, body.function.signatures.size());
  body.function.signatures.push_back(std::move(signature));
  body.entry.callees.push_back(body.facts.functionEntries.lookup(body.entry.source));
}
}  // namespace swell
