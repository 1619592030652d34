#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ir/function.h"
#include "support/options.h"

namespace swell {
enum class OperatingSystem : uint8_t { Hsa, Pal, Mesa, Unknown };

/// A place in a variable's initial bytes that holds an address.
struct DataRelocation {
  uint64_t offsetBytes = 0;
  SymbolId symbol = SymbolId::None;
  int64_t addend = 0;
};

/// A function, or a variable in global or constant memory.
struct Symbol {
  enum class Kind : uint8_t { Function, Variable, Constant };
  enum class Binding : uint8_t { Local, Global, Weak };
  enum class Visibility : uint8_t { Default, Hidden, Protected };

  std::string name;
  Kind kind = Kind::Function;
  Binding binding = Binding::Global;
  Visibility visibility = Visibility::Default;
  bool isDefined = true;  ///< if not, code reaches it through the GOT
  bool isAddressTaken = false;
  bool holdsItsBytes = false;  ///< a constant that neither the loader nor the host gives other bytes
  Function* function = nullptr;
  uint64_t sizeBytes = 0;
  uint32_t alignBytes = 4;
  std::string bytes;  ///< empty if all are zero
  std::vector<DataRelocation> relocations;
};

/// After import, passes on several threads read it, and each changes only its own function.
struct Module {
  Options options;
  OperatingSystem operatingSystem = OperatingSystem::Hsa;
  unsigned codeObjectVersion = 6;
  std::deque<Function> functions;
  std::vector<Symbol> symbols;
  std::vector<std::string> sourceFiles;
  std::vector<std::string> sourceRoutines;  ///< the names of functions, as the source has them
  std::vector<std::string> printfFormats;
};
}  // namespace swell
