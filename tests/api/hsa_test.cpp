// Swell's libhsa-runtime64, as a program that uses HSA itself sees it.
#include <gtest/gtest.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <malloc.h>
#include <swell/swell.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

namespace {
constexpr std::string_view kKernel = R"(
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @increment(ptr addrspace(1) %data) {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
    %old = load i32, ptr addrspace(1) %at
    %new = add i32 %old, 1
    store i32 %new, ptr addrspace(1) %at
    ret void
  }
)";

#define EXPECT_OK(call) EXPECT_EQ(call, HSA_STATUS_SUCCESS)

class Hsa : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(hsa_init(), HSA_STATUS_SUCCESS);
    const auto keepLast = [](hsa_agent_t agent, void* last) {
      *static_cast<hsa_agent_t*>(last) = agent;
      return HSA_STATUS_SUCCESS;
    };
    const auto keepFirst = [](hsa_amd_memory_pool_t found, void* first) {
      *static_cast<hsa_amd_memory_pool_t*>(first) = found;
      return HSA_STATUS_INFO_BREAK;
    };
    EXPECT_OK(hsa_iterate_agents(keepLast, &gpu));
    EXPECT_EQ(hsa_amd_agent_iterate_memory_pools(gpu, keepFirst, &pool), HSA_STATUS_INFO_BREAK);
    loadKernel();
  }
  void TearDown() override {
    EXPECT_OK(hsa_executable_destroy(executable));
    EXPECT_OK(hsa_shut_down());
  }

  void loadKernel() {
    const char* const flags[] = {"-mcpu=gfx942", nullptr};
    swell_result* const compiled = swell_compile(kKernel.data(), kKernel.size(), "increment.ll", flags);
    size_t size = 0;
    const char* const code = swell_result_part(compiled, SWELL_OUTPUT, &size);
    hsa_code_object_reader_t reader;
    hsa_executable_symbol_t symbol;
    EXPECT_OK(hsa_code_object_reader_create_from_memory(code, size, &reader));
    EXPECT_OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, "", &executable));
    EXPECT_OK(hsa_executable_load_agent_code_object(executable, gpu, reader, "", nullptr));
    EXPECT_OK(hsa_executable_freeze(executable, ""));
    EXPECT_OK(hsa_executable_get_symbol_by_name(executable, "increment.kd", &gpu, &symbol));
    EXPECT_OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
    EXPECT_OK(hsa_code_object_reader_destroy(reader));
    swell_result_free(compiled);
  }

  template <class T>
  T* allocate(size_t count) const {
    void* data = nullptr;
    EXPECT_OK(hsa_amd_memory_pool_allocate(pool, count * sizeof(T), 0, &data));
    return static_cast<T*>(data);
  }

  hsa_queue_t* makeQueue(void (*onError)(hsa_status_t, hsa_queue_t*, void*) = nullptr, void* context = nullptr) const {
    hsa_queue_t* queue = nullptr;
    EXPECT_OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, onError, context, 0, 0, &queue));
    return queue;
  }

  static hsa_signal_t makeSignal(hsa_signal_value_t value) {
    hsa_signal_t signal;
    EXPECT_OK(hsa_signal_create(value, 0, nullptr, &signal));
    return signal;
  }

  static void await(hsa_signal_t signal) {
    hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
  }

  /// `arguments` is in device memory.
  void launch(hsa_queue_t* queue, uint32_t** arguments, uint16_t workItems, hsa_signal_t done) const {
    const uint64_t index = hsa_queue_add_write_index_screlease(queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) std::this_thread::yield();
    auto& packet = static_cast<hsa_kernel_dispatch_packet_t*>(queue->base_address)[index % queue->size];
    packet.setup = 1;
    packet.grid_size_x = packet.workgroup_size_x = workItems;
    packet.kernel_object = kernel;
    packet.kernarg_address = static_cast<void*>(arguments);
    packet.completion_signal = done;
    std::atomic_ref<uint16_t>(packet.header).store(HSA_PACKET_TYPE_KERNEL_DISPATCH);
    hsa_signal_store_screlease(queue->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  }

  /// Copies 64 numbers to the device, increments them there, and copies them back.
  void makeRoundTrip(hsa_queue_t* queue, uint32_t start) const {
    std::vector<uint32_t> host(64, start);
    void* locked = nullptr;
    EXPECT_OK(hsa_amd_memory_lock(host.data(), 256, nullptr, 0, &locked));
    uint32_t** const arguments = allocate<uint32_t*>(64);
    uint32_t* const data = *arguments = allocate<uint32_t>(64);
    const hsa_signal_t copied = makeSignal(1), computed = makeSignal(1), returned = makeSignal(1);
    EXPECT_OK(hsa_amd_memory_async_copy(locked, gpu, data, gpu, 256, 1, &computed, returned));
    EXPECT_OK(hsa_amd_memory_async_copy(data, gpu, locked, gpu, 256, 0, nullptr, copied));
    await(copied);
    launch(queue, arguments, 64, computed);
    await(returned);
    EXPECT_EQ(std::ranges::count(host, start + 1), 64);
    for (const hsa_signal_t signal : {copied, computed, returned}) EXPECT_OK(hsa_signal_destroy(signal));
    EXPECT_OK(hsa_amd_memory_pool_free(data));
    EXPECT_OK(hsa_amd_memory_pool_free(static_cast<void*>(arguments)));
    EXPECT_OK(hsa_amd_memory_unlock(host.data()));
  }

  hsa_agent_t gpu{};
  hsa_amd_memory_pool_t pool{};
  hsa_executable_t executable{};
  uint64_t kernel = 0;
};

