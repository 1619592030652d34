#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swell {
enum class FileType : uint8_t { Object, Assembly, GenericText };

/// What the user asked of one compilation. Names follow llc's flags.
struct Options {
  std::string cpu;       ///< empty: as the module's functions say
  std::string features;  ///< -mattr
  std::string triple;    ///< -mtriple; empty: as the module says
  FileType fileType = FileType::Object;
  bool leavesUnlinked = false;  ///< -c: the object is relocatable, and other objects may define what it uses
  bool isWholeProgram =
      false;  ///< nothing outside calls its functions, so only the kernels are kept for their own sake
  std::vector<std::string> libraries;  ///< files of LLVM IR, searched in turn for what the input does not define
  unsigned optimisationLevel = 3;
  bool runsOptimiser = false;      ///< --optimize: the input is as a front end leaves it
  unsigned threads = 0;            ///< 0: one for each core
  unsigned codeObjectVersion = 0;  ///< 0: as the module says
  bool contractsFreely = false;    ///< -fp-contract=fast
  bool neverContracts = false;     ///< -fp-contract=off
  bool usesDivergentRegisterIndexing = false;
  bool removesRedundantEndCf = true;
  bool sanitizes = false;  ///< leaves gaps between variables, and marks atomics and fences

  bool enablesPipeliner = true;
  bool pipelinerPeels = false;         ///< -pipeliner-experimental-cg
  unsigned pipelinerForcedStages = 0;  ///< overrides the cost model
  std::string passRemarks;

  std::vector<std::string> runPasses;
  std::string stopAfter, stopBefore;
  bool printsAfterAll = false;
  bool verifies = false;  ///< -verify-machineinstrs
  bool timesPasses = false;
  bool guardsReader = true;  ///< --signal-guard

  bool optimises() const { return optimisationLevel > 0; }
};
}  // namespace swell
