#include "runtime/opencl/workers.h"

#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

namespace swell::opencl {
namespace {
constexpr size_t kMostWorkers = 16;
thread_local bool isWorker = false;

class Workers {
 public:
  /// It is never destroyed, since its threads never end.
  static Workers& get() {
    static auto* const instance = new Workers;
    return *instance;
  }

  void add(std::function<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      if (busy_ + jobs_.size() >= threads_ && threads_ < kMostWorkers) {
        std::thread([this] { serve(); }).detach();
        ++threads_;
      }
      jobs_.push_back(std::move(job));
    }
    hasJob_.notify_one();
  }

 private:
  Workers() {
    std::atexit([] { get().drain(); });
  }

  [[noreturn]] void serve() {
    isWorker = true;
    std::unique_lock lock(mutex_);
    while (true) {
      hasJob_.wait(lock, [&] { return !jobs_.empty(); });
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      ++busy_;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      if (--busy_ == 0) isIdle_.notify_all();
    }
  }

  /// A callback that exits would wait for itself, and a forked child has no workers.
  void drain() {
    if (isWorker || ::getpid() != process_) return;
    std::unique_lock lock(mutex_);
    isIdle_.wait(lock, [&] { return jobs_.empty() && busy_ == 0; });
  }

  const pid_t process_ = ::getpid();
  std::mutex mutex_;
  std::condition_variable hasJob_, isIdle_;
  std::deque<std::function<void()>> jobs_;
  size_t threads_ = 0, busy_ = 0;
};
}  // namespace

void runOnWorker(std::function<void()> job) { Workers::get().add(std::move(job)); }
}  // namespace swell::opencl
