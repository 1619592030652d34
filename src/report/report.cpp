// Gathers the facts as JSON, which page/report.js lays out. Nothing from the input is ever part of the markup.
#include "report/report.h"

#include <algorithm>
#include <map>

#include "report/listing.h"
#include "report/pressure.h"
#include "support/error.h"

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
  ReportData(const CodeObject& object, std::span<const ProfiledLaunch> launches)
      : object_(object), launches_(launches) {
    std::map<uint64_t, unsigned> waveSizes;
    for (const ProfiledLaunch& launch : launches)
      for (const sim::InstructionProfile& row : launch.statistics.profile)
        waveSizes.emplace(row.address, launch.statistics.waveSize);
    std::vector<uint64_t> executed;
    for (const auto& entry : waveSizes) executed.push_back(entry.first);
    for (const auto& [address, waveSize] : waveSizes)
      if (listings_.empty() || address >= listings_.back().endAddress)
        listings_.push_back(listFunctionAt(object, withWaveSize(object.target, waveSize), address, executed));
  }

  std::string toJson(std::string_view title, const SourceReader& readSource) {
    std::vector<std::string_view> causes;
    for (unsigned cause = 0; cause < sim::kStallCauses; ++cause)
      causes.push_back(nameOf(static_cast<sim::Stall>(cause)));
    const std::string functions = listOf(listings_, [&](const Listing& listing) { return describe(listing); });
    return format(R"({{"title":{},"target":{},"causes":{},"launches":{},"functions":{},"files":{}}})", quoted(title),
                  quoted(object_.target.name), listOf(causes, quoted),
                  listOf(launches_, [&](const ProfiledLaunch& launch) { return describe(launch); }), functions,
                  listOf(usedLines_, [&](auto& file) { return describeFile(file.first, file.second, readSource); }));
  }

 private:
  std::string describe(const ProfiledLaunch& launch) const {
    const sim::Statistics& counts = launch.statistics;
    std::string out = format(R"({{"kernel":{},"grid":{},"block":{},"instructions":{},"waves":{},"waveSize":{})",
                             quoted(launch.kernel), listOf(launch.grid), listOf(launch.block), counts.instructions,
                             counts.waves, counts.waveSize);
    if (counts.cycles)
      append(out, R"(,"cycles":{},"residentWaves":{},"stalls":{})", *counts.cycles, counts.residentWaves,
             listOf(counts.stalls));
    if (const LoadedKernel* const kernel = object_.findKernel(launch.kernel))
      append(out, R"(,"vgprs":{},"sgprs":{},"scratchBytes":{})", kernel->vgprs, kernel->sgprs, kernel->scratchBytes);
    const std::string profile = listOf(counts.profile, [](const sim::InstructionProfile& row) {
      std::span<const uint64_t> stalls = row.stalls;
      while (!stalls.empty() && !stalls.back()) stalls = stalls.first(stalls.size() - 1);
      return format("[{},{},{},{},{}]", row.address, row.executions, row.activeLanes, row.jumps, listOf(stalls));
    });
    append(out, R"(,"ldsBytes":{},"profile":{}}})", counts.ldsBytes, profile);
    return out;
  }

  std::string describe(const Listing& listing) {
    const std::vector<Pressure> pressure = measurePressure(listing);
    const std::string insts = listOf(listing.insts, [&](const ListedInst& inst) {
      const LineRow* const place = object_.lines.find(inst.address);
      if (place) usedLines_[place->file].push_back(place->line);
      const Pressure live = pressure[static_cast<size_t>(&inst - listing.insts.data())];
      return format("\n[{},{},{},{},{},{},{}]", inst.address, quoted(inst.text), quoted(nameOf(inst.unit)),
                    place ? place->file : 0, place ? place->line : 0, live.vector, live.scalar);
    });
    const std::string blocks = listOf(listing.blocks, [](const ListedBlock& block) {
      return format("[{},{},{},{}]", block.first, block.end, block.branchTarget, unsigned{block.fallsThrough});
    });
    return format(R"({{"name":{},"insts":{},"blocks":{}}})", quoted(listing.name), insts, blocks);
  }

  /// The page holds only the lines near those that have code, not the whole of each header.
  std::string describeFile(uint32_t file, std::vector<uint32_t> used, const SourceReader& readSource) const {
    const std::string& path = object_.lines.files[file];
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

  const CodeObject& object_;
  std::span<const ProfiledLaunch> launches_;
  std::vector<Listing> listings_;
  std::map<uint32_t, std::vector<uint32_t>> usedLines_;  ///< by file
};
}  // namespace

std::string renderReport(std::string_view code, std::string_view title, std::span<const ProfiledLaunch> launches,
                         const SourceReader& readSource) {
  if (isR600Object(code)) fail("there are no reports for the R600 family; --trace shows what a wave does");
  if (launches.empty() || std::ranges::any_of(launches, [](auto& launch) { return launch.statistics.profile.empty(); }))
    fail("a report needs launches that have run with a profile");
  const CodeObject object = readCodeObject(code);
  std::string page(kPage);
  return page.replace(page.find(kDataMarker), kDataMarker.size(),
                      ReportData(object, launches).toJson(title, readSource));
}
}  // namespace swell::report
