#include "gcn/pipeline/loop_frame.h"

#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "isa/opcodes.h"

namespace swell {
LoopFrame::LoopFrame(Function& function, LoopBody& body, const ModuloSchedule& schedule, Outputs outputs)
    : function_(function), body_(body) {
  putPhiSourcesInRegisters();
  connect(schedule.stages, schedule.copies);
  exiting_ = parts.back().block;
  if (outputs == Outputs::InOwnBlock) {
    exiting_ = order_.emplace_back(addBlock());
    jump(parts.back().block, exiting_);
  }
  BlockList& preds = function[body.exit].preds;
  preds[preds.indexOf(body.latch)] = exiting_;
  function[exiting_].succs = {body.exit};
  function[exiting_].insts.push_back(function.create(Op::SBranch, {}, {Operand::ofBlock(body.exit)}));
}

/// Instructions will read these directly, and need not take a constant or a misaligned tuple.
void LoopFrame::putPhiSourcesInRegisters() {
  for (Inst* const phi : body_.phis) {
    for (Operand& source : phi->sources()) {
      const bool isInitial = &source == phi->sources().data();
      if (source.isValue() && (!isInitial || source.first == 0)) continue;
      const Operand value = addValueLike(phi->result().value());
      body_.setUp.push_back(source.isUndef() ? function_.create(Pseudo::ImplicitDef, {value}, {})
                                             : function_.create(Pseudo::Copy, {value}, {source}));
      source = value;
    }
  }
}

Operand LoopFrame::addValueLike(ValueId model) {
  function_.values.push_back(Value(function_[model]));
  return Operand::ofValue(ValueId(function_.valueCount() - 1), function_[model].dwords);
}

BlockId LoopFrame::addBlock() {
  const BlockId block = function_.addBlock();
  function_[block].loop = function_[body_.preheader].loop;
  function_[block].loopDepth = function_[body_.preheader].loopDepth;
  return block;
}

void LoopFrame::jump(BlockId from, BlockId to) {
  addEdge(function_, from, to);
  function_[from].insts.push_back(function_.create(Op::SBranch, {}, {Operand::ofBlock(to)}));
}

void LoopFrame::branch(BlockId from, Op test, BlockId taken, BlockId otherwise) {
  addEdge(function_, from, taken);
  const Operand scc = Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit);
  function_[from].insts.push_back(function_.create(test, {}, {Operand::ofBlock(taken), scc}));
  jump(from, otherwise);
}

void LoopFrame::connect(uint32_t stages, uint32_t copies) {
  const uint32_t firstKernel = stages - 1, firstEpilog = firstKernel + copies;
  for (uint32_t at = 0; at < firstEpilog; ++at)
    parts.push_back({at < firstKernel ? Role::Prolog : Role::Kernel, std::min(at, firstKernel), addBlock()});
  for (uint32_t age = firstKernel; age-- > 0;) parts.push_back({Role::Epilog, age, addBlock()});
  const BlockId kernelPreheader = addBlock(), header = parts[firstKernel].block;
  jump(kernelPreheader, header);

  std::vector<BlockId> waysOut;
  const Op leaves = body_.repeats == Op::SCbranchScc1 ? Op::SCbranchScc0 : Op::SCbranchScc1;
  for (uint32_t at = 0; at < firstEpilog; ++at) {
    const bool loopsBack = at + 1 == firstEpilog;
    Part& next = parts[loopsBack ? firstKernel : at + 1];
    next.preds.push_back(at);
    const BlockId block = parts[at].block, onwards = at + 1 == firstKernel ? kernelPreheader : next.block;
    const BlockId out = waysOut.emplace_back(addBlock());
    if (loopsBack) {
      branch(block, body_.repeats, onwards, out);
    } else {
      branch(block, leaves, out, onwards);
    }
    if (at == firstKernel) order_.push_back(kernelPreheader);
    order_.push_back(block);
    if (at < firstKernel) continue;
    function_[block].loop = header;
    ++function_[block].loopDepth;
  }
  function_[header].parentLoop = function_[body_.preheader].loop;
  function_[header].loopEnd = parts[firstEpilog - 1].block;

  for (uint32_t at = firstEpilog; at < parts.size(); ++at) {
    Part& epilog = parts[at];
    if (at > firstEpilog) {
      epilog.preds.push_back(at - 1);
      jump(parts[at - 1].block, epilog.block);
    }
    for (uint32_t from = firstEpilog; from-- > 0;) {
      if (std::min(from, firstKernel - 1) != epilog.oldestAge) continue;
      epilog.preds.push_back(from);
      jump(order_.emplace_back(waysOut[from]), epilog.block);
    }
    order_.push_back(epilog.block);
  }
}

Inst* LoopFrame::append(Part& part, const Inst& inst) {
  SmallVector<Operand, 4> results;
  for (Operand result : inst.results()) {
    if (result.isValue()) result.bits = addValueLike(result.value()).bits;
    results.push_back(result);
  }
  return part.insts.emplace_back(function_.createLike(inst, {results.data(), results.size()}, inst.sources()));
}

Inst* LoopFrame::addPhi(Part& part, ValueId model) {
  const Operand result = addValueLike(model);
  const std::vector<Operand> sources(part.preds.size());
  return part.phis.emplace_back(function_.create(Pseudo::Phi, std::span(&result, 1), sources));
}

void LoopFrame::defineOutput(const Operand& outside, const Operand& last) {
  outputs_.push_back(function_.create(Pseudo::Copy, {outside}, {last}));
}

std::vector<BlockId> LoopFrame::finish() {
  const auto insertBeforeBranches = [&](BlockId block, const std::vector<Inst*>& insts) {
    std::vector<Inst*>& all = function_[block].insts;
    all.insert(all.begin() + static_cast<ptrdiff_t>(firstTerminator(function_[block])), insts.begin(), insts.end());
  };
  for (const Part& part : parts) {
    insertBeforeBranches(part.block, part.phis);
    insertBeforeBranches(part.block, part.insts);
  }
  insertBeforeBranches(exiting_, outputs_);
  insertBeforeBranches(body_.preheader, body_.setUp);
  const BlockId first = parts[0].block;
  Block& preheader = function_[body_.preheader];
  preheader.succs[preheader.succs.indexOf(body_.header)] = first;
  retargetBranches(preheader, body_.header, first, Graphs::Both);
  function_[first].preds = {body_.preheader};
  return std::move(order_);
}
}  // namespace swell
