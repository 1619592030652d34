#pragma once

#include <array>
#include <condition_variable>

#include "runtime/opencl/context.h"

namespace swell::opencl {
class Event;
class Queue;
using Events = std::vector<std::shared_ptr<Event>>;

/// What a command does. It returns its modelled nanoseconds, or throws a Failure. A marker has none.
using Work = std::function<cl_ulong()>;

/// A command or a user event, as a node in the graph of what waits for what.
///
/// A command counts the events that it still waits for, and one more until it is submitted. Whoever brings that count
/// to zero has it run. A thread that ends a command goes on with one of those that this made ready, so a queue in order
/// stays on one thread. No lock is held while work or a callback runs.
class Event : public ObjectOf<Event, cl_event, CL_INVALID_EVENT> {
 public:
  using Notify = void (*)(cl_event, cl_int status, void* userData);
  /// Whether a command can do without what an earlier one should have made.
  enum class Dependence : uint8_t { Order, Result };

  /// A user event.
  explicit Event(std::shared_ptr<Context> context);
  Event(std::shared_ptr<Queue> queue, cl_command_type type, Work work);

  /// Comes before `submit`.
  void waitFor(Event& earlier, Dependence dependence);
  void submit();
  /// The same, and waits for the end. If the command is ready, it runs on this thread.
  void submitAndWait();
  void setUserStatus(cl_int status);

  /// Gives CL_COMPLETE or an error.
  cl_int wait();
  cl_int status() const;
  void addCallback(cl_int status, Notify notify, void* userData);
  cl_ulong timeOf(cl_profiling_info moment) const;

  const std::shared_ptr<Context> context;
  const std::shared_ptr<Queue> queue;  ///< null for a user event
  const cl_command_type type;

 private:
  struct Callback {
    cl_int status;
    Notify notify;
    void* userData;
    void operator()(cl_event event, cl_int reached) const { notify(event, reached < 0 ? reached : status, userData); }
  };
  struct Dependent {
    std::shared_ptr<Event> event;
    Dependence dependence;
  };

  void runSoon();
  static void runFrom(std::shared_ptr<Event> command);
  cl_int doWork();
  void advanceTo(cl_int status);
  /// Gives the commands that waited only for this one.
  Events end(cl_int status);

  mutable std::mutex mutex_;
  std::condition_variable ended_;
  cl_int status_;
  bool hasEnded_ = false;  ///< its callbacks have returned too
  std::vector<Callback> callbacks_;
  std::vector<Dependent> dependents_;

  std::atomic<size_t> awaited_ = 1;
  std::atomic<bool> lacksResult_ = false, isUserStatusSet_ = false;
  Work work_;
  cl_ulong queuedAt_ = 0, startedAt_ = 0, endedAt_ = 0;
};

/// The events of a list, which must all be of `context`. A bad handle throws `code`.
Events eventsOf(std::span<const cl_event> handles, const Context& context, cl_int code);
}  // namespace swell::opencl
