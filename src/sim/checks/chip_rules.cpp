#include "sim/checks/chip_rules.h"

#include <algorithm>
#include <cstdlib>

#include "sim/dispatch.h"
#include "sim/simulate.h"
#include "support/error.h"
#include "target/features.h"

namespace swell::sim {
namespace {
/// The rules that code from LLVM 22, or from Swell before it knew them, may break.
struct Rule {
  std::string_view name;
  bool Target::* bug;
};
constexpr Rule kRules[] = {
    {"dual-issue-parity", &Target::hasDualIssueParityHazard},
    {"wide-store-data", &Target::hasWideStoreHazard},
    {"shift-amount-last", &Target::hasShiftAmountBug},
    {"mixed-accumulation", &Target::hasMixedAccumulationHazard},
    {"dot-inline-constant", &Target::repeatsDotConstants},
    {"fp8-without-sdwa", &Target::hasFp8WithoutSdwaBug},
};

void tolerate(Target& target, std::string_view names) {
  while (!names.empty()) {
    const std::string_view name = takeUpTo(names, ',');
    bool isKnown = name.empty() || name == "none";
    std::string known;
    for (const Rule& rule : kRules) {
      append(known, "{}, ", rule.name);
      if (name != rule.name && name != "all") continue;
      target.*rule.bug = false;
      isKnown = true;
    }
    if (!isKnown) fail("'{}' is no rule that can be tolerated; those are {}all and none", name, known);
  }
}

void becomeMember(Target& generic, Target member) {
  if (!member.runsCodeFor(generic)) fail("{} is no member of {}", member.name, generic.name);
  member.xnack = generic.xnack;
  member.sramecc = generic.sramecc;
  generic = withCuMode(withWaveSize(member, generic.waveSize), generic.cuMode);
}

void checkUserSgprs(const KernelDescriptor& descriptor, const Target& target) {
  constexpr unsigned kFewest = 16;
  const unsigned sgprs = descriptor.userSgprs + descriptor.workgroupIdX + descriptor.workgroupIdY +
                         descriptor.workgroupIdZ + descriptor.workgroupInfo;
  if (target.padsUserSgprs && target.waveSize == 32 && sgprs < kFewest)
    fail("the descriptor has {} user and system SGPRs, but {} sets them up wrongly for waves of 32 unless there are {}",
         sgprs, target.name, kFewest);
}

/// Y and Z share a register.
void checkWorkgroupIds(const Dispatch& dispatch) {
  constexpr uint64_t kMost = 65536;
  const uint64_t most = std::max(dispatch.packet.grid[1], dispatch.packet.grid[2]);
  if (dispatch.target.hasArchitectedWorkgroupIds && most > kMost)
    fail("the grid has {} workgroups along Y or Z, but {} can number only {}", most, dispatch.target.name, kMost);
}
}  // namespace

void checkRuleNames(std::string_view rules) {
  Target any;
  tolerate(any, rules);
}

void applyChipRules(Dispatch& dispatch, const Options& options) {
  if (dispatch.target.isGeneric() && !options.chip.empty()) becomeMember(dispatch.target, findTarget(options.chip));
  tolerate(dispatch.target, options.toleratedRules);
  if (const char* const more = std::getenv("SWELL_TOLERATE")) tolerate(dispatch.target, more);
  if (dispatch.kernel) checkUserSgprs(dispatch.kernel->descriptor, dispatch.target);
  checkWorkgroupIds(dispatch);
}
}  // namespace swell::sim
