#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "object/msgpack.h"
#include "sim/module.h"
#include "swell/device.h"

namespace swell {
/// The kernels and variables of a loaded module, as the C API shows them. It must not outlive the module.
class ModuleCatalogue {
 public:
  explicit ModuleCatalogue(const sim::Module& module);
  ModuleCatalogue(const ModuleCatalogue&) = delete;

  std::span<const swell_kernel> kernels() const { return kernels_; }
  std::span<const swell_variable> variables() const { return variables_; }
  /// These give null if there is none.
  const swell_kernel* findKernel(std::string_view name) const;
  const swell_variable* findVariable(std::string_view name) const;

 private:
  swell_kernel describe(const LoadedKernel& kernel, const msgpack::Node& facts, uint64_t base);
  void listVariables(const sim::Module& module);

  msgpack::Node metadata_;  ///< holds the texts
  std::deque<swell_parameter> parameters_;
  std::deque<std::vector<const swell_parameter*>> parameterLists_;
  std::vector<swell_kernel> kernels_;
  std::vector<swell_variable> variables_;
  std::unordered_map<std::string_view, size_t> kernelIndices_, variableIndices_;
};
}  // namespace swell
