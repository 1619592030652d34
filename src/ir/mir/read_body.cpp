#include "ir/mir/read_body.h"

#include <algorithm>
#include <bit>

#include "ir/effects.h"
#include "ir/mir/extras.h"
#include "ir/mir/opcode_names.h"
#include "ir/mir/parse_inst.h"
#include "ir/mir/register_names.h"
#include "ir/nest_loops.h"
#include "isa/op_info.h"

namespace swell {
namespace {
constexpr uint64_t kCertain = 1U << 31;

bool endsFlow(const WrittenMirInst& parsed) {
  const Inst model{.opcode = splitOpcodeName(parsed.name).opcode, .variant = effectsOfOpaque(parsed.name)};
  return (model.variant & Effect::EndsFlow) || (!model.is(Pseudo::Unreachable) && endsFlow(model));
}

void normalise(std::vector<uint32_t>& shares) {
  uint64_t sum = 0;
  for (const uint32_t share : shares) sum += share;
  // llc's own figures are off by their rounding.
  if (sum + shares.size() >= kCertain && sum <= kCertain + shares.size()) return;
  for (uint32_t& share : shares)
    share = static_cast<uint32_t>(sum ? (share * kCertain + sum / 2) / sum : kCertain / shares.size());
}

class BodyReader {
 public:
  explicit BodyReader(MirScope& scope) : scope_(scope), source_(scope.source), function_(scope.function) {}

  void read(std::string_view key, std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) readLine(trimmed(line));
    if (blocks_.empty()) source_.reject(key, "the function has no blocks");
    closeBlock();
    for (ParsedBlock& block : blocks_)
      for (WrittenMirInst& inst : block.insts)
        for (ParsedOperand& operand : inst.operands) scope_.resolve(operand);
    for (uint32_t at = 0; at < blocks_.size(); ++at) connect(BlockId(at));
    if (function_.hasOrderedLoops) nestLoops(function_);
    for (uint32_t at = 0; at < blocks_.size(); ++at) decode(BlockId(at));
    checkSsa();
  }

 private:
  struct ParsedBlock {
    std::vector<WrittenMirInst> insts;
    std::vector<std::string_view> successors, logicalPreds, logicalSuccs, loopEnd;
    bool listsSuccessors = false;
  };

  MirBlock& note() { return function_.mirExtras->blocks.back(); }

  void readLine(std::string_view line) {
    if (line.empty()) return;
    if (line.starts_with(';')) return readComment(trimmed(line.substr(1)));
    if (line.starts_with("bb.")) return readLabel(line);
    if (blocks_.empty()) source_.reject(line, "expected the label of a block, such as 'bb.0:'");
    ParsedBlock& block = blocks_.back();
    if (skip(line, "successors:")) {
      block.listsSuccessors = true;
      for (const std::string_view text : source_.splitList(withoutComment(line))) block.successors.push_back(text);
    } else if (skip(line, "liveins:")) {
      for (const std::string_view text : source_.splitList(withoutComment(line))) readLiveIn(text);
    } else if (withoutComment(line) == "}") {
      if (openBraces_.empty()) source_.reject(line, "'}}' closes no bundle");
      openBraces_ = {};
    } else {
      WrittenMirInst& inst = block.insts.emplace_back(scope_.parseInst(line));
      if (!openBraces_.empty()) inst.flags |= InstFlag::BundledWithPrevious;
      if (inst.opensBraces && !openBraces_.empty()) source_.reject(line, "bundles do not nest");
      if (inst.opensBraces) openBraces_ = line;
    }
  }

  std::string_view withoutComment(std::string_view line) const {
    return trimmed(line.substr(0, source_.findOutside(line, ";")));
  }

  void readComment(std::string_view text) {
    if (blocks_.empty()) return;
    ParsedBlock& block = blocks_.back();
    LoopHints& hints = function_.blocks.back().hints;
    if (function_.hasLogicalGraph && skip(text, "logical-predecessors:")) block.logicalPreds = source_.splitList(text);
    if (function_.hasLogicalGraph && skip(text, "logical-successors:")) block.logicalSuccs = source_.splitList(text);
    if (function_.hasOrderedLoops && skip(text, "loop-end:")) block.loopEnd = source_.splitList(text);
    if (text == "never-pipeline: 1") hints.neverPipeline = true;
    if (skip(text, "initiation-interval:"))
      hints.initiationInterval = static_cast<uint16_t>(parseInteger(trimmed(text)).value_or(0));
  }

  void closeBlock() const {
    if (!openBraces_.empty()) source_.reject(openBraces_, "this bundle is not closed");
  }

  void readLabel(std::string_view line) {
    closeBlock();
    line = withoutComment(line).substr(std::string_view("bb.").size());
    if (!line.ends_with(':')) source_.reject(line.substr(line.size()), "expected ':' after the label of a block");
    line.remove_suffix(1);
    scope_.addBlock(takeName(line));
    blocks_.emplace_back();
    note().label = line;
    if (const size_t at = line.find("align "); at != std::string_view::npos && line.find('(') < at) {
      std::string_view rest = line.substr(at + 6);
      const auto bytes = static_cast<uint64_t>(parseInteger(takeName(rest)).value_or(0));
      if (!std::has_single_bit(bytes) || bytes > 1U << 16)
        source_.reject(line.substr(at), "the alignment must be a power of two up to 65536");
      function_.blocks.back().alignLog2 = static_cast<uint8_t>(std::countr_zero(bytes));
    }
  }

