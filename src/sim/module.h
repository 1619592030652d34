#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "object/code_object.h"
#include "sim/device.h"

namespace swell::sim {
class Program;

/// A code object loaded on a device, with variables of its own. The device must outlive it.
class Module {
 public:
  enum class Constants : uint8_t { ReadOnly, Writable };
  /// Throws an Error if the object cannot be loaded.
  Module(Device& device, std::shared_ptr<const CodeObject> object, Constants constants = Constants::ReadOnly);
  Module(const Module&) = delete;
  ~Module();

  Device& device() const { return device_; }
  const CodeObject& object() const { return *object_; }
  /// The device's address of the object's address 0.
  uint64_t base() const { return base_; }
  std::string_view image() const { return image_; }

  /// These throw an Error that suggests other names.
  const LoadedKernel& kernelNamed(const std::string& name) const;
  const ObjectSymbol& shaderNamed(const std::string& name) const;
  /// The loaded address of a function or a variable.
  uint64_t addressOf(const std::string& symbol) const;

  /// The code that an earlier dispatch of the kernel decoded, or null. One thread at a time has it.
  std::unique_ptr<Program> takeProgram(const LoadedKernel& kernel);
  void keepProgram(const LoadedKernel& kernel, std::unique_ptr<Program> program);

 private:
  std::string suggestEntryPoint(const std::string& name) const;

  Device& device_;
  const std::shared_ptr<const CodeObject> object_;
  uint64_t base_ = 0;
  std::shared_ptr<HostPages> pages_;
  std::string_view image_;
  std::unordered_map<std::string_view, const LoadedKernel*> kernels_;
  std::mutex mutex_;
  std::unordered_multimap<const LoadedKernel*, std::unique_ptr<Program>> programs_;
};
}  // namespace swell::sim
