#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "object/kernel_descriptor.h"
#include "object/line_table.h"
#include "target/target.h"

// A code object as its user sees it. Addresses count from the start of its image in memory.
namespace swell {
struct LoadedSegment {
  uint64_t address = 0, sizeBytes = 0;
  bool isWritable = false, isExecutable = false;
};

struct ObjectSymbol {
  std::string name;
  uint64_t address = 0, sizeBytes = 0;
  bool isFunction = false, isDefined = true, isLocal = false;
};

/// What the loader writes at `address`. Without a symbol, the addend counts from the image's base.
struct Relocation {
  enum class Kind : uint8_t { Abs32Lo, Abs32Hi, Abs64 };
  Kind kind = Kind::Abs64;
  uint64_t address = 0;
  int64_t addend = 0;
  std::string undefinedSymbol;
};

struct ArgumentMetadata {
  std::string name, typeName, valueKind, addressSpace;  ///< as the metadata spells them: "global_buffer", "local"
  uint32_t offsetBytes = 0, sizeBytes = 0, pointeeAlignBytes = 0;
  bool isHidden() const { return valueKind.starts_with("hidden_"); }
};

struct LoadedKernel {
  std::string name;
  uint64_t descriptorAddress = 0, entryAddress = 0, codeBytes = 0;
  KernelDescriptor descriptor;
  // The rest is from the metadata.
  std::vector<ArgumentMetadata> arguments;
  uint32_t kernargBytes = 0, kernargAlignBytes = 0;
  uint32_t ldsBytes = 0, scratchBytes = 0;
  uint32_t sgprs = 0, vgprs = 0, agprs = 0, spilledSgprs = 0, spilledVgprs = 0;  ///< `vgprs` includes `agprs`
  uint32_t waveSize = 64, maxWorkgroupSize = 1024, requiredWorkgroupSize[3] = {};
  bool hasDynamicStack = false, hasUniformWorkgroups = false;
  bool namesLanguage = false;  ///< as those from OpenCL and HIP do, and those from Triton do not
};

/// A function of an amdpal object. What its metadata does not say is 0.
struct LoadedShader {
  std::string name;
  uint64_t entryAddress = 0, codeBytes = 0;
  std::string stage;  ///< ".ps", ".cs"; empty for a function that is only called or chained to
  uint32_t sgprs = 0, vgprs = 0, scratchBytes = 0, ldsBytes = 0, waveSize = 0;
};

struct CodeObject {
  Target target;         ///< with the wave size of the first kernel or shader; see targetOf
  unsigned version = 0;  ///< 0 unless it is for HSA
  std::string image;     ///< every segment at its address, before relocation
  std::vector<LoadedSegment> segments;
  std::vector<ObjectSymbol> symbols;  ///< by rising address
  std::vector<Relocation> relocations;
  std::vector<LoadedKernel> kernels;
  std::vector<LoadedShader> shaders;
  std::vector<std::string> printfFormats;
  std::string metadata;  ///< MessagePack: see object/msgpack.h
  LineTable lines;

  /// These give null if there is none.
  const LoadedKernel* findKernel(std::string_view name) const;
  const LoadedShader* findShader(std::string_view name) const;
  const ObjectSymbol* findSymbol(std::string_view name) const;
  const ObjectSymbol* functionAt(uint64_t address) const;

  /// `target` with the kernel's wave size.
  Target targetOf(const LoadedKernel& kernel) const;
  /// The image as it is when loaded at `base`. Throws an Error if it needs a symbol that it does not define.
  std::string relocatedImage(uint64_t base) const;
};

/// Reads a linked object, or lays out and links a relocatable one. Throws an Error for anything damaged.
/// An offload bundle for one chip, as `joinCodeObjects` makes it, reads as one object with the kernels of all.
CodeObject readCodeObject(std::string_view file);
/// Lays `part` out behind what `whole` holds.
void appendCodeObject(CodeObject& whole, CodeObject part);
/// Whether it is a program, a library or an object for a 64-bit CPU.
bool isHostFile(std::string_view file);
/// Empty if there is no such section.
std::string_view sectionOfHostFile(std::string_view file, std::string_view name);
/// Whether the header is that of an object for the R600 family, which readCodeObject refuses.
bool isR600Object(std::string_view file);
}  // namespace swell
