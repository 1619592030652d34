#include "runtime/opencl/program.h"

#include <cstdio>

#include "runtime/opencl/query.h"
#include "runtime/opencl/result.h"

namespace swell::opencl {
namespace {
using BuildNotify = void (*)(cl_program, void* userData);

/// Null after a failure, whose message joins the log.
std::shared_ptr<const Executable> load(const std::string& code, std::string& log) {
  swell_module* module = nullptr;
  const Result loaded(
      swell_module_load(Gpu::get().simulator, code.data(), code.size(), kSourceName, nullptr, 0, &module));
  log += loaded.part(SWELL_MESSAGES);
  return module ? std::make_shared<Executable>(module) : nullptr;
}

/// The arguments that building, compiling and linking share. All three end before they return.
struct BuildRequest {
  BuildRequest(cl_uint deviceCount, const cl_device_id* devices, const char* text, BuildNotify notify, void* userData)
      : options(text ? text : ""), notify_(notify), userData_(userData) {
    require(notify || !userData, CL_INVALID_VALUE);
    checkDevices(optionalList(devices, deviceCount));
  }

  /// Leaves the complaint in the program's log, and throws `code`, if the options are not valid.
  CompileOptions compileOptions(Program& program, cl_int code) const {
    CompileOptions read = readCompileOptions(options);
    if (read.complaint.empty()) return read;
    program.rebuild(options, [&] { return Compilation{.log = read.complaint}; });
    throw Failure{code};
  }

  bool run(Program& program, const std::function<Compilation()>& make) const {
    const bool succeeded = program.rebuild(options, make);
    if (notify_) notify_(program.handle(), userData_);
    return succeeded;
  }

  const std::string options;

 private:
  const BuildNotify notify_;
  void* const userData_;
};

Compilation finishBinary(const Binary& binary) {
  if (binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return {binary};
  return linkExecutable(binary.parts);
}

std::vector<std::string> modulesOf(std::span<const cl_program> inputs, const Context& context) {
  std::vector<std::string> modules;
  for (const cl_program handle : inputs) {
    const auto input = Program::from(handle);
    require(input->context.get() == &context, CL_INVALID_PROGRAM);
    const auto binary = input->state().binary;
    require(binary->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || binary->type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
            CL_INVALID_OPERATION);
    modules.insert(modules.end(), binary->parts.begin(), binary->parts.end());
  }
  return modules;
}

/// The answer's place holds a pointer for each device, at which the binary goes.
void copyBinary(const Binary& binary, const Query& query) {
  require(!query.place || query.room >= sizeof(void*), CL_INVALID_VALUE);
  if (query.sizePlace) *query.sizePlace = sizeof(void*);
  if (char* const target = query.place ? *static_cast<char**>(query.place) : nullptr)
    std::ranges::copy(binary.save(), target);
}

std::string kernelNames(const Executable& executable) {
  std::vector<std::string> names;
  for (const swell_kernel* const kernel : executable.kernels()) names.emplace_back(kernel->name);
  return joined(names, ';');
}

void describeProgram(const Program& program, cl_program_info name, const Query& query) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return query.value<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT: return query.value<cl_context>(program.context->handle());
    case CL_PROGRAM_NUM_DEVICES: return query.value<cl_uint>(1);
    case CL_PROGRAM_DEVICES: return query.value<cl_device_id>(deviceHandle());
    case CL_PROGRAM_SOURCE: return query.text(program.source);
    case CL_PROGRAM_IL: return query.emptyList();
    case CL_PROGRAM_BINARY_SIZES: return query.value<size_t>(program.state().binary->save().size());
    case CL_PROGRAM_BINARIES: return copyBinary(*program.state().binary, query);
    case CL_PROGRAM_NUM_KERNELS: return query.value<size_t>(program.executable()->kernels().size());
    case CL_PROGRAM_KERNEL_NAMES: return query.text(kernelNames(*program.executable()));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:  // of SPIR-V, which is not offered
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return query.value<cl_bool>(CL_FALSE);
    default: query.unknown();
  }
}

void describeBuild(const Program::State& state, cl_program_build_info name, const Query& query) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return query.value<cl_build_status>(state.status);
    case CL_PROGRAM_BUILD_OPTIONS: return query.text(state.options);
    case CL_PROGRAM_BUILD_LOG: return query.text(state.log);
    case CL_PROGRAM_BINARY_TYPE: return query.value<cl_program_binary_type>(state.binary->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return query.value<size_t>(state.executable ? state.executable->variableBytes() : 0);
    default: query.unknown();
  }
}
}  // namespace

Executable::~Executable() { std::fputs(Result(swell_module_unload(module)).part(SWELL_MESSAGES).c_str(), stderr); }

std::vector<const swell_kernel*> Executable::kernels() const {
  std::vector<const swell_kernel*> found;
  for (size_t index = 0; const swell_kernel* const kernel = swell_module_kernel(module, index); ++index)
    if (!kernel->is_constructor && !kernel->is_destructor) found.push_back(kernel);
  return found;
}

size_t Executable::variableBytes() const {
  size_t bytes = 0;
  for (size_t index = 0; const swell_variable* const variable = swell_module_variable(module, index); ++index)
    if (!variable->is_constant) bytes += variable->size;
  return bytes;
}

Program::Program(std::shared_ptr<Context> context, Origin origin, std::string source, Binary binary)
    : context(std::move(context)),
      origin(origin),
      source(std::move(source)),
      state_{.binary = std::make_shared<Binary>(std::move(binary))} {}

