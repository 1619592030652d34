#include <algorithm>

#include "sim/dispatch.h"
#include "sim/mode.h"
#include "support/error.h"

namespace swell::sim {
namespace {
void checkArrays(const Dispatch& dispatch) {
  const ShaderSetup& shader = dispatch.packet.shader;
  const uint64_t workItems = dispatch.packet.workgroupCount() * dispatch.packet.workgroupSize();
  if (shader.vgprs.size() > dispatch.vgprs)
    fail("the launch sets {} VGPRs, but a wave has {}", shader.vgprs.size(), dispatch.vgprs);
  for (size_t index = 0; index < shader.vgprs.size(); ++index)
    if (const size_t bytes = shader.vgprs[index].size(); bytes != 4 && bytes != 4 * workItems)
      fail("v{} is given {} bytes, but needs one dword, or one for each of the {} work-items", index, bytes, workItems);
  for (const ExportBuffer& buffer : shader.exports)
    if (buffer.bytes.size() != 16 * workItems)
      fail("an export's buffer has {} bytes, but needs four dwords for each of the {} work-items", buffer.bytes.size(),
           workItems);
  if (!shader.survivors.empty() && shader.survivors.size() != workItems)
    fail("'survivors' has {} bytes, but needs one for each of the {} work-items", shader.survivors.size(), workItems);
  if (shader.finalSgprs.size() % 4 || shader.finalSgprs.size() / 4 > dispatch.target.addressableSgprs)
    fail("'final_sgprs' must hold up to {} dwords", dispatch.target.addressableSgprs);
  if (shader.finalVgprs.size() % (4 * workItems) || shader.finalVgprs.size() / (4 * workItems) > 256)
    fail("'final_vgprs' must hold a dword for each of the {} work-items, for up to 256 registers", workItems);
}

void chooseWaveSize(Dispatch& dispatch, const LoadedShader* metadata) {
  dispatch.target = dispatch.object.target;
  const unsigned asked = dispatch.packet.shader.waveSize, compiled = metadata ? metadata->waveSize : 0;
  if (asked && compiled && asked != compiled)
    fail("the launch has waves of {} lanes, but the shader is compiled for {}", asked, compiled);
  const unsigned waveSize = asked ? asked : compiled ? compiled : dispatch.target.waveSize;
  if (waveSize != 64 && (waveSize != 32 || !dispatch.target.hasWave32))
    fail("{} has no waves of {} lanes", dispatch.target.name, waveSize);
  dispatch.target = withWaveSize(dispatch.target, waveSize);
  dispatch.wavesPerWorkgroup = static_cast<uint32_t>(dispatch.packet.workgroupSize() - 1) / waveSize + 1;
}

void takeResources(Dispatch& dispatch, const LoadedShader* metadata) {
  const Packet& packet = dispatch.packet;
  const uint32_t block = packet.shader.dynamicVgprBlock;
  if (block && (!dispatch.target.hasDynamicVgprs || dispatch.target.waveSize != 32))
    fail("dynamic VGPRs need gfx12 and waves of 32 lanes");
  if (block && block != 16 && block != 32) fail("a block of dynamic VGPRs has 16 or 32 registers, not {}", block);
  // The driver sizes a wave for the whole chain of shaders, which only it knows.
  dispatch.vgprs = block ? block : 256;
  dispatch.agprs = dispatch.target.hasAgprs ? 256 : 0;
  dispatch.sgprs = 128;
  const uint64_t ldsBytes = uint64_t{metadata ? metadata->ldsBytes : 0} + packet.dynamicLdsBytes;
  if (ldsBytes > dispatch.target.maxLdsBytes)
    fail("needs {} bytes of LDS, but {} has {}", ldsBytes, dispatch.target.name, dispatch.target.maxLdsBytes);
  dispatch.ldsBytes = static_cast<uint32_t>(ldsBytes);
  const uint64_t scratchBytes = uint64_t{metadata ? metadata->scratchBytes : 0} + packet.stackBytes;
  if (scratchBytes > kMaxScratchBytes)
    fail("needs {} bytes of scratch for each lane, but the limit is {}", scratchBytes, kMaxScratchBytes);
  dispatch.scratchBytes = static_cast<uint32_t>(scratchBytes + 3) / 4 * 4;
  dispatch.mode = Mode::kKeepsAllDenormals | (dispatch.target.hasIeeeModeBit ? Mode::kDx10Clamp : 0);
}
}  // namespace

void prepareShader(Dispatch& dispatch) {
  const Packet& packet = dispatch.packet;
  const ObjectSymbol& symbol = dispatch.module.shaderNamed(packet.kernel);
  dispatch.entryAddress = static_cast<uint32_t>(symbol.address);
  dispatch.shaderEndAddress = symbol.sizeBytes ? static_cast<uint32_t>(symbol.address + symbol.sizeBytes) : 0;

  const LoadedShader* const metadata = dispatch.object.findShader(packet.kernel);
  chooseWaveSize(dispatch, metadata);
  takeResources(dispatch, metadata);
  checkArrays(dispatch);
  dispatch.userSgprs.resize((packet.arguments.size() + 3) / 4);
  std::ranges::copy(packet.arguments, reinterpret_cast<uint8_t*>(dispatch.userSgprs.data()));
  if (dispatch.userSgprs.size() > dispatch.target.addressableSgprs)
    fail("the arguments take {} SGPRs, but a wave has {}", dispatch.userSgprs.size(), dispatch.target.addressableSgprs);
}
}  // namespace swell::sim
