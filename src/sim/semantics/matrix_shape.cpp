#include "sim/semantics/matrix_shape.h"

#include <algorithm>
#include <charconv>

#include "sim/fault.h"
#include "support/error.h"
#include "target/features.h"

namespace swell::sim {
namespace {
/// Takes a number, and the 'x' or '_' after it if a number or a name follows that.
uint8_t takeExtent(std::string_view& text) {
  uint8_t number = 0;
  text.remove_prefix(
      static_cast<size_t>(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data()));
  if (text.starts_with('_') || (text.starts_with('x') && text != "xf32")) text.remove_prefix(1);
  return number;
}

Element elementOfFormat(unsigned format) {
  constexpr Element kElements[] = {Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};
  if (format >= std::size(kElements)) fault("names the format {}, which does not exist", format);
  return kElements[format];
}
}  // namespace

Element elementNamed(std::string_view name) {
  constexpr std::string_view kNames[] = {"f64", "f32", "xf32", "f16", "bf16", "fp8", "bf8",
                                         "i32", "i8",  "iu4",  "fp6", "bf6",  "fp4"};
  const auto found = std::ranges::find(kNames, name == "iu8" ? "i8" : name);
  SWELL_CHECK(found != std::end(kNames));
  return static_cast<Element>(found - kNames);
}

/// v_mfma_f32_32x32x4_2b_f16, v_mfma_f32_32x32x4bf16_1k, v_wmma_f32_16x16x16_fp8_bf8.
MatrixShape shapeOf(const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  std::string_view rest = asmName(inst.op, target).substr(2);
  takeUpTo(rest, '_');
  if (row.has(Trait::Scaled)) takeUpTo(rest, '_');
  MatrixShape shape{.sum = elementNamed(takeUpTo(rest, '_'))};
  shape.size = takeExtent(rest);
  takeExtent(rest);
  shape.depth = takeExtent(rest);
  if (row.format == Format::Mfma)
    shape.blocks =
        static_cast<uint8_t>(row.results[0].dwords * 64 * 32 / bitsOf(shape.sum) / (shape.size * shape.size));
  if (rest == "f8f6f4") {
    shape.a = elementOfFormat(inst.mods.matrix.cbsz);
    shape.b = elementOfFormat(inst.mods.matrix.blgp);
    return shape;
  }
  if (rest[0] >= '1' && rest[0] <= '9') takeUpTo(rest, '_');
  shape.a = elementNamed(takeUpTo(rest, '_'));
  shape.b = rest.empty() || rest == "1k" ? shape.a : elementNamed(rest);
  return shape;
}

MatrixLayout::MatrixLayout(MatrixShape shape, bool isSparse, const Target& target)
    : shape_(shape), isSparse_(isSparse), unit_(target.matrixUnit), groups_(target.waveSize / 16U) {}

Slot MatrixLayout::input(bool isA, unsigned block, unsigned outer, unsigned inner) const {
  const unsigned stored = isA && isSparse_ ? shape_.depth / 2U : shape_.depth;
  if (unit_ == MatrixUnit::WmmaWithCopies) return {outer, inner};
  if (unit_ != MatrixUnit::Wmma) {
    const unsigned lanesInStep = shape_.size * shape_.blocks, perLane = stored * lanesInStep / 64;
    // A factor of eight dwords lies as two of four, each with half of the depth.
    const unsigned halves = perLane * bitsOf(isA ? shape_.a : shape_.b) == 256 ? 2 : 1, run = perLane / halves;
    const unsigned half = inner / (stored / halves), inHalf = inner % (stored / halves);
    return {inHalf / run * lanesInStep + block * shape_.size + outer, half * run + inHalf % run};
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
