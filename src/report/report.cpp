// Gathers the facts as JSON, which page/report.js lays out. Nothing from the input is ever part of the markup.
#include "report/report.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "report/listing.h"
#include "report/pressure.h"
#include "sim/sanitize/findings_json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"

namespace swell::report {
/// page/report.html with its style and scripts, which the build turns into a string.
extern const std::string_view kPage;

namespace {
constexpr std::string_view kDataMarker = "{{data}}";
constexpr uint32_t kContextLines = 6;
constexpr size_t kLongestSourceLine = 400;

/// Without '<', a string cannot end the element that holds the JSON.
std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    const auto code = static_cast<uint8_t>(letter);
    if (code < ' ' || letter == '"' || letter == '\\' || letter == '<' || letter == '>' || letter == '&') {
      append(out, "\\u00{:x}{:x}", code >> 4, code & 15);
    } else {
      out += letter;
    }
  }
  return out + '"';
}

/// A JSON list of what `describe` gives for each item.
template <class Items, class Describe>
std::string listOf(const Items& items, Describe describe) {
  std::string out = "[";
  for (const auto& item : items) (out += out.size() > 1 ? "," : "") += describe(item);
  return out + ']';
}

template <class Numbers>
std::string listOf(const Numbers& numbers) {
  return listOf(numbers, [](auto number) { return format("{}", number); });
}

std::string_view nameOf(Unit unit) {
  switch (unit) {
    case Unit::ScalarAlu: return "scalar";
    case Unit::Control: return "control";
    case Unit::ScalarMemory: return "smem";
    case Unit::VectorAlu: return "vector";
    case Unit::Matrix: return "matrix";
    case Unit::Lds: return "lds";
    default: return "vmem";
  }
}

class ReportData {
 public:
  void add(const ProfiledCode& profiled) {
    object_ = readCodeObject(profiled.code);
    std::map<uint64_t, unsigned> waveSizes;
    for (const sim::LaunchRecord& launch : profiled.launches) {
      launches_.push_back(describe(launch));
      for (const sim::InstructionProfile& row : launch.statistics.profile)
        waveSizes.emplace(row.address, launch.statistics.waveSize);
    }
    std::vector<uint64_t> executed;
    for (const auto& entry : waveSizes) executed.push_back(entry.first);
    uint64_t listedUpTo = 0;
    for (const auto& [address, waveSize] : waveSizes) {
      if (address < listedUpTo) continue;
      const Listing listing = listFunctionAt(object_, withWaveSize(object_.target, waveSize), address, executed);
      functions_.push_back(describe(listing));
      listedUpTo = listing.endAddress;
    }
    for (const sim::Finding& finding : profiled.findings)
      findings_.push_back(format(R"({{"code":{},"finding":{}}})", codeIndex_, sim::toJson(finding)));
    files_.insert(files_.end(), object_.lines.files.begin(), object_.lines.files.end());
    ++codeIndex_;
  }

  std::string toJson(std::string_view title, const SourceReader& readSource) const {
    std::vector<std::string_view> causes;
    for (unsigned cause = 0; cause < sim::kStallCauses; ++cause)
      causes.push_back(nameOf(static_cast<sim::Stall>(cause)));
    return format(R"({{"title":{},"target":{},"causes":{},"launches":{},"functions":{},"findings":{},"files":{}}})",
                  quoted(title), quoted(object_.target.name), listOf(causes, quoted), listOf(launches_),
                  listOf(functions_), listOf(findings_),
                  listOf(usedLines_, [&](auto& file) { return describeFile(file.first, file.second, readSource); }));
  }

