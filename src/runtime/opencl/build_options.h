#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
constexpr std::string_view kArgumentInfoOption = "-cl-kernel-arg-info";

/// Splits at white space, but not inside double quotes, nor inside single ones that begin a word. The quotes go, and
/// \" stands for one that stays.
std::vector<std::string> splitWords(std::string_view text);

/// Swell's flags for the options of clBuildProgram or clCompileProgram.
struct CompileOptions {
  std::vector<std::string> flags;
  bool hasOptionalFeatures = false;  ///< the language is OpenCL C 3.0
  std::string complaint;             ///< empty if the options are valid
};
CompileOptions readCompileOptions(std::string_view text);

struct LinkOptions {
  bool makesLibrary = false;
};
/// Throws CL_INVALID_LINKER_OPTIONS.
LinkOptions readLinkOptions(std::string_view text);

/// Words as Swell's C API takes them. They must outlive this.
class FlagList {
 public:
  explicit FlagList(const std::vector<std::string>& words) {
    for (const std::string& word : words) pointers_.push_back(word.c_str());
    pointers_.push_back(nullptr);
  }
  const char* const* get() const { return pointers_.data(); }

 private:
  std::vector<const char*> pointers_;
};
}  // namespace swell::opencl
