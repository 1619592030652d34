#pragma once

#include "isa/inline_constants.h"
#include "isa/machine_inst.h"
#include "isa/op_info.h"

// What the operands of one instruction must look like, given its row, its modifiers and the target.
namespace swell {
/// The places of an image instruction's sources.
struct ImageSource {
  enum : uint8_t { Descriptor, Sampler, Data, FirstAddress };
};

/// The format of a factor of an MFMA that takes any, as cbsz and blgp name it.
enum class FactorFormat : uint8_t { Fp8, Bf8, Fp6, Bf6, Fp4 };
constexpr unsigned factorDwords(unsigned format) {
  if (format < unsigned(FactorFormat::Fp6)) return 8;
  return format < unsigned(FactorFormat::Fp4) ? 6 : 4;
}

unsigned variableResultDwords(const MachineInst& inst, const Target& target);
unsigned variableSourceDwords(const MachineInst& inst, unsigned at, const Target& target);

inline unsigned resultDwords(const MachineInst& inst, unsigned at, const Target& target) {
  const OperandInfo& place = info(inst.op).results[at];
  return place.sizing == Sizing::Variable || inst.mods.tfe ? variableResultDwords(inst, target)
                                                           : dwordsOf(place, target);
}
/// For an image instruction's first address, the size of all of its addresses; before gfx10 the least size.
inline unsigned sourceDwords(const MachineInst& inst, unsigned at, const Target& target) {
  const OperandInfo& place = info(inst.op).sources[at];
  return place.sizing == Sizing::Variable ? variableSourceDwords(inst, at, target) : dwordsOf(place, target);
}

/// The type that decides how a constant in that place is coded.
inline OperandType sourceType(const MachineInst& inst, unsigned at, const Target& target) {
  const OpInfo& row = info(inst.op);
  if (row.has(Trait::Mix) && (inst.sources[at].mods & OperandMod::HighFromHigh)) return OperandType::V2F16;
  return constantType(row.sources[at].type, target.maskDwords());
}

/// How many of the row's sources the encoding and the assembly have: all but a tied one.
inline unsigned writtenSourceCount(const OpInfo& row) { return row.sourceCount - row.has(Trait::TiedResult); }

/// Whether op_sel_hi means anything for the source. Where it does not, its bit is set.
inline bool picksHighElement(const OpInfo& row, unsigned at) {
  const OperandType type = row.sources[at].type;
  if (row.has(Trait::Mix)) return true;
  return row.unit != Unit::Matrix && (isPacked16(type) || type == OperandType::V2F32 || type == OperandType::V2B32);
}

/// Whether v_cmpx writes only exec.
inline bool lacksCompareResult(const OpInfo& row, const Target& target) {
  return row.has(Trait::Compare) && row.has(Trait::WritesExec) && target.cmpxWritesOnlyExec;
}

/// On gfx12, the conversions from 8-bit floats pick a byte with their source's High (2) and HighFromHigh (1).
inline bool picksSourceByte(Op op) { return op == Op::VCvtF32Fp8 || op == Op::VCvtF32Bf8; }
/// These conversions to 8-bit floats pick a byte with their result's High (2) and their old value's (1).
inline bool picksResultByte(Op op) {
  return op == Op::VCvtSrFp8F32 || op == Op::VCvtSrBf8F32 || op == Op::VCvtScalef32PkFp4F16 ||
         op == Op::VCvtScalef32PkFp4Bf16;
}

/// A bit for each of the first `count` sources that has `mod`.
inline unsigned sourcesWith(const MachineInst& inst, unsigned mod, unsigned count) {
  unsigned bits = 0;
  for (unsigned at = 0; at < count; ++at) bits |= !!(inst.sources[at].mods & mod) << at;
  return bits;
}

/// The op_sel field of VOP3: three bits for sources, and one for the result.
inline unsigned vop3OpSel(const MachineInst& inst) {
  unsigned bits = sourcesWith(inst, OperandMod::High, picksResultByte(inst.op) ? 3 : writtenSourceCount(info(inst.op)));
  if (picksSourceByte(inst.op) && (inst.sources[0].mods & OperandMod::HighFromHigh)) bits |= 2;
  return inst.resultCount && (inst.results[0].mods & OperandMod::High) ? bits | 8 : bits;
}

inline bool isSwap(const OpInfo& row) { return row.resultCount == 2 && row.results[1].type != OperandType::Mask; }

/// Whether a DS instruction's first source goes in the address field, as the data of GWS does too.
inline bool dsUsesAddressField(Op op) {
  return !info(op).has(Trait::AddressedByLane) && op != Op::DsAddGsRegRtn && op != Op::DsSubGsRegRtn;
}

bool isValidDppControl(unsigned control, const Target& target);

/// An image instruction's addresses, cut into the `count` pieces that its encoding names.
struct ImageAddresses {
  MachineOperand pieces[5];
  unsigned count = 0;
};
/// Throws an Error if registers that must be consecutive are not.
ImageAddresses imageAddresses(const MachineInst& inst, const Target& target);
/// The most pieces that the instruction's address can have.
unsigned maxImageAddresses(const OpInfo& row, const Target& target);

/// Fills in the source that repeats the result, where the row has one.
void addTiedSource(MachineInst& inst);

/// Null if the operands are of the kinds, sizes and alignments that the row takes. Otherwise the cause, and
/// `culprit` counts results and then sources.
const char* findOperandFault(const MachineInst& inst, const Target& target, unsigned& culprit);
}  // namespace swell
