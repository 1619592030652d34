#pragma once

#include <string>

#include "cli/outcome.h"

namespace swell::cc {
/// What the launcher and the linkers that it stands in for share, as empty files in its temporary folder.
class Session {
 public:
  explicit Session(std::string folder) : folder_(std::move(folder)) {}

  enum class Mark : uint8_t { Strict, LlvmOptimises, Sanitizes, HasWarned };
  /// Returns whether it was unset before.
  bool set(Mark mark) const;
  bool has(Mark mark) const;

  /// Where the linker of that name is found that Swell stands in for.
  std::string pathOfReal(std::string_view linker) const;

  /// Writes the code, or else gives up. Returns whether there was code.
  bool deliver(const Outcome& outcome, const std::string& output) const;
  /// Warns, once for the whole command, that LLVM takes over. When strict, it throws an Error instead.
  void giveUp(const std::string& cause) const;

 private:
  std::string pathOf(Mark mark) const;
  std::string folder_;
};
}  // namespace swell::cc
