#include "runtime/hsa/signals.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <thread>
#include <unordered_set>
#include <vector>

namespace swell::hsa {
namespace {
constexpr size_t kSignalsInABlock = 1024;
constexpr std::chrono::milliseconds kWatchInterval{2};

struct Signals {
  std::mutex mutex;
  std::vector<amd_signal_t*> spare;
  std::unordered_set<uint64_t> live;
  /// A kernel that changes a signal writes its event here, and then interrupts the host.
  DevicePointer<uint64_t[]> mailbox = allocateOnDevice<uint64_t>(1, "the mailbox of HSA's signals");
};

struct Waiters {
  std::mutex mutex;
  std::condition_variable changed;
};

struct HandlerAttendant : Attendant {};

amd_signal_t& recordOf(hsa_signal_t signal) { return *std::bit_cast<amd_signal_t*>(signal.handle); }

std::atomic_ref<int64_t> atomicOf(hsa_signal_t signal) {
  return std::atomic_ref(const_cast<int64_t&>(recordOf(signal).value));
}

/// Returns the old value.
template <class Change>
hsa_signal_value_t change(hsa_signal_t signal, Change apply) {
  const hsa_signal_value_t old = apply(atomicOf(signal));
  wakeWaiters();
  return old;
}

hsa_signal_value_t exchange(hsa_signal_t signal, hsa_signal_value_t value) {
  return change(signal, [&](auto held) { return held.exchange(value); });
}

hsa_signal_value_t compareAndSwap(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value) {
  return change(signal, [&](auto held) {
    held.compare_exchange_strong(expected, value);
    return expected;
  });
}

Deadline deadlineAfter(uint64_t ticks) {
  const std::chrono::duration<double> wait(static_cast<double>(ticks) / static_cast<double>(kTimestampHertz));
  if (wait > std::chrono::days(1)) return Deadline::max();
  return Deadline::clock::now() + std::chrono::ceil<Deadline::duration>(wait);
}

hsa_signal_value_t await(hsa_signal_t signal, uint32_t condition, hsa_signal_value_t compared, uint64_t timeout) {
  hsa_signal_value_t seen = 0;
  watchUntil([&] { return meets(seen = valueOf(signal), condition, compared); }, deadlineAfter(timeout));
  return seen;
}

/// A handler that returns true is to be called again.
void addHandler(hsa_signal_t signal, uint32_t condition, hsa_signal_value_t compared, hsa_amd_signal_handler handler,
                void* argument) {
  const auto seen = std::make_shared<hsa_signal_value_t>();
  const auto isReady = [=] { return meets(*seen = valueOf(signal), condition, compared); };
  const auto run = [=] {
    if (handler(*seen, argument)) addHandler(signal, condition, compared, handler, argument);
  };
  lasting<HandlerAttendant>().add({isReady, run});
}

template <class Time>
void answerTimes(hsa_signal_t signal, Time* time) {
  requireSignal(signal);
  Answer(time).set<Time>({recordOf(signal).start_ts, recordOf(signal).end_ts});
}
}  // namespace

hsa_signal_t createSignal(hsa_signal_value_t value) {
  Signals& signals = lasting<Signals>();
  const std::lock_guard lock(signals.mutex);
  if (signals.spare.empty()) {
    amd_signal_t* const block = allocateOnDevice<amd_signal_t>(kSignalsInABlock, "HSA's signals").release();
    for (size_t index = 0; index < kSignalsInABlock; ++index) signals.spare.push_back(block + index);
  }
  amd_signal_t& record = *signals.spare.back();
  signals.spare.pop_back();
  record.kind = AMD_SIGNAL_KIND_USER;
  record.event_mailbox_ptr = addressOf(signals.mailbox.get());
  record.start_ts = record.end_ts = 0;
  const hsa_signal_t signal{addressOf(&record)};
  atomicOf(signal) = value;
  signals.live.insert(signal.handle);
  return signal;
}

void destroySignal(hsa_signal_t signal) {
  Signals& signals = lasting<Signals>();
  const std::lock_guard lock(signals.mutex);
  require(signals.live.erase(signal.handle), HSA_STATUS_ERROR_INVALID_SIGNAL);
  signals.spare.push_back(&recordOf(signal));
}

void requireSignal(hsa_signal_t signal) {
  Signals& signals = lasting<Signals>();
  const std::lock_guard lock(signals.mutex);
  require(signals.live.contains(signal.handle), HSA_STATUS_ERROR_INVALID_SIGNAL);
}

hsa_signal_value_t valueOf(hsa_signal_t signal) { return atomicOf(signal); }

bool meets(hsa_signal_value_t value, uint32_t condition, hsa_signal_value_t compared) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == compared;
    case HSA_SIGNAL_CONDITION_NE: return value != compared;
    case HSA_SIGNAL_CONDITION_LT: return value < compared;
    default: return value >= compared;
  }
}

void complete(hsa_signal_t signal, uint64_t startTime) {
  if (!signal.handle) return;
  recordOf(signal).start_ts = startTime;
  recordOf(signal).end_ts = timestamp();
  hsa_signal_subtract_screlease(signal, 1);
}

