// Kernels and their arguments.
#include "runtime/opencl/kernel.h"

#include <cstring>

#include "runtime/opencl/image.h"
#include "runtime/opencl/sampler.h"

namespace swell::opencl {
namespace {
/// Kernels cast local pointers to vectors, so each is aligned for the widest access of the LDS.
constexpr size_t kLeastLocalAlignment = 16;

template <class Value>
std::vector<uint8_t> bytesOf(Value value) {
  const auto* const first = reinterpret_cast<const uint8_t*>(&value);
  return {first, first + sizeof(Value)};
}

/// The program's `value` need not be aligned.
template <class Handle>
Handle handleAt(const void* value, size_t size) {
  require(size == sizeof(Handle), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value) std::memcpy(&handle, value, sizeof(Handle));
  return handle;
}

/// Puts a local argument after the `usedBytes` before it, and gives its address.
uint32_t placeLocal(size_t& usedBytes, size_t bytes, const swell_parameter& parameter) {
  const size_t address = roundUp(usedBytes, std::max<size_t>(parameter.pointee_alignment, kLeastLocalAlignment));
  usedBytes = address + std::min<size_t>(bytes, UINT32_MAX);
  return address;
}
}  // namespace

Kernel::Kernel(std::shared_ptr<Program> program, std::shared_ptr<const Executable> executable, const swell_kernel& code)
    : program(std::move(program)), executable(std::move(executable)), code(code), arguments_(code.parameter_count) {
  ++this->program->kernelCount;
}

std::shared_ptr<Kernel> Kernel::clone() const {
  auto copy = std::make_shared<Kernel>(program, executable, code);
  const std::lock_guard lock(mutex_);
  copy->arguments_ = arguments_;
  return copy;
}

const swell_parameter& Kernel::parameter(cl_uint index) const {
  require(index < code.parameter_count, CL_INVALID_ARG_INDEX);
  return *code.parameters[index];
}

Kernel::Argument Kernel::bufferArgument(cl_mem handle) const {
  if (!handle) return {bytesOf<void*>(nullptr)};
  const auto buffer = Memory::from(handle);
  require(buffer->type == CL_MEM_OBJECT_BUFFER && buffer->context == program->context, CL_INVALID_MEM_OBJECT);
  return {.bytes = bytesOf(buffer->data), .object = buffer};
}

Kernel::Argument Kernel::imageArgument(cl_mem handle, const swell_parameter& parameter) const {
  const auto image = Image::from(handle);
  require(image->context == program->context, CL_INVALID_MEM_OBJECT);
  const std::string_view access = parameter.access, typeName = parameter.type_name;
  require(!typeName.starts_with("image") || typeName == image->shape.typeName, CL_INVALID_MEM_OBJECT);
  require(access != "read_only" || !(image->flags & CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE);
  require(access != "write_only" || !(image->flags & CL_MEM_READ_ONLY), CL_INVALID_ARG_VALUE);
  return {.bytes = bytesOf(image->descriptor()), .object = image};
}

Kernel::Argument Kernel::samplerArgument(cl_sampler handle) const {
  const auto sampler = Sampler::from(handle);
  require(sampler->context == program->context, CL_INVALID_SAMPLER);
  return {.bytes = bytesOf(sampler->descriptor()), .object = sampler};
}

Kernel::Argument Kernel::readArgument(const swell_parameter& parameter, size_t size, const void* value) const {
  const std::string_view kind = parameter.kind;
  if (kind == "global_buffer") return bufferArgument(handleAt<cl_mem>(value, size));
  if (kind == "dynamic_shared_pointer") {
    require(!value, CL_INVALID_ARG_VALUE);
    require(size, CL_INVALID_ARG_SIZE);
    return {.bytes = bytesOf<uint32_t>(0), .localBytes = size};
  }
  require(value, CL_INVALID_ARG_VALUE);
  if (kind == "image") return imageArgument(handleAt<cl_mem>(value, size), parameter);
  if (kind == "sampler") return samplerArgument(handleAt<cl_sampler>(value, size));
  require(kind == "by_value", CL_INVALID_ARG_VALUE);  // There are no pipes, and no queues on the device.
  require(size == parameter.size, CL_INVALID_ARG_SIZE);
  const auto* const first = static_cast<const uint8_t*>(value);
  return {std::vector(first, first + size)};
}

void Kernel::setArgument(cl_uint index, size_t size, const void* value) {
  Argument argument = readArgument(parameter(index), size, value);
  const std::lock_guard lock(mutex_);
  arguments_[index] = std::move(argument);
}

void Kernel::setSharedPointer(cl_uint index, const void* pointer) {
  require(std::string_view(parameter(index).kind) == "global_buffer", CL_INVALID_ARG_VALUE);
  const std::lock_guard lock(mutex_);
  arguments_[index] = {bytesOf(pointer)};
}

BoundArguments Kernel::bindArguments() const {
  BoundArguments bound{.block = std::vector<uint8_t>(code.explicit_bytes), .ldsBytes = code.lds_bytes};
  const std::lock_guard lock(mutex_);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Argument& argument = arguments_[index];
    const swell_parameter& parameter = *code.parameters[index];
    require(argument.bytes.size() == parameter.size, CL_INVALID_KERNEL_ARGS);
    if (argument.object)
      require(bound.objects.emplace_back(argument.object->lock()) != nullptr, CL_INVALID_KERNEL_ARGS);
    const auto place = bound.block.begin() + parameter.offset;
    if (argument.localBytes)
      std::ranges::copy(bytesOf(placeLocal(bound.ldsBytes, argument.localBytes, parameter)), place);
    else
      std::ranges::copy(argument.bytes, place);
  }
  return bound;
}

size_t Kernel::ldsBytes() const {
  size_t bytes = code.lds_bytes;
  const std::lock_guard lock(mutex_);
  for (size_t index = 0; index < arguments_.size(); ++index)
    if (arguments_[index].localBytes) placeLocal(bytes, arguments_[index].localBytes, *code.parameters[index]);
  return bytes;
}

extern "C" {
cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
  return making(status, [&] {
    const auto program = Program::from(handle);
    const auto executable = program->executable();
    require(name, CL_INVALID_VALUE);
    const swell_kernel* const code = swell_module_find_kernel(executable->module, name);
    require(code, CL_INVALID_KERNEL_NAME);
    return std::make_shared<Kernel>(program, executable, *code)->publish();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return guarded([&] {
    const auto program = Program::from(handle);
    const auto executable = program->executable();
    const std::vector<const swell_kernel*> all = executable->kernels();
    require(!kernels || room >= all.size(), CL_INVALID_VALUE);
    if (count) *count = all.size();
    if (!kernels) return;
    for (const swell_kernel* const code : all)
      *kernels++ = std::make_shared<Kernel>(program, executable, *code)->publish();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* status) {
  return making(status, [&] { return Kernel::from(kernel)->clone()->publish(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return Kernel::retainHandle(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return Kernel::releaseHandle(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guarded([&] { Kernel::from(kernel)->setArgument(index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return guarded([&] { Kernel::from(kernel)->setSharedPointer(index, pointer); });
}

// Every kernel reaches all shared allocations, and none of the host's other memory.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return guarded([&] {
    Kernel::from(kernel);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      return require(size % sizeof(void*) == 0 && (value || !size), CL_INVALID_VALUE);
    require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool), CL_INVALID_VALUE);
    require(!*static_cast<const cl_bool*>(value), CL_INVALID_OPERATION);
  });
}
}
}  // namespace swell::opencl
