#include "gcn/select/special/register_places.h"

#include <algorithm>
#include <bit>

namespace swell {
namespace {
constexpr unsigned kFirstChainVgpr = 8;

bool isAlignedTuple(Reg reg, unsigned dwords, const Target& target) {
  if (dwords == 1) return true;
  if (isScalar(reg)) return number(reg) % std::min(std::bit_ceil(dwords), 4U) == 0;
  return !target.alignsVgprTuples || number(reg) % 2 == 0;
}

bool formTuple(std::span<const ArgumentPlace> places, const Target& target) {
  for (unsigned at = 0; at < places.size(); ++at)
    if (places[at].reg == Reg::None || places[at].reg != places[0].reg + at) return false;
  return isAlignedTuple(places[0].reg, places.size(), target);
}
}  // namespace

ArgumentLayout layOutShaderValues(std::span<const Parameter> parameters, CallingConvention convention,
                                  const Target& target) {
  const bool isChained = convention == CallingConvention::Chain || convention == CallingConvention::ChainPreserve;
  unsigned sgprs = 0, vgprs = isChained ? kFirstChainVgpr : 0;
  ArgumentLayout layout;
  for (const Parameter& parameter : parameters) {
    if (parameter.byValueBytes) fail("a shader cannot take an object by value");
    for (unsigned dword = 0; dword < parameter.dwords; ++dword)
      layout.places.push_back({.reg = parameter.inScalarRegisters ? sgpr(sgprs++) : vgpr(vgprs++)});
  }
  if (sgprs > target.addressableSgprs || vgprs > target.addressableVgprs)
    fail("the values that a shader passes need {} SGPRs and {} VGPRs, but {} has {} and {}", sgprs, vgprs, target.name,
         target.addressableSgprs, target.addressableVgprs);
  return layout;
}

Operand Arrivals::add(Reg reg, unsigned dwords) {
  const Operand value = isScalar(reg) ? emitter_.newScalar(dwords) : emitter_.newVector(dwords);
  results_.push_back(value.fixedTo(reg));
  return value;
}

void Arrivals::receive(Operand result, Reg reg) {
  if (emitter_.isVector(result) != isScalar(reg)) return results_.push_back(result.fixedTo(reg));
  gathered_.push_back({result, {add(reg, result.dwords)}});
}

void Arrivals::receive(Operand result, std::span<const ArgumentPlace> places) {
  SWELL_CHECK(result.dwords == places.size());
  if (formTuple(places, emitter_.target)) return receive(result, places[0].reg);
  Gathered gathered{result, {}};
  for (const ArgumentPlace& place : places)
    gathered.pieces.push_back(place.reg == Reg::None ? Operand::undef(1) : add(place.reg, 1));
  gathered_.push_back(std::move(gathered));
}

Inst* Arrivals::emit(Pseudo opcode, Operands sources) {
  Inst* const inst = emitter_.emit(opcode, results_, sources);
  for (const auto& [result, pieces] : gathered_) {
    if (pieces.size() == 1) {
      emitter_.copy(result, pieces[0]);
    } else {
      emitter_.pack(result, pieces);
    }
  }
  return inst;
}

void handOver(Emitter& emitter, Operand value, Reg reg, std::vector<Operand>& sources) {
  if (value.isUndef()) return;
  if (!value.isConstant()) value = isScalar(reg) ? emitter.toSgpr(value) : emitter.toVector(value);
  sources.push_back(value.fixedTo(reg));
}

void handOver(Emitter& emitter, Operand value, std::span<const ArgumentPlace> places, std::vector<Operand>& sources) {
  if (value.isUndef()) return;
  SWELL_CHECK(value.dwords == places.size());
  const bool isWhole = value.isValue() && value.dwords == emitter.function[value.value()].dwords;
  if (isWhole && formTuple(places, emitter.target)) return handOver(emitter, value, places[0].reg, sources);
  for (unsigned dword = 0; dword < places.size(); ++dword)
    if (places[dword].reg != Reg::None) handOver(emitter, value.part(dword), places[dword].reg, sources);
}
}  // namespace swell
