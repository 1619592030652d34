#pragma once

#include "api/device.h"
#include "api/module_catalogue.h"
#include "api/result.h"

struct swell_module {
  swell_module(std::shared_ptr<swell::ConfiguredDevice> device, std::string name, std::string code, uint32_t options);

  const std::shared_ptr<swell::ConfiguredDevice> device;
  const std::string name;
  const std::string code;  ///< for reports
  swell::sim::Module loaded;
  const swell::ModuleCatalogue catalogue;
  const bool runsConstructors;  ///< and destructors
};

namespace swell {
/// The body of swell_dispatch. It fills `outcome` in before it throws.
void dispatch(swell_module& module, const swell_packet& packet, const swell_listener* listener, swell_outcome& outcome,
              Result& result);
}  // namespace swell
