#include "object/msgpack.h"

#include "object/bytes.h"

namespace swell::msgpack {
namespace {
/// Tags of a family with several widths are consecutive, from the narrowest.
enum Tag : uint8_t {
  SmallMap = 0x80,
  SmallArray = 0x90,
  SmallString = 0xa0,
  Nil = 0xc0,
  False = 0xc2,
  True = 0xc3,
  Binary8 = 0xc4,
  Float32 = 0xca,
  Unsigned8 = 0xcc,
  Signed8 = 0xd0,
  String8 = 0xd9,
  Array16 = 0xdc,
  Map16 = 0xde,
  SmallNegative = 0xe0
};
using Kind = Node::Kind;

const Node& nil() {
  static const Node kNil;
  return kNil;
}

uint64_t readBigEndian(ByteReader& reader, unsigned bytes) {
  uint64_t number = 0;
  for (const char byte : reader.take(bytes)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

void appendBigEndian(std::string& out, uint64_t number, unsigned bytes) {
  while (bytes--) out += static_cast<char>(number >> 8 * bytes);
}

Node readNode(ByteReader& reader, unsigned depth) {
  if (depth > kMaxDepth) fail("the metadata is nested more than {} deep", kMaxDepth);
  const unsigned tag = reader.read<uint8_t>();
  const auto container = [&](Kind kind, uint64_t count) {
    Node node{kind};
    for (uint64_t left = kind == Kind::Map ? 2 * count : count; left; --left)
      node.items.push_back(readNode(reader, depth + 1));
    return node;
  };
  const auto string = [&](uint64_t bytes) { return Node{Kind::String, 0, std::string(reader.take(bytes))}; };
  const auto number = [&](unsigned firstTag, unsigned narrowest) {
    return readBigEndian(reader, narrowest << (tag - firstTag));
  };

  if (tag < SmallMap || tag >= SmallNegative) return {Kind::Integer, static_cast<int8_t>(tag)};
  if (tag < SmallArray) return container(Kind::Map, tag - SmallMap);
  if (tag < SmallString) return container(Kind::Array, tag - SmallArray);
  if (tag < Nil) return string(tag - SmallString);
  if (tag == Nil) return {};
  if (tag == False || tag == True) return {Kind::Boolean, tag == True};
  if (tag - Binary8 < 3) return string(number(Binary8, 1));
  if (tag - Float32 < 2) return {Kind::Float, static_cast<int64_t>(number(Float32, 4))};
  if (tag - Unsigned8 < 4) return {Kind::Integer, static_cast<int64_t>(number(Unsigned8, 1))};
  if (tag - Signed8 < 4) {
    const unsigned spare = 64 - (8 << (tag - Signed8));
    return {Kind::Integer, static_cast<int64_t>(number(Signed8, 1) << spare) >> spare};
  }
  if (tag - String8 < 3) return string(number(String8, 1));
  if (tag - Array16 < 2) return container(Kind::Array, number(Array16, 2));
  if (tag - Map16 < 2) return container(Kind::Map, number(Map16, 2));
  fail("the metadata has a value of the unknown type 0x{:x}", tag);
}

/// 0 for a number of one byte, up to 3 for one of eight.
unsigned widthClass(uint64_t number) { return (number > 0xff) + (number > 0xffff) + (number > 0xffffffff); }
}  // namespace

const Node& Node::operator[](std::string_view key) const {
  for (size_t at = 0; kind == Kind::Map && at < items.size(); at += 2)
    if (items[at].kind == Kind::String && items[at].text == key) return items[at + 1];
  return nil();
}

const Node& Node::operator[](int64_t key) const {
  for (size_t at = 0; kind == Kind::Map && at < items.size(); at += 2)
    if (items[at].kind == Kind::Integer && items[at].number == key) return items[at + 1];
  return nil();
}

Node parse(std::string_view bytes) {
  ByteReader reader(bytes, "the metadata");
  return readNode(reader, 0);
}

void Writer::put(unsigned tag, uint64_t number, unsigned bytes) {
  if (!open_.empty()) ++open_.back().items;
  bytes_ += static_cast<char>(tag);
  appendBigEndian(bytes_, number, bytes);
}

Writer& Writer::integer(int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  if (number >= -32 && number < 128) return put(bits & 0xff), *this;
  const unsigned width = widthClass(bits);
  return put((number < 0 ? Signed8 : Unsigned8) + width, bits, 1U << width), *this;
}

Writer& Writer::boolean(bool truth) { return put(truth ? True : False), *this; }

Writer& Writer::string(std::string_view text) {
  const unsigned width = widthClass(text.size());
  text.size() < 32 ? put(SmallString + unsigned(text.size())) : put(String8 + width, text.size(), 1U << width);
  bytes_ += text;
  return *this;
}

Writer& Writer::open(bool isMap) {
  put(Nil);
  open_.push_back({bytes_.size() - 1, 0, isMap});
  return *this;
}

Writer& Writer::close() {
  const auto [start, items, isMap] = open_.back();
  open_.pop_back();
  const uint32_t count = isMap ? items / 2 : items;
  if (count < 16) return bytes_[start] = static_cast<char>((isMap ? SmallMap : SmallArray) + count), *this;
  const bool isWide = count > 0xffff;
  std::string head(1, static_cast<char>((isMap ? Map16 : Array16) + isWide));
  appendBigEndian(head, count, isWide ? 4 : 2);
  bytes_.replace(start, 1, head);
  return *this;
}

Writer& Writer::node(const Node& node) {
  switch (node.kind) {
    case Kind::Nil: return put(Nil), *this;
    case Kind::Boolean: return boolean(node.number);
    case Kind::Integer: return integer(node.number);
    case Kind::Float:
      return put(Float32 + (node.number >> 32 != 0), static_cast<uint64_t>(node.number), node.number >> 32 ? 8 : 4),
             *this;
    case Kind::String: return string(node.text);
    case Kind::Array:
    case Kind::Map: break;
  }
  open(node.kind == Kind::Map);
  for (const Node& item : node.items) this->node(item);
  return close();
}
}  // namespace swell::msgpack
