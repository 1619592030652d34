#include "import/body/locations.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace swell {
namespace {
uint32_t entryOfFile(ModuleFacts& facts, const llvm::DIFile& file) {
  std::vector<std::string>& files = facts.module.sourceFiles;
  const auto [found, isNew] = facts.sourceFiles.try_emplace(&file, files.size());
  if (isNew) {
    const bool isWhole = file.getDirectory().empty() || file.getFilename().starts_with("/");
    files.push_back((isWhole ? "" : file.getDirectory().str() + "/") + file.getFilename().str());
  }
  return found->second;
}

uint32_t entryOfRoutine(ModuleFacts& facts, const llvm::DISubprogram& routine) {
  std::vector<std::string>& routines = facts.module.sourceRoutines;
  const auto [found, isNew] = facts.sourceRoutines.try_emplace(&routine, routines.size());
  if (isNew) routines.push_back(routine.getName().str());
  return found->second;
}
}  // namespace

void noteLocation(Body& body, const llvm::Instruction& inst) {
  std::vector<SourceLocation>& locations = body.function.locations;
  // From the instruction outwards, up to a call that has its entry already.
  llvm::SmallVector<const llvm::DILocation*, 8> chain;
  uint32_t entry = 0;
  for (const llvm::DILocation* place = inst.getDebugLoc().get(); place && place->getFile();
       place = place->getInlinedAt()) {
    const auto [known, isNew] = body.locations.try_emplace(place, 0);
    entry = known->second;
    if (!isNew) break;
    chain.push_back(place);
  }
  for (const llvm::DILocation* const place : llvm::reverse(chain)) {
    if (locations.empty()) locations.emplace_back();
    locations.push_back({.file = entryOfFile(body.facts, *place->getFile()),
                         .line = place->getLine(),
                         .column = place->getColumn(),
                         .routine = entryOfRoutine(body.facts, *place->getScope()->getSubprogram()),
                         .inlinedAt = entry});
    entry = body.locations[place] = uint32_t(locations.size() - 1);
  }
  if (entry) body.builder.location = entry;
}
}  // namespace swell
