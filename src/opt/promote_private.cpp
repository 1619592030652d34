// Phis are placed as in Cytron et al., "Efficiently Computing Static Single Assignment Form" (1991).
#include "opt/promote_private.h"

#include <algorithm>
#include <utility>

#include "analysis/dominators.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr uint32_t kNone = ~0U;
constexpr unsigned kMaxDwords = 512, kMaxIndexedDwords = 32;
/// Indexed arrays stay in registers from first use to last, so together they get only so many.
constexpr unsigned kIndexedBudgetDwords = 64;

bool isAccess(const Inst& inst) { return inst.is(Generic::Load) || inst.is(Generic::Store); }
unsigned bytesOf(const Inst& access) {
  if (access.type == Type::I8 || access.type == Type::I16) return access.type == Type::I8 ? 1 : 2;
  return 4U * (access.is(Generic::Load) ? access.result() : access.source(1)).dwords;
}

class Promoter {
 public:
  Promoter(Function& function, const Target& target)
      : function_(function),
        target_(target),
        b_(function),
        objects_(function.frame.size()),
        objectOfValue_(function.valueCount(), kNone) {}

  void run() {
    classify();
    if (!chooseObjects()) return;
    const Dominators dominators(function_);
    placePhis(dominators);
    rename(dominators);
    dropObjects();
  }

 private:
  struct Object {
    bool escapes = false, isIndexed = false;
    uint32_t firstSlot = kNone, dwords = 0;
  };
  /// A dword of a promoted object.
  struct Slot {
    Operand value = Operand::undef(1);
    SmallVector<BlockId, 2> writers;
    bool crossesBlocks = false;
  };
  struct SlotPhi {
    uint32_t slot;
    Inst* phi;
  };

  uint32_t objectAt(const Operand& address) const {
    if (address.kind == Operand::Kind::Frame) return address.id();
    return address.isValue() && address.id() < objectOfValue_.size() ? objectOfValue_[address.id()] : kNone;
  }

  const Object* promotedObjectOf(const Inst& inst) const {
    const uint32_t object = isAccess(inst) || inst.is(Generic::Add) ? objectAt(inst.source(0)) : kNone;
    return object != kNone && objects_[object].firstSlot != kNone ? &objects_[object] : nullptr;
  }

  void classifyAccess(const Inst& access, uint32_t at) {
    Object& object = objects_[at];
    const unsigned bytes = bytesOf(access), unit = std::min(bytes, 4U);
    const int64_t offset = int64_t{access.source(0).addend()} + access.mods.offset;
    object.escapes |= access.memory.isVolatile || access.memory.ordering != Ordering::NotAtomic;
    if (access.source(0).isValue()) {
      object.isIndexed = true;
      object.escapes |= 1U << access.memory.alignLog2 < unit || target_.isR600();
    } else {
      object.escapes |= offset % unit || offset < 0 || offset + bytes > function_.frame[at].sizeBytes;
    }
  }

  void classify() {
    for (const Block& block : function_.blocks)
      for (const Inst* const inst : block.insts)
        if (inst->is(Generic::Add) && inst->type == Type::I32)
          objectOfValue_[inst->result().id()] = objectAt(inst->source(0));
    for (const Block& block : function_.blocks) {
      for (const Inst* const inst : block.insts) {
        for (unsigned at = 0; at < inst->sourceCount; ++at) {
          const uint32_t object = objectAt(inst->source(at));
          if (object == kNone || (at == 0 && inst->is(Generic::Add) && inst->type == Type::I32)) continue;
          at == 0 && isAccess(*inst) ? classifyAccess(*inst, object) : void(objects_[object].escapes = true);
        }
      }
    }
  }

  bool chooseObjects() {
    unsigned budget = kIndexedBudgetDwords;
    bool hasChosen = false;
    for (size_t at = 0; at < objects_.size(); ++at) {
      Object& object = objects_[at];
      object.dwords = function_.frame[at].sizeBytes / 4;
      if (object.escapes || object.dwords > (object.isIndexed ? std::min(kMaxIndexedDwords, budget) : kMaxDwords))
        continue;
      if (object.isIndexed && object.dwords == 0) continue;
      budget -= object.isIndexed ? object.dwords : 0;
      object.firstSlot = uint32_t(slots_.size());
      slots_.resize(slots_.size() + object.dwords);
      hasChosen = true;
    }
    return hasChosen;
  }

