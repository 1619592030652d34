#include "target/target.h"

#include <algorithm>
#include <array>
#include <vector>

#include "support/error.h"

namespace swell {
namespace {
constexpr Target cypress() {
  return {.name = "cypress",
          .generation = Generation::Evergreen,
          .elfMachine = 0x09,
          .addressableVgprs = 128,
          .maxLdsBytes = 32768,
          .ldsBytesPerCu = 32768,
          .cuMode = true};
}

constexpr Target gfx803() {
  Target chip{
      .name = "gfx803", .generation = Generation::Gfx8, .instructionSet = InstructionSet::Gfx8, .elfMachine = 0x2a};
  chip.addressableSgprs = 102;
  chip.sgprsPerSimd = 800;
  chip.vgprsPerSimd = 256;
  chip.vgprGranule = 4;
  chip.maxWavesPerSimd = 10;
  chip.maxScalarOffset = 0xfffff;
  chip.maxBufferOffset = 4095;
  chip.hasSdwa = chip.ldsNeedsM0 = chip.hasImages = chip.hasGws = true;
  chip.hasIeeeModeBit = chip.cuMode = true;
  return chip;
}

constexpr Target gfx942() {
  Target chip{
      .name = "gfx942", .generation = Generation::Gfx9, .instructionSet = InstructionSet::Gfx942, .elfMachine = 0x4c};
  chip.xnack = chip.sramecc = Setting::Any;
  chip.addressableSgprs = 102;
  chip.sgprsPerSimd = 800;
  chip.vgprsPerSimd = 512;
  chip.vgprGranule = 8;
  chip.maxWavesPerSimd = 8;
  chip.minGlobalOffset = -4096;
  chip.maxGlobalOffset = chip.maxFlatOffset = chip.maxBufferOffset = 4095;
  chip.maxScalarOffset = 0xfffff;
  chip.hasAgprs = chip.alignsVgprTuples = chip.hasSdwa = chip.hasScalarSdwa = chip.hasGprIndexMode = true;
  chip.hasGlobalInstructions = chip.hasArchitectedScratch = chip.hasApertureRegisters = true;
  chip.hasPackedWorkItemIds = chip.hasKernargPreload = chip.hasUnalignedLds = chip.hasGws = chip.replaysGws = true;
  chip.hasIeeeModeBit = chip.cuMode = true;
  return chip;
}

/// What gfx11 and gfx12 have in common, in wave32 and with a workgroup processor as the unit.
constexpr Target rdna(std::string_view name, uint8_t elfMachine, uint16_t vgprsPerSimd) {
  Target chip{.name = name, .elfMachine = elfMachine, .waveSize = 32};
  chip.addressableSgprs = 106;
  chip.vgprsPerSimd = vgprsPerSimd;
  chip.vgprGranule = uint8_t(vgprsPerSimd / 64);
  chip.maxWavesPerSimd = 16;
  chip.constantBusLimit = 2;
  chip.ldsBytesPerCu = 131072;
  chip.hasWave32 = chip.hasLongLiterals = chip.hasDpp8 = chip.hasDualIssue = true;
  chip.hasGlobalInstructions = chip.hasArchitectedScratch = chip.hasApertureRegisters = true;
  chip.hasPackedWorkItemIds = chip.hasUnalignedLds = chip.hasImages = chip.hasStoreCounter = true;
  chip.hasDelayAlu = chip.hasHardClauses = chip.hasNullRegister = true;
  return chip;
}

constexpr Target gfx11(std::string_view name, uint8_t elfMachine, uint16_t vgprsPerSimd) {
  Target chip = rdna(name, elfMachine, vgprsPerSimd);
  chip.generation = Generation::Gfx11;
  chip.instructionSet = InstructionSet::Gfx11;
  chip.minGlobalOffset = -4096;
  chip.maxGlobalOffset = chip.maxFlatOffset = chip.maxBufferOffset = 4095;
  chip.maxScalarOffset = 0xfffff;
  chip.hasGws = chip.replaysGws = chip.hasIeeeModeBit = chip.hasTrue16 = true;
  chip.hasTransUseHazard = chip.hasMadIntraForwardBug = true;
  return chip;
}

constexpr Target paddingUserSgprs(Target chip) { return chip.padsUserSgprs = true, chip; }

constexpr Target gfx115(std::string_view name, uint8_t elfMachine, uint16_t vgprsPerSimd) {
  Target chip = gfx11(name, elfMachine, vgprsPerSimd);
  chip.instructionSet = InstructionSet::Gfx115;
  chip.hasScalarFloat = chip.hasScalarDppSource = true;
  chip.hasTransUseHazard = chip.hasMadIntraForwardBug = false;
  return chip;
}

constexpr Target gfx12(std::string_view name, uint8_t elfMachine) {
  Target chip = rdna(name, elfMachine, 1536);
  chip.generation = Generation::Gfx12;
  chip.instructionSet = InstructionSet::Gfx12;
  chip.minGlobalOffset = -0x800000;
  chip.maxGlobalOffset = chip.maxFlatOffset = chip.maxBufferOffset = chip.maxScalarOffset = 0x7fffff;
  chip.hasArchitectedWorkgroupIds = chip.hasSplitCounters = chip.hasDynamicVgprs = true;
  chip.hasScalarFloat = chip.hasScalarDppSource = true;
  return chip;
}

constexpr std::array kTargets = {
    gfx803(),
    gfx942(),
    paddingUserSgprs(gfx11("gfx1100", 0x41, 1536)),
    gfx11("gfx1101", 0x46, 1536),
    paddingUserSgprs(gfx11("gfx1102", 0x47, 1024)),
    gfx115("gfx1151", 0x4a, 1536),
    gfx12("gfx1200", 0x48),
    gfx12("gfx1201", 0x4e),
    cypress(),
};

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  for (size_t at = 0; at < row.size(); ++at) row[at] = at;
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replaced = diagonal + (letter != to[at - 1]);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

const Target& chipNamed(std::string_view name) {
  const Target* nearest = kTargets.data();
  std::string known;
  for (const Target& chip : kTargets)
    if (chip.name == name) return chip;
  for (const Target& chip : kTargets) {
    if (editDistance(name, chip.name) < editDistance(name, nearest->name)) nearest = &chip;
    append(known, "{}{}", known.empty() ? "" : ", ", chip.name);
  }
  Error error;
  error.message = format("unknown target '{}'", name);
  if (editDistance(name, nearest->name) <= 2) append(error.message, "; did you mean '{}'?", nearest->name);
  error.notes.push_back("the targets are " + known);
  throw error;
}

void choose(const Target& target, Setting& setting, std::string_view feature, bool isOn) {
  if (setting != Setting::Unsupported) {
    setting = isOn ? Setting::On : Setting::Off;
  } else if (isOn) {
    fail("{} does not have the feature '{}'", target.name, feature);
  }
}

/// Front ends list what the chip has anyway, such as "+dot7-insts", so any other feature changes nothing.
void applyFeature(Target& target, std::string_view feature, bool isOn) {
  if (feature == "xnack") choose(target, target.xnack, feature, isOn);
  if (feature == "sramecc") choose(target, target.sramecc, feature, isOn);
  if (feature == "wavefrontsize32" && isOn) target = withWaveSize(target, 32);
  if (feature == "wavefrontsize64" && isOn) target = withWaveSize(target, 64);
  if (feature == "cumode") target = withCuMode(target, isOn);
}

std::string_view takeUpTo(std::string_view& list, char separator) {
  const std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(list.size(), item.size() + 1));
  return item;
}
}  // namespace

