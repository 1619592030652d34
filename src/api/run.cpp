#include "api/run.h"

#include <algorithm>

#include "api/build.h"
#include "api/c_arguments.h"
#include "api/findings.h"
#include "api/relay.h"
#include "frontend/front_end.h"
#include "launch/launch_file.h"
#include "launch/launcher.h"
#include "launch/statistics_file.h"
#include "report/report.h"
#include "support/files.h"
#include "support/folders.h"

namespace swell {
namespace {
std::span<uint8_t> bytesAt(void* data, size_t size, std::string_view what) {
  if (!data && size) fail("{} has {} bytes, but its data is NULL", what, size);
  return {static_cast<uint8_t*>(data), size};
}

sim::Argument convertArgument(const swell_argument& given, size_t index) {
  using Kind = sim::Argument::Kind;
  const std::string what = format("argument {}", index);
  switch (given.kind) {
    case SWELL_NULL: return {};
    case SWELL_VALUE:
      return {.kind = Kind::Value,
              .bytes = bytesAt(given.data, given.size, what),
              .elementBytes = given.element_size ? given.element_size : static_cast<uint32_t>(given.size)};
    case SWELL_BUFFER:
      return {.kind = Kind::Buffer, .bytes = bytesAt(given.data, given.size, what), .offsetBytes = given.offset};
    case SWELL_LOCAL:
      if (given.size > UINT32_MAX) fail("{} asks for {} bytes of LDS", what, given.size);
      return {.kind = Kind::Local, .localBytes = static_cast<uint32_t>(given.size)};
    default: fail("{} has the unknown kind {}", what, given.kind);
  }
}

sim::Launch convertLaunch(const swell_launch* pointer) {
  if (!pointer) fail("the launch is NULL");
  const swell_launch given =
      readVersioned(*pointer, "swell_launch", offsetof(swell_launch, host_memory_count) + sizeof(size_t));
  if (!given.kernel) fail("the launch names no kernel");
  if (given.dimensions < 1 || given.dimensions > 3)
    fail("a launch has one to three dimensions, not {}", given.dimensions);
  if ((given.argument_count && !given.arguments) || (given.host_memory_count && !given.host_memory))
    fail("a list of the launch is NULL, but its count is not 0");
  sim::Launch launch{.packet = {.kernel = given.kernel, .dimensions = static_cast<uint8_t>(given.dimensions)}};
  std::copy_n(given.grid, given.dimensions, launch.packet.grid.begin());
  std::copy_n(given.block, given.dimensions, launch.packet.block.begin());
  std::copy_n(given.offset, given.dimensions, launch.packet.offset.begin());
  launch.packet.dynamicLdsBytes = given.lds_bytes;
  for (size_t at = 0; at < given.argument_count; ++at)
    launch.arguments.push_back(convertArgument(given.arguments[at], at));
  for (const swell_memory& range : std::span(given.host_memory, given.host_memory_count))
    launch.hostMemory.push_back(bytesAt(range.data, range.size, "a range of host memory"));
  return launch;
}

/// The launches of one call, on one code object.
class Runner {
 public:
  Runner(const Input& input, const Request& request, const swell_listener* listener, Result& result)
      : input_(input),
        request_(request),
        options_(request.simulator),
        relay_(listener, result),
        result_(result),
        code_(codeToRunFrom(input, request, result)) {
    options_.observer = &relay_;
    options_.findings = &findings_;
    if (request.makesReport) options_.profiles = options_.modelsTime = true;
    relay_.flushLog();
  }

  void run(const sim::Launch& launch) {
    if (!launcher_) launcher_.emplace(code_);
    const sim::Packet& packet = launch.packet;
    try {
      launches_.push_back({packet.kernel, packet.grid, packet.block, launcher_->run(launch, options_)});
    } catch (const Error&) {
      reportFindings();
      throw;
    }
  }

  bool ranOnlySample() const { return launches_.back().statistics.isSample; }

  /// `verdict` is about the launch that ran last.
  void summarise(const sim::Launch& launch, std::string_view verdict) {
    const sim::Statistics& counts = launches_.back().statistics;
    std::string& summary = result_.parts[SWELL_SUMMARY];
    append(summary, "{}: {} wave{}, {} instructions", launch.packet.kernel, counts.waves, counts.waves == 1 ? "" : "s",
           counts.instructions);
    if (counts.cycles) append(summary, ", {} modelled cycles", *counts.cycles);
    append(summary, "{}\n", verdict);
    if (const std::optional<sim::ChipTime>& chip = counts.chip)
      append(summary, "  {:.1f} modelled microseconds on the whole {}; bound: {}\n", chip->microseconds,
             chip->card.data(), nameOf(chip->bound));
  }

