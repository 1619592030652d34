// The lasting device of the C API, as a runtime sees it.
#include <gtest/gtest.h>
#include <malloc.h>
#include <swell/device.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

namespace {
constexpr std::string_view kModule = R"(
  target triple = "amdgcn-amd-amdhsa"
  @total = protected addrspace(1) global i32 7

  ; Each work-item adds 1 to its element, and to @total.
  define amdgpu_kernel void @count(ptr addrspace(1) %data) "uniform-work-group-size"="false" {
    %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    %size.at = getelementptr i8, ptr addrspace(4) %hidden, i32 12
    %size16 = load i16, ptr addrspace(4) %size.at
    %size = zext i16 %size16 to i32
    %group = call i32 @llvm.amdgcn.workgroup.id.x()
    %item = call i32 @llvm.amdgcn.workitem.id.x()
    %first = mul i32 %group, %size
    %id = add i32 %first, %item
    %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
    %old = load i32, ptr addrspace(1) %at
    %new = add i32 %old, 1
    store i32 %new, ptr addrspace(1) %at
    call void @llvm.amdgcn.s.barrier()
    %unused = atomicrmw add ptr addrspace(1) @total, i32 1 monotonic
    ret void
  }

  define amdgpu_kernel void @await(ptr addrspace(1) %flag) {
  entry:
    store atomic i32 1, ptr addrspace(1) %flag seq_cst, align 4
    br label %loop
  loop:
    %seen = load atomic i32, ptr addrspace(1) %flag seq_cst, align 4
    %again = icmp ne i32 %seen, 2
    br i1 %again, label %loop, label %end
  end:
    ret void
  }

  define amdgpu_kernel void @nothing(ptr addrspace(1) %unused) { ret void }
)";

/// The messages of a call that failed, or nothing.
std::string errorOf(swell_result* result) {
  const std::string text = swell_result_ok(result) ? "" : swell_result_part(result, SWELL_MESSAGES, nullptr);
  swell_result_free(result);
  return text;
}

#define EXPECT_ERROR(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

class Device : public testing::Test {
 protected:
  void SetUp() override {
    const char* const flags[] = {"-mcpu=gfx1100", "--max-instructions=100000", nullptr};
    ASSERT_EQ(errorOf(swell_device_create(flags, 0, &device)), "");
    ASSERT_EQ(errorOf(swell_module_load(device, kModule.data(), kModule.size(), "count.ll", nullptr, 0, &module)), "");
  }
  void TearDown() override {
    swell_device_destroy(device);
    EXPECT_EQ(errorOf(swell_module_unload(module)), "");
  }

  uint32_t* allocate(size_t count) const {
    return static_cast<uint32_t*>(swell_device_allocate(device, 4 * count, 0, "the counts"));
  }
  std::string launch(const char* kernel, void* data, uint32_t workItems, swell_outcome* outcome = nullptr) const {
    const swell_packet packet{.struct_size = sizeof packet,
                              .kernel = kernel,
                              .dimensions = 1,
                              .work_items = {workItems},
                              .block = {96},
                              .arguments = &data,
                              .argument_bytes = sizeof data};
    return errorOf(swell_dispatch(module, &packet, nullptr, outcome));
  }
  uint32_t total() const { return *static_cast<uint32_t*>(swell_module_find_variable(module, "total")->data); }

  swell_device* device = nullptr;
  swell_module* module = nullptr;
};

TEST_F(Device, MemoryVariablesAndTheClockLastAndTheLastWorkgroupMayBeSmaller) {
  uint32_t* const data = allocate(200);
  swell_outcome first{sizeof first}, second{sizeof second};
  EXPECT_EQ(launch("count", data, 200, &first), "");
  EXPECT_EQ(launch("count", data, 200, &second), "");
  EXPECT_EQ(std::count(data, data + 200, 2), 200);
  EXPECT_EQ(total(), 407U);
  EXPECT_EQ(first.waves, 7U);
  EXPECT_EQ(second.instructions, first.instructions);
  EXPECT_GT(first.end_time, first.start_time);
  EXPECT_EQ(second.start_time, first.end_time);
}

TEST_F(Device, AFaultComesAsDataAndLeavesItUsable) {
  uint32_t* const data = allocate(100);
  swell_outcome outcome{sizeof outcome};
  EXPECT_ERROR(launch("count", data, 101, &outcome), "at offset 400 of the counts, which has 400 bytes");
  EXPECT_EQ(outcome.status, SWELL_MEMORY_FAULT);
  EXPECT_EQ(outcome.memory_address, reinterpret_cast<uintptr_t>(data + 100));
  EXPECT_EQ(outcome.workgroup[0], 1U);
  EXPECT_EQ(outcome.work_item[0], 4U);
  EXPECT_EQ(launch("count", data, 100), "");
  EXPECT_TRUE(swell_device_free(device, data));
  EXPECT_ERROR(launch("count", data, 100), "of the counts, which had 400 bytes and has been freed");
}