Target findTarget(std::string_view cpu, std::string_view features) {
  Target target = chipNamed(takeUpTo(cpu, ':'));
  while (!cpu.empty()) {
    const std::string_view item = takeUpTo(cpu, ':');
    const std::string_view feature = item.substr(0, item.size() - 1);
    if ((feature != "xnack" && feature != "sramecc") || (item.back() != '+' && item.back() != '-'))
      fail("'{}' is no part of a target ID; expected 'xnack' or 'sramecc', then '+' or '-'", item);
    applyFeature(target, feature, item.back() == '+');
  }
  while (!features.empty()) {
    const std::string_view item = takeUpTo(features, ',');
    if (item.empty()) continue;
    const bool isSigned = item[0] == '+' || item[0] == '-';
    applyFeature(target, item.substr(isSigned), item[0] != '-');
  }
  return target;
}

std::span<const Target> allTargets() { return kTargets; }

Target withWaveSize(const Target& target, unsigned waveSize) {
  if (waveSize == target.waveSize) return target;
  if (!target.hasWave32 || (waveSize != 32 && waveSize != 64))
    fail("{} does not have waves of {} lanes", target.name, waveSize);
  Target resized = target;
  resized.waveSize = uint8_t(waveSize);
  resized.vgprsPerSimd = uint16_t(target.vgprsPerSimd * target.waveSize / waveSize);
  resized.vgprGranule = uint8_t(target.vgprGranule * target.waveSize / waveSize);
  resized.hasDualIssue = waveSize == 32;
  return resized;
}

Target withCuMode(const Target& target, bool cuMode) {
  if (!target.hasWave32) return target;
  Target moved = target;
  moved.cuMode = cuMode;
  moved.simdsPerCu = cuMode ? 2 : 4;
  moved.ldsBytesPerCu = cuMode ? 65536 : 131072;
  return moved;
}

std::string targetId(const Target& target) {
  std::string id(target.name);
  if (target.sramecc >= Setting::Off) id += target.sramecc == Setting::On ? ":sramecc+" : ":sramecc-";
  if (target.xnack >= Setting::Off) id += target.xnack == Setting::On ? ":xnack+" : ":xnack-";
  return id;
}
}  // namespace swell
