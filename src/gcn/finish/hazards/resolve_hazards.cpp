#include "gcn/finish/hazards/resolve_hazards.h"

#include "gcn/finish/hazards/export_priority.h"
#include "gcn/finish/hazards/forwarding.h"
#include "gcn/finish/hazards/soft_clauses.h"
#include "gcn/finish/hazards/wait_states.h"
#include "target/target.h"

namespace swell {
void resolveHazards(Function& function, const Target& target) {
  if (target.needsExportPriority) setExportPriorities(function);
  if (target.hasForwardingHazards) return resolveForwardingHazards(function, target);
  if (!target.needsWaitStates) return;
  if (target.xnack == Setting::Any || target.xnack == Setting::On) breakUnreplayableClauses(function);
  insertWaitStates(function, target);
}
}  // namespace swell
