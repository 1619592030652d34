#pragma once

#include <iterator>

#include "ir/inst.h"

// The one answer to "may these two accesses change places?", for generic, GCN and R600 instructions alike. Every pass
// that moves, merges or marks an access asks here. docs/generic-ir.md has the rules.
namespace swell {
/// Address spaces that can never overlap. A flat access reaches all three.
enum class Memory : uint8_t { Global, Lds, Private };
constexpr Memory kMemories[] = {Memory::Global, Memory::Lds, Memory::Private};

/// What an instruction does to memory.
struct MemoryUse {
  enum class Kind : uint8_t {
    None,
    ConstantRead,  ///< of memory that nothing writes while the kernel runs
    Read,
    Write,  ///< it may read as well
    /// A fence, a barrier, a call, a volatile or atomic access, inline assembly that clobbers memory, or any other side
    /// effect. Other waves' stores may show from here on, so only a ConstantRead crosses it. But see
    /// `isOnlyVolatile`.
    Barrier,
  };
  Kind kind = Kind::None;
  uint8_t memories = 0;         ///< a bit for each Memory that it reads or writes
  uint8_t object = 0;           ///< as in MemoryAccess
  bool isUnclobbered = false;   ///< a Read that no earlier store can have written
  bool isOnlyVolatile = false;  ///< a Barrier that is no more than a volatile access, which such a Read may pass

  static constexpr MemoryUse barrier() { return {Kind::Barrier, (1U << std::size(kMemories)) - 1}; }
  bool reaches(Memory memory) const { return memories >> unsigned(memory) & 1; }
  bool is(Kind which) const { return kind == which; }
};

MemoryUse memoryUseOf(const Inst& inst);

/// Whether the two must keep their order, whatever their addresses are.
bool mustFollow(const MemoryUse& earlier, const MemoryUse& later);

/// Whether two plain accesses add constants to one base, and so reach different bytes.
bool liePlainlyApart(const Inst& one, const Inst& other);

/// Whether memory lets two neighbours change places. What values they need of each other is the caller's concern.
inline bool mayChangePlaces(const Inst& earlier, const MemoryUse& first, const Inst& later, const MemoryUse& second) {
  if (!mustFollow(first, second)) return true;
  return !first.is(MemoryUse::Kind::Barrier) && !second.is(MemoryUse::Kind::Barrier) && liePlainlyApart(earlier, later);
}
inline bool mayChangePlaces(const Inst& earlier, const Inst& later) {
  return mayChangePlaces(earlier, memoryUseOf(earlier), later, memoryUseOf(later));
}

inline bool readsConstantMemory(const Inst& inst) { return memoryUseOf(inst).is(MemoryUse::Kind::ConstantRead); }

/// All that a stretch of code may change, such as a loop or the paths to a block.
class ChangedMemory {
 public:
  /// After a Barrier, anything may have changed.
  void add(const MemoryUse& use);
  /// Only what the instruction itself stores, be it ordered or not.
  void addStoresOf(const Inst& inst);
  void add(const ChangedMemory& other);
  static ChangedMemory everything();

  bool mayAffect(const MemoryUse& read) const;
  bool operator==(const ChangedMemory&) const = default;

 private:
  void addObjects(uint8_t memories, uint8_t object);

  /// For each Memory, a bit for each object. Those beyond the 64th share bits, and an unknown one has them all.
  uint64_t objects_[std::size(kMemories)] = {};
};

/// How far an instruction makes other waves' stores visible to this one, or this wave's to others.
struct Synchronisation {
  bool releases = false, acquires = false;
  bool leavesWorkgroup = false;
};
/// Of a generic instruction.
Synchronisation synchronisationOf(const Inst& inst);
}  // namespace swell
