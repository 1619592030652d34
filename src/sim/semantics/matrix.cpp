#include <algorithm>
#include <cmath>

#include "sim/semantics/bits.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/matrix_shape.h"
#include "sim/wave.h"

// MFMA, SMFMAC, WMMA and SWMMAC. They ignore exec. The sums are kept as doubles, which hold every integer sum exactly.
namespace swell::sim {
namespace {
constexpr unsigned kMaxElements = 1024, kMaxSums = 2048, kMaxSize = 32;

/// blgp, which picks the lanes that supply B.
unsigned broadcastLane(unsigned lane, unsigned pattern) {
  if (pattern >= 4) return 16 * (pattern - 4) + lane % 16;
  return pattern == 0 ? lane : pattern == 3 ? (lane + 16) % 64 : 32 * (pattern - 1) + lane % 32;
}

class MatrixProduct {
 public:
  MatrixProduct(Wave& wave, const Step& step)
      : wave_(wave),
        inst_(step.inst),
        shape_(step.shape),
        isSparse_(step.info->has(Trait::Sparse)),
        isMfma_(step.info->format == Format::Mfma),
        layout_(shape_, isSparse_, wave.target) {}

  void run() {
    const unsigned size = shape_.size;
    for (unsigned block = 0; block < shape_.blocks; ++block) {
      for (unsigned copy = 0; copy < layout_.copies(); ++copy) {
        readA(block, 16 * copy);
        readB(block, 16 * copy);
        for (unsigned row = copy; row < size; row += layout_.copies()) multiplyRow(block, row);
      }
    }
    for (unsigned block = 0; block < shape_.blocks; ++block)
      for (unsigned row = 0; row < size; ++row)
        for (unsigned column = 0; column < size; ++column)
          writeSum(layout_.sum(block, row, column), sums_[(block * size + row) * size + column]);
  }

 private:
  uint64_t bitsAt(const MachineOperand& operand, Slot slot, unsigned bits) const {
    if (!Wave::isVector(operand)) return operand.constant & lowBits(bits);
    const Reg reg = operand.reg + slot.position * bits / 32;
    if (bits == 64) return wave_.row(reg)[slot.lane] | uint64_t{wave_.row(reg + 1)[slot.lane]} << 32;
    return wave_.row(reg)[slot.lane] >> slot.position * bits % 32 & lowBits(bits);
  }

  double valueAt(const MachineOperand& operand, Slot slot, Element element) const {
    const unsigned width = bitsOf(element);
    const uint64_t bits = bitsAt(operand, slot, width);
    switch (element) {
      case Element::F64: return std::bit_cast<double>(bits);
      case Element::F32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
      case Element::Xf32: return std::bit_cast<float>(static_cast<uint32_t>(bits & 0xffffe000));
      case Element::F16: return halfToFloat(static_cast<uint16_t>(bits));
      case Element::Bf16: return bf16ToFloat(static_cast<uint16_t>(bits));
      case Element::Fp8:
      case Element::Bf8:
        return byteFloatToFloat(static_cast<uint8_t>(bits),
                                static_cast<ByteFloat>(2 * !isMfma_ + (element == Element::Bf8)));
      default: {
        const bool isSigned = isMfma_ || element == Element::I32 || operand.mods & OperandMod::Neg;
        return static_cast<double>(isSigned ? signExtend(bits, width) : static_cast<int64_t>(bits));
      }
    }
  }

  /// For doubles, blgp has a bit that negates each source. WMMA negates the even and the odd elements apart.
  double inputAt(unsigned source, Slot slot) const {
    const MachineOperand& operand = inst_.sources[source];
    const double value = valueAt(operand, slot, source ? shape_.b : shape_.a);
    if (shape_.sum == Element::F64) return inst_.mods.matrix.blgp >> source & 1 ? -value : value;
    return shape_.sum != Element::I32 && operand.mods & (slot.position % 2 ? OperandMod::NegHigh : OperandMod::Neg)
               ? -value
               : value;
  }

  /// Which of its four places a stored element of a sparse A has. The register holds several sets of such indices.
  unsigned sparseIndex(Slot slot) const {
    const MachineOperand& indices = inst_.sources[2];
    const unsigned perLane = 32 * inst_.sources[0].dwords / bitsOf(shape_.a), sets = 16 / perLane;
    const unsigned set = inst_.mods.matrix.cbsz ? 0 : inst_.mods.matrix.abid;
    return static_cast<unsigned>(bitsAt(indices, {slot.lane, set % sets * perLane + slot.position}, 2));
  }

