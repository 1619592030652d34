#include "ir/verify.h"

#include "support/error.h"

namespace swell {
void verifyFunction(const Function&, const Target&) { fail("the verifier is not built yet"); }
}  // namespace swell
