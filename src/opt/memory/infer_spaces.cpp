#include "opt/memory/infer_spaces.h"

#include <algorithm>

#include "ir/generic_builder.h"
#include "opt/memory/pointer_origins.h"
#include "target/target.h"

namespace swell {
namespace {
bool hasAddress(const Inst& inst) { return familyOf(inst) == GenericFamily::Memory && !inst.is(Generic::Fence); }
bool isNarrow(AddressSpace space) { return space == AddressSpace::Local || space == AddressSpace::Private; }

/// Import chose each atomic's form for a flat address. Only those on integers exist in LDS and global memory alike.
bool worksIn(const Inst& access, AddressSpace space) {
  if (access.is(Generic::Load)) return true;
  if (space == AddressSpace::Constant) return false;
  if (access.is(Generic::Store)) return true;
  return space != AddressSpace::Private && !(access.is(Generic::Atomic) && isFloat(atomicOpOf(access)));
}

class SpaceInference {
 public:
  explicit SpaceInference(Function& function) : function_(function), origins_(function) {}

  bool run() {
    bool hasChanged = false;
    for (const Block& block : function_.blocks) {
      for (Inst* const inst : block.insts) {
        if (hasAddress(*inst)) hasChanged |= describe(*inst);
        if (inst->is(Generic::ICmp) && isEquality(intPredicateOf(*inst))) hasChanged |= decideSpaceTest(*inst);
      }
    }
    if (!narrowed_.empty()) addNarrowCopies();
    return hasChanged;
  }

 private:
  bool describe(Inst& access) {
    MemoryAccess& memory = access.memory;
    const PointerOrigin origin = origins_.of(access.source(0));
    // The numbers of the variables are new in each run.
    if (origin.object || memory.object >= origins_.firstVariable()) memory.object = origin.object;
    const bool isPlainLoad = access.is(Generic::Load) && !memory.isVolatile && memory.ordering == Ordering::NotAtomic;
    memory.isInvariant |= isPlainLoad && origin.isReadOnly;
    if (memory.space != AddressSpace::Flat || origin.space == AddressSpace::Flat || access.source(0).dwords != 2)
      return false;
    const AddressSpace space =
        origin.space == AddressSpace::Constant && !isPlainLoad ? AddressSpace::Global : origin.space;
    if (!worksIn(access, space)) return false;
    memory.space = space;
    if (isNarrow(space)) access.source(0) = narrow(access.source(0));
    return true;
  }

  /// A pointer into one space is not in the aperture of another. Null is in none, so the opposite does not follow.
  bool decideSpaceTest(Inst& comparison) {
    const Inst* const aperture = function_.definitionOf(comparison.source(1));
    const Operand high = comparison.source(0);
    if (!aperture || !aperture->is(Generic::Aperture) || !high.isValue() || high.first != 1) return false;
    const AddressSpace space = origins_.of(Operand::ofValue(high.value(), 2)).space;
    if (space == AddressSpace::Flat || space == apertureSpaceOf(*aperture)) return false;
    comparison.source(0) = Operand::c32(0);
    comparison.source(1) = Operand::c32(1);
    return true;
  }

  /// The low dword of a flat pointer. If the pointer is a sum or a choice, it comes from a copy that is still to be
  /// made.
  Operand narrow(const Operand& pointer) {
    const Inst* const inst = function_.definitionOf(pointer);
    if (!inst || PointerOrigins::pointersInto(*inst).empty() || !(inst->result() == pointer))
      return resolve(function_, pointer.low());
    narrowed_.resize(std::max<size_t>(narrowed_.size(), pointer.id() + 1));
    Inst*& copy = narrowed_[pointer.id()];
    if (!copy) {
      const Operand result = function_.addValue(1);
      pending_.push_back(copy = function_.createLike(*inst, std::span(&result, 1), inst->sources()));
    }
    return copy->result();
  }

