#pragma once

namespace swell {
struct Module;

/// For the sanitizer: gives each function a constant with its table of variables (object/variable_table.h).
/// Needs: the frames laid out.
void listVariables(Module& module);
}  // namespace swell
