#include <cstring>

#include "sim/engine.h"
#include "sim/semantics/handlers.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
/// A compressed export has two registers, each enabled by two bits.
void writeChannels(const Wave& wave, const MachineInst& inst, std::span<uint8_t> bytes) {
  const ExportControl control = inst.mods.exp;
  for (unsigned channel = 0; channel < (control.compressed ? 2 : 4); ++channel) {
    const unsigned place = control.compressed ? 2 * channel : channel;
    if (!(control.enable >> place & 1) || !Wave::isVector(inst.sources[place])) continue;
    uint64_t workItem = 0;
    for (const unsigned lane : LanesOf(wave.exec()))
      if (wave.findWorkItem(lane, workItem))
        std::memcpy(&bytes[16 * workItem + 4 * channel], &wave.row(inst.sources[place].reg)[lane], 4);
  }
}
}  // namespace

void runExport(Wave& wave, const Step& step) {
  const Packet& packet = wave.engine.dispatch.packet;
  if (!packet.isShader) fault("exports from a kernel, which has nowhere to export to");
  const ShaderSetup& shader = packet.shader;
  const ExportControl control = step.inst.mods.exp;
  if (shader.isPixelShader && wave.hasFinalExport) fault("exports after the pixel shader's export with 'done'");
  for (const ExportBuffer& buffer : shader.exports)
    if (buffer.target == control.target) writeChannels(wave, step.inst, buffer.bytes);
  wave.hasFinalExport |= control.done;
  uint64_t workItem = 0;
  if (control.done && !shader.survivors.empty())
    for (unsigned lane = 0; wave.findWorkItem(lane, workItem); ++lane)
      shader.survivors[workItem] = wave.exec() >> lane & 1;
  wave.waits.issue(Counter::Export, Stream::Export, step, true);
}
}  // namespace swell::sim
