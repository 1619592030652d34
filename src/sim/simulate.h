#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <string>
#include "sim/chip_time.h"
#include "sim/packet.h"
#include "sim/sanitize/checks.h"
#include "support/error.h"

namespace swell::sim {
class Findings;
class Module;

/// Why a wave does not issue, in the timing model.
enum class Stall : uint8_t { VectorMemory, ScalarMemory, Lds, Barrier, Dependency, UnitBusy, Branch, Sleep };
constexpr unsigned kStallCauses = 8;
std::string_view nameOf(Stall cause);

/// Modelled cycles, summed over the waves, indexed by Stall.
using Stalls = std::array<uint64_t, kStallCauses>;

struct InstructionProfile {
  uint64_t address = 0;  ///< in the code object
  uint64_t executions = 0;
  uint64_t activeLanes = 0;  ///< summed over the executions
  uint64_t jumps = 0;        ///< executions that did not go on to the next instruction
  Stalls stalls = {};        ///< spent before it could issue
};

struct Statistics {
  uint64_t instructions = 0;  ///< issued by all waves, less waits, s_nop, s_delay_alu and s_clause
  uint64_t steps = 0;         ///< with those
  uint64_t waves = 0;
  uint32_t waveSize = 64;
  uint32_t ldsBytes = 0;           ///< of a workgroup, with what the launch adds
  std::optional<uint64_t> cycles;  ///< modelled; only with Options::modelsTime, and not for a sample
  std::optional<ChipTime> chip;    ///< only with Options::modelsTime
  bool isSample = false;           ///< only some workgroups ran, the counts are theirs, and memory is as it was
  Stalls stalls = {};
  uint32_t residentWaves = 0;               ///< how many the modelled compute unit holds at once
  std::vector<InstructionProfile> profile;  ///< by address; only with Options::profiles

  /// The row of the profile for an address, which is added if there is none.
  InstructionProfile& profileAt(uint64_t address);
};

/// A launch that has run.
struct LaunchRecord {
  std::string kernel;
  std::array<uint32_t, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  Statistics statistics;
  uint64_t repeats = 0;  ///< further launches of the kernel, which the statistics include
};

/// Hears from a running launch, always on the thread that called `simulate`.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Text that the kernel prints.
  virtual void print(std::string_view /*text*/, bool /*isError*/) {}
  /// A step of the traced wave: one line, without its line end.
  virtual void trace(std::string_view /*line*/) {}
  /// Called now and then. Returning false ends the launch with an Error.
  virtual bool progress(uint64_t /*workgroupsDone*/, uint64_t /*workgroups*/) { return true; }
  /// A wave has called for the host, as it does after it has changed a signal.
  virtual void interrupt() {}
};

struct Options {
  /// How many instructions may run without a workgroup coming to its end.
  uint64_t instructionLimit = 50'000'000;
  std::optional<uint64_t> shuffleSeed;  ///< interleaves the waves at random
  std::optional<uint64_t> tracedWave;   ///< counted through the whole launch
  unsigned threads = 1;                 ///< 0 is one for each core; the result is the same for any number
  std::string chip;            ///< the member that code for a generic chip runs as; if none, all their rules hold
  std::string toleratedRules;  ///< with commas between them: see docs/hardware-bugs.md
  bool modelsTime = false;
  bool runsSample = false;  ///< with modelsTime: a large launch runs only the workgroups that its time is taken from
  double memoryLatencyScale = 1;
  bool profiles = false;
  Observer* observer = nullptr;
  Checks checks;                 ///< of the sanitizer
  Findings* findings = nullptr;  ///< where it puts what it finds, also if the launch then faults
};

/// What a running kernel did wrong, and where.
struct KernelFault : Error {
  enum class Kind : uint8_t { Other, Memory, Trap, Hang };
  Kind kind = Kind::Other;
  uint64_t codeAddress = 0;    ///< in the code object
  uint64_t memoryAddress = 0;  ///< of the access that was refused
  std::array<uint32_t, 3> workgroup = {}, workItem = {};
};

/// Throws an Error for a grid or for options that no kernel can run with.
void checkRequest(const Packet& packet, const Options& options);

/// Runs a kernel or a shader of the module to its end. Throws a KernelFault, or an Error for a packet that does not
/// fit. Any number of threads may call it at once.
Statistics simulate(Module& module, const Packet& packet, const Options& options);

/// Runs `work`, and names the packet's kernel in an Error from it.
template <class Work>
decltype(auto) blamingEntry(const Packet& packet, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.function.empty()) error.function = packet.describeEntry();
    throw;
  }
}
}  // namespace swell::sim
