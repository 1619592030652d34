#include "launch/statistics_file.h"

#include "support/json_text.h"
#include "support/text.h"

namespace swell::sim {
namespace {
void appendStalls(std::string& out, const Stalls& stalls) {
  out += R"(, "stalls": {)";
  for (unsigned cause = 0; cause < kStallCauses; ++cause)
    append(out, R"({}"{}": {})", cause ? ", " : "", nameOf(static_cast<Stall>(cause)), stalls[cause]);
  out += '}';
}

void appendProfile(std::string& out, const Statistics& launch) {
  out += R"(, "profile": [)";
  for (const InstructionProfile& row : launch.profile) {
    out += &row == launch.profile.data() ? "\n    {" : ",\n    {";
    append(out, R"("address": {}, "executions": {}, "active_lanes": {})", row.address, row.executions, row.activeLanes);
    append(out, R"(, "jumps": {})", row.jumps);
    if (launch.chip) appendStalls(out, row.stalls);
    out += '}';
  }
  out += ']';
}

void appendFields(std::string& out, const Statistics& launch) {
  append(out, R"("instructions": {}, "waves": {}, "wave_size": {})", launch.instructions, launch.waves,
         launch.waveSize);
  if (launch.isSample) out += R"(, "sample": true)";
  if (launch.cycles) append(out, R"(, "cycles": {})", *launch.cycles);
  if (launch.chip) {
    append(out, R"(, "resident_waves": {})", launch.residentWaves);
    appendStalls(out, launch.stalls);
    append(out, R"(, "chip": {})", toJson(*launch.chip));
  }
  if (!launch.profile.empty()) appendProfile(out, launch);
}

void appendFields(std::string& out, const LaunchRecord& launch) {
  append(out, R"("kernel": {}, "grid": [{}, {}, {}], "block": [{}, {}, {}], )", jsonString(launch.kernel),
         launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1], launch.block[2]);
  appendFields(out, launch.statistics);
}

template <class Launch>
std::string listOf(std::span<const Launch> launches) {
  std::string out = "[";
  for (const Launch& launch : launches) {
    out += &launch == launches.data() ? "\n  {" : ",\n  {";
    appendFields(out, launch);
    out += '}';
  }
  return out + "\n]\n";
}
}  // namespace

std::string_view nameOf(Stall cause) {
  constexpr std::string_view kNames[kStallCauses] = {"vector_memory", "scalar_memory", "lds",    "barrier",
                                                     "dependency",    "unit_busy",     "branch", "sleep"};
  return kNames[static_cast<unsigned>(cause)];
}

std::string toJson(std::span<const Statistics> launches) { return listOf(launches); }
std::string toJson(std::span<const LaunchRecord> launches) { return listOf(launches); }
}  // namespace swell::sim
