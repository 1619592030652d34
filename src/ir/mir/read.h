#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "ir/mir/extras.h"
#include "ir/module.h"
#include "target/target.h"

namespace swell {
/// A module from MIR, with what only passes through. Its functions point into it, so it stays where it is made.
struct MirFile {
  /// Throws an Error with the line and the column of a fault. The functions are not yet verified.
  MirFile(std::string_view text, const Options& options);
  MirFile(const MirFile&) = delete;
  MirFile& operator=(const MirFile&) = delete;

  Module module;
  Target target;  ///< as the options say, or else the embedded IR
  std::string embeddedIr;
  std::deque<MirExtras> extras;
};
}  // namespace swell