TEST_F(Hsa, EightThreadsLaunchCopyAndFreeAtOnce) {
  hsa_queue_t* const queues[] = {makeQueue(), makeQueue(), makeQueue()};
  std::vector<std::thread> threads;
  for (unsigned thread = 0; thread < 8; ++thread)
    threads.emplace_back([&, thread] {
      for (uint32_t round = 0; round < 30; ++round) makeRoundTrip(queues[thread % 3], round);
    });
  for (std::thread& thread : threads) thread.join();
  for (hsa_queue_t* const queue : queues) EXPECT_OK(hsa_queue_destroy(queue));
}

TEST_F(Hsa, LaunchesDoNotGrowMemory) {
  hsa_queue_t* const queue = makeQueue();
  uint32_t** const arguments = allocate<uint32_t*>(64);
  *arguments = allocate<uint32_t>(1);
  const auto inUseAfter = [&](unsigned launches) {
    const hsa_signal_t done = makeSignal(launches);
    for (unsigned round = 0; round < launches; ++round) launch(queue, arguments, 1, done);
    await(done);
    EXPECT_OK(hsa_signal_destroy(done));
    return mallinfo2().uordblks + mallinfo2().hblkhd;
  };
  const size_t before = inUseAfter(1000);
  EXPECT_LT(inUseAfter(100'000), before + 20'000);
  EXPECT_EQ(**arguments, 101'000U);
  EXPECT_OK(hsa_queue_destroy(queue));
}

TEST_F(Hsa, AFaultGoesToTheQueuesCallback) {
  hsa_signal_t status = makeSignal(0);
  const auto onError = [](hsa_status_t error, hsa_queue_t*, void* signal) {
    hsa_signal_store_screlease(*static_cast<hsa_signal_t*>(signal), error);
  };
  hsa_queue_t* const queue = makeQueue(onError, &status);
  uint32_t** const arguments = allocate<uint32_t*>(64);
  *arguments = allocate<uint32_t>(3);
  launch(queue, arguments, 4, {});
  EXPECT_EQ(hsa_signal_wait_scacquire(status, HSA_SIGNAL_CONDITION_NE, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED),
            HSA_STATUS_ERROR_MEMORY_FAULT);
  EXPECT_OK(hsa_queue_destroy(queue));
}

TEST_F(Hsa, ABadHandleOrSizeGetsItsErrorCode) {
  uint32_t* const data = allocate<uint32_t>(4);
  const hsa_signal_t signal = makeSignal(1);
  void* pointer = nullptr;
  hsa_queue_t* queue = nullptr;
  EXPECT_EQ(hsa_agent_get_info({99}, HSA_AGENT_INFO_NAME, &pointer), HSA_STATUS_ERROR_INVALID_AGENT);
  EXPECT_EQ(int{hsa_amd_memory_pool_allocate({99}, 8, 0, &pointer)}, int{HSA_STATUS_ERROR_INVALID_MEMORY_POOL});
  EXPECT_EQ(hsa_amd_memory_pool_allocate(pool, 0, 0, &pointer), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_amd_memory_pool_allocate(pool, SIZE_MAX, 0, &pointer), HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT_EQ(hsa_amd_memory_pool_free(data + 1), HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT_EQ(hsa_amd_memory_async_copy(data, gpu, data, gpu, 17, 0, nullptr, signal), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_amd_memory_async_copy(data, gpu, data, gpu, 4, 0, nullptr, {64}), HSA_STATUS_ERROR_INVALID_SIGNAL);
  EXPECT_EQ(hsa_amd_memory_unlock(data), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_OK(hsa_signal_destroy(signal));
  EXPECT_EQ(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
  EXPECT_EQ(hsa_queue_create(gpu, 100, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, &queue),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_queue_destroy(reinterpret_cast<hsa_queue_t*>(data)), HSA_STATUS_ERROR_INVALID_QUEUE);
  EXPECT_EQ(hsa_executable_freeze(executable, ""), HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
  EXPECT_EQ(hsa_executable_destroy({0}), HSA_STATUS_ERROR_INVALID_EXECUTABLE);
  hsa_amd_ipc_memory_t shared;
  EXPECT_EQ(hsa_amd_ipc_memory_create(data, 16, &shared), HSA_STATUS_ERROR);
}
}  // namespace
