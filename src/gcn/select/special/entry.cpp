#include <bit>

#include "gcn/select/special/families.h"
#include "gcn/select/special/register_places.h"
#include "ir/call_inputs.h"
#include "ir/generic_traits.h"
#include "ir/kernel_inputs.h"

namespace swell {
namespace {
using enum KernelInput;

constexpr Reg kWorkgroupIdXRegister = Reg::Ttmp0 + 9, kWorkgroupIdYzRegister = Reg::Ttmp0 + 7;

unsigned dimensionOf(KernelInput id) { return unsigned(id) - unsigned(id >= WorkItemIdX ? WorkItemIdX : WorkgroupIdX); }

class EntrySelector {
 public:
  EntrySelector(Selector& selector, std::span<const Inst* const> inputs)
      : selector_(selector),
        function_(selector.function),
        target_(selector.target),
        inputs_(inputs),
        arrivals_(selector) {}

  void run() {
    if (function_.isKernel()) {
      enableKernelInputs();
    } else {
      layOutParameters();
    }
    for (const Inst* const inst : inputs_) inst->is(Generic::Argument) ? receiveArgument(*inst) : receiveInput(*inst);
    arrivals_.emit(Pseudo::Entry, {});
    for (const Inst* const inst : derived_) derive(*inst);
  }

 private:
  void enableKernelInputs() {
    KernelInfo& kernel = function_.kernel;
    uint32_t enabled = kernel.enabledInputs | bit(WorkgroupIdX) | bit(WorkItemIdX);
    for (const Inst* const inst : inputs_)
      if (inst->is(Generic::Input)) enabled |= bit(inputOf(*inst)) | packedWorkItemIds(*inst);
    if (kernel.kernargBytes) enabled |= bit(KernargPointer);
    if (enabled & bit(WorkItemIdZ)) enabled |= bit(WorkItemIdY);
    // Only the allocator knows whether there will be scratch.
    if (!target_.hasArchitectedScratch)
      enabled |= bit(PrivateSegmentBuffer) | bit(FlatScratchInit) | bit(ScratchWaveOffset);
    kernel.enabledInputs = enabled;
    kernel.userSgprs = sgprsBefore(kernel, WorkgroupIdX, target_);
    if (target_.padsUserSgprs && target_.waveSize == 32)
      kernel.userSgprs = std::max(kernel.userSgprs, kMaxUserSgprs - std::popcount(enabled & kWorkgroupIds));
  }

  void layOutParameters() {
    const Signature& signature = function_.signature;
    layout_ = signature.convention == CallingConvention::Callable
                  ? layOutArguments(signature.parameters, target_)
                  : layOutShaderValues(signature.parameters, signature.convention, target_);
    unsigned place = 0;
    for (const Parameter& parameter : signature.parameters) {
      firstPlaces_.push_back(place);
      place += parameter.dwords;
    }
  }

  void receiveArgument(const Inst& inst) {
    const Operand result = inst.result();
    if (!function_.isKernel())
      return arrivals_.receive(result,
                               std::span(layout_.places).subspan(firstPlaces_[parameterOf(inst)], result.dwords));
    const KernelInfo& kernel = function_.kernel;
    const unsigned firstPreloaded = sgprsBefore(kernel, WorkgroupIdX, target_) - kernel.preloadedDwords;
    arrivals_.receive(result, sgpr(firstPreloaded + parameterOf(inst)));
  }

  bool isEnabled(KernelInput input) const {
    return !function_.isKernel() || function_.kernel.enabledInputs & bit(input);
  }
  bool sharesRegister(KernelInput input) const {
    return bit(input) & kWorkItemIds && (target_.hasPackedWorkItemIds || !function_.isKernel());
  }
  bool isArchitected(KernelInput input) const {
    return bit(input) & kWorkgroupIds && target_.hasArchitectedWorkgroupIds;
  }

  Reg registerOf(KernelInput input) const {
    if (function_.signature.convention == CallingConvention::Callable) return callInputRegister(input);
    const KernelInfo& kernel = function_.kernel;
    if (!function_.isKernel() || input > WorkItemIdZ) return Reg::None;
    if (input >= WorkItemIdX) return vgpr(dimensionOf(input));
    const unsigned padding = kernel.userSgprs - sgprsBefore(kernel, WorkgroupIdX, target_);
    return scalarInputRegister(kernel, input, target_) + (input >= WorkgroupIdX ? padding : 0);
  }

