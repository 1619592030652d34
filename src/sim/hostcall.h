#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/memory.h"

namespace swell::sim {
class Observer;

/// The host's side of the two ways in which ROCm's device library prints: hostcall packets, which HIP and Triton use,
/// and OpenCL's printf buffer.
class Hostcall {
 public:
  /// These return the address for the hidden argument.
  uint64_t mapBuffer(Memory& memory, uint64_t waves);
  uint64_t mapPrintfBuffer(Memory& memory);

  /// Answers the packets that are ready. Throws a Fault for one that it cannot serve.
  void serve(Observer* observer);
  /// Prints what the launch has left in the printf buffer. `formats` are from the metadata.
  void flushPrintfBuffer(std::span<const std::string> formats, Observer* observer) const;

 private:
  void serveLane(std::span<uint64_t> slots, Observer* observer);

  uint64_t packets_ = 0;
  std::vector<uint64_t> buffer_;
  std::vector<uint8_t> printfBuffer_;
  std::map<uint64_t, std::string> openMessages_;
  uint64_t nextMessage_ = 0;
};
}  // namespace swell::sim
