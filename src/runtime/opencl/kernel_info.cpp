// The queries of kernels, answered from the code object's metadata.
#include "runtime/opencl/kernel.h"
#include "runtime/opencl/query.h"

namespace swell::opencl {
namespace {
std::string attributesOf(const swell_kernel& code) {
  std::vector<std::string> attributes;
  const auto addSizes = [&](const std::string& name, const uint32_t (&sizes)[3]) {
    if (!sizes[0]) return;
    const std::string list =
        joined({std::to_string(sizes[0]), std::to_string(sizes[1]), std::to_string(sizes[2])}, ',');
    attributes.push_back(name + "(" + list + ")");
  };
  addSizes("reqd_work_group_size", code.required_workgroup_size);
  addSizes("work_group_size_hint", code.workgroup_size_hint);
  if (*code.vector_type_hint) attributes.push_back(std::string("vec_type_hint(") + code.vector_type_hint + ")");
  return joined(attributes, ' ');
}

void describeKernel(const Kernel& kernel, cl_kernel_info name, const Query& query) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return query.text(kernel.code.name);
    case CL_KERNEL_NUM_ARGS: return query.value<cl_uint>(kernel.code.parameter_count);
    case CL_KERNEL_REFERENCE_COUNT: return query.value<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT: return query.value<cl_context>(kernel.program->context->handle());
    case CL_KERNEL_PROGRAM: return query.value<cl_program>(kernel.program->handle());
    case CL_KERNEL_ATTRIBUTES: return query.text(attributesOf(kernel.code));
    default: query.unknown();
  }
}

void describeWorkgroups(const Kernel& kernel, cl_kernel_work_group_info name, const Query& query) {
  const swell_kernel& code = kernel.code;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return query.value<size_t>(code.max_workgroup_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return query.list(std::vector<size_t>(code.required_workgroup_size, std::end(code.required_workgroup_size)));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return query.value<size_t>(code.wave_size);
    case CL_KERNEL_LOCAL_MEM_SIZE: return query.value<cl_ulong>(kernel.ldsBytes());
    case CL_KERNEL_PRIVATE_MEM_SIZE: return query.value<cl_ulong>(code.scratch_bytes);
    default: query.unknown();
  }
}

cl_kernel_arg_address_qualifier addressQualifierOf(const swell_parameter& parameter) {
  const std::string_view space = parameter.address_space, kind = parameter.kind;
  if (kind == "image" || space == "global") return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  if (space == "local") return CL_KERNEL_ARG_ADDRESS_LOCAL;
  return kind == "global_buffer" ? CL_KERNEL_ARG_ADDRESS_CONSTANT : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_access_qualifier accessQualifierOf(const swell_parameter& parameter) {
  const std::string_view access = parameter.access;
  if (access == "read_only") return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (access == "write_only") return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  return access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

cl_kernel_arg_type_qualifier typeQualifiersOf(const swell_parameter& parameter) {
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
  if (parameter.is_const) qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
  if (parameter.is_restrict) qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (parameter.is_volatile) qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
  if (parameter.is_pipe) qualifiers |= CL_KERNEL_ARG_TYPE_PIPE;
  return qualifiers;
}

/// Code that came as a binary or from a link has whatever its own build recorded.
bool describesParameters(const Program& program) {
  if (program.origin != Program::Origin::Source) return true;
  return std::ranges::count(splitWords(program.state().options), kArgumentInfoOption);
}

void describeParameter(const Kernel& kernel, cl_uint index, cl_kernel_arg_info name, const Query& query) {
  const swell_parameter& parameter = kernel.parameter(index);
  require(*parameter.type_name && describesParameters(*kernel.program), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return query.value<cl_uint>(addressQualifierOf(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return query.value<cl_uint>(accessQualifierOf(parameter));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return query.value<cl_bitfield>(typeQualifiersOf(parameter));
    case CL_KERNEL_ARG_TYPE_NAME: return query.text(parameter.type_name);
    case CL_KERNEL_ARG_NAME: return query.text(parameter.name);
    default: query.unknown();
  }
}

size_t workItemsIn(std::span<const size_t> sizes) {
  require(!sizes.empty() && sizes.size() <= 3, CL_INVALID_VALUE);
  size_t product = 1;
  for (const size_t size : sizes) product *= size;
  return product;
}

/// A sub-group is a wave.
void describeSubGroups(const swell_kernel& code, cl_kernel_sub_group_info name, std::span<const size_t> input,
                       const Query& query) {
  const auto wavesFor = [&](size_t workItems) { return roundUp(workItems, code.wave_size) / code.wave_size; };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return query.value<size_t>(std::min<size_t>(workItemsIn(input), code.wave_size));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return query.value<size_t>(wavesFor(workItemsIn(input)));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return query.value<size_t>(wavesFor(code.max_workgroup_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return query.value<size_t>(0);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input.size() == 1, CL_INVALID_VALUE);
      const bool isPossible = input[0] && input[0] <= code.max_workgroup_size / code.wave_size;
      // The room for the answer says how many dimensions are wanted.
      std::vector<size_t> sizes(std::clamp<size_t>(query.room / sizeof(size_t), 1, 3), isPossible);
      sizes[0] *= input[0] * code.wave_size;
      return query.list(sizes);
    }
    default: query.unknown();
  }
}
}  // namespace

extern "C" {
cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void* place, size_t* size) {
  return guarded([&] { describeKernel(*Kernel::from(kernel), name, {room, place, size}); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void* place,
                          size_t* size) {
  return guarded([&] { describeParameter(*Kernel::from(kernel), index, name, {room, place, size}); });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                                void* place, size_t* size) {
  return guarded([&] {
    const auto kernel = Kernel::from(handle);
    if (device) checkDevice(device);
    describeWorkgroups(*kernel, name, {room, place, size});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name, size_t inputBytes,
                               const void* input, size_t room, void* place, size_t* size) {
  return guarded([&] {
    const auto kernel = Kernel::from(handle);
    if (device) checkDevice(device);
    require(Gpu::get().hasRocmLibrary, CL_INVALID_OPERATION);
    const size_t count = input && inputBytes % sizeof(size_t) == 0 ? inputBytes / sizeof(size_t) : 0;
    describeSubGroups(kernel->code, name, {static_cast<const size_t*>(input), count}, {room, place, size});
  });
}
}
}  // namespace swell::opencl
