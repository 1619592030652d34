#pragma once

#include "runtime/opencl/context.h"
#include "runtime/opencl/descriptors.h"

namespace swell::opencl {
class Sampler : public ObjectOf<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
 public:
  Sampler(std::shared_ptr<Context> context, const SamplerModes& modes, Properties<cl_sampler_properties> list);

  /// What a kernel takes as its argument.
  const void* descriptor() const { return descriptor_.data(); }

  const std::shared_ptr<Context> context;
  const SamplerModes modes;
  const Properties<cl_sampler_properties> properties;

 private:
  Storage descriptor_;
};
}  // namespace swell::opencl
