#include "sim/sanitize/undefined_bits.h"

#include <algorithm>

namespace swell::sim {
void UndefinedRegisters::setLanes(Reg reg, uint64_t undefined) {
  count_ += unsigned{undefined != 0} - unsigned{lanes(reg) != 0};
  lanes_[number(reg)] = undefined;
}

void UndefinedRegisters::set(Reg reg, uint64_t written, const Row& bits, Origin origin) {
  if (!rows_) rows_ = std::make_unique_for_overwrite<Row[]>(kRegCount);
  uint64_t undefined = 0;
  for (const unsigned lane : LanesOf(written)) {
    rows_[number(reg)][lane] = bits[lane];
    undefined |= uint64_t{bits[lane] != 0} << lane;
  }
  if (undefined) origins_[number(reg)] = origin;
  setLanes(reg, (lanes(reg) & ~written) | undefined);
}

void UndefinedRegisters::defineAll() {
  if (count_) std::ranges::fill(lanes_, 0);
  count_ = 0;
}

void UndefinedBytes::forgetFrom(uint32_t offset) {
  if (offset >= bits_.size()) return;
  bits_.resize(offset);
  origins_.resize((offset + 3) / 4);
}

void UndefinedBytes::grow(uint32_t bytes) {
  constexpr uint32_t kStepBytes = 256;
  bits_.resize((bytes / kStepBytes + 1) * size_t{kStepBytes}, 0xff);
  origins_.resize(bits_.size() / 4);
}
}  // namespace swell::sim
