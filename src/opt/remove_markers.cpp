#include "opt/remove_markers.h"

#include "ir/generic_builder.h"
#include "opt/calls/inputs.h"
#include "target/target.h"

namespace swell {
namespace {
[[noreturn]] void refuse(const Function& function, const Inst& refusal) {
  Error error{.message = function.texts[refusal.source(0).id()]};
  for (const Operand& note : refusal.sources().subspan(1)) error.notes.push_back(function.texts[note.id()]);
  throw error;
}

Inst* loadAperture(Function& function, const Inst& aperture, const HiddenArguments& hidden) {
  Inst* const load = function.create(Generic::Load, {aperture.result()}, {hidden.base});
  load->type = Type::I32;
  load->memory = {.space = AddressSpace::Constant, .alignLog2 = 2, .isInvariant = true};
  const bool isLocal = apertureSpaceOf(aperture) == AddressSpace::Local;
  load->mods.offset = int32_t(hidden.offsetBytes + (isLocal ? kSharedBaseOffset : kPrivateBaseOffset));
  load->location = aperture.location;
  return load;
}
}  // namespace

void removeMarkers(Function& function, const Target& target) {
  bool hasForwarded = false, hasAperture = false;
  for (Block& block : function.blocks) {
    std::erase_if(block.insts, [&](const Inst* inst) {
      hasAperture |= inst->is(Generic::Aperture);
      if (!inst->is(Generic::Intrinsic)) return false;
      if (intrinsicOf(*inst) == Intrinsic::Refusal) refuse(function, *inst);
      if (intrinsicOf(*inst) != Intrinsic::LdsVariable) return intrinsicOf(*inst) == Intrinsic::StartLifetime;
      forward(function, inst->result(), inst->source(0));
      return hasForwarded = true;
    });
  }
  if (hasForwarded) resolveAllSources(function);
  if (!hasAperture || target.hasApertureRegisters) return;
  const HiddenArguments hidden = hiddenArgumentsOf(function, 2);
  for (Block& block : function.blocks)
    for (Inst*& inst : block.insts)
      if (inst->is(Generic::Aperture)) inst = loadAperture(function, *inst, hidden);
}
}  // namespace swell
