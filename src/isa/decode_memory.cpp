#include <algorithm>

#include "isa/chip_quirks.h"
#include "isa/decoder.h"

namespace swell {
namespace {
using namespace fields;

void readModifiers(Decoder& decoder, const MemoryLayout& layout) {
  Modifiers& mods = decoder.inst.mods;
  mods.cache = uint8_t(decoder.get(layout.glc) * CachePolicy::Glc | decoder.get(layout.slc) * CachePolicy::Slc |
                       decoder.get(layout.dlc) * CachePolicy::Dlc | decoder.get(layout.sc1) * CachePolicy::Sc1 |
                       decoder.get(layout.temporalHint) | decoder.get(layout.scope) << CachePolicy::ScopeShift);
  mods.offset = static_cast<int32_t>(decoder.get(layout.offset));
  mods.gds = decoder.get(layout.gds);
  mods.lds = decoder.get(layout.lds);
  mods.offen = decoder.get(layout.offen);
  mods.idxen = decoder.get(layout.idxen);
  mods.tfe = decoder.get(layout.tfe);
  if (decoder.row().format == Format::TypedBuffer) mods.format = uint8_t(decoder.get(layout.format));
}

unsigned dataCode(const Decoder& decoder, const MemoryLayout& layout, Field field) {
  if (decoder.row().format == Format::Smem) return decoder.get(field);
  return (decoder.get(layout.dataInAgprs) ? Decoder::kFirstAgprCode : kFirstVgprCode) + decoder.get(field);
}

void addResult(Decoder& decoder, const MemoryLayout& layout) {
  const OpInfo& row = decoder.row();
  const Modifiers& mods = decoder.inst.mods;
  const bool isSilentAtomic = row.has(Trait::Atomic) && row.format != Format::Ds && !(mods.cache & CachePolicy::Glc);
  if (row.resultCount && !isSilentAtomic && !mods.lds) decoder.addResult(dataCode(decoder, layout, layout.result));
}

/// The sources that are left.
void addData(Decoder& decoder, const MemoryLayout& layout) {
  for (const Field* field = layout.data; decoder.inst.sourceCount < writtenSourceCount(decoder.row()); ++field)
    decoder.addSource(dataCode(decoder, layout, *field));
}

void addAddress(Decoder& decoder, const MemoryLayout& layout, bool isPresent) {
  isPresent ? decoder.addSource(kFirstVgprCode + decoder.get(layout.address[0])) : decoder.addOff();
}

void addDescriptor(Decoder& decoder, const MemoryLayout& layout, Field field) {
  decoder.addSource(decoder.get(field) << layout.descriptorShift);
}

void decodeScalar(Decoder& decoder, const MemoryLayout& layout) {
  Modifiers& mods = decoder.inst.mods;
  addDescriptor(decoder, layout, layout.descriptor);
  if (decoder.target.generation != Generation::Gfx8) mods.offset = layout.offset.readSigned(decoder.words);
  const unsigned code = decoder.get(layout.scalarAddress);
  if (decoder.target.hasNullRegister)
    return code == nullCode(decoder.target) ? decoder.addOff() : decoder.addSource(code);
  const bool addsRegister = layout.scalarAddress.width && decoder.get(kAddsScalarOffset);
  mods.offen = addsRegister && decoder.get(kOffsetIsImmediate) && !mods.offset;
  if (decoder.get(kOffsetIsImmediate)) return addsRegister ? decoder.addSource(code) : decoder.addOff();
  decoder.addSource(addsRegister ? code : mods.offset & 0x7f);
  mods.offset = 0;
}

void decodeDataShare(Decoder& decoder, const MemoryLayout& layout) {
  const OpInfo& row = decoder.row();
  if (row.has(Trait::Gws)) return decoder.addSource(dataCode(decoder, layout, layout.address[0]));
  if (dsUsesAddressField(decoder.inst.op)) addAddress(decoder, layout, true);
  if (!row.has(Trait::TwoAddresses)) return;
  Modifiers& mods = decoder.inst.mods;
  mods.offset1 = static_cast<uint32_t>(mods.offset) >> 8;
  mods.offset &= 0xff;
}

void decodeFlat(Decoder& decoder, const MemoryLayout& layout) {
  const OpInfo& row = decoder.row();
  const unsigned code = decoder.get(layout.scalarAddress);
  const unsigned off = decoder.target.hasNullRegister ? nullCode(decoder.target) : kNoScalarAddress;
  const bool hasNeither = !layout.hasAddress.width && code == kNoScalarAddress;
  const bool hasScalar = row.format != Format::Flat && code != off && !hasNeither;
  const bool hasScratchAddress = layout.hasAddress.width ? decoder.get(layout.hasAddress) : code == off;
  decoder.inst.mods.offset = layout.offset.readSigned(decoder.words);
  addAddress(decoder, layout, row.format == Format::Scratch ? hasScratchAddress : !row.has(Trait::AddressedByLane));
  hasScalar ? decoder.addSource(code) : decoder.addOff();
  // Beside a scalar base, the vector address is a 32-bit offset.
  if (hasScalar && decoder.inst.sources[0].dwords) decoder.inst.sources[0].dwords = 1;
}

void decodeBuffer(Decoder& decoder, const MemoryLayout& layout) {
  addAddress(decoder, layout, decoder.inst.mods.offen || decoder.inst.mods.idxen);
  addDescriptor(decoder, layout, layout.descriptor);
  decoder.addSource(decoder.get(layout.scalarAddress));
}

void readImageControl(Decoder& decoder, const MemoryLayout& layout) {
  ImageControl& image = decoder.inst.mods.image;
  image.dmask = uint8_t(decoder.get(layout.dmask));
  image.dim = uint8_t(decoder.get(layout.dim));
  image.unorm = decoder.get(layout.unorm);
  image.r128 = decoder.get(layout.r128);
  image.a16 = decoder.get(layout.a16);
  image.d16 = decoder.get(layout.d16);
  image.lwe = decoder.get(layout.lwe);
  image.da = decoder.get(layout.da);
}

void decodeImage(Decoder& decoder, const MemoryLayout& layout) {
  const OpInfo& row = decoder.row();
  MachineInst& inst = decoder.inst;
  addDescriptor(decoder, layout, layout.descriptor);
  row.has(Trait::Samples) ? addDescriptor(decoder, layout, layout.sampler) : decoder.addOff();
  row.has(Trait::Stores) ? decoder.addSource(dataCode(decoder, layout, layout.data[0])) : decoder.addOff();

  const unsigned total = sourceDwords(inst, ImageSource::FirstAddress, decoder.target);
  const bool isOneTuple = layout.addressDwords.width && !decoder.get(layout.addressDwords);
  const unsigned pieces = isOneTuple ? 1 : std::min(total, maxImageAddresses(row, decoder.target));
  decoder.fixedDwords += decoder.get(layout.addressDwords);
  const bool namesEach = !isOneTuple && imageAddressingOf(decoder.target) == ImageAddressing::TupleOrSingles;
  if (namesEach && (total != pieces || decoder.get(layout.addressDwords) > 1)) decoder.isValid = false;
  for (unsigned at = 0; at < pieces; ++at)
    inst.sources[inst.sourceCount++] =
        decoder.registerOperand(kFirstVgprCode + decoder.get(layout.address[at]),
                                row.sources[ImageSource::FirstAddress], at + 1 < pieces ? 1 : total - at);
}

/// Finds the row by trying each format whose prefix the instruction has.
const MemoryLayout* start(Decoder& decoder) {
  using enum Format;
  for (const Format format : {Global, Smem, Ds, Buffer, Flat, Scratch, TypedBuffer, Image})
    for (const bool samples : {false, true}) {
      const MemoryLayout& layout = memoryLayout(format, decoder.target, samples);
      if (layout.prefix != decoder.get(kPrefix) || decoder.get(layout.segment) != segmentOf(format)) continue;
      const unsigned op = decoder.get(layout.opTop) << layout.op.width | decoder.get(layout.op);
      if (decoder.start(format, op, layout.dwords) && &memoryLayout(decoder.row(), decoder.target) == &layout)
        return &layout;
    }
  return nullptr;
}
}  // namespace

bool decodeMemory(Decoder& decoder) {
  const MemoryLayout* layout = start(decoder);
  if (!layout) return false;
  const OpInfo& row = decoder.row();
  readModifiers(decoder, *layout);
  if (row.format == Format::Image) readImageControl(decoder, *layout);
  addResult(decoder, *layout);
  if (!row.sourceCount) return true;
  switch (row.format) {
    case Format::Smem: decodeScalar(decoder, *layout); break;
    case Format::Ds: decodeDataShare(decoder, *layout); break;
    case Format::Buffer:
    case Format::TypedBuffer: decodeBuffer(decoder, *layout); break;
    case Format::Image: decodeImage(decoder, *layout); break;
    default: decodeFlat(decoder, *layout); break;
  }
  addData(decoder, *layout);
  return true;
}
}  // namespace swell
