#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "target/target.h"

// The SGPRs that describe an image and a sampler. The layout of the first differs by generation.
namespace swell {
/// In the order of an instruction's `dim`.
enum class ImageType : uint8_t { Line, Plane, Volume, Cube, LineArray, PlaneArray, Multisampled, MultisampledArray };

struct ImageDescriptor {
  /// The last four words are 0 where the instruction gives only four.
  ImageDescriptor(std::span<const uint32_t, 8> words, const Target& target);

  /// The bytes from one row to the next, if the layout is linear.
  uint64_t rowPitch(unsigned texelBytes) const;

  uint64_t base;
  unsigned formatCode;  ///< as splitBufferFormat takes it
  unsigned selectors;   ///< three bits for each component
  ImageType type;
  bool isImage;  ///< and not a buffer
  bool isLinear;
  bool hasMipLevels;
  uint32_t width, height, depth;
  uint32_t firstLayer, lastLayer;

 private:
  uint32_t statedPitch_;  ///< in texels; 0 if it follows from the width
  unsigned rowAlignmentBytes_;
};

enum class TexelAddressing : uint8_t {
  Wrap,
  Mirror,
  ClampToEdge,
  MirrorOnceToEdge,
  ClampToHalfBorder,
  MirrorOnceToHalfBorder,
  ClampToBorder,
  MirrorOnceToBorder,
};
enum class TexelFilter : uint8_t { Point, Linear, AnisotropicPoint, AnisotropicLinear };
enum class BorderColour : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite, FromTable };

struct SamplerDescriptor {
  explicit SamplerDescriptor(std::span<const uint32_t, 4> words);

  std::array<TexelAddressing, 3> addressing;
  TexelFilter magnification, minification, depthFilter;
  BorderColour border;
  bool isUnnormalised;
  bool truncatesCoordinates;
  bool blends;  ///< and does not take the least or the greatest texel
  bool forcesSrgb;
};

/// A formatted store fills the components that it is not given with its first one, rather than with zero.
bool storesRepeatFirstComponent(const Target& target);
}  // namespace swell
