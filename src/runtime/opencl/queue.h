#pragma once

#include <unordered_set>

#include "runtime/opencl/event.h"

namespace swell::opencl {
class Queue : public ObjectOf<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr cl_bitfield kOfferedProperties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(std::shared_ptr<Context> context, cl_command_queue_properties modes, Properties<cl_queue_properties> list);

  bool profiles() const { return modes & CL_QUEUE_PROFILING_ENABLE; }
  /// Makes a command wait for its list, and for what the queue's order puts before it.
  void add(const std::shared_ptr<Event>& command, const Events& waitList);
  void forget(const std::shared_ptr<Event>& command);
  void finish();

  /// Few programs look at events, so the next call that blocks on the queue returns a command's failure too.
  void noteFailure(cl_int code) { failure_ = code; }
  void throwNotedFailure();

  const std::shared_ptr<Context> context;
  const cl_command_queue_properties modes;
  const Properties<cl_queue_properties> properties;

 private:
  std::mutex mutex_;
  std::unordered_set<std::shared_ptr<Event>> unfinished_;
  std::weak_ptr<Event> lastBarrier_;  ///< in a queue in order, every command is one
  std::atomic<cl_int> failure_ = CL_SUCCESS;
};

/// What every clEnqueue function is given. Making it checks the queue and the wait list.
class Command {
 public:
  Command(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event);

  const std::shared_ptr<Queue> queue;

  void checkContext(const Context& context) const { require(&context == queue->context.get(), CL_INVALID_CONTEXT); }
  void enqueue(cl_command_type type, Work work, cl_bool blocks = CL_FALSE) const;

  /// For work that moves `bytes` bytes, and takes the time of that.
  template <class Move>
  void enqueueTransfer(cl_command_type type, size_t bytes, Move move, cl_bool blocks = CL_FALSE) const {
    const auto work = [bytes, move = std::move(move)] {
      move();
      return Gpu::get().spendOnTransfer(bytes);
    };
    enqueue(type, work, blocks);
  }

 private:
  const Events waitList_;
  cl_event* const event_;
};
}  // namespace swell::opencl