void wakeWaiters() {
  Waiters& waiters = lasting<Waiters>();
  // A waiter holds the lock from its look until it sleeps, so it cannot miss this.
  std::unique_lock(waiters.mutex).unlock();
  waiters.changed.notify_all();
}

void sleepUntil(const std::function<bool()>& isDone) {
  Waiters& waiters = lasting<Waiters>();
  std::unique_lock lock(waiters.mutex);
  waiters.changed.wait(lock, isDone);
}

void watchUntil(const std::function<bool()>& isDone, Deadline deadline) {
  Waiters& waiters = lasting<Waiters>();
  std::unique_lock lock(waiters.mutex);
  while (!isDone() && Deadline::clock::now() < deadline)
    waiters.changed.wait_until(lock, std::min(deadline, Deadline::clock::now() + kWatchInterval));
}

void Attendant::add(Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (!hasStarted_) std::thread(&Attendant::attend, this).detach();
    hasStarted_ = true;
    tasks_.push_back(std::move(task));
  }
  wakeWaiters();
}

void Attendant::attend() {
  while (true) {
    sleepUntil([&] {
      const std::lock_guard lock(mutex_);
      return !tasks_.empty();
    });
    std::list<Task> taken;
    watchUntil([&] {
      const std::lock_guard lock(mutex_);
      const auto ready = std::ranges::find_if(tasks_, [](const Task& task) { return task.isReady(); });
      if (ready != tasks_.end()) taken.splice(taken.end(), tasks_, ready);
      return !taken.empty();
    });
    taken.front().run();
  }
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t consumerCount, const hsa_agent_t* consumers,
                                   uint64_t attributes, hsa_signal_t* signal) {
  return guarded([&] {
    require(signal && (consumers || !consumerCount));
    require(!(attributes & HSA_AMD_SIGNAL_IPC), HSA_STATUS_ERROR);
    *signal = createSignal(value);
  });
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t consumerCount, const hsa_agent_t* consumers,
                               hsa_signal_t* signal) {
  return hsa_amd_signal_create(value, consumerCount, consumers, 0, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return guarded([&] {
    require(signal.handle);
    destroySignal(signal);
  });
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t** value) {
  return guarded([&] {
    requireSignal(signal);
    require(value);
    *value = &recordOf(signal).value;
  });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler, void* argument) {
  return guarded([&] {
    requireSignal(signal);
    require(handler);
    addHandler(signal, condition, value, handler, argument);
  });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* time) {
  return guarded([&] {
    require(isGpu(agent), HSA_STATUS_ERROR_INVALID_AGENT);
    answerTimes(signal, time);
  });
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t* time) {
  return guarded([&] { answerTimes(signal, time); });
}

// The API has each operation once for each memory order. The strongest order serves for them all.
using Value = hsa_signal_value_t;

#define SWELL_DEFINE_LOADS(order)                                                                      \
  Value hsa_signal_load_##order(hsa_signal_t signal) { return valueOf(signal); }                       \
  Value hsa_signal_wait_##order(hsa_signal_t signal, hsa_signal_condition_t condition, Value compared, \
                                uint64_t timeout, hsa_wait_state_t) {                                  \
    return await(signal, condition, compared, timeout);                                                \
  }
SWELL_DEFINE_LOADS(relaxed)
SWELL_DEFINE_LOADS(scacquire)

#define SWELL_DEFINE_STORES(order)                                                             \
  void hsa_signal_store_##order(hsa_signal_t signal, Value value) { exchange(signal, value); } \
  void hsa_signal_silent_store_##order(hsa_signal_t signal, Value value) { atomicOf(signal) = value; }
SWELL_DEFINE_STORES(relaxed)
SWELL_DEFINE_STORES(screlease)

#define SWELL_DEFINE_UPDATE(name, order, method)                       \
  void hsa_signal_##name##_##order(hsa_signal_t signal, Value value) { \
    change(signal, [&](auto held) { return held.method(value); });     \
  }
#define SWELL_DEFINE_UPDATES(order)                                                                       \
  SWELL_DEFINE_UPDATE(add, order, fetch_add)                                                              \
  SWELL_DEFINE_UPDATE(subtract, order, fetch_sub)                                                         \
  SWELL_DEFINE_UPDATE(and, order, fetch_and)                                                              \
  SWELL_DEFINE_UPDATE(or, order, fetch_or)                                                                \
  SWELL_DEFINE_UPDATE(xor, order, fetch_xor)                                                              \
  Value hsa_signal_exchange_##order(hsa_signal_t signal, Value value) { return exchange(signal, value); } \
  Value hsa_signal_cas_##order(hsa_signal_t signal, Value expected, Value value) {                        \
    return compareAndSwap(signal, expected, value);                                                       \
  }
SWELL_DEFINE_UPDATES(relaxed)
SWELL_DEFINE_UPDATES(scacquire)
SWELL_DEFINE_UPDATES(screlease)
SWELL_DEFINE_UPDATES(scacq_screl)
