// The C API's search for the device library.
#include "frontend/device_library.h"

#include "api/c_arguments.h"
#include "api/result.h"
#include "driver/parse_options.h"
#include "frontend/front_end.h"

swell_result* swell_find_device_library(const char* name, const char* const* flags) {
  using namespace swell;
  return collectResult([&](Result& result) {
    const Request request = parseRequest(Command::Compile, readFlags(flags), Caller::Library);
    if (request.cpus.size() != 1) fail("the device library depends on the chip; choose one with -mcpu");
    const Options& options = request.compiler;
    result.parts[SWELL_OUTPUT] =
        findDeviceLibrary(request.source, languageOf(name ? name : "", request.source),
                          findTarget(options.cpu, options.features), codeObjectVersionFor(options))
            .path;
  });
}
