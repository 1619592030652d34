#pragma once

#include "ir/inst.h"
#include "isa/op_info.h"

namespace swell {
/// Whether the instruction could be one half of a VOPD pair.
inline bool canDualIssue(const Inst& inst, const Target& target) {
  return inst.encoding == Encoding::Short && info(inst.op()).dualNumber != OpInfo::kNoDual &&
         hasEncoding(inst.op(), Encoding::DualSecond, target) && !inst.has(InstFlag::NeedsDenormals) &&
         inst.resultCount == 1 && inst.sourceCount == info(inst.op()).sourceCount;
}

/// Makes a pair of two instructions that `canDualIssue`, if their registers allow it, commuting them where that helps.
/// `later` follows `earlier` in the code and may overwrite its sources. Their encodings say which must come first.
bool pairForDualIssue(Inst& earlier, Inst& later, const Target& target);
}  // namespace swell
