#pragma once

#include <memory>
#include <string>

#include "swell/swell.h"

namespace swell::opencl {
/// Owns what a call of Swell's gave.
class Result {
 public:
  explicit Result(swell_result* result) : result_(result, swell_result_free) {}

  bool succeeded() const { return swell_result_ok(result_.get()); }
  std::string part(uint32_t which) const {
    size_t size = 0;
    const char* const bytes = swell_result_part(result_.get(), which, &size);
    return {bytes, size};
  }

 private:
  std::unique_ptr<swell_result, void (*)(swell_result*)> result_;
};
}  // namespace swell::opencl
