#include "r600/pointer_origins.h"

#include "ir/generic.h"
#include "ir/module.h"
#include "ir/pseudo.h"

namespace swell::r600 {
PointerOrigins::PointerOrigins(const Function& function) : function_(function), origins_(function.valueCount()) {
  std::vector<const Inst*> phis;
  const auto update = [&](const Inst& inst, Seen seen) {
    uint8_t& origin = origins_[inst.result().id()];
    const uint8_t before = origin;
    origin |= derive(inst, seen);
    return origin != before;
  };
  for (bool isFirst = true, hasChanged = true; hasChanged; isFirst = false) {
    for (const Block& block : function.blocks) {
      for (const Inst* const inst : block.insts) {
        if (inst->resultCount != 1) continue;
        update(*inst, isFirst ? Seen::Some : Seen::All);
        if (isFirst && (inst->is(Pseudo::Phi) || inst->is(Generic::Select))) phis.push_back(inst);
      }
    }
    hasChanged = false;
    for (const Inst* const phi : phis) hasChanged |= update(*phi, Seen::All);
  }
}

/// Until every choice has been seen, one without an origin proves nothing.
uint8_t PointerOrigins::merge(std::span<const Operand> choices, Seen seen) const {
  uint8_t origin = 0;
  bool hasOther = false;
  for (const Operand& choice : choices) {
    origin |= originOf(choice);
    hasOther |= choice.isValue() && !originOf(choice);
  }
  return origin && hasOther && seen == Seen::All ? origin | Elsewhere : origin;
}

uint8_t PointerOrigins::derive(const Inst& inst, Seen seen) const {
  if (inst.is(Pseudo::Phi)) return merge(inst.sources(), seen);
  if (inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack)) return merge(inst.sources(), Seen::Some);
  switch (inst.generic()) {
    case Generic::Input: {
      const auto input = inputOf(inst);
      return input == KernelInput::KernargPointer || input == KernelInput::ImplicitArgPointer ? Arguments : 0;
    }
    case Generic::SymbolAddress:
      return function_.module->symbols[inst.source(0).id()].relocations.empty() ? Code : Code | TableOfPointers;
    case Generic::Load: return originOf(inst.source(0)) & TableOfPointers ? Code | TableOfPointers : 0;
    case Generic::Select: return merge(inst.sources().subspan(1), seen);
    case Generic::ExtractDynamic: return originOf(inst.source(0));
    case Generic::InsertDynamic: return originOf(inst.source(0)) | originOf(inst.source(3));
    case Generic::Add:
    case Generic::Or: return originOf(inst.source(0)) | originOf(inst.source(1));
    // The difference of two pointers is a number, and so are the low bits of one.
    case Generic::Sub: return originOf(inst.source(1)) ? 0 : originOf(inst.source(0));
    case Generic::And:
      return inst.source(1).isConstant() && int32_t(inst.source(1).bits) < 0 ? originOf(inst.source(0)) : 0;
    default: return 0;
  }
}

Buffer PointerOrigins::bufferOf(const Operand& address) const {
  switch (originOf(address) & ~TableOfPointers) {
    case 0: return Buffer::Global;
    case Arguments: return Buffer::Arguments;
    case Code: return Buffer::Code;
    default:
      fail(
          "a load chooses at run time between global memory, the module's constants and the kernel's arguments, "
          "which are separate buffers on R600");
  }
}

void PointerOrigins::checkStorable(const Operand& data) const {
  // What a table of pointers yields may as well be one of its numbers.
  if (originOf(data) && !(originOf(data) & TableOfPointers)) {
    fail(
        "stores a pointer to the module's constants or the kernel's arguments, which R600 could not tell from a "
        "pointer to global memory afterwards");
  }
}
}  // namespace swell::r600
