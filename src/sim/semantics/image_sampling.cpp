// Sampling. Along each axis, a coordinate becomes a position in texels, rounded to the hardware's eight bits of
// fraction. The filter takes the texel there, or the two whose centres lie around it, and the addressing mode says
// which texels those are, or that they are the border. The result is the weighted sum over all corners of that cell.
#include <algorithm>
#include <cmath>

#include "isa/operand_shapes.h"
#include "sim/semantics/float_values.h"
#include "sim/semantics/image_view.h"

namespace swell::sim {
namespace {
constexpr double kStepsInTexel = 256;
constexpr int32_t kBorder = -1;

/// The one or two texels along an axis.
struct Neighbours {
  int32_t indices[2] = {};
  double weightOfSecond = 0;

  double weight(unsigned which) const { return which ? weightOfSecond : 1 - weightOfSecond; }
};
using Cell = std::array<Neighbours, 3>;

int32_t addressTexel(int64_t index, int64_t size, TexelAddressing mode) {
  const auto modulo = [&](int64_t period) { return (index % period + period) % period; };
  const int64_t mirroredOnce = index < 0 ? -1 - index : index;
  switch (mode) {
    case TexelAddressing::Wrap: return modulo(size);
    case TexelAddressing::Mirror: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case TexelAddressing::ClampToEdge: return std::clamp<int64_t>(index, 0, size - 1);
    case TexelAddressing::MirrorOnceToEdge: return std::min(mirroredOnce, size - 1);
    case TexelAddressing::ClampToBorder: return index >= 0 && index < size ? index : kBorder;
    case TexelAddressing::MirrorOnceToBorder: return mirroredOnce < size ? mirroredOnce : kBorder;
    case TexelAddressing::ClampToHalfBorder:
    case TexelAddressing::MirrorOnceToHalfBorder: break;
  }
  fault("clamps to half the border, which the simulator does not do");
}

/// Small enough for an integer, and 0 for a NaN.
double tamed(double value) { return std::isnan(value) ? 0 : std::clamp(value, -0x1p50, 0x1p50); }

class Sampling {
 public:
  Sampling(Wave& wave, const Step& step, const ImageView& image)
      : wave_(wave),
        step_(step),
        image_(image),
        sampler_(std::span<const uint32_t, 4>(&wave.scalars[number(step.inst.sources[ImageSource::Sampler].reg)], 4)) {
    checkSampler();
    for (const unsigned lane : LanesOf(wave.exec())) cells_[lane] = cellOf(lane);
  }

  void filter(std::span<Texel, kMaxLanes> results) const {
    unsigned blendedAxes = 0;
    for (unsigned axis = 0; axis < image_.axes(); ++axis) blendedAxes |= unsigned{takesTwo(axis)} << axis;
    if (!blendedAxes) return fetch(0, results);
    if (image_.format.isInteger()) fault("filters an image of integers, which is undefined");

    std::array<double, 4> sums[kMaxLanes] = {};
    for (unsigned corner = 0; corner < 8; ++corner) {
      if (corner & ~blendedAxes) continue;
      fetch(corner, results);
      for (const unsigned lane : LanesOf(wave_.exec())) addWeighted(sums[lane], results[lane], weightOf(corner, lane));
    }
    for (const unsigned lane : LanesOf(wave_.exec()))
      for (unsigned component = 0; component < 4; ++component)
        results[lane][component] = std::bit_cast<uint32_t>(static_cast<float>(sums[lane][component]));
  }

  /// One component of each of the four texels, counter-clockwise from the lower left.
  void gather(std::span<Texel, kMaxLanes> results) const {
    constexpr unsigned kCorners[] = {0b10, 0b11, 0b01, 0b00};
    const unsigned mask = step_.inst.mods.image.dmask;
    if (image_.axes() != 2 || !std::has_single_bit(mask)) fault("must gather one component of a 2D image");
    Texel texels[kMaxLanes];
    for (unsigned place = 0; place < 4; ++place) {
      fetch(kCorners[place], texels);
      for (const unsigned lane : LanesOf(wave_.exec())) results[lane][place] = texels[lane][std::countr_zero(mask)];
    }
  }

