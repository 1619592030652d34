#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/device.h"

namespace swell::sim {
class Observer;

/// The host's side of what ROCm's device library asks for: hostcall packets, by which HIP and Triton print and the heap
/// grows, and OpenCL's printf buffer.
class Hostcall {
 public:
  explicit Hostcall(Device& device) : device_(device) {}

  /// These return the address for the hidden argument.
  uint64_t mapBuffer(uint64_t waves);
  uint64_t mapPrintfBuffer();

  /// Answers the packets that are ready. Throws a Fault for one that it cannot serve.
  void serve(Observer* observer);
  /// Prints what the launch has left in the printf buffer. `formats` are from the metadata.
  void flushPrintfBuffer(std::span<const std::string> formats, Observer* observer) const;

 private:
  void print(std::span<uint64_t> slots, Observer* observer);
  void changeHeap(std::span<uint64_t> slots);

  Device& device_;
  uint64_t packets_ = 0;
  std::optional<Record> record_, printfBuffer_;
  std::span<uint64_t> buffer_;
  std::map<uint64_t, std::string> openMessages_;
  uint64_t nextMessage_ = 0;
};
}  // namespace swell::sim
