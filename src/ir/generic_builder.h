#pragma once

#include <bit>
#include <optional>

#include "ir/function.h"
#include "ir/generic.h"
#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "ir/pseudo.h"

namespace swell {
using OperandList = SmallVector<Operand, 16>;

constexpr uint64_t lowMask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }
constexpr int64_t signExtended(uint64_t value, unsigned bits) { return int64_t(value << (64 - bits)) >> (64 - bits); }
/// I1, I32 or I64, by the operand's size.
constexpr Type integerTypeOf(const Operand& x) { return x.dwords == 1 ? Type::I32 : x.dwords ? Type::I64 : Type::I1; }
constexpr int64_t signedValueOf(const Operand& x) { return x.dwords == 2 ? int64_t(x.bits) : int32_t(x.bits); }
constexpr Operand constantLike(const Operand& model, uint64_t bits) { return Operand::constant(bits, model.dwords); }
constexpr bool isAllOnes(const Operand& x) { return x.isConstant(lowMask(x.dwords ? 32U * x.dwords : 1)); }
constexpr Extension signedIf(bool isSigned) { return isSigned ? Extension::Sign : Extension::Zero; }
constexpr Operand constantF32(float value) { return Operand::c32(std::bit_cast<uint32_t>(value)); }
/// `value`, rounded to nearest, as an F16, F32 or F64.
Operand floatConstant(Type type, double value);
double floatValueOf(Type type, uint64_t bits);
IntPredicate swapped(IntPredicate predicate);
IntPredicate inverted(IntPredicate predicate);

inline bool indexesTuple(const Inst& inst) {
  return inst.is(Generic::ExtractDynamic) || inst.is(Generic::InsertDynamic);
}

Operand resolveThroughDefinition(const Function& function, Operand operand);

/// What `operand` reads, seen through any Copy, and through any Pack that has it in one piece.
inline Operand resolve(const Function& function, const Operand& operand) {
  const Inst* const definition = function.definitionOf(operand);
  if (!definition || !(definition->is(Pseudo::Copy) || definition->is(Pseudo::Pack))) return operand;
  return resolveThroughDefinition(function, operand);
}
/// Resolves each source of `inst`. Flags, modifiers and fixed registers stay.
void resolveSources(const Function& function, Inst& inst);
/// Makes the value `result` stand for `replacement`, by a Copy that is in no block. Before the pass ends, it must
/// resolve every source that may read it.
void forward(Function& function, const Operand& result, const Operand& replacement);
void resolveAllSources(Function& function);

/// What a rule makes of an instruction, or nothing. The proofs of tests/generic know each rule by its name.
struct Rewrite {
  const char* rule = nullptr;
  Operand value;

  explicit operator bool() const { return rule; }
};

/// Appends generic instructions to a list, folding constants and identities. Constants become second sources.
class GenericBuilder {
 public:
  explicit GenericBuilder(Function& built) : function(built) {}
  virtual ~GenericBuilder() = default;

  Function& function;
  std::vector<Inst*>* output = nullptr;
  uint32_t location = 0;
  uint32_t floatFlags = 0;  ///< the InstFlag bits that `floatOp` gives

  /// Takes an instruction with one result and no side effects. Appends it, or returns what it folds to.
  virtual Operand submit(Inst* inst);

  /// The value of a rewrite, or Off. Names its rule in a remark if `reportRulesIfAsked` found that wanted.
  Operand accept(const Rewrite& rewrite) {
    if (reportsRules_ && rewrite) function.remarks.push_back(format("rule {}", rewrite.rule));
    return rewrite.value;
  }
  void reportRulesIfAsked(std::string_view pass);

  /// An instruction that is in no list yet, with a new value of `dwords` as its result.
  Inst* make(Opcode opcode, Type type, unsigned dwords, std::span<const Operand> sources);
  /// Appends an instruction as it is.
  Inst* append(Opcode opcode, Type type, unsigned dwords, std::span<const Operand> sources);
  Inst* append(Opcode opcode, Type type, unsigned dwords, std::initializer_list<Operand> sources) {
    return append(opcode, type, dwords, std::span(sources.begin(), sources.size()));
  }
  /// The same without a result.
  Inst* appendEffect(Opcode opcode, Type type, std::span<const Operand> sources);
  Inst* appendEffect(Opcode opcode, Type type, std::initializer_list<Operand> sources) {
    return appendEffect(opcode, type, std::span(sources.begin(), sources.size()));
  }
  Operand intrinsic(Intrinsic which, Type type, unsigned dwords, std::initializer_list<Operand> sources);

