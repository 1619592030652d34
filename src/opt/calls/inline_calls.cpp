// The blocks are taken in turn, and the copies of callees are appended to them, so one pass inlines to any depth. A
// callee's values, blocks, frame objects, texts and locations each move up by a constant.
#include "opt/calls/inline_calls.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/call_sites.h"
#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "opt/calls/inputs.h"
#include "opt/flow/sort_blocks.h"

namespace swell {
namespace {
class Inliner {
 public:
  using Choice = std::function<bool(const Function&)>;

  Inliner(Function& caller, const Choice& wanted, InlinedFrames frames)
      : caller_(caller), wanted_(wanted), frames_(frames), b_(caller) {}

  bool run() {
    if (!std::ranges::any_of(caller_.blocks, hasCall)) return false;
    setEntryApart();
    for (uint32_t block = 1; block < caller_.blockCount(); ++block)
      if (hasCall(caller_.blocks[block]) && !(block < isDone_.size() && isDone_[block])) expandBlock(BlockId(block));
    sortBlocks(caller_);
    const size_t ownSignatures = caller_.signatures.size();
    // In this order, the source of each Copy is resolved before the Copy is looked through.
    for (Block& block : caller_.blocks)
      std::erase_if(block.insts, [&](Inst* inst) {
        resolveSources(caller_, *inst);
        if (hasSignature(*inst) && signatureOf(*inst) >= ownSignatures) {
          caller_.signatures.push_back(*lentSignatures_[signatureOf(*inst) - ownSignatures]);
          setSignature(*inst, caller_.signatures.size() - 1);
        }
        return inst->is(Pseudo::Copy);
      });
    for (const Block& block : caller_.blocks)
      for (Inst* const phi : phisOf(block)) resolveSources(caller_, *phi);
    return hasInlined_;
  }

 private:
  /// Where the parts of a callee start among the caller's.
  struct Instance {
    const Function& callee;
    const Inst& call;
    uint32_t firstValue, firstObject, firstText, firstLocation;
  };

  static bool hasCall(const Block& block) {
    return std::ranges::any_of(block.insts, [](const Inst* inst) { return inst->is(Generic::Call); });
  }

  /// The first block keeps only what must be there, so that it is never cut.
  void setEntryApart() {
    const BlockId rest = splitBlock(caller_, BlockId(0), 0);
    std::erase_if(caller_[rest].insts, [&](Inst* inst) {
      const bool isGiven = inst->is(Generic::Input) || inst->is(Generic::Argument);
      if (isGiven) caller_.blocks[0].insts.push_back(inst);
      return isGiven;
    });
    caller_.blocks[0].insts.push_back(caller_.create(Generic::Jump, {}, {}));
    addEdge(caller_, BlockId(0), rest);
  }

  Operand inputOfCaller(KernelInput input, unsigned dwords) {
    if (input != KernelInput::ImplicitArgPointer) return inputValue(caller_, input, dwords);
    const HiddenArguments hidden = hiddenArgumentsOf(caller_, dwords);
    return b_.add(hidden.base, hidden.offsetBytes, InstFlag::NoUnsignedWrap);
  }

  /// The callee's own copy of an argument that is passed by value.
  Operand copyObject(const Operand& from, const Parameter& parameter) {
    const Operand to = Operand::ofFrame(uint32_t(caller_.frame.size()));
    caller_.frame.push_back({parameter.byValueBytes, std::max(parameter.byValueAlignBytes, 4U)});
    for (uint32_t offset = 0; offset < parameter.byValueBytes; offset += 4) {
      Inst* const load = b_.append(Generic::Load, Type::I32, 1, {from});
      for (Inst* const access : {load, b_.appendEffect(Generic::Store, Type::I32, {to, load->result()})}) {
        access->memory = {.space = AddressSpace::Private, .alignLog2 = 2};
        access->mods.offset = int32_t(offset);
      }
    }
    return to;
  }

  /// Returns the number of its first object.
  uint32_t addFrameOf(const Function& callee) {
    const auto first = uint32_t(caller_.frame.size());
    if (frames_ == InlinedFrames::Shared)
      if (const auto [known, isNew] = sharedFrames_.try_emplace(&callee, first); !isNew) return known->second;
    caller_.frame.insert(caller_.frame.end(), callee.frame.begin(), callee.frame.end());
    return first;
  }

  Instance addInstance(const Inst& call, const Function& callee) {
    if (!callee.locations.empty() && caller_.locations.empty()) caller_.locations.emplace_back();
    const Instance instance{callee,
                            call,
                            caller_.valueCount(),
                            addFrameOf(callee),
                            uint32_t(caller_.texts.size()),
                            uint32_t(caller_.locations.size() - 1)};
    const auto appendAll = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    appendAll(caller_.values, callee.values);
    appendAll(caller_.texts, callee.texts);
    for (size_t at = 1; at < callee.locations.size(); ++at) {
      SourceLocation& place = caller_.locations.emplace_back(callee.locations[at]);
      place.inlinedAt = locationIn(instance, place.inlinedAt);
    }
    return instance;
  }

  static uint32_t locationIn(const Instance& instance, uint32_t location) {
    return location ? instance.firstLocation + location : instance.call.location;
  }

