#pragma once

#include <string_view>

#include "isa/op_info.h"

// How single instructions, and LLVM's names for them, differ between generations.
namespace swell {
/// Whether a 16-bit result leaves the other half of its register as it is, rather than clear it.
bool keepsOtherHalf(Op op, const Target& target);
/// Whether the result may share no register with a source.
bool clobbersEarly(Op op, const Target& target);
/// Whether an inline constant as that source fills both halves, whatever op_sel says.
inline bool repeatsInlineConstant(Op op, unsigned place, const Target& target) {
  return target.repeatsDotConstants && info(op).has(Trait::Dot) && isPacked16(info(op).sources[place].type);
}
/// The passes of a matrix instruction, which differ by chip and by the formats that `control` names.
unsigned matrixPasses(Op op, MatrixControl control, const Target& target);
/// The CachePolicy bits that the chip has.
unsigned cachePolicyMask(const Target& target);

/// The forms that an image instruction's address can take.
enum class ImageAddressing : uint8_t {
  Tuple,
  TupleOrSingles,  ///< a longer encoding names each register
  TupleOrPieces,   ///< likewise, but the last piece is a tuple of what is left
  Pieces,
};
ImageAddressing imageAddressingOf(const Target& target);

/// "gfx11", with which LLVM ends the names of instructions that it keeps apart by generation.
std::string_view generationName(const Target& target);
/// The name that LLVM uses on the target for the row with that MIR name, such as V_ADD_NC_U16 for V_ADD_U16.
std::string_view llvmNameOn(const Target& target, std::string_view mirName);
/// The way back; any other name stays as it is.
std::string_view usualName(std::string_view llvmName);
}  // namespace swell
