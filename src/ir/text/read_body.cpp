// Reads a function's blocks in three sweeps: one finds the labels and the sizes of the values, so that a line may name
// a later one; the next builds the instructions and the edges; the last puts each phi's sources in the edges' order.
#include "ir/text/read_body.h"

#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"
#include "ir/nest_loops.h"
#include "ir/pseudo.h"

namespace swell::text {
namespace {
constexpr int64_t kMostDwords = 32;

/// "results = opcode sources :: fields", or "label: fields".
struct Line {
  std::string_view label, results, opcode, sources, fields;
};

class BodyReader {
 public:
  BodyReader(const SourceText& source, SymbolTable& symbols, Function& function)
      : source_(source), symbols_(symbols), function_(function) {}

  void run(std::span<const std::string_view> texts) {
    std::vector<Line> lines;
    for (const std::string_view text : texts) declare(lines.emplace_back(split(text)));
    if (lines[0].label.empty()) source_.reject(texts[0], "expected the label of a block, such as 'bb0:'");
    for (const Line& line : lines) line.label.empty() ? readInst(line) : readLabel(line);
    for (const PendingPhi& phi : phis_) readPhiSources(phi);
    if (function_.hasOrderedLoops) nestLoops(function_);
  }

 private:
  struct PendingPhi {
    Inst* inst;
    BlockId block;
    std::vector<std::string_view> sources;
  };

  Line split(std::string_view text) const {
    std::string_view rest = text;
    if (const std::string_view word = takeWord(rest); word.size() > 1 && word.ends_with(':'))
      return {.label = word.substr(0, word.size() - 1), .fields = rest};
    Line line;
    if (const size_t mark = source_.findOutside(text, " ::"); mark < text.size()) {
      line.fields = trimmed(text.substr(mark + 3));
      text = text.substr(0, mark);
    }
    if (const size_t equals = source_.findOutside(text, " = "); equals < text.size()) {
      line.results = text.substr(0, equals);
      text = trimmed(text.substr(equals + 3));
    }
    line.opcode = takeWord(text);
    line.sources = text;
    return line;
  }

  void declare(const Line& line) {
    if (!line.label.empty() && !blocks_.try_emplace(line.label, function_.addBlock()).second)
      source_.reject(line.label, "block '{}' is defined twice", line.label);
    for (std::string_view result : source_.splitList(line.results)) {
      if (!skip(result, "%")) continue;
      const std::string_view name = takeName(result);
      if (!values_.try_emplace(name, function_.addValue(takeSize(result))).second)
        source_.reject(name, "%{} is defined twice", name);
    }
  }

  unsigned takeNumber(std::string_view& text, int64_t most) const {
    const std::string_view digits = takeName(text);
    const int64_t number = numberIn(source_, digits);
    if (number < 0 || number > most) source_.reject(digits, "expected a number from 0 to {}", most);
    return unsigned(number);
  }
  unsigned takeSize(std::string_view& text) const { return skip(text, ":") ? takeNumber(text, kMostDwords) : 1; }

  int32_t takeAddend(std::string_view& text) const {
    if (!skip(text, "+") && !text.starts_with('-')) return 0;
    const std::string_view digits = takeName(text);
    const int64_t addend = numberIn(source_, digits);
    if (addend != int32_t(addend)) source_.reject(digits, "this addend does not fit a dword");
    return int32_t(addend);
  }

  Operand takeValue(std::string_view& text) const {
    const std::string_view name = takeName(text);
    const auto found = values_.find(name);
    if (found == values_.end()) source_.reject(name, "%{} is not defined", name);
    const Operand whole = found->second;
    if (text.starts_with(':') && takeSize(text) != whole.dwords)
      source_.reject(name, "%{} has {} dwords", name, whole.dwords);
    if (!skip(text, "[")) return whole;
    const unsigned first = takeNumber(text, kMostDwords),
                   end = skip(text, ":") ? takeNumber(text, kMostDwords) : first + 1;
    if (!skip(text, "]") || first >= end || end > whole.dwords)
      source_.reject(name, "expected a run of the {} dwords of %{}", whole.dwords, name);
    return whole.part(first, end - first);
  }

  Operand takeConstant(std::string_view& text) const {
    const std::string_view digits = takeName(text);
    const int64_t number = numberIn(source_, digits);
    const unsigned dwords = takeSize(text);
    if (dwords == 0 || (dwords == 1 && number != int32_t(number) && number != uint32_t(number)))
      source_.reject(digits, "this number does not fit {} dwords", dwords);
    return Operand::constant(uint64_t(number), dwords);
  }

