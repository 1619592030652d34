#include <algorithm>
#include <cstring>

#include "isa/buffer_descriptor.h"
#include "sim/dispatch.h"
#include "sim/mode.h"
#include "support/error.h"

namespace swell::sim {
namespace {
constexpr uint32_t kMaxStackBytes = 256 * 1024;

void appendArgument(Dispatch& dispatch, const Argument& argument, size_t index) {
  std::vector<uint32_t>& sgprs = dispatch.userSgprs;
  const auto addPair = [&](uint64_t value) { sgprs.insert(sgprs.end(), {uint32_t(value), uint32_t(value >> 32)}); };
  switch (argument.kind) {
    case Argument::Kind::Null: return addPair(0);
    case Argument::Kind::Function: return addPair(dispatch.addressOf(argument.symbol));
    case Argument::Kind::Local: fail("argument {} is a local pointer, which a shader cannot take", index);
    case Argument::Kind::Value:
      for (size_t offset = 0; offset < argument.bytes.size(); offset += 4)
        std::memcpy(&sgprs.emplace_back(), &argument.bytes[offset],
                    std::min<size_t>(4, argument.bytes.size() - offset));
      return;
    case Argument::Kind::Buffer:
    case Argument::Kind::BufferDescriptor:
      addPair(dispatch.memory.mapBuffer(argument.bytes, format("the buffer of argument {}", index)));
      if (argument.kind == Argument::Kind::Buffer) return;
      sgprs.push_back(static_cast<uint32_t>(std::min<size_t>(argument.bytes.size(), UINT32_MAX)));
      sgprs.push_back(rawBufferFlags(dispatch.target));
  }
}

void checkArrays(const Dispatch& dispatch) {
  const ShaderSetup& shader = dispatch.launch.shader;
  const uint64_t workItems = dispatch.launch.workgroupCount() * dispatch.launch.workgroupSize();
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
  const unsigned asked = dispatch.launch.shader.waveSize, compiled = metadata ? metadata->waveSize : 0;
  if (asked && compiled && asked != compiled)
    fail("the launch has waves of {} lanes, but the shader is compiled for {}", asked, compiled);
  const unsigned waveSize = asked ? asked : compiled ? compiled : dispatch.target.waveSize;
  if (waveSize != 64 && (waveSize != 32 || !dispatch.target.hasWave32))
    fail("{} has no waves of {} lanes", dispatch.target.name, waveSize);
  dispatch.target = withWaveSize(dispatch.target, waveSize);
  dispatch.wavesPerWorkgroup = static_cast<uint32_t>(dispatch.launch.workgroupSize() - 1) / waveSize + 1;
}

void takeResources(Dispatch& dispatch, const LoadedShader* metadata) {
  const Launch& launch = dispatch.launch;
  const uint32_t block = launch.shader.dynamicVgprBlock;
  if (block && (!dispatch.target.hasDynamicVgprs || dispatch.target.waveSize != 32))
    fail("dynamic VGPRs need gfx12 and waves of 32 lanes");
  if (block && block != 16 && block != 32) fail("a block of dynamic VGPRs has 16 or 32 registers, not {}", block);
  // The driver sizes a wave for the whole chain of shaders, which only it knows.
  dispatch.vgprs = block ? block : 256;
  dispatch.agprs = dispatch.target.hasAgprs ? 256 : 0;
  dispatch.sgprs = 128;
  const uint64_t ldsBytes = uint64_t{metadata ? metadata->ldsBytes : 0} + launch.dynamicLdsBytes;
  if (ldsBytes > dispatch.target.maxLdsBytes)
    fail("needs {} bytes of LDS, but {} has {}", ldsBytes, dispatch.target.name, dispatch.target.maxLdsBytes);
  dispatch.ldsBytes = static_cast<uint32_t>(ldsBytes);
  const uint64_t scratchBytes = uint64_t{metadata ? metadata->scratchBytes : 0} + launch.stackBytes;
  if (scratchBytes > kMaxStackBytes)
    fail("needs {} bytes of scratch for each lane, but the limit is {}", scratchBytes, kMaxStackBytes);
  dispatch.scratchBytes = static_cast<uint32_t>(scratchBytes + 3) / 4 * 4;
  dispatch.mode = Mode::kKeepsAllDenormals | (dispatch.target.hasIeeeModeBit ? Mode::kDx10Clamp : 0);
}
}  // namespace

void prepareShader(Dispatch& dispatch) {
  const Launch& launch = dispatch.launch;
  const ObjectSymbol* const symbol = dispatch.object.findSymbol(launch.kernel);
  if (dispatch.object.findKernel(launch.kernel)) fail("this is a kernel, so name it with the key 'kernel'");
  if (!symbol || !symbol->isDefined)
    fail("the code object has no such shader{}", suggestEntryPoint(dispatch.object, launch));
  dispatch.entryAddress = static_cast<uint32_t>(symbol->address);
  dispatch.shaderEndAddress = symbol->sizeBytes ? static_cast<uint32_t>(symbol->address + symbol->sizeBytes) : 0;

  const LoadedShader* const metadata = dispatch.object.findShader(launch.kernel);
  chooseWaveSize(dispatch, metadata);
  takeResources(dispatch, metadata);
  checkArrays(dispatch);
  for (size_t index = 0; index < launch.arguments.size(); ++index)
    appendArgument(dispatch, launch.arguments[index], index);
  if (dispatch.userSgprs.size() > dispatch.target.addressableSgprs)
    fail("the arguments take {} SGPRs, but a wave has {}", dispatch.userSgprs.size(), dispatch.target.addressableSgprs);
}
}  // namespace swell::sim
