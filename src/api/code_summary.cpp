#include "api/code_summary.h"

#include <algorithm>

#include "object/r600/object_file.h"
#include "support/error.h"
#include "support/suggest.h"
#include "target/occupancy.h"

namespace swell {
namespace {
Occupancy findOccupancy(const LoadedKernel& kernel, const Target& target, const InfoOptions& options) {
  const uint32_t* const required = kernel.requiredWorkgroupSize;
  const unsigned usual = required[0] ? required[0] * required[1] * required[2] : kernel.maxWorkgroupSize;
  const unsigned size = options.workgroupSize ? options.workgroupSize : usual;
  const uint64_t ldsBytes = uint64_t{kernel.ldsBytes} + options.dynamicLdsBytes;
  const auto refuse = [&](const std::string& message) {
    throw Error{.message = message, .function = format("kernel '{}'", kernel.name)};
  };
  if (required[0] ? size != usual : size > usual)
    refuse(format("a workgroup has {} {} work-items, not {}", required[0] ? "exactly" : "at most", usual, size));
  if (size > 1024) refuse(format("a workgroup cannot have {} work-items", size));
  if (ldsBytes > target.maxLdsBytes)
    refuse(format("needs {} bytes of LDS, but {} has {}", ldsBytes, target.name, target.maxLdsBytes));

  Occupancy occupancy{.waves = target.maxWavesPerSimd, .workgroupSize = size};
  // The descriptor may take more than the code uses, to hold the number of waves down.
  const unsigned allocatedVgprs = std::max(kernel.vgprs, kernel.descriptor.vgprs(target));
  // The first of equal limits gets the blame, and that for LDS includes that for the workgroup's size.
  occupancy.limits = {{"vgprs", wavesForVgprs(target, allocatedVgprs)},
                      {"sgprs", wavesForSgprs(target, kernel.sgprs)},
                      {"workgroup_size", wavesForLds(target, 0, size)},
                      {"lds", wavesForLds(target, unsigned(ldsBytes), size)}};
  for (const OccupancyLimit& limit : occupancy.limits)
    if (limit.waves < occupancy.waves) occupancy.waves = limit.waves, occupancy.limitedBy = limit.resource;
  const auto binding = std::ranges::count(occupancy.limits, occupancy.waves, &OccupancyLimit::waves);
  if (occupancy.limitedBy == "vgprs" && binding == 1)
    occupancy.vgprsForMore = maxVgprsForWaves(target, occupancy.waves + 1);
  if (wavesForVgprs(target, allocatedVgprs) < minWavesForWorkgroup(target, size)) {
    occupancy.waves = 0;
    occupancy.limitedBy = "vgprs";
    occupancy.vgprsForMore = maxVgprsForWaves(target, minWavesForWorkgroup(target, size));
  }
  return occupancy;
}

CodeSummary summariseR600(std::string_view code) {
  CodeSummary summary{.target = findTarget("cypress")};
  for (const r600::TextSymbol& symbol : r600::readObjectFile(code).symbols) {
    if (!symbol.isKernel) continue;
    const LoadedKernel facts{.name = symbol.name,
                             .codeBytes = symbol.sizeBytes,
                             .ldsBytes = 4 * symbol.config.ldsDwords,
                             .vgprs = symbol.config.registers,
                             .maxWorkgroupSize = 256};
    summary.entries.push_back({.facts = facts, .listsArguments = false, .stackEntries = symbol.config.stackEntries});
  }
  return summary;
}

CodeSummary summariseGcn(const CodeObject& object) {
  CodeSummary summary{object.target, object.version};
  for (LoadedKernel kernel : object.kernels) {
    std::erase_if(kernel.arguments, [](const ArgumentMetadata& argument) { return argument.isHidden(); });
    summary.entries.push_back({.facts = std::move(kernel)});
  }
  for (const LoadedShader& shader : object.shaders) {
    const uint32_t waveSize = shader.waveSize ? shader.waveSize : object.target.waveSize;
    const LoadedKernel facts{.name = shader.name,
                             .codeBytes = shader.codeBytes,
                             .ldsBytes = shader.ldsBytes,
                             .scratchBytes = shader.scratchBytes,
                             .sgprs = shader.sgprs,
                             .vgprs = shader.vgprs,
                             .waveSize = waveSize,
                             .maxWorkgroupSize = waveSize};
    summary.entries.push_back({.facts = facts, .isShader = true, .listsArguments = false});
  }
  return summary;
}

void keepOnly(const std::string& name, std::vector<EntrySummary>& entries) {
  std::vector<std::string_view> names;
  for (const EntrySummary& entry : entries) names.emplace_back(entry.facts.name);
  if (!std::ranges::count(names, name)) fail("there is no kernel '{}'{}", name, suggestionFor(name, names));
  std::erase_if(entries, [&](const EntrySummary& entry) { return entry.facts.name != name; });
}
}  // namespace

CodeSummary summarise(std::string_view code, const InfoOptions& options) {
  CodeSummary summary = isR600Object(code) ? summariseR600(code) : summariseGcn(readCodeObject(code));
  if (!options.kernel.empty()) keepOnly(options.kernel, summary.entries);
  if (summary.target.isR600()) return summary;
  for (EntrySummary& entry : summary.entries) {
    const Target sized = withWaveSize(summary.target, entry.facts.waveSize);
    entry.occupancy = findOccupancy(
        entry.facts, entry.isShader ? sized : withCuMode(sized, !entry.facts.descriptor.wgpMode), options);
  }
  return summary;
}
}  // namespace swell
