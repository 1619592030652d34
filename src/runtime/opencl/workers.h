#pragma once

#include <functional>

namespace swell::opencl {
/// Runs the job on one of the driver's threads, of which there are as many as have been needed at once, up to a limit.
/// The process does not exit until the jobs have ended.
void runOnWorker(std::function<void()> job);
}  // namespace swell::opencl
