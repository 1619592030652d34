#include "launch/launch_file.h"

#include <algorithm>

#include "isa/immediates.h"
#include "launch/numbers.h"

namespace swell::sim {
namespace {
constexpr uint64_t kMaxZeroedBytes = uint64_t{1} << 34;

/// `allowed` is a list with ", " between its keys.
void expectObject(const Json& json, std::string_view what, std::string_view allowed) {
  if (json.kind != Json::Kind::Object) json.reject("{} must be an object", what);
  const std::string keys = format(", {}, ", allowed);
  for (const Json& member : json.items)
    if (member.key.find(',') != std::string::npos || keys.find(format(", {}, ", member.key)) == std::string::npos)
      member.reject("{} cannot have the key '{}'; it may have: {}", what, member.key, allowed);
}

const Json& require(const Json& object, std::string_view key, std::string_view what) {
  const Json* const member = object.find(key);
  if (!member) object.reject("{} needs the key '{}'", what, key);
  return *member;
}

const std::string& readText(const Json& json) {
  if (json.kind != Json::Kind::String || json.text.empty()) json.reject("'{}' must be a name in quotes", json.key);
  return json.text;
}

const std::vector<Json>& readList(const Json& json) {
  if (json.kind != Json::Kind::List) json.reject("'{}' must be a list", json.key);
  return json.items;
}

bool readFlag(const Json& object, std::string_view key) {
  const Json* const member = object.find(key);
  if (member && member->kind != Json::Kind::Boolean) member->reject("'{}' must be true or false", key);
  return member && member->text == "true";
}

template <class T>
void readOptional(const Json& object, std::string_view key, T& value) {
  if (const Json* const member = object.find(key))
    value = static_cast<T>(readWholeNumber(*member, format("'{}'", key), 0, static_cast<T>(~T{0})));
}

/// Returns how many numbers there are. A lone number stands for a list of one.
template <class T>
size_t readExtents(const Json& json, uint64_t least, std::array<T, 3>& extents) {
  const std::span<const Json> items = json.kind == Json::Kind::List ? json.items : std::span(&json, 1);
  if (items.empty() || items.size() > 3) json.reject("'{}' must have one to three numbers", json.key);
  for (size_t axis = 0; axis < items.size(); ++axis)
    extents[axis] = static_cast<T>(readWholeNumber(items[axis], format("each number of '{}'", json.key), least, ~T{0}));
  return items.size();
}

uint8_t readExportTarget(const Json& json) {
  struct Family {
    std::string_view stem;
    unsigned first, count;
  };
  constexpr Family kFamilies[] = {
      {"mrt", ExportTarget::Colour0, 8}, {"pos", ExportTarget::Position0, 5}, {"param", ExportTarget::Parameter0, 32}};
  if (json.key == "mrtz") return ExportTarget::Depth;
  if (json.key == "prim") return ExportTarget::Primitive;
  for (const Family& family : kFamilies)
    for (unsigned index = 0; index < family.count; ++index)
      if (json.key == format("{}{}", family.stem, index)) return static_cast<uint8_t>(family.first + index);
  json.reject("unknown export target '{}'; the targets are mrt0-7, mrtz, pos0-4, prim and param0-31", json.key);
}

class Loader {
 public:
  Loader(LoadedLaunch& loaded, FileSource& files) : loaded_(loaded), packet_(loaded.launch.packet), files_(files) {}

  void load(const Json& json) {
    packet_.isShader = json.kind == Json::Kind::Object && json.find("shader");
    if (packet_.isShader) {
      expectObject(json, "a shader's launch",
                   "shader, grid, block, lds, stack, args, faults, pixel, wave_size, exec, dynamic_vgpr_block, vgprs, "
                   "exports, survivors, final_sgprs, final_vgprs");
      loadShader(json);
    } else {
      expectObject(json, "a launch", "kernel, grid, block, offset, lds, stack, args, faults");
    }
    packet_.kernel = readText(require(json, packet_.isShader ? "shader" : "kernel", "a launch"));
    const size_t gridAxes = readExtents(require(json, "grid", "a launch"), 1, packet_.grid);
    const size_t blockAxes = readExtents(require(json, "block", "a launch"), 1, packet_.block);
    packet_.dimensions = static_cast<uint8_t>(std::max(gridAxes, blockAxes));
    if (const Json* const offset = json.find("offset")) readExtents(*offset, 0, packet_.offset);
    uint32_t ldsBytes = 0;
    readOptional(json, "lds", ldsBytes);
    packet_.dynamicLdsBytes = ldsBytes;
    readOptional(json, "stack", packet_.stackBytes);
    if (const Json* const arguments = json.find("args"))
      for (const Json& argument : readList(*arguments))
        loaded_.launch.arguments.push_back(
            loadArgument(argument, format("argument {}", loaded_.launch.arguments.size())));
    if (const Json* const faults = json.find("faults")) {
      expectObject(*faults, "'faults'", "gws_violations, alloc_vgpr_failures");
      readOptional(*faults, "gws_violations", packet_.faults.gwsViolations);
      readOptional(*faults, "alloc_vgpr_failures", packet_.faults.allocVgprFailures);
    }
  }

