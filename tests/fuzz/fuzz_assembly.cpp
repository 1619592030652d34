// A libFuzzer target: any text either assembles, to an object that can be read back, or gives an Error.
#include <cstdint>

#include "object/assemble.h"
#include "object/disassemble.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const std::string_view cpu : {"gfx803", "gfx942", "gfx1100", "gfx1200"}) try {
      // A few bytes of text can ask for a huge section, which is slow to list.
      const swell::CodeObject object = swell::readCodeObject(swell::assemble(text, cpu));
      if (object.image.size() < 1 << 18) swell::disassemble(object);
    } catch (const swell::Error&) {
      continue;
    }
  return 0;
}
