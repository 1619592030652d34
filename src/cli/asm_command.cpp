#include "cli/commands.h"
#include "support/error.h"

namespace swell {
int asmCommand(Arguments) { fail("this command is not built yet"); }
}  // namespace swell