  void noteAccess(const Inst& access, const Object& object, BlockId block) {
    const bool isIndexed = access.source(0).isValue();
    const unsigned first = isIndexed ? 0 : unsigned(access.source(0).addend() + access.mods.offset) / 4;
    for (Slot& slot :
         std::span(slots_).subspan(object.firstSlot + first, isIndexed ? object.dwords : (bytesOf(access) + 3) / 4)) {
      if (!slot.writers.empty() && slot.writers.back() == block) continue;
      slot.crossesBlocks |= access.is(Generic::Load) || isIndexed || bytesOf(access) < 4;
      if (access.is(Generic::Store)) slot.writers.push_back(block);
    }
  }

  std::vector<BlockList> findFrontiers(const Dominators& dominators) const {
    std::vector<BlockList> frontiers(function_.blockCount());
    for (const BlockId join : dominators.reversePostorder()) {
      for (BlockId above : function_[join].preds) {
        for (; above != dominators.parent(join); above = dominators.parent(above)) {
          BlockList& frontier = frontiers[index(above)];
          if (!frontier.empty() && frontier.back() == join) break;
          frontier.push_back(join);
        }
      }
    }
    return frontiers;
  }

  void placePhis(const Dominators& dominators) {
    for (const BlockId block : dominators.reversePostorder())
      for (const Inst* const inst : function_[block].insts)
        if (const Object* const object = promotedObjectOf(*inst); object && isAccess(*inst))
          noteAccess(*inst, *object, block);
    const std::vector<BlockList> frontiers = findFrontiers(dominators);
    std::vector<uint32_t> lastSlot(function_.blockCount(), kNone);
    phis_.resize(function_.blockCount());
    for (uint32_t slot = 0; slot < slots_.size(); ++slot) {
      for (auto& pending = slots_[slot].writers; slots_[slot].crossesBlocks && !pending.empty();) {
        const BlockId writer = pending.back();
        pending.pop_back();
        for (const BlockId join : frontiers[index(writer)]) {
          if (std::exchange(lastSlot[index(join)], slot) == slot) continue;
          const OperandList sources(function_[join].preds.size(), Operand::undef(1));
          phis_[index(join)].push_back({slot, b_.make(Pseudo::Phi, Type::None, 1, sources)});
          pending.push_back(join);
        }
      }
    }
  }

  void write(uint32_t slot, const Operand& value) {
    undoLog_.emplace_back(slot, slots_[slot].value);
    slots_[slot].value = value;
  }

  Operand tupleOf(const Object& object) {
    OperandList dwords;
    for (const Slot& slot : std::span(slots_).subspan(object.firstSlot, object.dwords)) dwords.push_back(slot.value);
    return b_.pack(dwords);
  }

  Operand readDword(const Object& object, Operand position, unsigned further) {
    if (object.dwords == 1) return slots_[object.firstSlot].value;
    if (position.isConstant()) return slots_[object.firstSlot + (position.bits + further) % object.dwords].value;
    return b_.emit(Generic::ExtractDynamic, Type::I32,
                   {tupleOf(object), position, Operand::c32(further % object.dwords)});
  }

  void writeDword(const Object& object, Operand position, unsigned further, Operand value) {
    if (object.dwords == 1) return write(object.firstSlot, value);
    if (position.isConstant())
      return write(uint32_t(object.firstSlot + (position.bits + further) % object.dwords), value);
    const Operand tuple = b_.append(Generic::InsertDynamic, Type::I32, object.dwords,
                                    {tupleOf(object), position, Operand::c32(further % object.dwords), value})
                              ->result();
    for (unsigned at = 0; at < object.dwords; ++at) write(object.firstSlot + at, tuple.part(at));
  }

  /// An address as its distance from the start of its object. The sums that make addresses are rewritten likewise.
  static Operand distanceOf(const Operand& address) {
    return address.isValue() ? address : Operand::c32(uint32_t(address.addend()));
  }

