#include "isa/chip_quirks.h"
#include "isa/encoder.h"

namespace swell {
namespace {
using namespace fields;
using Kind = MachineOperand::Kind;

bool isOn(const MachineOperand& operand) { return operand.kind != Kind::Off; }

void putOffset(Encoder& encoder, Field field, int32_t least, int32_t most) {
  const int32_t offset = encoder.inst.mods.offset;
  if (offset < least || offset > most) encoder.refuseValue("the offset", offset);
  encoder.put(field, static_cast<uint32_t>(offset));
}

void putCachePolicy(Encoder& encoder, const MemoryLayout& layout) {
  unsigned cache = encoder.inst.mods.cache;
  if (encoder.row.has(Trait::Atomic) && encoder.row.format != Format::Ds) {
    // The lowest bit asks an atomic for the old value, on every generation.
    encoder.require(encoder.inst.resultCount || !(cache & CachePolicy::Glc),
                    "it asks for the old value but has no result");
    cache |= encoder.inst.resultCount != 0;
  }
  if (!cache) return;
  const bool isFloatAtomic = encoder.row.has(Trait::Atomic) && isFloat(encoder.row.results[0].type);
  encoder.require(!isFloatAtomic || !(cache & CachePolicy::Sc1) || encoder.target.caches != Caches::L1AndSystemL2,
                  "a floating-point atomic has no scc");
  const bool isBufferAtomic = encoder.row.has(Trait::Atomic) && encoder.row.isBuffer();
  encoder.require(!isBufferAtomic || !(cache & CachePolicy::Dlc) || encoder.target.caches != Caches::L0AndL1,
                  "a buffer atomic has no dlc");
  if (layout.scope.width) {
    encoder.put(layout.temporalHint, cache & CachePolicy::TemporalHintMask, "the temporal hint");
    return encoder.put(layout.scope, cache >> CachePolicy::ScopeShift, "the scope");
  }
  encoder.put(layout.glc, !!(cache & CachePolicy::Glc), "glc");
  encoder.put(layout.slc, !!(cache & CachePolicy::Slc), "slc");
  encoder.put(layout.dlc, !!(cache & CachePolicy::Dlc), "dlc");
  encoder.put(layout.sc1, !!(cache & CachePolicy::Sc1), "sc1");
}

/// The result, and the data from source `first` up to `end`, which all lie in one register file.
void putData(Encoder& encoder, const MemoryLayout& layout, unsigned first, unsigned end) {
  const MachineInst& inst = encoder.inst;
  Reg model = Reg::None;
  if (inst.resultCount && encoder.row.resultCount)
    encoder.put(layout.result, encoder.registerCode(model = inst.results[0].reg));
  for (unsigned at = first; at < end; ++at) {
    const Reg reg = inst.sources[at].reg;
    if (model == Reg::None) model = reg;
    encoder.require(isAgpr(reg) == isAgpr(model), "its data and its result must be registers of one kind");
    encoder.require(layout.data[0].shift != layout.result.shift || reg == model,
                    "the result must be in the data's registers");
    encoder.put(layout.data[at - first], encoder.registerCode(reg));
  }
  encoder.put(layout.dataInAgprs, isAgpr(model), "data in accumulator registers");
}

void putDescriptor(Encoder& encoder, const MemoryLayout& layout, Field field, unsigned at) {
  encoder.put(field, encoder.sourceCode(at) >> layout.descriptorShift, "the register code");
}

void encodeScalar(Encoder& encoder, const MemoryLayout& layout) {
  const MachineInst& inst = encoder.inst;
  const Target& target = encoder.target;
  putData(encoder, layout, 2, encoder.row.sourceCount);
  if (!encoder.row.sourceCount) return;
  putDescriptor(encoder, layout, layout.descriptor, 0);
  const bool isSigned = target.generation != Generation::Gfx8 && encoder.row.sources[0].dwords == 2;
  putOffset(encoder, layout.offset, isSigned ? -target.maxScalarOffset - 1 : 0, target.maxScalarOffset);
  const bool hasRegister = isOn(inst.sources[1]);
  if (target.hasNullRegister)
    return encoder.put(layout.scalarAddress, hasRegister ? encoder.sourceCode(1) : nullCode(target),
                       "the register code");
  if (hasRegister && !inst.mods.offset && !inst.mods.offen) return encoder.put(layout.offset, encoder.sourceCode(1));
  encoder.put(kOffsetIsImmediate, 1);
  if (!hasRegister) return;
  encoder.require(layout.scalarAddress.width, "it takes a register or a number as its offset, not both");
  encoder.put(kAddsScalarOffset, 1);
  encoder.put(layout.scalarAddress, encoder.sourceCode(1), "the register code");
}

void encodeDataShare(Encoder& encoder, const MemoryLayout& layout) {
  const MachineInst& inst = encoder.inst;
  const OpInfo& row = encoder.row;
  const bool usesAddressField = row.sourceCount && dsUsesAddressField(inst.op);
  if (usesAddressField) encoder.put(layout.address[0], encoder.sourceCode(0));
  putData(encoder, layout, usesAddressField, writtenSourceCount(row));
  if (row.has(Trait::Gws) && row.sourceCount) encoder.put(layout.dataInAgprs, isAgpr(inst.sources[0].reg));
  encoder.put(layout.gds, inst.mods.gds || row.has(Trait::Gws), "gds");
  putOffset(encoder, layout.offset, 0, row.has(Trait::TwoAddresses) ? 0xff : 0xffff);
  if (row.has(Trait::TwoAddresses)) encoder.put({8, 8}, inst.mods.offset1, "offset1");
}

void encodeFlat(Encoder& encoder, const MemoryLayout& layout) {
  const MachineInst& inst = encoder.inst;
  const Target& target = encoder.target;
  const Format format = encoder.row.format;
  encoder.put(layout.segment, segmentOf(format));
  if (encoder.row.sourceCount && isOn(inst.sources[1])) {
    encoder.put(layout.scalarAddress, encoder.sourceCode(1), "the register code");
  } else if (target.hasNullRegister || format != Format::Flat) {
    const bool lacksBoth = format == Format::Scratch && !layout.hasAddress.width && !isOn(inst.sources[0]);
    encoder.require(!lacksBoth || target.hasNullRegister, "it needs an address");
    encoder.put(layout.scalarAddress, target.hasNullRegister && !lacksBoth ? nullCode(target) : kNoScalarAddress);
  }
  encoder.require(
      format != Format::Scratch || layout.hasAddress.width || !isOn(inst.sources[0]) || !isOn(inst.sources[1]),
      "it takes a vector or a scalar address, not both");
  if (!encoder.row.sourceCount) return;
  if (isOn(inst.sources[0])) encoder.put(layout.address[0], encoder.sourceCode(0));
  encoder.put(layout.hasAddress, format == Format::Scratch && isOn(inst.sources[0]));
  putData(encoder, layout, 2, writtenSourceCount(encoder.row));
  const bool isSigned = format != Format::Flat || target.generation == Generation::Gfx12;
  putOffset(encoder, layout.offset, isSigned ? target.minGlobalOffset : 0,
            format == Format::Flat ? target.maxFlatOffset : target.maxGlobalOffset);
}

void encodeBuffer(Encoder& encoder, const MemoryLayout& layout) {
  const MachineInst& inst = encoder.inst;
  if (!encoder.row.sourceCount) return;
  if (isOn(inst.sources[0])) encoder.put(layout.address[0], encoder.sourceCode(0));
  putDescriptor(encoder, layout, layout.descriptor, 1);
  // On gfx12 the offset can only be a register, and null reads as zero.
  const bool isNull =
      layout.scalarAddress.width < 8 && inst.sources[2].kind == Kind::Constant && !inst.sources[2].constant;
  encoder.put(layout.scalarAddress, isNull ? nullCode(encoder.target) : encoder.sourceCode(2),
              "a constant as the scalar offset");
  putData(encoder, layout, 3, writtenSourceCount(encoder.row));
  putOffset(encoder, layout.offset, 0, encoder.target.maxBufferOffset);
  encoder.put(layout.offen, inst.mods.offen);
  encoder.put(layout.idxen, inst.mods.idxen);
  encoder.require(!inst.mods.lds || !inst.resultCount, "a load to LDS has no result");
  encoder.put(layout.lds, inst.mods.lds, "lds");
  encoder.put(layout.tfe, inst.mods.tfe, "tfe");
  // gfx12 wants a valid format even where it does not convert.
  encoder.put(layout.format, encoder.row.format == Format::TypedBuffer ? inst.mods.format : layout.format.width != 0,
              "the format");
}

/// Returns whether the addresses need a dword beyond the layout's.
bool encodeImage(Encoder& encoder, const MemoryLayout& layout) {
  const MachineInst& inst = encoder.inst;
  const ImageControl image = inst.mods.image;
  putDescriptor(encoder, layout, layout.descriptor, ImageSource::Descriptor);
  if (isOn(inst.sources[ImageSource::Sampler])) putDescriptor(encoder, layout, layout.sampler, ImageSource::Sampler);
  putData(encoder, layout, ImageSource::Data, ImageSource::Data + isOn(inst.sources[ImageSource::Data]));
  encoder.put(layout.dmask, image.dmask, "dmask");
  // gfx803 takes the dimensions from the descriptor, and gfx12 never normalises without a sampler.
  encoder.put(layout.dim, image.dim);
  encoder.put(layout.unorm, image.unorm);
  encoder.put(layout.da, image.da);
  encoder.put(layout.r128, image.r128);
  encoder.put(layout.d16, image.d16);
  encoder.put(layout.a16, image.a16, "a16");
  encoder.put(layout.lwe, image.lwe, "lwe");
  encoder.put(layout.tfe, inst.mods.tfe);
  const ImageAddresses addresses = imageAddresses(inst, encoder.target);
  const bool namesEach = addresses.count > 1 && imageAddressingOf(encoder.target) == ImageAddressing::TupleOrSingles;
  encoder.require(!namesEach || addresses.pieces[addresses.count - 1].dwords == 1, "its address has too many pieces");
  for (unsigned at = 0; at < addresses.count; ++at) encoder.put(layout.address[at], number(addresses.pieces[at].reg));
  encoder.put(layout.addressDwords, addresses.count > 1);
  return layout.addressDwords.width && addresses.count > 1;
}
}  // namespace

void encodeMemory(Encoder& encoder) {
  const MemoryLayout& layout = memoryLayout(encoder.row, encoder.target);
  unsigned dwords = layout.dwords;
  encoder.put(kPrefix, layout.prefix);
  encoder.put(layout.op, encoder.opNumber());
  encoder.put(layout.opTop, encoder.opNumber() >> layout.op.width);
  putCachePolicy(encoder, layout);
  switch (encoder.row.format) {
    case Format::Smem: encodeScalar(encoder, layout); break;
    case Format::Ds: encodeDataShare(encoder, layout); break;
    case Format::Buffer:
    case Format::TypedBuffer: encodeBuffer(encoder, layout); break;
    case Format::Image: dwords += encodeImage(encoder, layout); break;
    default: encodeFlat(encoder, layout); break;
  }
  encoder.finish(dwords);
}
}  // namespace swell
