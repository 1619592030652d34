// MODE has two bits for the rounding of floats, and two for that of doubles and halves: 0 to nearest, 1 upwards,
// 2 downwards, 3 to zero. C numbers the same modes 1, 2, 3 and 0. Where the two fields differ, LLVM counts on from 8,
// through the twelve pairs in the hardware's order.
#include "import/intrinsics/float_environment.h"

#include <llvm/IR/Intrinsics.h>

#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

/// The low bits of a hardware register.
struct Field {
  unsigned number, bits;
  Operand encoded() const { return Operand::c32(number | (bits - 1) << 11); }
};
constexpr Field kRounding{1, 4}, kFloatModes{1, 19}, kWholeMode{1, 23}, kRaisedExceptions{3, 5};
/// Bits 10 and 11 of MODE are for graphics and for debugging.
constexpr uint32_t kFloatModeBits = 0x7f3ff;
constexpr unsigned kFirstMixedRounding = 8;

Operand read(GenericBuilder& b, Field field) {
  Inst* const inst =
      b.append(Generic::Intrinsic, Type::None, 1, {field.encoded(), Operand::c32(unsigned(Op::SGetregB32))});
  inst->setVariant(Intrinsic::ScalarRead);
  return inst->result();
}

void write(GenericBuilder& b, Field field, Operand value) {
  b.appendEffect(Generic::Intrinsic, Type::I32, {field.encoded(), value})->setVariant(Intrinsic::SetRegister);
}

Operand oneIf(GenericBuilder& b, Operand condition) { return b.select(condition, Operand::c32(1), Operand::c32(0)); }

Operand roundingNumberOf(GenericBuilder& b, Operand bits) {
  const Operand ofFloats = b.bitAnd(bits, 3), ofOthers = b.lshr(bits, 2);
  const Operand pair = b.add(b.mul(ofFloats, Operand::c32(3)),
                             b.sub(ofOthers, oneIf(b, b.compare(IntPredicate::Ugt, ofOthers, ofFloats))));
  return b.select(b.compare(IntPredicate::Eq, ofFloats, ofOthers), b.bitAnd(b.add(ofFloats, 1), 3),
                  b.add(pair, kFirstMixedRounding));
}

Operand roundingBitsOf(GenericBuilder& b, Operand number) {
  const Operand common = b.bitAnd(b.add(number, -1), 3), pair = b.add(number, -int64_t{kFirstMixedRounding});
  const Operand ofFloats = b.binary(Generic::UDiv, pair, Operand::c32(3));
  const Operand rest = b.sub(pair, b.mul(ofFloats, Operand::c32(3)));
  const Operand ofOthers = b.add(rest, oneIf(b, b.compare(IntPredicate::Uge, rest, ofFloats)));
  return b.select(b.compare(IntPredicate::Ult, number, kFirstMixedRounding), b.bitOr(common, b.shl(common, 2)),
                  b.bitOr(ofFloats, b.shl(ofOthers, 2)));
}

/// What a kernel with these attributes starts with.
Operand initialMode(const Body& body) {
  const FunctionAttributes& attributes = body.function.attributes;
  uint32_t mode = (attributes.f32Denormals ? 0x30 : 0) | (attributes.f64F16Denormals ? 0xc0 : 0);
  if (body.target.hasIeeeModeBit) mode |= attributes.dx10Clamp << 8 | attributes.ieeeMode << 9;
  return Operand::c32(mode);
}
}  // namespace

std::optional<Imported> importFloatEnvironment(Body& body, const llvm::CallInst& call, Id::ID id) {
  FlowBuilder& b = body.builder;
  if (body.target.isR600()) return {};
  const auto argument = [&](unsigned bits) {
    require(body, call, call.getArgOperand(0)->getType()->isIntegerTy(bits));
    return scalarOf(body, call.getArgOperand(0));
  };
  switch (id) {
    case Id::get_rounding: return keep(body, roundingNumberOf(b, read(b, kRounding)));
    case Id::set_rounding: return write(b, kRounding, roundingBitsOf(b, argument(32))), Imported{};
    case Id::get_fpmode:
      require(body, call, call.getType()->isIntegerTy(32));
      return keep(body, b.bitAnd(read(b, kFloatModes), kFloatModeBits));
    case Id::set_fpmode: return write(b, kFloatModes, argument(32)), Imported{};
    case Id::reset_fpmode: return write(b, kFloatModes, initialMode(body)), Imported{};
    case Id::get_fpenv: {
      require(body, call, call.getType()->isIntegerTy(64));
      const Operand mode = read(b, kWholeMode);
      return keep(body, b.pack(mode, read(b, kRaisedExceptions)));
    }
    case Id::set_fpenv:
    case Id::reset_fpenv: {
      const Operand state = id == Id::set_fpenv ? argument(64) : b.widen(initialMode(body));
      write(b, kWholeMode, b.low(state));
      write(b, kRaisedExceptions, b.high(state));
      return Imported{};
    }
    default: return {};
  }
}
}  // namespace swell
