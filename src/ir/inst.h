#pragma once

#include <cstdint>
#include <span>

#include "ir/operand.h"
#include "support/error.h"

namespace swell {
// Four families of opcodes share one range of numbers. Each is declared apart, so that a pass includes only its own.
enum class Op : uint16_t;       // isa/opcodes.h: hardware instructions
enum class Pseudo : uint16_t;   // ir/pseudo.h: lowered before encoding
enum class Generic : uint16_t;  // ir/generic.h: before selection
enum class R600Op : uint16_t;   // r600/
constexpr uint16_t kFirstPseudo = 0x4000, kFirstGeneric = 0x5000, kFirstR600Op = 0x6000;

struct Opcode {
  uint16_t number = 0;
  constexpr Opcode() = default;
  constexpr Opcode(Op op) : number(uint16_t(op)) {}
  constexpr Opcode(Pseudo op) : number(uint16_t(op)) {}
  constexpr Opcode(Generic op) : number(uint16_t(op)) {}
  constexpr Opcode(R600Op op) : number(uint16_t(op)) {}
  constexpr bool operator==(const Opcode&) const = default;
};

/// What a generic instruction computes on. Values themselves have only a size. A 16-bit value lies in the low half of
/// a dword whose upper half is arbitrary.
enum class Type : uint8_t { None, I1, I8, I16, I32, I64, F16, Bf16, F32, F64, V2I16, V2F16, V2Bf16, V2F32 };

/// Numbered as in LLVM.
enum class AddressSpace : uint8_t { Flat, Global, Region, Local, Constant, Private, Constant32, BufferPointer, Buffer };
enum class Ordering : uint8_t { NotAtomic, Unordered, Monotonic, Acquire, Release, AcquireRelease, Sequential };
enum class Scope : uint8_t { Thread, Wave, Workgroup, Agent, System };

/// What is known of a memory access or a fence. It stays on the instruction through selection.
struct MemoryAccess {
  AddressSpace space : 4 = AddressSpace::Flat;
  uint8_t alignLog2 : 4 = 0;  ///< of the address with the offset added
  Ordering ordering : 3 = Ordering::NotAtomic;
  Scope scope : 3 = Scope::System;
  bool oneAddressSpace : 1 = false;
  bool isVolatile : 1 = false;
  bool isNontemporal : 1 = false;
  bool isInvariant : 1 = false;    ///< nothing writes it while the kernel runs
  bool isUnclobbered : 1 = false;  ///< nothing in the kernel can have written it yet, so the scalar cache may serve it
  bool isInQuietLoop : 1 =
      false;                    ///< a load that reads the same in any earlier iteration, whatever barriers the loop has
  bool skipsLocal : 1 = false;  ///< a fence that need not order LDS
  bool skipsGlobal : 1 = false;  ///< a fence that need not order global memory
  uint8_t object = 0;            ///< accesses with different objects, neither 0, never overlap
};
static_assert(sizeof(MemoryAccess) == 4);

struct InstFlag {
  enum : uint32_t {
    NoUnsignedWrap = 1 << 0,
    NoSignedWrap = 1 << 1,
    Disjoint = 1 << 2,  ///< an Or that is also an Add
    NoNans = 1 << 3,
    NoInfinities = 1 << 4,
    NoSignedZeros = 1 << 5,
    AllowReciprocal = 1 << 6,
    AllowContraction = 1 << 7,
    Approximate = 1 << 8,
    AllowReassociation = 1 << 9,
    NeedsDenormals = 1 << 10,  ///< must run with f32 denormals on, whatever the function's mode
    /// Scalar code that gathers lanes at the top of a block or parts them at its end. Vector code, a copy or a spill
    /// included, may only lie between the two runs, where exec holds exactly the block's own lanes.
    ExecSetup = 1 << 11,
    Terminator = 1 << 12,           ///< MIR's `_term` form of a scalar instruction
    BundledWithPrevious = 1 << 13,  ///< nothing may come between it and the instruction before
    Pinned = 1 << 14,               ///< stays, and in order with what has side effects, even if its results are unused
    FrameSetup = 1 << 15,
    FrameDestroy = 1 << 16,
    Exact = 1 << 17,
    NoFpException = 1 << 18,
    WholeWave = 1 << 19,  ///< reads or writes inactive lanes too
    /// Runs only in the lanes of its last source but one; its last source is the block's exec. Both are Implicit. To
    /// the scheduler and the allocator it is like any other, since nothing reads its results in the other lanes.
    Predicated = 1 << 20,
    /// An Add whose first source is a pointer, and whose result may only be used to reach that pointer's object.
    StepsPointer = 1 << 21,
  };
};

/// An instruction of any family. Its results and then its sources follow it in the function's arena.
///
/// A hardware instruction's operands are in the order of isa/machine_inst.h, with Implicit ones after them. Reads of
/// exec and the mode register that the table implies are not listed. SCC, M0 and any other register that it reads or
/// writes unseen are, as Implicit. SCC and M0 are never values, and SCC is never live from one block into the next.
struct alignas(8) Inst {
  Opcode opcode;
  Encoding encoding = Encoding::Default;
  Type type = Type::None;
  uint32_t flags = 0;  ///< InstFlag
  uint32_t sourceCount = 0;
  uint16_t resultCount = 0;
  uint16_t variant = 0;  ///< means what the opcode says; read it through an accessor, such as `intPredicateOf`
  Modifiers mods;
  MemoryAccess memory;
  uint32_t location = 0;  ///< an entry of Function::locations, or 0
  uint32_t note = 0;      ///< Function::texts[note - 1] is what only passes through from MIR, or 0

  bool is(Opcode which) const { return opcode == which; }
  bool isHardware() const { return opcode.number < kFirstPseudo; }
  bool isPseudo() const { return opcode.number >= kFirstPseudo && opcode.number < kFirstGeneric; }
  bool isGeneric() const { return opcode.number >= kFirstGeneric && opcode.number < kFirstR600Op; }
  /// For a switch: an opcode of another family matches no case.
  Op op() const { return static_cast<Op>(opcode.number); }
  Pseudo pseudo() const { return static_cast<Pseudo>(opcode.number); }
  Generic generic() const { return static_cast<Generic>(opcode.number); }
  bool has(uint32_t flag) const { return flags & flag; }
  template <class Meaning>
  void setVariant(Meaning meaning) {
    variant = static_cast<uint16_t>(meaning);
  }

  std::span<Operand> operands() { return {data(), size_t{resultCount} + sourceCount}; }
  std::span<Operand> results() { return {data(), resultCount}; }
  std::span<Operand> sources() { return {data() + resultCount, sourceCount}; }
  std::span<const Operand> operands() const { return {data(), size_t{resultCount} + sourceCount}; }
  std::span<const Operand> results() const { return {data(), resultCount}; }
  std::span<const Operand> sources() const { return {data() + resultCount, sourceCount}; }
  Operand& result(unsigned at = 0) { return SWELL_ASSERT(at < resultCount), data()[at]; }
  Operand& source(unsigned at) { return SWELL_ASSERT(at < sourceCount), data()[resultCount + at]; }
  const Operand& result(unsigned at = 0) const { return SWELL_ASSERT(at < resultCount), data()[at]; }
  const Operand& source(unsigned at) const { return SWELL_ASSERT(at < sourceCount), data()[resultCount + at]; }

 private:
  Operand* data() { return reinterpret_cast<Operand*>(this + 1); }
  const Operand* data() const { return reinterpret_cast<const Operand*>(this + 1); }
};
static_assert(sizeof(Inst) == 40);
}  // namespace swell
