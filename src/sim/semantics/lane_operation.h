#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "sim/host_vectors.h"
#include "sim/wave.h"

// The tables of instructions that compute each lane from that lane's sources. A row gives a signature and a function
// of one lane; from those come a loop over the lanes that the host compiler can vectorise, and the way in which
// lane_operands.h reads the sources and writes the result.
namespace swell::sim {
/// What a lane's function may ask of its instruction, by taking this as its last parameter.
struct Context {
  Mode mode;
  bool clamps = false;
  bool hasIeeeModeBit = true;
  bool hasOcpFp8 = false;
  uint8_t condition = 0;   ///< of a compare
  uint8_t negated = 0;     ///< a bit for each source with `neg`, which marks the elements of a dot product as signed
  uint8_t byteSelect = 0;  ///< of a conversion to or from a byte
  uint8_t truthTable = 0;
  unsigned lane = 0;

  bool quietsNaNs() const { return mode.has(Mode::kIeee) && hasIeeeModeBit; }
  uint16_t roundToHalf(double value) const;
};

constexpr unsigned kMaxLaneSources = 4, kLaneGroup = 8;

struct Lanes {
  const uint32_t* low[kMaxLaneSources];
  const uint32_t* high[kMaxLaneSources];
  unsigned count;  ///< a multiple of kLaneGroup
  Context context;
  Row resultLow, resultHigh;
  Row flags;  ///< all ones or zero; as wide as a result, so that one vector loop makes both
};

// Beside the host's own types, a signature may name these.
struct Half {};   ///< arrives as a float, and may leave as a double
struct Pair {};   ///< two 16-bit elements, after op_sel, neg and neg_hi
struct Bytes {};  ///< a dword that modifiers leave alone
struct Mixed {};  ///< an f32 or an f16 as op_sel_hi says; arrives as a float
/// The function gives a wider integer, which wraps, or saturates under `clamp`.
template <class T>
struct Clampable {};
/// A value, and the lane's bit of a mask.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

enum class LaneType : uint8_t { None, Bit, B16, F16, B32, F32, B64, F64, Pair, Bytes, Mixed };
constexpr bool isWide(LaneType type) { return type == LaneType::B64 || type == LaneType::F64; }
constexpr bool isNarrow(LaneType type) { return type == LaneType::B16 || type == LaneType::F16; }
constexpr bool isFloat(LaneType type) {
  return type == LaneType::F16 || type == LaneType::F32 || type == LaneType::F64;
}

enum class Denormals : uint8_t { ByMode, Flushed, AsMinMax, InputsKept };

template <class T>
struct LaneCodec {
  static constexpr bool kIsFloat = std::is_floating_point_v<T>, kHasFlag = false;
  static constexpr LaneType kType = sizeof(T) == 2   ? LaneType::B16
                                    : sizeof(T) == 4 ? (kIsFloat ? LaneType::F32 : LaneType::B32)
                                                     : (kIsFloat ? LaneType::F64 : LaneType::B64);
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

