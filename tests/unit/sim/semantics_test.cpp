#include <gtest/gtest.h>

#include <cmath>

#include "../isa/sample_insts.h"
#include "isa/encode.h"
#include "isa/op_info.h"
#include "sim/float_formats.h"
#include "sim/scheduler.h"

namespace swell::sim {
namespace {
/// Runs the instruction as a shader whose registers hold garbage, and gives the message of its fault, if any.
std::string faultOf(const MachineInst& inst, const Target& target) {
  constexpr uint64_t kStart = 256;
  const EncodedInst encoded = encode(inst, target);
  const uint64_t bytes = uint64_t{4} * encoded.dwords;
  CodeObject object{.target = target,
                    .image = std::string(kStart, '\0'),
                    .segments = {{.address = kStart, .sizeBytes = bytes, .isExecutable = true}},
                    .symbols = {{.name = "main", .address = kStart, .sizeBytes = bytes, .isFunction = true}}};
  object.image.append(reinterpret_cast<const char*>(encoded.words), bytes);
  const Packet packet{.kernel = "main", .block = {8, 1, 1}, .isShader = true};
  const Options options{.instructionLimit = 10};
  try {
    Device device(Addressing::Sparse48);
    Module module(device, std::make_shared<const CodeObject>(object));
    Dispatch dispatch(module, packet);
    Scheduler(dispatch, options).run(0, 1);
    return {};
  } catch (const Error& error) {
    return error.message;
  }
}

TEST(Semantics, EveryRowButSomeOfImagesHasThem) {
  for (const char* const chip : {"gfx803", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"}) {
    const Target target = findTarget(chip);
    for (unsigned number = 0; number < kOpCount; ++number) {
      const auto op = static_cast<Op>(number);
      if (!hasOp(target, op)) continue;
      const std::string message = faultOf(sampleInsts(op, target)[0], target);
      EXPECT_TRUE(message.find("does not run") == std::string::npos || info(op).format == Format::Image)
          << chip << " " << mirName(op) << ": " << message;
      const bool computes = info(op).isVectorAlu() && !info(op).has(Trait::IndexedByM0);
      EXPECT_TRUE(!computes || message.empty() || message.ends_with("(fp8-without-sdwa)")) << chip << ": " << message;
    }
  }
}

TEST(Semantics, QuickRoundingToHalfAgreesAroundEveryHalfAndEveryTie) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const double value = halfToFloat(static_cast<uint16_t>(bits));
    const double next = (bits & 0x7fff) == 0x7bff ? std::copysign(65536, value) : halfToFloat(uint16_t(bits + 1));
    for (const double middle : {value, (value + next) / 2, value * 1e200, value * 1e-310})
      for (const double near : {middle, std::nextafter(middle, INFINITY), std::nextafter(middle, -INFINITY)})
        ASSERT_EQ(toNearestHalf(near), toHalf(near)) << near;
  }
}
}  // namespace
}  // namespace swell::sim
