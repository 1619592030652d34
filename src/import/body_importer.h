#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "import/any_integer.h"
#include "import/element_layout.h"
#include "import/memory_builder.h"
#include "import/module_facts.h"

namespace swell {
/// What a pointer is known to point into.
struct Origin {
  /// Of a flat pointer. If it is Local or Private, the pointer is held as one of that space, and widened on demand.
  AddressSpace space = AddressSpace::Flat;
  uint8_t object = 0;  ///< as in MemoryAccess
  bool isReadOnly = false;

  bool isNarrowed() const { return space == AddressSpace::Local || space == AddressSpace::Private; }
};

/// An LLVM value: the parts (see Shape) of each of its scalars and vectors in turn.
struct Imported {
  Operand* first = nullptr;
  uint32_t count = 0;
  Origin origin;

  Parts parts() const { return {first, count}; }
};

/// Translates one function's body. Each group of methods has its own file.
class BodyImporter {
 public:
  BodyImporter(ModuleFacts& facts, FunctionFacts& entry);
  void run();

 private:
  using Call = const llvm::CallInst&;
  using LeafVisitor = llvm::function_ref<void(Shape, uint32_t offsetBytes)>;
  using IntegerOperation = llvm::function_ref<AnyInteger(const AnyInteger*)>;
  using ElementOperation = llvm::function_ref<Operand(const Operand*)>;

  // import_blocks.cpp
  struct PendingEdge {
    BlockId from;
    unsigned successor;
    const llvm::BasicBlock* to;
  };
  struct PendingPhi {
    const llvm::PHINode* source;
    BlockId block;
    uint32_t position;  ///< of its first Phi in the block
  };
  struct CaseRange {
    uint64_t least, most;
    const llvm::BasicBlock* to;
  };
  void importBlock(const llvm::BasicBlock& source);
  void importTerminator(const llvm::Instruction& terminator);
  void leave(Operand condition, const llvm::BasicBlock* ifTrue, const llvm::BasicBlock* ifFalse);
  void importSwitch(const llvm::SwitchInst& choice);
  void searchCases(Operand key, std::span<const CaseRange> cases, CaseRange bounds);
  Imported importPhi(const llvm::PHINode& phi);
  void connectBlocks();
  void noteLocation(const llvm::Instruction& inst);

  // import_values.cpp
  Shape shapeOf(llvm::Type* type) const;
  void forEachLeaf(llvm::Type* type, LeafVisitor visit, uint32_t offsetBytes = 0) const;
  unsigned partCount(llvm::Type* type) const;
  Imported keep(Parts parts, Origin origin = {});
  Imported keep(const Operand& part, Origin origin = {}) { return keep(Parts(&part, 1), origin); }
  Imported keepTuple(llvm::Type* type, const Operand& tuple);
  /// With a flat pointer as its origin holds it.
  Imported rawValueOf(const llvm::Value* value);
  Parts partsOf(const llvm::Value* value);
  /// A scalar of up to 64 bits.
  Operand scalarOf(const llvm::Value* value) { return elementOf(b_, partsOf(value)[0]); }
  Operand tupleOf(const llvm::Value* value) { return swell::tupleOf(b_, shapeOf(value->getType()), partsOf(value)); }
  /// An integer, zero-extended or cut to a dword.
  Operand dwordOf(const llvm::Value* value);
  AnyInteger integerAt(Shape shape, Parts parts, unsigned element);
  AnyInteger integerOf(const llvm::Value* value) { return integerAt(shapeOf(value->getType()), partsOf(value), 0); }
  void appendInteger(const AnyInteger& number, OperandList& parts);
  Imported keepInteger(const AnyInteger& number);
  void appendConstant(const llvm::Constant& constant, OperandList& parts);
  Imported importGlobal(const llvm::GlobalValue& global);
  Imported importOperation(const llvm::User& user, unsigned opcode);
  /// The operands in which a value crosses blocks and selects: its parts, but with small elements packed.
  void toCarried(llvm::Type* type, Parts parts, OperandList& carried);
  Imported fromCarried(llvm::Type* type, std::span<const Operand> carried);
  bool isCarriedPacked(Shape shape) const;
  Imported importSelect(const llvm::User& select);
  Imported importExtractElement(const llvm::User& user);
  Imported importInsertElement(const llvm::User& user);
  Imported importShuffle(const llvm::User& user);
  unsigned firstPartAt(llvm::Type* type, llvm::ArrayRef<unsigned> indices) const;

