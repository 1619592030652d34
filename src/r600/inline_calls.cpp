#include "r600/inline_calls.h"

#include <algorithm>

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/module.h"
#include "ir/pseudo.h"

namespace swell::r600 {
namespace {
/// A control-flow instruction can address this many words, and nested calls can multiply a small module far beyond it.
constexpr uint64_t kMaxInstructions = uint64_t{1} << 22;

const Function& calleeOf(const Module& module, const Inst& call) {
  const Operand& callee = call.source(0);
  if (callee.kind != Operand::Kind::Symbol) fail("R600 has no indirect calls");
  const Symbol& symbol = module.symbols[callee.id()];
  if (!symbol.function || symbol.function->blocks.empty()) {
    fail("calls '{}', which the module does not define; on R600 every call must be inlined", symbol.name);
  }
  const Signature& signature = symbol.function->signature;
  if (signature.convention != CallingConvention::Callable || signature.parameters.size() != call.sourceCount - 1 ||
      signature.results.size() != call.resultCount) {
    fail("the call of '{}' does not match its definition", symbol.name);
  }
  return *symbol.function;
}

/// The size of each function with its calls inlined, by a depth-first walk that also finds recursion.
class InlinedSizes {
 public:
  explicit InlinedSizes(const Module& module) : module_(module), sizes_(module.symbols.size(), kUnseen) {}

  /// Returns whether the kernel has any call.
  bool check(const Function& kernel) {
    enter(kernel);
    const bool hasCalls = !path_.back().callees.empty();
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.callees.empty()) {
        sizes_[index(visit.function->symbol)] = visit.size;
        path_.pop_back();
        continue;
      }
      const Function& callee = *visit.callees.back();
      const uint64_t size = sizes_[index(callee.symbol)];
      if (size == kOnPath) fail("'{}' is recursive, but on R600 every call must be inlined", callee.name);
      if (size == kUnseen) {
        enter(callee);
        continue;
      }
      visit.size += size;
      visit.callees.pop_back();
      if (visit.size > kMaxInstructions)
        fail("has more than {} instructions once its calls are inlined", kMaxInstructions);
    }
    return hasCalls;
  }

 private:
  static constexpr uint64_t kUnseen = ~uint64_t{0}, kOnPath = kUnseen - 1;
  struct Visit {
    const Function* function;
    std::vector<const Function*> callees;  ///< those that `size` lacks yet
    uint64_t size = 0;
  };

  void enter(const Function& function) {
    sizes_[index(function.symbol)] = kOnPath;
    Visit& visit = path_.emplace_back(Visit{&function});
    for (const Block& block : function.blocks) {
      visit.size += block.insts.size();
      for (const Inst* const inst : block.insts) {
        if (inst->is(Generic::Call)) visit.callees.push_back(&calleeOf(module_, *inst));
      }
    }
  }

  const Module& module_;
  std::vector<uint64_t> sizes_;  ///< by symbol
  std::vector<Visit> path_;
};

class Inliner {
 public:
  explicit Inliner(Function& kernel) : kernel_(kernel) {}

  void run() {
    std::vector<Inst*>& entry = kernel_.blocks[0].insts;
    std::erase_if(entry, [&](Inst* inst) {
      if (inst->is(Generic::Input)) inputs_.push_back(inst);
      return inst->is(Generic::Input);
    });
    // The copies come after the blocks that are there, so their own calls get their turn. Splitting a block from its
    // end moves each instruction once.
    for (uint32_t block = 0; block < kernel_.blockCount(); ++block) {
      for (size_t at = kernel_.blocks[block].insts.size(); at-- > 0;) {
        if (kernel_.blocks[block].insts[at]->is(Generic::Call)) inlineCall(BlockId(block), at);
      }
    }
    kernel_.blocks[0].insts.insert(kernel_.blocks[0].insts.begin(), inputs_.begin(), inputs_.end());
    reorderBlocks(kernel_, Dominators(kernel_).reversePostorder());
  }

 private:
  /// Where a callee's blocks, values and frame objects start among the kernel's.
  struct Instance {
    const Function& callee;
    const Inst& call;
    uint32_t firstBlock, firstValue, firstObject;
  };

  void inlineCall(BlockId block, size_t position) {
    const Inst& call = *kernel_[block].insts[position];
    const Function& callee = calleeOf(*kernel_.module, call);
    const BlockId after = splitBlock(kernel_, block, position + 1);
    const Instance instance{callee, call, kernel_.blockCount(), kernel_.valueCount(), firstObjectOf(callee)};
    kernel_.values.insert(kernel_.values.end(), callee.values.begin(), callee.values.end());
    std::vector<const Inst*> returns;
    for (const Block& original : callee.blocks) {
      const BlockId copy = copyBlock(instance, original);
      Inst*& last = kernel_[copy].insts.back();
      if (!last->is(Generic::Return)) continue;
      returns.push_back(last);
      last = kernel_.create(Generic::Jump, {}, {});
      addEdge(kernel_, copy, after);
    }
    kernel_[block].insts.back() = kernel_.create(Generic::Jump, {}, {});
    addEdge(kernel_, block, BlockId(instance.firstBlock));
    defineResults(call, returns, kernel_[after].insts);
  }

