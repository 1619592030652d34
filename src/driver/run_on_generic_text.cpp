#include "driver/run_on_generic_text.h"

#include "driver/pipeline.h"
#include "ir/module.h"
#include "ir/text/print.h"
#include "ir/text/read.h"

namespace swell {
std::string runOnGenericText(std::string_view text, const Options& options, std::string& log) {
  Module module{.options = options};
  module.options.fileType = FileType::GenericText;
  const Target target = readGenericText(text, module);
  // The text leaves out what only the object file needs, and nothing checks the operands of most intrinsics.
  for (const Pass* const pass : namedPasses(options))
    if (!meet(pass->leaves, kAnyGeneric))
      fail("pass '{}' cannot run on generic text, since it leaves no generic code", pass->name);
  log += runNamedPasses(module, target);
  return printGenericText(module, target);
}
}  // namespace swell
