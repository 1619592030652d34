#pragma once

#include <memory>
#include <optional>
#include <string>

#include "driver/parse_options.h"
#include "launch/journal.h"
#include "sim/device.h"
#include "swell/device.h"
#include "target/target.h"

namespace swell {
/// A device with what its flags ask of every dispatch.
struct ConfiguredDevice {
  ConfiguredDevice(Request request, sim::Clock clock);

  bool findsLeaks() const { return journal && request.simulator.checks.has(sim::Check::Leak); }

  const Request request;
  const std::string chip, targetId;
  sim::Device device;
  swell_device_info info;
  std::optional<sim::JournalWriter> journal;  ///< under `swell exec`
};

/// What `swell exec` hands the runtimes in its program's environment: its flags with spaces between them, and the
/// folder of its journal.
constexpr const char* kDeviceFlagsVariable = "SWELL_DEVICE_FLAGS";
constexpr const char* kJournalVariable = "SWELL_JOURNAL";

/// The chip of a device with these flags. Throws an Error for one that no device has.
Target deviceTargetOf(const Request& request);
}  // namespace swell

struct swell_device {
  std::shared_ptr<swell::ConfiguredDevice> shared;  ///< with its modules
};
