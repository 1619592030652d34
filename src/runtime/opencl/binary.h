#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
/// What has been made of a program.
struct Binary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  /// An executable is one code object. A compiled object is one module of bitcode, and a library has several.
  std::vector<std::string> parts;

  /// An executable is saved as the bare code object, which Swell's commands and any other tool can open.
  std::string save() const;
  /// Nothing if the bytes are damaged, or for another chip.
  static std::optional<Binary> restore(std::string_view bytes);
};
}  // namespace swell::opencl
