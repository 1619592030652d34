#pragma once

#include <string>
#include <string_view>

#include "object/msgpack.h"

// Metadata as assembly holds it: YAML's block maps and sequences, flow sequences of scalars, and scalars on one line.
namespace swell {
std::string toYaml(const msgpack::Node& root);
/// Throws an Error whose line counts from `firstLine`.
msgpack::Node parseYaml(std::string_view text, unsigned firstLine);
}  // namespace swell
