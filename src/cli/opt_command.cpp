#include "cli/commands.h"
#include "support/error.h"

namespace swell {
int optCommand(Arguments) { fail("this command is not built yet"); }
}  // namespace swell
