#include "sim/printf_format.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "sim/float_formats.h"
#include "sim/semantics/bits.h"

namespace swell::sim {
namespace {
constexpr int kWidestField = 4096;

uint64_t numberFrom(std::string_view bytes) {
  uint64_t number = 0;
  if (!bytes.empty()) std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

/// One conversion. The host's printf only ever sees a specification that is rebuilt from checked parts.
class Conversion {
 public:
  /// Consumes `rest`, which starts after the '%', up to the conversion's letter.
  Conversion(std::string_view& rest, PrintfArguments& arguments) : rest_(rest), arguments_(arguments) {
    for (; !rest.empty() && std::strchr("-+ #0", rest[0]) && rest[0]; rest.remove_prefix(1))
      if (flags_.find(rest[0]) == flags_.npos) flags_ += rest[0];
    width_ = takeNumber();
    if (take(".")) precision_ = takeNumber();
    if (take("v")) elements_ = static_cast<size_t>(std::clamp(takeNumber(), 1, 16));
    lengthBytes_ = take("hh")                                                       ? 1
                   : take("hl")                                                     ? 4
                   : take("h")                                                      ? 2
                   : take("ll") || take("l") || take("z") || take("j") || take("t") ? 8
                                                                                    : 0;
    letter_ = rest.empty() ? '\0' : rest[0];
    rest.remove_prefix(!rest.empty());
  }

  bool appendTo(std::string& out) {
    if (letter_ == '%') return out += '%', true;
    if (letter_ == 's') return print(out, "s", std::string(arguments_.takeString()).c_str()), true;
    const std::string_view bytes = letter_ && std::strchr("diuoxXcpfFeEgGaA", letter_) ? arguments_.takeBytes() : "";
    // A vector of three takes the room of four.
    const size_t elementBytes = std::min<size_t>(bytes.size() / (elements_ == 3 ? 4 : elements_), 8);
    if (!elementBytes) return false;
    for (size_t index = 0; index < elements_; ++index) {
      if (index) out += ',';
      appendElement(out, bytes.substr(index * elementBytes, elementBytes));
    }
    return true;
  }

 private:
  bool take(std::string_view word) { return rest_.starts_with(word) && (rest_.remove_prefix(word.size()), true); }

  int takeNumber() {
    if (take("*")) return std::clamp(static_cast<int>(numberFrom(arguments_.takeBytes())), -kWidestField, kWidestField);
    int number = 0;
    for (; !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; rest_.remove_prefix(1))
      number = std::min(10 * number + rest_[0] - '0', kWidestField);
    return number;
  }

  void appendElement(std::string& out, std::string_view bytes) const {
    const uint64_t bits = numberFrom(bytes);
    const std::string letter(1, letter_);
    const auto width = static_cast<unsigned>(8 * std::min<size_t>(bytes.size(), lengthBytes_ ? lengthBytes_ : 4));
    if (letter_ == 'c') return print(out, "s", std::string(1, static_cast<char>(bits)).c_str());
    if (letter_ == 'p') return print(out += "0x", "llx", static_cast<unsigned long long>(bits));
    if (letter_ == 'd' || letter_ == 'i') return print(out, "lld", static_cast<long long>(signExtend(bits, width)));
    if (std::strchr("uoxX", letter_))
      return print(out, "ll" + letter, static_cast<unsigned long long>(extractField(bits, 0, width, false)));
    const double narrow = bytes.size() == 2 ? halfToFloat(static_cast<uint16_t>(bits))
                                            : std::bit_cast<float>(static_cast<uint32_t>(bits));
    print(out, letter, bytes.size() == 8 ? std::bit_cast<double>(bits) : narrow);
  }

  template <class Value>
  void print(std::string& out, const std::string& suffix, Value value) const {
    const std::string specification = '%' + flags_ + "*.*" + suffix;
    const size_t start = out.size();
    const auto length =
        static_cast<size_t>(std::max(std::snprintf(nullptr, 0, specification.c_str(), width_, precision_, value), 0));
    out.resize(start + length);
    std::snprintf(&out[start], length + 1, specification.c_str(), width_, precision_, value);
  }

  std::string_view& rest_;
  PrintfArguments& arguments_;
  std::string flags_;
  int width_ = 0, precision_ = -1;
  size_t elements_ = 1, lengthBytes_ = 0;
  char letter_ = 0;
};
}  // namespace

std::string_view PrintfArguments::take(size_t usualSize) {
  const std::string_view taken = bytes_.substr(0, sizes_.empty() ? usualSize : sizes_[0]);
  bytes_.remove_prefix(sizes_.size() == 1 ? bytes_.size() : taken.size());
  if (!sizes_.empty()) sizes_ = sizes_.subspan(1);
  return taken;
}

std::string_view PrintfArguments::takeString() {
  const std::string_view padded = take(std::min(bytes_.find('\0'), bytes_.size()) / 8 * 8 + 8);
  return padded.substr(0, padded.find('\0'));
}

std::string formatLikePrintf(std::string_view pattern, PrintfArguments& arguments) {
  std::string out;
  for (size_t percent; (percent = pattern.find('%')) != pattern.npos;) {
    out += pattern.substr(0, percent);
    const std::string_view written = pattern.substr(percent);
    pattern.remove_prefix(percent + 1);
    if (!Conversion(pattern, arguments).appendTo(out)) out += written.substr(0, written.size() - pattern.size());
  }
  return out += pattern;
}
}  // namespace swell::sim
