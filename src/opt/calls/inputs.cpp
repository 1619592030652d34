#include "opt/calls/inputs.h"

#include <algorithm>

#include "ir/call_sites.h"
#include "ir/generic_access.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
/// A bit for each dword of the hidden arguments.
using HiddenDwords = uint64_t;
constexpr HiddenDwords kAllHidden = ~HiddenDwords{0};
/// Those that come after these are only listed if they are read.
constexpr uint32_t kAlwaysListedBytes = 80;

HiddenDwords dwordsAt(int64_t offsetBytes, unsigned bytes) {
  const int64_t first = std::clamp<int64_t>(offsetBytes / 4, 0, 64);
  return lowMask(unsigned(std::clamp<int64_t>((offsetBytes + bytes + 3) / 4, 0, 64))) & ~lowMask(unsigned(first));
}

struct Needs {
  uint32_t inputs = 0;
  HiddenDwords hidden = 0;
  std::vector<uint32_t> callers;

  bool include(const Needs& callee) {
    const bool grows = (callee.inputs & ~inputs) || (callee.hidden & ~hidden);
    inputs |= callee.inputs;
    hidden |= callee.hidden;
    return grows;
  }
};

/// What `user` may read of the hidden arguments, which start `start` bytes after its first source.
HiddenDwords readThrough(const Inst& user, const Operand& pointer, int64_t start) {
  if (&pointer == &user.source(0) && user.is(Generic::Load))
    return dwordsAt(user.mods.offset - start, bytesMovedBy(user));
  // Any other pointer stays on its side of the boundary.
  const bool isSum = user.is(Generic::Add) && user.source(1).isConstant();
  return (isSum ? signedValueOf(user.source(1)) : 0) >= start ? kAllHidden : 0;
}

void noteOwnNeeds(const Function& function, std::vector<Needs>& all) {
  Needs& needs = all[index(function.symbol)];
  const KernelInput pointer = function.isKernel() ? KernelInput::KernargPointer : KernelInput::ImplicitArgPointer;
  const int64_t start = function.isKernel() ? function.kernel.hiddenOffsetBytes : 0;
  Operand base;
  for (const Inst* const inst : function.blocks[0].insts) {
    if (!inst->is(Generic::Input)) continue;
    needs.inputs |= bit(inputOf(*inst));
    if (inputOf(*inst) == pointer) base = inst->result();
  }
  for (const Block& block : function.blocks) {
    for (const Inst* const inst : block.insts) {
      for (const Operand& source : inst->sources())
        if (base.isValue() && source.isValue() && source.id() == base.id())
          needs.hidden |= readThrough(*inst, source, start);
      if (!inst->is(Generic::Call)) continue;
      if (const Function* const callee = calleeOf(*function.module, *inst)) {
        all[index(callee->symbol)].callers.push_back(index(function.symbol));
      } else {
        needs.include({function.signatures[signatureOf(*inst)].neededInputs, kAllHidden});
      }
    }
  }
}

void dropHiddenArguments(KernelInfo& kernel, HiddenDwords read) {
  std::erase_if(kernel.arguments, [&](const KernelArgument& argument) {
    if (!argument.valueKind.starts_with("hidden_")) return false;
    const uint32_t offset = argument.offsetBytes - kernel.hiddenOffsetBytes;
    return !read || (offset >= kAlwaysListedBytes && !(read & dwordsAt(offset, argument.sizeBytes)));
  });
  if (!read) kernel.kernargBytes = (kernel.explicitBytes + 3) / 4 * 4;
}
}  // namespace

Operand inputValue(Function& function, KernelInput input, unsigned dwords) {
  std::vector<Inst*>& entry = function.blocks[0].insts;
  for (size_t at = 0; entry[at]->is(Generic::Input); ++at)
    if (inputOf(*entry[at]) == input) return entry[at]->result();
  Inst* const inst = function.create(Generic::Input, {function.addValue(dwords)}, {});
  inst->setVariant(input);
  entry.insert(entry.begin(), inst);
  return inst->result();
}

HiddenArguments hiddenArgumentsOf(Function& function, unsigned dwords) {
  if (!function.isKernel()) return {inputValue(function, KernelInput::ImplicitArgPointer, dwords)};
  return {inputValue(function, KernelInput::KernargPointer, dwords), function.kernel.hiddenOffsetBytes};
}

void dropUnusedInputs(Module& module) {
  std::vector<Needs> needs(module.symbols.size());
  std::vector<uint32_t> grown;
  for (const Function& function : module.functions) {
    noteOwnNeeds(function, needs);
    grown.push_back(index(function.symbol));
  }
  while (!grown.empty()) {
    const Needs& callee = needs[grown.back()];
    grown.pop_back();
    for (const uint32_t caller : callee.callers)
      if (needs[caller].include(callee)) grown.push_back(caller);
  }
  for (Function& function : module.functions) {
    const Needs& own = needs[index(function.symbol)];
    function.signature.neededInputs = own.inputs;
    if (function.isKernel()) dropHiddenArguments(function.kernel, own.hidden);
    for (const Block& block : function.blocks)
      for (const Inst* const inst : block.insts)
        if (const Function* const callee = inst->is(Generic::Call) ? calleeOf(module, *inst) : nullptr)
          function.signatures[signatureOf(*inst)].neededInputs = needs[index(callee->symbol)].inputs;
  }
}
}  // namespace swell
