#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace swell {
/// What the sanitizer needs of clang: lines, the names of variables, and private arrays that stay in memory.
constexpr const char* kSanitizerClangFlags[] = {"-gline-tables-only", "-fno-discard-value-names", "-mllvm",
                                                "-disable-promote-alloca-to-vector"};

enum class Language : uint8_t { Ir, OpenCl, Hip };

/// What the user asked of clang and the device library.
struct SourceOptions {
  std::optional<Language> language;  ///< none: as the file's name says
  std::string clang, deviceLibrary;
  bool linksDeviceLibrary = true;
  bool usesLlvmOptimiser = false;
  bool stopsAfterClang = false;
  bool isPartOfProgram = false;  ///< other files may call its functions, or define those that it calls
  std::vector<std::string> clangFlags;
};
}  // namespace swell
