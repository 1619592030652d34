#include "runtime/opencl/compiler.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/opencl/descriptors.h"
#include "runtime/opencl/gpu.h"
#include "runtime/opencl/result.h"

namespace swell::opencl {
namespace {
namespace fs = std::filesystem;

std::vector<std::string> commonFlags() {
  const Gpu& gpu = Gpu::get();
  std::vector<std::string> flags = gpu.compilerFlags;
  flags.push_back(std::string("-mcpu=") + gpu.info.target_id);
  if (gpu.info.sanitizes) flags.emplace_back("--sanitize");
  if (!gpu.deviceLibrary.empty()) flags.push_back("--device-lib=" + gpu.deviceLibrary);
  return flags;
}

/// The source sees exactly the extensions and features that the device reports.
std::vector<std::string> sourceFlags(const CompileOptions& options) {
  const Gpu& gpu = Gpu::get();
  std::vector<std::string> flags = commonFlags();
  flags.insert(flags.end(), {"-g", "-D__OPENCL_VERSION__=300"});
  if (gpu.hasImages()) flags.emplace_back("-D__IMAGE_SUPPORT__=1");
  std::string offered = "--clang-flag=-cl-ext=-all,+cl_clang_storage_class_specifiers";
  for (const std::string& extension : gpu.extensions()) offered += ",+" + extension;
  for (const std::string& feature : gpu.languageFeatures()) {
    offered += ",+" + feature;
    // Clang does not know them all.
    if (options.hasOptionalFeatures) flags.push_back("-D" + feature + "=1");
  }
  flags.insert(flags.end(), {"--clang-flag=-Xclang", offered});
  flags.insert(flags.end(), options.flags.begin(), options.flags.end());
  return flags;
}

Compilation outcomeOf(const Result& result, cl_program_binary_type type) {
  Compilation outcome{.log = result.part(SWELL_MESSAGES)};
  if (result.succeeded()) outcome.binary = {type, {result.part(SWELL_OUTPUT)}};
  return outcome;
}

Compilation compile(const std::string& source, const std::vector<std::string>& flags, cl_program_binary_type type) {
  // An empty program is valid, but an empty file is not.
  const std::string text = source + "\n\n" + (Gpu::get().hasImages() ? samplerInitialiserSource() : "");
  return outcomeOf(Result(swell_compile(text.data(), text.size(), kSourceName, FlagList(flags).get())), type);
}

/// The headers that came as programs, as files for clang.
class HeaderFolder {
 public:
  HeaderFolder() : path_(fs::temp_directory_path() / "swell-headers-XXXXXX") {
    require(::mkdtemp(path_.data()), CL_OUT_OF_RESOURCES);
  }
  ~HeaderFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  /// Of two with one name, the first counts.
  void add(const Header& header) const {
    const fs::path name = fs::path(header.name).lexically_normal();
    require(name.has_filename() && name.is_relative() && *name.begin() != "..", CL_INVALID_VALUE);
    const fs::path file = path_ / name;
    if (fs::exists(file)) return;
    fs::create_directories(file.parent_path());
    require((std::ofstream(file, std::ios::binary) << header.text << std::flush).good(), CL_OUT_OF_RESOURCES);
  }

 private:
  std::string path_;
};
}  // namespace

Compilation buildExecutable(const std::string& source, const CompileOptions& options) {
  return compile(source, sourceFlags(options), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

Compilation compileObject(const std::string& source, const CompileOptions& options,
                          const std::vector<Header>& headers) {
  std::vector<std::string> flags = {"-c", "-emit-llvm"};
  std::optional<HeaderFolder> folder;
  if (!headers.empty()) flags.push_back("-I" + folder.emplace().path());
  for (const Header& header : headers) folder->add(header);
  std::ranges::copy(sourceFlags(options), std::back_inserter(flags));
  return compile(source, flags, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

Compilation linkExecutable(const std::vector<std::string>& modules) {
  std::vector<std::string> flags = commonFlags(), names;
  flags.emplace_back("--whole-program");
  std::vector<swell_input> inputs;
  names.reserve(modules.size());
  for (const std::string& module : modules) {
    names.push_back("object" + std::to_string(names.size() + 1) + ".bc");
    inputs.push_back({module.data(), module.size(), names.back().c_str()});
  }
  const Result linked(swell_compile_together(inputs.data(), inputs.size(), FlagList(flags).get()));
  return outcomeOf(linked, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}
}  // namespace swell::opencl