  /// The size of the result follows from the opcode and the type.
  Operand emit(Generic opcode, Type type, std::initializer_list<Operand> sources, uint32_t flags = 0,
               unsigned variant = 0);
  Operand floatOp(Generic opcode, Type type, std::initializer_list<Operand> sources) {
    return emit(opcode, type, sources, floatFlags);
  }
  Operand convert(Generic opcode, Type to, Type from, Operand x) { return emit(opcode, to, {x}, 0, unsigned(from)); }

  // The type is that of `a`.
  Operand binary(Generic opcode, Operand a, Operand b, uint32_t flags = 0) {
    return emit(opcode, integerTypeOf(a), {a, b}, flags);
  }
  Operand add(Operand a, Operand b, uint32_t flags = 0) { return binary(Generic::Add, a, b, flags); }
  Operand add(Operand a, int64_t b, uint32_t flags = 0) { return b ? add(a, constantLike(a, b), flags) : a; }
  Operand sub(Operand a, Operand b) { return binary(Generic::Sub, a, b); }
  Operand negate(Operand a) { return sub(constantLike(a, 0), a); }
  Operand mul(Operand a, Operand b, uint32_t flags = 0) { return binary(Generic::Mul, a, b, flags); }
  Operand bitAnd(Operand a, Operand b) { return binary(Generic::And, a, b); }
  Operand bitAnd(Operand a, uint64_t mask) { return bitAnd(a, constantLike(a, mask)); }
  Operand bitOr(Operand a, Operand b) { return binary(Generic::Or, a, b); }
  Operand bitXor(Operand a, Operand b) { return binary(Generic::Xor, a, b); }
  Operand bitNot(Operand a) { return bitXor(a, constantLike(a, a.dwords ? ~uint64_t{0} : 1)); }
  Operand shl(Operand a, unsigned by) { return by ? binary(Generic::Shl, a, Operand::c32(by)) : a; }
  Operand lshr(Operand a, unsigned by) { return by ? binary(Generic::LShr, a, Operand::c32(by)) : a; }
  Operand ashr(Operand a, unsigned by) { return by ? binary(Generic::AShr, a, Operand::c32(by)) : a; }
  Operand compare(IntPredicate predicate, Operand a, Operand b) {
    return emit(Generic::ICmp, integerTypeOf(a), {a, b}, 0, unsigned(predicate));
  }
  Operand compare(IntPredicate predicate, Operand a, int64_t b) { return compare(predicate, a, constantLike(a, b)); }
  Operand compare(FloatPredicate predicate, Type type, Operand a, Operand b) {
    return emit(Generic::FCmp, type, {a, b}, floatFlags, unsigned(predicate));
  }
  Operand select(Operand condition, Operand ifTrue, Operand ifFalse) {
    return emit(Generic::Select, integerTypeOf(ifTrue), {condition, ifTrue, ifFalse});
  }

  /// Fills the bits of `x` above its low `bits` with zeros, or with its sign.
  Operand extendInPlace(Operand x, unsigned bits, Extension extension);
  /// A dword as a 64-bit number.
  Operand widen(Operand dword, Extension extension = Extension::Zero);
  /// `x` with one value for all its readers. That takes no instruction where it cannot be poison.
  Operand freeze(Operand x);
  /// The pieces side by side. That takes no instruction if they already lie so.
  Operand pack(std::span<const Operand> pieces);
  Operand pack(Operand lower, Operand upper) {
    const Operand pieces[] = {lower, upper};
    return pack(pieces);
  }
  Operand part(const Operand& x, unsigned from, unsigned count = 1) { return resolve(function, x.part(from, count)); }
  Operand low(const Operand& x) { return part(x, 0); }
  Operand high(const Operand& x) { return part(x, 1); }

  /// The instruction whose whole first result `x` is, if it has this opcode.
  Inst* match(const Operand& x, Opcode opcode) const {
    Inst* const inst = function.definitionOf(x);
    return inst && inst->is(opcode) && inst->result() == x ? inst : nullptr;
  }
  /// The same for an I1, I32 or I64 operation.
  Inst* matchInteger(const Operand& x, Generic opcode) const {
    Inst* const inst = match(x, opcode);
    return inst && inst->type == integerTypeOf(x) ? inst : nullptr;
  }
  /// The same where the second source is a constant.
  Inst* matchWithConstant(const Operand& x, Generic opcode) const {
    Inst* const inst = matchInteger(x, opcode);
    return inst && inst->source(1).isConstant() ? inst : nullptr;
  }

  /// How `wide` comes from its low dword, if it is an extension of that.
  std::optional<Extension> extensionIn(const Operand& wide) const;

 protected:
  /// What `inst` equals whatever is known of its sources, or Off. It may spell `inst` in its canonical form, which
  /// means the same.
  Operand fold(Inst& inst);

 private:
  bool reportsRules_ = false;
};
}  // namespace swell
