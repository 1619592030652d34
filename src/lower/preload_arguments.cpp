#include "lower/preload_arguments.h"

#include <algorithm>
#include <utility>

#include "ir/call_inputs.h"
#include "ir/generic_builder.h"
#include "ir/kernel_inputs.h"

namespace swell {
namespace {
class Preloader {
 public:
  Preloader(Function& function, const Target& target)
      : function_(function), target_(target), kernel_(function.kernel), builder_(function) {}

  void run() {
    addArguments(freeUserSgprs());
    if (arguments_.empty()) return;
    for (Block& block : function_.blocks) {
      if (std::none_of(block.insts.begin(), block.insts.end(), [&](Inst* inst) { return isReplaced(*inst); })) continue;
      const std::vector<Inst*> insts = std::exchange(block.insts, {});
      builder_.output = &block.insts;
      for (Inst* const inst : insts) isReplaced(*inst) ? replace(*inst) : block.insts.push_back(inst);
    }
    std::vector<Inst*>& entry = function_.blocks[0].insts;
    entry.insert(entry.begin(), arguments_.begin(), arguments_.end());
    resolveAllSources(function_);
  }

 private:
  unsigned freeUserSgprs() const {
    uint32_t used = bit(KernelInput::KernargPointer);
    if (!target_.hasArchitectedScratch)
      used |= bit(KernelInput::PrivateSegmentBuffer) | bit(KernelInput::FlatScratchInit);
    for (const Inst* const inst : function_.blocks[0].insts)
      if (inst->is(Generic::Input)) used |= bit(inputOf(*inst));
    unsigned free = kMaxUserSgprs;
    for (unsigned input = 0; input <= unsigned(KernelInput::FlatScratchInit); ++input)
      if (used >> input & 1) free -= inputDwords(KernelInput(input));
    return free;
  }

  /// A pointer arrives as one value, and anything else a dword at a time.
  void addArguments(unsigned room) {
    uint32_t pairs = 0;
    for (const KernelArgument& argument : kernel_.arguments) {
      const uint32_t end = (argument.offsetBytes + argument.sizeBytes + 3) / 4;
      if (end > std::min(room, kernel_.preloadableDwords)) break;
      kernel_.preloadedDwords = end;
      if (argument.sizeBytes == 8 && argument.offsetBytes % 8 == 0) pairs |= 1U << argument.offsetBytes / 4;
    }
    function_.signature.parameters.assign(kernel_.preloadedDwords, {.inScalarRegisters = true});
    while (dwords_.size() < kernel_.preloadedDwords) {
      Inst* const argument = builder_.make(Generic::Argument, Type::I32, pairs >> dwords_.size() & 1 ? 2 : 1, {});
      argument->variant = uint16_t(dwords_.size());
      arguments_.push_back(argument);
      for (unsigned at = 0; at < argument->result().dwords; ++at) dwords_.push_back(argument->result().part(at));
    }
  }

  static unsigned narrowBytes(const Inst& load) { return load.type == Type::I8 ? 1 : load.type == Type::I16 ? 2 : 0; }

  bool isReplaced(const Inst& inst) const {
    if (!inst.is(Generic::Load) || inst.memory.isVolatile) return false;
    const Inst* const base = builder_.match(inst.source(0), Generic::Input);
    const auto offset = uint32_t(inst.mods.offset);
    return base && inputOf(*base) == KernelInput::KernargPointer && offset / 4 < dwords_.size() &&
           offset % (narrowBytes(inst) ? narrowBytes(inst) : 4) == 0;
  }

  void replace(const Inst& load) {
    builder_.location = load.location;
    const Operand result = load.result();
    const unsigned first = load.mods.offset / 4;
    if (const unsigned bytes = narrowBytes(load)) {
      const Operand place = Operand::c32(load.mods.offset % 4 * 8), width = Operand::c32(8 * bytes);
      const Generic extract = isSignedLoad(load) ? Generic::ExtractS : Generic::ExtractU;
      return forward(function_, result, builder_.emit(extract, Type::I32, {dwords_[first], place, width}));
    }
    OperandList pieces;
    const unsigned preloaded = std::min<unsigned>(result.dwords, dwords_.size() - first);
    for (unsigned at = 0; at < preloaded; ++at) pieces.push_back(dwords_[first + at]);
    if (preloaded < result.dwords) {
      const Operand rest = function_.addValue(result.dwords - preloaded);
      Inst* const shorter = function_.createLike(load, std::span(&rest, 1), load.sources());
      shorter->mods.offset += int32_t(4 * preloaded);
      shorter->memory.alignLog2 = 2;
      builder_.output->push_back(shorter);
      pieces.push_back(rest);
    }
    forward(function_, result, builder_.pack(std::span(pieces.data(), pieces.size())));
  }

  Function& function_;
  const Target& target_;
  KernelInfo& kernel_;
  GenericBuilder builder_;
  std::vector<Inst*> arguments_;
  std::vector<Operand> dwords_;
};
}  // namespace

void preloadArguments(Function& function, const Target& target) {
  if (function.isKernel() && target.hasKernargPreload && function.kernel.preloadableDwords)
    Preloader(function, target).run();
}
}  // namespace swell
