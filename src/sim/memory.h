#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/garbage.h"

namespace swell::sim {
/// A stretch of device addresses, and the host's memory behind it.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t* data = nullptr;
  bool isWritable = true;
  std::string name;             ///< such as "the buffer of argument 2"
  std::shared_ptr<void> owner;  ///< keeps `data` alive; null where the caller does

  bool holds(uint64_t first, uint64_t bytes) const {
    return first - address <= size && bytes <= size - (first - address);
  }
};
using SharedRegion = std::shared_ptr<const Region>;

/// How a device numbers its memory.
enum class Addressing : uint8_t {
  Host,      ///< a device address is the host's own
  Sparse48,  ///< addresses that are the same on every run, with gaps so wide that a stray access hits nothing
  Sparse32,  ///< the same for the R600 family
};

/// What an address is to the host, under Addressing::Host.
inline void* hostPointer(uint64_t address) { return std::bit_cast<void*>(address); }

/// Which sparse address a region gets.
enum class Placement : uint8_t {
  Aligned,     ///< a multiple of 64 KiB
  Straddling,  ///< a multiple of 256; with 48 bits, the middle lies on a multiple of 2^32, so a dropped carry faults
  Heap,        ///< a multiple of 2 MiB, apart from the rest, whose addresses do not depend on it
};

/// The device's global address space. Any thread may change it while kernels run, which reach it through a MemoryView.
class Memory {
 public:
  explicit Memory(Addressing addressing) : addressing_(addressing) {}

  Addressing addressing() const { return addressing_; }
  /// The address at which to map `bytes`.
  uint64_t place(std::span<const uint8_t> bytes, Placement placement);
  /// The region must overlap no other that was added this way.
  void map(Region region);
  /// Places and maps a buffer that the caller keeps alive, and returns its address.
  uint64_t mapBuffer(std::span<uint8_t> bytes, std::string name);
  void unmap(uint64_t address);
  /// Unmaps a region, and remembers it for a while, to explain an access that comes too late.
  void retire(uint64_t address);

  /// Adds memory that belongs to the host, which may overlap anything, as pinned pages do.
  void share(Region region);
  /// Takes back one region of that address and size. False if there is none.
  bool unshare(uint64_t address, uint64_t size);

  /// A region that holds all of the bytes, or null.
  SharedRegion find(uint64_t address, uint64_t bytes) const;
  /// A mapped region that has any of the bytes, or null.
  SharedRegion findOverlap(uint64_t address, uint64_t bytes) const;
  /// Says why an access is refused: "reads 4 bytes at 0x..., out of bounds at offset 256 of X, which has 256 bytes".
  std::string explain(uint64_t address, uint64_t bytes, bool isWrite) const;

 private:
  uint64_t gapBytes() const;
  const Region* nearestTo(uint64_t address) const;

  const Addressing addressing_;
  mutable std::mutex mutex_;
  uint64_t next_ = 0, nextInHeap_ = 0;
  std::map<uint64_t, SharedRegion> mapped_;
  std::multimap<uint64_t, SharedRegion> shared_;
  std::deque<SharedRegion> retired_;
  uint64_t retiredBytes_ = 0;
};

/// The regions that one thread of a dispatch has reached. It finds them again without a lock, and keeps them alive.
class MemoryView {
 public:
  explicit MemoryView(const Memory& memory) : memory_(memory) {}

  /// A region that holds all of the bytes, or null.
  const Region* find(uint64_t address, uint64_t bytes = 1) {
    const Region*& recent = recent_[(address >> 12) * 0x9e3779b97f4a7c15 >> 58];
    if (!recent || !recent->holds(address, bytes) || !recent->isWritable) recent = search(address, bytes);
    return recent;
  }
  /// The same, but null too if it does not allow the access.
  const Region* findAllowing(uint64_t address, uint64_t bytes, bool isWrite) {
    const Region* const region = find(address, bytes);
    return region && (region->isWritable || !isWrite) ? region : nullptr;
  }
  /// The host address of an access that is allowed, or null.
  uint8_t* translate(uint64_t address, uint64_t bytes, bool isWrite) {
    const Region* const region = findAllowing(address, bytes, isWrite);
    return region ? region->data + (address - region->address) : nullptr;
  }
  /// Of the regions that have been found, one whose data has this byte; or null.
  const Region* findByHostAddress(const uint8_t* place) const;
  /// What to add to an address in a region that has been found, to get the one that the timing model sees. The host's
  /// addresses differ from run to run, and the modelled time would with them.
  uint64_t modelledShiftOf(const Region& region) const;
  /// Says why an access is not allowed, and notes its address.
  std::string refuse(uint64_t address, uint64_t bytes, bool isWrite);
  std::optional<uint64_t> refusedAddress() const { return refusedAddress_; }

 private:
  struct Entry {
    uint64_t address;
    SharedRegion region;
    uint64_t modelledShift;
  };
  uint64_t chooseModelledShift(const Region& region) const;
  const Region* search(uint64_t address, uint64_t bytes);

  const Memory& memory_;
  const Region* recent_[64] = {};  ///< by a hash of the page
  std::vector<Entry> reached_;     ///< by address
  std::optional<uint64_t> refusedAddress_;
};

/// Bytes of the device's own, such as a kernel's arguments, which are mapped for as long as this lives.
class Record {
 public:
  enum class Access : uint8_t { ReadOnly, Writable };
  /// The bytes start undefined, at a multiple of 256.
  Record(Memory& memory, size_t size, Access access, std::string name, Placement placement = Placement::Aligned);
  Record(const Record&) = delete;
  ~Record() { memory_.unmap(address_); }

  uint64_t address() const { return address_; }
  std::span<uint8_t> bytes() const { return bytes_; }

 private:
  Memory& memory_;
  std::span<uint8_t> bytes_;
  uint64_t address_ = 0;
};
}  // namespace swell::sim
