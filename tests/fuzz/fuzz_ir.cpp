// A libFuzzer target: valid IR either compiles, with the verifier on, or is refused for a cause that lies in the input.
// mutate_ir.cpp keeps the inputs valid, so that they get past LLVM's reader. The functions' attributes name the chip.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "driver/compile.h"
#include "support/error.h"

namespace {
bool blamesSwell(const swell::Error& error) {
  const std::string report = error.render();
  const auto signs = {"a bug in Swell", "cannot encode", "found after pass", "wrong register allocation"};
  return std::ranges::any_of(signs, [&](const char* sign) { return report.find(sign) != std::string::npos; });
}
}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  swell::Options options;
  options.threads = 1;
  options.verifies = true;
  options.optimisationLevel = size % 4 == 0 ? 0 : 3;
  options.runsOptimiser = size % 4 == 1;
  std::string log;
  swell::compile({reinterpret_cast<const char*>(data), size}, "input", options, log);
  return 0;
} catch (const swell::Error& error) {
  if (!blamesSwell(error)) return 0;
  std::fputs(error.render().c_str(), stderr);
  std::abort();
}
