#include "import/import.h"

#include "support/error.h"

namespace swell {
Target importModule(std::string_view, std::string_view, Module&) { fail("LLVM IR cannot be read by this build"); }
}  // namespace swell
