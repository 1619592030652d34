#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swell::r600 {
/// A kernel's part of `.AMDGPU.config`: what the driver writes to the chip's registers before a launch.
struct KernelConfig {
  uint32_t registers = 0;
  uint32_t stackEntries = 0;
  uint32_t ldsDwords = 0;
};

/// A kernel or a constant, both of which lie in `.text`.
struct TextSymbol {
  enum class Binding : uint8_t { Local, Global, Weak };

  std::string name;
  uint32_t offsetBytes = 0, sizeBytes = 0;
  bool isKernel = false;
  Binding binding = Binding::Global;
  uint8_t visibility = 0;  ///< as ELF numbers it
  KernelConfig config;
};

/// A dword of `.text` to which the loader adds a symbol's offset.
struct Relocation {
  /// For `symbol`: the dword counts from the start of `.text` already.
  static constexpr uint32_t kText = 0xffffffff;

  uint32_t offsetBytes = 0;
  uint32_t symbol = kText;  ///< an entry of ObjectFile::symbols
};

/// The relocatable 32-bit ELF file that Mesa's driver loads.
struct ObjectFile {
  std::string text;
  std::vector<TextSymbol> symbols;  ///< by offset
  std::vector<Relocation> relocations;

  std::string_view bytesOf(const TextSymbol& symbol) const {
    return std::string_view(text).substr(symbol.offsetBytes, symbol.sizeBytes);
  }
  /// `text` with the relocations applied.
  std::string relocatedText() const;
};

/// Whether the bytes start like a 32-bit ELF file, which no code object of a later family is.
bool isObjectFile(std::string_view bytes);
/// Throws an Error for a damaged file, or one for another chip.
ObjectFile readObjectFile(std::string_view bytes);
std::string writeObjectFile(const ObjectFile& object);
}  // namespace swell::r600
