#pragma once

#include <cstdint>

#include "isa/modifiers.h"
#include "isa/registers.h"

namespace swell {
enum class Op : uint16_t;

struct MachineOperand {
  enum class Kind : uint8_t { Off, Register, Constant };
  Kind kind = Kind::Off;
  uint8_t mods = 0;
  uint8_t dwords = 0;
  bool isLiteral = false;  ///< the constant takes a dword after the instruction even if an inline code would do
  Reg reg = Reg::None;
  bool fillsLiteral = false;  ///< a 16-bit literal's sign fills the rest of its dword, which nothing reads
  /// The bits that the instruction reads, at the operand's width and zero-extended: 1.0 is 0x3c00, 0x3f800000 or
  /// 0x3ff0000000000000. A packed 16-bit source holds the 32 bits that op_sel then picks from.
  uint64_t constant = 0;
};

/// One instruction as the encoder, decoder, printer, assembler and simulator see it.
///
/// Its operands, like those of the compiler's machine instructions, come in one order for each format, whatever the
/// encoding and the generation. A place in brackets may be Off. A result in parentheses is there only if the
/// instruction has one: for an atomic, that is what asks for the old value.
///
///   scalar ALU     results: (sdst)            sources: src0, src1; a 16-bit immediate is a source
///   SOPP           none                       the immediate; a branch's is its signed distance in dwords
///   SMEM           (sdata)                    base or descriptor, [soffset], then the data of a store
///   vector ALU     (vdst), (carry or mask)    src0, src1, src2, in the order of the assembly. VCC is spelled out, in
///                                             short forms too. v_cmpx has the result only where it is written
///   DS             (vdst)                     address, data0, data1: those that the instruction has
///   flat, global   (vdst)                     [vaddr], [saddr], then the data of a store or an atomic
///   and scratch
///   buffer         (vdata)                    [vaddr], descriptor, soffset, then the data of a store or an atomic
///   image          (vdata)                    descriptor, [sampler], [data], then one or more address tuples
///   export         none                       [four sources]
///
/// Where the result's register is also read (v_fmac, s_addk, s_cmov, v_writelane, v_permlane16, a d16 load), its old
/// value is the last source. The returned value of a buffer or image atomic shares the data's first registers.
///
/// Some scalar instructions in full: s_setreg <- value, hwreg; s_cmpk <- register, immediate; s_addk: sdst <-
/// immediate, old; s_waitcnt_vscnt <- register, immediate; s_endpgm <- immediate, which may be left out; s_barrier has
/// no source. A GWS instruction has only its data. v_swap: a, b <- b, a. v_fmamk: vdst <- src0, constant, src1.
/// SMFMAC and SWMMAC: vdst <- A, B, index, old. A scaled MFMA: vdst <- A, B, C, and the scales of A and of B, each in
/// the byte that its High (1) and HighFromHigh (2) name. v_permlane16_swap is like v_swap.
struct MachineInst {
  static constexpr unsigned kMaxSources = 8;
  Op op{};
  Encoding encoding = Encoding::Default;
  uint8_t resultCount = 0;
  uint8_t sourceCount = 0;
  uint8_t sizeBytes = 0;  ///< set by the decoder; a VOPD pair's size is on its first half
  Modifiers mods;
  MachineOperand results[2];
  MachineOperand sources[kMaxSources];
};
}  // namespace swell
