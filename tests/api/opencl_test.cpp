// The OpenCL driver, as a program sees it through the system's loader. OCL_ICD_VENDORS must name it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <atomic>
#include <numeric>
#include <thread>

namespace {
using Ints = std::vector<cl_int>;

const char* const kSource = R"(
kernel void empty(void) {}
kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
kernel void reverse(global int* x, local char* unused, local int* staged) {
  local int own[3];
  own[get_local_id(0) % 3] = 7;
  staged[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)] + own[get_group_id(0)] - 7;
}
kernel __attribute__((reqd_work_group_size(2, 3, 1))) void fixed(constant float4* restrict weights) {}
kernel void greet(int number) { printf("hello %d %v2hlf %s\n", number, (float2)(1.5f, 2), "there"); }
kernel void await(volatile global int* flag) { while (atomic_add(flag, 0) == 0) {} }
kernel void count(volatile global int* x, int rounds) { for (int i = 0; i < rounds; ++i) ++*x; }
)";

Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// Stands for the place of an error code, and expects success there.
struct Succeeds {
  cl_int status = 1;
  ~Succeeds() { EXPECT_EQ(status, CL_SUCCESS); }
  operator cl_int*() { return &status; }
};
#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)
#define EXPECT_REFUSED(code, function, ...)             \
  do {                                                  \
    cl_int status = CL_SUCCESS;                         \
    EXPECT_EQ(function(__VA_ARGS__, &status), nullptr); \
    EXPECT_EQ(status, code);                            \
  } while (false)

template <class Value, class Query, class... Keys>
Value ask(Query query, Keys... keys) {
  Value value{};
  size_t size = 0;
  EXPECT_OK(query(keys..., sizeof(Value), &value, &size));
  EXPECT_EQ(size, sizeof(Value));
  return value;
}

template <class Query, class... Keys>
std::string askText(Query query, Keys... keys) {
  size_t size = 0;
  EXPECT_OK(query(keys..., 0, nullptr, &size));
  std::string text(size, '?');
  EXPECT_OK(query(keys..., size, text.data(), nullptr));
  return text.substr(0, size - 1);
}

cl_int statusOf(cl_event event) { return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

class OpenCl : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    cl_platform_id platform = nullptr;
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(askText(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Swell");
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr), CL_SUCCESS);
    context = newContext();
    queue = newQueue(0);
    program = built(kSource, "-cl-kernel-arg-info");
  }

  static cl_context newContext() { return clCreateContext(nullptr, 1, &device, nullptr, nullptr, Succeeds()); }
  static cl_command_queue newQueue(cl_command_queue_properties modes, cl_context owner = context) {
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, modes, 0};
    return clCreateCommandQueueWithProperties(owner, device, list, Succeeds());
  }
  static cl_program fromSource(const char* source) {
    return clCreateProgramWithSource(context, 1, &source, nullptr, Succeeds());
  }
  static std::string logOf(cl_program made) {
    return askText(clGetProgramBuildInfo, made, device, CL_PROGRAM_BUILD_LOG);
  }
  static cl_program built(const char* source, const char* options = nullptr) {
    const cl_program made = fromSource(source);
    EXPECT_OK(clBuildProgram(made, 0, nullptr, options, nullptr, nullptr)) << logOf(made);
    return made;
  }
  static std::string binaryOf(cl_program made) {
    std::string binary(ask<size_t>(clGetProgramInfo, made, CL_PROGRAM_BINARY_SIZES), 0);
    char* place = binary.data();
    EXPECT_OK(clGetProgramInfo(made, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
    return binary;
  }
  static cl_program fromBinary(const std::string& binary, cl_int* status) {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, status);
  }

  static cl_mem bufferOf(Ints values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * values.size(), values.data(), Succeeds());
  }
  static Ints read(cl_mem buffer, cl_command_queue on = queue) {
    Ints values(ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / 4);
    EXPECT_OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, 4 * values.size(), values.data(), 0, nullptr, nullptr));
    return values;
  }
  template <class... Arguments>
  static cl_kernel kernelOf(cl_program made, const char* name, Arguments... arguments) {
    const cl_kernel kernel = clCreateKernel(made, name, Succeeds());
    [[maybe_unused]] cl_uint index = 0;
    const Ints statuses{clSetKernelArg(kernel, index++, sizeof(Arguments), &arguments)...};
    EXPECT_EQ(statuses, Ints(sizeof...(Arguments), CL_SUCCESS));
    return kernel;
  }
  static cl_int launch(cl_kernel kernel, size_t global, size_t local = 0, cl_command_queue on = queue) {
    return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &global, local ? &local : nullptr, 0, nullptr, nullptr);
  }
  static cl_event launchAfter(cl_command_queue on, cl_kernel kernel, cl_event earlier = nullptr) {
    const size_t one = 1;
    cl_event event = nullptr;
    EXPECT_OK(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &one, nullptr, earlier != nullptr,
                                     earlier ? &earlier : nullptr, &event));
    return event;
  }

  static inline cl_device_id device;
  static inline cl_context context;
  static inline cl_command_queue queue;
  static inline cl_program program;
};

