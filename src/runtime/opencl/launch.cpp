// Launching a kernel: the checks of its grid, the choice of a workgroup size, and the dispatch.
#include <cstdio>

#include "runtime/opencl/kernel.h"
#include "runtime/opencl/queue.h"
#include "runtime/opencl/result.h"

namespace swell::opencl {
namespace {
struct Grid {
  cl_uint dimensions;
  const size_t *offset, *global, *local;  ///< any may be null

  bool isEmpty() const { return !global || std::count(global, global + dimensions, 0) > 0; }
};

void setGrid(swell_packet& packet, const Grid& grid) {
  for (cl_uint axis = 0; axis < grid.dimensions; ++axis) {
    require(grid.global[axis] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE);
    packet.work_items[axis] = grid.global[axis];
    packet.offset[axis] = grid.offset ? grid.offset[axis] : 0;
    require(fits(packet.offset[axis], grid.global[axis], SIZE_MAX), CL_INVALID_GLOBAL_OFFSET);
  }
}

/// Each axis in turn takes the largest size that divides the grid and still fits.
std::array<size_t, 3> chooseWorkgroup(const swell_kernel& code, const Grid& grid) {
  const uint32_t* const required = code.required_workgroup_size;
  if (required[0]) return {required[0], required[1], required[2]};
  std::array<size_t, 3> sizes{1, 1, 1};
  size_t room = code.max_workgroup_size;
  for (cl_uint axis = 0; axis < grid.dimensions; ++axis) {
    size_t& size = sizes[axis];
    for (size = std::min(room, grid.global[axis]); grid.global[axis] % size;) --size;
    room /= size;
  }
  return sizes;
}

void setWorkgroup(swell_packet& packet, const swell_kernel& code, const Grid& grid) {
  std::array<size_t, 3> sizes{1, 1, 1};
  if (grid.local)
    std::copy_n(grid.local, grid.dimensions, sizes.begin());
  else
    sizes = chooseWorkgroup(code, grid);
  for (cl_uint axis = 0; axis < sizes.size(); ++axis) {
    const size_t size = sizes[axis], required = code.required_workgroup_size[axis];
    const size_t workItems = axis < grid.dimensions ? grid.global[axis] : 1;
    require(size <= Gpu::get().info.max_workgroup_size, CL_INVALID_WORK_ITEM_SIZE);
    require(size && (!required || size == required), CL_INVALID_WORK_GROUP_SIZE);
    require(!code.needs_full_workgroups || workItems % size == 0, CL_INVALID_WORK_GROUP_SIZE);
    packet.block[axis] = size;
  }
  require(sizes[0] * sizes[1] * sizes[2] <= code.max_workgroup_size, CL_INVALID_WORK_GROUP_SIZE);
}

void print(void*, uint32_t part, const char* text, size_t size) {
  std::FILE* const stream = part == SWELL_PRINTED ? stdout : stderr;
  std::fwrite(text, 1, size, stream);
  std::fflush(stream);
}

/// It holds the executable and not the kernel, which the program may release, and then build its program anew.
struct Launch {
  std::shared_ptr<Context> context;
  std::shared_ptr<const Executable> executable;
  BoundArguments arguments;
  swell_packet packet;

  cl_ulong operator()() {
    static constexpr swell_listener kListener{.struct_size = sizeof(swell_listener), .print = print};
    packet.arguments = arguments.block.data();
    packet.argument_bytes = arguments.block.size();
    swell_outcome outcome{.struct_size = sizeof outcome};
    const Result result(swell_dispatch(executable->module, &packet, &kListener, &outcome));
    if (const std::string messages = result.part(SWELL_MESSAGES); !messages.empty()) context->report(messages);
    require(result.succeeded(), CL_OUT_OF_RESOURCES);
    return Gpu::get().hasRoughTime ? outcome.instructions : outcome.cycles;
  }
};

void enqueueLaunch(const Command& command, cl_command_type type, cl_kernel handle, const Grid& grid) {
  const auto kernel = Kernel::from(handle);
  command.checkContext(*kernel->program->context);
  require(grid.dimensions >= 1 && grid.dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  BoundArguments arguments = kernel->bindArguments();
  if (grid.isEmpty()) return command.enqueue(type, nullptr);

  swell_packet packet{.struct_size = sizeof packet, .kernel = kernel->code.name, .dimensions = grid.dimensions};
  setGrid(packet, grid);
  setWorkgroup(packet, kernel->code, grid);
  require(arguments.ldsBytes <= Gpu::get().info.max_lds_bytes, CL_OUT_OF_RESOURCES);
  packet.lds_bytes = arguments.ldsBytes - kernel->code.lds_bytes;
  if (command.queue->profiles() && !Gpu::get().hasRoughTime) packet.options = SWELL_MODEL_TIME;
  command.enqueue(type, Launch{command.queue->context, kernel->executable, std::move(arguments), packet});
}
}  // namespace

extern "C" {
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return guarded([&] {
    enqueueLaunch({queue, waitCount, waitList, event}, CL_COMMAND_NDRANGE_KERNEL, kernel,
                  {dimensions, offset, global, local});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
  const size_t one = 1;
  return guarded(
      [&] { enqueueLaunch({queue, waitCount, waitList, event}, CL_COMMAND_TASK, kernel, {1, nullptr, &one, &one}); });
}
}
}  // namespace swell::opencl
