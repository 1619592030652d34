#include "sim/workgroup.h"

#include <algorithm>
#include <cstring>

#include "sim/engine.h"

namespace swell::sim {
namespace {
template <class T>
void fillWithGarbage(std::span<T> items, uint64_t seed) {
  sim::fillWithGarbage({reinterpret_cast<uint8_t*>(items.data()), items.size_bytes()}, seed);
}

void setSystemSgprs(Wave& wave) {
  const Dispatch& dispatch = wave.engine.dispatch;
  const KernelDescriptor& descriptor = dispatch.kernel->descriptor;
  const std::array<uint32_t, 3>& id = wave.workgroup.id;
  uint32_t* next = &wave.scalars[descriptor.userSgprs];
  if (descriptor.workgroupIdX) *next++ = id[0];
  if (descriptor.workgroupIdY) *next++ = id[1];
  if (descriptor.workgroupIdZ) *next++ = id[2];
  if (descriptor.workgroupInfo)
    *next++ = uint32_t{wave.index == 0} << 31 | wave.index << 20 | wave.workgroup.startedWaves;
  if (descriptor.enablesScratch && !wave.target.hasArchitectedScratch) *next = dispatch.scratchOffsetOf(wave.index);
}

void setArchitectedIds(Wave& wave) {
  const LoadedKernel* const kernel = wave.engine.dispatch.kernel;
  const std::array<uint32_t, 3>& id = wave.workgroup.id;
  // Z comes with Y, whether or not the descriptor asks for it.
  const bool hasEither = !kernel || kernel->descriptor.workgroupIdY || kernel->descriptor.workgroupIdZ;
  if (hasEither) wave.scalar(Reg::Ttmp0 + 7) = id[2] << 16 | id[1];
  wave.scalar(Reg::Ttmp0 + 8) = wave.index << 25;
  wave.scalar(Reg::Ttmp0 + 9) = id[0];
}

void setWorkItemIds(Wave& wave) {
  const Dispatch& dispatch = wave.engine.dispatch;
  const std::array<uint32_t, 3>& block = wave.workgroup.size;
  const unsigned axes = std::min(dispatch.kernel->descriptor.workItemIds + 1, 3);
  const unsigned first = wave.index * wave.laneCount;
  uint32_t id[3] = {first % block[0], first / block[0] % block[1], first / block[0] / block[1]};
  for (const unsigned lane : LanesOf(wave.exec())) {
    if (wave.target.hasPackedWorkItemIds) {
      wave.row(vgpr(0))[lane] = static_cast<uint32_t>((id[0] | id[1] << 10 | id[2] << 20) & lowBits(10 * axes));
    } else {
      for (unsigned axis = 0; axis < axes; ++axis) wave.row(vgpr(axis))[lane] = id[axis];
    }
    for (unsigned axis = 0; ++id[axis] == block[axis] && axis < 2; ++axis) id[axis] = 0;
  }
}

void setShaderVgprs(Wave& wave) {
  const ShaderSetup& shader = wave.engine.dispatch.packet.shader;
  for (unsigned index = 0; index < shader.vgprs.size(); ++index) {
    const std::span<const uint8_t> bytes = shader.vgprs[index];
    uint64_t workItem = 0;
    for (unsigned lane = 0; wave.findWorkItem(lane, workItem); ++lane)
      std::memcpy(&wave.row(vgpr(index))[lane], &bytes[bytes.size() > 4 ? 4 * workItem : 0], 4);
  }
  wave.setMask(Reg::Exec, wave.exec() & shader.exec);
}

void saveFinalRegisters(const Wave& wave) {
  const Packet& packet = wave.engine.dispatch.packet;
  const ShaderSetup& shader = packet.shader;
  if (!shader.finalSgprs.empty() && wave.workgroup.number + 1 == packet.workgroupCount() &&
      wave.index + 1 == wave.workgroup.waves.size())
    std::memcpy(shader.finalSgprs.data(), wave.scalars, shader.finalSgprs.size());
  const uint64_t workItems = packet.workgroupCount() * packet.workgroupSize();
  for (unsigned index = 0; index < shader.finalVgprs.size() / 4 / workItems; ++index) {
    uint64_t workItem = 0;
    for (unsigned lane = 0; wave.findWorkItem(lane, workItem); ++lane)
      std::memcpy(&shader.finalVgprs[4 * (index * workItems + workItem)], &wave.row(vgpr(index))[lane], 4);
  }
}

void startWave(Wave& wave) {
  const Dispatch& dispatch = wave.engine.dispatch;
  const uint64_t seed = scramble(wave.workgroup.number * 64 + wave.index);
  fillWithGarbage(std::span<uint32_t>(wave.scalars, number(Reg::FlatScratchHi) + 1), seed);
  fillWithGarbage(std::span(wave.vectors).first(dispatch.kernel ? dispatch.vgprs : 256), seed + 1);
  fillWithGarbage(std::span(wave.vectors).last(dispatch.agprs), seed + 2);
  wave.scratch.reset(wave.laneCount, dispatch.scratchBytes, seed + 3);
  wave.setScc(seed & 1);

  wave.state = Wave::State::Running;
  wave.hasSignalledBarrier = wave.hasBarrierCompleted = wave.hasFinalExport = false;
  wave.pc = wave.lastAddress = dispatch.entryAddress;
  wave.epilogAddress = dispatch.shaderEndAddress;
  wave.mode = {dispatch.mode};
  wave.trapStatus = 0;
  wave.vgprLimit = dispatch.vgprs;
  wave.clock = 0;
  wave.waits.reset();
  wave.hazards.reset();

  const unsigned workItemsLeft = wave.workgroup.workItems() - wave.index * wave.laneCount;
  wave.setScalars(Reg::Exec, 2, lowBits(workItemsLeft) & wave.allLanes);
  std::ranges::copy(dispatch.userSgprs, wave.scalars);
  if (wave.target.hasArchitectedWorkgroupIds) setArchitectedIds(wave);
  if (!dispatch.kernel) return setShaderVgprs(wave);
  if (!wave.target.hasArchitectedWorkgroupIds) setSystemSgprs(wave);
  setWorkItemIds(wave);
}
}  // namespace

void Scratch::reset(unsigned lanes, uint32_t bytesPerLane, uint64_t seed) {
  lanes_ = lanes;
  bytesPerLane_ = bytesPerLane;
  filledBytes_ = 0;
  seed_ = seed;
}

bool Scratch::fillFor(uint64_t offset, unsigned bytes) {
  if (offset > bytesPerLane_ || bytes > bytesPerLane_ - offset) return false;
  if (!bytes_) bytes_ = std::make_unique_for_overwrite<uint8_t[]>(size_t{lanes_} * bytesPerLane_);
  const uint32_t filled = std::min(std::bit_ceil(static_cast<uint32_t>(offset) + bytes + 63), bytesPerLane_);
  for (size_t lane = 0; lane < lanes_; ++lane)
    sim::fillWithGarbage({&bytes_[lane * bytesPerLane_ + filledBytes_], filled - filledBytes_}, seed_ + lane + filled);
  filledBytes_ = filled;
  return true;
}

Wave::Wave(Engine& engine, Workgroup& workgroup, unsigned index)
    : engine(engine),
      workgroup(workgroup),
      target(engine.dispatch.target),
      index(index),
      laneCount(target.waveSize),
      allLanes(lowBits(laneCount)),
      vectors(engine.dispatch.agprs || !engine.dispatch.kernel ? 256 + engine.dispatch.agprs : engine.dispatch.vgprs),
      waits(target),
      hazards(target) {}

bool Wave::findWorkItem(unsigned lane, uint64_t& workItem) const {
  const uint64_t size = engine.dispatch.packet.workgroupSize(), inWorkgroup = index * laneCount + lane;
  workItem = workgroup.number * size + inWorkgroup;
  return lane < laneCount && inWorkgroup < size;
}

Workgroup::Workgroup(Engine& engine) : engine(engine), lds(engine.dispatch.ldsBytes) {
  waves.reserve(engine.dispatch.wavesPerWorkgroup);
  for (unsigned index = 0; index < engine.dispatch.wavesPerWorkgroup; ++index) waves.emplace_back(engine, *this, index);
}

void Workgroup::start(uint64_t newNumber) {
  const Packet& packet = engine.dispatch.packet;
  const std::array<uint32_t, 3>& grid = packet.grid;
  number = newNumber;
  id = {uint32_t(number % grid[0]), uint32_t(number / grid[0] % grid[1]), uint32_t(number / grid[0] / grid[1])};
  for (unsigned axis = 0; axis < 3; ++axis)
    size[axis] = id[axis] < packet.fullWorkgroups(axis) ? packet.block[axis] : packet.remainder[axis];
  liveWaves = startedWaves = (workItems() - 1) / engine.dispatch.target.waveSize + 1;
  sim::fillWithGarbage(lds, ~number);
  mayHaveLoadsToLds = false;
  tapes.assign(engine.options.modelsTime ? waves.size() : 0, {});
  for (Wave& wave : waves) {
    wave.state = Wave::State::Ended;
    wave.hasSignalledBarrier = false;
    if (wave.index < startedWaves) startWave(wave);
    wave.tape = tapes.empty() ? nullptr : &tapes[wave.index];
  }
}

void Workgroup::settleBarrier() {
  for (const Wave& wave : waves)
    if (wave.state != Wave::State::Ended && !wave.hasSignalledBarrier) return;
  for (Wave& wave : waves) {
    wave.hasSignalledBarrier = false;
    wave.hasBarrierCompleted = wave.state != Wave::State::AtBarrier;
    if (wave.state == Wave::State::AtBarrier) wave.state = Wave::State::Running;
  }
}

void Workgroup::endWave(Wave& wave) {
  if (!engine.dispatch.kernel) saveFinalRegisters(wave);
  wave.state = Wave::State::Ended;
  --liveWaves;
  settleBarrier();
}
}  // namespace swell::sim
