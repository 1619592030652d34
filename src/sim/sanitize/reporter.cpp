#include "sim/sanitize/reporter.h"

#include "sim/program.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
std::array<uint32_t, 3> coordinatesOf(uint64_t number, const std::array<uint32_t, 3>& size) {
  return {uint32_t(number % size[0]), uint32_t(number / size[0] % size[1]), uint32_t(number / size[0] / size[1])};
}

/// Clang makes an OpenCL kernel a call of its own body.
bool isBodyOfKernel(const SourceScope& callee, const SourceScope& caller) {
  return !caller.parent && (callee.name == caller.name || callee.name == "__clang_ocl_kern_imp_" + caller.name);
}
}  // namespace

Actor actorOf(const Wave& wave, unsigned lane) { return {wave.workgroup.number, wave.index, lane}; }

std::string countBytes(uint64_t bytes) { return format("{} byte{}", bytes, bytes == 1 ? "" : "s"); }

std::vector<SourcePosition> Reporter::positionsOf(uint32_t address) const {
  const LineTable& lines = dispatch_.object.lines;
  const LineRow* const row = lines.find(address);
  if (!row) return {};
  std::vector<SourcePosition> positions = {{lines.files[row->file], row->line, row->column}};
  for (uint32_t at = row->scope; at && lines.scopes[at - 1].parent; at = lines.scopes[at - 1].parent) {
    const SourceScope& call = lines.scopes[at - 1];
    if (isBodyOfKernel(call, lines.scopes[call.parent - 1])) break;
    positions.push_back({lines.files[call.file], call.line, call.column});
  }
  return positions;
}

Event Reporter::eventOf(Actor actor, uint32_t address, std::string action) const {
  const Packet& packet = dispatch_.packet;
  const std::array<uint32_t, 3> workgroup = coordinatesOf(actor.workgroup, packet.grid);
  std::array<uint32_t, 3> size = packet.block;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (workgroup[axis] >= packet.fullWorkgroups(axis)) size[axis] = packet.remainder[axis];
  return {.action = std::move(action),
          .workgroup = workgroup,
          .workItem = coordinatesOf(actor.wave * dispatch_.target.waveSize + actor.lane, size),
          .address = address,
          .instruction = program_.textAt(address),
          .positions = positionsOf(address)};
}

size_t Reporter::add(Check check, Finding finding) {
  finding.check = check;
  finding.kernel = dispatch_.packet.kernel;
  return findings_.add(std::move(finding));
}
}  // namespace swell::sim
