#include "launch/statistics_file.h"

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
    if (launch.cycles) appendStalls(out, row.stalls);
    out += '}';
  }
  out += ']';
}
}  // namespace

std::string_view nameOf(Stall cause) {
  constexpr std::string_view kNames[kStallCauses] = {"vector_memory", "scalar_memory", "lds",    "barrier",
                                                     "dependency",    "unit_busy",     "branch", "sleep"};
  return kNames[static_cast<unsigned>(cause)];
}

std::string toJson(std::span<const Statistics> launches) {
  std::string out = "[";
  for (const Statistics& launch : launches) {
    out += &launch == launches.data() ? "\n  {" : ",\n  {";
    append(out, R"("instructions": {}, "waves": {}, "wave_size": {})", launch.instructions, launch.waves,
           launch.waveSize);
    if (launch.cycles) {
      append(out, R"(, "cycles": {}, "resident_waves": {})", *launch.cycles, launch.residentWaves);
      appendStalls(out, launch.stalls);
    }
    if (!launch.profile.empty()) appendProfile(out, launch);
    out += '}';
  }
  return out + "\n]\n";
}
}  // namespace swell::sim
