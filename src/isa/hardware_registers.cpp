#include "isa/hardware_registers.h"

#include "isa/immediates.h"

namespace swell {
namespace {
using enum Generation;
using enum HardwareRegister;

struct Numbering {
  HardwareRegister meaning;
  uint8_t id;
  Generation from = Gfx8, to = Gfx12;
};
constexpr Numbering kNumberings[] = {
    {Mode, HwregField::Mode},
    {StatusWithScc, HwregField::Status, Gfx8, Gfx11},
    {Status, HwregField::Status, Gfx12},
    {TrapStatus, HwregField::TrapStatus, Gfx8, Gfx11},
    {WavePlace, HwregField::HwId, Gfx8, Gfx9},
    {WavePlace, 23, Gfx10},
    {ChipPlace, 20, Gfx8, Gfx9},
    {ChipPlace, 24, Gfx10},
    {MemoryBases, HwregField::MemoryBases, Gfx9},
    {FlatScratchLow, HwregField::FlatScratchLow, Gfx10, Gfx10},
    {FlatScratchHigh, HwregField::FlatScratchHigh, Gfx10, Gfx10},
    {CyclesLow, 29, Gfx10},
    {CyclesHigh, 30, Gfx12},
};
}  // namespace

HardwareRegister hardwareRegisterNumbered(unsigned id, const Target& target) {
  for (const Numbering& row : kNumberings)
    if (row.id == id && target.generation >= row.from && target.generation <= row.to) return row.meaning;
  return Other;
}
}  // namespace swell
