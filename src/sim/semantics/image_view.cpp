#include "sim/semantics/image_view.h"

#include "isa/chip_quirks.h"
#include "isa/operand_shapes.h"
#include "sim/semantics/float_values.h"

namespace swell::sim {
namespace {
/// Where an address is always one tuple, the instruction does not say the image's type, nor how long that tuple is.
bool namesType(const Target& target) { return imageAddressingOf(target) != ImageAddressing::Tuple; }

unsigned axesOf(ImageType type) {
  switch (type) {
    case ImageType::Line:
    case ImageType::LineArray: return 1;
    case ImageType::Plane:
    case ImageType::PlaneArray: return 2;
    case ImageType::Volume: return 3;
    case ImageType::Cube: fault("uses a cube map, which the simulator does not have");
    case ImageType::Multisampled:
    case ImageType::MultisampledArray: break;
  }
  fault("uses a multisampled image, which the simulator does not have");
}

ImageDescriptor checkedDescriptor(const Wave& wave, const Step& step) {
  std::array<uint32_t, 8> words{};
  const ImageControl control = step.inst.mods.image;
  std::copy_n(&wave.scalars[number(step.inst.sources[ImageSource::Descriptor].reg)], control.r128 ? 4 : 8,
              words.begin());
  const ImageDescriptor image(words, wave.target);
  if (!image.isImage) fault("has a descriptor that is not an image's");
  if (!image.isLinear) fault("uses a tiled image, but the simulator has only the linear layout");
  if (image.hasMipLevels) fault("uses an image with mip levels, which the simulator does not have");
  if (image.firstLayer > image.lastLayer) fault("uses an array whose first layer comes after its last");
  if (namesType(wave.target) && static_cast<ImageType>(control.dim) != image.type)
    fault("is for another type of image than its descriptor has");
  return image;
}
}  // namespace

ImageView::ImageView(Wave& wave, const Step& step)
    : descriptor(checkedDescriptor(wave, step)),
      format(descriptor.formatCode, wave.target),
      wave_(wave),
      step_(step),
      axes_(axesOf(descriptor.type)),
      rowPitch_(descriptor.rowPitch(format.bytes())) {
  const uint32_t slices = isArray() ? descriptor.lastLayer - descriptor.firstLayer + 1 : descriptor.depth;
  size_ = {static_cast<int32_t>(descriptor.width), static_cast<int32_t>(descriptor.height),
           static_cast<int32_t>(slices)};
  findCoordinates();
}

/// An address has a bias, then two gradients along each axis, and then the coordinates.
void ImageView::findCoordinates() {
  const MachineInst& inst = step_.inst;
  const unsigned parts = step_.info->condition;
  const bool hasHalves = inst.mods.image.a16;
  const bool hasHalfGradients = parts & ImagePart::HalfGradients || (hasHalves && !namesType(wave_.target));
  if (parts & ImagePart::Bias) ++firstCoordinate_;
  if (parts & ImagePart::Gradients) firstCoordinate_ += 2 * (hasHalfGradients ? (axes_ + 1) / 2 : axes_);
  const unsigned coordinates =
      (parts & ImagePart::NoCoordinates ? 0 : coordinateCount()) + !!(parts & ImagePart::Level);
  const unsigned dwords = firstCoordinate_ + (hasHalves ? (coordinates + 1) / 2 : coordinates);

  for (unsigned source = ImageSource::FirstAddress; source < inst.sourceCount; ++source)
    for (unsigned dword = 0; dword < inst.sources[source].dwords; ++dword)
      addresses_.push_back(inst.sources[source].reg + dword);
  while (addresses_.size() < dwords) {
    const Reg next = addresses_.back() + 1;
    if (number(next) - number(vgpr(0)) >= wave_.vgprLimit) fault("has an address that runs past the wave's last VGPR");
    addresses_.push_back(next);
  }
}

uint32_t ImageView::coordinateBits(unsigned which, unsigned lane) const {
  if (!step_.inst.mods.image.a16) return wave_.row(addresses_[firstCoordinate_ + which])[lane];
  return wave_.row(addresses_[firstCoordinate_ + which / 2])[lane] >> which % 2 * 16 & 0xffff;
}

int32_t ImageView::integerCoordinate(unsigned which, unsigned lane) const {
  return static_cast<int32_t>(coordinateBits(which, lane));
}

float ImageView::realCoordinate(unsigned which, unsigned lane) const {
  const uint32_t bits = coordinateBits(which, lane);
  return step_.inst.mods.image.a16 ? halfToFloat(static_cast<uint16_t>(bits)) : std::bit_cast<float>(bits);
}

void ImageView::place(LaneAccess& access, unsigned lane, const TexelIndex& index) const {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (index[axis] < 0 || index[axis] >= size_[axis]) return;
  const auto [x, y, z] = index;
  const uint64_t row = (uint64_t{descriptor.firstLayer} + z) * descriptor.height + y;
  access.placeInGlobal(lane, descriptor.base + row * rowPitch_ + uint64_t{format.bytes()} * x);
}

ComponentRegisters ImageView::registersAt(Reg first) const {
  using Width = ComponentRegisters::Width;
  return {wave_, first, step_.inst.mods.image.d16 ? Width::Half : Width::Whole, format};
}
}  // namespace swell::sim
