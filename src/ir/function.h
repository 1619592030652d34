#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "ir/function_info.h"
#include "ir/inst.h"
#include "support/arena.h"
#include "support/small_vector.h"

namespace swell {
struct Module;

/// Where a value lives. Generic code asks `Function::isDivergent` instead, but for the results of inline assembly.
enum class Bank : uint8_t { Scalar, Vector, Accumulator };

struct Value {
  Inst* definition = nullptr;  ///< in SSA form. `create` sets it
  uint8_t dwords = 1;          ///< up to 32; 0 for a generic boolean
  Bank bank = Bank::Scalar;
  bool isLaneMask = false;  ///< a scalar with a bit for each lane, which would like to be in VCC
  uint8_t mirClass = 0;     ///< the register class that MIR gave it, or 0
  Reg hint = Reg::None;
};

using BlockList = SmallVector<BlockId, 2>;

enum class Unrolling : uint8_t { Unasked, Never, Asked, OnlyFully };

/// What `llvm.loop` metadata asks of the loop that a block heads.
struct LoopHints {
  bool neverPipeline = false;
  uint16_t initiationInterval = 0;
  Unrolling unrolling = Unrolling::Unasked;
  uint16_t unrollCount = 0;  ///< with Unrolling::Asked: the copies of the body, or 0 for as many as suits
};

/// The wave follows `preds` and `succs`, the linear graph. A lane follows the logical graph, which exists from `flow`
/// until registers are allocated, and which leaves out the blocks that only handle exec. While it exists, a Phi of a
/// vector value has a source for each logical predecessor; every other Phi has one for each linear predecessor.
///
/// Where a block has two logical successors, it either has a LaneBranch or its linear successors are the same two.
/// Edges may be critical in both graphs. No list names a block twice.
struct Block {
  std::vector<Inst*> insts;
  BlockList preds, succs;
  BlockList logicalPreds, logicalSuccs;
  /// The header of the innermost loop around the block, which is itself for a header. Valid while loops are ordered.
  BlockId loop = BlockId::None;
  BlockId parentLoop = BlockId::None;  ///< of a header: the header of the next loop out
  BlockId loopEnd = BlockId::None;     ///< of a header: the loop's last block, which has its only back edge
  uint32_t loopDepth = 0;
  LoopHints hints;
  uint8_t alignLog2 = 0;
  uint32_t note = 0;  ///< 1 + its entry among what only passes through from MIR, or 0
};

struct MirExtras;

class Function {
 public:
  Function();
  Function(Function&&) noexcept;
  ~Function();

  Module* module = nullptr;
  std::string name;
  SymbolId symbol = SymbolId::None;
  Signature signature;
  FunctionAttributes attributes;
  KernelInfo kernel;
  Resources resources;

  /// In the order of the code, the entry first. In machine code a block that does not end in a jump falls into the
  /// next.
  std::vector<Block> blocks;
  std::vector<Value> values;
  std::vector<FrameObject> frame;
  uint32_t outgoingArgumentBytes = 0;     ///< the most that a call passes on the stack
  std::vector<Signature> signatures;      ///< of its calls
  std::vector<SourceLocation> locations;  ///< empty, or with an unused first entry
  std::vector<std::string> texts;
  std::vector<std::string> remarks;  ///< for -pass-remarks
  MirExtras* mirExtras = nullptr;    ///< owned by the reader of MIR

  bool isSsa = true;
  bool isSelected = false;
  bool hasLogicalGraph = false;
  /// Each loop is a run of blocks that starts with its header, and every edge but a loop's back edge goes forwards.
  bool hasOrderedLoops = false;
  uint32_t occupancy = 0;  ///< the waves for each SIMD that scheduling aimed at, or 0

  bool isKernel() const { return signature.convention == CallingConvention::Kernel; }
  /// "kernel 'blur'", for messages.
  std::string description() const;

  Block& operator[](BlockId id) { return blocks[index(id)]; }
  const Block& operator[](BlockId id) const { return blocks[index(id)]; }
  Value& operator[](ValueId id) { return values[index(id)]; }
  const Value& operator[](ValueId id) const { return values[index(id)]; }
  uint32_t blockCount() const { return static_cast<uint32_t>(blocks.size()); }
  uint32_t valueCount() const { return static_cast<uint32_t>(values.size()); }

  /// Appends an empty block. References to blocks do not survive it.
  BlockId addBlock();
  Operand addValue(unsigned dwords, Bank bank = Bank::Scalar) {
    values.push_back({.dwords = uint8_t(dwords), .bank = bank});
    return Operand::ofValue(ValueId(values.size() - 1), dwords);
  }
  Operand addLaneMask(unsigned dwords) {
    const Operand mask = addValue(dwords);
    values.back().isLaneMask = true;
    return mask;
  }

  /// An instruction that is in no block yet, with every operand Off.
  Inst* allocate(Opcode opcode, unsigned resultCount, unsigned sourceCount);
  /// The same with its operands; it becomes the definition of the values among its results.
  Inst* create(Opcode opcode, std::span<const Operand> results, std::span<const Operand> sources);
  Inst* create(Opcode opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    return create(opcode, std::span(results.begin(), results.size()), std::span(sources.begin(), sources.size()));
  }
  /// An instruction with the fields of `model` and other operands.
  Inst* createLike(const Inst& model, std::span<const Operand> results, std::span<const Operand> sources);

  /// The instruction that defines the value that `operand` reads, or null for any other operand.
  Inst* definitionOf(const Operand& operand) const {
    return operand.isValue() ? values[operand.id()].definition : nullptr;
  }
  /// Whether `operand` is a value or a register with a dword for each lane.
  bool isVector(const Operand& operand) const {
    return operand.isValue() ? values[operand.id()].bank != Bank::Scalar : operand.isReg() && !isScalar(operand.reg);
  }
  /// In generic code: whether lanes may differ in `operand`, as the last pass that marks values found.
  bool isDivergent(const Operand& operand) const { return isVector(operand); }
  void setDivergent(const Operand& value, bool diverges) {
    values[value.id()].bank = diverges ? Bank::Vector : Bank::Scalar;
  }

  Arena arena;
};
}  // namespace swell
