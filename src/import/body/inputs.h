// What the hardware and the dispatch hand to a kernel.
#pragma once

#include "import/body/body.h"

namespace swell {
/// The value of an Input, which the entry block gets on first use.
Operand input(Body& body, KernelInput which);
AccessedPlace kernargAt(Body& body, uint32_t offsetBytes);
Operand implicitArguments(Body& body);
Operand loadHiddenArgument(Body& body, unsigned offsetBytes, unsigned dwords);
Operand queuePointer(Body& body);
void importKernelArguments(Body& body);
}  // namespace swell
