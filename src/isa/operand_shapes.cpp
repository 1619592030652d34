#include "isa/operand_shapes.h"

#include <algorithm>
#include <bit>

#include "isa/immediates.h"
#include "isa/operand_codes.h"
#include "support/error.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

constexpr const char* kMisaligned = "is not aligned";

unsigned imageDataDwords(const MachineInst& inst, const Target& target) {
  const ImageControl image = inst.mods.image;
  const unsigned components = info(inst.op).has(Trait::Gathers) ? 4 : std::max(1, std::popcount(image.dmask));
  const bool isPacked = image.d16 && target.generation != Generation::Gfx8;
  return (isPacked ? (components + 1) / 2 : components) + (inst.mods.tfe || image.lwe);
}

unsigned imageAddressDwords(const MachineInst& inst, const Target& target) {
  // For 1D, 2D, 3D, cube, 1D array, 2D array, 2D MSAA and 2D MSAA array.
  constexpr uint8_t kCoordinates[8] = {1, 2, 3, 3, 2, 3, 3, 4}, kGradientAxes[8] = {1, 2, 3, 2, 1, 2, 2, 2};
  const unsigned parts = info(inst.op).condition;
  const ImageControl image = inst.mods.image;
  const unsigned extras = std::popcount(parts & (ImagePart::Offset | ImagePart::Bias | ImagePart::Reference));
  if (target.generation < Generation::Gfx10) return extras + (parts & ImagePart::Gradients ? 2 : 1);

  const unsigned axes = parts & ImagePart::Gradients ? kGradientAxes[image.dim & 7] : 0;
  const unsigned gradients = 2 * (parts & ImagePart::HalfGradients ? (axes + 1) / 2 : axes);
  const unsigned rest =
      (parts & ImagePart::NoCoordinates ? 0 : kCoordinates[image.dim & 7]) + !!(parts & ImagePart::Level);
  return extras + gradients + (image.a16 ? (rest + 1) / 2 : rest);
}

const char* findRegisterFault(const MachineOperand& operand, const OperandInfo& place, const Target& target) {
  const unsigned first = number(operand.reg), last = first + operand.dwords - 1;
  if (isScalar(operand.reg)) {
    if (!place.takes(Accepts::Sgpr)) return "cannot be a scalar register";
    const unsigned code = scalarCode(operand.reg, target);
    if (code == kNoCode) return "is a register that the target lacks";
    if (operand.dwords == 1 || hasAnySize(operand.reg)) return nullptr;
    const unsigned end = isSgpr(operand.reg)                                  ? target.addressableSgprs
                         : operand.reg >= Reg::Ttmp0 && operand.reg < Reg::M0 ? number(Reg::M0)
                         : operand.reg == Reg::M0                             ? first + 1
                                                                              : first + 2;
    if (last >= end) return "runs past the last register";
    return code % (operand.dwords > 2 ? 4 : 2) ? kMisaligned : nullptr;
  }
  if (isVgpr(operand.reg) ? !place.takes(Accepts::Vgpr) : !place.takes(Accepts::Agpr) || !target.hasAgprs)
    return isVgpr(operand.reg) ? "cannot be a VGPR" : "cannot be an accumulator register";
  if (last >= kRegCount || last >> 8 != first >> 8) return "runs past the last register";
  return target.alignsVgprTuples && operand.dwords > 1 && first % 2 ? kMisaligned : nullptr;
}

const char* findUnusualFault(const MachineOperand& operand, const OperandInfo& place, unsigned dwords,
                             const Target& target) {
  switch (operand.kind) {
    case Kind::Register:
      if (operand.dwords != dwords && !hasAnySize(operand.reg)) return "has the wrong size";
      return findRegisterFault(operand, place, target);
    case Kind::Constant:
      return place.takes(Accepts::Inline | Accepts::Literal) || isField(place.type) ? nullptr : "cannot be a constant";
    case Kind::Off: break;
  }
  return place.takes(Accepts::Off) ? nullptr : "is missing";
}

/// Most operands are one VGPR, which needs no more checks than these.
inline const char* findFault(const MachineOperand& operand, const OperandInfo& place, unsigned dwords,
                             const Target& target) {
  const bool isOneVgpr = operand.kind == Kind::Register && isVgpr(operand.reg) && operand.dwords == 1;
  return isOneVgpr && dwords == 1 && place.takes(Accepts::Vgpr) ? nullptr
                                                                : findUnusualFault(operand, place, dwords, target);
}

const char* findImageFault(const MachineInst& inst, const Target& target, unsigned& culprit) {
  const OpInfo& row = info(inst.op);
  unsigned total = 0;
  for (unsigned at = 0; at < inst.sourceCount; ++at, ++culprit) {
    const MachineOperand& source = inst.sources[at];
    const bool isAddress = at >= ImageSource::FirstAddress;
    const bool isNeeded =
        at == ImageSource::Sampler ? row.has(Trait::Samples) : at != ImageSource::Data || row.has(Trait::Stores);
    if (isNeeded == (source.kind == Kind::Off)) return isNeeded ? "is missing" : "is one that the instruction lacks";
    const unsigned dwords = isAddress ? source.dwords : sourceDwords(inst, at, target);
    if (const char* fault =
            findFault(source, row.sources[isAddress ? unsigned{ImageSource::FirstAddress} : at], dwords, target))
      return fault;
    if (isAddress) total += dwords;
  }
  --culprit;
  return total < imageAddressDwords(inst, target) ? "leaves the address too short" : nullptr;
}

