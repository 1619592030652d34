// The program's operator new and delete; the library keeps its host's. A compilation lasts some milliseconds, of which
// malloc and the faults on fresh 4 KiB pages would take a fifth. So blocks are cut from huge pages, and a freed block
// waits in a list of its thread for the next request of its size.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SWELL_IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SWELL_IS_SANITIZED
#endif
#endif

#ifndef SWELL_IS_SANITIZED
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

namespace swell {
namespace {
constexpr size_t kAlignBytes = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr size_t kPageBytes = 4096, kHugePageBytes = size_t{2} << 20;
/// What a thread takes at a time from the memory that all share, and what that grows by.
constexpr size_t kSpanBytes = size_t{128} << 10, kRegionBytes = size_t{16} << 20;
/// Sizes rise in steps of kAlignBytes up to the first, and then in four steps to a doubling. A block above the second
/// has a mapping of its own.
constexpr size_t kLargestFineBytes = 1024, kLargestListedBytes = size_t{4} << 20;
constexpr size_t kStepsToDoubling = 4;

constexpr size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) & ~(unit - 1); }

constexpr size_t classOf(size_t bytes) {
  if (bytes <= kLargestFineBytes) return (bytes + kAlignBytes - 1) / kAlignBytes;
  const size_t doublings = std::bit_width((bytes - 1) / kLargestFineBytes) - 1;
  const size_t step = (kLargestFineBytes << doublings) / kStepsToDoubling;
  return kLargestFineBytes / kAlignBytes + kStepsToDoubling * doublings + (bytes - 1) / step - kStepsToDoubling + 1;
}

constexpr size_t bytesOfClass(size_t sizeClass) {
  if (sizeClass <= classOf(kLargestFineBytes)) return sizeClass * kAlignBytes;
  const size_t steps = sizeClass - classOf(kLargestFineBytes);
  return (kLargestFineBytes << steps / kStepsToDoubling) / kStepsToDoubling *
         (kStepsToDoubling + steps % kStepsToDoubling);
}

constexpr size_t kClassCount = classOf(kLargestListedBytes) + 1;
static_assert(bytesOfClass(kClassCount - 1) == kLargestListedBytes && bytesOfClass(classOf(1025)) == 1280);

/// Starts a word before an aligned address. Its size counts that word.
struct Block {
  size_t classOrMappedBytes;
  Block* nextFree;  ///< the first of the user's bytes

  static Block* around(void* memory) { return reinterpret_cast<Block*>(static_cast<size_t*>(memory) - 1); }
};
constexpr size_t kLeadBytes = kAlignBytes - sizeof(size_t);

