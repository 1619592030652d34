#include "ir/mir/print.h"

#include "support/error.h"

namespace swell {
std::string printMir(const Module&, const Target&) { fail("the printer is not built yet"); }
std::string printMir(const Function&, const Target&) { fail("the printer is not built yet"); }
std::string printMir(const Inst&, const Function&, const Target&) { fail("the printer is not built yet"); }
}  // namespace swell
