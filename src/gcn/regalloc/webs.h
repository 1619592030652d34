#pragma once

#include <span>
#include <vector>

#include "analysis/liveness.h"
#include "gcn/regalloc/allocation.h"
#include "gcn/regalloc/constraints.h"

namespace swell::regalloc {
/// Where a web's first column lives.
struct Home {
  enum class Kind : uint8_t { None, Register, Slot };
  Kind kind = Kind::None;
  uint32_t at = 0;  ///< the number of a Reg, or of a lane or a scratch dword among the spill slots
};

/// Values that get their registers together, at set distances. Each of its columns is one register, with the times
/// at which the members need it.
struct Web {
  uint32_t firstColumn = 0;
  uint8_t width = 0;
  uint8_t align = 1, phase = 0;  ///< the first column's register leaves `phase` when divided by `align`
  Bank bank = Bank::Scalar;
  Role role;
  Home home;
};

/// Partitions the values into webs, so that as few copies as possible are left. Two dwords may share a column
/// wherever they are not live at once, or are copies of the same dword.
/// Cost: near linear; the shorter list of segments is always the one that is walked.
class Webs {
 public:
  Webs(const Allocation& allocation, const Liveness& liveness, const Constraints& constraints);

  struct Member {
    uint32_t web = 0;
    int32_t column = 0;  ///< of the value's first dword
  };
  const Member& memberOf(uint32_t value) const { return members_[value]; }
  Web& operator[](uint32_t web) { return webs_[web]; }
  const Web& operator[](uint32_t web) const { return webs_[web]; }
  std::span<const Segment> segments(const Web& web, unsigned column) const {
    return {columns_[web.firstColumn + column].data, columns_[web.firstColumn + column].count};
  }
  /// Makes each column live from its first point to its last.
  void closeHoles(const Web& web);
  /// The webs, in the order of their first definitions.
  const std::vector<uint32_t>& inOrder() const { return order_; }

 private:
  struct Column {
    const Segment* data = nullptr;
    uint32_t count = 0;
    uint32_t capacity = 0;  ///< 0 while the segments are still those of the liveness
  };

  Member find(uint32_t value);
  bool tryMerge(const Affinity& affinity);
  bool mayMerge(const Web& kept, const Web& added, int shift) const;
  void merge(uint32_t kept, uint32_t added, int shift);
  static bool collide(const Column& left, const Column& right);
  void insert(Column& column, Segment segment);
  void keepAddendAlive(const Affinity& affinity);

  /// While webs merge, a value that heads no web has its parent in `web`, and `column` counts from the parent's.
  std::vector<Member> members_;
  std::vector<Web> webs_;
  std::vector<Column> columns_;
  std::vector<uint32_t> order_;
  Arena arena_;
};
}  // namespace swell::regalloc