char* mapPages(size_t bytes) {
  void* const mapped =
      ::mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t skipped = -reinterpret_cast<uintptr_t>(mapped) % kHugePageBytes;
  char* const start = static_cast<char*>(mapped) + skipped;
  if (skipped) ::munmap(mapped, skipped);
  ::munmap(start + bytes, kHugePageBytes - skipped);
  ::madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

struct Span {
  char* next = nullptr;
  size_t bytes = 0;

  char* cut(size_t count) {
    bytes -= count;
    return std::exchange(next, next + count);
  }
};

struct ThreadHeap {
  Block* freeBlocks[kClassCount] = {};
  Span span;

  Block* pop(size_t sizeClass) { return std::exchange(freeBlocks[sizeClass], freeBlocks[sizeClass]->nextFree); }
  void push(Block* block) { block->nextFree = std::exchange(freeBlocks[block->classOrMappedBytes], block); }
  /// Cuts a span into free blocks.
  void pushAll(Span rest) {
    while (rest.bytes >= kAlignBytes) {
      const size_t sizeClass = classOf(std::min(rest.bytes, kLargestListedBytes) + 1) - 1;
      push(new (rest.cut(bytesOfClass(sizeClass))) Block{sizeClass, nullptr});
    }
  }
};

constinit thread_local ThreadHeap heap;
constinit std::mutex sharedMutex;
/// Its span is the memory that nothing has used yet, and its blocks are those of threads that have ended.
constinit ThreadHeap shared;

struct HeapBequest {
  ~HeapBequest() {
    heap.pushAll(std::exchange(heap.span, {}));
    const std::lock_guard lock(sharedMutex);
    for (size_t sizeClass = 0; sizeClass < kClassCount; ++sizeClass) {
      if (!shared.freeBlocks[sizeClass]) std::swap(shared.freeBlocks[sizeClass], heap.freeBlocks[sizeClass]);
      while (heap.freeBlocks[sizeClass]) shared.push(heap.pop(sizeClass));
    }
  }
};

/// Fresh memory, unless an ended thread has left blocks of this class, which then become this thread's.
Span takeShared(size_t sizeClass, size_t bytes) {
  thread_local const HeapBequest bequest;
  std::unique_lock lock(sharedMutex);
  if (shared.freeBlocks[sizeClass]) {
    std::swap(heap.freeBlocks[sizeClass], shared.freeBlocks[sizeClass]);
    return {};
  }
  if (shared.span.bytes < bytes)
    shared.pushAll(std::exchange(shared.span, {mapPages(kRegionBytes) + kLeadBytes, kRegionBytes - kAlignBytes}));
  const Span fresh{shared.span.cut(bytes), bytes};
  lock.unlock();
#ifdef MADV_POPULATE_WRITE
  // Where the system grants no huge pages, this at least takes the faults in one go.
  const size_t intoPage = reinterpret_cast<uintptr_t>(fresh.next) % kPageBytes;
  if (bytes == kSpanBytes) ::madvise(fresh.next - intoPage, bytes, MADV_POPULATE_WRITE);
#endif
  return fresh;
}

Block* takeLarger(size_t least, size_t end) {
  for (size_t sizeClass = least; sizeClass < std::min(end, kClassCount); ++sizeClass)
    if (heap.freeBlocks[sizeClass]) return heap.pop(sizeClass);
  return nullptr;
}

[[gnu::noinline]] Block* findBlock(size_t userBytes) {
  if (userBytes > kLargestListedBytes - sizeof(size_t)) {
    if (userBytes > SIZE_MAX / 2) throw std::bad_alloc();
    const size_t bytes = roundUp(userBytes + kAlignBytes, kPageBytes);
    return new (mapPages(bytes) + kLeadBytes) Block{bytes, nullptr};
  }
  const size_t sizeClass = classOf(userBytes + sizeof(size_t)), bytes = bytesOfClass(sizeClass);
  // One that is up to twice too large is better than a new one: it has been paid for, and may be in the cache.
  if (Block* const used = takeLarger(sizeClass, sizeClass + kStepsToDoubling + 1)) return used;
  if (bytes <= heap.span.bytes) return new (heap.span.cut(bytes)) Block{sizeClass, nullptr};
  const bool takesWholeSpan = bytes > kSpanBytes / 4;
  Span span = takeShared(sizeClass, takesWholeSpan ? bytes : kSpanBytes);
  if (!span.next) return heap.pop(sizeClass);
  Block* const block = new (span.cut(bytes)) Block{sizeClass, nullptr};
  if (!takesWholeSpan) heap.pushAll(std::exchange(heap.span, span));
  return block;
}

void* allocate(size_t userBytes) {
  if (userBytes <= kLargestFineBytes - sizeof(size_t)) {
    const size_t sizeClass = classOf(userBytes + sizeof(size_t)), bytes = sizeClass * kAlignBytes;
    if (heap.freeBlocks[sizeClass]) return &heap.pop(sizeClass)->nextFree;
    if (bytes <= heap.span.bytes) return &(new (heap.span.cut(bytes)) Block{sizeClass, nullptr})->nextFree;
  }
  return &findBlock(userBytes)->nextFree;
}

void release(void* memory) {
  if (!memory) return;
  Block* const block = Block::around(memory);
  if (block->classOrMappedBytes < kClassCount) return heap.push(block);
  ::munmap(reinterpret_cast<char*>(block) - kLeadBytes, block->classOrMappedBytes);
}

/// More than the usual alignment takes a larger block, whose address lies just before the aligned one.
void* allocateAligned(size_t userBytes, size_t alignBytes) {
  if (alignBytes <= kAlignBytes) return allocate(userBytes);
  char* const whole = static_cast<char*>(allocate(std::min(userBytes, SIZE_MAX / 2) + alignBytes));
  auto* const aligned = reinterpret_cast<void**>(whole + alignBytes - reinterpret_cast<uintptr_t>(whole) % alignBytes);
  aligned[-1] = whole;
  return static_cast<void*>(aligned);
}

void releaseAligned(void* memory, size_t alignBytes) {
  release(memory && alignBytes > kAlignBytes ? static_cast<void**>(memory)[-1] : memory);
}
}  // namespace
}  // namespace swell

// The forms for arrays and those that do not throw call these.
void* operator new(size_t bytes) { return swell::allocate(bytes); }
void* operator new(size_t bytes, std::align_val_t align) { return swell::allocateAligned(bytes, size_t(align)); }
void operator delete(void* memory) noexcept { swell::release(memory); }
void operator delete(void* memory, size_t) noexcept { swell::release(memory); }
void operator delete(void* memory, std::align_val_t align) noexcept { swell::releaseAligned(memory, size_t(align)); }
void operator delete(void* memory, size_t, std::align_val_t align) noexcept {
  swell::releaseAligned(memory, size_t(align));
}
#endif
