#include "isa/image_descriptor.h"

#include <algorithm>

namespace swell {
namespace {
/// One of no width reads as 0.
struct Bits {
  uint8_t first = 0, width = 0;

  uint64_t in(std::span<const uint32_t> words) const {
    const unsigned word = first / 32;
    const uint64_t pair = words[word] | (word + 1 < words.size() ? uint64_t{words[word + 1]} << 32 : 0);
    return pair >> first % 32 & ((uint64_t{1} << width) - 1);
  }
};

struct Layout {
  Generation generation;
  Bits format, numberFormat;  ///< the second only where the two are apart
  Bits width, height;
  Bits baseLevel{108, 4}, lastLevel{112, 4};
  Bits firstLayer, lastLayer{128, 13};
  Bits pitch;
  bool pitchSharesDepth = false;  ///< so only an image with no depth and no layers can state one
  uint8_t linearTiling = 0;
  uint16_t rowAlignmentBytes = 256;
};
constexpr Layout kLayouts[] = {
    {.generation = Generation::Gfx8,
     .format = {52, 6},
     .numberFormat = {58, 4},
     .width = {64, 14},
     .height = {78, 14},
     .firstLayer = {160, 13},
     .lastLayer = {173, 13},
     .pitch = {141, 14},
     .linearTiling = 8},
    {.generation = Generation::Gfx9,
     .format = {52, 6},
     .numberFormat = {58, 4},
     .width = {64, 14},
     .height = {78, 14},
     .firstLayer = {160, 13},
     .pitch = {141, 16}},
    {.generation = Generation::Gfx10,
     .format = {52, 9},
     .width = {62, 14},
     .height = {78, 14},
     .firstLayer = {144, 13},
     .pitch = {128, 14},
     .pitchSharesDepth = true},
    {.generation = Generation::Gfx11,
     .format = {52, 8},
     .width = {62, 14},
     .height = {78, 14},
     .firstLayer = {144, 13},
     .pitch = {128, 14},
     .pitchSharesDepth = true},
    {.generation = Generation::Gfx12,
     .format = {49, 8},
     .width = {62, 16},
     .height = {78, 16},
     .baseLevel = {57, 5},
     .lastLevel = {111, 5},
     .firstLayer = {144, 13},
     .pitch = {128, 16},
     .pitchSharesDepth = true,
     .rowAlignmentBytes = 128},
};
constexpr Bits kBase{0, 40}, kSelectors{96, 12}, kTiling{116, 5}, kType{124, 3}, kIsImage{127, 1}, kDepth{128, 13};

unsigned formatCodeIn(std::span<const uint32_t> words, const Layout& layout) {
  constexpr unsigned kBufferDataFormats = 16;
  const auto format = static_cast<unsigned>(layout.format.in(words));
  if (!layout.numberFormat.width) return format;
  // A buffer's code has no room for the formats that only images have, so they get one that names no other.
  return format < kBufferDataFormats ? format | layout.numberFormat.in(words) << 4 : format << 8;
}
}  // namespace

ImageDescriptor::ImageDescriptor(std::span<const uint32_t, 8> words, const Target& target) {
  const Layout& layout = *std::ranges::find(kLayouts, target.generation, &Layout::generation);
  base = kBase.in(words) << 8;
  formatCode = formatCodeIn(words, layout);
  selectors = kSelectors.in(words);
  type = static_cast<ImageType>(kType.in(words));
  isImage = kIsImage.in(words);
  isLinear = kTiling.in(words) == layout.linearTiling;
  hasMipLevels = layout.baseLevel.in(words) || layout.lastLevel.in(words);

  const bool isArray = type == ImageType::LineArray || type == ImageType::PlaneArray;
  const bool isLine = type == ImageType::Line || type == ImageType::LineArray;
  width = layout.width.in(words) + 1;
  height = isLine ? 1 : layout.height.in(words) + 1;
  depth = type == ImageType::Volume ? kDepth.in(words) + 1 : 1;
  firstLayer = isArray ? layout.firstLayer.in(words) : 0;
  lastLayer = isArray ? layout.lastLayer.in(words) : 0;

  statedPitch_ = layout.pitch.in(words) + 1;
  if (layout.pitchSharesDepth && (isArray || type == ImageType::Volume || statedPitch_ <= width)) statedPitch_ = 0;
  rowAlignmentBytes_ = layout.rowAlignmentBytes;
}

uint64_t ImageDescriptor::rowPitch(unsigned texelBytes) const {
  if (statedPitch_) return uint64_t{statedPitch_} * texelBytes;
  return (uint64_t{width} * texelBytes + rowAlignmentBytes_ - 1) / rowAlignmentBytes_ * rowAlignmentBytes_;
}

SamplerDescriptor::SamplerDescriptor(std::span<const uint32_t, 4> words)
    : magnification(static_cast<TexelFilter>(Bits{84, 2}.in(words))),
      minification(static_cast<TexelFilter>(Bits{86, 2}.in(words))),
      border(static_cast<BorderColour>(Bits{126, 2}.in(words))),
      isUnnormalised(Bits{15, 1}.in(words)),
      truncatesCoordinates(Bits{27, 1}.in(words)),
      blends(Bits{29, 2}.in(words) == 0),
      forcesSrgb(Bits{20, 1}.in(words)) {
  for (uint8_t axis = 0; axis < 3; ++axis) addressing[axis] = static_cast<TexelAddressing>(words[0] >> 3 * axis & 7);
  // 0 is the filter of the other two axes.
  const uint64_t ownFilter = Bits{88, 2}.in(words);
  depthFilter = ownFilter ? static_cast<TexelFilter>(ownFilter - 1) : magnification;
}

bool storesRepeatFirstComponent(const Target& target) { return target.generation == Generation::Gfx12; }
}  // namespace swell