TEST_F(Device, HostMemoryIsReachedWhileItIsMapped) {
  std::vector<uint32_t> data(96);
  EXPECT_NE(launch("count", data.data(), 96), "");
  ASSERT_TRUE(swell_device_map(device, data.data(), 384, SWELL_READ_ONLY, "the vector"));
  EXPECT_ERROR(launch("count", data.data(), 96), "in the vector, which is read-only");
  EXPECT_TRUE(swell_device_unmap(device, data.data(), 384));
  ASSERT_TRUE(swell_device_map(device, data.data(), 384, SWELL_READ_WRITE, nullptr));
  ASSERT_TRUE(swell_device_map(device, &data[8], 16, SWELL_READ_WRITE, nullptr));
  EXPECT_EQ(launch("count", data.data(), 96), "");
  EXPECT_EQ(std::ranges::count(data, 1), 96);
}

TEST_F(Device, AKernelMayWaitForTheHostBeyondTheInstructionLimit) {
  uint32_t* const flag = allocate(1);
  std::thread host([&] {
    while (std::atomic_ref(*flag) != 1) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::atomic_ref<uint32_t>(*flag).store(2);
  });
  EXPECT_EQ(launch("await", flag, 1), "");
  host.join();
}

TEST_F(Device, EightThreadsLaunchCopyAndFreeAtOnce) {
  std::vector<std::thread> threads;
  for (unsigned thread = 0; thread < 8; ++thread)
    threads.emplace_back([&] {
      for (uint32_t round = 0; round < 20; ++round) {
        uint32_t* const data = allocate(100);
        std::fill_n(data, 100, round);
        EXPECT_EQ(launch("count", data, 100), "");
        EXPECT_EQ(std::count(data, data + 100, round + 1), 100);
        EXPECT_TRUE(swell_device_free(device, data));
      }
    });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(total(), 7U + 8 * 20 * 100);
}

TEST_F(Device, LaunchesDoNotGrowMemory) {
  const auto inUse = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const auto run = [&](unsigned launches) {
    for (unsigned round = 0; round < launches; ++round) {
      uint32_t* const data = allocate(1);
      ASSERT_EQ(launch("nothing", data, 1), "");
      swell_device_free(device, data);
    }
  };
  run(1000);
  const size_t before = inUse();
  run(100'000);
  EXPECT_LT(inUse(), before + 20'000);
}

TEST_F(Device, DescribesItsKernels) {
  const swell_kernel* const kernel = swell_module_find_kernel(module, "count");
  ASSERT_EQ(kernel, swell_module_kernel(module, 0));
  ASSERT_EQ(kernel->parameter_count, 1U);
  EXPECT_STREQ(kernel->parameters[0]->kind, "global_buffer");
  EXPECT_EQ(kernel->explicit_bytes, 8U);
  EXPECT_GT(kernel->argument_bytes, 8U);
  EXPECT_EQ(kernel->wave_size, swell_device_describe(device)->wave_size);
  EXPECT_EQ(swell_module_kernel(module, 3), nullptr);
  EXPECT_EQ(swell_module_variable(module, 1), nullptr);
}

TEST_F(Device, RefusesBadHandlesAndSizes) {
  uint32_t* const data = allocate(1);
  EXPECT_EQ(swell_device_allocate(device, SIZE_MAX, 0, nullptr), nullptr);
  EXPECT_EQ(swell_device_allocate(device, 8, 24, nullptr), nullptr);
  EXPECT_FALSE(swell_device_free(device, data + 1));
  EXPECT_FALSE(swell_device_map(device, data, SIZE_MAX, SWELL_READ_WRITE, nullptr));
  EXPECT_FALSE(swell_device_unmap(device, data, 4));
  EXPECT_FALSE(swell_device_find(device, data, 5, nullptr));
  EXPECT_ERROR(launch("cuont", data, 1), "did you mean 'count'");
  EXPECT_ERROR(launch("count", data, 0), "at least 1");
  swell_packet packet{
      .struct_size = sizeof packet, .kernel = "count", .dimensions = 1, .work_items = {1}, .block = {1}};
  EXPECT_ERROR(errorOf(swell_dispatch(module, &packet, nullptr, nullptr)), "gives 0 bytes of arguments");
  EXPECT_ERROR(errorOf(swell_dispatch(nullptr, &packet, nullptr, nullptr)), "the module is NULL");
  const char* const flags[] = {"-mcpu=cypress", nullptr};
  swell_device* other = device;
  EXPECT_ERROR(errorOf(swell_device_create(flags, 0, &other)), "32 bits");
  EXPECT_EQ(other, nullptr);
}
}  // namespace
