#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "sim/timing/surroundings.h"
#include "sim/timing/tape.h"
#include "target/cards.h"

namespace swell::sim {
/// Finds out from a few workgroups how many of a launch's workgroups use each line of memory.
class SharingProbes {
 public:
  using Grid = std::array<uint32_t, 3>;

  explicit SharingProbes(const Grid& grid);

  /// The numbers of the workgroups that it needs, rising.
  std::span<const uint64_t> workgroups() const { return workgroups_; }
  void add(uint64_t workgroup, std::span<const Tape> tapes);
  /// Once they have all been added. Each unit of the card holds `workgroupsOnUnit` at once.
  Surroundings surroundings(const Card& card, unsigned workgroupsOnUnit) const;

 private:
  /// The lowest and the highest line that an instruction has reached.
  struct Span {
    uint32_t first = UINT32_MAX, last = 0;
  };
  struct Users;
  struct Array;

  std::vector<Array> findArrays() const;
  std::vector<Users> countUsers(const Card& card, double concurrent) const;

  const Grid grid_;
  std::vector<uint64_t> workgroups_;
  std::map<uint64_t, std::vector<uint32_t>> lines_;  ///< of each workgroup, rising
  std::map<uint32_t, Span> spans_;                   ///< by the address of the instruction
};
}  // namespace swell::sim