  void readLiveIn(std::string_view text) {
    std::string_view rest = text;
    if (!skip(rest, "$")) source_.reject(text, "expected a hardware register");
    const std::string_view name = takeName(rest);
    MirLiveIn liveIn{findRegister(name), format("${}", name)};
    if (skip(rest, ":")) {
      const std::optional<int64_t> lanes = parseInteger(rest);
      if (!lanes) source_.reject(rest, "expected a mask of subregisters");
      liveIn.text += ":0x";
      for (int shift = 60; shift >= 0; shift -= 4) liveIn.text += "0123456789ABCDEF"[*lanes >> shift & 15];
    }
    note().liveIns.push_back(std::move(liveIn));
  }

  /// Returns whether the edge is new.
  bool addSuccessor(BlockId from, BlockId to) {
    BlockList& preds = function_[to].preds;
    if (!preds.empty() && preds.back() == from) return false;
    preds.push_back(from);
    function_[from].succs.push_back(to);
    return true;
  }

  void readSuccessors(BlockId id, const ParsedBlock& block) {
    std::vector<uint32_t>& shares = function_.mirExtras->blocks[index(id)].probabilities;
    for (const std::string_view text : block.successors) {
      const size_t open = text.ends_with(')') ? text.rfind('(') : std::string_view::npos;
      if (!addSuccessor(id, scope_.blockNamed(text)) || open == std::string_view::npos) continue;
      const std::optional<int64_t> share = parseInteger(text.substr(open + 1, text.size() - open - 2));
      if (!share || *share < 0 || *share > UINT32_MAX) source_.reject(text.substr(open + 1), "expected a probability");
      shares.push_back(static_cast<uint32_t>(*share));
    }
  }

  void guessSuccessors(BlockId id, const ParsedBlock& block) {
    const WrittenMirInst* last = nullptr;
    for (const WrittenMirInst& inst : block.insts) {
      if (!inst.name.starts_with("DBG_")) last = &inst;
      if (inst.name == "PHI" || inst.name == "SWELL_LANE_BRANCH") continue;
      for (const ParsedOperand& parsed : inst.operands)
        if (parsed.operand.isBlock()) addSuccessor(id, parsed.operand.block());
    }
    if (index(id) + 1 < blocks_.size() && (!last || !endsFlow(*last))) addSuccessor(id, BlockId(index(id) + 1));
  }

  void connect(BlockId id) {
    const ParsedBlock& block = blocks_[index(id)];
    block.listsSuccessors ? readSuccessors(id, block) : guessSuccessors(id, block);
    std::vector<uint32_t>& shares = function_.mirExtras->blocks[index(id)].probabilities;
    if (shares.size() != function_[id].succs.size()) shares.assign(function_[id].succs.size(), 0);
    normalise(shares);
    for (const std::string_view text : block.logicalPreds)
      function_[id].logicalPreds.push_back(scope_.blockNamed(text));
    for (const std::string_view text : block.logicalSuccs)
      function_[id].logicalSuccs.push_back(scope_.blockNamed(text));
    for (const std::string_view text : block.loopEnd)
      if ((function_[id].loopEnd = scope_.blockNamed(text)) < id)
        source_.reject(text, "a loop cannot end before its header");
  }

  void decode(BlockId id) {
    for (const WrittenMirInst& inst : blocks_[index(id)].insts) decodeInst(scope_, inst, id);
    // llc goes on after one of these, for the lanes that did not get there.
    for (Inst* const inst : function_[id].insts) {
      if (!inst->is(Pseudo::Unreachable) || (function_[id].succs.empty() && inst == function_[id].insts.back()))
        continue;
      inst->opcode = Pseudo::Opaque;
      inst->variant = effectsOfOpaque("SI_MASKED_UNREACHABLE");
    }
  }

  void checkSsa() {
    std::vector<bool> isDefined(function_.valueCount());
    function_.isSsa &= !function_.values.empty();
    for (const Block& block : function_.blocks)
      for (Inst* const inst : block.insts)
        for (const Operand& result : inst->results()) {
          if (!result.isValue()) continue;
          if (isDefined[result.id()] || result.dwords != function_[result.value()].dwords) function_.isSsa = false;
          isDefined[result.id()] = true;
          function_[result.value()].definition = inst;
        }
  }

  MirScope& scope_;
  const SourceText& source_;
  Function& function_;
  std::vector<ParsedBlock> blocks_;
  std::string_view openBraces_;
};
}  // namespace

void readBody(MirScope& scope, std::string_view key, std::span<const std::string_view> lines) {
  BodyReader(scope).read(key, lines);
}
}  // namespace swell
