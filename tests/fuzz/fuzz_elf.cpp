// A libFuzzer target: any bytes are either a code object that can be listed and loaded, or give an Error.
#include <cstdint>

#include "object/disassemble.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const swell::CodeObject object = swell::readCodeObject({reinterpret_cast<const char*>(data), size});
  swell::disassemble(object, true);
  object.relocatedImage(uint64_t{1} << 32);
  return 0;
} catch (const swell::Error&) {
  return 0;
}
