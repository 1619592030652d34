#include "isa/bit_fields.h"

namespace swell {
namespace {
constexpr unsigned kGcnGenerations = 4;

// clang-format off
constexpr MemoryLayout kScalar[kGcnGenerations] = {
    {.prefix = 0x30, .op{18, 8}, .offset{32, 20}, .result{6, 7}, .data{{6, 7}}, .descriptor{0, 6}, .descriptorShift = 1,
     .glc{16, 1}},
    {.prefix = 0x30, .op{18, 8}, .offset{32, 21}, .result{6, 7}, .data{{6, 7}}, .scalarAddress{57, 7},
     .descriptor{0, 6}, .descriptorShift = 1, .glc{16, 1}},
    {.prefix = 0x3d, .op{18, 8}, .offset{32, 21}, .result{6, 7}, .scalarAddress{57, 7}, .descriptor{0, 6},
     .descriptorShift = 1, .glc{14, 1}, .dlc{13, 1}},
    {.prefix = 0x3d, .op{13, 6}, .offset{32, 24}, .result{6, 7}, .scalarAddress{57, 7}, .descriptor{0, 6},
     .descriptorShift = 1, .temporalHint{23, 2}, .scope{21, 2}},
};

constexpr MemoryLayout kDataShare[kGcnGenerations] = {
    {.prefix = 0x36, .op{17, 8}, .offset{0, 16}, .result{56, 8}, .data{{40, 8}, {48, 8}}, .address{{32, 8}}, .gds{16, 1}},
    {.prefix = 0x36, .op{17, 8}, .offset{0, 16}, .result{56, 8}, .data{{40, 8}, {48, 8}}, .address{{32, 8}},
     .dataInAgprs{25, 1}, .gds{16, 1}},
    {.prefix = 0x36, .op{18, 8}, .offset{0, 16}, .result{56, 8}, .data{{40, 8}, {48, 8}}, .address{{32, 8}}, .gds{17, 1}},
    {.prefix = 0x36, .op{18, 8}, .offset{0, 16}, .result{56, 8}, .data{{40, 8}, {48, 8}}, .address{{32, 8}}},
};

constexpr MemoryLayout kFlat[kGcnGenerations] = {
    {.prefix = 0x37, .op{18, 7}, .result{56, 8}, .data{{40, 8}}, .address{{32, 8}}, .glc{16, 1}, .slc{17, 1}},
    {.prefix = 0x37, .op{18, 7}, .segment{14, 2}, .offset{0, 13}, .result{56, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{48, 7}, .glc{16, 1}, .slc{17, 1}, .sc1{25, 1}, .dataInAgprs{55, 1}, .hasAddress{13, 1}},
    {.prefix = 0x37, .op{18, 7}, .segment{16, 2}, .offset{0, 13}, .result{56, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{48, 7}, .glc{14, 1}, .slc{15, 1}, .dlc{13, 1}, .hasAddress{55, 1}},
    {.prefix = 0x3b, .dwords = 3, .op{14, 8}, .segment{24, 2}, .offset{72, 24}, .result{32, 8}, .data{{55, 8}},
     .address{{64, 8}}, .scalarAddress{0, 7}, .temporalHint{52, 3}, .scope{50, 2}, .hasAddress{49, 1}},
};

constexpr MemoryLayout kVbuffer =
    {.prefix = 0x31, .dwords = 3, .op{14, 8}, .offset{72, 24}, .result{32, 8}, .data{{32, 8}}, .address{{64, 8}},
     .scalarAddress{0, 7}, .descriptor{41, 9}, .temporalHint{52, 3}, .scope{50, 2}, .offen{62, 1}, .idxen{63, 1},
     .tfe{22, 1}, .format{55, 7}};

constexpr MemoryLayout kBuffer[kGcnGenerations] = {
    {.prefix = 0x38, .op{18, 7}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{17, 1}, .lds{16, 1},
     .offen{12, 1}, .idxen{13, 1}, .tfe{55, 1}},
    {.prefix = 0x38, .op{18, 7}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{17, 1}, .sc1{15, 1},
     .dataInAgprs{55, 1}, .lds{16, 1}, .offen{12, 1}, .idxen{13, 1}},
    {.prefix = 0x38, .op{18, 8}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1},
     .offen{54, 1}, .idxen{55, 1}, .tfe{53, 1}},
    kVbuffer,
};

constexpr MemoryLayout kTypedBuffer[kGcnGenerations] = {
    {.prefix = 0x3a, .op{15, 4}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{54, 1}, .offen{12, 1},
     .idxen{13, 1}, .format{19, 7}},
    {.prefix = 0x3a, .op{15, 4}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{54, 1}, .sc1{53, 1},
     .dataInAgprs{55, 1}, .offen{12, 1}, .idxen{13, 1}, .format{19, 7}},
    {.prefix = 0x3a, .op{15, 4}, .offset{0, 12}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}},
     .scalarAddress{56, 8}, .descriptor{48, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1},
     .offen{54, 1}, .idxen{55, 1}, .format{19, 7}},
    kVbuffer,
};

constexpr MemoryLayout kImage[kGcnGenerations] = {
    {.prefix = 0x3c, .op{18, 7}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}}, .descriptor{48, 5}, .sampler{53, 5},
     .descriptorShift = 2, .glc{13, 1}, .slc{25, 1}, .tfe{16, 1}, .dmask{8, 4}, .unorm{12, 1}, .r128{15, 1},
     .d16{63, 1}, .lwe{17, 1}, .da{14, 1}},
    {},
    {.prefix = 0x3c, .op{18, 8}, .result{40, 8}, .data{{40, 8}}, .address{{32, 8}, {64, 8}, {72, 8}, {80, 8}, {88, 8}},
     .descriptor{48, 5}, .sampler{58, 5}, .descriptorShift = 2, .glc{14, 1}, .slc{12, 1}, .dlc{13, 1}, .tfe{53, 1},
     .dmask{8, 4}, .dim{2, 3}, .unorm{7, 1}, .r128{15, 1}, .a16{16, 1}, .d16{17, 1}, .lwe{54, 1},
     .hasSeparateAddresses{0, 1}},
    {.prefix = 0x34, .dwords = 3, .op{14, 8}, .result{32, 8}, .data{{32, 8}},
     .address{{64, 8}, {72, 8}, {80, 8}, {88, 8}, {56, 8}}, .descriptor{41, 9}, .temporalHint{52, 3}, .scope{50, 2},
     .tfe{55, 1}, .dmask{22, 4}, .dim{0, 3}, .r128{4, 1}, .a16{6, 1}, .d16{5, 1}},
};

constexpr MemoryLayout kVsample =
    {.prefix = 0x39, .dwords = 3, .op{14, 8}, .result{32, 8}, .address{{64, 8}, {72, 8}, {80, 8}, {88, 8}},
     .descriptor{41, 9}, .sampler{55, 9}, .temporalHint{52, 3}, .scope{50, 2}, .tfe{3, 1}, .dmask{22, 4}, .dim{0, 3},
     .unorm{13, 1}, .r128{4, 1}, .a16{6, 1}, .d16{5, 1}, .lwe{40, 1}};
// clang-format on
}  // namespace

const MemoryLayout& memoryLayout(Format format, Generation generation, bool samples) {
  const unsigned at = generation == Generation::Gfx8    ? 0
                      : generation == Generation::Gfx9  ? 1
                      : generation == Generation::Gfx11 ? 2
                                                        : 3;
  switch (format) {
    case Format::Smem: return kScalar[at];
    case Format::Ds: return kDataShare[at];
    case Format::Buffer: return kBuffer[at];
    case Format::TypedBuffer: return kTypedBuffer[at];
    case Format::Image: return samples && generation == Generation::Gfx12 ? kVsample : kImage[at];
    default: return kFlat[at];
  }
}
}  // namespace swell
