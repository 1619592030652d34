#include "runtime/opencl/event.h"

#include "runtime/opencl/query.h"
#include "runtime/opencl/queue.h"
#include "runtime/opencl/workers.h"

namespace swell::opencl {
Event::Event(std::shared_ptr<Context> context)
    : context(std::move(context)), type(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event(std::shared_ptr<Queue> queue, cl_command_type type, Work work)
    : context(queue->context),
      queue(std::move(queue)),
      type(type),
      status_(CL_QUEUED),
      work_(std::move(work)),
      queuedAt_(Gpu::get().now()) {}

void Event::waitFor(Event& earlier, Dependence dependence) {
  const std::lock_guard lock(earlier.mutex_);
  if (!earlier.hasEnded_) {
    earlier.dependents_.push_back({shared(), dependence});
    ++awaited_;
  } else if (earlier.status_ < 0 && dependence == Dependence::Result) {
    lacksResult_ = true;
  }
}

void Event::submit() {
  if (--awaited_ == 0) runSoon();
}

void Event::submitAndWait() {
  if (--awaited_ == 0)
    for (const auto& ready : end(doWork())) ready->runSoon();
  wait();
}

void Event::setUserStatus(cl_int status) {
  require(!queue, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(!isUserStatusSet_.exchange(true), CL_INVALID_OPERATION);
  for (const auto& ready : end(status)) ready->runSoon();
}

void Event::runSoon() {
  runOnWorker([command = shared()]() mutable { runFrom(std::move(command)); });
}

void Event::runFrom(std::shared_ptr<Event> command) {
  while (true) {
    const Events ready = command->end(command->doWork());
    if (ready.empty()) return;
    for (const auto& other : std::span(ready).subspan(1)) other->runSoon();
    command = ready.front();
  }
}

cl_int Event::doWork() {
  // What the work holds is let go before anyone hears of the end.
  const Work work = std::exchange(work_, nullptr);
  if (lacksResult_) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  advanceTo(CL_RUNNING);
  startedAt_ = endedAt_ = Gpu::get().now();
  if (!work) return CL_COMPLETE;
  const cl_int status = guarded([&] { endedAt_ += work(); });
  if (status != CL_SUCCESS) queue->noteFailure(status);
  return status;
}

void Event::advanceTo(cl_int status) {
  std::vector<Callback> due;
  {
    const std::lock_guard lock(mutex_);
    status_ = status;
    // A later status has a smaller number.
    const auto isDue = [&](const Callback& callback) { return status <= callback.status; };
    std::ranges::copy_if(callbacks_, std::back_inserter(due), isDue);
    std::erase_if(callbacks_, isDue);
  }
  for (const Callback& callback : due) callback(handle(), status);
}

Events Event::end(cl_int status) {
  advanceTo(status);
  std::vector<Dependent> dependents;
  {
    const std::lock_guard lock(mutex_);
    hasEnded_ = true;
    dependents.swap(dependents_);
  }
  if (queue) queue->forget(shared());
  ended_.notify_all();
  Events ready;
  for (const auto& [dependent, dependence] : dependents) {
    if (status < 0 && dependence == Dependence::Result) dependent->lacksResult_ = true;
    if (--dependent->awaited_ == 0) ready.push_back(dependent);
  }
  return ready;
}

cl_int Event::wait() {
  std::unique_lock lock(mutex_);
  // The status is enough, so that one of its own callbacks may wait for it.
  ended_.wait(lock, [&] { return status_ <= CL_COMPLETE; });
  return status_;
}

cl_int Event::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Event::addCallback(cl_int status, Notify notify, void* userData) {
  require(notify && (status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE), CL_INVALID_VALUE);
  const Callback callback{status, notify, userData};
  std::unique_lock lock(mutex_);
  const cl_int reached = status_;
  if (reached > status) return callbacks_.push_back(callback);
  lock.unlock();
  callback(handle(), reached);
}

cl_ulong Event::timeOf(cl_profiling_info moment) const {
  require(queue && queue->profiles() && status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
  switch (moment) {
    case CL_PROFILING_COMMAND_QUEUED: return queuedAt_;
    case CL_PROFILING_COMMAND_SUBMIT:
    case CL_PROFILING_COMMAND_START: return startedAt_;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return endedAt_;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

Events eventsOf(std::span<const cl_event> handles, const Context& context, cl_int code) {
  Events events;
  for (const cl_event handle : handles) {
    events.push_back(Event::from(handle, code));
    require(events.back()->context.get() == &context, CL_INVALID_CONTEXT);
  }
  return events;
}

extern "C" {
cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return making(status, [&] { return std::make_shared<Event>(Context::from(context))->publish(); });
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  return guarded([&] { Event::from(event)->setUserStatus(status); });
}

cl_int clRetainEvent(cl_event event) { return Event::retainHandle(event); }
cl_int clReleaseEvent(cl_event event) { return Event::releaseHandle(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* list) {
  return guarded([&] {
    const auto handles = requiredList(list, count);
    bool haveSucceeded = true;
    for (const auto& event : eventsOf(handles, *Event::from(handles[0])->context, CL_INVALID_EVENT))
      haveSucceeded &= event->wait() == CL_COMPLETE;
    require(haveSucceeded, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int clSetEventCallback(cl_event event, cl_int status, Event::Notify notify, void* userData) {
  return guarded([&] { Event::from(event)->addCallback(status, notify, userData); });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t room, void* place, size_t* size) {
  return guarded([&] {
    const auto event = Event::from(handle);
    const Query query{room, place, size};
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE:
        return query.value<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
      case CL_EVENT_CONTEXT: return query.value<cl_context>(event->context->handle());
      case CL_EVENT_COMMAND_TYPE: return query.value<cl_command_type>(event->type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return query.value<cl_int>(event->status());
      case CL_EVENT_REFERENCE_COUNT: return query.value<cl_uint>(event->referenceCount());
      default: query.unknown();
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* place, size_t* size) {
  return guarded([&] { Query{room, place, size}.value<cl_ulong>(Event::from(event)->timeOf(name)); });
}
}
}  // namespace swell::opencl
