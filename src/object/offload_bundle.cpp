#include "object/offload_bundle.h"

#include "object/bytes.h"

namespace swell {
namespace {
constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__", kCompressedMagic = "CCOB";
constexpr std::string_view kHostEntry = "host-x86_64-unknown-linux-gnu-", kDevicePrefix = "hipv4-amdgcn-amd-amdhsa--";
/// The runtime maps each code object where it lies.
constexpr uint64_t kEntryAlignBytes = 4096;

/// "gfx942:xnack" for "gfx942:xnack-".
std::string withoutSettings(std::string id) {
  return std::erase_if(id, [](char c) { return c == '+' || c == '-'; }), id;
}

void checkDistinct(const std::string& a, const std::string& b) {
  if (a == b) fail("the offload bundle would hold {} twice", a);
  if (a.substr(0, a.find(':')) == b.substr(0, b.find(':')) && withoutSettings(a) != withoutSettings(b))
    fail("an offload bundle cannot hold both {} and {}: entries for one chip must name the same features", a, b);
}
}  // namespace

bool isOffloadBundle(std::string_view bytes) {
  return bytes.starts_with(kMagic) || bytes.starts_with(kCompressedMagic);
}

std::vector<BundleEntry> readOffloadBundle(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) fail("the offload bundle is compressed; open it with clang-offload-bundler first");
  ByteReader header(bytes, "the offload bundle");
  std::vector<BundleEntry> entries;
  for (uint64_t left = header.skip(kMagic.size()).read<uint64_t>(); left; --left) {
    const auto offset = header.read<uint64_t>(), size = header.read<uint64_t>();
    const std::string_view name = header.take(header.read<uint64_t>());
    const std::string_view code = ByteReader(bytes, "the offload bundle").skip(offset).take(size);
    if (const size_t chip = name.find("-gfx"); chip != name.npos && name.find("-amdgcn-") != name.npos)
      entries.push_back({std::string(name.substr(chip + 1)), code});
  }
  return entries;
}

std::string writeOffloadBundle(std::span<const BundleEntry> entries) {
  std::string header(kMagic), body;
  std::vector<size_t> offsetPlaces;
  const auto add = [&](std::string_view name, std::string_view code) {
    body.resize(roundUp(body.size(), kEntryAlignBytes));
    offsetPlaces.push_back(header.size());
    for (const uint64_t field : {body.size(), code.size(), name.size()}) appendBytes(header, field);
    header += name;
    body += code;
  };
  appendBytes(header, uint64_t{entries.size() + 1});
  add(kHostEntry, {});
  for (const BundleEntry& entry : entries) {
    for (const BundleEntry* earlier = entries.data(); earlier != &entry; ++earlier)
      checkDistinct(earlier->targetId, entry.targetId);
    add(format("{}{}", kDevicePrefix, entry.targetId), entry.code);
  }
  header.resize(roundUp(header.size(), kEntryAlignBytes));
  for (const size_t place : offsetPlaces)
    storeBytes(header, place, ByteReader(header, "the header").skip(place).read<uint64_t>() + header.size());
  return header + body;
}
}  // namespace swell
