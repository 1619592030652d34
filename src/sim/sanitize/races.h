#pragma once

#include "sim/sanitize/access.h"
#include "sim/sanitize/access_history.h"
#include "sim/sanitize/ordering.h"
#include "sim/sanitize/reporter.h"

namespace swell::sim {
class Variables;

/// Finds two accesses to the same byte by different waves, at least one a write, of which neither happens before the
/// other.
///
/// For each kind of access, a cell keeps two that nothing is known to follow, from different workgroups if it can. A
/// later access comes from one wave, so under barriers it races with one of the two if it races with any.
class Races {
 public:
  Races(Checks checks, const Sites& sites, const Variables& variables, Reporter& reporter)
      : checks_(checks), sites_(sites), variables_(variables), reporter_(reporter) {}

  void check(const Access& access, AccessKind kind, const WaveOrder& order);

 private:
  class Visit;
  /// An access that nothing orders after an earlier one.
  struct Conflict {
    const Access& access;
    AccessKind kind, earlierKind;
    Stamp stamp, earlier;
    unsigned skippedBytes, bytes;  ///< the part of the lane's access that they share
  };
  bool judge(const Conflict& conflict);
  bool isExcused(const Conflict& conflict) const;
  Finding describe(const Conflict& conflict, Check check) const;

  const Checks checks_;
  const Sites& sites_;
  const Variables& variables_;
  Reporter& reporter_;
  AccessHistory history_;
};
}  // namespace swell::sim