  // import_arithmetic.cpp. An operation gets one element of each of the user's first `arity` operands.
  Imported mapIntegers(const llvm::User& user, unsigned arity, IntegerOperation operation);
  Imported mapElements(const llvm::User& user, unsigned arity, ElementOperation operation);
  Imported mapPairs(const llvm::User& user, unsigned arity, ElementOperation onPair, ElementOperation onLast);
  Imported importInteger(const llvm::User& user, Generic opcode);
  Imported importFloat(const llvm::User& user, Generic opcode, unsigned arity);
  Operand floatOperation(Generic opcode, Type type, std::span<const Operand> sources, unsigned variant = 0);
  Type packedTypeFor(Generic opcode, Shape shape) const;
  Operand widenBf16(Type& type, Operand x);
  Imported importCompare(const llvm::User& user, llvm::CmpInst::Predicate predicate);
  Imported importCast(const llvm::User& user, unsigned opcode);
  uint32_t floatFlagsOf(const llvm::User& user) const;

  // import_memory.cpp
  Origin originOfWeb(const llvm::Instruction& merge);
  Origin originOfLeaf(const llvm::Value& pointer);
  uint8_t objectOf(const llvm::Value& owner);
  Operand pointerAs(const llvm::Value* pointer, Origin origin);
  Operand aperture(AddressSpace space);
  Operand castAddress(Operand address, AddressSpace from, AddressSpace to, bool mayBeNull = true);
  Imported importAddressCast(const llvm::User& user, bool mayBeNull = true);
  Imported importElementPointer(const llvm::GEPOperator& gep);
  Imported importAlloca(const llvm::AllocaInst& alloca);
  AddressSpace spaceOf(const llvm::Type* pointerType) const;
  AccessedPlace addressOf(const llvm::Value* pointer, llvm::MaybeAlign align, unsigned element = 0);
  void order(MemoryAccess& memory, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) const;
  Imported loadValue(llvm::Type* type, const AccessedPlace& address);
  void storeValue(llvm::Type* type, Parts parts, const AccessedPlace& address);
  Imported importLoad(const llvm::LoadInst& load);
  void importStore(const llvm::StoreInst& store);
  Operand performAtomic(const llvm::Instruction& inst, const AccessedPlace& address, unsigned bits,
                        llvm::function_ref<Operand(const AccessedPlace&)> perform);
  Imported importAtomicUpdate(const llvm::AtomicRMWInst& update);
  Imported importCompareAndSwap(const llvm::AtomicCmpXchgInst& swap);
  void importFence(const llvm::FenceInst& fence);
  void importBulkOperation(Call call, llvm::Intrinsic::ID id);
  Imported importMaskedAccess(Call call, bool isLoad);

  // import_calls.cpp
  Operand input(KernelInput which);
  AccessedPlace kernargAt(uint32_t offsetBytes);
  Operand implicitArguments();
  Operand loadHiddenArgument(unsigned offsetBytes, unsigned dwords);
  void importKernelArguments();
  void importParameters();
  void describeParameter(llvm::Type* type, llvm::AttributeSet attributes, std::vector<Parameter>& parameters) const;
  void describeResult(llvm::Type* type, Signature& signature) const;
  bool isReturnedInMemory(llvm::Type* type, CallingConvention convention) const;
  void toRegisters(const llvm::Value* value, llvm::AttributeSet attributes, OperandList& registers);
  Imported fromRegisters(llvm::Type* type, std::span<const Operand> registers);
  void importReturn(const llvm::ReturnInst& exit);
  Imported importCall(Call call);
  void importChainCall(Call call);
  Imported importInlineAsm(Call call);

