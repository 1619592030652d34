#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/checks/hazards.h"
#include "sim/checks/waits.h"
#include "sim/fault.h"
#include "sim/mode.h"
#include "sim/step.h"
#include "sim/timing/tape.h"

namespace swell::sim {
struct Engine;
struct Workgroup;

constexpr unsigned kMaxLanes = 64;

/// A dword for each lane.
struct alignas(64) Row {
  uint32_t lanes[kMaxLanes];
  uint32_t& operator[](unsigned lane) { return lanes[lane]; }
  const uint32_t& operator[](unsigned lane) const { return lanes[lane]; }
};

/// The lanes of a mask, from the lowest: `for (const unsigned lane : LanesOf(mask))`.
class LanesOf {
 public:
  explicit LanesOf(uint64_t mask) : rest_(mask) {}
  LanesOf begin() const { return *this; }
  LanesOf end() const { return LanesOf(0); }
  unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(rest_)); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const LanesOf&) const = default;

 private:
  uint64_t rest_;
};

constexpr uint64_t laneBit(unsigned lane) { return uint64_t{1} << lane; }
constexpr uint64_t lowBits(unsigned count) { return count >= 64 ? ~uint64_t{0} : laneBit(count) - 1; }

/// The private memory of a wave's lanes, one after another. A stack is mostly unused, so garbage goes in on demand.
class Scratch {
 public:
  void reset(unsigned lanes, uint32_t bytesPerLane, uint64_t seed);
  uint32_t bytesPerLane() const { return bytesPerLane_; }
  /// Null until a lane has used it.
  const uint8_t* data() const { return bytes_.get(); }
  /// Null if the access is out of bounds.
  uint8_t* find(unsigned lane, uint64_t offset, unsigned bytes) {
    if ((offset >= filledBytes_ || bytes > filledBytes_ - offset) && !fillFor(offset, bytes)) return nullptr;
    return bytes_.get() + size_t{lane} * bytesPerLane_ + offset;
  }

 private:
  bool fillFor(uint64_t offset, unsigned bytes);

  std::unique_ptr<uint8_t[]> bytes_;
  unsigned lanes_ = 0;
  uint32_t bytesPerLane_ = 0, filledBytes_ = 0;
  uint64_t seed_ = 0;
};

struct Wave {
  enum class State : uint8_t { Running, AtBarrier, AtGws, Ended };

  Wave(Engine& engine, Workgroup& workgroup, unsigned index);

  Engine& engine;
  Workgroup& workgroup;
  const Target& target;
  const unsigned index;  ///< in its workgroup
  const unsigned laneCount;
  const uint64_t allLanes;

  State state = State::Running;
  bool yields = false;  ///< it asks for the other waves to have their turn
  bool hasSignalledBarrier = false, hasBarrierCompleted = false;
  bool hasFinalExport = false;
  uint32_t pc = 0;             ///< of the next instruction, in the code object
  uint32_t lastAddress = 0;    ///< of the instruction that is running, or ran last
  uint32_t epilogAddress = 0;  ///< where a shader ends by running out of code; 0 while it is in another function
  Mode mode;
  uint32_t trapStatus = 0;
  uint32_t vgprLimit = 0;
  uint64_t clock = 0;  ///< instructions so far

  uint32_t scalars[256] = {};  ///< by the number of their Reg
  std::vector<Row> vectors;    ///< VGPRs from 0, accumulator registers from 256
  Scratch scratch;
  Waits waits;
  Hazards hazards;
  Tape* tape = nullptr;  ///< set if time is modelled

  uint32_t& scalar(Reg reg) { return scalars[number(reg)]; }
  uint32_t scalar(Reg reg) const { return scalars[number(reg)]; }
  uint64_t scalarPair(Reg reg) const { return scalar(reg) | uint64_t{scalar(reg + 1)} << 32; }
  Row& row(Reg reg) { return vectors.data()[number(reg) - number(vgpr(0))]; }
  const Row& row(Reg reg) const { return vectors.data()[number(reg) - number(vgpr(0))]; }

  uint64_t mask(Reg reg) const { return scalarPair(reg) & allLanes; }
  uint64_t exec() const { return mask(Reg::Exec); }
  void setMask(Reg reg, uint64_t lanes) { setScalars(reg, laneCount / 32, lanes); }
  void setScalars(Reg reg, unsigned dwords, uint64_t value) {
    scalar(reg) = static_cast<uint32_t>(value);
    if (dwords > 1) scalar(reg + 1) = static_cast<uint32_t>(value >> 32);
  }
  bool scc() const { return scalar(Reg::Scc); }
  void setScc(bool value) { scalar(Reg::Scc) = value; }

  /// Of a constant, or of one or two scalar registers. An operand that is off reads as 0.
  uint64_t scalarValue(const MachineOperand& operand) const {
    if (operand.kind != MachineOperand::Kind::Register) return operand.constant;
    return operand.dwords > 1 ? scalarPair(operand.reg) : scalar(operand.reg);
  }
  /// The same for any operand, in one lane.
  uint64_t laneValue(const MachineOperand& operand, unsigned lane) const {
    if (!isVector(operand)) return scalarValue(operand);
    return row(operand.reg)[lane] | (operand.dwords > 1 ? uint64_t{row(operand.reg + 1)[lane]} << 32 : 0);
  }
  static bool isVector(const MachineOperand& operand) {
    return operand.kind == MachineOperand::Kind::Register && !isScalar(operand.reg);
  }
  /// Lane 0 if none is active.
  unsigned firstActiveLane() const { return exec() ? *LanesOf(exec()) : 0; }
  /// The number of a lane's work-item in the whole launch, if the workgroup has one for it.
  bool findWorkItem(unsigned lane, uint64_t& workItem) const;
};
}  // namespace swell::sim
