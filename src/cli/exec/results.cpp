#include "cli/exec/results.h"

#include <algorithm>
#include <cstdio>

#include "launch/statistics_file.h"
#include "report/report.h"
#include "sim/sanitize/findings_json.h"
#include "support/files.h"
#include "support/folders.h"

namespace swell {
namespace {
/// Beyond this many launches, the report adds up those of each kernel, so that a browser can still open it.
constexpr size_t kMostSeparateLaunches = 200;

struct LaunchesOfCode {
  std::string path, code;
  std::vector<sim::LaunchRecord> launches;
};

void addStalls(sim::Stalls& sum, const sim::Stalls& more) {
  std::ranges::transform(sum, more, sum.begin(), std::plus());
}

/// The bound and the roof are those of the side that takes longer.
void addChipTime(sim::ChipTime& sum, const sim::ChipTime& more) {
  const double microseconds = sum.microseconds + more.microseconds;
  if (more.microseconds > sum.microseconds) {
    sum.bound = more.bound;
    sum.peakOperationsPerSecond = more.peakOperationsPerSecond;
  }
  std::ranges::transform(sum.busy, more.busy, sum.busy.begin(), [&](double first, double second) {
    return (first * sum.microseconds + second * more.microseconds) / microseconds;
  });
  sum.microseconds = microseconds;
  sum.operations += more.operations;
  sum.memoryBytes += more.memoryBytes;
  sum.workgroupsSampled += more.workgroupsSampled;
}

void addLaunch(sim::LaunchRecord& launches, const sim::LaunchRecord& launch) {
  sim::Statistics& sum = launches.statistics;
  const sim::Statistics& more = launch.statistics;
  ++launches.repeats;
  sum.instructions += more.instructions;
  sum.waves += more.waves;
  sum.cycles = sum.cycles.value_or(0) + more.cycles.value_or(0);
  if (sum.chip && more.chip) addChipTime(*sum.chip, *more.chip);
  addStalls(sum.stalls, more.stalls);
  for (const sim::InstructionProfile& counts : more.profile) {
    sim::InstructionProfile& row = sum.profileAt(counts.address);
    row.executions += counts.executions;
    row.activeLanes += counts.activeLanes;
    row.jumps += counts.jumps;
    addStalls(row.stalls, counts.stalls);
  }
}

std::vector<LaunchesOfCode> groupByCode(const sim::Journal& journal) {
  const bool addsUp = journal.entries.size() > kMostSeparateLaunches;
  std::vector<LaunchesOfCode> groups;
  for (const sim::JournalEntry& entry : journal.entries) {
    auto group = std::ranges::find(groups, entry.codePath, &LaunchesOfCode::path);
    if (group == groups.end()) group = groups.insert(group, {entry.codePath, readFile(entry.codePath)});
    const auto earlier = std::ranges::find(group->launches, entry.launch.kernel, &sim::LaunchRecord::kernel);
    if (addsUp && earlier != group->launches.end()) {
      addLaunch(*earlier, entry.launch);
    } else {
      group->launches.push_back(entry.launch);
    }
  }
  return groups;
}

void writeReport(const Request& request, const sim::Journal& journal) {
  if (journal.entries.empty())
    return void(std::fputs("swell: warning: no kernel ran to its end, so there is no report\n", stderr));
  const std::vector<LaunchesOfCode> groups = groupByCode(journal);
  std::vector<report::ProfiledCode> codes;
  codes.reserve(groups.size());
  for (const LaunchesOfCode& group : groups) codes.push_back({group.code, group.launches, journal.findings.all()});
  writeCreatingFolders(request.reportPath, report::renderReport(codes, request.inputs[0], report::readSourceFile));
}

void writeStatistics(const Request& request, const sim::Journal& journal) {
  std::vector<sim::LaunchRecord> launches;
  for (const sim::JournalEntry& entry : journal.entries) {
    launches.push_back(entry.launch);
    if (!request.simulator.profiles) launches.back().statistics.profile = {};
  }
  writeCreatingFolders(request.statisticsPath, sim::toJson(launches));
}
}  // namespace

void writeFindings(const Request& request, const sim::Findings& findings) {
  for (const sim::Finding& finding : findings.all())
    std::fputs(finding.toError(request.inputs[0]).render().c_str(), stderr);
  if (!request.findingsPath.empty()) writeCreatingFolders(request.findingsPath, sim::toJson(findings.all()));
}

void writeResults(const Request& request, const sim::Journal& journal) {
  if (!request.statisticsPath.empty()) writeStatistics(request, journal);
  if (request.makesReport) writeReport(request, journal);
}
}  // namespace swell
