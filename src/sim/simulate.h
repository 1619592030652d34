#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/launch.h"

namespace swell::sim {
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
  uint64_t waves = 0;
  uint32_t waveSize = 64;
  uint32_t ldsBytes = 0;           ///< of a workgroup, with what the launch adds
  std::optional<uint64_t> cycles;  ///< modelled; only with Options::modelsTime
  Stalls stalls = {};
  uint32_t residentWaves = 0;               ///< how many the modelled compute unit holds at once
  std::vector<InstructionProfile> profile;  ///< by address; only with Options::profiles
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
};

struct Options {
  /// How many instructions may run without a workgroup coming to its end.
  uint64_t instructionLimit = 50'000'000;
  std::optional<uint64_t> shuffleSeed;  ///< interleaves the waves at random
  std::optional<uint64_t> tracedWave;   ///< counted through the whole launch
  unsigned threads = 1;                 ///< 0 is one for each core; the result is the same for any number
  bool modelsTime = false;
  double memoryLatencyScale = 1;
  bool profiles = false;
  Observer* observer = nullptr;
};

/// Runs one launch on the bytes of a code object. Throws an Error for bad code, a launch that does not fit the
/// kernel, or a fault. It keeps no state, so any number of threads may call it at once.
Statistics simulate(std::string_view code, const Launch& launch, const Options& options);
}  // namespace swell::sim