  void readA(unsigned block, unsigned firstLane) {
    const unsigned depth = shape_.depth;
    if (isMfma_ && !isSparse_ && shape_.sum != Element::F64) {
      const unsigned sharing = 1U << inst_.mods.matrix.cbsz;
      if (sharing > shape_.blocks) fault("broadcasts to {} blocks, but has {}", sharing, shape_.blocks);
      block = block / sharing * sharing + inst_.mods.matrix.abid % sharing;
    }
    if (isSparse_) std::fill_n(a_, shape_.size * depth, 0.0);
    for (unsigned row = firstLane / 16; row < shape_.size; row += layout_.copies()) {
      for (unsigned stored = 0; stored < (isSparse_ ? depth / 2 : depth); ++stored) {
        Slot slot = layout_.input(true, block, row, stored);
        slot.lane += firstLane;
        if (isSparse_) {
          a_[row * depth + stored / 2 * 4 + sparseIndex(slot)] += inputAt(0, slot);
        } else {
          a_[row * depth + stored] = inputAt(0, slot);
        }
      }
    }
  }

  void readB(unsigned block, unsigned firstLane) {
    const unsigned pattern = isMfma_ && !isSparse_ && shape_.sum != Element::F64 ? inst_.mods.matrix.blgp : 0;
    for (unsigned inner = 0; inner < shape_.depth; ++inner) {
      // The columns are in neighbouring lanes.
      const Slot first = layout_.input(false, block, 0, inner);
      for (unsigned column = 0; column < shape_.size; ++column)
        b_[inner * shape_.size + column] =
            inputAt(1, {broadcastLane(first.lane + column, pattern) + firstLane, first.position});
    }
  }

  /// gfx11 gives a 16-bit sum a register of its own, in the half that op_sel names.
  Slot placeOfSum(Slot slot) const {
    if (wave_.target.generation != Generation::Gfx11 || bitsOf(shape_.sum) != 16) return slot;
    return {slot.lane, 2 * slot.position + (inst_.sources[2].mods & OperandMod::High ? 1 : 0)};
  }

  double addendAt(Slot slot) const {
    const MachineOperand& addend = inst_.sources[isSparse_ ? 3 : 2];
    const double value = valueAt(addend, placeOfSum(slot), shape_.sum);
    if (shape_.sum == Element::F64) return inst_.mods.matrix.blgp & 4 ? -value : value;
    if (shape_.sum == Element::I32) return value;
    const double magnitude = addend.mods & (OperandMod::NegHigh | OperandMod::Abs) ? std::fabs(value) : value;
    return addend.mods & OperandMod::Neg ? -magnitude : magnitude;
  }

  /// The f32 and f64 instructions are chains of fused multiply-adds. The others round once.
  void multiplyRow(unsigned block, unsigned row) {
    const unsigned size = shape_.size;
    double sums[kMaxSize];
    const Slot first = layout_.sum(block, row, 0);
    for (unsigned column = 0; column < size; ++column) sums[column] = addendAt({first.lane + column, first.position});
    for (unsigned inner = 0; inner < shape_.depth; ++inner) {
      const double a = a_[row * shape_.depth + inner], *const b = &b_[inner * size];
      if (shape_.a == Element::F64) {
        for (unsigned column = 0; column < size; ++column) sums[column] = std::fma(a, b[column], sums[column]);
      } else if (shape_.a == Element::F32) {
        for (unsigned column = 0; column < size; ++column)
          sums[column] = std::fma(float(a), float(b[column]), float(sums[column]));
      } else {
        for (unsigned column = 0; column < size; ++column) sums[column] += a * b[column];
      }
    }
    std::copy_n(sums, size, &sums_[(block * size + row) * size]);
  }

  void writeSum(Slot slot, double value) {
    slot = placeOfSum(slot);
    const Reg reg = inst_.results[0].reg + slot.position * bitsOf(shape_.sum) / 32;
    uint32_t& dword = wave_.row(reg)[slot.lane];
    if (shape_.sum == Element::F64) {
      dword = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
      wave_.row(reg + 1)[slot.lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32);
    } else if (shape_.sum == Element::F32) {
      dword = std::bit_cast<uint32_t>(static_cast<float>(value));
    } else if (shape_.sum == Element::I32) {
      dword = static_cast<uint32_t>(
          static_cast<int64_t>(inst_.mods.clamp ? std::clamp<double>(value, INT32_MIN, INT32_MAX) : value));
    } else {
      const unsigned shift = 16 * (slot.position % 2);
      dword = (dword & ~(0xffffU << shift)) | uint32_t{shape_.sum == Element::F16 ? toHalf(value) : toBf16(value)}
                                                  << shift;
    }
  }

  Wave& wave_;
  const MachineInst& inst_;
  const MatrixShape shape_;
  const bool isSparse_, isMfma_;
  const MatrixLayout layout_;
  double a_[kMaxElements], b_[kMaxElements], sums_[kMaxSums];
};
}  // namespace

Handler prepareMatrix(Step& step, const Target& target) {
  step.shape = shapeOf(step.inst.op, target.generation);
  return [](Wave& wave, const Step& ready) { MatrixProduct(wave, ready).run(); };
}
}  // namespace swell::sim
