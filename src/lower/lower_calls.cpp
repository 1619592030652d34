#include "lower/lower_calls.h"

#include <algorithm>
#include <utility>

#include "ir/call_inputs.h"
#include "ir/generic_builder.h"
#include "ir/kernel_inputs.h"

namespace swell {
namespace {
using enum KernelInput;

class CallLowering {
 public:
  CallLowering(Function& function, const Target& target) : function_(function), target_(target), builder_(function) {}

  void run() {
    if (function_.signature.convention == CallingConvention::Callable)
      incoming_ = layOutArguments(function_.signature.parameters, target_);
    if (!incoming_.stackBytes && function_.signatures.empty() && function_.texts.empty()) return;
    for (Block& block : function_.blocks) {
      const std::vector<Inst*> insts = std::exchange(block.insts, {});
      builder_.output = &block.insts;
      for (Inst* const inst : insts) lower(inst);
    }
    std::vector<Inst*>& entry = function_.blocks[0].insts;
    entry.insert(entry.begin(), newInputs_.begin(), newInputs_.end());
  }

 private:
  void lower(Inst* inst) {
    builder_.location = inst->location;
    if (inst->is(Generic::Argument) && incoming_.stackBytes) return lowerArgument(inst);
    if (inst->is(Generic::Call)) return lowerCall(*inst);
    builder_.output->push_back(inst);
    if (inst->is(Pseudo::InlineAsm)) readAccumulators(*inst);
  }

  void readAccumulators(Inst& assembly) {
    for (Operand& result : assembly.results()) {
      if (!result.isValue() || function_[result.value()].bank != Bank::Accumulator) continue;
      const Operand readable = Operand::ofValue(result.value(), result.dwords);
      const Operand written = function_.addValue(result.dwords, Bank::Accumulator);
      result.bits = written.bits;
      function_[written.value()].definition = &assembly;
      function_.setDivergent(readable, true);
      builder_.output->push_back(function_.create(Pseudo::Copy, {readable}, {written}));
    }
  }

  /// `dwords` is 0 for a byte.
  Operand load(Operand address, uint32_t offsetBytes, unsigned dwords, uint32_t alignBytes) {
    Inst* const inst = builder_.append(Generic::Load, dwords ? Type::I32 : Type::I8, std::max(dwords, 1U), {address});
    describe(*inst, offsetBytes, alignBytes);
    return inst->result();
  }
  void store(Operand address, uint32_t offsetBytes, Operand value, Type type = Type::I32) {
    describe(*builder_.appendEffect(Generic::Store, type, {address, value}), offsetBytes, type == Type::I8 ? 1 : 4);
  }
  static void describe(Inst& access, uint32_t offsetBytes, uint32_t alignBytes) {
    access.mods.offset = int32_t(offsetBytes);
    access.memory = {.space = AddressSpace::Private, .alignLog2 = uint8_t(std::countr_zero(alignBytes))};
  }
  /// Scratch that goes through buffer instructions is interleaved a dword at a time.
  unsigned widestAccess() const { return target_.hasArchitectedScratch ? 4 : 1; }

  Operand incomingObject(uint32_t offsetBytes, uint32_t bytes) {
    function_.frame.push_back({.sizeBytes = bytes, .offsetBytes = int32_t(offsetBytes), .isIncomingArgument = true});
    return Operand::ofFrame(function_.frame.size() - 1);
  }

  void lowerArgument(Inst* argument) {
    const std::vector<Parameter>& parameters = function_.signature.parameters;
    if (firstPlaces_.empty())
      for (unsigned place = 0; const Parameter& parameter : parameters)
        firstPlaces_.push_back(std::exchange(place, place + parameter.dwords));
    const Operand result = argument->result();
    const auto places = std::span(incoming_.places).subspan(firstPlaces_[parameterOf(*argument)], result.dwords);
    if (places.back().reg != Reg::None) return builder_.output->push_back(argument);
    if (const uint32_t bytes = parameters[parameterOf(*argument)].byValueBytes)
      return builder_.output->push_back(
          function_.create(Pseudo::Copy, {result}, {incomingObject(places[0].stackOffsetBytes, bytes)}));

    OperandList pieces;
    const auto inRegisters =
        unsigned(std::count_if(places.begin(), places.end(), [](auto at) { return at.reg != Reg::None; }));
    if (inRegisters) {
      pieces.push_back(builder_.append(Generic::Argument, argument->type, inRegisters, {})->result());
      builder_.output->back()->variant = argument->variant;
    }
    const Operand object = incomingObject(places[inRegisters].stackOffsetBytes, 4 * (result.dwords - inRegisters));
    for (unsigned at = inRegisters; at < result.dwords; at += pieces.back().dwords)
      pieces.push_back(load(object, 4 * (at - inRegisters), std::min(result.dwords - at, widestAccess()), 4));
    builder_.output->push_back(
        function_.create(Pseudo::Pack, std::span(&result, 1), std::span(pieces.data(), pieces.size())));
  }

