// Starting and stopping, and the queries about the whole system.
#include "runtime/hsa/runtime.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>

namespace swell::hsa {
namespace {
std::mutex startMutex;
std::atomic<unsigned> users = 0;
swell_device* theDevice = nullptr;

void answerSystem(uint32_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR: return answer.set<uint16_t>(1);
    case HSA_SYSTEM_INFO_TIMESTAMP: return answer.set<uint64_t>(timestamp());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer.set<uint64_t>(kTimestampHertz);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT: return answer.set<uint64_t>(UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS: return answer.set<hsa_endianness_t>(HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL: return answer.set<hsa_machine_model_t>(HSA_MACHINE_MODEL_LARGE);
    case HSA_SYSTEM_INFO_EXTENSIONS: return answer.set<std::array<uint8_t, 128>>({});
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION: return answer.set<const char*>(swell_version());
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED: return answer.set<bool>(true);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case system_info::SharesDmaBuffers:
    case system_info::HasVirtualMemory:
    case system_info::HasXnackOn: return answer.set<bool>(false);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

/// No extension is offered: there are no images, no finaliser and no tools.
void answerExtension(bool* isSupported) { Answer(isSupported).set<bool>(false); }

const char* describe(uint32_t status) {
  switch (status) {
    case HSA_STATUS_SUCCESS: return "HSA_STATUS_SUCCESS: the call succeeded";
    case HSA_STATUS_INFO_BREAK: return "HSA_STATUS_INFO_BREAK: the callback ended the iteration";
    case HSA_STATUS_ERROR: return "HSA_STATUS_ERROR: the call failed, or the simulator does not offer it";
    case HSA_STATUS_ERROR_INVALID_ARGUMENT: return "HSA_STATUS_ERROR_INVALID_ARGUMENT: an argument is not valid";
    case HSA_STATUS_ERROR_INVALID_QUEUE_CREATION:
      return "HSA_STATUS_ERROR_INVALID_QUEUE_CREATION: no such queue can be";
    case HSA_STATUS_ERROR_INVALID_ALLOCATION: return "HSA_STATUS_ERROR_INVALID_ALLOCATION: no such allocation can be";
    case HSA_STATUS_ERROR_INVALID_AGENT: return "HSA_STATUS_ERROR_INVALID_AGENT: there is no such agent";
    case HSA_STATUS_ERROR_INVALID_REGION: return "HSA_STATUS_ERROR_INVALID_REGION: there is no such region";
    case HSA_STATUS_ERROR_INVALID_SIGNAL: return "HSA_STATUS_ERROR_INVALID_SIGNAL: there is no such signal";
    case HSA_STATUS_ERROR_INVALID_QUEUE: return "HSA_STATUS_ERROR_INVALID_QUEUE: there is no such queue";
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES: return "HSA_STATUS_ERROR_OUT_OF_RESOURCES: memory or threads have run out";
    case HSA_STATUS_ERROR_INVALID_PACKET_FORMAT: return "HSA_STATUS_ERROR_INVALID_PACKET_FORMAT: a packet cannot run";
    case HSA_STATUS_ERROR_NOT_INITIALIZED: return "HSA_STATUS_ERROR_NOT_INITIALIZED: hsa_init has not been called";
    case HSA_STATUS_ERROR_INVALID_ISA: return "HSA_STATUS_ERROR_INVALID_ISA: there is no such instruction set";
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT: return "HSA_STATUS_ERROR_INVALID_CODE_OBJECT: the code cannot be loaded";
    case HSA_STATUS_ERROR_INVALID_EXECUTABLE: return "HSA_STATUS_ERROR_INVALID_EXECUTABLE: there is no such executable";
    case HSA_STATUS_ERROR_FROZEN_EXECUTABLE: return "HSA_STATUS_ERROR_FROZEN_EXECUTABLE: the executable is frozen";
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: return "HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: no symbol has that name";
    case HSA_STATUS_ERROR_EXCEPTION: return "HSA_STATUS_ERROR_EXCEPTION: a kernel has trapped or faulted";
    case HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL:
      return "HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL: there is no such symbol";
    case HSA_STATUS_ERROR_INVALID_FILE: return "HSA_STATUS_ERROR_INVALID_FILE: the file cannot be read";
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER:
      return "HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER: there is no such reader";
    case HSA_STATUS_ERROR_INVALID_MEMORY_POOL: return "HSA_STATUS_ERROR_INVALID_MEMORY_POOL: there is no such pool";
    case HSA_STATUS_ERROR_MEMORY_FAULT: return "HSA_STATUS_ERROR_MEMORY_FAULT: a kernel has left the device's memory";
    default: return nullptr;
  }
}
}  // namespace

swell_device* device() { return theDevice; }
const swell_device_info& chip() { return *swell_device_describe(theDevice); }

/// Swell's tables count a workgroup processor as RDNA's unit, and HSA half of one.
uint32_t wavesPerComputeUnit() {
  return chip().max_waves_per_simd * chip().simds_per_unit / (chip().wave_size == 32 ? 2 : 1);
}

void requireInitialised() { require(users > 0, HSA_STATUS_ERROR_NOT_INITIALIZED); }

void requireAgent(hsa_agent_t agent) {
  require(agent.handle == kCpu.handle || isGpu(agent), HSA_STATUS_ERROR_INVALID_AGENT);
}

bool report(swell_result* result) {
  const bool succeeded = swell_result_ok(result);
  if (!succeeded) std::fflush(stdout);  // the program may abort next
  std::fputs(swell_result_part(result, SWELL_MESSAGES, nullptr), stderr);
  swell_result_free(result);
  return succeeded;
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_init() {
  const std::lock_guard lock(startMutex);
  if (!theDevice && !report(swell_device_create(nullptr, SWELL_HOST_CLOCK | SWELL_UNDER_EXEC, &theDevice)))
    return HSA_STATUS_ERROR;
  ++users;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  const std::lock_guard lock(startMutex);
  return guarded([] { --users; });
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  return guarded([&] { answerSystem(attribute, Answer(value)); });
}

hsa_status_t hsa_system_extension_supported(uint16_t, uint16_t, uint16_t, bool* result) {
  return guarded([&] { answerExtension(result); });
}

hsa_status_t hsa_system_major_extension_supported(uint16_t, uint16_t, uint16_t*, bool* result) {
  return guarded([&] { answerExtension(result); });
}

hsa_status_t hsa_agent_extension_supported(uint16_t, hsa_agent_t agent, uint16_t, uint16_t, bool* result) {
  return guarded([&] {
    requireAgent(agent);
    answerExtension(result);
  });
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** text) {
  if (!text || !describe(status)) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *text = describe(status);
  return HSA_STATUS_SUCCESS;
}
