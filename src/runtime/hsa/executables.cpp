// Readers of code objects, the executables that they are loaded into, and the symbols of those.
#include "runtime/hsa/executables.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace swell::hsa {
namespace {
/// A kernel or a variable. Its handle counts up, like all handles here, so a stale one names nothing.
struct Symbol {
  LoadedKernel loaded;
  const swell_variable* variable = nullptr;

  std::string_view name() const { return variable ? variable->name : loaded.kernel->symbol; }
};

struct Executable {
  bool isFrozen = false;
  std::map<std::string_view, uint64_t> symbols;  ///< by name
};

struct Loader {
  std::mutex mutex;
  uint64_t nextHandle = 1;
  std::map<uint64_t, std::string> readers;
  std::map<uint64_t, Executable> executables;
  std::map<uint64_t, Symbol> symbols;
  std::map<uint64_t, LoadedKernel> kernels;  ///< by the address of their descriptors
};

template <class Item>
Item& lookUp(std::map<uint64_t, Item>& items, uint64_t handle, hsa_status_t otherwise) {
  const auto found = items.find(handle);
  require(found != items.end(), otherwise);
  return found->second;
}

/// As `guarded`, with the loader locked.
template <class Work>
hsa_status_t withLoader(Work work) {
  return guarded([&] {
    Loader& loader = lasting<Loader>();
    const std::lock_guard lock(loader.mutex);
    work(loader);
  });
}

Executable& executableOf(Loader& loader, hsa_executable_t handle) {
  return lookUp(loader.executables, handle.handle, HSA_STATUS_ERROR_INVALID_EXECUTABLE);
}

Executable& unfrozen(Loader& loader, hsa_executable_t handle) {
  Executable& executable = executableOf(loader, handle);
  require(!executable.isFrozen, HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
  return executable;
}

void addReader(Loader& loader, std::string code, hsa_code_object_reader_t* reader) {
  require(reader && !code.empty());
  reader->handle = loader.nextHandle++;
  loader.readers[reader->handle] = std::move(code);
}

std::string readWhole(int file) {
  struct stat status{};
  require(::fstat(file, &status) == 0 && status.st_size > 0, HSA_STATUS_ERROR_INVALID_FILE);
  std::string bytes(static_cast<size_t>(status.st_size), '\0');
  require(::pread(file, bytes.data(), bytes.size(), 0) == status.st_size, HSA_STATUS_ERROR_INVALID_FILE);
  return bytes;
}

/// Messages name the program, since its code objects have no names. It dispatches their constructors itself.
std::shared_ptr<swell_module> load(const std::string& code) {
  require(code.starts_with("\177ELF"), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  swell_module* module = nullptr;
  swell_result* const result = swell_module_load(device(), code.data(), code.size(), program_invocation_short_name,
                                                 nullptr, SWELL_SKIP_CONSTRUCTORS | SWELL_WRITABLE_CONSTANTS, &module);
  require(report(result), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  return {module, [](swell_module* unused) { report(swell_module_unload(unused)); }};
}

void addSymbols(Loader& loader, Executable& executable, const std::shared_ptr<swell_module>& module) {
  const auto add = [&](const Symbol& symbol) {
    if (!executable.symbols.emplace(symbol.name(), loader.nextHandle).second) return;
    loader.symbols[loader.nextHandle++] = symbol;
    if (!symbol.variable) loader.kernels[symbol.loaded.kernel->descriptor_address] = symbol.loaded;
  };
  for (size_t index = 0; const swell_kernel* const kernel = swell_module_kernel(module.get(), index); ++index)
    add({.loaded = {module, kernel}});
  for (size_t index = 0; const swell_variable* const variable = swell_module_variable(module.get(), index); ++index)
    add({.loaded = {module}, .variable = variable});
}

void answerKernel(const swell_kernel& kernel, hsa_executable_symbol_info_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return answer.set<uint64_t>(kernel.descriptor_address);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE: return answer.set<uint32_t>(kernel.argument_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
      return answer.set<uint32_t>(std::max(kernel.argument_alignment, 16U));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE: return answer.set<uint32_t>(kernel.lds_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE: return answer.set<uint32_t>(kernel.scratch_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: return answer.set<bool>(kernel.has_dynamic_stack);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

void answerVariable(const swell_variable& variable, hsa_executable_symbol_info_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: return answer.set<uint64_t>(addressOf(variable.data));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer.set<uint32_t>(static_cast<uint32_t>(variable.size));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return answer.set<bool>(variable.is_constant);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION: return answer.set<uint32_t>(HSA_VARIABLE_ALLOCATION_AGENT);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT:
      return answer.set<uint32_t>(variable.is_constant ? HSA_VARIABLE_SEGMENT_READONLY : HSA_VARIABLE_SEGMENT_GLOBAL);
    default: refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

void answerSymbol(const Symbol& symbol, hsa_executable_symbol_info_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer.set<hsa_symbol_kind_t>(symbol.variable ? HSA_SYMBOL_KIND_VARIABLE : HSA_SYMBOL_KIND_KERNEL);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
      return answer.set<uint32_t>(static_cast<uint32_t>(symbol.name().size()));
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: return answer.setText(symbol.name(), symbol.name().size());
    case HSA_EXECUTABLE_SYMBOL_INFO_AGENT: return answer.set<hsa_agent_t>(kGpu);
    case HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION: return answer.set<bool>(true);
    default:
      if (symbol.variable) return answerVariable(*symbol.variable, attribute, answer);
      return answerKernel(*symbol.loaded.kernel, attribute, answer);
  }
}

/// The callbacks ask about the symbols, so the loader is not locked while they run.
template <class Visit>
hsa_status_t forEachSymbol(hsa_executable_t executable, Visit visit) {
  return guarded([&] {
    std::vector<hsa_executable_symbol_t> symbols;
    continueIf(withLoader([&](Loader& loader) {
      for (const auto& entry : executableOf(loader, executable).symbols) symbols.push_back({entry.second});
    }));
    for (const hsa_executable_symbol_t symbol : symbols) continueIf(visit(symbol));
  });
}
}  // namespace

LoadedKernel kernelAt(uint64_t descriptorAddress) {
  Loader& loader = lasting<Loader>();
  const std::lock_guard lock(loader.mutex);
  return lookUp(loader.kernels, descriptorAddress, HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}
}  // namespace swell::hsa

using namespace swell::hsa;

hsa_status_t hsa_code_object_reader_create_from_memory(const void* code, size_t size,
                                                       hsa_code_object_reader_t* reader) {
  return withLoader([&](Loader& loader) {
    require(code);
    addReader(loader, {static_cast<const char*>(code), size}, reader);
  });
}

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file, hsa_code_object_reader_t* reader) {
  return withLoader([&](Loader& loader) { addReader(loader, readWhole(file), reader); });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  return withLoader([&](Loader& loader) {
    require(loader.readers.erase(reader.handle), HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER);
  });
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t, const char*,
                                       hsa_executable_t* executable) {
  return withLoader([&](Loader& loader) {
    require(executable);
    executable->handle = loader.nextHandle++;
    loader.executables[executable->handle];
  });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char*,
                                                   hsa_loaded_code_object_t* loaded) {
  return withLoader([&](Loader& loader) {
    Executable& executable = unfrozen(loader, handle);
    require(isGpu(agent), HSA_STATUS_ERROR_INVALID_AGENT);
    addSymbols(loader, executable,
               load(lookUp(loader.readers, reader.handle, HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER)));
    if (loaded) loaded->handle = loader.nextHandle++;
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char*) {
  return withLoader([&](Loader& loader) { unfrozen(loader, executable).isFrozen = true; });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  return withLoader([&](Loader& loader) {
    for (const auto& entry : executableOf(loader, executable).symbols) {
      const auto symbol = loader.symbols.extract(entry.second);
      if (const swell_kernel* const kernel = symbol.mapped().loaded.kernel)
        loader.kernels.erase(kernel->descriptor_address);
    }
    loader.executables.erase(executable.handle);
  });
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* name, const hsa_agent_t*,
                                               hsa_executable_symbol_t* symbol) {
  return withLoader([&](Loader& loader) {
    require(name && symbol);
    const auto& symbols = executableOf(loader, executable).symbols;
    const auto found = symbols.find(name);
    require(found != symbols.end(), HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
    symbol->handle = found->second;
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute,
                                            void* value) {
  return withLoader([&](Loader& loader) {
    answerSymbol(lookUp(loader.symbols, symbol.handle, HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL), attribute,
                 Answer(value));
  });
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void*),
                                            void* data) {
  if (!callback) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return forEachSymbol(executable, [&](hsa_executable_symbol_t symbol) { return callback(executable, symbol, data); });
}

hsa_status_t hsa_executable_iterate_agent_symbols(hsa_executable_t executable, hsa_agent_t agent,
                                                  hsa_status_t (*callback)(hsa_executable_t, hsa_agent_t,
                                                                           hsa_executable_symbol_t, void*),
                                                  void* data) {
  if (!callback) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  if (!isGpu(agent)) return HSA_STATUS_ERROR_INVALID_AGENT;
  return forEachSymbol(executable,
                       [&](hsa_executable_symbol_t symbol) { return callback(executable, agent, symbol, data); });
}
