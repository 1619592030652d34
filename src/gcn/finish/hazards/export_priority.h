#pragma once

namespace swell {
class Function;

/// Makes code that exports run at a raised priority, and drop it after each run of exports until they are done.
void setExportPriorities(Function& function);
}  // namespace swell
