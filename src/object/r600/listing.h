#pragma once

#include <string>

#include "object/r600/object_file.h"

namespace swell::r600 {
/// The kernels and constants as llc lists them. Throws an Error for code that does not decode.
std::string listObjectFile(const ObjectFile& object);
}  // namespace swell::r600