 private:
  void loadShader(const Json& json) {
    ShaderSetup& shader = packet_.shader;
    shader.isPixelShader = readFlag(json, "pixel");
    readOptional(json, "wave_size", shader.waveSize);
    readOptional(json, "exec", shader.exec);
    readOptional(json, "dynamic_vgpr_block", shader.dynamicVgprBlock);
    if (const Json* const vgprs = json.find("vgprs"))
      for (const Json& vgpr : readList(*vgprs))
        shader.vgprs.push_back(loadValue(vgpr, format("v{}", shader.vgprs.size())).bytes);
    if (const Json* const exports = json.find("exports")) {
      if (exports->kind != Json::Kind::Object) exports->reject("'exports' must be an object");
      for (const Json& target : exports->items)
        shader.exports.push_back({readExportTarget(target), loadBuffer(target, format("export {}", target.key))});
    }
    if (const Json* const survivors = json.find("survivors")) shader.survivors = loadBuffer(*survivors, "'survivors'");
    if (const Json* const sgprs = json.find("final_sgprs")) shader.finalSgprs = loadBuffer(*sgprs, "'final_sgprs'");
    if (const Json* const vgprs = json.find("final_vgprs")) shader.finalVgprs = loadBuffer(*vgprs, "'final_vgprs'");
  }

  Argument loadArgument(const Json& json, const std::string& role) {
    if (json.kind == Json::Kind::Null) return {};
    if (json.kind != Json::Kind::Object)
      json.reject(R"({} must be null or an object such as {{"type": "i32", "value": 1}})", role);
    if (json.find("value")) {
      Array& value = loadValue(json, role);
      return {
          .kind = Argument::Kind::Value, .bytes = value.bytes, .elementBytes = static_cast<uint32_t>(value.itemBytes)};
    }
    if (json.find("local")) {
      expectObject(json, role, "local");
      Argument argument{.kind = Argument::Kind::Local};
      readOptional(json, "local", argument.localBytes);
      return argument;
    }
    if (const Json* const function = json.find("function")) {
      expectObject(json, role, "function");
      return {.kind = Argument::Kind::Function, .symbol = readText(*function)};
    }
    const auto kind = readFlag(json, "descriptor") ? Argument::Kind::BufferDescriptor : Argument::Kind::Buffer;
    return {.kind = kind, .bytes = loadBuffer(json, role)};
  }

  Array& loadValue(const Json& json, const std::string& role) {
    expectObject(json, role, "type, value");
    const Json& value = require(json, "value", role);
    Array& array = loaded_.arrays.emplace_back(LaunchArray{.role = role}).array;
    if (value.kind == Json::Kind::String && (!value.text.starts_with("0x") || value.text.ends_with(".npy"))) {
      if (json.find("type")) value.reject("{} has a type, so its value must be a number, not text", role);
      array = loadArray(value);
    } else {
      array = arrayOfType(require(json, "type", role));
      appendNumbers(value, array);
    }
    return array;
  }

  std::span<uint8_t> loadBuffer(const Json& json, const std::string& role) {
    const Json* const file = json.find("buffer");
    expectObject(json, role, format("{}, save, expect, ulp, atol, rtol, descriptor", file ? "buffer" : "type, count"));
    LaunchArray& entry = loaded_.arrays.emplace_back(LaunchArray{.role = role});
    if (file) {
      entry.array = loadArray(*file);
    } else {
      const Json* const count = json.find("count");
      if (!count) json.reject("{} needs one of the keys 'value', 'buffer', 'count' and 'local'", role);
      entry.array = arrayOfType(require(json, "type", role));
      entry.array.shape = {readWholeNumber(*count, "'count'", 0, kMaxZeroedBytes / entry.array.itemBytes)};
      entry.array.bytes.resize(entry.array.shape[0] * entry.array.itemBytes);
    }
    if (const Json* const save = json.find("save")) entry.saveAs = readSaveName(*save);
    loadExpectation(json, entry);
    return entry.array.bytes;
  }

  std::string readSaveName(const Json& json) const {
    const std::string& name = readText(json);
    if (name.starts_with('/') || format("/{}/", name).find("/../") != std::string::npos)
      json.reject("'save' must name a file inside the output folder, not '{}'", name);
    if (std::ranges::count(loaded_.arrays, name, &LaunchArray::saveAs))
      json.reject("two buffers are saved as '{}'", name);
    return name;
  }

  void loadExpectation(const Json& json, LaunchArray& entry) {
    const Json* const expect = json.find("expect");
    for (const std::string_view key : {"ulp", "atol", "rtol"})
      if (!expect && json.find(key)) json.find(key)->reject("'{}' has no effect without 'expect'", key);
    if (!expect) return;
    entry.expected = loadArray(*expect);
    if (entry.expected->bytes.size() != entry.array.bytes.size())
      expect->reject("{} has {} bytes, but '{}' has {}", entry.role, entry.array.bytes.size(), expect->text,
                     entry.expected->bytes.size());
    readOptional(json, "ulp", entry.tolerance.ulp);
    if (const Json* const bound = json.find("atol")) entry.tolerance.absolute = readBound(*bound);
    if (const Json* const bound = json.find("rtol")) entry.tolerance.relative = readBound(*bound);
  }

  Array loadArray(const Json& json) {
    const std::string& name = readText(json);
    try {
      return parseNpy(files_.read(name));
    } catch (const Error& error) {
      json.reject("'{}': {}", name, error.message);
    }
  }

  LoadedLaunch& loaded_;
  Packet& packet_;
  FileSource& files_;
};
}  // namespace

std::vector<Json> splitLaunchFile(std::string_view text) {
  Json root = parseJson(text);
  if (root.kind != Json::Kind::List) return {root};
  if (root.items.empty()) root.reject("the list of launches is empty");
  return std::move(root.items);
}

LoadedLaunch loadLaunch(const Json& json, FileSource& files) {
  LoadedLaunch loaded;
  Loader(loaded, files).load(json);
  return loaded;
}
}  // namespace swell::sim