  void rewriteAccess(const Inst& access, const Object& object) {
    const unsigned bytes = bytesOf(access);
    const Operand offset = b_.add(distanceOf(access.source(0)), access.mods.offset, InstFlag::NoUnsignedWrap),
                  position = b_.lshr(offset, 2);
    if (bytes >= 4) {
      OperandList dwords;
      for (unsigned at = 0; at < bytes / 4; ++at)
        access.is(Generic::Load) ? dwords.push_back(readDword(object, position, at))
                                 : writeDword(object, position, at, b_.part(access.source(1), at));
      if (access.is(Generic::Load)) forward(function_, access.result(), b_.pack(dwords));
      return;
    }
    const Operand old = readDword(object, position, 0), shift = b_.shl(b_.bitAnd(offset, 3), 3);
    if (access.is(Generic::Load))
      return forward(function_, access.result(),
                     b_.extendInPlace(b_.binary(Generic::LShr, old, shift), 8 * bytes, signedIf(isSignedLoad(access))));
    const Operand mask = b_.binary(Generic::Shl, Operand::c32(uint32_t(lowMask(8 * bytes))), shift);
    const Operand inserted = b_.bitAnd(b_.binary(Generic::Shl, access.source(1), shift), mask);
    writeDword(object, position, 0, b_.bitOr(inserted, b_.bitAnd(old, b_.bitNot(mask))));
  }

  void renameBlock(BlockId id) {
    std::vector<Inst*> rewritten;
    b_.output = &rewritten;
    for (const auto& [slot, phi] : phis_[index(id)]) {
      rewritten.push_back(phi);
      write(slot, phi->result());
    }
    for (Inst* const inst : function_[id].insts) {
      const Object* const object = promotedObjectOf(*inst);
      b_.location = inst->location;
      if (object && isAccess(*inst)) {
        rewriteAccess(*inst, *object);
        continue;
      }
      if (object) {
        inst->source(0) = distanceOf(inst->source(0));
        if (inst->source(0).isConstant()) std::swap(inst->source(0), inst->source(1));
      }
      rewritten.push_back(inst);
    }
    function_[id].insts.swap(rewritten);
  }

  void rename(const Dominators& dominators) {
    struct Edge {
      BlockId to;
      uint32_t position;  ///< among the predecessors
    };
    struct Visit {
      BlockId block;  ///< None: go back to the values from when the log had `logSize` entries
      size_t logSize;
    };
    std::vector<BlockList> children(function_.blockCount());
    std::vector<SmallVector<Edge, 2>> edges(function_.blockCount());
    for (const BlockId block : dominators.reversePostorder()) {
      if (dominators.parent(block) != BlockId::None) children[index(dominators.parent(block))].push_back(block);
      for (uint32_t at = 0; at < function_[block].preds.size(); ++at)
        edges[index(function_[block].preds[at])].push_back({block, at});
    }
    for (std::vector<Visit> pending = {{BlockId(0), 0}}; !pending.empty();) {
      const Visit visit = pending.back();
      pending.pop_back();
      if (visit.block == BlockId::None) {
        for (; undoLog_.size() > visit.logSize; undoLog_.pop_back())
          slots_[undoLog_.back().first].value = undoLog_.back().second;
        continue;
      }
      pending.push_back({BlockId::None, undoLog_.size()});
      renameBlock(visit.block);
      for (const Edge& edge : edges[index(visit.block)])
        for (const auto& [slot, phi] : phis_[index(edge.to)]) phi->source(edge.position) = slots_[slot].value;
      for (const BlockId child : children[index(visit.block)]) pending.push_back({child, 0});
    }
  }

  void dropObjects() {
    std::vector<uint32_t> numbers(objects_.size());
    uint32_t kept = 0;
    for (size_t at = 0; at < objects_.size(); ++at)
      if (objects_[at].firstSlot == kNone) function_.frame[numbers[at] = kept++] = function_.frame[at];
    function_.frame.resize(kept);
    for (Block& block : function_.blocks)
      for (Inst* const inst : block.insts)
        for (Operand& source : inst->sources())
          if (source.kind == Operand::Kind::Frame)
            source.bits = Operand::ofFrame(numbers[source.id()], source.addend()).bits;
    resolveAllSources(function_);
  }

  Function& function_;
  const Target& target_;
  GenericBuilder b_;
  std::vector<Object> objects_;
  std::vector<uint32_t> objectOfValue_;
  std::vector<Slot> slots_;
  std::vector<std::vector<SlotPhi>> phis_;
  std::vector<std::pair<uint32_t, Operand>> undoLog_;
};
}  // namespace

void promotePrivateMemory(Function& function, const Target& target) {
  if (!function.frame.empty()) Promoter(function, target).run();
}
}  // namespace swell
