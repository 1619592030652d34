#include <algorithm>
#include <cmath>

#include "sim/host_vectors.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/matrix_shape.h"
#include "sim/wave.h"

// MFMA, SMFMAC, WMMA and SWMMAC. They ignore exec. The sums are kept as doubles, which hold every integer sum exactly.
// The rows of A, and the columns of B and of the sums, lie in neighbouring lanes, so all are moved in such runs.
namespace swell::sim {
namespace {
constexpr unsigned kMaxElements = 2048, kMaxSums = 2048;

/// blgp, which picks the lanes that supply B. It moves them in groups of 16.
unsigned broadcastLane(unsigned lane, unsigned pattern) {
  if (pattern >= 4) return 16 * (pattern - 4) + lane % 16;
  return pattern == 0 ? lane : pattern == 3 ? (lane + 16) % 64 : 32 * (pattern - 1) + lane % 32;
}

/// The same element of neighbouring lanes.
struct Run {
  const uint32_t *low, *high;
  unsigned shift;
  Element element;
  bool isSigned, isOcp;
};

template <unsigned Count>
void widen(Run run, double* __restrict to) {
  runVectorised([=] {
    const auto each = [&](auto convert) {
      for (unsigned lane = 0; lane < Count; ++lane) to[lane] = convert(run.low[lane] >> run.shift, lane);
    };
    const auto format = static_cast<ByteFloat>(2 * run.isOcp + (run.element == Element::Bf8));
    switch (run.element) {
      case Element::F64:
        return each(
            [&](uint32_t low, unsigned lane) { return std::bit_cast<double>(low | uint64_t{run.high[lane]} << 32); });
      case Element::F32: return each([](uint32_t bits, unsigned) { return std::bit_cast<float>(bits); });
      case Element::Xf32: return each([](uint32_t bits, unsigned) { return std::bit_cast<float>(bits & 0xffffe000); });
      case Element::F16: return each([](uint32_t bits, unsigned) { return halfToFloat(uint16_t(bits)); });
      case Element::Bf16: return each([](uint32_t bits, unsigned) { return bf16ToFloat(uint16_t(bits)); });
      case Element::Fp8:
      case Element::Bf8: return each([&](uint32_t bits, unsigned) { return byteFloatToFloat(uint8_t(bits), format); });
      case Element::Fp6:
      case Element::Bf6:
      case Element::Fp4:
        return each([&](uint32_t, unsigned lane) {
          const uint64_t both = uint64_t{run.high[lane]} << 32 | run.low[lane];
          return tinyFloatToFloat(uint32_t(both >> run.shift),
                                  TinyFloat(unsigned(run.element) - unsigned(Element::Fp6)));
        });
      default:
        return each([&, width = bitsOf(run.element)](uint32_t bits, unsigned) {
          return static_cast<int32_t>(extractField(bits, 0, width, run.isSigned));
        });
    }
  });
}

template <unsigned Size>
class MatrixProduct {
 public:
  MatrixProduct(Wave& wave, const Step& step)
      : wave_(wave),
        inst_(step.inst),
        shape_(step.shape),
        isSparse_(step.info->has(Trait::Sparse)),
        isMfma_(step.info->format == Format::Mfma),
        isScaled_(step.info->has(Trait::Scaled)),
        broadcasts_(isMfma_ && !isSparse_ && shape_.sum != Element::F64 &&
                    step.info->sources[0].sizing == Sizing::Fixed),
        layout_(shape_, isSparse_, wave.target) {}

  void run() {
    for (unsigned block = 0; block < shape_.blocks; ++block) {
      for (unsigned copy = 0; copy < layout_.copies(); ++copy) {
        readA(block, 16 * copy);
        readB(block, 16 * copy);
        if (isScaled_) {
          scale(inst_.sources[3], a_);
          scale(inst_.sources[4], b_);
        }
        for (unsigned row = copy; row < Size; row += layout_.copies()) multiplyRow(block, row);
      }
    }
    for (unsigned row = 0; row < shape_.blocks * Size; ++row) writeSums(sumSlots_[row], &sums_[row * Size]);
  }

