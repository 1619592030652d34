#pragma once

#include <map>
#include <tuple>

#include "sim/sanitize/findings.h"

namespace swell::sim {
class Program;
struct Dispatch;
struct Wave;

/// A lane of a dispatch.
struct Actor {
  uint64_t workgroup = 0;
  unsigned wave = 0, lane = 0;
};
Actor actorOf(const Wave& wave, unsigned lane);

/// Puts what the checks find in words, but only the first time for each pair of instructions.
class Reporter {
 public:
  Reporter(const Dispatch& dispatch, const Program& program, Findings& findings)
      : dispatch_(dispatch), program_(program), findings_(findings) {}

  /// `describe` gives the Finding, without its check, its kernel and its count.
  template <class Describe>
  void report(Check check, uint32_t address, uint32_t otherAddress, uint64_t count, Describe describe) {
    const auto [entry, isNew] = indices_.try_emplace({check, address, otherAddress});
    if (isNew) entry->second = add(check, describe());
    findings_.countMore(entry->second, count);
  }

  Event eventOf(Actor actor, uint32_t address, std::string action) const;
  std::vector<SourcePosition> positionsOf(uint32_t address) const;

 private:
  size_t add(Check check, Finding finding);

  const Dispatch& dispatch_;
  const Program& program_;
  Findings& findings_;
  std::map<std::tuple<Check, uint32_t, uint32_t>, size_t> indices_;
};

/// "1 byte", "4 bytes".
std::string countBytes(uint64_t bytes);
}  // namespace swell::sim
