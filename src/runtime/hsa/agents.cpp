// The two agents, the host and the simulated GPU, and what they say of themselves.
#include <array>
#include <string>

#include "runtime/hsa/pools.h"
#include "runtime/hsa/queues.h"
#include "runtime/hsa/runtime.h"

namespace swell::hsa {
namespace {
constexpr hsa_isa_t kIsa{1};
constexpr size_t kNameBytes = 64, kUuidBytes = 21;
// A chip has no one figure for these. Programs only print them, or size their tiles by them.
constexpr uint32_t kCacheLineBytes = 128, kLevel1Bytes = 32 << 10, kLevel2Bytes = 4 << 20;
constexpr uint32_t kMemoryBusBits = 256, kMemoryMegahertz = 1000;

/// A real device has each setting either on or off. Unless -mcpu says otherwise, they are as the chips ship.
std::string isaName() {
  const std::string_view id = chip().target_id;
  const auto setting = [&](const std::string& name, char usual) {
    const size_t at = id.find(name);
    return name + (at == id.npos ? usual : id[at + name.size()]);
  };
  std::string name = std::string("amdgcn-amd-amdhsa--") + chip().chip;
  if (chip().has_sramecc) name += setting(":sramecc", '+');
  if (chip().has_xnack) name += setting(":xnack", '-');
  return name;
}

std::array<uint16_t, 3> largestWorkgroup() {
  const auto most = static_cast<uint16_t>(chip().max_workgroup_size);
  return {most, most, most};
}

/// AMD's HIP runtime has no pitch for pitched memory unless the agent has the extension for images. So the agent has
/// it, with room for no image, as real chips without images do.
constexpr uint8_t kImageExtension = 1 << HSA_EXTENSION_IMAGES;

void answerImageLimit(uint32_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS: return answer.set<uint32_t>(0);
    case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS: return answer.set<std::array<uint32_t, 2>>({});
    case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: return answer.set<std::array<uint32_t, 3>>({});
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

void answerGpu(uint32_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return answer.set<uint32_t>(chip().wave_size);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: return answer.set<std::array<uint16_t, 3>>(largestWorkgroup());
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return answer.set<uint32_t>(chip().max_workgroup_size);
    case HSA_AGENT_INFO_GRID_MAX_DIM: return answer.set<hsa_dim3_t>({UINT32_MAX, UINT32_MAX, UINT32_MAX});
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return answer.set<uint32_t>(UINT32_MAX);
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE: return answer.set<uint32_t>(32);
    case HSA_AGENT_INFO_QUEUES_MAX: return answer.set<uint32_t>(kMostQueues);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return answer.set<uint32_t>(kSmallestQueue);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return answer.set<uint32_t>(kLargestQueue);
    case HSA_AGENT_INFO_QUEUE_TYPE: return answer.set<hsa_queue_type32_t>(HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_ISA: return answer.set<hsa_isa_t>(kIsa);
    case HSA_AGENT_INFO_FAST_F16_OPERATION:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer.set<bool>(true);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return answer.set<bool>(false);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return answer.set<uint32_t>(kComputeUnits);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return answer.set<uint32_t>(wavesPerComputeUnit());
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return answer.set<uint32_t>(wavesPerComputeUnit() / chip().max_waves_per_simd);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
      return answer.set<uint32_t>(static_cast<uint32_t>(chip().clock_hertz / 1'000'000));
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return answer.set<uint32_t>(kMemoryBusBits);
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return answer.set<uint32_t>(kMemoryMegahertz);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: return answer.set<hsa_amd_hdp_flush_t>({});
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    case agent_info::CopyEngines:
    case agent_info::Dies: return answer.set<uint32_t>(1);
    case agent_info::AvailableMemory: return answer.set<uint64_t>(availableDeviceBytes());
    case agent_info::NearestCpu: return answer.set<hsa_agent_t>(kCpu);
    default: return answerImageLimit(attribute, answer);
  }
}

void answerAgent(hsa_agent_t agent, uint32_t attribute, Answer answer) {
  const bool gpu = isGpu(agent);
  switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answer.setText(gpu ? chip().chip : "host", kNameBytes);
    case HSA_AGENT_INFO_VENDOR_NAME: return answer.setText(gpu ? "AMD" : "CPU", kNameBytes);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer.setText(gpu ? std::string("Swell's simulated ") + chip().chip : "host", kNameBytes);
    case HSA_AMD_AGENT_INFO_UUID: return answer.setText(gpu ? "GPU-00000000005e11ed" : "CPU-XX", kUuidBytes);
    case HSA_AGENT_INFO_DEVICE: return answer.set<hsa_device_type_t>(gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_FEATURE: return answer.set<uint32_t>(gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
    case HSA_AGENT_INFO_PROFILE: return answer.set<hsa_profile_t>(gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_MACHINE_MODEL: return answer.set<hsa_machine_model_t>(HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE: return answer.set<uint32_t>(HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answer.set<uint32_t>(gpu ? 1 : 0);
    case HSA_AGENT_INFO_CACHE_SIZE: return answer.set<std::array<uint32_t, 4>>({kLevel1Bytes, kLevel2Bytes});
    case HSA_AGENT_INFO_EXTENSIONS: return answer.set<std::array<uint8_t, 128>>({gpu ? kImageExtension : uint8_t{0}});
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return answer.set<uint16_t>(1);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return answer.set<uint32_t>(kCacheLineBytes);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case HSA_AMD_AGENT_INFO_BDFID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
    case agent_info::PeerCopyEngines: return answer.set<uint32_t>(0);
    case agent_info::TimestampFrequency: return answer.set<uint64_t>(chip().clock_hertz);
    case agent_info::MemoryProperties: return answer.set<uint64_t>(0);
    default: require(gpu); return answerGpu(attribute, answer);
  }
}

void answerIsa(hsa_isa_info_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH: return answer.set<uint32_t>(static_cast<uint32_t>(isaName().size() + 1));
    case HSA_ISA_INFO_NAME: return answer.setText(isaName(), isaName().size() + 1);
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM: return answerGpu(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, answer);
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE: return answerGpu(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, answer);
    case HSA_ISA_INFO_GRID_MAX_DIM: return answerGpu(HSA_AGENT_INFO_GRID_MAX_DIM, answer);
    case HSA_ISA_INFO_FAST_F16_OPERATION: return answerGpu(HSA_AGENT_INFO_FAST_F16_OPERATION, answer);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}
}  // namespace
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  return guarded([&] {
    require(callback);
    for (const hsa_agent_t agent : {kCpu, kGpu}) continueIf(callback(agent, data));
  });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  return guarded([&] {
    requireAgent(agent);
    answerAgent(agent, attribute, Answer(value));
  });
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void*), void* data) {
  return guarded([&] {
    requireAgent(agent);
    require(callback);
    if (isGpu(agent)) continueIf(callback(kIsa, data));
  });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  return guarded([&] {
    require(isa.handle == kIsa.handle, HSA_STATUS_ERROR_INVALID_ISA);
    answerIsa(attribute, Answer(value));
  });
}

/// Memory is always coherent, which serves for either type.
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t) {
  return guarded([&] { require(isGpu(agent), HSA_STATUS_ERROR_INVALID_AGENT); });
}