  void addNarrowCopies() {
    while (!pending_.empty()) {
      Inst& copy = *pending_.back();
      pending_.pop_back();
      if (!copy.is(Pseudo::Phi)) copy.type = Type::I32;
      if (copy.is(Generic::Add)) {
        // Only a step that stays within its object keeps its promises in fewer bits.
        if (!copy.has(InstFlag::NoSignedWrap)) copy.flags = InstFlag::StepsPointer;
        copy.source(0) = narrow(copy.source(0));
        copy.source(1) = resolve(function_, copy.source(1).low());
        continue;
      }
      for (Operand& source : copy.sources().subspan(copy.is(Generic::Select))) source = narrow(source);
    }
    std::vector<Inst*> rewritten;
    for (Block& block : function_.blocks) {
      rewritten.clear();
      for (Inst* const inst : block.insts) {
        rewritten.push_back(inst);
        const bool mayHaveCopy =
            inst->resultCount == 1 && inst->result().isValue() && inst->result().id() < narrowed_.size();
        if (mayHaveCopy && narrowed_[inst->result().id()]) rewritten.push_back(narrowed_[inst->result().id()]);
      }
      block.insts = rewritten;
    }
  }

  Function& function_;
  const PointerOrigins origins_;
  std::vector<Inst*> narrowed_;  ///< by the value of the flat pointer
  std::vector<Inst*> pending_;   ///< the copies that still have the wide sources
};

struct ObjectUse {
  bool isRead = false, isWritten = false;
};

/// A pointer that goes anywhere else than into an access, a comparison or another pointer may come back as any other.
void noteUses(const Inst& inst, const Function& function, const PointerOrigins& origins, std::span<ObjectUse> uses) {
  const std::span<const Operand> handedOn = PointerOrigins::pointersInto(inst);
  for (const Operand& source : inst.sources()) {
    if (!source.isValue()) continue;
    const uint8_t object = origins.of(Operand::ofValue(source.value(), function[source.value()].dwords)).object;
    const bool isHandedOn = !handedOn.empty() && &source >= &handedOn.front() && &source <= &handedOn.back();
    if (!object || inst.is(Generic::ICmp) || (isHandedOn && origins.of(inst.result()).object == object)) continue;
    const bool isAddress = &source == &inst.source(0) && origins.of(source).object == object;
    uses[object].isRead |= !(isAddress && inst.is(Generic::Store));
    uses[object].isWritten |= !(isAddress && inst.is(Generic::Load) && !hasSideEffects(inst));
  }
}
}  // namespace

bool hasFlatAccess(const Function& function) {
  const auto isFlat = [](const Inst* inst) { return hasAddress(*inst) && inst->memory.space == AddressSpace::Flat; };
  return std::ranges::any_of(function.blocks,
                             [&](const Block& block) { return std::ranges::any_of(block.insts, isFlat); });
}

bool inferAddressSpaces(Function& function, const Target&) { return SpaceInference(function).run(); }

void markArgumentAccesses(Function& function, const Target&) {
  std::vector<KernelArgument>& arguments = function.kernel.arguments;
  if (std::ranges::none_of(arguments, &KernelArgument::isNoAlias)) return;
  const PointerOrigins origins(function);
  ObjectUse uses[256];
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts) noteUses(*inst, function, origins, uses);
  bool isReadOnly[256] = {};
  for (KernelArgument& argument : arguments) {
    if (!argument.isNoAlias || !argument.object || argument.addressSpace == "local") continue;
    const ObjectUse& use = uses[argument.object];
    isReadOnly[argument.object] = !use.isWritten;
    if (use.isRead != use.isWritten) argument.actualAccess = use.isRead ? "read_only" : "write_only";
  }
  for (const Block& block : function.blocks)
    for (Inst* const inst : block.insts)
      if (inst->is(Generic::Load)) inst->memory.isInvariant |= isReadOnly[origins.of(inst->source(0)).object];
}
}  // namespace swell
