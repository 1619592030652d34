// The C API's dispatches.
#include "api/c_arguments.h"
#include "api/findings.h"
#include "api/module.h"
#include "api/relay.h"
#include "launch/statistics_file.h"
#include "report/report.h"
#include "support/demangle.h"

namespace swell {
namespace {
/// AMD's runtime copies memory with these, and a copy of what is uninitialised stays so without any help.
constexpr std::string_view kPrefixOfRuntimesKernels = "__amd_rocclr_";

sim::Packet convertPacket(const swell_packet& given) {
  if (!given.kernel) fail("the packet names no kernel");
  if (given.options & ~uint32_t{SWELL_MODEL_TIME | SWELL_MAKE_REPORT | SWELL_RUN_SAMPLE})
    fail("a packet has no option 0x{:x}", given.options);
  if (given.dimensions < 1 || given.dimensions > 3)
    fail("a launch has one to three dimensions, not {}", given.dimensions);
  if (!given.arguments && given.argument_bytes) fail("the arguments are NULL, but have {} bytes", given.argument_bytes);
  const auto* const arguments = static_cast<const uint8_t*>(given.arguments);
  sim::Packet packet{.kernel = given.kernel,
                     .dimensions = static_cast<uint8_t>(given.dimensions),
                     .dynamicLdsBytes = given.lds_bytes,
                     .arguments = {arguments, arguments + given.argument_bytes},
                     .records = {given.kernarg_address, given.packet_address, given.queue_address, given.dispatch_id}};
  for (unsigned axis = 0; axis < given.dimensions; ++axis) {
    const uint32_t block = given.block[axis], workItems = given.work_items[axis];
    if (!block || !workItems) fail("the grid and the block must be at least 1 in each dimension");
    packet.block[axis] = block;
    packet.grid[axis] = (workItems - 1) / block + 1;
    packet.remainder[axis] = workItems % block;
    packet.offset[axis] = given.offset[axis];
  }
  if (given.stack_bytes) packet.stackBytes = given.stack_bytes;
  if (given.max_resident_waves) packet.maxResidentWaves = given.max_resident_waves;
  return packet;
}

uint32_t statusOf(sim::KernelFault::Kind kind) {
  switch (kind) {
    case sim::KernelFault::Kind::Memory: return SWELL_MEMORY_FAULT;
    case sim::KernelFault::Kind::Trap: return SWELL_TRAP;
    case sim::KernelFault::Kind::Hang: return SWELL_HANG;
    case sim::KernelFault::Kind::Other: break;
  }
  return SWELL_OTHER_FAULT;
}

/// Under `swell exec`, the program goes on as if nothing were amiss, and the findings are told when it has ended.
void reportFindings(const swell_module& module, const sim::Options& options, Result& result) {
  if (!options.checks.any()) return;
  std::optional<sim::JournalWriter>& journal = module.device->journal;
  if (!journal) return addFindings(*options.findings, module.name, result);
  for (const sim::Finding& finding : options.findings->all()) journal->addFinding(finding);
}

sim::Statistics simulate(swell_module& module, const sim::Packet& packet, const sim::Options& options,
                         swell_outcome& outcome, Result& result) {
  ConfiguredDevice& device = *module.device;
  outcome.start_time = outcome.end_time = device.device.now();
  try {
    sim::Statistics statistics = sim::simulate(module.loaded, packet, options);
    outcome.status = SWELL_COMPLETED;
    outcome.end_time = device.device.now();
    outcome.instructions = statistics.instructions;
    outcome.waves = statistics.waves;
    outcome.cycles = statistics.cycles.value_or(0);
    reportFindings(module, options, result);
    return statistics;
  } catch (sim::KernelFault& fault) {
    if (const std::string name = demangled(packet.kernel); name != packet.kernel)
      fault.notes.push_back(format("the kernel is {}", name));
    outcome.status = statusOf(fault.kind);
    outcome.code_address = fault.codeAddress;
    outcome.memory_address = fault.memoryAddress;
    std::ranges::copy(fault.workgroup, outcome.workgroup);
    std::ranges::copy(fault.workItem, outcome.work_item);
    reportFindings(module, options, result);
    if (device.journal) device.journal->addFault();
    throw;
  }
}

void dispatchPacket(swell_module& module, const swell_packet& given, Relay& relay, swell_outcome& outcome,
                    Result& result) {
  ConfiguredDevice& device = *module.device;
  const Request& request = device.request;
  const sim::Packet packet = convertPacket(given);
  const bool makesOwnReport = given.options & SWELL_MAKE_REPORT || (request.makesReport && !device.journal);
  sim::Options options = request.simulator;
  options.observer = &relay;
  sim::Findings findings;
  options.findings = &findings;
  if (packet.kernel.starts_with(kPrefixOfRuntimesKernels)) options.checks = {};
  options.profiles |= makesOwnReport || request.makesReport;
  options.runsSample |= (given.options & SWELL_RUN_SAMPLE) != 0;
  options.modelsTime |= makesOwnReport || request.makesReport || options.runsSample || given.options & SWELL_MODEL_TIME;

  sim::LaunchRecord launch{packet.kernel, packet.grid, packet.block,
                           simulate(module, packet, options, outcome, result)};
  if (device.journal && (request.simulator.modelsTime || request.makesReport))
    device.journal->addLaunch(launch, request.makesReport ? std::string_view(module.code) : "");
  if (makesOwnReport) {
    const report::ProfiledCode code{module.code, {&launch, 1}, findings.all()};
    result.parts[SWELL_REPORT] = report::renderReport({&code, 1}, module.name, report::readSourceFile);
  }
  if (!request.simulator.profiles) launch.statistics.profile.clear();
  result.parts[SWELL_OUTPUT] = sim::toJson(std::span<const sim::Statistics>(&launch.statistics, 1));
}
}  // namespace

void dispatch(swell_module& module, const swell_packet& packet, const swell_listener* listener, swell_outcome& outcome,
              Result& result) {
  Relay relay(listener, result);
  blamingFile(module.name, [&] { dispatchPacket(module, packet, relay, outcome, result); });
}
}  // namespace swell

swell_result* swell_dispatch(swell_module* module, const swell_packet* packet, const swell_listener* listener,
                             swell_outcome* outcome) {
  swell_outcome whole{.struct_size = outcome ? outcome->struct_size : 0, .status = SWELL_REFUSED};
  swell_result* const made = swell::collectResult([&](swell::Result& result) {
    if (!module || !packet) swell::fail("the {} is NULL", module ? "packet" : "module");
    if (outcome && outcome->struct_size < offsetof(swell_outcome, work_item) + sizeof outcome->work_item)
      swell::fail("set struct_size of the swell_outcome to sizeof(swell_outcome)");
    const size_t firstSize = offsetof(swell_packet, max_resident_waves) + sizeof packet->max_resident_waves;
    swell::dispatch(*module, swell::readVersioned(*packet, "swell_packet", firstSize), listener, whole, result);
  });
  if (outcome) std::memcpy(outcome, &whole, std::min(whole.struct_size, sizeof whole));
  return made;
}
