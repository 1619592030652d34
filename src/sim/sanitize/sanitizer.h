#pragma once

#include <memory>

#include "sim/step.h"

namespace swell::sim {
class Program;
struct Engine;

/// Where the lanes of one access lie in the host's memory.
struct PlacedLanes {
  uint64_t lanes, inLds;
  unsigned bytes;
  uint8_t* const* places;
};

/// Looks for the user's bugs in one dispatch, which runs on one thread, and adds them to Options::findings.
/// docs/sanitizer.md says what it finds, and how.
class Sanitizer {
 public:
  static std::unique_ptr<Sanitizer> create(Engine& engine, const Program& program);
  virtual ~Sanitizer() = default;

  /// Takes the place of `step.run`.
  virtual void run(Wave& wave, const Step& step) = 0;

  /// The running instruction calls these before it moves any data. A register is None if there is none, or if the data
  /// is converted or rearranged on its way. A scalar access has lane 0.
  virtual void load(const PlacedLanes& placed, Reg first) = 0;
  virtual void store(const PlacedLanes& placed, Reg first) = 0;
  virtual void update(const PlacedLanes& placed, Reg data, Reg second, Reg result) = 0;
  virtual void copyToLds(const PlacedLanes& from, const PlacedLanes& to) = 0;
};
}  // namespace swell::sim
