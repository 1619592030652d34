#include "runtime/opencl/queue.h"

#include "runtime/opencl/query.h"

namespace swell::opencl {
namespace {
cl_command_queue createQueue(cl_context handle, cl_device_id device, cl_command_queue_properties modes,
                             Properties<cl_queue_properties> list) {
  auto context = Context::from(handle);
  checkDevice(device);
  require(!(modes & ~Queue::kOfferedProperties), CL_INVALID_VALUE);
  return std::make_shared<Queue>(std::move(context), modes, std::move(list))->publish();
}

/// Queues on the device are not offered, but asking for one in the wrong way has an error of its own.
void refuseDeviceQueue(cl_command_queue_properties modes, const Properties<cl_queue_properties>& list) {
  if (modes & CL_QUEUE_ON_DEVICE)
    throw Failure{modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE};
  require(!list.find(CL_QUEUE_SIZE), CL_INVALID_VALUE);
}
}  // namespace

Queue::Queue(std::shared_ptr<Context> context, cl_command_queue_properties modes, Properties<cl_queue_properties> list)
    : context(std::move(context)), modes(modes), properties(std::move(list)) {}

void Queue::add(const std::shared_ptr<Event>& command, const Events& waitList) {
  for (const auto& earlier : waitList) command->waitFor(*earlier, Event::Dependence::Result);
  const bool isInOrder = !(modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const bool isBarrier = command->type == CL_COMMAND_BARRIER;
  const bool waitsForAll = (isBarrier || command->type == CL_COMMAND_MARKER) && waitList.empty();

  const std::lock_guard lock(mutex_);
  if (const auto barrier = lastBarrier_.lock()) command->waitFor(*barrier, Event::Dependence::Order);
  if (waitsForAll && !isInOrder)
    for (const auto& earlier : unfinished_) command->waitFor(*earlier, Event::Dependence::Order);
  if (isInOrder || isBarrier) lastBarrier_ = command;
  unfinished_.insert(command);
}

void Queue::forget(const std::shared_ptr<Event>& command) {
  const std::lock_guard lock(mutex_);
  unfinished_.erase(command);
}

void Queue::finish() {
  const auto marker = std::make_shared<Event>(shared(), CL_COMMAND_MARKER, nullptr);
  add(marker, {});
  marker->submitAndWait();
  throwNotedFailure();
}

void Queue::throwNotedFailure() {
  const cl_int code = failure_.exchange(CL_SUCCESS);
  require(code == CL_SUCCESS, code);
}

Command::Command(cl_command_queue handle, cl_uint waitCount, const cl_event* waitList, cl_event* event)
    : queue(Queue::from(handle)),
      waitList_(eventsOf(optionalList(waitList, waitCount, CL_INVALID_EVENT_WAIT_LIST), *queue->context,
                         CL_INVALID_EVENT_WAIT_LIST)),
      event_(event) {}

void Command::enqueue(cl_command_type type, Work work, cl_bool blocks) const {
  const auto command = std::make_shared<Event>(queue, type, std::move(work));
  queue->add(command, waitList_);
  if (blocks) {
    command->submitAndWait();
    queue->throwNotedFailure();
    require(command->status() == CL_COMPLETE, command->status());
  } else {
    command->submit();
  }
  if (event_) *event_ = command->publish();
}

extern "C" {
cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties modes,
                                      cl_int* status) {
  return making(status, [&] { return createQueue(context, device, modes, {}); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* status) {
  return making(status, [&] {
    const Properties<cl_queue_properties> list(properties, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE);
    const cl_command_queue_properties modes = list.find(CL_QUEUE_PROPERTIES).value_or(0);
    refuseDeviceQueue(modes, list);
    return createQueue(context, device, modes, list);
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return Queue::retainHandle(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return Queue::releaseHandle(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room, void* place,
                             size_t* size) {
  return guarded([&] {
    const auto queue = Queue::from(handle);
    const Query query{room, place, size};
    switch (name) {
      case CL_QUEUE_CONTEXT: return query.value<cl_context>(queue->context->handle());
      case CL_QUEUE_DEVICE: return query.value<cl_device_id>(deviceHandle());
      case CL_QUEUE_REFERENCE_COUNT: return query.value<cl_uint>(queue->referenceCount());
      case CL_QUEUE_PROPERTIES: return query.value<cl_command_queue_properties>(queue->modes);
      case CL_QUEUE_PROPERTIES_ARRAY: return query.list(queue->properties.words());
      case CL_QUEUE_DEVICE_DEFAULT: return query.value<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: throw Failure{CL_INVALID_COMMAND_QUEUE};  // only a queue on the device has one
      default: query.unknown();
    }
  });
}

// Each command starts as soon as it is ready, so there is nothing to flush.
cl_int clFlush(cl_command_queue queue) {
  return guarded([&] { Queue::from(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return guarded([&] { Queue::from(queue)->finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return guarded([&] { Command(queue, waitCount, waitList, event).enqueue(CL_COMMAND_MARKER, nullptr); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  return guarded([&] { Command(queue, waitCount, waitList, event).enqueue(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return event ? clEnqueueMarkerWithWaitList(queue, 0, nullptr, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue) { return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr); }

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  if (!count || !events) return CL_INVALID_VALUE;
  const cl_int status = clEnqueueBarrierWithWaitList(queue, count, events, nullptr);
  return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}
}
}  // namespace swell::opencl
