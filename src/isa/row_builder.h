#pragma once

#include <initializer_list>

#include <iterator>
#include "isa/op_info.h"

// The words in which the rows under isa/rows/ describe instructions. Only op_table.cpp includes this.
namespace swell::rows {
using enum OperandType;
using enum Format;
using AtomicKind::Add, AtomicKind::Sub, AtomicKind::ReverseSub, AtomicKind::Min, AtomicKind::Max, AtomicKind::And,
    AtomicKind::Or, AtomicKind::Xor, AtomicKind::Swap, AtomicKind::CompareSwap, AtomicKind::Increment,
    AtomicKind::Decrement, AtomicKind::MaskOr, AtomicKind::ClampedSub, AtomicKind::ConditionalSub, AtomicKind::Other;

/// Claims that a row may make beside its traits. They shape the row, and are gone from the table.
constexpr uint64_t Commutes = 1ULL << 56, ShortOnly = 1ULL << 57, Dpp = 1ULL << 58, Sdwa = 1ULL << 59;
constexpr uint64_t IgnoresExec = 1ULL << 60;
constexpr uint64_t Returns = 1ULL << 61;        ///< a DS atomic with a result
constexpr uint64_t ViaDescriptor = 1ULL << 62;  ///< s_buffer_load and its kin
constexpr uint64_t kTraitBits = Commutes - 1;

enum Relation : uint8_t { Never, Lt, Eq, Le, Gt, Lg, Ge, Ordered, Unordered, Nge, Nlg, Ngt, Nle, Neq, Nlt, Always };

using InstructionSet::Gfx8, InstructionSet::Gfx9, InstructionSet::Gfx906, InstructionSet::Gfx908,
    InstructionSet::Gfx90a, InstructionSet::Gfx94, InstructionSet::Gfx942, InstructionSet::Gfx950,
    InstructionSet::Gfx103, InstructionSet::Gfx11, InstructionSet::Gfx115, InstructionSet::Gfx12;

/// An opcode number, which holds from its instruction set until the next one named.
struct Change {
  static constexpr uint16_t kAbsent = 0xffff;
  InstructionSet from = InstructionSet::None;
  uint16_t number = kAbsent;
};
constexpr Change since(InstructionSet set, uint16_t number) { return {set, number}; }
/// `set` is the first that lacks the instruction.
constexpr Change until(InstructionSet set) { return {set}; }
struct Numbers {
  Change changes[8];
};
template <class... Changes>
constexpr Numbers numbers(Changes... changes) {
  return {{changes...}};
}

constexpr uint8_t kAnyScalar = Accepts::Sgpr | Accepts::Inline | Accepts::Literal;
constexpr uint8_t kAnySource = kAnyScalar | Accepts::Vgpr;
constexpr uint8_t kData = Accepts::Vgpr | Accepts::Agpr;

/// An operand. A bare type accepts what is usual for the format.
struct Place : OperandInfo {
  constexpr Place() = default;
  constexpr Place(OperandType of, unsigned kinds = 0, unsigned count = 0, Sizing how = Sizing::Fixed)
      : OperandInfo{of,
                    uint8_t(count                                       ? count
                            : is64Bit(of) || of == V2B32 || of == V2F32 ? 2
                                                                        : 1),
                    uint8_t(kinds), of == Mask ? Sizing::Mask : how} {}
};
struct Results {
  Place first, second;
  constexpr Results() = default;
  constexpr Results(OperandType only) : first(only) {}
  constexpr Results(Place only) : first(only) {}
  constexpr Results(Place one, Place other) : first(one), second(other) {}
};
using Sources = std::initializer_list<Place>;

constexpr unsigned modsOf(OperandType type) { return isFloat(type) ? Accepts::FloatMods : 0; }
constexpr Place inVgprs(OperandType type, unsigned dwords = 0) { return {type, Accepts::Vgpr, dwords}; }
constexpr Place inSgprs(OperandType type, unsigned dwords = 0) { return {type, Accepts::Sgpr, dwords}; }
constexpr Place inAgprs() { return {B32, Accepts::Agpr}; }
constexpr Place scalar(OperandType type) { return {type, kAnyScalar | modsOf(type)}; }
constexpr Place sgprOrInline() { return {B32, Accepts::Sgpr | Accepts::Inline}; }
constexpr Place literal(OperandType type) { return {type, Accepts::Literal}; }
constexpr Place old(OperandType type) { return {type, Accepts::Tied}; }
constexpr Place withMods(OperandType type) { return {type, kAnySource | Accepts::FloatMods}; }
constexpr Place withoutInline(OperandType type) { return {type, kAnySource & ~Accepts::Inline}; }
constexpr Place withoutMods(OperandType type) { return {type, kAnySource}; }

constexpr uint16_t bit(Encoding encoding) { return uint16_t(1U << static_cast<unsigned>(encoding)); }

struct Row {
  OpInfo info;