TEST_F(OpenCl, ASubBufferIsAWindowThatOutlivesItsParentsHandle) {
  const cl_mem whole = bufferOf(counting(64));
  const cl_buffer_region region{128, 8}, misaligned{4, 8}, beyond{128, 129};
  EXPECT_REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                 &misaligned);
  EXPECT_REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &beyond);
  const cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, Succeeds());
  EXPECT_OK(launch(kernelOf(program, "add", part, 100), 2));
  Ints expected = counting(64);
  expected[32] = 132, expected[33] = 133;
  EXPECT_EQ(read(whole), expected);

  bool hasEnded = false;
  EXPECT_OK(
      clSetMemObjectDestructorCallback(whole, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &hasEnded));
  EXPECT_OK(clReleaseMemObject(whole));
  EXPECT_EQ(read(part), (Ints{132, 133}));
  EXPECT_FALSE(hasEnded);
  EXPECT_OK(clReleaseMemObject(part));
  EXPECT_TRUE(hasEnded);
}

TEST_F(OpenCl, RectanglesMayInterleaveButNotOverlap) {
  const cl_mem buffer = bufferOf(counting(12));
  const size_t left[] = {0, 0, 0}, right[] = {8, 1, 0}, shifted[] = {4, 1, 0}, beyond[] = {8, 2, 0},
               region[] = {8, 2, 1};
  const auto copyTo = [&](const size_t* target) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, left, target, region, 16, 0, 16, 0, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copyTo(shifted), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copyTo(beyond), CL_INVALID_VALUE);
  EXPECT_OK(copyTo(right));
  const cl_int pattern = -1;
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, &pattern, 4, 4, 12, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 48, 0, &pattern, 0, nullptr, nullptr));
  EXPECT_EQ(read(buffer), (Ints{0, -1, -1, -1, 4, 5, 0, 1, 8, 9, 4, 5}));
}

TEST_F(OpenCl, AMapOfTheHostsMemoryIsThatMemory) {
  Ints host = counting(4);
  const cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 16, host.data(), Succeeds());
  EXPECT_OK(launch(kernelOf(program, "add", buffer, 1), 4));
  void* const mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 4, 8, 0, nullptr, nullptr, Succeeds());
  EXPECT_EQ(mapped, &host[1]);
  EXPECT_EQ(host, (Ints{1, 2, 3, 4}));
  EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_OK(clFinish(queue));
  EXPECT_OK(clReleaseMemObject(buffer));
}

TEST_F(OpenCl, LocalArgumentsFollowTheKernelsOwnLocalMemory) {
  const cl_mem buffer = bufferOf(counting(8));
  const cl_kernel kernel = kernelOf(program, "reverse", buffer);
  EXPECT_EQ(launch(kernel, 8, 4), CL_INVALID_KERNEL_ARGS);
  EXPECT_OK(clSetKernelArg(kernel, 1, 3, nullptr));
  EXPECT_OK(clSetKernelArg(kernel, 2, 16, nullptr));
  EXPECT_OK(launch(kernel, 8, 4));
  EXPECT_EQ(read(buffer), (Ints{3, 2, 1, 0, 7, 6, 5, 4}));
  EXPECT_OK(clSetKernelArg(kernel, 2, SIZE_MAX, nullptr));
  EXPECT_EQ(launch(kernel, 8, 4), CL_OUT_OF_RESOURCES);
}

