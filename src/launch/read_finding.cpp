#include "launch/read_finding.h"

#include <charconv>

#include "launch/json.h"

namespace swell::sim {
namespace {
const Json& member(const Json& object, std::string_view name) {
  const Json* const found = object.find(name);
  if (!found) object.reject("a finding lacks '{}'", name);
  return *found;
}

template <class Number = uint32_t>
Number numberIn(const Json& json) {
  Number number = 0;
  if (std::from_chars(json.text.data(), json.text.data() + json.text.size(), number).ec != std::errc{})
    json.reject("a finding has '{}' for a number", json.text);
  return number;
}

std::array<uint32_t, 3> readCoordinates(const Json& list) {
  if (list.items.size() != 3) list.reject("a finding has {} coordinates for three", list.items.size());
  return {numberIn(list.items[0]), numberIn(list.items[1]), numberIn(list.items[2])};
}

Event readEvent(const Json& json) {
  Event event{.action = member(json, "action").text,
              .workgroup = readCoordinates(member(json, "workgroup")),
              .workItem = readCoordinates(member(json, "work_item")),
              .address = numberIn<uint64_t>(member(json, "address")),
              .instruction = member(json, "instruction").text};
  for (const Json& at : member(json, "positions").items)
    event.positions.push_back({member(at, "file").text, numberIn(member(at, "line")), numberIn(member(at, "column"))});
  return event;
}
}  // namespace

Finding readFinding(std::string_view text) {
  const Json json = parseJson(text);
  Finding finding{.check = checkNamed(member(json, "check").text),
                  .kernel = member(json, "kernel").text,
                  .variable = member(json, "variable").text,
                  .message = member(json, "message").text,
                  .remedy = member(json, "remedy").text,
                  .count = numberIn<uint64_t>(member(json, "count"))};
  for (const Json& event : member(json, "events").items) finding.events.push_back(readEvent(event));
  return finding;
}
}  // namespace swell::sim
