#pragma once

#include <cstdint>

#include "isa/op_info.h"

// Where the fields of each format lie. The encoder and the decoder share these.
namespace swell {
/// Bits of an instruction, counted through its dwords. A field that a format lacks has no width.
struct Field {
  uint8_t shift = 0, width = 0;

  constexpr uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }
  constexpr uint32_t read(const uint32_t* words) const { return words[shift / 32] >> shift % 32 & mask(); }
  constexpr int32_t readSigned(const uint32_t* words) const {
    return width ? static_cast<int32_t>(read(words) << (32 - width)) >> (32 - width) : 0;
  }
  constexpr void write(uint32_t* words, uint32_t value) const { words[shift / 32] |= (value & mask()) << shift % 32; }
  constexpr Field bit(unsigned at) const { return {uint8_t(shift + at), 1}; }
};

namespace fields {
constexpr Field kPrefix{26, 6};

constexpr uint32_t kSop2 = 0x80000000, kSopk = 0xb0000000, kSop1 = 0xbe800000, kSopc = 0xbf000000, kSopp = 0xbf800000;
constexpr Field kScalarSources[2] = {{0, 8}, {8, 8}}, kScalarResult{16, 7}, kImmediate{0, 16};
constexpr Field kSop1Op{8, 8}, kSop2Op{23, 7}, kSopkOp{23, 5}, kSopcOp{16, 7}, kSoppOp{16, 7};

constexpr uint32_t kVop1 = 0x7e000000, kVopc = 0x7c000000;
constexpr Field kShortSource0{0, 9}, kShortSource1{9, 8}, kShortResult{17, 8};
constexpr Field kVop1Op{9, 8}, kVop2Op{25, 6}, kVopcOp{17, 8};
/// Where the VOP3 numbers of the short forms start; VOPC's are the first.
constexpr unsigned kFirstVop2 = 0x100;
constexpr unsigned firstVop1(Generation generation) { return generation >= Generation::Gfx10 ? 0x180 : 0x140; }
/// Codes of the first source that announce another dword.
constexpr unsigned kDpp8Code = 0xe9, kDpp8FetchInactiveCode = 0xea, kSdwaCode = 0xf9, kDpp16Code = 0xfa;

constexpr uint32_t vop3Prefix(Generation generation) {
  return generation >= Generation::Gfx10 ? 0xd4000000 : 0xd0000000;
}
constexpr uint32_t vop3pPrefix(Generation generation) {
  return generation >= Generation::Gfx10 ? 0xcc000000 : 0xd3800000;
}
constexpr Field kVop3Op{16, 10}, kVop3pOp{16, 7};
constexpr Field kLongResult{0, 8}, kAbs{8, 3}, kCarryOut{8, 7}, kOpSel{11, 4}, kClamp{15, 1}, kOmod{59, 2}, kNeg{61, 3};
constexpr Field kLongSources[3] = {{32, 9}, {41, 9}, {50, 9}};
constexpr Field kNegHigh{8, 3}, kOpSelHigh[3] = {{59, 1}, {60, 1}, {14, 1}}, kIndexKey{11, 2};
constexpr Field kCbsz{8, 3}, kAbid{11, 4}, kSumInAgprs{15, 1}, kInputsInAgprs{59, 2}, kBlgp{61, 3};

/// The two dwords before a scaled MFMA are an instruction with this opcode.
constexpr unsigned kLoadScalesOp = 0x2c, kScaledMfmaBit = 0x80;

// Of the dword that DPP or SDWA adds.
constexpr Field kExtraSource0{0, 8};
constexpr Field kDppControl{8, 9}, kFetchInactive{18, 1}, kBoundControl{19, 1}, kBankMask{24, 4}, kRowMask{28, 4};
constexpr Field kDppMods[2] = {{20, 2}, {22, 2}}, kDpp8Lanes{8, 24};
constexpr Field kSdwaResult{8, 3}, kSdwaUnused{11, 2}, kSdwaClamp{13, 1}, kSdwaOmod{14, 2};
constexpr Field kSdwaMask{8, 7}, kSdwaHasMask{15, 1};
constexpr Field kSdwaSelect[2] = {{16, 3}, {24, 3}}, kSdwaSext[2] = {{19, 1}, {27, 1}};
constexpr Field kSdwaMods[2] = {{20, 2}, {28, 2}}, kSdwaIsScalar[2] = {{23, 1}, {31, 1}};

constexpr unsigned kDualPrefix = 0x32;
constexpr Field kDualOp[2] = {{22, 4}, {17, 5}}, kDualSource0[2] = {{0, 9}, {32, 9}},
                kDualSource1[2] = {{9, 8}, {41, 8}};
constexpr Field kDualResult[2] = {{56, 8}, {49, 7}};

constexpr unsigned exportPrefix(Generation generation) { return generation >= Generation::Gfx10 ? 0x3e : 0x31; }
constexpr Field kExportEnable{0, 4}, kExportTarget{4, 6}, kCompressed{10, 1}, kDone{11, 1}, kValidMask{12, 1},
    kRow{13, 1};
constexpr Field kExportSources[4] = {{32, 8}, {40, 8}, {48, 8}, {56, 8}};

/// Before gfx11, a scalar access says whether its offset field is a number, and whether a register is added to that.
constexpr Field kOffsetIsImmediate{17, 1}, kAddsScalarOffset{14, 1};
/// "No scalar address" before gfx10, which names the null register, and takes this for no address at all.
constexpr unsigned kNoScalarAddress = 0x7f;
}  // namespace fields

/// The fields of one memory format on one generation.
struct MemoryLayout {
  uint8_t prefix = 0, dwords = 2;
  Field op;
  Field opTop;  ///< a bit of the opcode that lies apart
  Field segment, offset;
  Field result, data[2];
  Field address[5];  ///< only an image instruction has more than one
  Field scalarAddress, descriptor, sampler;
  uint8_t descriptorShift = 0;  ///< how many low bits of a descriptor's or a sampler's register are left out
  Field glc, slc, dlc, sc1, temporalHint, scope;
  Field dataInAgprs, hasAddress, gds, lds, offen, idxen, tfe, format;
  Field dmask, dim, unorm, r128, a16, d16, lwe, da;
  Field addressDwords;  ///< how many follow the instruction to name the registers of an address
};

/// `samples` picks VSAMPLE over VIMAGE on gfx12.
const MemoryLayout& memoryLayout(Format format, const Target& target, bool samples = false);
inline const MemoryLayout& memoryLayout(const OpInfo& row, const Target& target) {
  return memoryLayout(row.format, target, row.has(Trait::Samples | Trait::Gathers));
}

/// The value of MemoryLayout::segment.
constexpr unsigned segmentOf(Format format) { return format == Format::Scratch ? 1 : format == Format::Global ? 2 : 0; }
}  // namespace swell
