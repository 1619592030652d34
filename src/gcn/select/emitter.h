#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "ir/function.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
/// Operands as a braced list or a span.
struct Operands : std::span<const Operand> {
  Operands() = default;
  Operands(const std::initializer_list<Operand>& list) : span(list.begin(), list.size()) {}
  Operands(std::span<const Operand> all) : span(all) {}
  Operands(std::span<Operand> all) : span(all) {}
  Operands(const std::vector<Operand>& all) : span(all) {}
  template <unsigned N>
  Operands(const SmallVector<Operand, N>& all) : span(all.data(), all.size()) {}
};

/// Appends legal machine instructions to a list, with whatever moves their operands need.
class Emitter {
 public:
  Emitter(Function& function, const Target& target) : function(function), target(target) {}

  Function& function;
  const Target& target;
  std::vector<Inst*> emitted;
  uint32_t location = 0;  ///< given to each new instruction

  Operand newScalar(unsigned dwords = 1) { return function.addValue(dwords); }
  Operand newVector(unsigned dwords = 1) { return function.addValue(dwords, Bank::Vector); }
  Operand newMask() { return function.addLaneMask(target.maskDwords()); }
  Operand exec() const { return Operand::ofReg(Reg::Exec, target.maskDwords()); }
  Operand constantMask(bool truth) const { return Operand::constant(truth ? ~uint64_t{0} : 0, target.maskDwords()); }
  /// The one of the two that works on a mask.
  Op forMask(Op wave32, Op wave64) const { return target.waveSize == 32 ? wave32 : wave64; }
  bool isVector(const Operand& operand) const { return function.isVector(operand); }

  /// Takes the operands as they are. A hardware instruction gets the Implicit SCC (Dead), M0 and exec operands and
  /// the Tied and EarlyClobber flags that its row asks for.
  Inst* emit(Opcode opcode, Operands results, Operands sources);

  /// A scalar instruction. A source in VGPRs must be uniform, and is read back; a result in VGPRs is copied there.
  /// Returns the instruction itself, which is not always the last one emitted.
  Inst* salu(Op op, Operands results, Operands sources);
  Operand salu(Op op, Operands sources);
  /// Says that a later instruction reads the SCC of this one.
  static void keepScc(Inst* inst);

  /// A vector instruction, with moves for the sources that it cannot take. Results that are left out, such as a carry,
  /// get new values. A result in SGPRs must be uniform, and is read back. Unless `mods` or `encoding` asks for more, it
  /// may be commuted into a short form, to take a literal.
  Inst* valu(Op op, Operands results, Operands sources, const Modifiers& mods = {}, Encoding encoding = {});
  Operand valu(Op op, Operands sources);
  /// Whether `valu` would need no move into a VGPR for these sources.
  bool takesDirectly(Op op, Operands sources) const;

  /// Each of these emits nothing if the operand is of that kind already. Modifiers stay on it.
  Operand toVector(Operand operand);
  /// An SGPR value or a constant. What is in VGPRs is taken from the first active lane.
  Operand toScalar(Operand operand);
  /// Likewise, but never a constant.
  Operand toSgpr(Operand operand);

  /// Gives `result` the bits of `source`, across banks if need be.
  void copy(Operand result, Operand source);
  /// A Pack. Pieces in VGPRs of a scalar result are read back.
  void pack(Operand result, Operands pieces);
  Operand packVector(Operands pieces);
  /// `M0 = S_MOV_B32 source`
  void setM0(Operand source);

  /// A result for an instruction that can only write VGPRs: `result` itself, or a new value that `copy` must bring
  /// over.
  Operand vectorPlaceFor(Operand result) { return isVector(result) ? result : newVector(result.dwords); }

 private:
  void fitVectorSources(Op& op, Encoding& encoding, std::span<Operand> sources, bool mayShorten);
  bool shortenForLiteral(Op& op, std::span<Operand> sources) const;
  Operand copyTo(Bank bank, Operand operand);
};
}  // namespace swell
