// A libFuzzer target: any text is either MIR that can be verified and printed, or gives an Error.
#include <cstdint>

#include "driver/run_on_mir.h"
#include "support/error.h"
#include "support/options.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const char* const cpu : {"gfx803", "gfx942", "gfx1100", "gfx1200"}) try {
      swell::Options options;
      options.cpu = cpu;
      options.threads = 1;
      options.runPasses = {"none"};
      std::string log;
      swell::runOnMir({reinterpret_cast<const char*>(data), size}, options, log);
    } catch (const swell::Error&) {
      continue;
    }
  return 0;
}
