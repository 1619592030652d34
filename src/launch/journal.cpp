#include "launch/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <sstream>

#include "launch/read_finding.h"
#include "object/bytes.h"
#include "sim/sanitize/findings_json.h"
#include "sim/sanitize/reporter.h"
#include "support/files.h"
#include "support/folders.h"

namespace swell::sim {
namespace {
constexpr std::string_view kLaunchesFile = "launches", kFaultsFile = "faults";
constexpr std::string_view kFindingsFile = "findings", kAllocationsFile = "allocations";

/// The kernel's name and the rows of the profile follow it.
struct EntryHeader {
  uint64_t codeHash, nameBytes, profileRows;
  std::array<uint32_t, 3> grid, block;
  uint64_t instructions, waves, cycles;
  uint32_t waveSize, ldsBytes;
  uint64_t residentWaves;
  Stalls stalls;
  ChipTime chip;
};

/// The name follows it. One without a name is a release.
struct AllocationHeader {
  uint64_t process, address, sizeBytes, nameBytes;
};

std::string codePath(const std::string& folder, uint64_t hash) { return format("{}/{:x}.co", folder, hash); }

std::string readIfThere(const std::string& path) { return isRegularFile(path) ? readFile(path) : ""; }

JournalEntry readEntry(ByteReader& reader, const std::string& folder) {
  const auto header = reader.read<EntryHeader>();
  LaunchRecord launch{.kernel = std::string(reader.take(header.nameBytes)),
                      .grid = header.grid,
                      .block = header.block,
                      .statistics = {.instructions = header.instructions,
                                     .waves = header.waves,
                                     .waveSize = header.waveSize,
                                     .ldsBytes = header.ldsBytes,
                                     .cycles = header.cycles,
                                     .chip = header.chip,
                                     .stalls = header.stalls,
                                     .residentWaves = static_cast<uint32_t>(header.residentWaves)}};
  for (uint64_t row = 0; row < header.profileRows; ++row)
    launch.statistics.profile.push_back(reader.read<InstructionProfile>());
  return {std::move(launch), codePath(folder, header.codeHash)};
}

std::vector<Finding> findLeaks(std::string_view allocations) {
  std::map<std::pair<uint64_t, uint64_t>, std::pair<std::string_view, uint64_t>> live;  // by process and address
  for (ByteReader reader(allocations, "the journal of allocations"); !reader.atEnd();) {
    const auto header = reader.read<AllocationHeader>();
    if (header.nameBytes) {
      live[{header.process, header.address}] = {reader.take(header.nameBytes), header.sizeBytes};
    } else {
      live.erase({header.process, header.address});
    }
  }
  struct Total {
    uint64_t count = 0, bytes = 0;
  };
  std::map<std::string_view, Total> totals;
  for (const auto& [place, allocation] : live) {
    ++totals[allocation.first].count;
    totals[allocation.first].bytes += allocation.second;
  }
  std::vector<Finding> leaks;
  leaks.reserve(totals.size());
  for (const auto& [name, total] : totals)
    leaks.push_back({.check = Check::Leak,
                     .variable = std::string(name),
                     .message = format("leak of {}: {} is never freed", countBytes(total.bytes), name),
                     .remedy = "free it before the program ends",
                     .count = total.count});
  return leaks;
}
}  // namespace

/// One write to a file that is open for appending does not mix with another.
void JournalWriter::appendTo(std::string_view name, std::string_view bytes) const {
  const std::string path = format("{}/{}", folder_, name);
  const int file = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 && errno == ENOENT) return;  // this process has outlived the program that started it
  const bool isWritten = file >= 0 && ::write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  const int cause = errno;
  if (file >= 0) ::close(file);
  if (!isWritten) throw Error{.message = format("cannot write: {}", std::strerror(cause)), .file = path};
}

void JournalWriter::addLaunch(const LaunchRecord& launch, std::string_view code) {
  const uint64_t codeHash = std::hash<std::string_view>()(code);
  if (!code.empty()) {
    const std::lock_guard lock(mutex_);
    if (codeWritten_.insert(codeHash).second) writeFile(codePath(folder_, codeHash), code);
  }
  const Statistics& counts = launch.statistics;
  std::string entry;
  appendBytes(
      entry, EntryHeader{codeHash, launch.kernel.size(), counts.profile.size(), launch.grid, launch.block,
                         counts.instructions, counts.waves, counts.cycles.value_or(0), counts.waveSize, counts.ldsBytes,
                         counts.residentWaves, counts.stalls, counts.chip.value_or(ChipTime{})});
  entry += launch.kernel;
  for (const InstructionProfile& row : counts.profile) appendBytes(entry, row);
  appendTo(kLaunchesFile, entry);
}

void JournalWriter::addFault() { appendTo(kFaultsFile, "!"); }

void JournalWriter::addFinding(const Finding& finding) { appendTo(kFindingsFile, toJson(finding) + '\n'); }

void JournalWriter::addAllocation(uint64_t address, uint64_t sizeBytes, std::string_view name) const noexcept {
  try {
    std::string entry;
    appendBytes(entry, AllocationHeader{static_cast<uint64_t>(::getpid()), address, sizeBytes, name.size()});
    appendTo(kAllocationsFile, entry += name);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a full disk costs the report of a leak, not the program its memory
  }
}

void JournalWriter::addRelease(uint64_t address) const noexcept { addAllocation(address, 0, ""); }

Journal readJournal(const std::string& folder) {
  Journal journal{.faults = readIfThere(format("{}/{}", folder, kFaultsFile)).size()};
  const std::string launches = readIfThere(format("{}/{}", folder, kLaunchesFile));
  for (ByteReader reader(launches, "the journal of launches"); !reader.atEnd();)
    journal.entries.push_back(readEntry(reader, folder));
  std::istringstream findings(readIfThere(format("{}/{}", folder, kFindingsFile)));
  for (std::string line; std::getline(findings, line);) journal.findings.add(readFinding(line));
  journal.leaks = findLeaks(readIfThere(format("{}/{}", folder, kAllocationsFile)));
  return journal;
}
}  // namespace swell::sim
