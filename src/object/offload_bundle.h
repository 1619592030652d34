#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Clang's offload bundle: the file in which a HIP program holds a code object for each chip.
namespace swell {
struct BundleEntry {
  std::string targetId;  ///< "gfx942:xnack-"
  std::string_view code;
};

bool isOffloadBundle(std::string_view bytes);
/// The entries for AMD GPUs, which point into `bytes`. Throws an Error for a damaged bundle.
std::vector<BundleEntry> readOffloadBundle(std::string_view bytes);
/// Throws an Error for two entries that a runtime could not choose between.
std::string writeOffloadBundle(std::span<const BundleEntry> entries);
}  // namespace swell
