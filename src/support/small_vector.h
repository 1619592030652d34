#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>

#include "support/error.h"

namespace swell {
/// A vector of plain data whose first N elements need no allocation.
template <class T, unsigned N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() {}
  SmallVector(std::initializer_list<T> items) { append(items.begin(), items.end()); }
  explicit SmallVector(size_t count, const T& item = T{}) { resize(count, item); }
  SmallVector(const SmallVector& other) { append(other.begin(), other.end()); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { free(); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      size_ = 0;
      append(other.begin(), other.end());
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      free();
      take(other);
    }
    return *this;
  }

  T* data() { return capacity_ == N ? reinterpret_cast<T*>(inline_) : heap_; }
  const T* data() const { return capacity_ == N ? reinterpret_cast<const T*>(inline_) : heap_; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return SWELL_ASSERT(index < size_), data()[index]; }
  const T& operator[](size_t index) const { return SWELL_ASSERT(index < size_), data()[index]; }
  T& front() { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[size_ - 1]; }

  /// The position of the first element equal to `item`, or size() if there is none.
  uint32_t indexOf(const T& item) const {
    uint32_t index = 0;
    while (index < size_ && !(data()[index] == item)) ++index;
    return index;
  }
  bool contains(const T& item) const { return indexOf(item) != size_; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T item) {
    reserve(size_t{size_} + 1);
    data()[size_++] = item;
  }
  void append(const T* first, const T* last) {
    reserve(size_ + static_cast<size_t>(last - first));
    for (; first != last; ++first) data()[size_++] = *first;
  }
  void resize(size_t count, T item = T{}) {
    reserve(count);
    for (size_t index = size_; index < count; ++index) data()[index] = item;
    size_ = static_cast<uint32_t>(count);
  }
  void insertAt(size_t index, T item) {
    push_back(item);
    std::memmove(static_cast<void*>(data() + index + 1), data() + index, (size_ - 1 - index) * sizeof(T));
    data()[index] = item;
  }
  void eraseAt(size_t index) {
    --size_;
    std::memmove(static_cast<void*>(data() + index), data() + index + 1, (size_ - index) * sizeof(T));
  }
  void reserve(size_t count) {
    if (count <= capacity_) return;
    const size_t capacity = count > size_t{2} * capacity_ ? count : size_t{2} * capacity_;
    void* const grown = ::operator new(capacity * sizeof(T));
    std::memcpy(grown, data(), size_ * sizeof(T));
    free();
    heap_ = static_cast<T*>(grown);
    capacity_ = static_cast<uint32_t>(capacity);
  }

 private:
  void free() {
    if (capacity_ != N) ::operator delete(heap_);
  }
  void take(SmallVector& other) {
    size_ = other.size_;
    capacity_ = other.capacity_;
    if (capacity_ == N) {
      std::memcpy(inline_, other.inline_, size_ * sizeof(T));
    } else {
      heap_ = other.heap_;
    }
    other.size_ = 0;
    other.capacity_ = N;
  }

  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  union {
    T* heap_;
    alignas(T) char inline_[N * sizeof(T)];  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  };
};
}  // namespace swell
