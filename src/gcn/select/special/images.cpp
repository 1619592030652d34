#include "gcn/select/special/families.h"
#include "gcn/select/special/whole_wave.h"
#include "isa/chip_quirks.h"

namespace swell {
namespace {
constexpr unsigned kDataPlace = 2, kFirstAddressPlace = 3;

/// In how many places the address goes. The last takes all the dwords that are left.
unsigned addressPieces(unsigned dwords, bool hasSampler, const Target& target) {
  constexpr unsigned kMostPieces = 5;
  // Naming the pieces takes a longer encoding, which only pays where it may save two moves.
  switch (imageAddressingOf(target)) {
    case ImageAddressing::Tuple: break;
    case ImageAddressing::TupleOrSingles: return dwords < 3 || dwords > kMostPieces ? 1 : dwords;
    case ImageAddressing::TupleOrPieces: return dwords < 3 ? 1 : std::min(dwords, kMostPieces);
    case ImageAddressing::Pieces: return std::min(dwords, kMostPieces - hasSampler);
  }
  return 1;
}

Operand addressTuple(Selector& selector, std::span<const Operand> dwords) {
  constexpr unsigned kLongestExactTuple = 12, kLongestTuple = 16;
  if (dwords.size() == 1) return selector.toVector(dwords[0]);
  std::vector<Operand> pieces(dwords.begin(), dwords.end());
  if (pieces.size() > kLongestExactTuple) pieces.resize(kLongestTuple, Operand::undef(1));
  return selector.packVector(pieces);
}

/// Whether the level of detail follows from the coordinates of the other pixels in the quad.
bool takesDerivatives(const Selector& selector, Op op) {
  if (selector.function.signature.convention != CallingConvention::PixelShader || !info(op).has(Trait::Samples))
    return false;
  const std::string name = mirName(op) + "_";
  for (const char* const explicitLevel : {"_L_", "_LZ_", "_D_", "_CD_"})
    if (name.find(explicitLevel) != std::string::npos) return false;
  return true;
}
}  // namespace

void selectImage(Selector& selector, const Inst& inst) {
  const Operand sampler = inst.source(1);
  std::vector<Operand> sources{sgprOrDivergent(selector, inst.source(0)),
                               sampler.isOff() ? sampler : sgprOrDivergent(selector, sampler), inst.source(kDataPlace)};
  const std::span<const Operand> address =
      inst.sources().subspan(kFirstAddressPlace, inst.sourceCount - kFirstAddressPlace - 1);
  const unsigned pieces = addressPieces(address.size(), !sampler.isOff(), selector.target);
  for (unsigned at = 0; at + 1 < pieces; ++at) sources.push_back(selector.toVector(address[at]));
  sources.push_back(addressTuple(selector, address.subspan(pieces - 1)));
  Inst* const access = emitDescribedAccess(selector, inst, std::move(sources), kDataPlace, inst.mods);
  if (takesDerivatives(selector, access->op())) widenLanes(*access, LaneScope::Quads);
}
}  // namespace swell
