// A libFuzzer target: any launch file either loads or gives an Error. What follows a zero byte is each file it names.
#include <algorithm>
#include <cstdint>

#include "launch/launch_file.h"
#include "support/error.h"

namespace {
class OneFile : public swell::sim::FileSource {
 public:
  explicit OneFile(std::string_view bytes) : bytes_(bytes) {}
  std::string read(const std::string&) override { return std::string(bytes_); }

 private:
  std::string_view bytes_;
};

/// A launch may ask for gigabytes of zeros, which is no fault, but more than the fuzzer allows.
bool asksForMuchMemory(const swell::sim::Json& json) {
  const bool isHuge = json.key == "count" && (json.text.size() > 5 || json.text.find_first_of("eE") != json.text.npos);
  return isHuge || std::ranges::any_of(json.items, asksForMuchMemory);
}
}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const std::string_view input(reinterpret_cast<const char*>(data), size), text = input.substr(0, input.find('\0'));
  OneFile files(input.substr(std::min(size, text.size() + 1)));
  for (const swell::sim::Json& json : swell::sim::splitLaunchFile(text)) {
    if (asksForMuchMemory(json)) continue;
    for (const swell::sim::LaunchArray& entry : swell::sim::loadLaunch(json, files).arrays) {
      swell::sim::toNpy(entry.array);
      if (entry.expected) swell::sim::describeDifference(entry.array.bytes, *entry.expected, entry.tolerance);
    }
  }
  return 0;
} catch (const swell::Error&) {
  return 0;
}