 private:
  template <unsigned Count>
  void read(const MachineOperand& operand, Slot first, Element element, bool negates, double* to) const {
    const unsigned bit = first.position * bitsOf(element);
    const bool isSigned = isMfma_ || element == Element::I32 || operand.mods & OperandMod::Neg;
    if (Wave::isVector(operand)) {
      const Row *const low = &wave_.row(operand.reg + bit / 32), *const high = low + (bit % 32 + bitsOf(element) > 32);
      widen<Count>({&(*low)[first.lane], &(*high)[first.lane], bit % 32, element, isSigned, wave_.target.hasOcpFp8},
                   to);
    } else {
      const auto low = static_cast<uint32_t>(operand.constant), high = static_cast<uint32_t>(operand.constant >> 32);
      widen<1>({&low, &high, 0, element, isSigned, wave_.target.hasOcpFp8}, to);
      std::fill_n(to, Count, double{*to});
    }
    if (negates) std::transform(to, to + Count, to, [](double value) { return -value; });
  }

  /// For doubles, blgp has a bit that negates each source. WMMA negates the even and the odd elements apart.
  template <unsigned Count>
  void readInputs(unsigned source, Slot first, double* to) const {
    const MachineOperand& operand = inst_.sources[source];
    const bool negates =
        shape_.sum == Element::F64
            ? inst_.mods.matrix.blgp >> source & 1
            : shape_.sum != Element::I32 && operand.mods & (first.position % 2 ? OperandMod::NegHigh : OperandMod::Neg);
    read<Count>(operand, first, source ? shape_.b : shape_.a, negates, to);
  }

  /// Which of its four places a stored element of a sparse A has. The register holds several sets of such indices.
  unsigned sparseIndex(Slot slot) const {
    const unsigned perLane = 32 * inst_.sources[0].dwords / bitsOf(shape_.a), sets = 16 / perLane;
    const unsigned set = inst_.mods.matrix.cbsz ? 0 : inst_.mods.matrix.abid;
    return wave_.laneValue(inst_.sources[2], slot.lane) >> 2 * (set % sets * perLane + slot.position) & 3;
  }

  void readA(unsigned block, unsigned firstLane) {
    if (broadcasts_) {
      const unsigned sharing = 1U << inst_.mods.matrix.cbsz;
      if (sharing > shape_.blocks) fault("broadcasts to {} blocks, but has {}", sharing, shape_.blocks);
      block = block / sharing * sharing + inst_.mods.matrix.abid % sharing;
    }
    if (isSparse_) std::fill_n(a_, Size * shape_.depth, 0.0);
    for (unsigned stored = 0; stored < shape_.depth / (isSparse_ ? 2U : 1U); ++stored) {
      Slot first = layout_.input(true, block, 0, stored);
      first.lane += firstLane;
      double sparse[Size];
      readInputs<Size>(0, first, isSparse_ ? sparse : &a_[stored * Size]);
      for (unsigned row = 0; isSparse_ && row < Size; ++row)
        a_[(stored / 2 * 4 + sparseIndex({first.lane + row, first.position})) * Size + row] += sparse[row];
    }
  }

  void readB(unsigned block, unsigned firstLane) {
    constexpr unsigned kRun = std::min(Size, 16U);
    const unsigned pattern = broadcasts_ ? inst_.mods.matrix.blgp : 0;
    for (unsigned inner = 0; inner < shape_.depth; ++inner) {
      const Slot first = layout_.input(false, block, 0, inner);
      for (unsigned column = 0; column < Size; column += kRun)
        readInputs<kRun>(1, {broadcastLane(first.lane + column, pattern) + firstLane, first.position},
                         &b_[inner * Size + column]);
    }
  }

  /// A byte in each lane is the exponent for 32 elements in a row of A or a column of B.
  void scale(const MachineOperand& scales, double* elements) const {
    constexpr unsigned kBlock = 32, kNotANumber = 255, kBias = 127;
    const unsigned byte = (scales.mods & OperandMod::High ? 1 : 0) + (scales.mods & OperandMod::HighFromHigh ? 2 : 0);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const unsigned exponent = wave_.laneValue(scales, lane) >> 8 * byte & 0xff;
      const double factor = exponent == kNotANumber ? NAN : std::ldexp(1.0, int(exponent) - int{kBias});
      for (unsigned inner = 0; inner < kBlock; ++inner)
        elements[(lane / Size * kBlock + inner) * Size + lane % Size] *= factor;
    }
  }