  void finish() {
    reportFindings();
    if (request_.makesReport) {
      const report::ProfiledCode profiled{code_, launches_, findings_.all()};
      result_.parts[SWELL_REPORT] =
          report::renderReport({&profiled, 1}, input_.name, [&](const std::string& path) { return readSource(path); });
    }
    std::vector<sim::Statistics> statistics;
    for (sim::LaunchRecord& launch : launches_) {
      if (!request_.simulator.profiles) launch.statistics.profile.clear();
      statistics.push_back(std::move(launch.statistics));
    }
    result_.parts[SWELL_OUTPUT] = sim::toJson(statistics);
  }

 private:
  void reportFindings() {
    if (options_.checks.any()) addFindings(findings_, input_.name, result_);
  }

  /// A file of the line table: the input itself, or where the table says, or beside the input.
  std::optional<std::string> readSource(const std::string& path) const {
    const std::string_view name = std::string_view(input_.name).substr(input_.name.starts_with("./") ? 2 : 0);
    if (languageOf(name, request_.source) != Language::Ir && (path == name || path.ends_with(format("/{}", name))))
      return std::string(input_.bytes);
    if (std::optional<std::string> text = report::readSourceFile(path)) return text;
    return report::readSourceFile(folderOf(input_.name) + path.substr(path.rfind('/') + 1));
  }

  const Input& input_;
  const Request& request_;
  sim::Options options_;
  Relay relay_;
  Result& result_;
  std::string code_;
  std::optional<sim::Launcher> launcher_;
  std::vector<sim::LaunchRecord> launches_;
  sim::Findings findings_;
};

class FilesBeside : public sim::FileSource {
 public:
  explicit FilesBeside(const std::string& path) : folder_(folderOf(path)) {}
  std::string read(const std::string& name) override { return readFile(name.starts_with('/') ? name : folder_ + name); }

 private:
  std::string folder_;
};

/// Saves the arrays that ask for it, and adds an error for each expectation that is not met. Returns the verdict.
std::string saveAndCompare(const sim::LoadedLaunch& loaded, const Error& place, const Request& request,
                           Result& result) {
  unsigned checked = 0, right = 0;
  for (const sim::LaunchArray& entry : loaded.arrays) {
    if (!entry.saveAs.empty())
      writeCreatingFolders(format("{}/{}", request.outFolder, entry.saveAs), toNpy(entry.array));
    if (!entry.expected) continue;
    ++checked;
    if (const auto difference = describeDifference(entry.array.bytes, *entry.expected, entry.tolerance)) {
      Error mismatch = place;
      mismatch.message = format("{}: {}", entry.role, *difference);
      result.add(std::move(mismatch));
    } else {
      ++right;
    }
  }
  return checked ? format("; {} of {} array{} as expected", right, checked, checked == 1 ? "" : "s") : "";
}
}  // namespace

std::string codeToRunFrom(const Input& input, const Request& request, Result& result) {
  Request compiling = request;
  std::vector<std::string>& flags = compiling.source.clangFlags;
  if (request.makesReport) flags.insert(flags.begin(), "-gline-tables-only");
  return codeObjectFrom(input, compiling, result);
}

void runLaunch(const Input& input, const Request& request, const swell_launch* launch, const swell_listener* listener,
               Result& result) {
  const sim::Launch converted = convertLaunch(launch);
  Runner runner(input, request, listener, result);
  runner.run(converted);
  runner.summarise(converted, "");
  runner.finish();
}

void runLaunchFile(const Input& input, const Request& request, const std::string& path, const swell_listener* listener,
                   Result& result) {
  const std::string launchName = displayName(path);
  const auto launches = blamingFile(launchName, [&] { return sim::splitLaunchFile(readFile(path)); });
  Runner runner(input, request, listener, result);
  FilesBeside files(path);
  for (const sim::Json& json : launches) {
    const sim::LoadedLaunch loaded = blamingFile(launchName, [&] { return sim::loadLaunch(json, files); });
    try {
      runner.run(loaded.launch);
    } catch (Error& error) {
      if (!error.function.empty()) error.notes.push_back(format("the launch is at {}:{}", launchName, json.line));
      throw;
    }
    if (runner.ranOnlySample()) {
      runner.summarise(loaded.launch, "; only a sample ran, so no array is saved or compared");
      continue;
    }
    const Error place{
        .file = launchName, .function = loaded.launch.packet.describeEntry(), .line = json.line, .column = json.column};
    runner.summarise(loaded.launch, saveAndCompare(loaded, place, request, result));
  }
  runner.finish();
}
}  // namespace swell