  void copyObject(Operand stack, uint32_t offsetBytes, Operand object, const Parameter& parameter) {
    const uint32_t wholeBytes = parameter.byValueAlignBytes < 4 ? 0 : parameter.byValueBytes & ~3U;
    for (uint32_t at = 0; at < wholeBytes;) {
      const unsigned dwords = std::min((wholeBytes - at) / 4, widestAccess());
      store(stack, offsetBytes + at, load(object, at, dwords, 4));
      at += 4 * dwords;
    }
    for (uint32_t at = wholeBytes; at < parameter.byValueBytes; ++at)
      store(stack, offsetBytes + at, load(object, at, 0, 1), Type::I8);
  }

  void storeStackArguments(const Inst& call, std::span<const Parameter> parameters) {
    const ArgumentLayout layout = layOutArguments(parameters, target_);
    if (!layout.stackBytes) return;
    function_.outgoingArgumentBytes = std::max(function_.outgoingArgumentBytes, layout.stackBytes);
    Inst* const save = builder_.append(Generic::Intrinsic, Type::I32, 1, {});
    save->setVariant(Intrinsic::StackSave);
    const ArgumentPlace* places = layout.places.data();
    for (unsigned at = 0; at < parameters.size(); places += parameters[at++].dwords) {
      const Operand value = call.source(1 + at);
      if (value.isUndef()) continue;
      if (parameters[at].byValueBytes) {
        copyObject(save->result(), places->stackOffsetBytes, value, parameters[at]);
        continue;
      }
      for (unsigned dword = 0, count = 1; dword < value.dwords; dword += count) {
        if (places[dword].reg != Reg::None) continue;
        count = std::min(value.dwords - dword, widestAccess());
        store(save->result(), places[dword].stackOffsetBytes, value.part(dword, count));
      }
    }
  }

  Operand addInput(KernelInput input, uint32_t packedIds = 0) {
    Inst* const inst = builder_.make(Generic::Input, Type::I32, inputDwords(input), {});
    inst->setVariant(input);
    inst->mods.control = packedIds;
    newInputs_.push_back(inst);
    return inst->result();
  }

  uint32_t implicitArgumentOffset() const {
    constexpr uint32_t kAlignBytes = 8;
    uint32_t end = 0;
    for (const KernelArgument& argument : function_.kernel.arguments)
      if (!argument.valueKind.starts_with("hidden_")) end = std::max(end, argument.offsetBytes + argument.sizeBytes);
    return (end + kAlignBytes - 1) / kAlignBytes * kAlignBytes;
  }

  Operand inputFor(KernelInput input, const Signature& callee) {
    const bool isKernel = function_.isKernel();
    // A kernel has no number, since LDS variables lie at the same addresses in all.
    const bool isKnown =
        isKernel ? input != LdsKernelId : function_.signature.convention == CallingConvention::Callable;
    if (!isKnown) return Operand::undef(inputDwords(input));
    Operand& value = inputs_[unsigned(input)];
    if (input == WorkItemIdX) {
      if (value.isOff()) value = addInput(input, bit(WorkItemIdX));
      function_.definitionOf(value)->mods.control |= callee.neededInputs & kWorkItemIds;
      return value;
    }
    const bool isDerived = isKernel && input == ImplicitArgPointer;
    if (value.isOff()) value = addInput(isDerived ? KernargPointer : input);
    return isDerived ? builder_.add(value, implicitArgumentOffset()) : value;
  }

  void lowerCall(const Inst& call) {
    const Signature& callee = function_.signatures[signatureOf(call)];
    storeStackArguments(call, callee.parameters);
    std::vector<Operand> sources(call.sources().begin(), call.sources().end());
    const uint32_t passed = passedInputs(callee, target_);
    for (unsigned input = 0; input < kInputCount; ++input)
      if (passed >> input & 1) sources.push_back(inputFor(KernelInput(input), callee));
    function_.kernel.enabledInputs |= callee.neededInputs & kWorkgroupIds;
    builder_.output->push_back(function_.createLike(call, call.results(), sources));
  }

  Function& function_;
  const Target& target_;
  GenericBuilder builder_;
  ArgumentLayout incoming_;
  std::vector<unsigned> firstPlaces_;  ///< of each parameter
  std::vector<Inst*> newInputs_;
  Operand inputs_[kInputCount];
};
}  // namespace

void lowerCalls(Function& function, const Target& target) { CallLowering(function, target).run(); }
}  // namespace swell
