#pragma once

#include <vector>

#include "ir/generic.h"
#include "r600/alu_builder.h"
#include "r600/pointer_origins.h"
#include "r600/private_frame.h"

namespace swell::r600 {
/// Turns generic instructions into R600 ones, a dword at a time. select.cpp has the walk, the phis and the branches,
/// and select_integer.cpp, select_float.cpp and select_memory.cpp the rest.
class Selector {
 public:
  /// What one look at the generic code finds.
  struct Census {
    explicit Census(const Function& function);
    size_t instructions = 0;
    std::vector<uint32_t> firstDword;  ///< by value, in `dwords_`; one more entry holds their count
    std::vector<uint8_t> uses;         ///< by value; 2 stands for more
    std::vector<bool> isObjectUsed;
    bool readsGlobalAtomic = false;
  };

  explicit Selector(Function& function);
  void run();

 private:
  struct Wide {
    Operand low, high;
  };
  /// A memory access of at most four dwords that the hardware can do as one.
  struct Access {
    const Inst& inst;
    Operand address;
    int32_t offsetBytes;
    unsigned bytes;
    unsigned alignBytes;
  };

  /// A dword of a generic operand; a boolean has one. Undef stays Undef in the first, and is 0 in the second.
  Operand dwordOrUndef(const Operand& operand, unsigned at = 0) const;
  Operand dword(const Operand& operand, unsigned at = 0) const {
    const Operand found = dwordOrUndef(operand, at);
    return found.isUndef() ? kZero : found;
  }
  Operand source(const Inst& inst, unsigned at) const { return dword(inst.source(at)); }
  Wide wide(const Inst& inst, unsigned at) const { return {dword(inst.source(at)), dword(inst.source(at), 1)}; }
  void define(const Inst& inst, Operand value, unsigned at = 0) {
    dwords_[census_.firstDword[inst.result().id()] + at] = value;
  }
  void define(const Inst& inst, Wide value) {
    define(inst, value.low);
    define(inst, value.high, 1);
  }
  /// The product that only `user`'s source `at` reads, if this block computes it with `op`.
  const Inst* fusableProduct(const Inst& user, unsigned at, R600Op op) const;
  [[noreturn]] static void refuse(const Inst& inst);

  void select(const Inst& inst);
  void selectPseudo(const Inst& inst);
  void selectInput(const Inst& inst);
  /// Only in the entry block.
  Operand readId(unsigned idRegister, unsigned axis);
  void selectIntrinsic(const Inst& inst);
  void selectBranch(const Inst& inst);
  void startPhi(const Inst& inst);
  void finishPhis();
  void selectExtractDynamic(const Inst& inst);
  void selectInsertDynamic(const Inst& inst);
  Operand fillRow(const Inst& inst);

  void selectInteger(const Inst& inst);
  Operand integer(const Inst& inst);
  Operand addition(const Inst& inst);
  Operand compare(IntPredicate predicate, Operand a, Operand b);
  Operand saturating(Generic opcode, Operand a, Operand b);
  Operand divide(Generic opcode, Operand a, Operand b);
  Operand permute(const Inst& inst);
  Wide wideInteger(const Inst& inst);
  Wide wideShift(Generic opcode, Wide x, Operand amount);
  Operand compare(IntPredicate predicate, Wide a, Wide b);
  Operand wideCount(Generic opcode, Wide x);

  void selectFloat(const Inst& inst);
  Operand floatSource(const Inst& inst, unsigned at);
  Operand arithmetic(const Inst& inst);
  Operand floatAddition(const Inst& inst);
  Operand changeSign(const Inst& inst);
  Operand compare(FloatPredicate predicate, Operand a, Operand b);
  Operand classify(const Inst& inst);
  Operand scaleByPowerOfTwo(Operand x, Operand exponent);
  Operand biasedExponentOf(Operand x);
  Operand isNormal(Operand biasedExponent);
  Operand exponentOf(Operand x);
  Operand mantissaOf(Operand x);
  Operand convert(const Inst& inst);

  void selectLoad(const Inst& inst);
  void selectStore(const Inst& inst);
  void selectAtomic(const Inst& inst);
  Operand findOldValueSlot();
  Operand updateGlobal(const Access& access, RatOp op, Operand data, Operand expected);
  Access wholeAccess(const Inst& inst, unsigned dwords) const;
  static Access partOf(const Access& whole, unsigned offsetBytes, unsigned bytes);
  Operand addressOf(const Access& access) { return alu_.add(access.address, c32(uint32_t(access.offsetBytes))); }
  Operand bitPositionOf(const Access& access);
  void load(const Access& access, Extension extension, Operand* dwords);
  Inst* fetch(const Access& access, Buffer buffer, Operand* dwords);
  Operand loadMisaligned(const Access& access);
  void store(const Access& access, const Operand* dwords);
  Inst* writeRat(const Access& access, RatOp op, std::array<Operand, kChannels> channels);

  Function& function_;
  Census census_;
  PointerOrigins origins_;
  AluBuilder alu_;
  PrivateFrame frame_;
  std::vector<Operand> dwords_;
  Operand ids_[2][3];     ///< the work-item's and the workgroup's, once read
  Operand oldValueSlot_;  ///< the work-item's dword of Buffer::OldValues, if the kernel reads that

  struct OpenPhi {
    const Inst* generic;
    Inst* selected;
    unsigned dword;
  };
  std::vector<OpenPhi> openPhis_;
  BlockId block_ = BlockId(0);
};
}  // namespace swell::r600
