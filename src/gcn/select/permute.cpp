// v_perm_b32 takes any four bytes of two registers. So the shifts, masks and permutations that only bring bytes to it
// are not needed: each byte of the result is traced back through them, as far as leaves at most two registers.
//
//   a = x >> 8; b = bfe x, 16, 8; r = perm a, b, ...   ->   r = perm x, x, ...
#include <optional>

#include "gcn/select/rules.h"

namespace swell {
namespace {
constexpr unsigned kBytes = 4, kZeroByte = 0x0c, kDeepestTrace = 3;

struct Byte {
  Operand dword;  ///< Off for a byte of zeros
  unsigned place = 0;
};

Byte byteOf(const Operand& dword, unsigned place) {
  const bool isZero = place >= kBytes || dword.isUndef() || (dword.isConstant() && !(dword.bits >> 8 * place & 0xff));
  return isZero ? Byte{} : Byte{dword, place};
}

/// Where a byte of the instruction's result comes from, if it comes whole.
std::optional<Byte> sourceOf(const Inst& inst, unsigned place) {
  if (inst.is(Generic::PackHalves)) return byteOf(inst.source(place / 2), place % 2);
  if (inst.type != Type::I32 || inst.sourceCount < 2 || !inst.sources().back().isConstant()) return std::nullopt;
  const Operand x = inst.source(0);
  const auto constant = static_cast<uint32_t>(inst.sources().back().bits);
  const unsigned ofPlace = constant >> 8 * place & 0xff, bytes = constant % 32 / 8;
  switch (inst.generic()) {
    case Generic::Permute:
      if (ofPlace < 2 * kBytes) return byteOf(inst.source(ofPlace < kBytes), ofPlace % kBytes);
      return ofPlace == kZeroByte ? std::optional(Byte{}) : std::nullopt;
    case Generic::And:
      if (ofPlace != 0 && ofPlace != 0xff) return std::nullopt;
      return ofPlace ? byteOf(x, place) : Byte{};
    case Generic::LShr: return constant % 8 ? std::nullopt : std::optional(byteOf(x, place + bytes));
    case Generic::Shl: return constant % 8 ? std::nullopt : std::optional(byteOf(x, place - bytes));
    case Generic::ExtractU:
      if (constant % 8 || inst.source(1).bits % 8) return std::nullopt;
      return place < constant / 8 ? byteOf(x, place + unsigned(inst.source(1).bits) / 8) : Byte{};
    default: return std::nullopt;
  }
}

struct Permutation {
  SmallVector<Operand, kBytes> dwords;
  uint32_t picks = 0;
  bool savesWork = false;
};

std::optional<Permutation> trace(const Selector& selector, const Inst& inst, unsigned depth) {
  Permutation found;
  for (unsigned place = 0; place < kBytes; ++place) {
    std::optional<Byte> byte = sourceOf(inst, place);
    if (!byte) return std::nullopt;
    for (unsigned step = 0; step < depth && selector.isLocal(byte->dword) && selector.isVector(byte->dword); ++step) {
      const Inst* const inner = selector.producer(byte->dword);
      const std::optional<Byte> further = inner ? sourceOf(*inner, byte->place) : std::nullopt;
      if (!further) break;
      found.savesWork = true;
      byte = further;
    }
    if (byte->dword.isOff()) {
      found.picks |= kZeroByte << 8 * place;
      continue;
    }
    if (!found.dwords.contains(byte->dword)) found.dwords.push_back(byte->dword);
    found.picks |= (byte->place + (found.dwords[0] == byte->dword ? 0 : kBytes)) << 8 * place;
  }
  return found;
}
}  // namespace

bool fusePermutation(Selector& selector, const Inst& inst) {
  for (unsigned depth = kDeepestTrace; depth > 0; --depth) {
    const std::optional<Permutation> found = trace(selector, inst, depth);
    if (!found || !found->savesWork || found->dwords.empty()) return false;
    if (found->dwords.size() > 2) continue;
    selector.valu(Op::VPermB32, inst.results(), {found->dwords.back(), found->dwords[0], Operand::c32(found->picks)});
    return true;
  }
  return false;
}
}  // namespace swell
