#include "sim/semantics/matrix_shape.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace swell::sim {
namespace {
Element elementNamed(std::string_view name) {
  constexpr std::string_view kNames[] = {"f64", "f32", "xf32", "f16", "bf16", "fp8", "bf8", "i32", "i8", "iu4"};
  const auto found = std::ranges::find(kNames, name == "iu8" ? "i8" : name);
  SWELL_CHECK(found != std::end(kNames));
  return static_cast<Element>(found - kNames);
}

uint8_t leadingNumber(std::string_view text) {
  uint8_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}
}  // namespace

/// v_mfma_f32_32x32x4_2b_f16, v_wmma_f32_16x16x16_fp8_bf8.
MatrixShape shapeOf(Op op, const Target& target) {
  std::string_view rest = asmName(op, target).substr(2);
  const auto nextPart = [&] {
    const std::string_view part = rest.substr(0, rest.find('_'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return part;
  };
  nextPart();
  MatrixShape shape{.sum = elementNamed(nextPart())};
  const std::string_view extents = nextPart();
  shape.size = leadingNumber(extents);
  shape.depth = leadingNumber(extents.substr(extents.rfind('x') + 1));
  if (leadingNumber(rest)) shape.blocks = leadingNumber(nextPart());
  shape.a = elementNamed(nextPart());
  shape.b = rest.empty() ? shape.a : elementNamed(nextPart());
  return shape;
}

MatrixLayout::MatrixLayout(MatrixShape shape, bool isSparse, const Target& target)
    : shape_(shape), isSparse_(isSparse), unit_(target.matrixUnit), groups_(target.waveSize / 16U) {}

Slot MatrixLayout::input(bool isA, unsigned block, unsigned outer, unsigned inner) const {
  const unsigned stored = isA && isSparse_ ? shape_.depth / 2U : shape_.depth;
  if (unit_ == MatrixUnit::WmmaWithCopies) return {outer, inner};
  if (unit_ != MatrixUnit::Wmma) {
    const unsigned lanesInStep = shape_.size * shape_.blocks, run = stored * lanesInStep / 64;
    return {inner / run * lanesInStep + block * shape_.size + outer, inner % run};
  }
  // gfx12 splits the depth into four runs. In a wave of 32 lanes, each group of lanes holds two of them.
  const unsigned bits = bitsOf(shape_.a), groups = stored * bits < 128 ? 2 : groups_, run = stored / 4,
                 quarter = inner / run;
  const unsigned half = bits == 16 ? quarter % 2 : quarter / 2, other = bits == 16 ? quarter / 2 : quarter % 2;
  if (groups == 2) return {16 * half + outer, other * run + inner % run};
  return {32 * other + 16 * half + outer, inner % run};
}

Slot MatrixLayout::sum(unsigned block, unsigned row, unsigned column) const {
  if (unit_ == MatrixUnit::WmmaWithCopies) return {row % groups_ * 16 + column, row / groups_};
  if (unit_ == MatrixUnit::Wmma)
    return groups_ == 2 ? Slot{row / 8 * 16 + column, row % 8}
                        : Slot{row / 4 % 2 * 32 + row / 8 * 16 + column, row % 4};
  // A lane holds runs of four rows, or of one for doubles. Small blocks lie side by side, and large ones in turn.
  const unsigned size = shape_.size, run = shape_.sum == Element::F64 ? 1 : 4;
  if (size == 4) return {row / run * shape_.blocks * size + block * size + column, row % run};
  const unsigned runsAcross = 64 / size, runIndex = row / run;
  return {runIndex % runsAcross * size + column, block * size * size / 64 + runIndex / runsAcross * run + row % run};
}
}  // namespace swell::sim
