// Each dword of a chosen object is one variable, or two or four if halves or bytes of it are stored. Loads and stores
// become reads and writes of those, and SsaBuilder does the rest. An array that is indexed at run time is packed into a
// tuple at each such access.
#include "opt/promote_private.h"

#include <algorithm>
#include <optional>

#include "ir/generic_access.h"
#include "ir/generic_builder.h"
#include "ir/module.h"
#include "opt/ssa_builder.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr uint32_t kNone = ~0U;
constexpr unsigned kMaxDwords = 2048, kMaxIndexedDwords = 32;
/// Indexed arrays stay in registers from first use to last, so together they get only so many.
constexpr unsigned kIndexedBudgetDwords = 64;

enum class IndexedArrays : uint8_t { StayInMemory, BecomeTuples };

bool isAccess(const Inst& inst) { return inst.is(Generic::Load) || inst.is(Generic::Store); }
bool stepsAddress(const Inst& inst) { return inst.is(Generic::Add) && inst.type == Type::I32; }
bool startsLifetime(const Inst& inst) {
  return inst.is(Generic::Intrinsic) && intrinsicOf(inst) == Intrinsic::StartLifetime;
}
unsigned offsetOf(const Inst& access) { return unsigned(plainAddressOf(access).offsetBytes); }

class Promoter {
 public:
  Promoter(Function& function, const Target& target, IndexedArrays arrays)
      : function_(function),
        indexes_(arrays == IndexedArrays::BecomeTuples && !target.isR600()),
        b_(function),
        objects_(function.frame.size()),
        objectOfValue_(indexes_ ? function.valueCount() : 0, kNone) {}

  bool run() {
    classify();
    if (!chooseObjects()) return false;
    ssa_.emplace(function_);
    addVariables();
    for (const BlockId block : ssa_->reversePostorder())
      for (const Inst* const inst : function_[block].insts)
        if (const Object* const object = promotedObjectOf(*inst); object && !stepsAddress(*inst))
          noteAccess(*inst, *object, block);
    b_.output = &rewritten_;
    ssa_->rename([&](BlockId block) { rewriteBlock(block); });
    dropObjects();
    return true;
  }

 private:
  struct Object {
    bool escapes = false, isIndexed = false, isAccessed = false;
    uint32_t firstSlot = kNone, dwords = 0;
  };
  /// A dword of a promoted object. A narrower piece lies in the low bits of its variable.
  struct Slot {
    SsaBuilder::Variable firstPiece = 0;
    unsigned pieceBytes = 4;
  };

  uint32_t objectAt(const Operand& address) const {
    if (address.kind == Operand::Kind::Frame) return address.id();
    return address.isValue() && address.id() < objectOfValue_.size() ? objectOfValue_[address.id()] : kNone;
  }

  /// Any use of a promoted object is the first source of an access, of a sum or of the start of its lifetime.
  const Object* promotedObjectOf(const Inst& inst) const {
    const uint32_t object = inst.sourceCount ? objectAt(inst.source(0)) : kNone;
    return object != kNone && objects_[object].firstSlot != kNone ? &objects_[object] : nullptr;
  }

  void classifyAccess(const Inst& access, uint32_t at) {
    Object& object = objects_[at];
    const unsigned bytes = bytesMovedBy(access), unit = std::min(bytes, 4U);
    object.isAccessed = true;
    object.escapes |= access.memory.isVolatile || access.memory.ordering != Ordering::NotAtomic;
    if (access.source(0).isValue()) {
      object.isIndexed = true;
      object.escapes |= 1U << access.memory.alignLog2 < unit;
      return;
    }
    const int64_t offset = plainAddressOf(access).offsetBytes;
    object.escapes |= offset % unit || offset < 0 || offset + bytes > function_.frame[at].sizeBytes;
    if (bytes < 4 && access.is(Generic::Store)) narrowStores_.push_back(&access);
  }

  void followSums() {
    for (const Block& block : function_.blocks)
      for (const Inst* const inst : block.insts)
        if (stepsAddress(*inst)) objectOfValue_[inst->result().id()] = objectAt(inst->source(0));
  }

  void classify() {
    if (indexes_) followSums();
    for (const Block& block : function_.blocks) {
      for (const Inst* const inst : block.insts) {
        for (unsigned at = 0; at < inst->sourceCount; ++at) {
          const uint32_t object = objectAt(inst->source(at));
          if (object == kNone || startsLifetime(*inst)) continue;
          if (at == 0 && isAccess(*inst)) {
            classifyAccess(*inst, object);
          } else {
            objects_[object].escapes |= at != 0 || !indexes_ || !stepsAddress(*inst);
          }
        }
      }
    }
  }

