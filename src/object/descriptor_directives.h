#pragma once

#include <span>
#include <string_view>

#include "object/kernel_descriptor.h"

// A kernel descriptor as the `.amdhsa_` directives state it.
namespace swell {
/// The figures from which a descriptor's counts of registers follow.
struct RegisterCounts {
  unsigned vgprs = 0;  ///< accumulator registers included
  unsigned accumulatorOffset = 4;
  unsigned sgprs = 0;
  bool usesVcc = true, usesFlatScratch = true;
};
void setRegisterCounts(KernelDescriptor& descriptor, const RegisterCounts& counts, const Target& target);

/// A directive that sets one run of bits.
struct DescriptorField {
  std::string_view name;  ///< without ".amdhsa_"
  uint16_t firstBit;
  uint8_t width;
  bool (*isLimitedTo)(const Target&) = nullptr;
  uint8_t usual = 0;  ///< its value if the directive is left out

  bool existsOn(const Target& target) const { return !isLimitedTo || isLimitedTo(target); }
  uint32_t get(const KernelDescriptor& descriptor) const;
  void set(KernelDescriptor& descriptor, uint32_t value) const;
};
std::span<const DescriptorField> descriptorFields();
}  // namespace swell
