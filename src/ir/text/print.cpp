#include "ir/text/print.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/mir/source_text.h"
#include "ir/pseudo.h"
#include "ir/text/fields.h"
#include "target/target.h"

namespace swell {
namespace {
using namespace text;

/// Each with a space before it.
template <class Owner>
std::string wordsOf(const Owner& owner) {
  static const Owner blank;
  std::string out;
  for (const Field<Owner>& field : fieldsOf<Owner>()) {
    const int64_t value = field.get(owner);
    if (value == field.get(blank)) continue;
    append(out, " {}", field.name);
    std::string_view words = field.words;
    for (int64_t skipped = 0; skipped < value && !words.empty(); ++skipped) takeWord(words);
    if (!words.empty()) {
      append(out, "={}", takeWord(words));
    } else if (!field.isSwitch || value == 0) {
      append(out, "={}", value);
    }
  }
  return out;
}

std::string quotedBytes(std::string_view bytes) {
  std::string out = "\"";
  for (const char byte : bytes) {
    const bool isPlain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != ';';
    isPlain ? void(out += byte) : append(out, "\\{:02x}", uint8_t(byte));
  }
  return out + '"';
}

/// A symbol without a name goes by its number.
std::string symbolText(const Module& module, SymbolId symbol) {
  const std::string& name = module.symbols[index(symbol)].name;
  if (name.empty()) return format("@{}", index(symbol));
  std::string_view rest = name;
  takeName(rest);
  const bool isPlain = rest.empty() && name.find('-') == name.npos && !parseInteger(name);
  return "@" + (isPlain ? name : quotedBytes(name));
}

class FunctionPrinter {
 public:
  explicit FunctionPrinter(const Function& function) : function_(function) {}

  std::string run() {
    append(out_, "function {}{}\n", symbolText(*function_.module, function_.symbol), wordsOf(function_));
    printParameters(function_.signature, "  ");
    for (const FrameObject& object : function_.frame) append(out_, "  frame{}\n", wordsOf(object));
    for (const Signature& signature : function_.signatures) {
      append(out_, "  signature{}\n", wordsOf(signature));
      printParameters(signature, "    ");
    }
    for (size_t at = 1; at < function_.locations.size(); ++at)
      append(out_, "  location{}\n", wordsOf(function_.locations[at]));
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      const Block& block = function_.blocks[at];
      append(out_, "bb{}:{}\n", at, function_.hasOrderedLoops ? wordsOf(block) : wordsOf(Block{.hints = block.hints}));
      for (const Inst* const inst : block.insts) printInst(*inst, block);
    }
    return std::move(out_);
  }

 private:
  void printParameters(const Signature& signature, std::string_view indent) {
    for (const Parameter& parameter : signature.parameters) append(out_, "{}parameter{}\n", indent, wordsOf(parameter));
    for (const Parameter& result : signature.results) append(out_, "{}result{}\n", indent, wordsOf(result));
  }

  static std::string sizeText(const Operand& operand) {
    return operand.dwords == 1 ? "" : format(":{}", operand.dwords);
  }
  static std::string addendText(const Operand& operand) {
    return operand.addend() ? format("{:+}", operand.addend()) : "";
  }

  static std::string constantText(const Operand& constant) {
    constexpr int64_t kMostDecimal = 4096;
    if (constant.dwords == 0) return constant.bits ? "true" : "false";
    const int64_t number = constant.dwords == 1 ? int32_t(constant.bits) : int64_t(constant.bits);
    const bool isSmall = number >= -kMostDecimal && number <= kMostDecimal;
    return (isSmall ? format("{}", number) : format("{:#x}", constant.bits)) + sizeText(constant);
  }