  bool chooseObjects() {
    unsigned budget = kIndexedBudgetDwords;
    bool hasChosen = false;
    for (size_t at = 0; at < objects_.size(); ++at) {
      Object& object = objects_[at];
      object.dwords = object.isAccessed ? function_.frame[at].sizeBytes / 4 : 0;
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

  void addVariables() {
    for (const Inst* const store : narrowStores_) {
      const Object* const object = promotedObjectOf(*store);
      if (!object || object->isIndexed) continue;
      unsigned& pieceBytes = slots_[object->firstSlot + offsetOf(*store) / 4].pieceBytes;
      pieceBytes = std::min(pieceBytes, bytesMovedBy(*store));
    }
    for (Slot& slot : slots_) {
      slot.firstPiece = ssa_->addVariable(1);
      for (unsigned done = slot.pieceBytes; done < 4; done += slot.pieceBytes) ssa_->addVariable(1);
    }
  }

  const Slot& slotAt(const Object& object, unsigned offset) const { return slots_[object.firstSlot + offset / 4]; }
  SsaBuilder::Variable pieceAt(const Object& object, unsigned offset) const {
    const Slot& slot = slotAt(object, offset);
    return slot.firstPiece + offset % 4 / slot.pieceBytes;
  }

  void noteAccess(const Inst& inst, const Object& object, BlockId block) {
    const bool coversAll = !isAccess(inst) || inst.source(0).isValue();
    const unsigned start = coversAll ? 0 : offsetOf(inst), bytes = coversAll ? 4 * object.dwords : bytesMovedBy(inst);
    if (bytes == 0) return;
    const bool keepsSome =
        inst.is(Generic::Store) && (inst.source(0).isValue() || bytes < slotAt(object, start).pieceBytes);
    for (auto piece = pieceAt(object, start), last = pieceAt(object, start + bytes - 1); piece <= last; ++piece) {
      if (inst.is(Generic::Load) || keepsSome) ssa_->noteRead(piece, block);
      if (!inst.is(Generic::Load)) ssa_->noteWrite(piece, block);
    }
  }

  /// The dword that a piece was cut from.
  Operand wholeOf(Operand piece) const {
    for (const Generic opcode : {Generic::And, Generic::ExtractU, Generic::LShr})
      if (const Inst* const cut = b_.matchWithConstant(resolve(function_, piece), opcode)) piece = cut->source(0);
    return resolve(function_, piece);
  }

  Operand join(std::span<const Operand> pieces, unsigned bytes) {
    if (pieces.size() == 1) return pieces[0];
    const Operand lower = join(pieces.first(pieces.size() / 2), bytes / 2);
    const Operand upper = join(pieces.last(pieces.size() / 2), bytes / 2);
    if (upper.isUndef()) return lower;
    if (bytes == 4) return b_.emit(Generic::PackHalves, Type::I32, {lower, upper});
    const Operand lowByte = b_.bitAnd(lower, 0xff);
    return b_.bitOr(lowByte, b_.shl(upper, 8));
  }

  /// Up to a dword, aligned to its size, with anything in the bits above it.
  Operand readBytes(const Object& object, unsigned offset, unsigned bytes) {
    const unsigned pieceBytes = slotAt(object, offset).pieceBytes;
    if (bytes <= pieceBytes) return b_.lshr(ssa_->read(pieceAt(object, offset)), offset % pieceBytes * 8);
    OperandList pieces;
    for (unsigned done = 0; done < bytes; done += pieceBytes)
      pieces.push_back(ssa_->read(pieceAt(object, offset + done)));
    // Poison in one piece must not spread to the others, unless they were one dword before.
    const auto belongsToFirst = [&](const Operand& piece) {
      return piece.isUndef() || wholeOf(piece) == wholeOf(pieces[0]);
    };
    if (!std::ranges::all_of(pieces, belongsToFirst))
      for (Operand& piece : pieces)
        if (!piece.isUndef()) piece = b_.freeze(piece);
    return join(pieces, bytes);
  }

  /// At most a dword, and no less than a piece.
  void writeBytes(const Object& object, unsigned offset, unsigned bytes, const Operand& value) {
    for (unsigned done = 0; done < bytes; done += slotAt(object, offset).pieceBytes)
      ssa_->write(pieceAt(object, offset + done), value.isUndef() ? value : b_.lshr(value, 8 * done));
  }

  Operand tupleOf(const Object& object) {
    OperandList dwords;
    for (unsigned at = 0; at < object.dwords; ++at) dwords.push_back(readBytes(object, 4 * at, 4));
    return b_.pack(dwords);
  }

  Operand readDword(const Object& object, Operand position, unsigned further) {
    if (object.dwords == 1) return readBytes(object, 0, 4);
    if (position.isConstant()) return readBytes(object, 4 * unsigned((position.bits + further) % object.dwords), 4);
    return b_.emit(Generic::ExtractDynamic, Type::I32,
                   {tupleOf(object), position, Operand::c32(further % object.dwords)});
  }

  void writeDword(const Object& object, Operand position, unsigned further, Operand value) {
    if (object.dwords == 1) return writeBytes(object, 0, 4, value);
    if (position.isConstant())
      return writeBytes(object, 4 * unsigned((position.bits + further) % object.dwords), 4, value);
    const Operand tuple = b_.append(Generic::InsertDynamic, Type::I32, object.dwords,
                                    {tupleOf(object), position, Operand::c32(further % object.dwords), value})
                              ->result();
    for (unsigned at = 0; at < object.dwords; ++at) writeBytes(object, 4 * at, 4, tuple.part(at));
  }

  /// An address as its distance from the start of its object. The sums that make addresses are rewritten likewise.
  static Operand distanceOf(const Operand& address) {
    return address.isValue() ? address : Operand::c32(uint32_t(address.addend()));
  }

  void finishNarrowLoad(const Inst& load, const Operand& bits) {
    forward(function_, load.result(), b_.extendInPlace(bits, 8 * bytesMovedBy(load), signedIf(isSignedLoad(load))));
  }

  void rewriteNarrowAccess(const Inst& access, const Object& object, const Operand& offset) {
    const unsigned bytes = bytesMovedBy(access);
    if (!object.isIndexed) {
      if (access.is(Generic::Load)) return finishNarrowLoad(access, readBytes(object, offsetOf(access), bytes));
      return writeBytes(object, offsetOf(access), bytes, b_.low(access.source(1)));
    }
    const Operand position = b_.lshr(offset, 2), old = readDword(object, position, 0);
    const Operand shift = b_.shl(b_.bitAnd(offset, 3), 3);
    if (access.is(Generic::Load)) return finishNarrowLoad(access, b_.binary(Generic::LShr, old, shift));
    const Operand mask = b_.binary(Generic::Shl, Operand::c32(uint32_t(lowMask(8 * bytes))), shift);
    const Operand inserted = b_.bitAnd(b_.binary(Generic::Shl, b_.freeze(access.source(1)), shift), mask);
    writeDword(object, position, 0, b_.bitOr(inserted, b_.bitAnd(old, b_.bitNot(mask))));
  }

  void rewriteAccess(const Inst& access, const Object& object) {
    const Operand offset = access.source(0).isValue()
                               ? b_.add(access.source(0), access.mods.offset, InstFlag::NoUnsignedWrap)
                               : Operand::c32(offsetOf(access));
    if (isNarrowAccess(access)) return rewriteNarrowAccess(access, object, offset);
    const Operand position = offset.isConstant() ? Operand::c32(uint32_t(offset.bits / 4)) : b_.lshr(offset, 2);
    const unsigned count = bytesMovedBy(access) / 4;
    if (access.is(Generic::Store)) {
      for (unsigned at = 0; at < count; ++at) writeDword(object, position, at, b_.part(access.source(1), at));
      return;
    }
    OperandList dwords;
    for (unsigned at = 0; at < count; ++at) dwords.push_back(readDword(object, position, at));
    forward(function_, access.result(), b_.pack(dwords));
  }

  void rewriteBlock(BlockId id) {
    rewritten_.clear();
    for (Inst* const inst : function_[id].insts) {
      const Object* const object = promotedObjectOf(*inst);
      b_.location = inst->location;
      if (!object) {
        rewritten_.push_back(inst);
      } else if (isAccess(*inst)) {
        rewriteAccess(*inst, *object);
      } else if (startsLifetime(*inst)) {
        for (unsigned at = 0; at < object->dwords; ++at) writeBytes(*object, 4 * at, 4, Operand::undef(1));
      } else {
        inst->source(0) = distanceOf(inst->source(0));
        inst->flags &= ~InstFlag::StepsPointer;
        if (inst->source(0).isConstant()) std::swap(inst->source(0), inst->source(1));
        rewritten_.push_back(inst);
      }
    }
    function_[id].insts = rewritten_;
  }

  void dropObjects() {
    resolveAllSources(function_);
    std::vector<uint32_t> numbers(objects_.size());
    uint32_t kept = 0;
    for (size_t at = 0; at < objects_.size(); ++at)
      if (objects_[at].firstSlot == kNone) function_.frame[numbers[at] = kept++] = function_.frame[at];
    function_.frame.resize(kept);
    if (kept == 0) return;
    for (Block& block : function_.blocks)
      for (Inst* const inst : block.insts)
        for (Operand& source : inst->sources())
          if (source.kind == Operand::Kind::Frame)
            source.bits = Operand::ofFrame(numbers[source.id()], source.addend()).bits;
  }

  Function& function_;
  const bool indexes_;
  GenericBuilder b_;
  std::vector<Object> objects_;
  std::vector<uint32_t> objectOfValue_;
  std::vector<const Inst*> narrowStores_;
  std::vector<Slot> slots_;
  std::optional<SsaBuilder> ssa_;
  std::vector<Inst*> rewritten_;
};
}  // namespace

bool splitAggregates(Function& function, const Target& target) {
  return !function.frame.empty() && Promoter(function, target, IndexedArrays::StayInMemory).run();
}

void promotePrivateMemory(Function& function, const Target& target) {
  // The sanitizer sees neither an overrun nor an unwritten element in registers.
  const IndexedArrays arrays =
      function.module->options.sanitizes ? IndexedArrays::StayInMemory : IndexedArrays::BecomeTuples;
  if (!function.frame.empty()) Promoter(function, target, arrays).run();
}
}  // namespace swell
