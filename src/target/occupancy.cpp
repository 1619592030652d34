#include "target/occupancy.h"

#include <algorithm>

namespace swell {
namespace {
constexpr unsigned kSgprGranule = 16, kSpecialSgprs = 6;

constexpr unsigned divideUp(unsigned amount, unsigned unit) { return (amount + unit - 1) / unit; }
unsigned clampWaves(const Target& target, unsigned waves) {
  return std::max(1U, std::min<unsigned>(waves, target.maxWavesPerSimd));
}
}  // namespace

unsigned totalVgprs(const Target& target, unsigned vgprs, unsigned agprs) {
  return agprs && target.hasUnifiedVgprs ? (vgprs + 3) / 4 * 4 + agprs : std::max(vgprs, agprs);
}

unsigned totalSgprs(const Target& target, unsigned sgprs, bool usesVcc, bool usesFlatScratch) {
  // VCC, the XNACK mask and the flat scratch pair lie in this order from the end, so each needs room for those before.
  if (target.sgprsPerSimd && (usesFlatScratch || target.hasArchitectedScratch)) return sgprs + kSpecialSgprs;
  if (target.xnack == Setting::Any || target.xnack == Setting::On) return sgprs + 4;
  return sgprs + (usesVcc ? 2 : 0);
}

unsigned wavesForVgprs(const Target& target, unsigned vgprs) {
  const unsigned granules = std::max(1U, divideUp(vgprs, target.vgprGranule));
  return clampWaves(target, target.vgprsPerSimd / target.vgprGranule / granules);
}

unsigned wavesForSgprs(const Target& target, unsigned sgprs) {
  if (!target.sgprsPerSimd || !sgprs) return target.maxWavesPerSimd;
  return clampWaves(target, target.sgprsPerSimd / sgprs);
}

unsigned wavesForLds(const Target& target, unsigned ldsBytes, unsigned workgroupSize) {
  const unsigned wavesPerGroup = std::max(1U, divideUp(workgroupSize, target.waveSize));
  unsigned groups = target.maxWavesPerSimd * target.simdsPerCu / wavesPerGroup;
  const unsigned barriers = target.cuMode ? 16 : 32;
  if (wavesPerGroup > 1) groups = std::min(groups, barriers);
  if (ldsBytes) groups = std::min(groups, target.ldsBytesPerCu / ldsBytes);
  return clampWaves(target, divideUp(groups * wavesPerGroup, target.simdsPerCu));
}

unsigned minWavesForWorkgroup(const Target& target, unsigned workgroupSize) {
  return clampWaves(target, divideUp(divideUp(workgroupSize, target.waveSize), target.simdsPerCu));
}

unsigned maxVgprsForWaves(const Target& target, unsigned waves) {
  const unsigned share = target.vgprsPerSimd / clampWaves(target, waves) / target.vgprGranule * target.vgprGranule;
  return std::min(share, target.addressableVgprs * (target.hasUnifiedVgprs ? 2U : 1U));
}

unsigned maxSgprsForWaves(const Target& target, unsigned waves) {
  if (!target.sgprsPerSimd) return target.addressableSgprs;
  const unsigned share = target.sgprsPerSimd / clampWaves(target, waves) / kSgprGranule * kSgprGranule;
  return std::min<unsigned>(share - kSpecialSgprs, target.addressableSgprs);
}
}  // namespace swell