  std::string sourceText(const Operand& source) const {
    switch (source.kind) {
      case Operand::Kind::Value:
        if (source.dwords == function_[source.value()].dwords) return format("%{}", source.id());
        if (source.dwords == 1) return format("%{}[{}]", source.id(), source.first);
        return format("%{}[{}:{}]", source.id(), source.first, source.first + source.dwords);
      case Operand::Kind::Constant: return constantText(source);
      case Operand::Kind::Undef: return "undef" + sizeText(source);
      case Operand::Kind::Register: return "register" + sizeText(source);
      case Operand::Kind::Frame: return format("frame{}{}", source.id(), addendText(source));
      case Operand::Kind::Symbol:
        return symbolText(*function_.module, source.symbol()) + addendText(source) + sizeText(source);
      case Operand::Kind::Text: return quotedBytes(function_.texts[source.id()]);
      default: return "off";
    }
  }

  static std::string detailsText(const Operand& operand, Bank bank) {
    const std::string words = wordsOf(OperandDetails{operand.mods, operand.flags, operand.reg, bank});
    return words.empty() ? "" : format("{{{}}}", words.substr(1));
  }

  void printResults(const Inst& inst) {
    for (const Operand& result : inst.results()) {
      const bool namesBank = inst.is(Pseudo::InlineAsm) && result.isValue();
      out_ += result.isValue() ? format("%{}{}", result.id(), sizeText(result)) : sourceText(result);
      out_ += detailsText(result, namesBank ? function_[result.value()].bank : Bank::Scalar);
      out_ += &result == &inst.results().back() ? " = " : ", ";
    }
  }

  /// In the order of the blocks, so that the text does not depend on the order of the edges.
  void printPhiSources(const Inst& phi, const Block& block) {
    std::vector<unsigned> edges(std::min<size_t>(phi.sourceCount, block.preds.size()));
    std::iota(edges.begin(), edges.end(), 0);
    std::ranges::sort(edges, {}, [&](unsigned edge) { return block.preds[edge]; });
    for (const unsigned edge : edges)
      append(out_, "{} bb{} {}", edge == edges[0] ? "" : ",", index(block.preds[edge]), sourceText(phi.source(edge)));
  }

  void printSources(const Inst& inst, const Block& block) {
    std::string_view separator = " ";
    for (const Operand& source : inst.sources())
      append(out_, "{}{}{}", std::exchange(separator, ", "), sourceText(source), detailsText(source, Bank::Scalar));
    if (&inst != block.insts.back()) return;
    for (const BlockId successor : block.succs)
      append(out_, "{}bb{}", std::exchange(separator, ", "), index(successor));
  }

  void printInst(const Inst& inst, const Block& block) {
    out_ += "  ";
    printResults(inst);
    out_ += opcodeTextOf(inst);
    inst.is(Pseudo::Phi) ? printPhiSources(inst, block) : printSources(inst, block);
    std::string words = wordsOf(inst);
    if (inst.resultCount && !inst.is(Pseudo::InlineAsm) && function_.isDivergent(inst.result())) words += " divergent";
    append(out_, "{}{}\n", words.empty() ? "" : " ::", words);
  }

  const Function& function_;
  std::string out_;
};
}  // namespace

std::string printGenericText(const Function& function) { return FunctionPrinter(function).run(); }

std::string printGenericText(const Module& module, const Target& target) {
  std::string out = format("target {} {}{}\n", quotedBytes(targetId(target)),
                           quotedBytes(format("+wavefrontsize{}{}", target.waveSize, target.cuMode ? ",+cumode" : "")),
                           wordsOf(module));
  for (const std::string& file : module.sourceFiles) append(out, "file {}\n", quotedBytes(file));
  for (const std::string& routine : module.sourceRoutines) append(out, "routine {}\n", quotedBytes(routine));
  for (uint32_t at = 0; at < module.symbols.size(); ++at) {
    const Symbol& symbol = module.symbols[at];
    append(out, "symbol {}{}\n", symbolText(module, SymbolId(at)), wordsOf(symbol));
    if (!symbol.bytes.empty()) append(out, "  data {}\n", quotedBytes(symbol.bytes));
    for (const DataRelocation& relocation : symbol.relocations)
      append(out, "  relocation {}{}\n", symbolText(module, relocation.symbol), wordsOf(relocation));
  }
  for (const Function& function : module.functions)
    if (!function.blocks.empty()) out += "\n" + printGenericText(function);
  return out;
}
}  // namespace swell
