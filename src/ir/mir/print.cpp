#include "ir/mir/print.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/mir/annotations.h"
#include "ir/mir/embedded_ir.h"
#include "ir/mir/extras.h"
#include "ir/mir/form.h"
#include "ir/mir/print_inst.h"
#include "ir/module.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr uint64_t kCertain = 1U << 31;

std::string yamlText(std::string_view text) {
  std::string plain(text);
  std::replace(plain.begin() + !plain.empty(), plain.end(), '-', '_');
  if (quoteIfNeeded(plain) == plain) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + '\'';
}

class FunctionPrinter {
 public:
  FunctionPrinter(std::string& out, const Function& function, const Target& target)
      : out_(out), function_(function), target_(target), extras_(function.mirExtras), insts_(function, target) {}

  void print() {
    append(out_, "---\nname:            {}\n", yamlText(function_.name));
    printProperties();
    if (extras_) {
      out_ += extras_->header;
    } else {
      printFrame();
    }
    out_ += "body:             |\n";
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      if (at) out_ += "  \n";
      printBlock(BlockId(at));
    }
    out_ += "...\n";
  }

 private:
  void printProperties() {
    std::string words;
    if (function_.hasLogicalGraph) words += " logical-graph";
    if (function_.hasOrderedLoops) words += " ordered-loops";
    if (function_.occupancy) append(words, " occupancy={}", function_.occupancy);
    if (!words.empty()) append(out_, "# swell:{}\n", words);
    if (!function_.isSsa) out_ += "isSSA:           false\n";
  }

  void printFrame() {
    if (!function_.frame.empty()) out_ += "stack:\n";
    for (size_t at = 0; at < function_.frame.size(); ++at) {
      const FrameObject& object = function_.frame[at];
      append(out_, "  - {{ id: {}, offset: {}, size: {}, alignment: {} }}{}\n", at, object.offsetBytes,
             object.sizeBytes, object.alignBytes, object.isIncomingArgument ? " # swell: incoming" : "");
    }
  }

  void printBlockList(std::string_view key, const BlockList& blocks) {
    if (blocks.empty()) return;
    append(out_, "    ; {}:", key);
    for (uint32_t at = 0; at < blocks.size(); ++at) append(out_, "{} %{}", at ? "," : "", insts_.blockName(blocks[at]));
    out_ += '\n';
  }

  void printSuccessors(const Block& block, const MirBlock* note) {
    std::span<const uint32_t> known;
    if (note && note->probabilities.size() <= block.succs.size()) known = note->probabilities;
    uint64_t rest = kCertain;
    for (const uint32_t share : known) rest -= std::min<uint64_t>(rest, share);
    out_ += "    successors:";
    for (uint32_t at = 0; at < block.succs.size(); ++at) {
      const uint64_t share = at < known.size() ? known[at] : rest / (block.succs.size() - known.size());
      const std::string digits = format("{:x}", share);
      append(out_, "{} %{}(0x{}{})", at ? "," : "", insts_.blockName(block.succs[at]),
             std::string(8 - digits.size(), '0'), digits);
    }
    out_ += '\n';
  }

  void printLoop(BlockId id) {
    const Block& block = function_[id];
    if (!function_.hasOrderedLoops || block.loop != id) return;
    append(out_, "    ; loop-end: %{}\n", insts_.blockName(block.loopEnd));
    if (block.hints.neverPipeline) out_ += "    ; never-pipeline: 1\n";
    if (block.hints.initiationInterval) append(out_, "    ; initiation-interval: {}\n", block.hints.initiationInterval);
  }

  void printBlock(BlockId id) {
    const Block& block = function_[id];
    const MirBlock* const note = extras_ && block.note ? &extras_->blocks[block.note - 1] : nullptr;
    const bool showsAlignment = block.alignLog2 && (!note || note->label.find('(') == std::string::npos);
    append(out_, "  {}{}{}:\n", insts_.blockName(id), note ? note->label : "",
           showsAlignment ? format(" (align {})", 1U << block.alignLog2) : "");
    const size_t headerStart = out_.size();
    // Without the line, a reader takes a block that does not end in a jump to fall through.
    const bool seemsToGoOn = index(id) + 1 < function_.blockCount() && function_.isSelected &&
                             (fallsThrough(block) || block.insts.back()->is(Pseudo::Unreachable));
    if (!block.succs.empty() || seemsToGoOn) printSuccessors(block, note);
    if (note && !note->liveIns.empty()) {
      for (size_t at = 0; at < note->liveIns.size(); ++at)
        append(out_, "{}{}", at ? ", " : "    liveins: ", note->liveIns[at].text);
      out_ += '\n';
    }
    if (function_.hasLogicalGraph) {
      printBlockList("logical-predecessors", block.logicalPreds);
      printBlockList("logical-successors", block.logicalSuccs);
    }
    printLoop(id);
    if (out_.size() != headerStart && !block.insts.empty()) out_ += "  \n";
    printInsts(block);
  }

  void printInsts(const Block& block) {
    const std::vector<Inst*>& insts = block.insts;
    const auto isBundled = [&](size_t at) {
      return at < insts.size() && insts[at]->has(InstFlag::BundledWithPrevious);
    };
    bool isInBraces = false;
    for (size_t at = 0; at < insts.size(); ++at) {
      const Inst& inst = *insts[at];
      out_ += isInBraces ? "      " : "    ";
      const bool isPair = inst.isHardware() && inst.encoding == Encoding::DualFirst && at + 1 < insts.size() &&
                          insts[at + 1]->isHardware() && insts[at + 1]->encoding == Encoding::DualSecond;
      isPair ? insts_.printDualPair(out_, inst, *insts[++at]) : insts_.print(out_, inst, &block);
      std::string comment = commentWords(inst, isInBraces);
      if (inst.isHardware() && !isPair) comment += hiddenModifierWords(inst, formOf(inst, function_, target_).slots);
      const MirSpelling* const spelling = insts_.spellingOf(inst);
      if (!isInBraces && spelling && spelling->opensBraces && isBundled(at + 1)) {
        out_ += " {";
        isInBraces = true;
      }
      append(out_, "{}{}\n", comment.empty() ? "" : " ; swell:", comment);
      if (isInBraces && !isBundled(at + 1)) {
        out_ += "    }\n";
        isInBraces = false;
      }
    }
  }

  std::string& out_;
  const Function& function_;
  const Target& target_;
  const MirExtras* extras_;
  InstPrinter insts_;
};
}  // namespace

std::string printMir(const Module& module, const Target& target) {
  const MirExtras* const extras = module.functions.empty() ? nullptr : module.functions.front().mirExtras;
  const std::string ir = extras ? *extras->embeddedIr : describeAsIr(module, target);
  std::string out = ir.empty() ? "" : format("--- |\n{}...\n", ir);
  for (const Function& function : module.functions) FunctionPrinter(out, function, target).print();
  return out;
}

std::string printMir(const Function& function, const Target& target) {
  std::string out;
  FunctionPrinter(out, function, target).print();
  return out;
}

std::string printMir(const Inst& inst, const Function& function, const Target& target) {
  std::string out;
  InstPrinter(function, target).print(out, inst, nullptr);
  return out;
}
}  // namespace swell
