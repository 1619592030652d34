#include "r600/select.h"

#include <algorithm>

#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "ir/module.h"
#include "ir/pseudo.h"
#include "r600/selector.h"

namespace swell::r600 {
namespace {
unsigned dwordCountOf(const Operand& operand) { return std::max<unsigned>(operand.dwords, 1); }

void checkResources(const Function& kernel) {
  for (const KernelArgument& argument : kernel.kernel.arguments) {
    if (argument.valueKind == "image" || argument.valueKind == "sampler") {
      fail("takes an argument of type {}, but images are not supported on R600", argument.typeName);
    }
  }
  if (kernel.kernel.ldsBytes > kMaxLdsBytes) {
    fail("needs {} bytes of LDS, but cypress has {}", kernel.kernel.ldsBytes, kMaxLdsBytes);
  }
}

/// The setter for a comparison whose opposite has one too, since the branch may be laid out either way round.
R600Op predicateSetterFor(R600Op comparison) {
  using enum R600Op;
  switch (comparison) {
    case SeteInt: return PredSeteInt;
    case SetneInt: return PredSetneInt;
    case SetgtInt: return PredSetgtInt;
    case SetgeInt: return PredSetgeInt;
    case SetgtUint: return PredSetgtUint;
    case SetgeUint: return PredSetgeUint;
    case SeteDx10: return PredSete;
    case SetneDx10: return PredSetne;
    default: return Nop;
  }
}
}  // namespace

Selector::Census::Census(const Function& function)
    : firstDword(function.valueCount() + 1), uses(function.valueCount()), isObjectUsed(function.frame.size()) {
  std::vector<const Inst*> globalAtomics;
  for (const Block& block : function.blocks) {
    instructions += block.insts.size();
    for (const Inst* const inst : block.insts) {
      if ((inst->is(Generic::Atomic) || inst->is(Generic::CmpXchg)) && inst->memory.space != AddressSpace::Local)
        globalAtomics.push_back(inst);
      for (const Operand& result : inst->results()) {
        firstDword[result.id()] = firstDword.back();
        firstDword.back() += dwordCountOf(result);
      }
      for (const Operand& source : inst->sources()) {
        if (source.isValue() && uses[source.id()] < 2) ++uses[source.id()];
        if (source.kind == Operand::Kind::Frame) isObjectUsed[source.id()] = true;
      }
    }
  }
  readsGlobalAtomic = std::ranges::any_of(globalAtomics, [&](const Inst* inst) { return uses[inst->result().id()]; });
}

Selector::Selector(Function& function)
    : function_(function),
      census_(function),
      origins_(function),
      alu_(function, census_.instructions),
      frame_(alu_, census_.isObjectUsed),
      dwords_(census_.firstDword.back()) {}

void Selector::run() {
  if (census_.readsGlobalAtomic) oldValueSlot_ = findOldValueSlot();
  for (uint32_t at = 0; at < function_.blockCount(); ++at) {
    block_ = BlockId(at);
    alu_.startBlock(block_);
    std::vector<Inst*>& insts = function_[block_].insts;
    for (const Inst* const inst : insts) select(*inst);
    insts.assign(alu_.output.begin(), alu_.output.end());
    alu_.output.clear();
  }
  finishPhis();
  function_.isSelected = true;
}

Operand Selector::dwordOrUndef(const Operand& operand, unsigned at) const {
  switch (operand.kind) {
    case Operand::Kind::Value: return dwords_[census_.firstDword[operand.id()] + operand.first + at];
    case Operand::Kind::Constant:
      if (operand.dwords) return operand.part(at);
      return operand.bits ? kAllOnes : kZero;
    case Operand::Kind::Undef: return Operand::undef(1);
    case Operand::Kind::Frame: return frame_.addressOf(operand);
    default: SWELL_UNREACHABLE("a generic source that is data");
  }
}

const Inst* Selector::fusableProduct(const Inst& user, unsigned at, R600Op op) const {
  const Operand& generic = user.source(at);
  if (!generic.isValue() || census_.uses[generic.id()] != 1) return nullptr;
  const Operand selected = dword(generic);
  const Inst* const product = function_.definitionOf(selected);
  if (!product || !product->is(op) || !alu_.isOfThisBlock(selected)) return nullptr;
  return (selected.mods | product->source(0).mods | product->source(1).mods) & OperandMod::Abs ? nullptr : product;
}

void Selector::refuse(const Inst& inst) {
  const std::string_view type = nameOf(inst.type);
  const std::string_view name = inst.is(Generic::Intrinsic) ? nameOf(intrinsicOf(inst)) : nameOf(inst.generic());
  fail("'{}'{}{} is not supported on R600", name, type.empty() ? "" : " of type ", type);
}

void Selector::select(const Inst& inst) {
  if (inst.isPseudo()) return selectPseudo(inst);
  switch (inst.generic()) {
    case Generic::Select:
      for (unsigned at = 0; at < dwordCountOf(inst.result()); ++at) {
        define(inst, alu_.select(source(inst, 0), dword(inst.source(1), at), dword(inst.source(2), at)), at);
      }
      return;
    case Generic::Load: return selectLoad(inst);
    case Generic::Store: return selectStore(inst);
    case Generic::Atomic:
    case Generic::CmpXchg: return selectAtomic(inst);
    // A wave's accesses take effect in order, so a fence only has to keep the scheduler from moving them.
    case Generic::Fence: alu_.append(R600Op::Nop, 0, {}); return;
    case Generic::Input: return selectInput(inst);
    case Generic::SymbolAddress: {
      const Operand& address = inst.source(0);
      const Symbol& symbol = function_.module->symbols[address.id()];
      if (symbol.kind != Symbol::Kind::Constant || !symbol.isDefined) {
        fail("needs the address of '{}', but on R600 only constants that the module defines have one", symbol.name);
      }
      return define(inst, Operand::ofSymbol(address.symbol(), 1, address.addend()));
    }
    case Generic::StackAllocate: fail("private memory of a run-time size is not supported on R600");
    case Generic::ExtractDynamic: return selectExtractDynamic(inst);
    case Generic::InsertDynamic: return selectInsertDynamic(inst);
    case Generic::Intrinsic: return selectIntrinsic(inst);
    case Generic::Branch: return selectBranch(inst);
    case Generic::Jump:
    case Generic::Return: alu_.append(inst.opcode, 0, {}); return;
    case Generic::FConvert:
    case Generic::SIntToFloat:
    case Generic::UIntToFloat:
    case Generic::FloatToSInt:
    case Generic::FloatToUInt: return define(inst, convert(inst));
    default: break;
  }
  const bool isInteger = inst.type == Type::I1 || inst.type == Type::I32 || inst.type == Type::I64;
  isInteger ? selectInteger(inst) : selectFloat(inst);
}

void Selector::selectPseudo(const Inst& inst) {
  if (inst.is(Pseudo::InlineAsm)) fail("inline assembly is not supported on R600");
  if (inst.is(Pseudo::Phi) && inst.sourceCount > 1) return startPhi(inst);
  unsigned next = 0;
  for (const Operand& piece : inst.sources()) {
    for (unsigned at = 0; at < dwordCountOf(piece); ++at) define(inst, dwordOrUndef(piece, at), next++);
  }
  while (next < dwordCountOf(inst.result())) define(inst, Operand::undef(1), next++);
}

void Selector::startPhi(const Inst& inst) {
  for (unsigned at = 0; at < dwordCountOf(inst.result()); ++at) {
    // A tuple that changes in one element is the same in the others on every way in.
    const Operand first = dwordOrUndef(inst.source(0), at);
    const auto isSame = [&](const Operand& other) { return dwordOrUndef(other, at) == first; };
    if (function_[block_].loop != block_ && std::all_of(inst.sources().begin(), inst.sources().end(), isSame)) {
      define(inst, first, at);
      continue;
    }
    Inst* const phi = alu_.append(Pseudo::Phi, 1, inst.sources());
    openPhis_.push_back({&inst, phi, at});
    define(inst, phi->result(), at);
  }
}

/// The sources keep their modifiers, which the moves on the edges apply.
void Selector::finishPhis() {
  for (const OpenPhi& phi : openPhis_) {
    for (unsigned at = 0; at < phi.generic->sourceCount; ++at) {
      phi.selected->source(at) = dwordOrUndef(phi.generic->source(at), phi.dword);
    }
  }
}

void Selector::selectInput(const Inst& inst) {
  const auto input = inputOf(inst);
  if (input == KernelInput::KernargPointer) return define(inst, kZero);
  if (input == KernelInput::ImplicitArgPointer) return define(inst, c32((function_.kernel.kernargBytes + 3) / 4 * 4));
  const bool isItemId = isWorkItemId(input);
  if (!isItemId && !isWorkgroupId(input)) {
    fail("an R600 kernel has no input '{}'", variantNameOf(inst));
  }
  const unsigned axis = unsigned(input) - unsigned(isItemId ? KernelInput::WorkItemIdX : KernelInput::WorkgroupIdX);
  define(inst, readId(isItemId ? kWorkItemIdRegister : kWorkgroupIdRegister, axis));
}

Operand Selector::readId(unsigned idRegister, unsigned axis) {
  Operand& id = ids_[idRegister][axis];
  if (id.isOff()) {
    const KernelInput first = idRegister == kWorkItemIdRegister ? KernelInput::WorkItemIdX : KernelInput::WorkgroupIdX;
    Inst* const selected = alu_.append(Generic::Input, 1, {});
    selected->setVariant(KernelInput(unsigned(first) + axis));
    nameRegister(*selected, idRegister, axis);
    id = selected->result();
  }
  return id;
}

void Selector::selectIntrinsic(const Inst& inst) {
  const auto element = [&](unsigned source, unsigned at) { return alu_.inRegister(dword(inst.source(source), at)); };
  switch (intrinsicOf(inst)) {
    case Intrinsic::Barrier: alu_.append(R600Op::GroupBarrier, 0, {}); return;
    case Intrinsic::R600RsqClamped: return define(inst, alu_.emit(R600Op::RecipsqrtClamped, source(inst, 0)));
    case Intrinsic::R600Dot4: {
      Operand factors[2 * kChannels];
      for (unsigned at = 0; at < 2 * kChannels; ++at) factors[at] = element(at % 2, at / 2);
      return define(inst, alu_.append(R600Op::Dot4, 1, factors)->result());
    }
    case Intrinsic::R600Cube: {
      const Inst* const cube = alu_.append(R600Op::Cube, kChannels, {element(0, 0), element(0, 1), element(0, 2)});
      for (unsigned at = 0; at < kChannels; ++at) define(inst, cube->result(at), at);
      return;
    }
    default: refuse(inst);
  }
}

void Selector::selectBranch(const Inst& inst) {
  Operand a = source(inst, 0), b = kZero;
  R600Op setter = R600Op::PredSetneInt;
  if (const Inst* const test = alu_.definitionOf(a)) {
    if (test->is(R600Op::NotInt)) {
      setter = R600Op::PredSeteInt;
      a = test->source(0);
    } else if (const R600Op fused = predicateSetterFor(opOf(*test)); fused != R600Op::Nop) {
      // Comparing again here is free, unless it keeps two values alive in place of one.
      if (alu_.isOfThisBlock(a) || !test->source(0).isValue() || !test->source(1).isValue()) {
        setter = fused;
        a = test->source(0);
        b = test->source(1);
      }
    }
  }
  describeBranch(*alu_.append(R600Op::Branch, 0, {a, b}), setter);
}

/// Returns the index, which is held inside the row because a wrong one gives only poison.
Operand Selector::fillRow(const Inst& inst) {
  const Operand& tuple = inst.source(0);
  for (unsigned at = 0; at < tuple.dwords; ++at) frame_.writeRow({}, at, dword(tuple, at));
  return alu_.emit(R600Op::MinUint, alu_.add(source(inst, 1), source(inst, 2)), c32(tuple.dwords - 1U));
}

void Selector::selectExtractDynamic(const Inst& inst) {
  const Operand& tuple = inst.source(0);
  if (frame_.hasRowFor(tuple.dwords)) return define(inst, frame_.readRow(fillRow(inst), 0));
  // Each bit of the index halves the candidates.
  const Operand index = alu_.add(source(inst, 1), source(inst, 2));
  SmallVector<Operand, 32> candidates;
  for (unsigned at = 0; at < tuple.dwords; ++at) candidates.push_back(dword(tuple, at));
  for (unsigned stride = 1; stride < tuple.dwords; stride *= 2) {
    const Operand bit = alu_.bitAnd(index, c32(stride));
    for (unsigned at = 0; at + stride < tuple.dwords; at += 2 * stride) {
      candidates[at] = alu_.emit(R600Op::CndeInt, bit, candidates[at], candidates[at + stride]);
    }
  }
  define(inst, candidates[0]);
}

void Selector::selectInsertDynamic(const Inst& inst) {
  const Operand& tuple = inst.source(0);
  if (frame_.hasRowFor(tuple.dwords)) {
    frame_.writeRow(fillRow(inst), 0, source(inst, 3));
    for (unsigned at = 0; at < tuple.dwords; ++at) define(inst, frame_.readRow({}, at), at);
    return;
  }
  const Operand index = alu_.add(source(inst, 1), source(inst, 2));
  for (unsigned at = 0; at < tuple.dwords; ++at) {
    define(inst, alu_.emit(R600Op::CndeInt, alu_.bitXor(index, c32(at)), source(inst, 3), dword(tuple, at)), at);
  }
}

void selectInstructions(Function& function, const Target& /*target*/) {
  checkResources(function);
  Selector(function).run();
}
}  // namespace swell::r600
