#pragma once

#include <cstdint>

#include "launch/json.h"
#include "launch/npy.h"

// The numbers of a launch file. Each function throws an Error at the place of a value that does not fit.
namespace swell::sim {
/// A whole number may be spelled 64, 64.0, 6.4e1 or "0x40".
uint64_t readWholeNumber(const Json& json, std::string_view what, uint64_t least, uint64_t most);
double readBound(const Json& json);
/// An array without elements, of the type that `name` gives, such as "f32".
Array arrayOfType(const Json& name);
/// Appends a number, or a list of numbers, in the array's type.
void appendNumbers(const Json& json, Array& array);
}  // namespace swell::sim