  // import_intrinsics.cpp. Each gives nothing for an intrinsic that is not its own.
  Imported importIntrinsic(Call call, const llvm::Function& callee);
  std::optional<Imported> importIntegerIntrinsic(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importFloatIntrinsic(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importOtherIntrinsic(Call call, llvm::Intrinsic::ID id);
  Imported importOverflowing(Call call, Generic opcode, bool isSigned);
  Imported importReduction(Call call, Generic opcode);
  Imported importSaturatingConversion(Call call, bool isSigned);
  Imported importMultiplyAdd(Call call);
  Imported importMinimumNumber(Call call, Generic opcode);
  Imported importPower(Call call);
  Imported joined(Imported first, Imported second);

  // import_rounding.cpp
  std::optional<Imported> importRoundingIntrinsic(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importDirectedTruncation(Call call);
  std::optional<Imported> importFixedPointProduct(Call call, bool isSigned, bool saturates);

  // import_rearrangements.cpp
  std::optional<Imported> importRearrangement(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importElementCount(Call call, llvm::Intrinsic::ID id);

  // import_target_intrinsics.cpp
  std::optional<Imported> importTargetIntrinsic(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importDispatchValue(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importTargetArithmetic(Call call, llvm::Intrinsic::ID id);
  std::optional<Imported> importLaneOperation(Call call, llvm::Intrinsic::ID id);
  Imported passOn(Call call, Intrinsic which, unsigned argumentCount, std::optional<Op> op = {});
  Imported passEachDword(Call call, Intrinsic which, unsigned dataArguments, bool addsUndefFirst = false);
  Imported importWaveReduction(Call call, Generic opcode);
  Imported importWaveShuffle(Call call);
  Imported importMatrix(Call call, llvm::StringRef name);
  Imported keepBallot(Call call, Operand condition);
  Imported importBitField(Call call, bool isSigned);
  Imported importClock(Call call, bool isSteady);
  void require(Call call, bool isAvailable) const;
  Op opNamed(Call call, llvm::StringRef name) const;

  // import_resources.cpp
  Imported makeDescriptor(Call call);
  std::optional<Imported> importBufferAccess(Call call, llvm::StringRef name);
  Imported importImageAccess(Call call, llvm::StringRef name);
  Imported importLoadToLds(Call call);
  Imported importTransposingLoad(Call call, Op op);
  Imported importAtomicExtreme(Call call, bool isMinimum);
  Operand componentsOf(const llvm::Value* value, unsigned count);
  Imported keepComponents(Call call, const Operand& tuple, unsigned count);
  unsigned dwordsForComponents(Shape shape, unsigned count) const;

  static uint64_t immediate(Call call, unsigned at) {
    const auto* const constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(at));
    if (!constant) fail("argument {} of '{}' must be a constant", at + 1, call.getCalledOperand()->getName().str());
    return constant->getLimitedValue();
  }

  ModuleFacts& facts_;
  FunctionFacts& entry_;
  Function& function_;
  const Target& target_;
  FlowBuilder b_;
  IntegerBuilder integers_;

  Arena storage_;
  llvm::DenseMap<const llvm::Value*, Imported> values_;
  llvm::DenseMap<const llvm::Value*, Origin> webOrigins_;
  llvm::DenseMap<const llvm::Value*, uint8_t> objects_;
  std::vector<BlockId> firstBlocks_;   ///< by the number of LLVM's block
  std::vector<unsigned> blockOwners_;  ///< the number of the LLVM block that each block is part of
  std::vector<LoopHints> loopHints_;   ///< by the number of LLVM's block
  std::vector<PendingEdge> edges_;
  std::vector<PendingPhi> phis_;
  std::vector<Inst*> inputs_;
  Operand resultAddress_;  ///< where a result that is too large for registers goes
  const llvm::MDNode* lastLocation_ = nullptr;
  uint32_t functionFloatFlags_ = 0;
  unsigned constantNodes_ = 0, constantDepth_ = 0;
};
}  // namespace swell
