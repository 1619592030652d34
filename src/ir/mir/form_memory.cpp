// How LLVM spells the instructions that access memory.
#include "ir/mir/form.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"

namespace swell {
namespace {
bool hasSource(const Inst& inst, unsigned at) { return at < explicitSourceCount(inst) && !inst.source(at).isOff(); }
char lastSourceSlot(const OpInfo& row) { return char('0' + row.sourceCount - 1); }

void addResult(MirForm& form, const Inst& inst) {
  form.definitions = hasExplicitResult(inst);
  if (form.definitions) form.slots += Slot::Result0;
}

void describeScalarAccess(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  addResult(form, inst);
  if (row.sourceCount == 0) return;
  if (row.has(Trait::Stores)) form.slots += '2';
  form.slots += '0';
  if (!hasSource(inst, 1)) {
    form.name += "_IMM";
    form.slots += "oh";
  } else if (!target.addsScalarOffsets) {
    form.name += "_SGPR";
    form.slots += "1h";
  } else {
    form.name += "_SGPR_IMM";
    form.slots += "1oh";
  }
  if (row.has(Trait::Atomic) && form.definitions) form.name += "_RTN";
}

void describeDs(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const OpInfo& row = info(inst.op());
  addResult(form, inst);
  if (inst.is(Op::DsNop)) return void(form.usesM0 = true);
  const unsigned untied = row.sourceCount - row.has(Trait::TiedResult);
  for (unsigned at = 0; at < untied; ++at)
    form.slots += row.has(Trait::Gws) && target.alignsVgprTuples ? char{Slot::Pair} : char('0' + at);
  form.slots += row.has(Trait::TwoAddresses) ? "op" : "o";
  const bool permutes = form.name.find("PERMUTE") != std::string::npos;
  if (!permutes && !row.has(Trait::Gws) && !inst.is(Op::DsOrderedCount)) form.slots += Slot::Gds;
  if (row.has(Trait::TiedResult)) form.slots += lastSourceSlot(row);

  // The forms that do not read M0 have a suffix, but for those that gfx803 lacks.
  const auto names = [&](std::string_view part) { return form.name.find(part) != std::string::npos; };
  const bool isLaterAtomic =
      names("_ADD_F64") || names("_ADD_RTN_F64") || names("_PK_ADD") || names("_COND_SUB") || names("_SUB_CLAMP");
  const bool hasBothForms = !permutes && !isLaterAtomic && !inst.is(Op::DsSwizzleB32) &&
                            !row.has(Trait::ReadsM0 | Trait::D16 | Trait::Transposes);
  form.usesM0 |= isLaterAtomic || inst.is(Op::DsBpermuteFiB32);
  const bool takesAgprs = (hasExplicitResult(inst) && untied > 1 && isAccumulator(function, inst.result())) ||
                          (untied > 2 && isAccumulator(function, inst.source(1)));
  if (takesAgprs) {
    form.name += "_agpr";
  } else if (hasBothForms && !target.ldsNeedsM0 && !inst.mods.gds) {
    form.name += "_gfx9";
  }
}

void describeFlat(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const OpInfo& row = info(inst.op());
  if (!row.accessesMemory() || row.has(Trait::CacheControl)) return void(form.slots = "h");
  addResult(form, inst);
  const bool hasVector = hasSource(inst, 0), hasScalar = hasSource(inst, 1);
  const bool hasData = row.has(Trait::Stores) && !row.has(Trait::LoadsToLds);
  const std::string vaddr = hasVector ? "0" : "", saddr = hasScalar ? "1" : "", data = hasData ? "2" : "";
  if (row.format == Format::Scratch) {
    form.name += hasScalar ? (hasVector ? "_SVS" : "_SADDR") : hasVector ? "" : "_ST";
    form.slots += data + vaddr + saddr;
  } else {
    if (form.name.starts_with("GLOBAL_LOAD_TR_")) append(form.name, "_w{}", target.waveSize);
    if (hasScalar) form.name += "_SADDR";
    form.slots += hasData ? vaddr + data + saddr : saddr + vaddr;
  }
  form.slots += "oh";
  if (row.has(Trait::TiedResult)) form.slots += lastSourceSlot(row);
  if (row.has(Trait::Atomic) && form.definitions)
    form.name += isAccumulator(function, inst.result()) ? "_RTN_agpr" : "_RTN";
  form.usesFlatScratch = row.format != Format::Global && !row.has(Trait::LoadsToLds);
}

void describeBuffer(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  const Modifiers& mods = inst.mods;
  if (row.sourceCount == 0) {
    if (form.name == "BUFFER_INV" || form.name == "BUFFER_WBL2") form.slots = "h";
    return;
  }
  addResult(form, inst);
  if (row.has(Trait::Stores)) form.slots += '3';
  if (mods.offen || mods.idxen) form.slots += '0';
  form.slots += row.format == Format::TypedBuffer ? "12ofh" : "12oh";
  if (!row.has(Trait::Atomic)) form.slots += Slot::Zero;
  if (row.has(Trait::TiedResult) && !row.has(Trait::Atomic | Trait::Formatted)) form.slots += lastSourceSlot(row);

  if (!target.packsD16 && row.has(Trait::D16)) form.name += "_gfx80";
  if (mods.tfe) form.name += "_TFE";
  if (mods.lds) form.name += "_LDS";
  if (!target.bufferOffsetTakesConstants) form.name += "_VBUFFER";
  form.name += mods.offen ? (mods.idxen ? "_BOTHEN" : "_OFFEN") : mods.idxen ? "_IDXEN" : "_OFFSET";
  if (row.has(Trait::Atomic) && form.definitions) form.name += "_RTN";
}

std::string_view imageFields(const OpInfo& row, const Target& target) {
  if (target.hasUnifiedVgprs) return "muhswy";
  if (imageAddressingOf(target) == ImageAddressing::Tuple) return target.hasHalfImageAddresses ? "muhstwy" : "muhRtwy";
  return imageAddressingOf(target) == ImageAddressing::Pieces && !row.has(Trait::Samples) ? "mihRst" : "miuhRstw";
}

void describeImage(MirForm& form, const Inst& inst, const Target& target) {
  constexpr unsigned kData = 2, kFirstAddress = 3;
  const OpInfo& row = info(inst.op());
  const unsigned sources = explicitSourceCount(inst);
  addResult(form, inst);
  if (row.has(Trait::Stores)) form.slots += '2';
  unsigned addressDwords = 0;
  for (unsigned at = kFirstAddress; at < sources && at < 8; ++at) {
    form.slots += char('0' + at);
    addressDwords += inst.source(at).dwords;
  }
  form.slots += row.has(Trait::Samples) ? "01" : "0";
  form.slots += imageFields(row, target);
  if (!row.has(Trait::Atomic) && !form.name.starts_with("IMAGE_GET_") && form.name.find("_PCK") == std::string::npos)
    form.slots += Slot::D16;

  const unsigned dataDwords = form.definitions && !row.has(Trait::Atomic) ? inst.result().dwords
                              : sources > kData                           ? inst.source(kData).dwords
                                                                          : 0;
  if (row.has(Trait::Atomic) && !form.definitions) form.name += "_NORTN";
  append(form.name, "_V{}_V{}", dataDwords, addressDwords);
  const ImageAddressing addressing = imageAddressingOf(target);
  if (addressing != ImageAddressing::Pieces && sources > kFirstAddress + 1) form.name += "_nsa";
  if (addressing != ImageAddressing::Tuple) {
    append(form.name, "_{}", generationName(target));
  } else if (target.hasUnifiedVgprs) {
    form.name += "_gfx90a";
  } else if (row.has(Trait::Atomic)) {
    form.name += "_vi";
  }
}
}  // namespace

void describeMemoryAccess(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const OpInfo& row = info(inst.op());
  if (row.format == Format::Smem) return describeScalarAccess(form, inst, target);
  form.usesExec = true;
  if (row.format == Format::Ds) return describeDs(form, inst, function, target);
  if (row.isFlatFamily()) return describeFlat(form, inst, function, target);
  if (row.isBuffer()) return describeBuffer(form, inst, target);
  describeImage(form, inst, target);
}
}  // namespace swell
