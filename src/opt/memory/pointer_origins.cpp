#include "opt/memory/pointer_origins.h"

#include <algorithm>
#include <optional>

#include "ir/generic_builder.h"
#include "ir/module.h"

namespace swell {
namespace {
constexpr unsigned kMostObjects = 255, kMostLdsVariables = 1 << 16;

PointerOrigin meet(const PointerOrigin& a, const PointerOrigin& b) {
  const auto isGlobal = [](AddressSpace space) {
    return space == AddressSpace::Global || space == AddressSpace::Constant;
  };
  const AddressSpace mixed = isGlobal(a.space) && isGlobal(b.space) ? AddressSpace::Global : AddressSpace::Flat;
  return {a.space == b.space ? a.space : mixed, a.object == b.object ? a.object : uint8_t{0},
          a.isReadOnly && b.isReadOnly};
}

/// No access goes through these.
bool leadsNowhere(const Operand& pointer) {
  return pointer.isUndef() || (pointer.dwords == 2 && pointer.isConstant(0));
}

bool isAperture(const Function& function, const Operand& x) {
  const Inst* const inst = function.definitionOf(x);
  return inst && inst->is(Generic::Aperture);
}
}  // namespace

std::span<const Operand> PointerOrigins::pointersInto(const Inst& inst) {
  if (inst.is(Pseudo::Phi)) return inst.sources();
  if (inst.is(Generic::Select)) return inst.sources().subspan(1);
  return inst.sources().first(inst.is(Generic::Add) && inst.has(InstFlag::StepsPointer));
}

uint8_t PointerOrigins::newObject() { return nextObject_ <= kMostObjects ? uint8_t(nextObject_++) : 0; }

PointerOrigins::PointerOrigins(const Function& function) : function_(function), values_(function.valueCount()) {
  for (const KernelArgument& argument : function.kernel.arguments)
    firstVariable_ = std::max(firstVariable_, argument.object + 1U);
  nextObject_ = firstVariable_;
  // Half of the numbers are kept for the variables in LDS.
  for (size_t at = 0; at < function.frame.size() && function.isKernel() && at < kMostObjects / 2; ++at)
    objectOfFrame_.push_back(newObject());
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      if (inst->resultCount == 1 && inst->result().isValue() && values_[inst->result().id()].state == State::Unseen)
        trace(*inst);
}

PointerOrigin PointerOrigins::of(const Operand& pointer) const {
  if (pointer.kind == Operand::Kind::Frame && pointer.id() < objectOfFrame_.size())
    return {.object = objectOfFrame_[pointer.id()]};
  const Inst* const inst = function_.definitionOf(pointer);
  if (!inst || pointer.id() >= values_.size()) return {};
  if (inst->resultCount == 1 && inst->result() == pointer) return values_[pointer.id()].origin;
  // Only the host fills constant memory, and it can only point into global memory.
  const bool isFromHost =
      inst->is(Generic::Load) && inst->memory.space == AddressSpace::Constant && pointer.dwords == 2;
  return isFromHost ? PointerOrigin{AddressSpace::Global} : PointerOrigin{};
}

PointerOrigin PointerOrigins::ofKernelArgument(const Inst& load) const {
  PointerOrigin origin{load.result().dwords == 2 ? AddressSpace::Global : AddressSpace::Flat};
  const Inst* const base = function_.definitionOf(load.source(0));
  if (!base || !base->is(Generic::Input) || inputOf(*base) != KernelInput::KernargPointer) return origin;
  const std::vector<KernelArgument>& arguments = function_.kernel.arguments;
  const auto found = std::ranges::lower_bound(arguments, uint32_t(load.mods.offset), {}, &KernelArgument::offsetBytes);
  if (found != arguments.end() && found->offsetBytes == uint32_t(load.mods.offset) && load.type == Type::I32 &&
      found->sizeBytes == 4U * load.result().dwords)
    origin.object = found->object;
  return origin;
}

PointerOrigin PointerOrigins::ofLeaf(const Inst& inst) {
  if (inst.is(Pseudo::Pack) && inst.result().dwords == 2 && isAperture(function_, inst.sources().back()))
    return {apertureSpaceOf(*function_.definitionOf(inst.source(1))), of(inst.source(0)).object};
  switch (inst.generic()) {
    case Generic::Load: return inst.memory.space == AddressSpace::Constant ? ofKernelArgument(inst) : PointerOrigin{};
    case Generic::Input: {
      const KernelInput input = inputOf(inst);
      const bool isConstant = input == KernelInput::KernargPointer || input == KernelInput::ImplicitArgPointer ||
                              input == KernelInput::DispatchPointer;
      return isConstant ? PointerOrigin{AddressSpace::Constant, 0, true} : PointerOrigin{};
    }
    case Generic::SymbolAddress:
      return {AddressSpace::Global, 0, function_.module->symbols[inst.source(0).id()].kind == Symbol::Kind::Constant};
    case Generic::Intrinsic: {
      if (intrinsicOf(inst) != Intrinsic::LdsVariable || !function_.isKernel()) return {};
      const uint64_t number = inst.source(1).bits;
      if (number == 0) return {.object = kSharedObject};
      if (number >= kMostLdsVariables) return {};
      if (number >= objectOfLds_.size()) objectOfLds_.resize(number + 1);
      if (!objectOfLds_[number]) objectOfLds_[number] = newObject();
      return {.object = objectOfLds_[number]};
    }
    default: return {};
  }
}

/// All that comes before `start` is known, so the search only goes on along back edges.
void PointerOrigins::trace(const Inst& start) {
  if (pointersInto(start).empty()) return void(values_[start.result().id()] = {ofLeaf(start), State::Known});
  std::optional<PointerOrigin> common;
  web_ = {&start};
  values_[start.result().id()].state = State::Open;
  for (size_t at = 0; at < web_.size(); ++at) {
    for (const Operand& source : pointersInto(*web_[at])) {
      if (leadsNowhere(source)) continue;
      const Inst* const inst = function_.definitionOf(source);
      if (inst && inst->resultCount == 1 && inst->result() == source) {
        Entry& entry = values_[source.id()];
        if (entry.state == State::Unseen && pointersInto(*inst).empty()) {
          const PointerOrigin origin = ofLeaf(*inst);
          common = meet(common.value_or(origin), origin);
          continue;
        }
        if (entry.state == State::Unseen) web_.push_back(inst);
        if (entry.state != State::Known) {
          entry.state = State::Open;
          continue;
        }
      }
      common = meet(common.value_or(of(source)), of(source));
    }
  }
  for (const Inst* const member : web_)
    values_[member->result().id()] = {common.value_or(PointerOrigin{}), State::Known};
}
}  // namespace swell
