#pragma once

#include <cstdint>

#include "target/target.h"

namespace swell::sim {
/// How a formatted buffer access converts between memory and registers.
class BufferFormat {
 public:
  /// `code` is in the generation's numbering: before gfx10, the data format and, above its four bits, the number
  /// format. Throws a Fault for one that the simulator does not have.
  BufferFormat(unsigned code, const Target& target);

  unsigned bytes() const;
  unsigned components() const;
  bool isInteger() const;
  /// The component as a register holds it: an integer, or a float's bits.
  uint32_t read(const uint8_t* element, unsigned component) const;
  void write(uint8_t* element, unsigned component, uint32_t value) const;

 private:
  unsigned offsetOf(unsigned component) const;

  const uint8_t* widths_ = nullptr;
  unsigned number_ = 0;
};
}  // namespace swell::sim
