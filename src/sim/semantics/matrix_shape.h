#pragma once

#include <cstdint>

#include <string_view>
#include "isa/machine_inst.h"
#include "isa/op_info.h"

namespace swell::sim {
enum class Element : uint8_t { F64, F32, Xf32, F16, Bf16, Fp8, Bf8, I32, I8, I4, Fp6, Bf6, Fp4 };
constexpr unsigned bitsOf(Element element) {
  constexpr uint8_t kBits[] = {64, 32, 32, 16, 16, 8, 8, 32, 8, 4, 6, 6, 4};
  return kBits[static_cast<unsigned>(element)];
}

/// By its name in a mnemonic.
Element elementNamed(std::string_view name);

/// D = A * B + C for each of `blocks` sets of matrices. A is `size` x `depth`, and D is square. A sparse A has two
/// elements in each four.
struct MatrixShape {
  uint8_t size = 0, depth = 0, blocks = 1;
  Element a = Element::F32, b = Element::F32, sum = Element::F32;
};
/// Read from the mnemonic, which spells it out.
MatrixShape shapeOf(const MachineInst& inst, const Target& target);

/// The lane that holds a matrix element, and which of that lane's elements it is.
struct Slot {
  unsigned lane, position;
};

/// Where the matrices of one instruction lie in a wave's registers.
class MatrixLayout {
 public:
  MatrixLayout(MatrixShape shape, bool isSparse, const Target& target);

  /// Of A, by its row and its place among the elements that are stored; of B, by its column and its row.
  Slot input(bool isA, unsigned block, unsigned outer, unsigned inner) const;
  Slot sum(unsigned block, unsigned row, unsigned column) const;
  /// gfx11 wants a copy of A and B in each 16 lanes, and computes a lane's results from the copy in its group.
  unsigned copies() const { return unit_ == MatrixUnit::WmmaWithCopies ? groups_ : 1; }

 private:
  MatrixShape shape_;
  bool isSparse_;
  MatrixUnit unit_;
  unsigned groups_;  ///< of 16 lanes
};
}  // namespace swell::sim
