#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace swell {
/// Throws an Error where brackets in LLVM IR text nest so deep that its parser would overflow the stack.
void checkNesting(std::string_view text);

/// The text of a module that defines only kernels, cut so that `shared` followed by any one part is a module too,
/// unless something refers to a kernel.
struct TextParts {
  struct Part {
    std::vector<std::string_view> kernels;
    size_t kernelsBefore = 0;
  };
  std::string shared;
  std::vector<Part> parts;

  std::string moduleOf(size_t part) const;
};

/// Gives no parts for any other input, nor where reading `shared` again for each would not pay.
TextParts cutIntoParts(std::string_view text);
}  // namespace swell
