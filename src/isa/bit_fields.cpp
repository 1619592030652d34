#include "isa/bit_fields.h"
#include <utility>

namespace swell {
namespace {
struct Layouts {
  MemoryLayout scalar, dataShare, flat, buffer, typedBuffer, image;
  MemoryLayout sample;  ///< where it differs from that of other image instructions
};

// clang-format off
constexpr Layouts gfx8() {
  Layouts all;
  all.scalar = {.prefix = 0x30, .op{18, 8}, .offset{32, 20}, .result{6, 7}, .data{{6, 7}}, .descriptor{0, 6},
      .descriptorShift = 1, .glc{16, 1}};
  all.dataShare = {.prefix = 0x36, .op{17, 8}, .offset{0, 16}, .result{56, 8}, .data{{40, 8}, {48, 8}},
      .address{{32, 8}}, .gds{16, 1}};
  all.flat = {.prefix = 0x37, .op{18, 7}, .result{56, 8}, .data{{40, 8}}, .address{{32, 8}}, .glc{16, 1},
      .slc{17, 1}};
  all.buffer = {.prefix = 0x38, .op{18, 7}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
      .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{17, 1}, .lds{16, 1},
      .offen{12, 1}, .idxen{13, 1}, .tfe{55, 1}};
  all.typedBuffer = {.prefix = 0x3a, .op{15, 4}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
      .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{54, 1}, .offen{12, 1},
      .idxen{13, 1}, .format{19, 7}};
  all.image = {.prefix = 0x3c, .op{18, 7}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}}, .descriptor{48, 5},
      .sampler{53, 5}, .descriptorShift = 2, .glc{13, 1}, .slc{25, 1}, .tfe{16, 1}, .dmask{8, 4}, .unorm{12, 1},
      .r128{15, 1}, .d16{63, 1}, .lwe{17, 1}, .da{14, 1}};
  return all;
}

constexpr Layouts gfx9() {
  Layouts all = gfx8();
  all.scalar.offset = {32, 21};
  all.scalar.scalarAddress = {57, 7};
  all.flat.segment = {14, 2};
  all.flat.offset = {0, 13};
  all.flat.scalarAddress = {48, 7};
  all.image.a16 = std::exchange(all.image.r128, {});
  return all;
}

constexpr Layouts gfx90a() {
  Layouts all = gfx9();
  all.dataShare.dataInAgprs = all.flat.sc1 = {25, 1};
  all.flat.dataInAgprs = all.typedBuffer.dataInAgprs = {55, 1};
  all.buffer.dataInAgprs = std::exchange(all.buffer.tfe, {});
  all.image.dataInAgprs = std::exchange(all.image.tfe, {});
  all.buffer.sc1 = {15, 1};
  all.typedBuffer.sc1 = {53, 1};
  all.image.sc1 = {7, 1};
  return all;
}

constexpr Layouts gfx94() {
  Layouts all = gfx90a();
  all.flat.hasAddress = {13, 1};
  return all;
}

constexpr Layouts gfx10() {
  Layouts all = gfx9();
  all.scalar = {.prefix = 0x3d, .op{18, 8}, .offset{32, 21}, .result{6, 7}, .scalarAddress{57, 7}, .descriptor{0, 6},
      .descriptorShift = 1, .glc{16, 1}, .dlc{14, 1}};
  all.dataShare.op = {18, 8};
  all.dataShare.gds = {17, 1};
  all.flat.offset = {0, 12};
  all.flat.dlc = {12, 1};
  all.buffer.op = {18, 8};
  all.buffer.slc = {54, 1};
  all.buffer.dlc = all.typedBuffer.dlc = {15, 1};
  all.typedBuffer.op = {16, 3};
  all.typedBuffer.opTop = {53, 1};
  all.image.opTop = {0, 1};
  all.image.addressDwords = {1, 2};
  all.image.dim = {3, 3};
  all.image.dlc = {7, 1};
  all.image.r128 = std::exchange(all.image.a16, {62, 1});
  all.image.da = {};
  for (uint8_t at = 1; at < 5; ++at) all.image.address[at] = {uint8_t(56 + 8 * at), 8};
  return all;
}

