#include "target/target.h"

#include <vector>

#include "support/error.h"
#include "support/suggest.h"
#include "target/features.h"

namespace swell {
namespace {
const Target& chipNamed(std::string_view name) {
  for (const Target& chip : allTargets())
    if (chip.name == name) return chip;
  std::vector<std::string_view> names;
  std::string known;
  for (const Target& chip : allTargets()) {
    names.push_back(chip.name);
    append(known, "{}{}", known.empty() ? "" : ", ", chip.name);
  }
  throw Error{.message = format("unknown target '{}'{}", name, suggestionFor(name, names)),
              .notes = {"the targets are " + known}};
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

Target withWaveSize(const Target& target, unsigned waveSize) {
  if (waveSize == target.waveSize) return target;
  if (!target.hasWave32 || (waveSize != 32 && waveSize != 64))
    fail("{} does not have waves of {} lanes", target.name, waveSize);
  Target resized = target;
  resized.waveSize = uint8_t(waveSize);
  resized.vgprsPerSimd = uint16_t(target.vgprsPerSimd * target.waveSize / waveSize);
  resized.vgprGranule = uint8_t(target.vgprGranule * target.waveSize / waveSize);
  resized.hasDualIssue = waveSize == 32 && chipNamed(target.name).hasDualIssue;
  return resized;
}

Target withCuMode(const Target& target, bool cuMode) {
  if (!target.hasWgpMode) return target;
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
