#include "ir/verify_generic.h"

#include <algorithm>

#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "ir/poison.h"

namespace swell {
namespace {
using enum Generic;

/// A letter for each result, then '=', then one for each source. t has the size of the type, and f that of the type
/// that is converted from. d is a dword, w two, k a constant dword, b a boolean, a an address, s a symbol, and n any
/// number of dwords. A star allows anything further.
std::string_view shapeOf(Generic opcode) {
  switch (opcode) {
    case Shl:
    case LShr:
    case AShr:
    case Ldexp: return "t=td";
    case MulWideU:
    case MulWideS: return "w=dd";
    case ExtractU:
    case ExtractS: return "d=dkk";
    case FunnelRight:
    case Permute: return "d=ddd";
    case MulHighU:
    case MulHighS:
    case MulU24:
    case MulS24:
    case PackHalves: return "d=dd";
    case LeadingZeros:
    case TrailingZeros:
    case PopCount:
    case FrexpExponent: return "d=t";
    case Abs:
    case BitReverse:
    case Freeze: return "d=d";
    case ICmp:
    case FCmp: return "b=tt";
    case FClass: return "b=td";
    case Select: return "t=btt";
    case Minimum:
    case Maximum:
    case FAdd:
    case FSub:
    case FMul:
    case FMin:
    case FMax:
    case CopySign: return "t=tt";
    case Fma:
    case DivFixup: return "t=ttt";
    case DivScale: return "tb=ttt";
    case DivFmas: return "t=tttb";
    case Load: return "n=a";
    case Store: return "=an";
    case Atomic: return "t=at";
    case CmpXchg: return "t=att";
    case Input:
    case Argument: return "n=";
    case Aperture: return "d=";
    case SymbolAddress: return "a=s";
    case StackAllocate: return "d=dk";
    case ExtractDynamic: return "d=ndk";
    case InsertDynamic: return "n=ndkd";
    case Generic::Intrinsic: return "*=*";
    case Call: return "*=a*";
    case Branch: return "=b";
    case Return: return "=*";
    case Fence:
    case Jump:
    case Unreachable: return "=";
    default: break;
  }
  switch (familyOf(opcode)) {
    case GenericFamily::Conversion: return "t=f";
    case GenericFamily::Elementary:
    case GenericFamily::Float: return "t=t";
    default: return "t=tt";
  }
}

bool fits(char letter, const Operand& operand, const Inst& inst) {
  if (letter == 's') return operand.kind == Operand::Kind::Symbol;
  const bool isData = operand.isValue() || operand.isConstant() || operand.isUndef() ||
                      operand.kind == Operand::Kind::Frame || (operand.kind == Operand::Kind::Symbol && inst.is(Call));
  if (!isData) return false;
  switch (letter) {
    case 't': return operand.dwords == dwordsOf(inst.type);
    case 'f': return operand.dwords == dwordsOf(sourceTypeOf(inst));
    case 'k': return operand.isConstant() && operand.dwords == 1;
    case 'b': return operand.dwords == 0;
    case 'd': return operand.dwords == 1;
    case 'w': return operand.dwords == 2;
    case 'a': return operand.dwords == 1 || operand.dwords == 2;
    default: return operand.dwords > 0;
  }
}

bool fits(std::string_view letters, std::span<const Operand> operands, const Inst& inst) {
  const bool isOpen = letters.ends_with('*');
  letters.remove_suffix(isOpen);
  if (isOpen ? operands.size() < letters.size() : operands.size() != letters.size()) return false;
  for (size_t at = 0; at < letters.size(); ++at)
    if (!fits(letters[at], operands[at], inst)) return false;
  return true;
}

bool isFloatType(Type type) {
  return type == Type::F16 || type == Type::Bf16 || type == Type::F32 || type == Type::F64;
}

bool suitsType(const Inst& inst) {
  const Generic opcode = inst.generic();
  const bool isInteger = inst.type == Type::I32 || inst.type == Type::I64;
  switch (familyOf(opcode)) {
    case GenericFamily::Integer:
      if (inst.type == Type::V2I16) return hasTrait(opcode, GenericTrait::PairsHalves);
      if (inst.type == Type::I64) return !saturates(opcode) && !shapeOf(opcode).starts_with("d=d");
      return inst.type == Type::I32 ? !shapeOf(opcode).starts_with('w') : inst.type == Type::I1 && isBitwise(opcode);
    case GenericFamily::IntegerDivision: return isInteger;
    case GenericFamily::Select: return isInteger || inst.type == Type::I1;
    case GenericFamily::Comparison: return opcode == ICmp ? isInteger : isFloatType(inst.type);
    case GenericFamily::Float: return isFloatType(inst.type) || isPair(inst.type);
    case GenericFamily::FloatDivision:
    case GenericFamily::Elementary: return isFloatType(inst.type);
    case GenericFamily::Conversion: {
      const Type from = sourceTypeOf(inst);
      if (opcode == FloatToSInt || opcode == FloatToUInt) return isInteger && isFloatType(from);
      return isFloatType(inst.type) &&
             (opcode == FConvert ? isFloatType(from) : from == Type::I32 || from == Type::I64);
    }
    default: return true;
  }
}

/// The sources that the passes on generic code look at.
unsigned leastSourcesOf(swell::Intrinsic intrinsic) {
  using enum swell::Intrinsic;
  switch (intrinsic) {
    case BufferLoad: return 5;
    case BufferStore:
    case BufferAtomic: return 6;
    case MaskedCountLow:
    case MaskedCountHigh:
    case WaveReduce: return 2;
    case ReadFirstLane: return 1;
    default: return isFamily(intrinsic);
  }
}

std::string_view findMeaningFault(const Inst& inst, const Function& function) {
  switch (inst.generic()) {
    case ExtractU:
    case ExtractS:
      return inst.source(2).bits == 0 || inst.source(1).bits + inst.source(2).bits > 32
                 ? "the field is not in the dword"
                 : "";
    case Argument:
      return !function.isKernel() && parameterOf(inst) >= function.signature.parameters.size()
                 ? "there is no such parameter"
                 : "";
    case Call: return signatureOf(inst) >= function.signatures.size() ? "there is no such signature" : "";
    case InsertDynamic:
      return inst.result().dwords != inst.source(0).dwords ? "the result is not of the tuple's size" : "";
    case Generic::Intrinsic: return inst.sourceCount < leastSourcesOf(intrinsicOf(inst)) ? "a source is missing" : "";
    default: return {};
  }
}
}  // namespace

unsigned namedVariantCount(Generic opcode) {
  switch (opcode) {
    case ICmp: return unsigned(IntPredicate::Sle) + 1;
    case FCmp: return unsigned(FloatPredicate::True) + 1;
    case Atomic: return unsigned(AtomicOp::FMin) + 1;
    case Input: return unsigned(KernelInput::LdsKernelId) + 1;
    case Generic::Intrinsic: return unsigned(swell::Intrinsic::Count);
    case Load: return unsigned(Extension::Sign) + 1;
    case Aperture: return unsigned(AddressSpace::Private) + 1;
    default: return familyOf(opcode) == GenericFamily::Conversion ? unsigned(Type::V2F32) + 1 : 0;
  }
}

std::string findGenericFault(const Inst& inst, const Function& function) {
  if (!suitsType(inst)) return "the instruction does not take this type";
  const std::string_view shape = shapeOf(inst.generic());
  const size_t equals = shape.find('=');
  if (!fits(shape.substr(0, equals), inst.results(), inst) || !std::ranges::all_of(inst.results(), &Operand::isValue))
    return "the results are not of the number or size that the instruction gives";
  if (!fits(shape.substr(equals + 1), inst.sources(), inst))
    return "the sources are not of the number, kind or size that the instruction takes";
  if (inst.flags & kPoisonFlags & ~poisonFlagsAllowedOn(inst))
    return "the instruction has a flag that means nothing on it";
  if (inst.location && inst.location >= function.locations.size()) return "there is no such location";
  return std::string(findMeaningFault(inst, function));
}
}  // namespace swell
