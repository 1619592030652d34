// A queue is a ring of packets that the program writes itself. A thread for each queue plays the command processor:
// it takes the packets in order, and sees each to its end before the next, which satisfies any barrier bit.
#include "runtime/hsa/queues.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <thread>

#include "runtime/hsa/executables.h"
#include "runtime/hsa/managed_memory.h"
#include "runtime/hsa/signals.h"

namespace swell::hsa {
namespace {
using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

union Packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;  ///< an "or" barrier has the same fields
  hsa_amd_barrier_value_packet_t valueBarrier;
};

amd_queue_t& recordOf(const hsa_queue_t* queue) { return *std::bit_cast<amd_queue_t*>(queue); }

std::atomic_ref<uint64_t> readIndexOf(const hsa_queue_t* queue) {
  return std::atomic_ref(const_cast<uint64_t&>(recordOf(queue).read_dispatch_id));
}

std::atomic_ref<uint64_t> writeIndexOf(const hsa_queue_t* queue) {
  return std::atomic_ref(const_cast<uint64_t&>(recordOf(queue).write_dispatch_id));
}

unsigned typeOf(Packet& packet) { return std::atomic_ref(packet.header).load() & 0xff; }

void printKernelText(void*, uint32_t part, const char* text, size_t size) {
  std::fwrite(text, 1, size, part == SWELL_PRINTED ? stdout : stderr);
}

class Queue {
 public:
  Queue(uint32_t size, hsa_queue_type32_t type, ErrorCallback onError, void* context)
      : record_(allocateOnDevice<amd_queue_t>(1, "a queue")),
        ring_(allocateOnDevice<Packet>(size, "the packets of a queue")),
        onError_(onError),
        context_(context) {
    static std::atomic<uint64_t> nextId = 0;
    for (Packet& packet : std::span(ring_.get(), size)) packet.header = HSA_PACKET_TYPE_INVALID;
    *handle() = {.type = type,
                 .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                 .base_address = ring_.get(),
                 .doorbell_signal = createSignal(0),
                 .size = size,
                 .id = nextId++};
    record_[0].group_segment_aperture_base_hi = static_cast<uint32_t>(chip().lds_aperture >> 32);
    record_[0].private_segment_aperture_base_hi = static_cast<uint32_t>(chip().scratch_aperture >> 32);
  }
  ~Queue() { hsa_signal_destroy(handle()->doorbell_signal); }

  hsa_queue_t* handle() const { return &record_[0].hsa_queue; }

  void stop() {
    isStopped_ = true;
    wakeWaiters();
  }

  /// Returns once the queue is stopped, or a packet has failed.
  void process() {
    for (uint64_t index = 0;; ++index) {
      Packet& packet = ring_[index % handle()->size];
      sleepUntil([&] { return isStopped_ || typeOf(packet) != HSA_PACKET_TYPE_INVALID; });
      if (isStopped_) return;
      const uint64_t startTime = timestamp();
      try {
        run(packet, index);
      } catch (const Refusal& refusal) {
        return fail(refusal.status);
      }
      if (isStopped_) return;
      const hsa_signal_t completion = packet.barrier.completion_signal;  // every type has it in this place
      std::atomic_ref(packet.header) = HSA_PACKET_TYPE_INVALID;
      readIndexOf(handle()) = index + 1;
      complete(completion, startTime);
    }
  }

