// fmt is compiled in here, since loading it as a shared library would lengthen every start.
// Its own calls do not pass the checks of today's clang, so they are off in this file.
#define FMT_CONSTEVAL
#include "support/text.h"

#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;

namespace swell {
void appendFormatted(std::string& out, fmt::string_view pattern, fmt::format_args args) {
  fmt::vformat_to(std::back_inserter(out), pattern, args);
}
}  // namespace swell