  static T get(const Lanes& lanes, unsigned source, unsigned lane) {
    uint64_t bits = lanes.low[source][lane];
    if constexpr (sizeof(T) == 8) bits |= uint64_t{lanes.high[source][lane]} << 32;
    return std::bit_cast<T>(static_cast<Bits>(bits));
  }
  template <class Value>
  static void put(Lanes& lanes, unsigned lane, Value value) {
    const uint64_t bits = std::bit_cast<Bits>(static_cast<T>(value));
    lanes.resultLow[lane] = static_cast<uint32_t>(bits);
    if constexpr (sizeof(T) == 8) lanes.resultHigh[lane] = static_cast<uint32_t>(bits >> 32);
  }
};

template <>
struct LaneCodec<bool> {
  static constexpr LaneType kType = LaneType::Bit;
  static constexpr bool kHasFlag = true;
  static bool get(const Lanes& lanes, unsigned source, unsigned lane) { return lanes.low[source][lane]; }
  static void put(Lanes& lanes, unsigned lane, bool value) { lanes.flags[lane] = -uint32_t{value}; }
};

template <>
struct LaneCodec<Half> {
  static constexpr LaneType kType = LaneType::F16;
  static constexpr bool kHasFlag = false;
  static float get(const Lanes& lanes, unsigned source, unsigned lane) {
    return halfToFloat(uint16_t(lanes.low[source][lane]));
  }
  static void put(Lanes& lanes, unsigned lane, double value) {
    lanes.resultLow[lane] = lanes.context.roundToHalf(value);
  }
};

template <>
struct LaneCodec<Pair> : LaneCodec<uint32_t> {
  static constexpr LaneType kType = LaneType::Pair;
};
template <>
struct LaneCodec<Bytes> : LaneCodec<uint32_t> {
  static constexpr LaneType kType = LaneType::Bytes;
};
template <>
struct LaneCodec<Mixed> : LaneCodec<float> {
  static constexpr LaneType kType = LaneType::Mixed;
};

template <>
struct LaneCodec<Context> {
  static constexpr LaneType kType = LaneType::None;
  static Context get(const Lanes& lanes, unsigned, unsigned lane) {
    Context context = lanes.context;
    context.lane = lane;
    return context;
  }
};

template <class T>
struct LaneCodec<Clampable<T>> : LaneCodec<T> {
  template <class Wide>
  static void put(Lanes& lanes, unsigned lane, Wide value) {
    static_assert(sizeof(Wide) > sizeof(T));
    const Wide least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
    LaneCodec<T>::put(lanes, lane, !lanes.context.clamps ? value : value < least ? least : value > most ? most : value);
  }
};

template <class T>
struct LaneCodec<Flagged<T>> : LaneCodec<T> {
  static constexpr bool kHasFlag = true;
  static void put(Lanes& lanes, unsigned lane, Flagged<T> result) {
    LaneCodec<T>::put(lanes, lane, result.value);
    LaneCodec<bool>::put(lanes, lane, result.flag);
  }
};

/// For where no integer clamps, nothing saturates, and rounding is to nearest.
template <class T>
struct UsualCodec : LaneCodec<T> {};
template <>
struct UsualCodec<Context> {
  static Context get(const Lanes& lanes, unsigned source, unsigned lane) {
    Context context = LaneCodec<Context>::get(lanes, source, lane);
    context.clamps = false;
    return context;
  }
};
template <class T>
struct UsualCodec<Clampable<T>> : LaneCodec<T> {};
template <>
struct UsualCodec<Half> : LaneCodec<Half> {
  static void put(Lanes& lanes, unsigned lane, double value) { lanes.resultLow[lane] = toNearestHalf(value); }
};

/// The instructions that share a row. A packed one runs the row once for each element, and a scalar one for one lane.
struct OpList {
  static constexpr unsigned kCapacity = 8;
  constexpr OpList(Op op) : OpList({op}) {}
  constexpr OpList(std::initializer_list<Op> list) {
    for (const Op op : list) ops[count++] = op;
  }
  Op ops[kCapacity] = {};
  uint8_t count = 0;
};

struct LaneOperation {
  OpList ops;
  void (*compute)(Lanes&);
  void (*computeUsually)(Lanes&);  ///< see UsualCodec; it needs the host's wide vectors
  LaneType result;
  bool hasFlag;
  LaneType sources[kMaxLaneSources];
  Denormals denormals;
};

template <class Signature, class Function>
struct LaneLoop;

template <class Result, class... Sources, class Function>
struct LaneLoop<Result(Sources...), Function> {
  template <template <class> class Codec, size_t... Index>
  [[gnu::always_inline]] static void loop(Lanes& __restrict lanes, std::index_sequence<Index...>) {
#ifdef __clang__
#pragma clang loop interleave_count(1) unroll(disable)
#endif
    for (unsigned lane = 0, count = lanes.count / kLaneGroup * kLaneGroup; lane < count; ++lane)
      Codec<Result>::put(lanes, lane, Function{}(Codec<Sources>::get(lanes, Index, lane)...));
  }
  static void compute(Lanes& lanes) { loop<LaneCodec>(lanes, std::index_sequence_for<Sources...>{}); }
  SWELL_WIDE_VECTORS static void computeUsually(Lanes& lanes) {
    loop<UsualCodec>(lanes, std::index_sequence_for<Sources...>{});
  }

  static constexpr LaneOperation describe(OpList ops, Denormals denormals) {
    return {ops,
            compute,
            computeUsually,
            LaneCodec<Result>::kType,
            LaneCodec<Result>::kHasFlag,
            {LaneCodec<Sources>::kType...},
            denormals};
  }
};

template <class Signature, class Function>
constexpr LaneOperation row(OpList ops, Function, Denormals denormals = Denormals::ByMode) {
  return LaneLoop<Signature, Function>::describe(ops, denormals);
}

std::span<const LaneOperation> integerOperations();
std::span<const LaneOperation> floatOperations();
std::span<const LaneOperation> divisionOperations();
std::span<const LaneOperation> conversionOperations();
std::span<const LaneOperation> dotOperations();
/// Compares are found by the type of their sources, since the instruction table has their conditions.
const LaneOperation* findCompare(const OpInfo& info);

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;
}  // namespace swell::sim
