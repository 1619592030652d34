#pragma once

// HSA's API, which this library exports. Debian's headers are those of ROCm 5.2, so what later releases of AMD's HIP
// runtime ask for is declared here.
#pragma GCC visibility push(default)
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>

extern "C" {
hsa_status_t hsa_amd_memory_async_copy_on_engine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                                                 size_t size, uint32_t dependencyCount,
                                                 const hsa_signal_t* dependencies, hsa_signal_t completion,
                                                 uint32_t engine, bool forcesEngine);
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t toAgent, hsa_agent_t fromAgent, uint32_t* freeEngines);
}
#pragma GCC visibility pop

namespace swell::hsa {
namespace agent_info {
enum : uint32_t {
  AvailableMemory = 0xa015,
  TimestampFrequency = 0xa016,
  CopyEngines = 0xa10a,
  PeerCopyEngines = 0xa10b,
  Dies = 0xa111,
  NearestCpu = 0xa113,
  MemoryProperties = 0xa114,
};
}
namespace system_info {
enum : uint32_t { SharesDmaBuffers = 0x204, HasVirtualMemory = 0x205, HasXnackOn = 0x206 };
}
namespace pool_info {
enum : uint32_t { Location = 17, RecommendedGranule = 18 };
}
}  // namespace swell::hsa
