#pragma once

#include "runtime/opencl/binary.h"
#include "runtime/opencl/build_options.h"

// The driver's calls of Swell's compiler.
namespace swell::opencl {
/// What messages and line tables call the source.
constexpr const char* kSourceName = "program.cl";

struct Compilation {
  Binary binary;  ///< of no type after a failure
  std::string log;
};

struct Header {
  std::string name, text;
};

Compilation buildExecutable(const std::string& source, const CompileOptions& options);
Compilation compileObject(const std::string& source, const CompileOptions& options, const std::vector<Header>& headers);
Compilation linkExecutable(const std::vector<std::string>& modules);
}  // namespace swell::opencl
