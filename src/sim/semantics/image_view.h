#pragma once

#include <optional>

#include "isa/image_descriptor.h"
#include "sim/semantics/lane_access.h"
#include "sim/semantics/texels.h"

namespace swell::sim {
/// Along x, y and z. The layers of an array count as z, in one dimension too.
using TexelIndex = std::array<int32_t, 3>;

/// The image that an instruction names, and each lane's address operands. Throws a Fault for an image that the
/// simulator does not have: it knows one mip level, in the linear layout.
class ImageView {
 public:
  ImageView(Wave& wave, const Step& step);

  /// Those that have texels along them, so not that of the layers.
  unsigned axes() const { return axes_; }
  bool isArray() const { return descriptor.type == ImageType::LineArray || descriptor.type == ImageType::PlaneArray; }
  int32_t size(unsigned axis) const { return size_[axis]; }

  /// A lane's coordinates are those of its axes, then its layer if there is one, then its level if there is one.
  int32_t integerCoordinate(unsigned which, unsigned lane) const;
  float realCoordinate(unsigned which, unsigned lane) const;
  unsigned coordinateCount() const { return axes_ + isArray(); }

  /// Gives the lane the texel's place, unless it lies outside the image.
  void place(LaneAccess& access, unsigned lane, const TexelIndex& index) const;

  ComponentRegisters registersAt(Reg first) const;

  const ImageDescriptor descriptor;
  const BufferFormat format;

 private:
  uint32_t coordinateBits(unsigned which, unsigned lane) const;
  void findCoordinates();

  Wave& wave_;
  const Step& step_;
  unsigned axes_;
  TexelIndex size_;
  uint64_t rowPitch_;
  SmallVector<Reg, 16> addresses_;
  unsigned firstCoordinate_ = 0;  ///< among those registers
};

/// What each active lane gets from a sample or a gather.
void sampleImage(Wave& wave, const Step& step, const ImageView& image, std::span<Texel, kMaxLanes> results);
}  // namespace swell::sim
