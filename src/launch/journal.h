#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "sim/sanitize/findings.h"
#include "sim/simulate.h"

// A journal is a folder in which the processes under `swell exec` tell it of their launches. Each launch is written
// as it ends, so a program that aborts loses nothing.
namespace swell::sim {
/// Any number of threads and processes may write at once.
class JournalWriter {
 public:
  explicit JournalWriter(std::string folder) : folder_(std::move(folder)) {}

  /// `code` is the code object that ran, or nothing if no report is wanted.
  void addLaunch(const LaunchRecord& launch, std::string_view code);
  void addFault();
  void addFinding(const Finding& finding);
  /// An allocation that is never released is a leak. Any other may be released too. These two throw nothing, since
  /// their callers can report nothing.
  void addAllocation(uint64_t address, uint64_t sizeBytes, std::string_view name) const noexcept;
  void addRelease(uint64_t address) const noexcept;

 private:
  void appendTo(std::string_view name, std::string_view bytes) const;

  const std::string folder_;
  std::mutex mutex_;
  std::set<uint64_t> codeWritten_;
};

struct JournalEntry {
  LaunchRecord launch;
  std::string codePath;
};

struct Journal {
  std::vector<JournalEntry> entries;  ///< in the order in which they ended
  size_t faults = 0;
  Findings findings;
  std::vector<Finding> leaks;
};
Journal readJournal(const std::string& folder);
}  // namespace swell::sim
