#pragma once

#include "cli/cc/words.h"

namespace swell::cc {
/// One of the programs that clang's driver would run.
struct Job {
  Words words;

  /// Clang compiles for an AMD GPU, to bitcode or beyond.
  bool compilesForDevice() const;
  /// The same, with LLVM's code generator.
  bool generatesDeviceCode() const { return compilesForDevice() && !has(words, "-emit-llvm-bc"); }
  /// lld links code for an AMD GPU, or a wrapper may have it do so.
  bool linksForDevice() const;
  /// Whether some of LLVM's passes do more than optimise, as a sanitizer's do, or there is no optimising to take over.
  bool needsLlvmPasses() const;
};

bool areFlagsOfDeviceLink(std::span<const std::string> words);

/// What `command -###` lists. There are none if the program is not clang, or does not take the command.
std::vector<Job> listJobs(const Words& command);
}  // namespace swell::cc
