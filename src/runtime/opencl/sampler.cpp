#include "runtime/opencl/sampler.h"

#include "runtime/opencl/query.h"

namespace swell::opencl {
Sampler::Sampler(std::shared_ptr<Context> context, const SamplerModes& modes, Properties<cl_sampler_properties> list)
    : context(std::move(context)),
      modes(modes),
      properties(std::move(list)),
      descriptor_(sizeof(SamplerDescriptor), "sampler") {
  require(Gpu::get().hasImages(), CL_INVALID_OPERATION);
  require(modes.isNormalised == CL_TRUE || modes.isNormalised == CL_FALSE, CL_INVALID_VALUE);
  require(modes.addressing >= CL_ADDRESS_NONE && modes.addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE);
  require(modes.filter == CL_FILTER_NEAREST || modes.filter == CL_FILTER_LINEAR, CL_INVALID_VALUE);
  const SamplerDescriptor words = makeSamplerDescriptor(modes);
  std::memcpy(descriptor_.data(), words.data(), sizeof words);
}

extern "C" {
cl_sampler clCreateSampler(cl_context context, cl_bool isNormalised, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* status) {
  return making(status, [&] {
    const SamplerModes modes{isNormalised, addressing, filter};
    return std::make_shared<Sampler>(Context::from(context), modes, Properties<cl_sampler_properties>())->publish();
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties, cl_int* status) {
  return making(status, [&] {
    const Properties<cl_sampler_properties> list(
        properties, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
        CL_INVALID_VALUE);
    const auto valueOf = [&](cl_sampler_properties name, cl_uint usual) {
      return static_cast<cl_uint>(list.find(name).value_or(usual));
    };
    const SamplerModes modes{valueOf(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                             valueOf(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                             valueOf(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)};
    return std::make_shared<Sampler>(Context::from(context), modes, list)->publish();
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return Sampler::retainHandle(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return Sampler::releaseHandle(sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t room, void* place, size_t* size) {
  return guarded([&] {
    const auto sampler = Sampler::from(handle);
    const Query query{room, place, size};
    switch (name) {
      case CL_SAMPLER_REFERENCE_COUNT: return query.value<cl_uint>(sampler->referenceCount());
      case CL_SAMPLER_CONTEXT: return query.value<cl_context>(sampler->context->handle());
      case CL_SAMPLER_NORMALIZED_COORDS: return query.value<cl_bool>(sampler->modes.isNormalised);
      case CL_SAMPLER_ADDRESSING_MODE: return query.value<cl_addressing_mode>(sampler->modes.addressing);
      case CL_SAMPLER_FILTER_MODE: return query.value<cl_filter_mode>(sampler->modes.filter);
      case CL_SAMPLER_PROPERTIES: return query.list(sampler->properties.words());
      default: query.unknown();
    }
  });
}
}
}  // namespace swell::opencl
