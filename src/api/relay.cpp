#include "api/relay.h"

#include <utility>

#include "api/c_arguments.h"

namespace swell {
Relay::Relay(const swell_listener* listener, Result& result) : result_(result) {
  if (listener) listener_ = readVersioned(*listener, "swell_listener", offsetof(swell_listener, interrupt));
}

void Relay::flushLog() {
  if (listener_.print) print(std::exchange(result_.parts[SWELL_LOG], {}), true);
}

void Relay::print(std::string_view text, bool isError) {
  const uint32_t part = isError ? SWELL_LOG : SWELL_PRINTED;
  if (!listener_.print) return void(result_.parts[part] += text);
  if (!text.empty()) listener_.print(listener_.context, part, text.data(), text.size());
}

void Relay::trace(std::string_view line) { print(format("{}\n", line), false); }

bool Relay::progress(uint64_t done, uint64_t all) {
  return !listener_.progress || listener_.progress(listener_.context, done, all);
}

void Relay::interrupt() {
  if (listener_.interrupt) listener_.interrupt(listener_.context);
}
}  // namespace swell
