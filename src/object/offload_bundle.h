#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Clang's offload bundle: the file in which a HIP program holds a code object for each chip.
namespace swell {
struct BundleEntry {
  std::string targetId;  ///< "gfx942:xnack-"
  std::string code;
};

bool isOffloadBundle(std::string_view bytes);
/// The entries for AMD GPUs of a bundle, or of several in a row, compressed or not. A linked program has one for each
/// of its source files. Throws an Error for a damaged bundle.
std::vector<BundleEntry> readOffloadBundles(std::string_view bytes);
/// A bundle of code objects for one chip, which readCodeObject takes as one.
std::string joinCodeObjects(std::span<const BundleEntry> entries);
/// Throws an Error for two entries that a runtime could not choose between.
std::string writeOffloadBundle(std::span<const BundleEntry> entries);
}  // namespace swell
