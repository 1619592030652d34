// The C API's modules.
#include "api/module.h"

#include "api/c_arguments.h"
#include "api/run.h"
#include "support/default_floats.h"

namespace swell {
namespace {
/// Runs each kernel that has the role, as one work-item.
void runKernelsThatAre(uint32_t swell_kernel::* role, swell_module& module, Result& result) {
  for (const swell_kernel& kernel : module.catalogue.kernels()) {
    if (!(kernel.*role)) continue;
    const swell_packet packet{
        .struct_size = sizeof packet, .kernel = kernel.name, .dimensions = 1, .work_items = {1}, .block = {1}};
    swell_outcome outcome{};
    dispatch(module, packet, nullptr, outcome, result);
  }
}

std::unique_ptr<swell_module> load(const swell_device& device, const Input& input, const char* const* flags,
                                   uint32_t options, Result& result) {
  if (options & ~uint32_t{SWELL_SKIP_CONSTRUCTORS | SWELL_WRITABLE_CONSTANTS})
    fail("a module has no option 0x{:x}", options);
  Request request = parseRequest(Command::Run, readFlags(flags), Caller::Library);
  if (!request.cpus.empty()) fail("a module is for its device's chip, so -mcpu has no place here");
  request.compiler.cpu = device.shared->targetId;
  request.cpus = {request.compiler.cpu};
  request.makesReport = device.shared->request.makesReport;
  if (device.shared->request.simulator.checks.any()) compileForSanitizer(request);
  auto module =
      std::make_unique<swell_module>(device.shared, input.name, codeToRunFrom(input, request, result), options);
  if (module->runsConstructors) runKernelsThatAre(&swell_kernel::is_constructor, *module, result);
  return module;
}

template <class Item>
const Item* itemAt(std::span<const Item> items, size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}
}  // namespace
}  // namespace swell

swell_module::swell_module(std::shared_ptr<swell::ConfiguredDevice> theDevice, std::string name, std::string theCode,
                           uint32_t options)
    : device(std::move(theDevice)),
      name(std::move(name)),
      code(std::move(theCode)),
      loaded(device->device, std::make_shared<const swell::CodeObject>(swell::readCodeObject(code)),
             options & SWELL_WRITABLE_CONSTANTS ? swell::sim::Module::Constants::Writable
                                                : swell::sim::Module::Constants::ReadOnly),
      catalogue(loaded),
      runsConstructors(!(options & SWELL_SKIP_CONSTRUCTORS)) {}

swell_result* swell_module_load(swell_device* device, const void* input, size_t size, const char* name,
                                const char* const* flags, uint32_t options, swell_module** module) {
  return swell::collectResult([&](swell::Result& result) {
    if (!module) swell::fail("the place for the module is NULL");
    *module = nullptr;
    if (!device) swell::fail("the device is NULL");
    const swell::DefaultFloats floats;
    const swell::Input given = swell::readInput(input, size, name);
    *module =
        swell::blamingFile(given.name, [&] { return swell::load(*device, given, flags, options, result); }).release();
  });
}

swell_result* swell_module_unload(swell_module* module) {
  const std::unique_ptr<swell_module> owned(module);
  return swell::collectResult([&](swell::Result& result) {
    if (module && module->runsConstructors) swell::runKernelsThatAre(&swell_kernel::is_destructor, *module, result);
  });
}

const swell_kernel* swell_module_kernel(const swell_module* module, size_t index) {
  return module ? swell::itemAt(module->catalogue.kernels(), index) : nullptr;
}

const swell_kernel* swell_module_find_kernel(const swell_module* module, const char* name) {
  return module && name ? module->catalogue.findKernel(name) : nullptr;
}

const swell_variable* swell_module_variable(const swell_module* module, size_t index) {
  return module ? swell::itemAt(module->catalogue.variables(), index) : nullptr;
}

const swell_variable* swell_module_find_variable(const swell_module* module, const char* name) {
  return module && name ? module->catalogue.findVariable(name) : nullptr;
}

swell_memory swell_module_image(const swell_module* module) {
  if (!module) return {};
  return {swell::sim::hostPointer(module->loaded.base()), module->loaded.image().size()};
}