TEST_F(OpenCl, TheLastWorkgroupMayBeSmallerInOpenClC3) {
  const char* const source = R"(kernel void ids(global int* x) {
    x[get_global_linear_id()] = 10000 * get_num_groups(0) + 1000 * get_enqueued_local_size(0) + 100 * get_local_size(0) +
                                10 * get_local_linear_id() + get_global_id(0);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  })";
  const cl_mem buffer = bufferOf(Ints(5));
  const size_t offset = 2, global = 5, local = 3;
  const cl_kernel kernel = kernelOf(built(source, "-cl-std=CL3.0"), "ids", buffer);
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, nullptr, nullptr));
  EXPECT_EQ(read(buffer), (Ints{23302, 23313, 23324, 23205, 23216}));
  EXPECT_EQ(launch(kernelOf(program, "add", buffer, 1), 5, 3), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(OpenCl, KernelsDescribeThemselves) {
  const cl_kernel kernel = kernelOf(program, "fixed", cl_mem{});
  EXPECT_EQ(askText(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(2,3,1)");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "weights");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(ask<cl_uint>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_EQ(launch(kernel, 6, 6), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(OpenCl, PrintfGoesToStandardOutput) {
  testing::internal::CaptureStdout();
  launch(kernelOf(program, "greet", 42), 1);
  clFinish(queue);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello 42 1.500000,2.000000 there\n");
}

TEST_F(OpenCl, AUserEventHoldsBackWhatComesAfterItInOrder) {
  const cl_mem buffer = bufferOf({0});
  const cl_event gate = clCreateUserEvent(context, Succeeds());
  launchAfter(queue, kernelOf(program, "add", buffer, 1), gate);
  const cl_event second = launchAfter(queue, kernelOf(program, "add", buffer, 10));
  std::atomic<cl_int> heard = 1;
  EXPECT_OK(clSetEventCallback(
      second, CL_COMPLETE,
      [](cl_event, cl_int status, void* place) { *static_cast<std::atomic<cl_int>*>(place) = status; }, &heard));
  EXPECT_EQ(read(buffer, newQueue(0)), Ints{0});
  EXPECT_EQ(statusOf(second), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(read(buffer), Ints{11});
  EXPECT_EQ(heard, CL_COMPLETE);
}

TEST_F(OpenCl, OutOfOrderOnlyABarrierHoldsCommandsBack) {
  const cl_command_queue loose = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl_kernel kernel = kernelOf(program, "empty");
  const cl_event gate = clCreateUserEvent(context, Succeeds());
  const cl_event held = launchAfter(loose, kernel, gate), free = launchAfter(loose, kernel);
  EXPECT_OK(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  const cl_event behind = launchAfter(loose, kernel);
  EXPECT_OK(clWaitForEvents(1, &free));
  EXPECT_EQ(statusOf(behind), CL_QUEUED);

  // A failure passes along wait lists, but not along a queue's order.
  EXPECT_OK(clSetUserEventStatus(gate, -77));
  EXPECT_OK(clWaitForEvents(1, &behind));
  EXPECT_EQ(clWaitForEvents(1, &held), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(OpenCl, AKernelCanWaitForTheHostInSharedMemory) {
  auto* const flag = static_cast<cl_int*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0));
  const cl_kernel kernel = kernelOf(program, "await");
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, flag));
  const cl_event event = launchAfter(queue, kernel);
  while (statusOf(event) > CL_RUNNING) std::this_thread::yield();
  EXPECT_EQ(statusOf(event), CL_RUNNING);
  std::atomic_ref<cl_int>{*flag}.store(1);
  EXPECT_OK(clWaitForEvents(1, &event));
  const cl_long wide = 0;
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, flag, &wide, sizeof wide, 0, nullptr, nullptr), CL_INVALID_VALUE);
  clSVMFree(context, flag);
}

TEST_F(OpenCl, ProfilingGivesModelledTime) {
  const cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  const cl_mem buffer = bufferOf({0});
  cl_ulong lastEnd = 0;
  const auto duration = [&](int rounds) {
    const cl_event event = launchAfter(timed, kernelOf(program, "count", buffer, rounds));
    EXPECT_OK(clFinish(timed));
    const auto start = ask<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    EXPECT_GE(start, lastEnd);
    lastEnd = ask<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    return lastEnd - start;
  };
  const cl_ulong brief = duration(10);
  EXPECT_EQ(duration(10), brief);
  EXPECT_GT(duration(100), 5 * brief);
  const cl_event untimed = launchAfter(queue, kernelOf(program, "empty"));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(clGetEventProfilingInfo(untimed, CL_PROFILING_COMMAND_END, 8, &lastEnd, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(OpenCl, AFaultNamesItsLineAndFailsTheNextCallThatBlocks) {
  const cl_mem buffer = bufferOf(counting(3));
  testing::internal::CaptureStderr();
  EXPECT_OK(launch(kernelOf(program, "add", buffer, 1), 4));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  const std::string message = testing::internal::GetCapturedStderr();
  for (const char* const part : {"kernel 'add'", "program.cl:3", "OpenCL's buffer number"})
    EXPECT_NE(message.find(part), message.npos) << message;
  EXPECT_OK(clFinish(queue));
}

TEST_F(OpenCl, ABuildReportsItsErrorsAndCanBeTriedAgain) {
  const cl_program made = fromSource("\xef\xbb\xbf\r\nkernel void k(global int* x) { *x = VALUE; }");
  EXPECT_EQ(clBuildProgram(made, 0, nullptr, "-no-such-option", nullptr, nullptr), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_NE(logOf(made).find("program.cl:2:37: error: use of undeclared identifier 'VALUE'"), std::string::npos)
      << logOf(made);
  EXPECT_REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, made, "k");
  EXPECT_OK(clBuildProgram(made, 0, nullptr, "-D \"VALUE=(1 + __OPENCL_VERSION__)\" -Werror -cl-std=CL1.1", nullptr,
                           nullptr));
  const cl_mem buffer = bufferOf({0});
  EXPECT_OK(launch(kernelOf(made, "k", buffer), 1));
  EXPECT_EQ(read(buffer), Ints{301});
  EXPECT_EQ(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_F(OpenCl, AMissingCastIsOnlyAWarning) {
  const cl_program made = fromSource("kernel void k(global int* x) { global int2* y = x; ulong address = y; }");
  EXPECT_EQ(clBuildProgram(made, 0, nullptr, "-Werror", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_OK(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr));
  EXPECT_NE(logOf(made).find("warning: incompatible pointer types"), std::string::npos) << logOf(made);
}

TEST_F(OpenCl, ABinaryLoadsAgainUnlessItIsDamaged) {
  const std::string binary = binaryOf(program);
  EXPECT_REFUSED(CL_INVALID_BINARY, fromBinary, binary.substr(0, binary.size() / 2));
  const cl_program again = fromBinary(binary, Succeeds());
  EXPECT_OK(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr));
  const cl_mem buffer = bufferOf({1});
  EXPECT_OK(launch(kernelOf(again, "add", buffer, 2), 1));
  EXPECT_EQ(read(buffer), Ints{3});
}

TEST_F(OpenCl, ObjectsAndLibrariesAreCompiledApartAndLinked) {
  const cl_program header = fromSource("int scaled(int x);");
  const cl_program user = fromSource("#include \"lib/scale.h\"\nkernel void k(global int* x) { *x = scaled(*x) + N; }");
  const cl_program callee = fromSource("int scaled(int x) { return abs(x) * N; }");
  const char *name = "lib/scale.h", *escaping = "../scale.h";
  EXPECT_EQ(clCompileProgram(user, 0, nullptr, "", 1, &header, &escaping, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_OK(clCompileProgram(user, 0, nullptr, "-DN=1", 1, &header, &name, nullptr, nullptr)) << logOf(user);
  EXPECT_OK(clCompileProgram(callee, 0, nullptr, "-DN=10", 0, nullptr, nullptr, nullptr, nullptr));
  const std::string library =
      binaryOf(clLinkProgram(context, 0, nullptr, "-create-library", 1, &callee, nullptr, nullptr, Succeeds()));
  EXPECT_REFUSED(CL_INVALID_BINARY, fromBinary, library.substr(0, library.size() - 1));

  const cl_program inputs[] = {user, fromBinary(library, Succeeds())};
  cl_int status = CL_SUCCESS;
  const cl_program incomplete = clLinkProgram(context, 0, nullptr, nullptr, 1, inputs, nullptr, nullptr, &status);
  EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
  EXPECT_NE(logOf(incomplete).find("scaled"), std::string::npos);
  const cl_mem buffer = bufferOf({-4});
  EXPECT_OK(launch(
      kernelOf(clLinkProgram(context, 0, nullptr, nullptr, 2, inputs, nullptr, nullptr, Succeeds()), "k", buffer), 1));
  EXPECT_EQ(read(buffer), Ints{41});
}

TEST_F(OpenCl, ABadHandleOrSizeGetsItsErrorCode) {
  const cl_mem buffer = bufferOf({0}), released = bufferOf({0});
  const cl_kernel kernel = kernelOf(program, "add", released, 1);
  EXPECT_OK(clReleaseMemObject(released));
  EXPECT_EQ(clReleaseMemObject(released), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_KERNEL_ARGS);

  const uintptr_t madeUp = 0x1234;
  cl_int value = 0;
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof madeUp, &madeUp), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 2, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 4, &value), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, reinterpret_cast<const cl_event*>(&madeUp), nullptr),
            CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 4, &value, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(newQueue(0, newContext()), buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, 4, &value, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(launch(kernelOf(program, "empty"), size_t{1} << 32), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, nullptr);
}

TEST_F(OpenCl, WhatIsNotOfferedFails) {
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1};
  EXPECT_FALSE(ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT));  // gfx942 has none
  EXPECT_REFUSED(CL_INVALID_OPERATION, clCreateImage, context, 0, &format, &description, nullptr);
  EXPECT_REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, nullptr);
  EXPECT_REFUSED(CL_INVALID_OPERATION, clCreateProgramWithIL, context, "SPIR", 4);
  const cl_queue_properties onDevice[] = {CL_QUEUE_PROPERTIES,
                                          CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_REFUSED(CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueueWithProperties, context, device, onDevice);
}

TEST_F(OpenCl, EightThreadsLaunchCopyAndFreeAtOnce) {
  const auto work = [](int number) {
    const cl_command_queue own = number % 2 ? queue : newQueue(0);
    for (int round = 0; round < 25; ++round) {
      const cl_mem first = bufferOf(Ints(70, round)), second = bufferOf(Ints(70));
      const cl_kernel kernel = kernelOf(program, "add", first, number);
      EXPECT_OK(launch(kernel, 70, 0, own));
      EXPECT_OK(clEnqueueCopyBuffer(own, first, second, 0, 0, 280, 0, nullptr, nullptr));
      EXPECT_OK(clReleaseKernel(kernel));
      EXPECT_OK(clReleaseMemObject(first));
      EXPECT_EQ(read(second, own), Ints(70, round + number));
      EXPECT_OK(clReleaseMemObject(second));
    }
  };
  std::vector<std::jthread> threads;
  for (int number = 0; number < 8; ++number) threads.emplace_back(work, number);
}

TEST_F(OpenCl, LaunchesWithEventsDoNotGrowMemory) {
  const cl_kernel kernel = kernelOf(program, "empty");
  const auto bytesAfterLaunches = [&] {
    for (int round = 0; round < 5000; ++round) {
      clReleaseEvent(launchAfter(queue, kernel));
      if (round % 10 == 9) clFinish(queue);
    }
    return mallinfo2().uordblks;
  };
  const size_t warm = bytesAfterLaunches();
  EXPECT_LT(bytesAfterLaunches(), warm + 64 * 1024);
}
}  // namespace
