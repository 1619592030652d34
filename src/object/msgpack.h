#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// MessagePack, in which a code object holds its metadata.
namespace swell::msgpack {
/// A map's items are its keys and values in turn.
struct Node {
  enum class Kind : uint8_t { Nil, Boolean, Integer, Float, String, Array, Map };
  Kind kind = Kind::Nil;
  int64_t number = 0;
  std::string text;
  std::vector<Node> items;

  /// The value for a key of a map, or Nil.
  const Node& operator[](std::string_view key) const;
  const Node& operator[](int64_t key) const;
  uint32_t asUnsigned() const { return static_cast<uint32_t>(number); }
};

/// Throws an Error for damaged data, or for nesting deeper than kMaxDepth.
Node parse(std::string_view bytes);
constexpr unsigned kMaxDepth = 32;

/// Appends values. A container's size is filled in when it is closed.
class Writer {
 public:
  Writer& integer(int64_t number);
  Writer& boolean(bool truth);
  Writer& string(std::string_view text);
  Writer& openArray() { return open(false); }
  Writer& openMap() { return open(true); }
  Writer& close();
  Writer& node(const Node& node);

  std::string take() { return std::move(bytes_); }

 private:
  struct Container {
    size_t start;
    uint32_t items;
    bool isMap;
  };
  Writer& open(bool isMap);
  void put(unsigned tag, uint64_t number = 0, unsigned bytes = 0);

  std::string bytes_;
  std::vector<Container> open_;
};
}  // namespace swell::msgpack
