#pragma once

namespace swell::hsa {
/// The program gives managed memory back to the system without telling this runtime. This takes what has gone from
/// the device, so that a kernel which still uses it has a fault, and the host has none.
void forgetReleasedManagedMemory();
}  // namespace swell::hsa
