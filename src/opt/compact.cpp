#include "opt/compact.h"

#include "ir/call_sites.h"

namespace swell {
namespace {
void compactLocations(Function& function) {
  std::vector<SourceLocation>& locations = function.locations;
  std::vector<uint32_t> renamed(locations.size());
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      for (uint32_t at = inst->location; at && !renamed[at]; at = locations[at].inlinedAt) renamed[at] = 1;
  uint32_t kept = 1;
  for (uint32_t at = 1; at < locations.size(); ++at) {
    if (!renamed[at]) continue;
    locations[at].inlinedAt = renamed[locations[at].inlinedAt];
    locations[renamed[at] = kept++] = locations[at];
  }
  locations.resize(kept);
  for (const Block& block : function.blocks)
    for (Inst* const inst : block.insts) inst->location = renamed[inst->location];
}
}  // namespace

void compact(Function& function) {
  Arena old;
  old.swap(function.arena);
  std::vector<Value> oldValues;
  oldValues.swap(function.values);
  function.values.reserve(instructionCountOf(function));
  std::vector<uint32_t> renamed(oldValues.size(), ~0U);
  std::vector<Signature> oldSignatures;
  oldSignatures.swap(function.signatures);
  for (Block& block : function.blocks) {
    for (Inst*& inst : block.insts) {
      for (Operand& operand : inst->operands()) {
        if (!operand.isValue()) continue;
        uint32_t& id = renamed[operand.id()];
        if (id == ~0U) {
          id = function.valueCount();
          function.values.push_back(oldValues[operand.id()]);
        }
        operand.bits = id;
      }
      inst = function.createLike(*inst, inst->results(), inst->sources());
      if (!hasSignature(*inst)) continue;
      function.signatures.push_back(oldSignatures[signatureOf(*inst)]);
      setSignature(*inst, function.signatures.size() - 1);
    }
  }
  if (!function.locations.empty()) compactLocations(function);
}

uint64_t instructionCountOf(const Function& function) {
  uint64_t count = 0;
  for (const Block& block : function.blocks) count += block.insts.size();
  return count;
}
}  // namespace swell
