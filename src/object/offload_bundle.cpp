#include "object/offload_bundle.h"

#include <zlib.h>
#include <zstd.h>
#include <memory>
#include "object/bytes.h"

namespace swell {
namespace {
constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__", kCompressedMagic = "CCOB";
constexpr std::string_view kHostEntry = "host-x86_64-unknown-linux-gnu-", kDevicePrefix = "hipv4-amdgcn-amd-amdhsa--";
/// The runtime maps each code object where it lies.
constexpr uint64_t kEntryAlignBytes = 4096;
constexpr uint64_t kMaxPlainBytes = uint64_t{4} << 30;

/// "gfx942:xnack" for "gfx942:xnack-".
std::string withoutSettings(std::string id) {
  return std::erase_if(id, [](char c) { return c == '+' || c == '-'; }), id;
}

void checkDistinct(const std::string& a, const std::string& b) {
  if (a == b) fail("the offload bundle would hold {} twice", a);
  if (a.substr(0, a.find(':')) == b.substr(0, b.find(':')) && withoutSettings(a) != withoutSettings(b))
    fail("an offload bundle cannot hold both {} and {}: entries for one chip must name the same features", a, b);
}

/// Returns the bytes that the bundle takes.
size_t readPlain(std::string_view bytes, std::vector<BundleEntry>& entries) {
  ByteReader header(bytes, "the offload bundle");
  if (header.take(kMagic.size()) != kMagic) fail("the compressed offload bundle holds something else");
  size_t end = 0, copied = 0;
  for (auto left = header.read<uint64_t>(); left; --left) {
    const auto offset = header.read<uint64_t>(), size = header.read<uint64_t>();
    const std::string_view name = header.take(header.read<uint64_t>());
    const std::string_view code = ByteReader(bytes, "the offload bundle").skip(offset).take(size);
    end = std::max(end, offset + size);
    if ((copied += size) > bytes.size()) fail("the entries of the offload bundle overlap");
    if (const size_t chip = name.find("-gfx"); chip != name.npos && name.find("-amdg") != name.npos)
      entries.push_back({std::string(name.substr(chip + 1)), std::string(code)});
  }
  return std::max(end, bytes.size() - header.left());
}

/// The header has a version and a method, the whole size from version 2 on, the plain size, and a hash. Version 3 has
/// sizes of 64 bits.
std::string takeCompressed(std::string_view& bytes) {
  enum Method : uint16_t { Zlib, Zstd };
  ByteReader header = ByteReader(bytes, "the compressed offload bundle").skip(kCompressedMagic.size());
  const auto version = header.read<uint16_t>(), method = header.read<uint16_t>();
  if (version < 1 || version > 3 || method > Zstd)
    fail("the offload bundle is compressed in format {} by method {}, which Swell does not know", version, method);
  const auto readSize = [&] { return version == 3 ? header.read<uint64_t>() : header.read<uint32_t>(); };
  const uint64_t wholeBytes = version == 1 ? bytes.size() : readSize(), plainBytes = readSize();
  header.skip(sizeof(uint64_t));
  const std::string_view packed = header.take(wholeBytes - (bytes.size() - header.left()));
  if (plainBytes > kMaxPlainBytes)
    fail("the offload bundle would take {} bytes; the limit is {}", plainBytes, kMaxPlainBytes);
  bytes.remove_prefix(wholeBytes);

  // Left untouched, so that a wrong size costs no memory.
  const auto plain = std::make_unique_for_overwrite<char[]>(plainBytes);
  uLongf made = plainBytes;
  if (method == Zstd) {
    made = ZSTD_decompress(plain.get(), plainBytes, packed.data(), packed.size());
  } else if (uncompress(reinterpret_cast<Bytef*>(plain.get()), &made, reinterpret_cast<const Bytef*>(packed.data()),
                        packed.size()) != Z_OK) {
    made = ~uLongf{0};
  }
  if (made != plainBytes) fail("the compressed offload bundle is damaged");
  return {plain.get(), plainBytes};
}
}  // namespace

bool isOffloadBundle(std::string_view bytes) {
  return bytes.starts_with(kMagic) || bytes.starts_with(kCompressedMagic);
}

std::vector<BundleEntry> readOffloadBundles(std::string_view bytes) {
  std::vector<BundleEntry> entries;
  while (isOffloadBundle(bytes)) {
    if (bytes.starts_with(kMagic)) {
      bytes.remove_prefix(readPlain(bytes, entries));
    } else {
      readPlain(takeCompressed(bytes), entries);
    }
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  }
  return entries;
}

std::string writeOffloadBundle(std::span<const BundleEntry> entries) {
  for (const BundleEntry& entry : entries)
    for (const BundleEntry* earlier = entries.data(); earlier != &entry; ++earlier)
      checkDistinct(earlier->targetId, entry.targetId);
  return joinCodeObjects(entries);
}

std::string joinCodeObjects(std::span<const BundleEntry> entries) {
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
  for (const BundleEntry& entry : entries) add(format("{}{}", kDevicePrefix, entry.targetId), entry.code);
  header.resize(roundUp(header.size(), kEntryAlignBytes));
  for (const size_t place : offsetPlaces)
    storeBytes(header, place, ByteReader(header, "the header").skip(place).read<uint64_t>() + header.size());
  return header + body;
}
}  // namespace swell