 private:
  std::string describe(const sim::LaunchRecord& launch) const {
    const sim::Statistics& counts = launch.statistics;
    std::string out = format(R"({{"kernel":{},"grid":{},"block":{},"instructions":{},"waves":{},"waveSize":{})",
                             quoted(launch.kernel), listOf(launch.grid), listOf(launch.block), counts.instructions,
                             counts.waves, counts.waveSize);
    if (counts.cycles) append(out, R"(,"cycles":{})", *counts.cycles);
    if (counts.chip)
      append(out, R"(,"residentWaves":{},"stalls":{},"isSample":{},"chip":{})", counts.residentWaves,
             listOf(counts.stalls), counts.isSample, sim::toJson(*counts.chip));
    if (const LoadedKernel* const kernel = object_.findKernel(launch.kernel))
      append(out, R"(,"vgprs":{},"sgprs":{},"scratchBytes":{})", kernel->vgprs, kernel->sgprs, kernel->scratchBytes);
    const std::string profile = listOf(counts.profile, [](const sim::InstructionProfile& row) {
      std::span<const uint64_t> stalls = row.stalls;
      while (!stalls.empty() && !stalls.back()) stalls = stalls.first(stalls.size() - 1);
      return format("[{},{},{},{},{}]", row.address, row.executions, row.activeLanes, row.jumps, listOf(stalls));
    });
    append(out, R"(,"code":{},"repeats":{},"ldsBytes":{},"profile":{}}})", codeIndex_, launch.repeats, counts.ldsBytes,
           profile);
    return out;
  }

  std::string describe(const Listing& listing) {
    const std::vector<Pressure> pressure = measurePressure(listing);
    const std::string insts = listOf(listing.insts, [&](const ListedInst& inst) {
      const LineRow* const place = object_.lines.find(inst.address);
      const size_t file = place ? files_.size() + place->file : 0;
      if (place) usedLines_[file].push_back(place->line);
      const Pressure live = pressure[static_cast<size_t>(&inst - listing.insts.data())];
      return format("\n[{},{},{},{},{},{},{}]", inst.address, quoted(inst.text), quoted(nameOf(inst.unit)), file,
                    place ? place->line : 0, live.vector, live.scalar);
    });
    const std::string blocks = listOf(listing.blocks, [](const ListedBlock& block) {
      return format("[{},{},{},{}]", block.first, block.end, block.branchTarget, unsigned{block.fallsThrough});
    });
    return format(R"({{"code":{},"name":{},"insts":{},"blocks":{}}})", codeIndex_, quoted(listing.name), insts, blocks);
  }

  /// The page holds only the lines near those that have code, not the whole of each header.
  std::string describeFile(size_t file, std::vector<uint32_t> used, const SourceReader& readSource) const {
    const std::string& path = files_[file];
    const std::optional<std::string> text = readSource ? readSource(path) : std::nullopt;
    std::ranges::sort(used);
    std::string_view rest = text ? std::string_view(*text) : std::string_view();
    if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
    std::string lines;
    for (uint32_t number = 1; !rest.empty(); ++number) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      const auto nearest = std::ranges::lower_bound(used, number - std::min(number, kContextLines));
      if (nearest == used.end() || *nearest > number + kContextLines) continue;
      if (line.ends_with('\r')) line.remove_suffix(1);
      append(lines, "{}\n[{},{}]", lines.empty() ? "" : ",", number, quoted(line.substr(0, kLongestSourceLine)));
    }
    return format(R"({{"id":{},"path":{},"lines":[{}]}})", file, quoted(path), lines);
  }

  // The code that is being added.
  CodeObject object_;
  size_t codeIndex_ = 0;

  std::vector<std::string> launches_, functions_, findings_;  ///< as JSON
  std::vector<std::string> files_;                     ///< of the code that has been added, one table after another
  std::map<size_t, std::vector<uint32_t>> usedLines_;  ///< by file
};
}  // namespace

std::optional<std::string> readSourceFile(const std::string& path) {
  if (!isRegularFile(path) || ::access(path.c_str(), R_OK) != 0) return std::nullopt;
  return readFile(path);
}

std::string renderReport(std::span<const ProfiledCode> codes, std::string_view title, const SourceReader& readSource) {
  const auto lacksProfile = [](const sim::LaunchRecord& launch) { return launch.statistics.profile.empty(); };
  ReportData data;
  for (const ProfiledCode& profiled : codes) {
    if (isR600Object(profiled.code)) fail("there are no reports for the R600 family; --trace shows what a wave does");
    if (profiled.launches.empty() || std::ranges::any_of(profiled.launches, lacksProfile))
      fail("a report needs launches that have run with a profile");
    data.add(profiled);
  }
  std::string page(kPage);
  return page.replace(page.find(kDataMarker), kDataMarker.size(), data.toJson(title, readSource));
}
}  // namespace swell::report