  constexpr Row(Format format, Unit unit, Latency latency, uint64_t traits = 0) {
    info.format = format;
    info.unit = unit;
    info.latency = latency;
    info.traits = traits;
  }
  constexpr Row& result(Place place) {
    if (place.type != None) info.results[info.resultCount++] = place;
    return *this;
  }
  constexpr Row& source(Place place) {
    // The old value of a result lies where the result does.
    if (place.takes(Accepts::Tied)) {
      place.accepts |= info.results[0].accepts;
      info.traits |= Trait::TiedResult;
    }
    info.sources[info.sourceCount++] = place;
    return *this;
  }

  constexpr Row& is(uint64_t traits) { return info.traits |= traits, *this; }
  constexpr Row& takes(Latency latency) { return info.latency = latency, *this; }
  constexpr Row& commutesTo(Op op) { return info.commuted = op, *this; }
  constexpr Row& execForm(Op op) { return info.execForm = op, *this; }
  constexpr Row& dual(uint8_t number) { return info.dualNumber = number, *this; }
  constexpr Row& tests(Relation relation, Op commuted, Op inverted) {
    info.condition = relation;
    info.commuted = commuted;
    info.inverted = inverted;
    return is(Trait::Compare);
  }
  constexpr Row& testsBits() { return info.condition = Condition::Other, is(Trait::Compare); }
};

constexpr Row withOperands(Row row, Results results, Sources sources, uint8_t resultKinds, uint8_t sourceKinds) {
  for (Place place : {results.first, results.second}) {
    if (!place.accepts) place.accepts = place.type == Mask ? uint8_t{Accepts::Sgpr} : resultKinds;
    row.result(place);
  }
  for (Place place : sources) {
    if (!place.accepts && place.type == Mask) place.accepts = Accepts::Sgpr;
    if (!place.accepts && !isField(place.type))
      place.accepts = uint8_t(sourceKinds | (row.info.isVectorAlu() ? modsOf(place.type) : 0));
    row.source(place);
  }
  return row;
}

template <class Claim>
constexpr bool anyOperand(const OpInfo& info, Claim claim) {
  return claim(info.results[0].type) || claim(info.sources[0].type) || claim(info.sources[1].type);
}

constexpr Row salu(Format format, Results results, Sources sources) {
  Row row = format == Sopp ? Row(Sopp, Unit::Control, Latency::Control) : Row(format, Unit::ScalarAlu, Latency::Scalar);
  row = withOperands(row, results, sources, Accepts::Sgpr, kAnyScalar);
  if (anyOperand(row.info, isFloat)) row.is(Trait::ReadsMode).takes(Latency::ScalarFloat);
  return row;
}

constexpr Row vectorAlu(Format format, Results results, Sources sources) {
  Row row = withOperands(Row(format, Unit::VectorAlu, Latency::FullRate), results, sources, Accepts::Vgpr, kAnySource);
  if (anyOperand(row.info, isFloat)) row.is(Trait::ReadsMode);
  if (anyOperand(row.info, is64Bit)) row.takes(Latency::Wide);
  if (anyOperand(row.info, [](OperandType type) { return type == F64; })) row.takes(Latency::Double);
  return row;
}
constexpr Row valu(Results results, Sources sources) { return vectorAlu(Valu, results, sources); }
constexpr Row vop3p(Results results, Sources sources) { return vectorAlu(Vop3p, results, sources); }

/// The accumulator and the inputs each have an element type and a size.
constexpr Row mfma(OperandType sum, unsigned sumDwords, OperandType input, unsigned inputDwords, uint8_t passes) {
  Row row(Mfma, Unit::Matrix, Latency::Matrix, Trait::CrossLane | Trait::ReadsMode);
  row.info.passes = passes;
  row.result({sum, kData, sumDwords}).source({input, kData, inputDwords}).source({input, kData, inputDwords});
  return row.source({sum, kData | Accepts::Inline, sumDwords}).is(sumDwords > 4 ? uint64_t{Trait::EarlyClobber} : 0);
}
/// cbsz and blgp name the formats of the factors, and so their sizes.
constexpr Row mixedMfma(unsigned sumDwords, uint8_t passes) {
  Row row = mfma(F32, sumDwords, B32, 8, passes).is(Trait::Xdl);
  row.info.sources[0].sizing = row.info.sources[1].sizing = Sizing::Variable;
  return row;
}
/// It is encoded as an instruction that loads the scales, and then the MFMA with the lower seven bits of its number.
constexpr Row scaledMfma(unsigned sumDwords, uint8_t passes) {
  return mixedMfma(sumDwords, passes).source(inVgprs(B32)).source(inVgprs(B32)).is(Trait::Scaled);
}
constexpr Row smfmac(OperandType sum, unsigned sumDwords, OperandType input, unsigned inputDwords, uint8_t passes) {
  Row row(Mfma, Unit::Matrix, Latency::Matrix, Trait::CrossLane | Trait::ReadsMode | Trait::Sparse);
  row.info.passes = passes;
  row.result({sum, kData, sumDwords}).source({input, kData, inputDwords}).source({input, kData, 2 * inputDwords});
  return row.source(inVgprs(B32)).source({sum, Accepts::Tied, sumDwords});
}

constexpr Row waveMatrix(OperandType sum, unsigned sumDwords, OperandType input, unsigned aDwords, unsigned bDwords) {
  Row row(Vop3p, Unit::Matrix, Latency::Matrix, Trait::CrossLane | Trait::EarlyClobber | Trait::Packed);
  row.info.passes = 8;
  row.result({sum, Accepts::Vgpr, sumDwords, Sizing::MatrixAccumulator});
  // On an integer input, neg says that it is signed.
  const unsigned kinds = Accepts::Vgpr | (sum == I32 ? unsigned{Accepts::FloatMods} : modsOf(input));
  for (const unsigned dwords : {aDwords, bDwords}) row.source({input, kinds, dwords, Sizing::MatrixInput});
  return row.is(sum == I32 ? uint64_t{Trait::Clamp} : 0);
}
constexpr Row wmma(OperandType sum, unsigned sumDwords, OperandType input, unsigned inputDwords) {
  return waveMatrix(sum, sumDwords, input, inputDwords, inputDwords)
      .source({sum, Accepts::Vgpr | Accepts::Inline | modsOf(sum), sumDwords, Sizing::MatrixAccumulator});
}
constexpr Row swmmac(OperandType sum, unsigned sumDwords, OperandType input, unsigned inputDwords) {
  return waveMatrix(sum, sumDwords, input, inputDwords, 2 * inputDwords)
      .source(inVgprs(B32))
      .source({sum, Accepts::Tied, sumDwords, Sizing::MatrixAccumulator})
      .is(Trait::Sparse);
}

constexpr Row memoryRow(Format format, uint64_t traits) {
  if (format == Smem) return {format, Unit::ScalarMemory, Latency::ScalarMemory, traits};
  if (format == Ds) return {format, Unit::Lds, Latency::Lds, traits};
  return {format, Unit::VectorMemory, Latency::VectorMemory, traits};
}

/// A row with the sources that make up the format's address.
constexpr Row addressed(Format format, uint64_t traits, unsigned bytes) {
  constexpr uint8_t kVgprOrOff = Accepts::Vgpr | Accepts::Off, kSgprOrOff = Accepts::Sgpr | Accepts::Off;
  Row row = memoryRow(format, traits);
  row.info.memoryBytes = uint8_t(bytes);
  switch (format) {
    case Smem: return row.source(inSgprs(B64)).source({B32, kSgprOrOff});
    case Ds: return row.source(inVgprs(B32));
    case Flat: return row.source(inVgprs(B64)).source({B64, Accepts::Off});
    case Global: return row.source({B64, Accepts::Vgpr, 2, Sizing::Variable}).source({B64, kSgprOrOff});
    case Scratch: return row.source({B32, kVgprOrOff}).source({B32, kSgprOrOff});
    case Image:
      row.source(inSgprs(B32, 8)).source({B32, kSgprOrOff, 4});
      return row.source({B32, kVgprOrOff, 1, Sizing::Variable}).source({B32, Accepts::Vgpr, 1, Sizing::Variable});
    default: return row.source({B32, kVgprOrOff, 1, Sizing::Variable}).source(inSgprs(B32, 4)).source(sgprOrInline());
  }
}

constexpr Place data(Format format, OperandType type, unsigned dwords = 0) {
  return {type, format == Smem ? uint8_t{Accepts::Sgpr} : kData, dwords};
}
constexpr Row load(Format format, unsigned bytes) {
  return addressed(format, Trait::Loads, bytes).result(data(format, B32, (bytes + 3) / 4));
}
constexpr Row store(Format format, unsigned bytes) {
  return addressed(format, Trait::Stores, bytes).source(data(format, B32, (bytes + 3) / 4));
}
constexpr Row loadFormat(Format format, unsigned components) {
  return addressed(format, Trait::Loads | Trait::Formatted, 0).result(data(format, B32, components));
}
constexpr Row storeFormat(Format format, unsigned components) {
  return addressed(format, Trait::Stores | Trait::Formatted, 0).source(data(format, B32, components));
}
constexpr Row atomic(Format format, AtomicKind kind, OperandType type) {
  const Place one = data(format, type);
  Row row = addressed(format, Trait::Loads | Trait::Stores | Trait::Atomic, 4U * one.dwords);
  row.info.atomic = kind;
  if (format == Image) {
    row.info.sources[2].type = type;
    return row.result({type, Accepts::Vgpr, 1, Sizing::Variable});
  }
  if (format == Ds) {
    row.result(one).source(one);
    return kind == CompareSwap || kind == MaskOr ? row.source(one) : row;
  }
  // LLVM's tools do not let these two return to an accumulator register.
  const bool returnsToVgprs = format == Global && kind == Add && (type == F32 || type == V2F16);
  return row.result(returnsToVgprs ? inVgprs(type) : one)
      .source(kind == CompareSwap ? data(format, type, 2U * one.dwords) : one);
}
constexpr Row image(unsigned parts = 0) {
  Row row = addressed(Image, 0, 0).result({B32, Accepts::Vgpr, 4, Sizing::Variable});
  row.info.condition = uint8_t(parts);
  return row;
}
constexpr Row ds(Results results, Sources sources) {
  Row row = withOperands(memoryRow(Ds, 0), results, sources, kData, kData);
  if (row.info.resultCount && row.info.sourceCount) row.info.sources[0].accepts = Accepts::Vgpr;
  return row;
}
constexpr Row cacheControl(Format format) { return memoryRow(format, Trait::CacheControl | Trait::SideEffects); }
constexpr Row discard() { return addressed(Smem, Trait::CacheControl | Trait::SideEffects, 0); }
constexpr Row readClock() { return memoryRow(Smem, 0).result(inSgprs(B64)); }
constexpr Row exportData() {
  constexpr Place kChannel{B32, Accepts::Vgpr | Accepts::Off};
  return withOperands(Row(Export, Unit::Export, Latency::Export, Trait::SideEffects), {},
                      {kChannel, kChannel, kChannel, kChannel}, 0, 0);
}

/// What the traits of a memory instruction change in the operands that its builder gave it.
constexpr void shapeAccess(Row& row) {
  OpInfo& info = row.info;
  OperandInfo& last = info.sources[info.sourceCount ? info.sourceCount - 1 : 0];
  if (info.has(Trait::D16High)) info.traits |= Trait::D16;
  if (info.format == Global && info.has(Trait::CrossLane)) info.results[0].sizing = Sizing::MatrixInput;
  if (info.has(ViaDescriptor)) info.sources[0] = inSgprs(B32, 4);
  if (info.has(Trait::D16) && info.has(Trait::Formatted))
    (info.resultCount ? info.results[0] : last).sizing = Sizing::Halves;
  if (info.has(Trait::TwoAddresses)) {
    info.results[0].dwords *= 2;
    if (info.has(Trait::Stores)) row.source({last.type, last.accepts, last.dwords});
  }
  if (info.has(Trait::AddressedByLane) && info.format == Ds) {
    info.sources[0] = info.sources[1];
    info.sources[1] = {};
    --info.sourceCount;
  } else if (info.has(Trait::AddressedByLane)) {
    info.sources[0].accepts = Accepts::Off;
  }
  if (info.has(Trait::D16) && info.resultCount && (!info.has(Trait::Formatted) || info.has(Trait::D16High)))
    row.source(old(B32));

  const bool isSilentAtomic = info.format == Ds && info.atomic != AtomicKind::None && !info.has(Returns);
  const bool isImageStore = info.format == Image && info.has(Trait::Stores) && !info.has(Trait::Atomic);
  if (info.has(Trait::LoadsToLds)) info.traits |= Trait::Stores | Trait::ReadsM0;
  if (isSilentAtomic || isImageStore || info.has(Trait::LoadsToLds)) {
    info.resultCount = 0;
    info.results[0] = {};
  }
}

constexpr uint16_t encodingsOf(const OpInfo& info, InstructionSet set, uint16_t number) {
  if (!info.isVectorAlu()) return bit(Encoding::Default);
  const bool isRdna = set >= Gfx103, hasLongDpp = set >= Gfx11;
  const bool isVop1 = isRdna ? number >= 0x180 && number < 0x200 : number < 0x1c0;
  const bool hasShort = info.format == Valu && (number < 0x140 || isVop1);
  const bool accumulatesPairs =
      hasShort && info.has(Trait::TiedResult) && (isPacked16(info.sources[0].type) || info.has(Trait::Dot));
  const bool hasLong = !info.has(ShortOnly) && !(isRdna && accumulatesPairs);
  const bool hasWideDpp = set >= Gfx90a && !isRdna;
  const bool hasDpp =
      info.has(Dpp) && (hasWideDpp || !anyOperand(info, is64Bit)) && (hasLongDpp || !info.has(Trait::Compare));
  uint16_t encodings = 0;
  if (hasLong) encodings |= bit(Encoding::Default);
  if (hasShort) encodings |= bit(Encoding::Short);
  if (hasDpp && hasShort) encodings |= bit(Encoding::Dpp16) | (isRdna ? bit(Encoding::Dpp8) : 0);
  if (hasDpp && hasLong && hasLongDpp) encodings |= bit(Encoding::LongDpp16) | bit(Encoding::LongDpp8);
  if (info.has(Sdwa) && hasShort && set < Gfx11 && (set == Gfx8 || !info.has(Trait::TiedResult)))
    encodings |= bit(Encoding::Sdwa);
  if (set >= Gfx11 && info.dualNumber != OpInfo::kNoDual)
    encodings |= bit(Encoding::DualSecond) | (info.dualNumber < 16 ? bit(Encoding::DualFirst) : 0);
  return encodings;
}

/// Works out all that follows from what the row says. The claims stay among the traits.
constexpr OpInfo complete(Op op, Row row) {
  OpInfo& info = row.info;
  if (info.has(Commutes)) info.commuted = op;
  if (info.isScalarAlu() && info.has(Trait::Compare)) info.traits |= Trait::WritesScc;
  if (info.unit >= Unit::VectorAlu && !info.has(IgnoresExec)) info.traits |= Trait::ReadsExec;
  if (info.format == Sopp && !info.has(Trait::Branch)) info.traits |= Trait::SideEffects;
  if (info.has(Trait::Terminator | Trait::Call)) info.latency = Latency::Branch;
  if (info.has(Trait::Transcendental))
    info.latency = info.latency == Latency::Double ? Latency::DoubleTranscendental : Latency::Transcendental;
  if (info.format == Smem || info.format >= Ds) shapeAccess(row);
  return info;
}

constexpr OpInfo withoutClaims(OpInfo info) { return info.traits &= kTraitBits, info; }

/// One row in each instruction set.
struct OpNumbers {
  OpNumber in[kInstructionSets];
};

constexpr OpNumbers numbersOf(const OpInfo& info, Numbers numbers) {
  OpNumbers opcodes;
  const Change* next = numbers.changes;
  uint16_t number = Change::kAbsent;
  for (unsigned at = 1; at < kInstructionSets; ++at) {
    const auto set = static_cast<InstructionSet>(at);
    if (next != std::end(numbers.changes) && next->from == set) number = next++->number;
    if (number != Change::kAbsent) opcodes.in[at] = {number, encodingsOf(info, set, number)};
  }
  return opcodes;
}
}  // namespace swell::rows
