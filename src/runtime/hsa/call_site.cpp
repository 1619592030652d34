#include "runtime/hsa/call_site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <span>

#include "runtime/hsa/runtime.h"

namespace swell::hsa {
namespace {
constexpr int kMostFrames = 24;
constexpr std::string_view kRuntimes[] = {"libhsa-runtime64.", "libamdhip64.", "libc.", "libstdc++.", "libclang_rt."};

std::string hexadecimal(uint64_t number) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

/// The program's two innermost frames, since the first is often only a template of HIP's. Empty on a thread of the
/// runtimes' own.
std::string findCallSite() {
  std::array<void*, kMostFrames> frames{};
  const auto count = static_cast<size_t>(::backtrace(frames.data(), kMostFrames));
  std::string site;
  for (void* const returnAddress : std::span(frames).first(count)) {
    dl_find_object found{};
    if (::_dl_find_object(returnAddress, &found) != 0) continue;
    const std::string_view path = found.dlfo_link_map->l_name;
    const std::string_view file = path.empty() ? program_invocation_short_name : path.substr(path.rfind('/') + 1);
    if (std::ranges::any_of(kRuntimes, [&](std::string_view runtime) { return file.starts_with(runtime); })) continue;
    // The byte before the return address belongs to the call.
    const uint64_t offset = addressOf(returnAddress) - 1 - found.dlfo_link_map->l_addr;
    const std::string frame = std::string(file) + "+0x" + hexadecimal(offset);
    if (!site.empty()) return site.append(" from ").append(frame);
    site = frame;
  }
  return site;
}
}  // namespace

bool isCalledByProgram() { return !findCallSite().empty(); }

std::string nameAllocation(std::string_view kind) {
  const std::string site = findCallSite();
  return "the " + std::string(kind) + (site.empty() ? " of the runtime" : " allocated at " + site);
}
}  // namespace swell::hsa