bool isResultOptional(const MachineInst& inst, const OpInfo& row) {
  return (row.has(Trait::Atomic) && row.format != Format::Ds) || (inst.mods.lds && row.isBuffer());
}
}  // namespace

unsigned variableResultDwords(const MachineInst& inst, const Target& target) {
  const OpInfo& row = info(inst.op);
  return row.format == Format::Image ? imageDataDwords(inst, target) : dwordsOf(row.results[0], target) + inst.mods.tfe;
}

unsigned variableSourceDwords(const MachineInst& inst, unsigned at, const Target& target) {
  switch (info(inst.op).format) {
    case Format::Mfma: return factorDwords(at ? inst.mods.matrix.blgp : inst.mods.matrix.cbsz);
    case Format::Global: return inst.sources[1].kind == Kind::Off ? 2 : 1;
    case Format::Image:
      return at == ImageSource::Data ? imageDataDwords(inst, target) : imageAddressDwords(inst, target);
    default: return unsigned{inst.mods.offen} + inst.mods.idxen;
  }
}

bool isValidDppControl(unsigned control, const Target& target) {
  const bool isRdna = target.generation >= Generation::Gfx10;
  if (control < Dpp::RowShiftLeft || control == Dpp::RowMirror || control == Dpp::RowHalfMirror) return true;
  if (control < Dpp::WaveShiftLeft1) return control % 16 != 0;
  if (control < Dpp::RowMirror) return !isRdna && control % 4 == 0;
  if (control < Dpp::RowShare) return !isRdna && control <= Dpp::RowBroadcast31;
  if (control < Dpp::RowXorMask) return isRdna || target.hasUnifiedVgprs;
  return isRdna && control < Dpp::RowXorMask + 16;
}

unsigned maxImageAddresses(const OpInfo& row, const Target& target) {
  if (target.generation < Generation::Gfx10) return 1;
  return target.generation == Generation::Gfx12 && row.has(Trait::Samples | Trait::Gathers) ? 4 : 5;
}

ImageAddresses imageAddresses(const MachineInst& inst, const Target& target) {
  const bool isOneTuple = target.generation < Generation::Gfx12 && inst.sourceCount == ImageSource::FirstAddress + 1;
  const unsigned most = isOneTuple ? 1 : maxImageAddresses(info(inst.op), target);
  // A tuple may be longer than the address. Before gfx10 there is no telling, since the descriptor has the number of
  // dimensions.
  unsigned left = target.generation < Generation::Gfx10 ? ~0U : imageAddressDwords(inst, target);
  ImageAddresses addresses;
  for (unsigned at = ImageSource::FirstAddress; at < inst.sourceCount; ++at)
    for (unsigned dword = 0; dword < inst.sources[at].dwords && left; ++dword, --left) {
      const Reg reg = inst.sources[at].reg + dword;
      if (addresses.count < most) addresses.pieces[addresses.count++] = {.kind = Kind::Register, .reg = reg};
      MachineOperand& last = addresses.pieces[addresses.count - 1];
      if (last.reg + last.dwords != reg) fail("the last registers of an image address must be consecutive");
      ++last.dwords;
    }
  return addresses;
}

void addTiedSource(MachineInst& inst) {
  const OpInfo& row = info(inst.op);
  if (!row.has(Trait::TiedResult) || !inst.resultCount) return;
  MachineOperand& old = inst.sources[row.sourceCount - 1];
  const uint8_t ownMods = old.mods;
  old = inst.results[0];
  if (!is16Bit(row.results[0].type)) old.mods = ownMods;
  inst.sourceCount = row.sourceCount;
}

const char* findOperandFault(const MachineInst& inst, const Target& target, unsigned& culprit) {
  const OpInfo& row = info(inst.op);
  const unsigned results = lacksCompareResult(row, target) ? 0 : row.resultCount;
  for (culprit = 0; culprit < std::min<unsigned>(results, inst.resultCount); ++culprit) {
    const MachineOperand& result = inst.results[culprit];
    // An image's compare-and-swap returns less than its data, whose size the assembly shows.
    const bool isPartOfData = row.format == Format::Image && row.has(Trait::Atomic);
    const unsigned dwords = isPartOfData ? result.dwords : resultDwords(inst, culprit, target);
    const char* const fault = findFault(result, row.results[culprit], dwords, target);
    if (fault && (fault != kMisaligned || inst.op != Op::DsReadB96TrB6)) return fault;
    if (result.reg >= Reg::SharedBase && result.reg <= Reg::Scc) return "cannot be written";
  }
  if (inst.resultCount < results && !isResultOptional(inst, row)) return "is missing";
  culprit = inst.resultCount;
  if (row.format == Format::Image) return findImageFault(inst, target, culprit);

  for (unsigned at = 0, count = writtenSourceCount(row); at < count; ++at, ++culprit) {
    if (at >= inst.sourceCount) return inst.op == Op::SEndpgm ? nullptr : "is missing";
    const unsigned dwords = sourceDwords(inst, at, target);
    if (const char* fault = findFault(inst.sources[at], row.sources[at], dwords, target)) return fault;
  }
  if (row.isBuffer() && row.sourceCount && (inst.mods.offen || inst.mods.idxen) && inst.sources[0].kind == Kind::Off)
    return culprit = inst.resultCount, "is missing";
  if (row.has(Trait::TiedResult) && inst.sourceCount >= row.sourceCount) {
    const MachineOperand& old = inst.sources[row.sourceCount - 1];
    if (old.kind == Kind::Constant || (old.kind == Kind::Register && old.reg != inst.results[0].reg))
      return "is not in the result's register";
  }
  return nullptr;
}
}  // namespace swell
