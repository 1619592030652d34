#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/hsa/runtime.h"

// A signal's handle is the address of an amd_signal_t in device memory, where kernels and AMD's runtime expect it.
// All waiting is on one condition variable: a process has a handful of waiters, and most wait for several signals.
namespace swell::hsa {
hsa_signal_t createSignal(hsa_signal_value_t value);
void destroySignal(hsa_signal_t signal);
void requireSignal(hsa_signal_t signal);

hsa_signal_value_t valueOf(hsa_signal_t signal);
bool meets(hsa_signal_value_t value, uint32_t condition, hsa_signal_value_t compared);
/// Notes when the work began and ended, and takes 1 off the signal, unless that is the null handle.
void complete(hsa_signal_t signal, uint64_t startTime);

/// Has every waiter look again.
void wakeWaiters();

using Deadline = std::chrono::steady_clock::time_point;
/// These return once `isDone` holds. The first is for what only this runtime changes, and the second also for a signal
/// that a kernel or the program may write without a word; it gives up at the deadline.
void sleepUntil(const std::function<bool()>& isDone);
void watchUntil(const std::function<bool()>& isDone, Deadline deadline = Deadline::max());

/// A thread that does each of its tasks once that is ready. It starts with the first, and never ends.
class Attendant {
 public:
  struct Task {
    std::function<bool()> isReady;
    std::function<void()> run;
  };
  void add(Task task);

 private:
  void attend();

  std::mutex mutex_;
  std::list<Task> tasks_;
  bool hasStarted_ = false;
};
}  // namespace swell::hsa
