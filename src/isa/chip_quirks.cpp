#include "isa/chip_quirks.h"
#include <algorithm>
#include "isa/operand_shapes.h"

namespace swell {
namespace {
using enum Generation;

struct Renaming {
  char usual[24], special[28];
  Generation first, last = Gfx12;
};
constexpr Renaming kRenamings[] = {
    {"V_MAD_F16", "V_MAD_F16_gfx9", Gfx9},
    {"V_MAD_U16", "V_MAD_U16_gfx9", Gfx9},
    {"V_MAD_I16", "V_MAD_I16_gfx9", Gfx9},
    {"V_FMA_F16", "V_FMA_F16_gfx9", Gfx9},
    {"V_DIV_FIXUP_F16", "V_DIV_FIXUP_F16_gfx9", Gfx9},
    {"V_MAD_LEGACY_F16", "V_MAD_F16", Gfx9},
    {"V_MAD_LEGACY_U16", "V_MAD_U16", Gfx9},
    {"V_MAD_LEGACY_I16", "V_MAD_I16", Gfx9},
    {"V_FMA_LEGACY_F16", "V_FMA_F16", Gfx9},
    {"V_DIV_FIXUP_LEGACY_F16", "V_DIV_FIXUP_F16", Gfx9},
    {"V_MAD_U64_U32", "V_MAD_U64_U32_gfx11", Gfx11, Gfx11},
    {"V_MAD_I64_I32", "V_MAD_I64_I32_gfx11", Gfx11, Gfx11},
    {"V_ADD_U16", "V_ADD_NC_U16", Gfx10},
    {"V_SUB_U16", "V_SUB_NC_U16", Gfx10},
    {"V_ADD_F64", "V_ADD_F64_pseudo", Gfx12},
    {"V_MUL_F64", "V_MUL_F64_pseudo", Gfx12},
    {"V_LSHLREV_B64", "V_LSHLREV_B64_pseudo", Gfx12},
    {"V_MAX_F64", "V_MAX_NUM_F64", Gfx12},
    {"V_MIN_F64", "V_MIN_NUM_F64", Gfx12},
    {"V_CVT_F32_FP8", "V_CVT_F32_FP8_OP_SEL", Gfx12},
    {"V_CVT_F32_BF8", "V_CVT_F32_BF8_OP_SEL", Gfx12},
    {"V_CVT_PK_F32_FP8", "V_CVT_PK_F32_FP8_fake16", Gfx12},
    {"V_CVT_PK_F32_BF8", "V_CVT_PK_F32_BF8_fake16", Gfx12},
    {"V_CVT_SR_FP8_F32", "V_CVT_SR_FP8_F32_gfx12", Gfx12},
    {"V_CVT_SR_BF8_F32", "V_CVT_SR_BF8_F32_gfx12", Gfx12},
};

}  // namespace

/// gfx8 clears it, and so do the instructions that gfx9 has from there.
bool keepsOtherHalf(Op op, const Target& target) {
  if (target.generation != Gfx9) return target.generation != Gfx8;
  if (op == Op::VMacF16 || op == Op::VMadakF16 || op == Op::VMadmkF16 || op == Op::VPkFmacF16) return true;
  return info(op).has(Trait::OpSel | Trait::Packed | Trait::Mix) && !hasEncoding(op, Encoding::Short, target);
}

bool clobbersEarly(Op op, const Target& target) {
  // These forward the low half of their result to their own second pass. LLVM asks for it on all of gfx11.
  if (op == Op::VMadU64U32 || op == Op::VMadI64I32) return target.generation == Gfx11;
  return info(op).has(Trait::EarlyClobber);
}

unsigned matrixPasses(Op op, MatrixControl control, const Target& target) {
  const OpInfo& row = info(op);
  const bool isDouble = row.results[0].type == OperandType::F64;
  // The rows have gfx942's passes. Before it, the dense 16-bit products of one block took twice as long.
  const bool isOlder = target.matrixUnit == MatrixUnit::Cdna1 || target.matrixUnit == MatrixUnit::Cdna2;
  const bool isDoubledProduct = op == Op::VMfmaF3216x16x16f16 || op == Op::VMfmaF3232x32x8f16 ||
                                op == Op::VMfmaF3216x16x16bf161k || op == Op::VMfmaF3232x32x8bf161k;
  if (isOlder && isDoubledProduct) return 2U * row.passes;
  if (target.matrixUnit == MatrixUnit::Cdna4 && isDouble && row.results[0].dwords > 2) return 2U * row.passes;
  // Where cbsz and blgp name the formats, the rows have the passes of those narrower than a byte.
  const bool hasBytes = std::min(control.cbsz, control.blgp) < unsigned(FactorFormat::Fp6);
  return row.sources[0].sizing == Sizing::Variable && hasBytes ? 2U * row.passes : row.passes;
}

unsigned cachePolicyMask(const Target& target) {
  constexpr unsigned kAlways = CachePolicy::Glc | CachePolicy::Slc;
  switch (target.caches) {
    case Caches::L1: return kAlways;
    case Caches::L1AndSystemL2:
    case Caches::ScopeBits: return kAlways | CachePolicy::Sc1;
    case Caches::L0AndL1:
    case Caches::L0AndL1AndMall: return kAlways | CachePolicy::Dlc;
    case Caches::ScopeField: break;
  }
  return CachePolicy::TemporalHintMask | 3 << CachePolicy::ScopeShift;
}

ImageAddressing imageAddressingOf(const Target& target) {
  switch (target.generation) {
    case Gfx10: return ImageAddressing::TupleOrSingles;
    case Gfx11: return ImageAddressing::TupleOrPieces;
    case Gfx12: return ImageAddressing::Pieces;
    default: return ImageAddressing::Tuple;
  }
}

std::string_view generationName(const Target& target) {
  constexpr std::string_view kNames[] = {"eg", "vi", "gfx9", "gfx10", "gfx11", "gfx12"};
  return kNames[static_cast<unsigned>(target.generation)];
}

std::string_view llvmNameOn(const Target& target, std::string_view mirName) {
  for (const Renaming& renaming : kRenamings)
    if (mirName == renaming.usual && target.generation >= renaming.first && target.generation <= renaming.last)
      return renaming.special;
  return mirName;
}

std::string_view usualName(std::string_view llvmName) {
  for (const Renaming& renaming : kRenamings)
    if (llvmName == renaming.special) return renaming.usual;
  return llvmName;
}
}  // namespace swell