constexpr Layouts gfx11() {
  Layouts all = gfx10();
  all.scalar.glc = {14, 1};
  all.scalar.dlc = {13, 1};
  all.flat = {.prefix = 0x37, .op{18, 7}, .segment{16, 2}, .offset{0, 13}, .result{56, 8}, .data{{40, 8}},
      .address{{32, 8}}, .scalarAddress{48, 7}, .glc{14, 1}, .slc{15, 1}, .dlc{13, 1}, .hasAddress{55, 1}};
  all.buffer = {.prefix = 0x38, .op{18, 8}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
      .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1},
      .offen{54, 1}, .idxen{55, 1}, .tfe{53, 1}};
  all.typedBuffer = {.prefix = 0x3a, .op{15, 4}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
      .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1},
      .offen{54, 1}, .idxen{55, 1}, .format{19, 7}};
  all.image = {.prefix = 0x3c, .op{18, 8}, .result{40, 8}, .data{{40, 8}},
      .address{{32, 8}, {64, 8}, {72, 8}, {80, 8}, {88, 8}}, .descriptor{48, 5}, .sampler{58, 5},
      .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1}, .tfe{53, 1}, .dmask{8, 4}, .dim{2, 3},
      .unorm{7, 1}, .r128{15, 1}, .a16{16, 1}, .d16{17, 1}, .lwe{54, 1}, .addressDwords{0, 1}};
  return all;
}

constexpr Layouts gfx12() {
  Layouts all = gfx11();
  all.dataShare.gds = {};
  all.scalar = {.prefix = 0x3d, .op{13, 6}, .offset{32, 24}, .result{6, 7}, .scalarAddress{57, 7}, .descriptor{0, 6},
      .descriptorShift = 1, .temporalHint{23, 2}, .scope{21, 2}};
  all.flat = {.prefix = 0x3b, .dwords = 3, .op{14, 8}, .segment{24, 2}, .offset{72, 24}, .result{32, 8},
      .data{{55, 8}}, .address{{64, 8}}, .scalarAddress{0, 7}, .temporalHint{52, 3}, .scope{50, 2},
      .hasAddress{49, 1}};
  all.buffer = {.prefix = 0x31, .dwords = 3, .op{14, 8}, .offset{72, 24}, .result{32, 8}, .data{{32, 8}},
      .address{{64, 8}}, .scalarAddress{0, 7}, .descriptor{41, 9}, .temporalHint{52, 3}, .scope{50, 2}, .offen{62, 1},
      .idxen{63, 1}, .tfe{22, 1}, .format{55, 7}};
  all.typedBuffer = all.buffer;
  all.image = {.prefix = 0x34, .dwords = 3, .op{14, 8}, .result{32, 8}, .data{{32, 8}},
      .address{{64, 8}, {72, 8}, {80, 8}, {88, 8}, {56, 8}}, .descriptor{41, 9}, .temporalHint{52, 3}, .scope{50, 2},
      .tfe{55, 1}, .dmask{22, 4}, .dim{0, 3}, .r128{4, 1}, .a16{6, 1}, .d16{5, 1}};
  all.sample = {.prefix = 0x39, .dwords = 3, .op{14, 8}, .result{32, 8}, .address{{64, 8}, {72, 8}, {80, 8}, {88, 8}},
      .descriptor{41, 9}, .sampler{55, 9}, .temporalHint{52, 3}, .scope{50, 2}, .tfe{3, 1}, .dmask{22, 4}, .dim{0, 3},
      .unorm{13, 1}, .r128{4, 1}, .a16{6, 1}, .d16{5, 1}, .lwe{40, 1}};
  return all;
}
// clang-format on

constexpr Layouts kGfx8 = gfx8(), kGfx9 = gfx9(), kGfx90a = gfx90a(), kGfx94 = gfx94(), kGfx10 = gfx10(),
                  kGfx11 = gfx11(), kGfx12 = gfx12();

const Layouts& layoutsOf(InstructionSet set) {
  switch (set) {
    case InstructionSet::None:
    case InstructionSet::Gfx8: return kGfx8;
    case InstructionSet::Gfx9:
    case InstructionSet::Gfx906:
    case InstructionSet::Gfx908: return kGfx9;
    case InstructionSet::Gfx90a: return kGfx90a;
    case InstructionSet::Gfx94:
    case InstructionSet::Gfx942:
    case InstructionSet::Gfx950: return kGfx94;
    case InstructionSet::Gfx103: return kGfx10;
    case InstructionSet::Gfx11:
    case InstructionSet::Gfx115: return kGfx11;
    case InstructionSet::Gfx12: break;
  }
  return kGfx12;
}
}  // namespace

const MemoryLayout& memoryLayout(Format format, const Target& target, bool samples) {
  const Layouts& all = layoutsOf(target.instructionSet);
  switch (format) {
    case Format::Smem: return all.scalar;
    case Format::Ds: return all.dataShare;
    case Format::Buffer: return all.buffer;
    case Format::TypedBuffer: return all.typedBuffer;
    case Format::Image: return samples && all.sample.prefix ? all.sample : all.image;
    default: return all.flat;
  }
}
}  // namespace swell