  /// gfx11 gives a 16-bit sum a register of its own, in the half that op_sel names.
  Slot placeOfSum(Slot slot) const {
    if (wave_.target.matrixUnit != MatrixUnit::WmmaWithCopies || bitsOf(shape_.sum) != 16) return slot;
    return {slot.lane, 2 * slot.position + (inst_.sources[2].mods & OperandMod::High ? 1 : 0)};
  }

  void readAddends(Slot first, double* to) const {
    const MachineOperand& addend = inst_.sources[isSparse_ ? 3 : 2];
    read<Size>(addend, first, shape_.sum, shape_.sum == Element::F64 && inst_.mods.matrix.blgp & 4, to);
    if (shape_.sum == Element::F64 || shape_.sum == Element::I32) return;
    if (addend.mods & (OperandMod::NegHigh | OperandMod::Abs))
      std::transform(to, to + Size, to, [](double value) { return std::fabs(value); });
    if (addend.mods & OperandMod::Neg) std::transform(to, to + Size, to, [](double value) { return -value; });
  }

  /// The f32 and f64 instructions are chains of fused multiply-adds. The others round once.
  void multiplyRow(unsigned block, unsigned row) {
    double* const to = &sums_[(block * Size + row) * Size];
    readAddends(sumSlots_[block * Size + row] = placeOfSum(layout_.sum(block, row, 0)), to);
    runVectorised([to, a = a_ + row, b = b_, shape = shape_] {
      const auto accumulate = [&](auto add) __attribute__((always_inline)) {
        double sums[Size];
        std::copy_n(to, Size, sums);
        for (unsigned at = 0; at < shape.depth * Size; at += Size)
          for (unsigned column = 0; column < Size; ++column) sums[column] = add(a[at], b[at + column], sums[column]);
        std::copy_n(sums, Size, to);
      };
      if (shape.a == Element::F64)
        return accumulate([](double x, double y, double sum) { return std::fma(x, y, sum); });
      if (shape.a == Element::F32)
        return accumulate([](double x, double y, double sum) { return std::fma(float(x), float(y), float(sum)); });
      accumulate([](double x, double y, double sum) { return sum + x * y; });
    });
  }

  void writeSums(Slot first, const double* sums) {
    const Reg reg = inst_.results[0].reg + first.position * bitsOf(shape_.sum) / 32;
    uint32_t* const to = &wave_.row(reg)[first.lane];
    const auto each = [&](uint32_t* dwords, auto convert) {
      for (unsigned lane = 0; lane < Size; ++lane)
        dwords[lane] = static_cast<uint32_t>(convert(sums[lane], dwords[lane]));
    };
    if (shape_.sum == Element::F32) {
      each(to, [](double sum, uint32_t) { return std::bit_cast<uint32_t>(static_cast<float>(sum)); });
    } else if (shape_.sum == Element::F64) {
      each(to, [](double sum, uint32_t) { return std::bit_cast<uint64_t>(sum); });
      each(&wave_.row(reg + 1)[first.lane], [](double sum, uint32_t) { return std::bit_cast<uint64_t>(sum) >> 32; });
    } else if (shape_.sum == Element::I32) {
      each(to, [clamps = bool(inst_.mods.clamp)](double sum, uint32_t) {
        return static_cast<int64_t>(clamps ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum);
      });
    } else {
      each(to, [&, shift = 16 * (first.position % 2)](double sum, uint32_t old) {
        return (old & ~(0xffffU << shift)) | uint32_t{shape_.sum == Element::F16 ? toHalf(sum) : toBf16(sum)} << shift;
      });
    }
  }

  Wave& wave_;
  const MachineInst& inst_;
  const MatrixShape shape_;
  const bool isSparse_, isMfma_, isScaled_, broadcasts_;
  const MatrixLayout layout_;
  /// Both by their inner index first.
  alignas(32) double a_[kMaxElements], b_[kMaxElements];
  alignas(32) double sums_[kMaxSums];
  Slot sumSlots_[kMaxLanes];  ///< where each row of each block starts
};

template <unsigned Size>
void runProduct(Wave& wave, const Step& step) {
  MatrixProduct<Size>(wave, step).run();
}
}  // namespace

Handler prepareMatrix(Step& step, const Target& target) {
  step.shape = shapeOf(step.inst, target);
  return step.shape.size == 4 ? runProduct<4> : step.shape.size == 16 ? runProduct<16> : runProduct<32>;
}
}  // namespace swell::sim
