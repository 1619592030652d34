#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <ctime>
#include <utility>

#include "cli/commands.h"
#include "sim/files/launch_file.h"
#include "sim/files/statistics_file.h"
#include "sim/simulate.h"
#include "support/files.h"

namespace swell {
namespace {
struct RunSettings {
  std::string codePath, launchPath, outFolder = ".", statisticsPath;
  sim::Options options;
};

template <class Number>
Number parseNumber(std::string_view flag, std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) fail("{} needs a number, not '{}'", flag, text);
  return number;
}

/// Returns false for a flag that it does not know. `value` takes the flag's value from the command line.
template <class TakeValue>
bool applyFlag(RunSettings& settings, std::string_view flag, TakeValue value) {
  sim::Options& options = settings.options;
  if (flag == "--out") {
    settings.outFolder = value();
  } else if (flag == "--stats") {
    settings.statisticsPath = value();
    options.modelsTime = true;
  } else if (flag == "--max-instructions") {
    options.instructionLimit = parseNumber<uint64_t>(flag, value());
  } else if (flag == "--shuffle") {
    options.shuffleSeed = parseNumber<uint64_t>(flag, value());
  } else if (flag == "--memory-latency") {
    options.memoryLatencyScale = parseNumber<double>(flag, value());
  } else if (flag == "--trace-wave") {
    options.tracedWave = parseNumber<uint64_t>(flag, value());
  } else if (flag == "-j") {
    options.threads = parseNumber<unsigned>(flag, value());
  } else if (flag == "--trace") {
    options.tracedWave = options.tracedWave.value_or(0);
  } else if (flag == "--profile") {
    options.profiles = true;
  } else {
    return false;
  }
  return true;
}

RunSettings parseSettings(Arguments words) {
  RunSettings settings;
  settings.options.threads = 0;
  std::vector<std::string> paths;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (!word.starts_with('-') || word == "-") {
      paths.emplace_back(word);
      continue;
    }
    const std::string_view flag = word.substr(0, word.starts_with("-j") ? 2 : word.find('='));
    std::string_view rest = word.substr(flag.size());
    const auto value = [&]() -> std::string_view {
      const std::string_view joined = std::exchange(rest, {});
      if (!joined.empty()) return joined.substr(joined.starts_with('='));
      if (++index == words.size()) fail("{} needs a value", flag);
      return words[index];
    };
    if (!applyFlag(settings, flag, value)) fail("'swell run' has no flag '{}'", flag);
    if (!rest.empty()) fail("{} takes no value", flag);
  }
  if (paths.size() != 2)
    fail("'swell run' needs a code object and a launch file: swell run CODE LAUNCH.json --out DIR");
  if (settings.options.profiles && settings.statisticsPath.empty()) fail("--profile needs --stats FILE to write to");
  if (settings.outFolder.empty()) fail("--out needs the name of a folder");
  settings.codePath = paths[0];
  settings.launchPath = paths[1];
  return settings;
}

class FilesBeside : public sim::FileSource {
 public:
  explicit FilesBeside(const std::string& path)
      : folder_(path.find('/') == path.npos ? "./" : path.substr(0, path.rfind('/') + 1)) {}
  std::string read(const std::string& name) override { return readFile(name.starts_with('/') ? name : folder_ + name); }

 private:
  std::string folder_;
};

class Terminal : public sim::Observer {
 public:
  ~Terminal() override { clearProgress(); }

  void print(std::string_view text, bool isError) override {
    clearProgress();
    if (isError) std::fflush(stdout);
    std::fwrite(text.data(), 1, text.size(), isError ? stderr : stdout);
  }
  void trace(std::string_view line) override { print(format("{}\n", line), false); }
  bool progress(uint64_t done, uint64_t all) override {
    if (!isInteractive_ || std::time(nullptr) < nextReport_) return true;
    nextReport_ = std::time(nullptr) + 1;
    std::fputs(format("\r{} of {} workgroups done\x1b[K", done, all).c_str(), stderr);
    showsProgress_ = true;
    return true;
  }

 private:
  void clearProgress() {
    if (std::exchange(showsProgress_, false)) std::fputs("\r\x1b[K", stderr);
  }

  bool isInteractive_ = isatty(STDERR_FILENO), showsProgress_ = false;
  std::time_t nextReport_ = std::time(nullptr) + 2;
};

void writeCreatingFolders(const std::string& path, std::string_view bytes) {
  // A folder that cannot be made shows as the failure to write the file.
  for (size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1))
    mkdir(path.substr(0, slash).c_str(), 0777);
  writeFile(path, bytes);
}

/// Saves the arrays that ask for it, and adds an Error for each expectation that is not met.
void finishLaunch(const sim::LoadedLaunch& loaded, const sim::Json& place, const RunSettings& settings,
                  std::vector<Error>& mismatches) {
  for (const sim::LaunchArray& entry : loaded.arrays) {
    if (!entry.saveAs.empty())
      writeCreatingFolders(format("{}/{}", settings.outFolder, entry.saveAs), toNpy(entry.array));
    if (!entry.expected) continue;
    if (const auto difference = describeDifference(entry.array.bytes, *entry.expected, entry.tolerance))
      mismatches.push_back(
          {.message = format("{}: {}", entry.role, *difference),
           .file = displayName(settings.launchPath),
           .function = format("{} '{}'", loaded.launch.isShader ? "shader" : "kernel", loaded.launch.kernel),
           .line = place.line,
           .column = place.column});
  }
}

sim::Statistics runLaunch(std::string_view code, const sim::Launch& launch, const sim::Json& place,
                          const RunSettings& settings) {
  Terminal terminal;
  sim::Options options = settings.options;
  options.observer = &terminal;
  try {
    return sim::simulate(code, launch, options);
  } catch (Error& error) {
    std::fflush(stdout);
    error.file = displayName(settings.codePath);
    if (!error.function.empty())
      error.notes.push_back(format("the launch is at {}:{}", displayName(settings.launchPath), place.line));
    throw;
  }
}
}  // namespace

int runCommand(Arguments arguments) {
  const RunSettings settings = parseSettings(arguments);
  const std::string code = readFile(settings.codePath), launchName = displayName(settings.launchPath);
  const auto launches = blamingFile(launchName, [&] { return sim::splitLaunchFile(readFile(settings.launchPath)); });
  FilesBeside files(settings.launchPath);
  std::vector<sim::Statistics> statistics;
  std::vector<Error> mismatches;
  for (const sim::Json& json : launches) {
    const sim::LoadedLaunch loaded = blamingFile(launchName, [&] { return sim::loadLaunch(json, files); });
    statistics.push_back(runLaunch(code, loaded.launch, json, settings));
    finishLaunch(loaded, json, settings, mismatches);
  }
  std::fflush(stdout);
  if (!settings.statisticsPath.empty()) writeCreatingFolders(settings.statisticsPath, sim::toJson(statistics));
  for (const Error& mismatch : mismatches) std::fputs(mismatch.render().c_str(), stderr);
  return mismatches.empty() ? 0 : 1;
}
}  // namespace swell
