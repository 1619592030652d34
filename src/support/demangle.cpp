#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace swell {
std::string demangled(std::string_view name) {
  std::string plain(name);
  if (!name.starts_with("_Z")) return plain;
  const std::unique_ptr<char, void (*)(void*)> spelt(abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return spelt ? spelt.get() : plain;
}
}  // namespace swell