Program::State Program::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

std::shared_ptr<const Executable> Program::executable() const {
  const std::lock_guard lock(mutex_);
  require(state_.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return state_.executable;
}

bool Program::rebuild(const std::string& options, const std::function<Compilation()>& make) {
  {
    const std::lock_guard lock(mutex_);
    require(kernelCount == 0 && state_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    state_.status = CL_BUILD_IN_PROGRESS;
    state_.executable = nullptr;
  }
  State made{.status = CL_BUILD_ERROR, .options = options};
  const cl_int code = guarded([&] {
    auto [binary, log] = make();
    made.log = std::move(log);
    if (binary.type == CL_PROGRAM_BINARY_TYPE_NONE) return;
    if (binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      made.executable = load(binary.parts.front(), made.log);
      if (!made.executable) return;
    }
    made.binary = std::make_shared<Binary>(std::move(binary));
    made.status = CL_BUILD_SUCCESS;
  });
  const std::lock_guard lock(mutex_);
  // A program that came as a binary has nothing else to try again from.
  if (made.status == CL_BUILD_ERROR && origin == Origin::Binary) made.binary = state_.binary;
  state_ = std::move(made);
  require(code == CL_SUCCESS, code);
  return state_.status == CL_BUILD_SUCCESS;
}

extern "C" {
cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* status) {
  return making(status, [&] {
    const auto context = Context::from(handle);
    require(count && strings, CL_INVALID_VALUE);
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      require(strings[index], CL_INVALID_VALUE);
      // A length often counts the zero at the end.
      const size_t limit = lengths && lengths[index] ? lengths[index] : PTRDIFF_MAX;
      source.append(strings[index], ::strnlen(strings[index], limit));
    }
    return std::make_shared<Program>(context, Program::Origin::Source, std::move(source))->publish();
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint deviceCount, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* binaryStatuses,
                                     cl_int* status) {
  return making(status, [&] {
    const auto context = Context::from(handle);
    checkDevices(requiredList(devices, deviceCount));
    require(lengths && binaries, CL_INVALID_VALUE);
    std::optional<Binary> binary;
    for (cl_uint index = 0; index < deviceCount; ++index) {
      const cl_int code = guarded([&] {
        require(lengths[index] && binaries[index], CL_INVALID_VALUE);
        binary = Binary::restore({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
        require(binary.has_value(), CL_INVALID_BINARY);
      });
      if (binaryStatuses) binaryStatuses[index] = code;
      require(code == CL_SUCCESS, code);
    }
    return std::make_shared<Program>(context, Program::Origin::Binary, "", std::move(*binary))->publish();
  });
}

cl_int clRetainProgram(cl_program program) { return Program::retainHandle(program); }
cl_int clReleaseProgram(cl_program program) { return Program::releaseHandle(program); }

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* text,
                      BuildNotify notify, void* userData) {
  return guarded([&] {
    const auto program = Program::from(handle);
    const BuildRequest request(deviceCount, devices, text, notify, userData);
    require(program->origin != Program::Origin::Link, CL_INVALID_OPERATION);
    const CompileOptions options = request.compileOptions(*program, CL_INVALID_BUILD_OPTIONS);
    const auto make = [&] {
      if (program->origin == Program::Origin::Source) return buildExecutable(program->source, options);
      return finishBinary(*program->state().binary);
    };
    require(request.run(*program, make), CL_BUILD_PROGRAM_FAILURE);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* text,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildNotify notify, void* userData) {
  return guarded([&] {
    const auto program = Program::from(handle);
    const BuildRequest request(deviceCount, devices, text, notify, userData);
    const auto names = optionalList(headerNames, headerCount);
    std::vector<Header> headers;
    for (const cl_program header : optionalList(headerPrograms, headerCount)) {
      const char* const name = names[headers.size()];
      require(name, CL_INVALID_VALUE);
      headers.push_back({name, Program::from(header)->source});
    }
    require(program->origin == Program::Origin::Source, CL_INVALID_OPERATION);
    const CompileOptions options = request.compileOptions(*program, CL_INVALID_COMPILER_OPTIONS);
    require(request.run(*program, [&] { return compileObject(program->source, options, headers); }),
            CL_COMPILE_PROGRAM_FAILURE);
  });
}

// A link that fails still gives a program, for its log.
cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id* devices, const char* text,
                         cl_uint inputCount, const cl_program* inputs, BuildNotify notify, void* userData,
                         cl_int* status) {
  cl_program linked = nullptr;
  const cl_int code = guarded([&] {
    const auto context = Context::from(handle);
    const BuildRequest request(deviceCount, devices, text, notify, userData);
    const LinkOptions options = readLinkOptions(request.options);
    const Binary library{CL_PROGRAM_BINARY_TYPE_LIBRARY, modulesOf(requiredList(inputs, inputCount), *context)};
    const auto program = std::make_shared<Program>(context, Program::Origin::Link);
    linked = program->publish();
    require(request.run(*program, [&] { return options.makesLibrary ? Compilation{library} : finishBinary(library); }),
            CL_LINK_PROGRAM_FAILURE);
  });
  if (status) *status = code;
  return linked;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void* place, size_t* size) {
  return guarded([&] { describeProgram(*Program::from(program), name, {room, place, size}); });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                             void* place, size_t* size) {
  return guarded([&] {
    const auto program = Program::from(handle);
    checkDevice(device);
    describeBuild(program->state(), name, {room, place, size});
  });
}
}
}  // namespace swell::opencl
