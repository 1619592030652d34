#pragma once

#include <cstdint>

namespace swell {
/// A 32-bit hardware register, or the first of a tuple. Numbers are the same on every generation; the encoder maps
/// them. 0-105 are SGPRs, 108-123 trap temporaries, 256-511 VGPRs and 512-767 accumulator registers.
enum class Reg : uint16_t {
  Vcc = 106,
  VccHi = 107,
  Ttmp0 = 108,
  M0 = 124,
  Null = 125,
  Exec = 126,
  ExecHi = 127,
  FlatScratch = 128,
  FlatScratchHi = 129,
  XnackMask = 130,
  XnackMaskHi = 131,
  Mode = 132,  ///< only ever an implicit operand
  SharedBase = 235,
  SharedLimit = 236,
  PrivateBase = 237,
  PrivateLimit = 238,
  Vccz = 251,
  Execz = 252,
  Scc = 253,
  None = 0xffff,
};
constexpr unsigned kRegCount = 768;

constexpr unsigned number(Reg reg) { return static_cast<unsigned>(reg); }
constexpr Reg operator+(Reg reg, unsigned dwords) { return static_cast<Reg>(number(reg) + dwords); }
constexpr Reg sgpr(unsigned index) { return static_cast<Reg>(index); }
constexpr Reg vgpr(unsigned index) { return static_cast<Reg>(256 + index); }
constexpr Reg agpr(unsigned index) { return static_cast<Reg>(512 + index); }
constexpr bool isSgpr(Reg reg) { return number(reg) < 106; }
constexpr bool isVgpr(Reg reg) { return number(reg) >> 8 == 1; }
constexpr bool isAgpr(Reg reg) { return number(reg) >> 8 == 2; }
/// An SGPR or a special register.
constexpr bool isScalar(Reg reg) { return number(reg) < 256; }
}  // namespace swell