  Operand takeOperand(std::string_view& text) {
    if (skip(text, "%")) return takeValue(text);
    if (skip(text, "off")) return Operand::off();
    if (skip(text, "true")) return Operand::boolean(true);
    if (skip(text, "false")) return Operand::boolean(false);
    if (skip(text, "undef")) return Operand::undef(takeSize(text));
    if (skip(text, "register")) return Operand::ofReg(Reg::None, takeSize(text));
    if (skip(text, "frame")) {
      std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
      text.remove_prefix(digits.size());
      const unsigned object = takeNumber(digits, INT32_MAX);
      return Operand::ofFrame(object, takeAddend(text));
    }
    if (text.starts_with('@')) {
      const SymbolId symbol = symbols_.take(text);
      const int32_t addend = takeAddend(text);
      return Operand::ofSymbol(symbol, takeSize(text), addend);
    }
    if (!text.starts_with('"')) return takeConstant(text);
    function_.texts.push_back(takeQuoted(source_, text));
    return Operand::ofText(uint32_t(function_.texts.size() - 1));
  }

  Operand readOperand(std::string_view text) {
    Operand operand = takeOperand(text);
    if (text.empty()) return operand;
    if (!text.starts_with('{') || !text.ends_with('}')) source_.reject(text, "expected a comma");
    OperandDetails details;
    readFields(source_, text.substr(1, text.size() - 2), details);
    operand.mods = details.mods;
    operand.flags = details.flags;
    operand.reg = details.reg;
    if (operand.isValue() && details.bank != Bank::Scalar) function_[operand.value()].bank = details.bank;
    return operand;
  }

  BlockId blockNamed(std::string_view name) const {
    const auto found = blocks_.find(name);
    if (found == blocks_.end()) source_.reject(name, "there is no block '{}'", name);
    return found->second;
  }

  void readLabel(const Line& line) {
    block_ = blockNamed(line.label);
    const BlockId end = readFields(source_, line.fields, function_[block_]).loopEnd;
    if (end != BlockId::None && (end < block_ || index(end) >= function_.blockCount()))
      source_.reject(line.fields, "a loop cannot end at block {}", index(end));
  }

  void readInst(const Line& line) {
    Inst model;
    if (!readOpcodeText(line.opcode, model)) source_.reject(line.opcode, "'{}' is no generic instruction", line.opcode);
    std::vector<Operand> results, sources;
    for (const std::string_view result : source_.splitList(line.results)) results.push_back(readOperand(result));
    if (results.size() > UINT16_MAX) source_.reject(line.results, "too many results");
    for (std::string_view fields = line.fields; !fields.empty();) {
      const std::string_view word = takeWord(fields);
      if (word != "divergent") readField(source_, word, model);
      for (const Operand& result : results)
        if (word == "divergent" && result.isValue()) function_.setDivergent(result, true);
    }
    const std::vector<std::string_view> items = source_.splitList(line.sources);
    const bool jumps = model.is(Generic::Jump) || model.is(Generic::Branch);
    for (size_t at = 0; at < items.size(); ++at) {
      if (jumps && (at > 0 || model.is(Generic::Jump))) {
        addEdge(function_, block_, blockNamed(items[at]));
      } else {
        sources.push_back(model.is(Pseudo::Phi) ? Operand::off() : readOperand(items[at]));
      }
    }
    Inst* const inst = function_[block_].insts.emplace_back(function_.createLike(model, results, sources));
    if (model.is(Pseudo::Phi)) phis_.push_back({inst, block_, items});
  }

  void readPhiSources(const PendingPhi& phi) {
    const BlockList& preds = function_[phi.block].preds;
    for (std::string_view text : phi.sources) {
      const std::string_view label = takeWord(text);
      const auto edge = unsigned(std::ranges::find(preds, blockNamed(label)) - preds.begin());
      if (edge >= std::min<size_t>(preds.size(), phi.inst->sourceCount) || !phi.inst->source(edge).isOff())
        source_.reject(label, "a phi needs one source for each block that jumps to its own");
      phi.inst->source(edge) = readOperand(text);
    }
  }

  const SourceText& source_;
  SymbolTable& symbols_;
  Function& function_;
  std::map<std::string_view, BlockId> blocks_;
  std::map<std::string_view, Operand> values_;
  std::vector<PendingPhi> phis_;
  BlockId block_ = BlockId::None;
};
}  // namespace

void readBody(const SourceText& source, std::span<const std::string_view> lines, SymbolTable& symbols,
              Function& function) {
  BodyReader(source, symbols, function).run(lines);
}
}  // namespace swell::text
