#include "runtime/opencl/object.h"

#include <deque>
#include <unordered_map>

namespace swell::opencl {
namespace {
/// A handle is not given out again until this many more have ended, so that a stale one is seen to be stale.
constexpr size_t kRestingHandles = 4096;

struct HandleTable {
  std::mutex mutex;
  std::unordered_map<const void*, std::weak_ptr<Object>> objects;
  std::deque<HandleCell> cells;
  std::deque<HandleCell*> resting;

  HandleCell* takeCell() {
    if (resting.size() <= kRestingHandles) return &cells.emplace_back();
    HandleCell* const oldest = resting.front();
    resting.pop_front();
    return oldest;
  }
};

/// It is never destroyed, because programs release objects in their own static destructors.
HandleTable& table() {
  static auto* const instance = new HandleTable;
  return *instance;
}
}  // namespace

Object::~Object() {
  if (!cell_) return;
  const std::lock_guard lock(table().mutex);
  table().objects.erase(cell_);
  table().resting.push_back(cell_);
}

cl_uint Object::referenceCount() const {
  const std::lock_guard lock(table().mutex);
  return references_;
}

void Object::retain() {
  const std::lock_guard lock(table().mutex);
  if (!cell_) {
    cell_ = table().takeCell();
    table().objects.emplace(cell_, weak_from_this());
  }
  if (references_++ == 0) heldByProgram_ = shared_from_this();
}

bool Object::release() {
  const std::lock_guard lock(table().mutex);
  if (references_ == 0) return false;
  if (--references_ == 0) heldByProgram_.reset();
  return true;
}

std::shared_ptr<Object> Object::find(const void* handle) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().objects.find(handle);
  return found == table().objects.end() ? nullptr : found->second.lock();
}
}  // namespace swell::opencl
