#include "import/read/newer_text.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include <optional>

#include "support/text.h"

namespace swell {
namespace {
using llvm::APFloat, llvm::APInt, llvm::StringRef;

/// Words that only allow or ask for an optimisation.
constexpr StringRef kHints[] = {"dead_on_return", "flatten", "noipa", "nooutline"};
constexpr StringRef kFastMathFlags[] = {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"};

/// Cuts the text into words and single marks. A string or a comment is one token, and so is a name with its sigil.
class Tokens {
 public:
  explicit Tokens(StringRef text) : rest_(text) {}
  StringRef rest() const { return rest_; }

  StringRef take() {
    const StringRef token = rest_.take_front(lengthOfNext());
    rest_ = rest_.drop_front(token.size());
    return token;
  }

  /// The group in parentheses that comes next, if one does.
  StringRef takeGroup() {
    const StringRef start = rest_;
    if (!rest_.starts_with("(")) return {};
    int depth = 0;
    do {
      const StringRef token = take();
      depth += (token == "(") - (token == ")");
    } while (depth > 0 && !rest_.empty());
    return start.drop_back(rest_.size());
  }

  /// Up to the comma or the parenthesis that ends an entry of a list.
  StringRef takeEntry() {
    const StringRef start = rest_;
    while (!rest_.empty() && rest_[0] != ',' && rest_[0] != ')')
      if (takeGroup().empty()) take();
    return start.drop_back(rest_.size());
  }

 private:
  static bool isInWord(char letter) { return llvm::isAlnum(letter) || StringRef("_.$+-").contains(letter); }

  size_t lengthOfNext() const {
    if (rest_[0] == '"') return std::min(rest_.find('"', 1), rest_.size()) + 1;
    if (rest_[0] == ';') return rest_.find('\n');
    if (rest_.starts_with("/*")) return std::min(rest_.find("*/", 2), rest_.size()) + 2;
    return isInWord(rest_[0]) || StringRef("%@!#").contains(rest_[0]) ? rest_.find_if_not(isInWord, 1) : 1;
  }

  StringRef rest_;
};

const llvm::fltSemantics* formatNamed(StringRef word) {
  if (word == "float") return &APFloat::IEEEsingle();
  if (word == "half") return &APFloat::IEEEhalf();
  if (word == "bfloat") return &APFloat::BFloat();
  if (word == "double") return &APFloat::IEEEdouble();
  return word == "fp128" ? &APFloat::IEEEquad() : nullptr;
}

/// `payload` is what follows the word in parentheses.
std::optional<APFloat> readNan(StringRef word, StringRef payload, const llvm::fltSemantics& format) {
  APInt bits;
  if (payload.drop_front().drop_back().getAsInteger(0, bits)) return {};
  const bool isNegative = word[0] == '-';
  if (word.drop_front() == "nan") return APFloat::getQNaN(format, isNegative, &bits);
  return APFloat::getSNaN(format, isNegative, &bits);
}

std::optional<APFloat> readFloat(StringRef word, const llvm::fltSemantics& format) {
  const unsigned width = APFloat::getSizeInBits(format);
  if (word.consume_front("f0x")) {
    APInt bits;
    if (4 * word.size() != width || word.getAsInteger(16, bits)) return {};
    return APFloat(format, bits.zextOrTrunc(width));
  }
  if (word == "+inf" || word == "-inf") return APFloat::getInf(format, word[0] == '-');
  if (word == "+qnan" || word == "-qnan") return APFloat::getQNaN(format, word[0] == '-');
  const StringRef magnitude = word.ltrim("+-");
  if (magnitude.empty() || !llvm::isDigit(magnitude[0]) || !magnitude.contains('.')) return {};
  APFloat number(format);
  const auto status = llvm::expectedToOptional(number.convertFromString(word, APFloat::rmNearestTiesToEven));
  if (!status || number.isInfinity()) return {};
  return number;
}

std::string olderSpellingOf(APFloat number) {
  const APInt bits = number.bitcastToAPInt();
  const uint64_t low = bits.getRawData()[0];
  if (bits.getBitWidth() == 128) return format("0xL{:016X}{:016X}", low, bits.getRawData()[1]);
  if (bits.getBitWidth() == 16)
    return format("0x{}{:04X}", &number.getSemantics() == &APFloat::BFloat() ? 'R' : 'H', low);
  if (bits.getBitWidth() == 64) return format("0x{:016X}", low);
  // A float is written as a double. Converting a NaN would quieten it.
  if (number.isNaN()) return format("0x{:016X}", (low >> 31 << 63) | uint64_t{0x7ff} << 52 | (low & 0x7fffff) << 29);
  bool isInexact = false;
  number.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &isInexact);
  return olderSpellingOf(number);
}

/// "(preservesign|ieee, float: dynamic)" as the two attributes that it replaces.
std::string olderDenormalAttributes(StringRef group) {
  const auto olderMode = [](StringRef mode) {
    if (mode.trim() == "preservesign") return std::string("preserve-sign");
    return mode.trim() == "positivezero" ? "positive-zero" : mode.trim().str();
  };
  std::string attributes;
  for (const StringRef entry : llvm::split(group.drop_front().drop_back(), ',')) {
    const bool isForFloats = entry.contains(':');
    const auto [results, sources] = (isForFloats ? entry.split(':').second : entry).split('|');
    append(attributes, R"("denormal-fp-math{}"="{},{}" )", isForFloats ? "-f32" : "", olderMode(results),
           olderMode(sources.empty() ? results : sources));
  }
  return attributes;
}

bool isByteType(StringRef word) {
  return word.size() > 1 && word[0] == 'b' && llvm::all_of(word.drop_front(), llvm::isDigit);
}

class Respeller {
 public:
  explicit Respeller(StringRef text) : tokens_(text) { out_.reserve(text.size() + text.size() / 16); }