  Inst* copyInst(const Instance& instance, const Inst& model) {
    Inst* const inst = caller_.createLike(model, {}, model.operands());
    inst->resultCount = model.resultCount;
    inst->sourceCount = model.sourceCount;
    for (Operand& operand : inst->operands()) {
      if (operand.isValue()) operand.bits += instance.firstValue;
      if (operand.kind == Operand::Kind::Frame) operand.bits += instance.firstObject;
      if (operand.kind == Operand::Kind::Text) operand.bits += instance.firstText;
    }
    for (const Operand& result : inst->results())
      if (result.isValue()) caller_[result.value()].definition = inst;
    if (hasSignature(*inst)) {
      lentSignatures_.push_back(&instance.callee.signatures[signatureOf(*inst)]);
      setSignature(*inst, caller_.signatures.size() + lentSignatures_.size() - 1);
    }
    inst->location = locationIn(instance, model.location);
    // The callee's objects may overlap those of its caller.
    inst->memory.object = 0;
    return inst;
  }

  void addCopy(const Operand& result, const Operand& source) {
    b_.output->push_back(caller_.create(Pseudo::Copy, {result}, {source}));
  }

  void copyInsts(const Instance& instance, const Block& original, std::vector<Inst*>& insts) {
    b_.output = &insts;
    b_.location = instance.call.location;
    insts.reserve(insts.size() + original.insts.size());
    for (const Inst* const model : original.insts) {
      const auto result = [&] {
        return Operand::ofValue(ValueId(instance.firstValue + model->result().id()), model->result().dwords);
      };
      if (model->is(Generic::Input)) {
        addCopy(result(), inputOfCaller(inputOf(*model), result().dwords));
      } else if (model->is(Generic::Argument)) {
        const Parameter& parameter = instance.callee.signature.parameters[parameterOf(*model)];
        const Operand& argument = instance.call.source(1 + parameterOf(*model));
        addCopy(result(), parameter.byValueBytes ? copyObject(argument, parameter) : argument);
      } else {
        insts.push_back(copyInst(instance, *model));
      }
    }
  }

  /// The instructions of a callee with one block go back among those that are still to be looked at.
  void spliceBlock(const Instance& instance) {
    spliced_.clear();
    copyInsts(instance, instance.callee.blocks[0], spliced_);
    const Inst& leaving = *spliced_.back();
    spliced_.pop_back();
    for (unsigned at = 0; at < instance.call.resultCount; ++at) addCopy(instance.call.result(at), leaving.source(at));
    pending_.insert(pending_.end(), spliced_.rbegin(), spliced_.rend());
  }

  /// Moves what has been passed of the block into a new one before the callee's. The rest keeps the block's number,
  /// since a successor may have very many predecessors to search.
  void spliceGraph(const Instance& instance, BlockId rest) {
    const BlockId head = caller_.addBlock();
    const uint32_t firstBlock = caller_.blockCount();
    isDone_.resize(firstBlock);
    isDone_[index(head)] = true;
    std::swap(caller_[head].insts, caller_[rest].insts);
    std::swap(caller_[head].preds, caller_[rest].preds);
    std::swap(caller_[head].hints, caller_[rest].hints);
    for (const BlockId pred : caller_[head].preds) caller_[pred].succs[caller_[pred].succs.indexOf(rest)] = head;
    caller_[head].insts.push_back(caller_.create(Generic::Jump, {}, {}));

    SmallVector<const Inst*, 4> returns;
    for (const Block& original : instance.callee.blocks) {
      const BlockId id = caller_.addBlock();
      Block& block = caller_[id];
      block.hints = original.hints;
      for (const BlockId pred : original.preds) block.preds.push_back(BlockId(firstBlock + index(pred)));
      for (const BlockId succ : original.succs) block.succs.push_back(BlockId(firstBlock + index(succ)));
      copyInsts(instance, original, block.insts);
      if (!block.insts.back()->is(Generic::Return)) continue;
      returns.push_back(std::exchange(block.insts.back(), caller_.create(Generic::Jump, {}, {})));
      addEdge(caller_, id, rest);
    }
    addEdge(caller_, head, BlockId(firstBlock));
    for (unsigned at = 0; at < instance.call.resultCount; ++at) {
      OperandList sources;
      for (const Inst* const leaving : returns) sources.push_back(leaving->source(at));
      const Opcode opcode = returns.size() == 1 ? Pseudo::Copy : Pseudo::Phi;
      caller_[rest].insts.push_back(caller_.create(opcode, instance.call.results().subspan(at, 1), sources));
    }
  }

  void expandBlock(BlockId block) {
    pending_.assign(caller_[block].insts.rbegin(), caller_[block].insts.rend());
    caller_[block].insts.clear();
    while (!pending_.empty()) {
      Inst* const inst = pending_.back();
      pending_.pop_back();
      const Function* const callee = inst->is(Generic::Call) ? calleeOf(*caller_.module, *inst) : nullptr;
      if (!callee || !matchesDefinition(*inst, *callee) || !wanted_(*callee)) {
        caller_[block].insts.push_back(inst);
        continue;
      }
      hasInlined_ = true;
      const Instance instance = addInstance(*inst, *callee);
      if (callee->blockCount() == 1 && callee->blocks[0].insts.back()->is(Generic::Return)) {
        spliceBlock(instance);
      } else {
        spliceGraph(instance, block);
      }
    }
  }

  Function& caller_;
  const Choice& wanted_;
  const InlinedFrames frames_;
  std::unordered_map<const Function*, uint32_t> sharedFrames_;
  GenericBuilder b_;
  std::vector<Inst*> pending_;  ///< of the block in hand, last first
  std::vector<Inst*> spliced_;
  /// Those of the copied calls, numbered on from the caller's own. Few of them are still needed at the end.
  std::vector<const Signature*> lentSignatures_;
  std::vector<bool> isDone_;  ///< the blocks whose calls have all been refused
  bool hasInlined_ = false;
};
}  // namespace

bool inlineCalls(Function& caller, const std::function<bool(const Function&)>& wanted, InlinedFrames frames) {
  return Inliner(caller, wanted, frames).run();
}
}  // namespace swell
