// The image instructions. Each reads all its lanes' addresses before it writes a result, which may overwrite them.
#include "isa/operand_shapes.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/image_view.h"

namespace swell::sim {
namespace {
/// A texel outside the image, or in a mip level but the first, has no place.
void placeTexels(const Wave& wave, const Step& step, const ImageView& image, LaneAccess& access) {
  const bool hasLevel = step.info->condition & ImagePart::Level;
  for (const unsigned lane : LanesOf(wave.exec())) {
    if (hasLevel && image.integerCoordinate(image.coordinateCount(), lane) != 0) continue;
    TexelIndex index{};
    for (unsigned axis = 0; axis < image.axes(); ++axis) index[axis] = image.integerCoordinate(axis, lane);
    if (image.isArray()) index[2] = image.integerCoordinate(image.axes(), lane);
    image.place(access, lane, index);
  }
}

/// The components of the mask go to registers in a row. With tfe or lwe, one more says that the texels were resident.
void deliver(Wave& wave, const Step& step, const ImageView& image, std::span<const Texel, kMaxLanes> texels) {
  const MachineOperand& result = step.inst.results[0];
  const ImageControl control = step.inst.mods.image;
  const unsigned mask = step.info->has(Trait::Gathers) ? 0xf : control.dmask;
  const ComponentRegisters registers = image.registersAt(result.reg);
  for (const unsigned lane : LanesOf(wave.exec())) {
    unsigned delivered = 0;
    for (unsigned component = 0; component < 4; ++component)
      if (mask >> component & 1) registers.set(delivered++, lane, texels[lane][component]);
    if (step.inst.mods.tfe || control.lwe) wave.row(result.reg + (result.dwords - 1U))[lane] = 0;
  }
  if (step.info->has(Trait::Samples))
    wave.waits.issue(Counter::Sample, Stream::VectorMemory, step, true);
  else
    issueVectorMemory(wave, step);
}

void runLoad(Wave& wave, const Step& step) {
  const ImageView image(wave, step);
  LaneAccess access(wave, step, image.format.bytes());
  placeTexels(wave, step, image, access);
  access.announceConverted();
  Texel texels[kMaxLanes];
  for (const unsigned lane : LanesOf(wave.exec()))
    texels[lane] = readTexel(image.format, access.place(lane), image.descriptor.selectors);
  deliver(wave, step, image, texels);
}

void runStore(Wave& wave, const Step& step) {
  const ImageView image(wave, step);
  LaneAccess access(wave, step, image.format.bytes());
  placeTexels(wave, step, image, access);
  access.announceConverted();
  const unsigned mask = step.inst.mods.image.dmask;
  const ComponentRegisters registers = image.registersAt(step.inst.sources[ImageSource::Data].reg);
  for (const unsigned lane : LanesOf(wave.exec())) {
    if (!access.place(lane)) continue;
    Texel texel{};
    unsigned taken = 0;
    for (unsigned component = 0; component < 4; ++component)
      if (mask >> component & 1) texel[component] = registers.get(taken++, lane);
    writeTexel(image.format, access.place(lane), image.descriptor.selectors, texel, mask, wave.target);
  }
  issueVectorMemory(wave, step);
}

void runAtomic(Wave& wave, const Step& step) {
  const ImageView image(wave, step);
  if (image.format.bytes() != 4) fault("updates a dword, but its image has texels of {} bytes", image.format.bytes());
  LaneAccess access(wave, step, 4);
  placeTexels(wave, step, image, access);
  const Reg data = step.inst.sources[ImageSource::Data].reg;
  access.update(data, step.info->atomic == AtomicKind::CompareSwap ? data + 1 : Reg::None,
                step.inst.resultCount ? step.inst.results[0].reg : Reg::None);
  issueVectorMemory(wave, step);
}

void runSample(Wave& wave, const Step& step) {
  const ImageView image(wave, step);
  Texel texels[kMaxLanes];
  sampleImage(wave, step, image, texels);
  deliver(wave, step, image, texels);
}

/// The width, the height, the depth or the layers, and the mip levels. A level that the image lacks has no size.
void runSizeQuery(Wave& wave, const Step& step) {
  const ImageView image(wave, step);
  Texel sizes{1, 1, 1, 1}, texels[kMaxLanes];
  for (unsigned axis = 0; axis < image.axes(); ++axis) sizes[axis] = image.size(axis);
  if (image.isArray()) sizes[image.axes()] = image.size(2);
  for (const unsigned lane : LanesOf(wave.exec()))
    texels[lane] = image.integerCoordinate(0, lane) ? Texel{0, 0, 0, 1} : sizes;
  deliver(wave, step, image, texels);
}

Handler prepareSample(const Step& step) {
  const bool isPlain = !(step.info->condition & (ImagePart::Offset | ImagePart::Reference));
  return isPlain && !step.is(Op::ImageGetLod) && !step.is(Op::ImageGather4h) ? runSample : nullptr;
}

Handler prepareAtomic(const Step& step) {
  const unsigned maskOfDword = step.info->atomic == AtomicKind::CompareSwap ? 3 : 1;
  return step.inst.mods.image.dmask == maskOfDword && !step.inst.mods.tfe ? runAtomic : nullptr;
}
}  // namespace

Handler prepareImage(const Step& step) {
  if (step.info->has(Trait::Atomic)) return prepareAtomic(step);
  if (step.info->has(Trait::Samples)) return prepareSample(step);
  switch (step.inst.op) {
    case Op::ImageLoad:
    case Op::ImageLoadMip: return runLoad;
    case Op::ImageStore:
    case Op::ImageStoreMip: return runStore;
    case Op::ImageGetResinfo: return step.inst.mods.image.d16 ? nullptr : runSizeQuery;
    default: return nullptr;
  }
}
}  // namespace swell::sim