  /// Whether the register holds exactly what `inst` stands for.
  bool arrivesReady(const Inst& inst) const {
    const KernelInput input = inputOf(inst);
    if (packedWorkItemIds(inst)) return sharesRegister(input) || !(packedWorkItemIds(inst) & ~bit(WorkItemIdX));
    return !sharesRegister(input) || (input == WorkItemIdX && !isEnabled(WorkItemIdY));
  }

  void receiveInput(const Inst& inst) {
    const KernelInput input = inputOf(inst);
    if (isArchitected(input)) return derived_.push_back(&inst);
    if (registerOf(sharesRegister(input) ? WorkItemIdX : input) == Reg::None)
      fail("the input '{}' is not passed to a function of this calling convention", variantNameOf(inst));
    if (arrivesReady(inst) && arrived_[unsigned(inputOf(inst))].isOff()) {
      arrived_[unsigned(inputOf(inst))] = inst.result();
      return arrivals_.receive(inst.result(), registerOf(input));
    }
    derived_.push_back(&inst);
    const uint32_t wanted = sharesRegister(input) ? bit(WorkItemIdX) : bit(input) | packedWorkItemIds(inst);
    for (unsigned other = 0; other < kInputCount; ++other)
      if (wanted >> other & 1 && arrived_[other].isOff())
        arrived_[other] = arrivals_.add(registerOf(KernelInput(other)), inputDwords(KernelInput(other)));
  }

  void derive(const Inst& inst) {
    const KernelInput input = inputOf(inst);
    if (isArchitected(input)) return readArchitectedId(input, inst.result());
    if (arrivesReady(inst)) return selector_.copy(inst.result(), arrived_[unsigned(inputOf(inst))]);
    if (packedWorkItemIds(inst)) return packWorkItemIds(inst);
    const Operand all = arrived_[unsigned(WorkItemIdX)];
    if (input == WorkItemIdX) {
      selector_.valu(Op::VAndB32, {inst.result()}, {Operand::c32((1U << kWorkItemIdBits) - 1), all});
    } else {
      selector_.valu(Op::VBfeU32, {inst.result()},
                     {all, Operand::c32(kWorkItemIdBits * dimensionOf(input)), Operand::c32(kWorkItemIdBits)});
    }
  }

  void packWorkItemIds(const Inst& inst) {
    Operand all = arrived_[unsigned(WorkItemIdX)];
    for (const KernelInput id : {WorkItemIdY, WorkItemIdZ}) {
      if (!(packedWorkItemIds(inst) & bit(id))) continue;
      const Operand shift = Operand::c32(kWorkItemIdBits * dimensionOf(id));
      all = selector_.valu(Op::VOrB32, {all, selector_.valu(Op::VLshlrevB32, {shift, arrived_[unsigned(id)]})});
    }
    selector_.copy(inst.result(), all);
  }

  void readArchitectedId(KernelInput id, Operand result) {
    const Operand source = Operand::ofReg(id == WorkgroupIdX ? kWorkgroupIdXRegister : kWorkgroupIdYzRegister);
    if (id == WorkgroupIdZ) {
      selector_.salu(Op::SLshrB32, {result}, {source, Operand::c32(16)});
    } else if (id == WorkgroupIdY) {  // Z lies above it even where the descriptor does not ask for Z
      selector_.salu(Op::SAndB32, {result}, {source, Operand::c32(0xffff)});
    } else {
      selector_.salu(Op::SMovB32, {result}, {source});
    }
  }

  Selector& selector_;
  Function& function_;
  const Target& target_;
  std::span<const Inst* const> inputs_;
  Arrivals arrivals_;
  Operand arrived_[kInputCount];
  std::vector<const Inst*> derived_;  ///< computed after the Entry
  ArgumentLayout layout_;
  std::vector<unsigned> firstPlaces_;  ///< of each parameter
};
}  // namespace

void selectEntry(Selector& selector, std::span<const Inst* const> inputs) {
  selector.location = 0;
  EntrySelector(selector, inputs).run();
}
}  // namespace swell