 private:
  void run(Packet& packet, uint64_t index) {
    switch (typeOf(packet)) {
      case HSA_PACKET_TYPE_KERNEL_DISPATCH: return dispatch(packet.dispatch, index);
      case HSA_PACKET_TYPE_BARRIER_AND:
        for (const hsa_signal_t signal : packet.barrier.dep_signal)
          if (signal.handle) await([&] { return valueOf(signal) == 0; });
        return;
      case HSA_PACKET_TYPE_BARRIER_OR: return awaitAny(packet.barrier);
      case HSA_PACKET_TYPE_VENDOR_SPECIFIC: return awaitValue(packet.valueBarrier);
      default: refuse(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
    }
  }

  void await(const std::function<bool()>& isMet) {
    watchUntil([&] { return isStopped_ || isMet(); });
  }

  void awaitAny(const hsa_barrier_and_packet_t& packet) {
    const auto isZero = [](hsa_signal_t signal) { return signal.handle && valueOf(signal) == 0; };
    await([&] { return std::ranges::any_of(packet.dep_signal, isZero); });
  }

  void awaitValue(const hsa_amd_barrier_value_packet_t& packet) {
    require(packet.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
    if (packet.signal.handle)
      await([&] { return meets(valueOf(packet.signal) & packet.mask, packet.cond, packet.value); });
  }

  swell_packet convert(const hsa_kernel_dispatch_packet_t& packet, const swell_kernel& kernel, uint64_t index) const {
    const auto beyond = [](uint32_t total, uint32_t fixed) { return total - std::min(total, fixed); };
    return {.struct_size = sizeof(swell_packet),
            .kernel = kernel.name,
            .dimensions = packet.setup & 3U,
            .work_items = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
            .block = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
            .lds_bytes = beyond(packet.group_segment_size, kernel.lds_bytes),
            .stack_bytes = std::max(beyond(packet.private_segment_size, kernel.scratch_bytes), 1U),
            .kernarg_address = addressOf(packet.kernarg_address),
            .packet_address = addressOf(&packet),
            .queue_address = addressOf(handle()),
            .dispatch_id = index,
            // AMD's runtime has a hostcall packet for each wave that the agent can hold, and no more.
            .max_resident_waves = kComputeUnits * wavesPerComputeUnit()};
  }

  void dispatch(const hsa_kernel_dispatch_packet_t& packet, uint64_t index) {
    const LoadedKernel loaded = kernelAt(packet.kernel_object);
    forgetReleasedManagedMemory();
    const swell_packet converted = convert(packet, *loaded.kernel, index);
    const swell_listener listener{
        .struct_size = sizeof listener,
        .context = this,
        .print = printKernelText,
        .progress = [](void* queue, uint64_t, uint64_t) -> int { return !static_cast<Queue*>(queue)->isStopped_; },
        .interrupt = [](void*) { wakeWaiters(); }};
    swell_outcome outcome{.struct_size = sizeof outcome};
    swell_result* const result = swell_dispatch(loaded.module.get(), &converted, &listener, &outcome);
    if (isStopped_) return swell_result_free(result);
    if (report(result)) return;
    if (outcome.status == SWELL_MEMORY_FAULT) refuse(HSA_STATUS_ERROR_MEMORY_FAULT);
    refuse(outcome.status == SWELL_REFUSED ? HSA_STATUS_ERROR_INVALID_PACKET_FORMAT : HSA_STATUS_ERROR_EXCEPTION);
  }

  /// Nothing else would tell a program without a callback, which would wait for ever.
  void fail(hsa_status_t status) const {
    if (onError_) return onError_(status, handle(), context_);
    const char* text = "";
    hsa_status_string(status, &text);
    std::fprintf(stderr, "swell: error: a queue has stopped: %s\n", text);
    std::abort();
  }

  const DevicePointer<amd_queue_t[]> record_;
  const DevicePointer<Packet[]> ring_;
  const ErrorCallback onError_;
  void* const context_;
  std::atomic<bool> isStopped_ = false;
};

struct RunningQueue {
  std::shared_ptr<Queue> queue;  ///< with its thread
  std::thread thread;
};

struct Queues {
  std::mutex mutex;
  std::map<const hsa_queue_t*, RunningQueue> byHandle;
};

std::shared_ptr<Queue> queueOf(const hsa_queue_t* handle) {
  require(handle);
  Queues& queues = lasting<Queues>();
  const std::lock_guard lock(queues.mutex);
  const auto found = queues.byHandle.find(handle);
  require(found != queues.byHandle.end(), HSA_STATUS_ERROR_INVALID_QUEUE);
  return found->second.queue;
}

/// For a setting that makes no difference here.
hsa_status_t acceptFor(const hsa_queue_t* queue) {
  return guarded([&] { queueOf(queue); });
}
}  // namespace
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type, ErrorCallback onError,
                              void* context, uint32_t, uint32_t, hsa_queue_t** handle) {
  return guarded([&] {
    requireAgent(agent);
    require(handle && std::has_single_bit(size) && type <= HSA_QUEUE_TYPE_COOPERATIVE);
    require(isGpu(agent) && size <= kLargestQueue, HSA_STATUS_ERROR_INVALID_QUEUE_CREATION);
    Queues& queues = lasting<Queues>();
    const std::lock_guard lock(queues.mutex);
    require(queues.byHandle.size() < kMostQueues, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    const auto queue = std::make_shared<Queue>(std::max(size, kSmallestQueue), type, onError, context);
    queues.byHandle[queue->handle()] = {queue, std::thread(&Queue::process, queue)};
    *handle = queue->handle();
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* handle) {
  return guarded([&] {
    queueOf(handle)->stop();
    Queues& queues = lasting<Queues>();
    std::unique_lock lock(queues.mutex);
    const auto node = queues.byHandle.extract(handle);
    lock.unlock();
    require(node, HSA_STATUS_ERROR_INVALID_QUEUE);
    std::thread& thread = node.mapped().thread;
    const bool isInErrorCallback = thread.get_id() == std::this_thread::get_id();
    isInErrorCallback ? thread.detach() : thread.join();
  });
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t* handle) {
  return guarded([&] { queueOf(handle)->stop(); });
}

// Every queue has a thread to itself, and every packet's times are kept.
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* queue, hsa_amd_queue_priority_t) { return acceptFor(queue); }
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int) { return acceptFor(queue); }

/// A kernel cannot tell which units it runs on, so it runs within any mask.
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t* queue, uint32_t bits, const uint32_t* mask) {
  return bits % 32 || (bits && !mask) ? HSA_STATUS_ERROR_INVALID_ARGUMENT : acceptFor(queue);
}

#define SWELL_DEFINE_LOADS(order)                                                                     \
  uint64_t hsa_queue_load_read_index_##order(const hsa_queue_t* queue) { return readIndexOf(queue); } \
  uint64_t hsa_queue_load_write_index_##order(const hsa_queue_t* queue) { return writeIndexOf(queue); }
SWELL_DEFINE_LOADS(relaxed)
SWELL_DEFINE_LOADS(scacquire)

void hsa_queue_store_write_index_relaxed(const hsa_queue_t* queue, uint64_t value) { writeIndexOf(queue) = value; }
void hsa_queue_store_write_index_screlease(const hsa_queue_t* queue, uint64_t value) { writeIndexOf(queue) = value; }

#define SWELL_DEFINE_UPDATES(order)                                                                         \
  uint64_t hsa_queue_add_write_index_##order(const hsa_queue_t* queue, uint64_t value) {                    \
    return writeIndexOf(queue).fetch_add(value);                                                            \
  }                                                                                                         \
  uint64_t hsa_queue_cas_write_index_##order(const hsa_queue_t* queue, uint64_t expected, uint64_t value) { \
    writeIndexOf(queue).compare_exchange_strong(expected, value);                                           \
    return expected;                                                                                        \
  }
SWELL_DEFINE_UPDATES(relaxed)
SWELL_DEFINE_UPDATES(scacquire)
SWELL_DEFINE_UPDATES(screlease)
SWELL_DEFINE_UPDATES(scacq_screl)