 private:
  void checkSampler() const {
    const auto isPlain = [](TexelFilter filter) {
      return filter == TexelFilter::Point || filter == TexelFilter::Linear;
    };
    if (!isPlain(sampler_.magnification) || !isPlain(sampler_.depthFilter) || !sampler_.blends || sampler_.forcesSrgb)
      fault("has a sampler that is neither a point nor a linear filter, which are all that the simulator has");
    // With one mip level, that choice is all that the level of detail decides.
    if (sampler_.minification != sampler_.magnification && !step_.info->has(Trait::Gathers))
      fault("has different filters for magnifying and for minifying, but the simulator has no level of detail");
    if (sampler_.border == BorderColour::FromTable)
      fault("takes its border from a table, which the simulator does not have");
  }

  bool takesTwo(unsigned axis) const {
    if (step_.info->has(Trait::Gathers)) return true;
    return (axis == 2 ? sampler_.depthFilter : sampler_.magnification) == TexelFilter::Linear;
  }

  Neighbours neighboursAlong(unsigned axis, float coordinate) const {
    const int32_t size = image_.size(axis);
    const bool isInTexels = sampler_.isUnnormalised || step_.inst.mods.image.unorm;
    double position = tamed(isInTexels ? coordinate : double{coordinate} * size);
    if (takesTwo(axis) || !sampler_.truncatesCoordinates)
      position = roundToEven(position * kStepsInTexel) / kStepsInTexel;
    if (takesTwo(axis)) position -= 0.5;
    const auto first = static_cast<int64_t>(std::floor(position));
    const TexelAddressing mode = sampler_.addressing[axis];
    return {{addressTexel(first, size, mode), addressTexel(first + 1, size, mode)},
            takesTwo(axis) ? position - std::floor(position) : 0};
  }

  Cell cellOf(unsigned lane) const {
    Cell cell;
    for (unsigned axis = 0; axis < image_.axes(); ++axis)
      cell[axis] = neighboursAlong(axis, image_.realCoordinate(axis, lane));
    if (image_.isArray()) {
      const double layer = roundToEven(tamed(image_.realCoordinate(image_.axes(), lane)));
      cell[2].indices[0] = addressTexel(static_cast<int64_t>(layer), image_.size(2), TexelAddressing::ClampToEdge);
    }
    return cell;
  }

  /// A corner has a bit for each axis along which it is the second neighbour.
  double weightOf(unsigned corner, unsigned lane) const {
    const Cell& cell = cells_[lane];
    return cell[0].weight(corner & 1) * cell[1].weight(corner >> 1 & 1) * cell[2].weight(corner >> 2);
  }

  /// A texel of no weight is left out, so that an infinity there does not make a NaN.
  static void addWeighted(std::array<double, 4>& sums, const Texel& texel, double weight) {
    if (weight == 0) return;
    for (unsigned component = 0; component < 4; ++component)
      sums[component] += weight * std::bit_cast<float>(texel[component]);
  }

  Texel borderTexel() const {
    const uint32_t one = oneIn(image_.format), colour = sampler_.border == BorderColour::OpaqueWhite ? one : 0;
    const uint32_t alpha = sampler_.border == BorderColour::TransparentBlack ? 0 : one;
    const uint32_t choices[8] = {0, one, 0, 0, colour, colour, colour, alpha};
    Texel texel;
    for (unsigned component = 0; component < 4; ++component)
      texel[component] = choices[image_.descriptor.selectors >> 3 * component & 7];
    return texel;
  }

  void fetch(unsigned corner, std::span<Texel, kMaxLanes> texels) const {
    LaneAccess access(wave_, step_, image_.format.bytes());
    for (const unsigned lane : LanesOf(wave_.exec())) {
      const Cell& cell = cells_[lane];
      image_.place(access, lane,
                   {cell[0].indices[corner & 1], cell[1].indices[corner >> 1 & 1], cell[2].indices[corner >> 2]});
      const uint8_t* const element = access.place(lane);
      texels[lane] = element ? readTexel(image_.format, element, image_.descriptor.selectors) : borderTexel();
    }
  }

  Wave& wave_;
  const Step& step_;
  const ImageView& image_;
  const SamplerDescriptor sampler_;
  Cell cells_[kMaxLanes];
};
}  // namespace

void sampleImage(Wave& wave, const Step& step, const ImageView& image, std::span<Texel, kMaxLanes> results) {
  const Sampling sampling(wave, step, image);
  if (step.info->has(Trait::Gathers)) return sampling.gather(results);
  sampling.filter(results);
}
}  // namespace swell::sim
