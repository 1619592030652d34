#include "sim/sanitize/findings.h"

#include <algorithm>

#include "support/demangle.h"

namespace swell::sim {
namespace {
std::string describe(const SourcePosition& position) {
  std::string text = format("{}:{}", position.file, position.line);
  if (position.column) append(text, ":{}", position.column);
  return text;
}

std::string describe(const Event& event) {
  const std::array<uint32_t, 3>&item = event.workItem, &group = event.workgroup;
  std::string text = format("work-item ({}, {}, {}) of workgroup ({}, {}, {}) {}, at ", item[0], item[1], item[2],
                            group[0], group[1], group[2], event.action);
  for (const SourcePosition& position : event.positions) {
    if (&position != event.positions.data()) text += "called from ";
    append(text, "{}, ", describe(position));
  }
  append(text, "0x{:x}: '{}'", event.address, event.instruction);
  return text;
}

/// Unrolling and templates make many instructions of one line, and either access of a race may come first.
std::string placeOf(const Finding& finding) {
  std::vector<std::string> places;
  for (const Event& event : finding.events) {
    std::string& place = places.emplace_back();
    for (const SourcePosition& position : event.positions) append(place, "{}:{} ", position.file, position.line);
    if (place.empty()) place = format("{}+{}", finding.kernel, event.address);
  }
  std::ranges::sort(places);
  std::string whole(nameOf(finding.check));
  for (const std::string& place : places) append(whole, "\n{}", place);
  return places.empty() ? whole + finding.message : whole;
}
}  // namespace

Error Finding::toError(std::string_view inputName) const {
  Error error{.message = message, .file = std::string(inputName)};
  if (!kernel.empty()) error.function = format("kernel '{}'", demangled(kernel));
  if (!events.empty() && !events[0].positions.empty()) {
    // The innermost one in the kernel's own file, and not in a header.
    const std::vector<SourcePosition>& positions = events[0].positions;
    const SourcePosition& inKernel = *std::ranges::find(positions, positions.back().file, &SourcePosition::file);
    error.file = inKernel.file;
    error.line = inKernel.line;
    error.column = inKernel.column;
  }
  for (const Event& event : events) error.notes.push_back(describe(event));
  error.notes.push_back(count == 1 ? "it happened once" : format("it happened {} times", count));
  error.notes.push_back(format("to mend it, {}", remedy));
  return error;
}

size_t Findings::add(Finding finding) {
  const auto [entry, isNew] = indices_.try_emplace(placeOf(finding), all_.size());
  if (isNew) {
    all_.push_back(std::move(finding));
  } else {
    countMore(entry->second, finding.count);
  }
  return entry->second;
}
}  // namespace swell::sim