  std::string run() {
    while (!tokens_.rest().empty()) {
      const StringRef token = tokens_.take();
      if (token.size() == 1) {
        out_ += token[0];
      } else if (tokens_.rest().starts_with(":")) {
        respellLabel(token);
      } else {
        respell(token);
      }
    }
    return std::move(out_);
  }

 private:
  void replace(StringRef old, StringRef text) { (out_ += text).append(old.count('\n'), '\n'); }

  /// The name of a block or of a field.
  void respellLabel(StringRef word) {
    const bool isInMemoryAttribute = word == "target_mem" && !out_.ends_with('\n');
    if (!isInMemoryAttribute) return void(out_ += word);
    const std::string effect = tokens_.takeEntry().str();
    append(out_, "target_mem0{}, target_mem1{}", effect, effect);
  }

  void respell(StringRef word) {
    // Only newer releases let a conversion from an integer have flags.
    if (followsConversion_ && llvm::is_contained(kFastMathFlags, word)) return;
    followsConversion_ = word == "sitofp" || word == "uitofp" || (followsConversion_ && word == "nneg");
    if (const llvm::fltSemantics* const named = formatNamed(word)) format_ = named;

    if (word == "denormal_fpenv" && tokens_.rest().starts_with("(")) {
      const StringRef modes = tokens_.takeGroup();
      return replace(modes, olderDenormalAttributes(modes));
    }
    if (word == "!DIExpression" && tokens_.rest().starts_with("(DIOp"))
      return replace(tokens_.takeGroup(), "!DIExpression()");
    if (llvm::is_contained(kHints, word)) return replace(tokens_.takeGroup(), "");
    if (isByteType(word)) return void((out_ += 'i') += word.drop_front());

    const bool hasPayload = word == "+nan" || word == "-nan" || word == "+snan" || word == "-snan";
    const StringRef payload = hasPayload ? tokens_.takeGroup() : "";
    const std::optional<APFloat> number =
        payload.size() > 2 ? readNan(word, payload, *format_) : readFloat(word, *format_);
    if (number) return replace(payload, olderSpellingOf(*number));
    (out_ += word) += payload;
  }

  Tokens tokens_;
  std::string out_;
  /// A literal has the float type that was named last.
  const llvm::fltSemantics* format_ = &APFloat::IEEEdouble();
  bool followsConversion_ = false;
};
}  // namespace

std::string respellNewerText(std::string_view text) { return Respeller(text).run(); }

std::string withoutDebugField(std::string_view text, std::string_view name) {
  std::string out;
  size_t separator = std::string::npos;  // in `out`, while only spaces follow it
  for (Tokens tokens(text); !tokens.rest().empty();) {
    const StringRef token = tokens.take();
    if (token != StringRef(name) || separator == std::string::npos || !tokens.rest().starts_with(":")) {
      if (token == "," || token == "(") {
        separator = out.size();
      } else if (!token.trim().empty()) {
        separator = std::string::npos;
      }
      out += token;
      continue;
    }
    out.append(tokens.takeEntry().count('\n'), '\n');
    if (out[separator] == ',') {
      out[separator] = ' ';
    } else if (tokens.rest().starts_with(",")) {
      tokens.take();
    }
  }
  return out;
}
}  // namespace swell