  /// Without recursion no two copies of a function run at once, so they share its private memory.
  uint32_t firstObjectOf(const Function& callee) {
    if (callee.frame.empty()) return 0;
    for (const auto& [function, first] : frames_) {
      if (function == &callee) return first;
    }
    frames_.emplace_back(&callee, uint32_t(kernel_.frame.size()));
    kernel_.frame.insert(kernel_.frame.end(), callee.frame.begin(), callee.frame.end());
    return frames_.back().second;
  }

  BlockId copyBlock(const Instance& instance, const Block& original) {
    const BlockId id = kernel_.addBlock();
    Block& block = kernel_[id];
    for (const BlockId pred : original.preds) block.preds.push_back(BlockId(instance.firstBlock + index(pred)));
    for (const BlockId succ : original.succs) block.succs.push_back(BlockId(instance.firstBlock + index(succ)));
    block.insts.reserve(original.insts.size());
    for (const Inst* const model : original.insts) {
      Inst* inst = copyInst(instance, *model);
      if (inst->is(Generic::Input)) inst = readInput(inputOf(*inst), inst->result());
      if (inst->is(Generic::Argument)) {
        const Parameter& parameter = instance.callee.signature.parameters[parameterOf(*inst)];
        Operand argument = instance.call.source(1 + parameterOf(*inst));
        if (parameter.byValueBytes) argument = copyObject(argument, parameter, block.insts);
        inst = kernel_.create(Pseudo::Copy, {inst->result()}, {argument});
      }
      block.insts.push_back(inst);
    }
    return id;
  }

  Inst* copyInst(const Instance& instance, const Inst& model) {
    operands_.assign(model.operands().begin(), model.operands().end());
    for (Operand& operand : operands_) {
      if (operand.isValue()) operand.bits += instance.firstValue;
      if (operand.kind == Operand::Kind::Frame) operand.bits += instance.firstObject;
    }
    const std::span<const Operand> all = operands_;
    Inst* const inst = kernel_.createLike(model, all.first(model.resultCount), all.subspan(model.resultCount));
    inst->location = instance.call.location;
    // The callee numbered the objects of one call, which may overlap those of another.
    inst->memory.object = 0;
    return inst;
  }

  Inst* readInput(KernelInput input, const Operand& result) {
    if (input != KernelInput::ImplicitArgPointer) return kernel_.create(Pseudo::Copy, {result}, {valueOf(input)});
    const Operand offset = Operand::c32((kernel_.kernel.kernargBytes + 3) / 4 * 4);
    Inst* const sum = kernel_.create(Generic::Add, {result}, {valueOf(KernelInput::KernargPointer), offset});
    sum->type = Type::I32;
    return sum;
  }

  Operand valueOf(KernelInput input) {
    for (const Inst* const inst : inputs_) {
      if (inputOf(*inst) == input) return inst->result();
    }
    Inst* const inst = inputs_.emplace_back(kernel_.create(Generic::Input, {kernel_.addValue(1)}, {}));
    inst->setVariant(input);
    inst->type = Type::I32;
    return inst->result();
  }

  /// The callee's own copy of an argument that is passed by value.
  Operand copyObject(const Operand& from, const Parameter& parameter, std::vector<Inst*>& insts) {
    if (parameter.byValueBytes > kMaxInstructions) fail("passes {} bytes by value", parameter.byValueBytes);
    const Operand to = Operand::ofFrame(uint32_t(kernel_.frame.size()));
    kernel_.frame.push_back({parameter.byValueBytes, std::max(parameter.byValueAlignBytes, 4U)});
    for (uint32_t offset = 0; offset < parameter.byValueBytes;) {
      const bool isDword = parameter.byValueAlignBytes >= 4 && parameter.byValueBytes - offset >= 4;
      const Operand piece = kernel_.addValue(1);
      for (Inst* const access :
           {kernel_.create(Generic::Load, {piece}, {from}), kernel_.create(Generic::Store, {}, {to, piece})}) {
        access->type = isDword ? Type::I32 : Type::I8;
        access->memory = {.space = AddressSpace::Private, .alignLog2 = uint8_t(isDword ? 2 : 0)};
        access->mods.offset = int32_t(offset);
        insts.push_back(access);
      }
      offset += isDword ? 4 : 1;
    }
    return to;
  }

  void defineResults(const Inst& call, const std::vector<const Inst*>& returns, std::vector<Inst*>& insts) {
    std::vector<Inst*> definitions;
    for (unsigned at = 0; at < call.resultCount; ++at) {
      operands_.clear();
      for (const Inst* const leaving : returns) operands_.push_back(leaving->source(at));
      const Opcode opcode = returns.size() == 1 ? Pseudo::Copy : Pseudo::Phi;
      definitions.push_back(kernel_.create(opcode, call.results().subspan(at, 1), operands_));
    }
    insts.insert(insts.begin(), definitions.begin(), definitions.end());
  }

  Function& kernel_;
  std::vector<Inst*> inputs_;
  std::vector<std::pair<const Function*, uint32_t>> frames_;
  std::vector<Operand> operands_;
};
}  // namespace

void inlineCalls(Module& module) {
  InlinedSizes sizes(module);
  for (Function& function : module.functions) {
    try {
      if (function.signature.convention == CallingConvention::Callable) continue;
      if (!function.isKernel()) fail("for R600, Swell compiles only kernels");
      if (sizes.check(function)) Inliner(function).run();
    } catch (Error& error) {
      error.function = function.description();
      throw;
    }
  }
}
}  // namespace swell::r600
