#pragma once

#include <cstdint>
#include <string_view>

namespace swell::sim {
enum class Check : uint8_t { Race, SameValue, Uninitialised, Bounds, Barrier, Leak };
/// As `--sanitize` spells it.
std::string_view nameOf(Check check);
/// Throws an Error for a name that is none.
Check checkNamed(std::string_view name);

/// What the sanitizer looks for. With none, it is off.
class Checks {
 public:
  /// Adds those of a list such as "race,bounds". An empty list is "all", which is all but "same-value".
  /// Throws an Error for a name that is none.
  void add(std::string_view list);

  bool has(Check check) const { return bits_ & bitOf(check); }
  bool any() const { return bits_ != 0; }

 private:
  static constexpr unsigned bitOf(Check check) { return 1U << static_cast<unsigned>(check); }

  unsigned bits_ = 0;
};
}  // namespace swell::sim
