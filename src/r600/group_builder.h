#pragma once

#include "ir/operand.h"
#include "r600/register_file.h"

namespace swell::r600 {
class ValueTable;

struct Literal {
  uint32_t bits = 0;
  SymbolId symbol = SymbolId::None;  ///< whose address is added to the bits

  bool operator==(const Literal&) const = default;
};

/// An instruction with its registers, before it has a slot.
struct Candidate {
  explicit Candidate(R600Op op) : inst{.op = op} {}

  void setSource(unsigned at, Place place) {
    inst.sources[at] = {.select = uint16_t(registerOf(place)), .channel = uint8_t(channelOf(place))};
  }
  void setConstant(unsigned at, uint32_t bits);
  /// A value must have its place.
  void setSource(unsigned at, const Operand& operand, const ValueTable& values);
  void setResult(Place place) {
    inst.resultRegister = uint8_t(registerOf(place));
    inst.resultChannel = uint8_t(channelOf(place));
    inst.writes = true;
  }

  AluInst inst;
  Literal literals[3];  ///< of the sources that select one
};

/// The place that a source reads or an instruction writes; None if it has none, or a relative one.
Place placeOf(const Source& source);
Place resultPlaceOf(const AluInst& inst);

struct PackedGroup {
  Group group;
  /// If it needs PV, PS, AR.x, the predicate or the LDS queue from the groups before it, their words; else 0, and a
  /// clause may start with it.
  uint8_t wordsBefore = 0;
  uint8_t cacheWindows = 0;  ///< a bit for each that it reads
  SymbolId literalSymbols[kMaxLiterals] = {};
};

/// Fills a group within the limits on slots, literals, constants and read ports, and forwards PV and PS into it.
class GroupBuilder {
 public:
  /// `filled` may hold instructions already. `previous` is the group that runs just before it for the same lanes, or
  /// null.
  GroupBuilder(PackedGroup& filled, const PackedGroup* previous);

  bool isEmpty() const { return !packed_.group.usedSlots; }
  bool isFull() const { return packed_.group.usedSlots == (1U << kSlots) - 1; }
  /// Masks of the channels for a result: those whose own slot is free, and all that some slot for `unit` can write.
  unsigned freeVectorSlots() const { return ~packed_.group.usedSlots & kAllChannels; }
  unsigned channelsFor(Unit unit) const {
    const unsigned throughTrans = packed_.group.uses(kTransSlot) ? 0 : kAllChannels;
    if (unit == Unit::Trans) return throughTrans;
    return unit == Unit::Any ? throughTrans | freeVectorSlots() : freeVectorSlots();
  }

  /// Changes nothing if it does not fit. One instruction always fits an empty group.
  bool tryAdd(Candidate candidate);
  /// Keeps the group in the clause of the previous one.
  void bindToPrevious() { packed_.wordsBefore = wordsIfBound_; }

 private:
  /// For each cycle and channel, what is read: 0, or a key of the register.
  struct Ports {
    uint16_t keys[3][kChannels] = {};
    bool claim(const AluInst& inst, unsigned slot, unsigned swizzle);
  };
  struct ConstantPairs {
    uint16_t keys[2] = {};
    bool claim(const Source& source);
  };

  bool forward(Source& source) const;
  bool findSwizzles(unsigned slot);
  bool hasEnoughPorts() const;
  bool searchSwizzles(unsigned slot, const Ports& ports, unsigned& triesLeft);

  PackedGroup& packed_;
  Ports ports_;
  ConstantPairs pairs_;
  Place previousResults_[kSlots] = {Place::None, Place::None, Place::None, Place::None, Place::None};
  uint8_t wordsIfBound_ = 0;
};
}  // namespace swell::r600
