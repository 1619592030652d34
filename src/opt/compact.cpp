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

void compactValuesAndInstructions(Function& function) {
  Arena old;
  old.swap(function.arena);
  std::vector<Value> oldValues;
  oldValues.swap(function.values);
  function.values.reserve(instructionCountOf(function));
  std::vector<uint32_t> renamed(oldValues.size(), ~0U);
  for (Block& block : function.blocks) {
    for (Inst*& inst : block.insts) {
      for (Operand& operand : inst->operands()) {
        if (!operand.isValue()) continue;
        uint32_t& id = renamed[operand.id()];
        if (id == ~0U) {
          id = function.valueCount();
          function.values.push_back(oldValues[operand.id()]);
          function.values.back().definition = nullptr;
        }
        operand.bits = id;
      }
      inst = function.createLike(*inst, inst->results(), inst->sources());
    }
  }
}

void compactSignatures(Function& function) {
  std::vector<Signature> old;
  old.swap(function.signatures);
  for (const Block& block : function.blocks) {
    for (Inst* const inst : block.insts) {
      if (!hasSignature(*inst)) continue;
      function.signatures.push_back(old[signatureOf(*inst)]);
      setSignature(*inst, function.signatures.size() - 1);
    }
  }
}
}  // namespace

void compact(Function& function) {
  compactValuesAndInstructions(function);
  if (!function.signatures.empty()) compactSignatures(function);
  if (!function.locations.empty()) compactLocations(function);
}

void compactMachineCode(Function& function, const Target& /*target*/) {
  constexpr uint64_t kFewestInstructions = 300;
  if (!function.mirExtras && instructionCountOf(function) >= kFewestInstructions)
    compactValuesAndInstructions(function);
}

uint64_t instructionCountOf(const Function& function) {
  uint64_t count = 0;
  for (const Block& block : function.blocks) count += block.insts.size();
  return count;
}
}  // namespace swell
