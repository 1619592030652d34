#include "gcn/finish/branches/lower_late_branches.h"

#include <algorithm>

#include "ir/block_splitter.h"
#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "ir/mir/extras.h"
#include "isa/immediates.h"
#include "isa/op_info.h"

namespace swell {
namespace {
bool isChainCall(const Inst* inst) { return inst->is(Pseudo::ChainCall) || inst->is(Pseudo::ChainCallDynamic); }

class Lowering {
 public:
  Lowering(Function& function, const Target& target)
      : function_(function), target_(target), build_(function, target), blocks_(function) {}

  void run() {
    const uint32_t count = function_.blockCount();
    std::vector<BlockId> terminating;
    for (uint32_t at = 0; at < count; ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      if (!insts.empty() && insts.back()->is(Op::SBranch) && index(branchTarget(*insts.back())) == at + 1)
        insts.pop_back();
      if (const auto call = std::find_if(insts.begin(), insts.end(), isChainCall); call != insts.end()) {
        insts.erase(call + 1, insts.end());
        while (!function_.blocks[at].succs.empty())
          removeEdge(function_, BlockId(at), function_.blocks[at].succs.back());
        lowerChainCall(insts);
      }
      if (std::any_of(insts.begin(), insts.end(), [](const Inst* inst) { return inst->is(Pseudo::EarlyTerminate); }))
        terminating.push_back(BlockId(at));
    }
    if (!terminating.empty()) {
      const BlockId exit = addExitBlock();
      for (const BlockId block : terminating) branchToExit(block, exit);
      blocks_.finish();
    }
    lowerReturns();
  }

 private:
  BlockId addExitBlock() {
    const BlockId exit = blocks_.appendBlock();
    std::vector<Inst*>& insts = function_[exit].insts;
    insts.push_back(build_.mask(MaskOp::Mov, build_.exec(), {Operand::constant(0, target_.maskDwords())}));
    // A pixel wave holds its place in the export buffers until its last export. From gfx10 on it has none unless it
    // declares one, and from gfx11 on there is no null target.
    const FunctionAttributes& attributes = function_.attributes;
    const bool hasNullTarget = target_.hasCompressedExports;
    if (function_.signature.convention == CallingConvention::PixelShader && hasOp(target_, Op::Exp) &&
        (target_.needsPixelExport || attributes.exportsColour || attributes.exportsDepth)) {
      Inst* const nothing = build_.make(Op::Exp, {}, {Operand::off(), Operand::off(), Operand::off(), Operand::off()});
      nothing->mods.exp.target = hasNullTarget              ? ExportTarget::Null
                                 : attributes.exportsColour ? ExportTarget::Colour0
                                                            : ExportTarget::Depth;
      nothing->mods.exp.done = nothing->mods.exp.validMask = true;
      insts.push_back(nothing);
    }
    insts.push_back(build_.make(Op::SEndpgm, {}, {Operand::c32(0)}));
    return exit;
  }

  void branchToExit(BlockId block, BlockId exit) {
    // The other stages must still send their messages, even with no lanes.
    const bool mayEnd = function_.signature.convention != CallingConvention::OtherShader;
    const std::vector<Inst*> insts = blocks_.open(block);
    for (size_t at = 0; at < insts.size(); ++at) {
      if (!insts[at]->is(Pseudo::EarlyTerminate)) {
        blocks_.add(insts[at]);
      } else if (mayEnd || insts[at]->variant) {
        build_.imitate(*insts[at]);
        blocks_.add(build_.branch(Op::SCbranchScc0, exit));
        addEdge(function_, blocks_.current(), exit);
        if (at + 1 < insts.size() && !isTerminator(*insts[at + 1]))
          addLiveIn(function_, blocks_.fallIntoNewBlock(), Operand::ofReg(Reg::Scc));
      }
    }
    blocks_.close();
  }

  void lowerReturns() {
    std::vector<BlockId> returning;
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      if (const std::vector<Inst*>& insts = function_.blocks[at].insts;
          !insts.empty() && insts.back()->is(Pseudo::ReturnToEpilog))
        returning.push_back(BlockId(at));
    if (returning.empty() || index(returning[0]) + 1 == function_.blockCount()) return;
    const BlockId end = function_.addBlock();
    numberNewBlock(function_, end);
    for (const BlockId block : returning) {
      Inst*& last = function_[block].insts.back();
      build_.imitate(*last);
      last = build_.branch(Op::SBranch, end);
      addEdge(function_, block, end);
    }
  }

  /// A register pair for the chosen callee that holds no argument. Nothing else is live at a chain call.
  Operand placeForCallee(const Inst& call, const Operand& preferred) {
    const auto isFree = [&](const Operand& place) {
      const auto holds = [&](const Operand& source) {
        return &source != &call.source(0) && &source != &call.source(4) && mayOverlap(place, source);
      };
      return std::none_of(call.sources().begin(), call.sources().end(), holds);
    };
    if (preferred.isReg() && isFree(preferred)) return withoutFlags(preferred);
    for (unsigned first = 0; first + 2 <= target_.addressableSgprs; first += 2) {
      if (!isFree(Operand::ofReg(sgpr(first), 2))) continue;
      function_.resources.sgprs = std::max(function_.resources.sgprs, first + 2);
      return Operand::ofReg(sgpr(first), 2);
    }
    fail("the arguments of a chain call leave no SGPR pair for its callee");
  }

  void lowerChainCall(std::vector<Inst*>& insts) {
    const Inst& call = *insts.back();
    insts.pop_back();
    build_.imitate(call);
    const bool isDynamic = call.is(Pseudo::ChainCallDynamic);
    const auto source = [&](unsigned at) { return withoutKill(call.source(at)); };
    std::vector<Operand> sources{source(0)};
    if (isDynamic) {
      if (!hasOp(target_, Op::SAllocVgpr)) fail("{} cannot allocate VGPRs in a chain call", target_.name);
      sources[0] = placeForCallee(call, source(0));
      insts.push_back(withLiveScc(build_.make(Op::SAllocVgpr, {}, {source(2)})));
      insts.push_back(build_.make(Op::SCselectB64, {sources[0]}, {source(0), source(4)}));
      insts.push_back(build_.mask(MaskOp::Cselect, build_.exec(), {source(1), source(3)}));
    } else {
      insts.push_back(build_.mask(MaskOp::Mov, build_.exec(), {source(1)}));
    }
    for (const Operand& argument : call.sources().subspan(isDynamic ? 5 : 2))
      if (argument.isReg()) sources.push_back(argument.withFlags(OperandFlag::Implicit));
    insts.push_back(build_.make(Pseudo::TailCall, {}, sources));
  }

  Function& function_;
  const Target& target_;
  MachineBuilder build_;
  BlockSplitter blocks_;
};
}  // namespace

void lowerLateBranches(Function& function, const Target& target) { Lowering(function, target).run(); }
}  // namespace swell
