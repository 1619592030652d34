#pragma once

#include <string>
#include <string_view>

namespace swell::hsa {
/// What a fault calls memory that is being allocated: "the device memory allocated at my_tests+0x1a2b". The place is
/// where the program called into HIP or HSA, as addr2line takes it.
std::string nameAllocation(std::string_view kind);
}  // namespace swell::hsa
