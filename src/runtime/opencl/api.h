#pragma once

// OpenCL's API, and how its functions fail: a check throws the error code, and the entry point returns it.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#pragma GCC visibility pop

#include <bit>
#include <exception>
#include <span>
#include <utility>

namespace swell::opencl {
struct Failure {
  cl_int code;
};

inline void require(bool holds, cl_int code) {
  if (!holds) throw Failure{code};
}

template <class Work>
cl_int guarded(Work work) noexcept {
  try {
    work();
    return CL_SUCCESS;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::exception&) {
    return CL_OUT_OF_HOST_MEMORY;  // or out of threads or files, which the API counts as the same
  }
}

/// For a function that returns what it makes, or null, and has a place for its error code.
template <class Work>
auto making(cl_int* status, Work work) noexcept {
  decltype(work()) made = nullptr;
  const cl_int code = guarded([&] { made = work(); });
  if (status) *status = code;
  return made;
}

/// A list that may be empty, if it is null too.
template <class Item>
std::span<const Item> optionalList(const Item* items, cl_uint count, cl_int code = CL_INVALID_VALUE) {
  require((items == nullptr) == (count == 0), code);
  return {items, count};
}

template <class Item>
std::span<const Item> requiredList(const Item* items, cl_uint count) {
  require(items && count, CL_INVALID_VALUE);
  return {items, count};
}

inline bool hasAtMostOne(cl_bitfield flags, cl_bitfield among) { return std::popcount(flags & among) <= 1; }

/// Whether `size` units from `start` lie within `limit`, however large they are.
inline bool fits(size_t start, size_t size, size_t limit) { return start <= limit && size <= limit - start; }

inline size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

const cl_icd_dispatch& dispatchTable();
}  // namespace swell::opencl
