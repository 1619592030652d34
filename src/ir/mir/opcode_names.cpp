#include "ir/mir/opcode_names.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/mir/form.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr std::string_view kSuffixes =
    " e32 e64 dpp dpp8 sdwa term fake16 gfx80 gfx9 gfx90a gfx10 gfx11 gfx12 f4 f6 f8 vi nsa nosdst vgprcd mac agpr ec "
    "twoaddr threeaddr w32 "
    "w64"
    " indirect read write soft return mode  M0 IMM SGPR SADDR SVS ST RTN NORTN OFFSET OFFEN IDXEN BOTHEN VBUFFER TFE "
    "LDS "
    "ROW DONE"
    " V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V16 ";

struct OpaqueFamily {
  char prefix[28];
  uint16_t effects;
};
constexpr uint16_t kAnything =
    Effect::Loads | Effect::Stores | Effect::SideEffects | Effect::ReadsExec | Effect::ReadsMode;
constexpr uint16_t kLeaves = kAnything | Effect::Terminator | Effect::EndsFlow;
constexpr uint16_t kBranches = Effect::Terminator | Effect::Branch;
constexpr uint16_t kMarker = Effect::Meta | Effect::SideEffects;
constexpr OpaqueFamily kOpaqueFamilies[] = {
    {"KILL", Effect::Meta},
    {"FAKE_USE", kMarker},
    {"CFI_INSTRUCTION", kMarker},
    {"LIFETIME_", kMarker},
    {"EH_LABEL", kMarker},
    {"SI_MASKED_UNREACHABLE", kMarker},
    {"SI_CALL", kAnything | Effect::Call},
    {"SI_RETURN", kLeaves},
    {"SI_WHOLE_WAVE_FUNC_RETURN", kLeaves},
    {"SI_TCRETURN", kLeaves},
    {"SI_CS_CHAIN_TC", kLeaves},
    {"S_ENDPGM", kLeaves},
    {"S_SETPC", kLeaves},
    {"SI_KILL", kAnything | Effect::KillsLanes},
    {"SI_DEMOTE", kAnything | Effect::KillsLanes},
    {"SI_BR_UNDEF", kBranches},
    {"S_CBRANCH", kBranches | Effect::ReadsExec},
    {"S_BRANCH", kBranches | Effect::EndsFlow},
    {"G_BRCOND", kBranches},
    {"G_BR", kBranches | Effect::EndsFlow},
    {"V_", kAnything | Effect::VectorAlu},
};
}  // namespace

bool OpcodeName::has(std::string_view suffix) const {
  return std::find(suffixes.begin(), suffixes.end(), suffix) != suffixes.end();
}

Encoding OpcodeName::encoding() const {
  if (has("dpp")) return has("e64") ? Encoding::LongDpp16 : Encoding::Dpp16;
  if (has("dpp8")) return has("e64") ? Encoding::LongDpp8 : Encoding::Dpp8;
  if (has("sdwa")) return Encoding::Sdwa;
  return has("e32") || has("indirect") ? Encoding::Short : Encoding::Default;
}

OpcodeName splitOpcodeName(std::string_view name) {
  if (const Pseudo pseudo = findPseudo(name); pseudo != Pseudo::Opaque) return {pseudo};
  OpcodeName split;
  while (true) {
    for (const std::string_view known : {name, usualName(name)})
      if (const Op op = findOpByMirName(known); op != Op::None) return split.opcode = op, split;
    const size_t cut = name.rfind('_');
    if (cut == std::string_view::npos || kSuffixes.find(format(" {} ", name.substr(cut + 1))) == std::string_view::npos)
      return {Pseudo::Opaque};
    split.suffixes.push_back(name.substr(cut + 1));
    name = name.substr(0, cut);
  }
}

uint16_t effectsOfOpaque(std::string_view name) {
  const uint16_t position = name.ends_with("_term") || name.ends_with("_TERMINATOR") ? uint16_t{Effect::Terminator} : 0;
  for (const OpaqueFamily& family : kOpaqueFamilies)
    if (name.starts_with(family.prefix)) return family.effects | position;
  return kAnything | position;
}
}  // namespace swell
