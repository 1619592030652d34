#pragma once

#include "isa/registers.h"
#include "target/target.h"

// The numbers by which instructions name scalar registers, which differ by generation.
namespace swell {
constexpr unsigned kNoCode = 0xffff, kFirstVgprCode = 256;

/// gfx11 swapped its code with that of M0.
constexpr unsigned nullCode(const Target& target) { return target.generation >= Generation::Gfx11 ? 124 : 125; }

/// kNoCode if the target lacks the register.
constexpr unsigned scalarCode(Reg reg, const Target& target) {
  constexpr unsigned kGcnFlatScratch = 102, kGfx8Ttmp0 = 112;
  const unsigned at = number(reg);
  const bool isRdna = target.hasNullRegister;
  if (isSgpr(reg)) return at < target.addressableSgprs ? at : kNoCode;
  if (reg == Reg::Vcc || reg == Reg::VccHi || reg == Reg::Exec || reg == Reg::ExecHi || reg == Reg::Scc) return at;
  if (reg < Reg::M0) {
    const unsigned code = target.generation == Generation::Gfx8 ? at - number(Reg::Ttmp0) + kGfx8Ttmp0 : at;
    return code < number(Reg::M0) ? code : kNoCode;
  }
  if (reg == Reg::M0) return target.generation >= Generation::Gfx11 ? at + 1 : at;
  if (reg == Reg::Null) return isRdna ? nullCode(target) : kNoCode;
  if (reg >= Reg::FlatScratch && reg <= Reg::XnackMaskHi)
    return isRdna ? kNoCode : at - number(Reg::FlatScratch) + kGcnFlatScratch;
  if (reg >= Reg::SharedBase && reg <= Reg::PrivateLimit) return target.hasApertureRegisters ? at : kNoCode;
  return (reg == Reg::Vccz || reg == Reg::Execz) && target.generation < Generation::Gfx11 ? at : kNoCode;
}

/// Reg::None if the code names no scalar register.
constexpr Reg scalarRegister(unsigned code, const Target& target) {
  // Only a few registers have a code other than their number, and each of those is a short way off.
  for (const unsigned candidate : {code, code - 1, code + 1, code - 4, code + 26})
    if (candidate < 256 && scalarCode(Reg(candidate), target) == code) return Reg(candidate);
  return Reg::None;
}

/// Whether an operand of any size may name the register.
constexpr bool hasAnySize(Reg reg) { return reg == Reg::Null || (reg >= Reg::SharedBase && reg <= Reg::Scc); }
}  // namespace swell
