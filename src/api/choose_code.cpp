#include <algorithm>

#include "api/build.h"
#include "object/code_object.h"
#include "object/offload_bundle.h"

namespace swell {
namespace {
/// What either leaves open, such as xnack, does not count against a match.
bool suits(const Target& code, const Target& wanted) {
  const auto isOpen = [](Setting setting) { return setting == Setting::Any || setting == Setting::Unsupported; };
  const auto agree = [&](Setting a, Setting b) { return a == b || isOpen(a) || isOpen(b); };
  return wanted.runsCodeFor(code) && agree(code.xnack, wanted.xnack) && agree(code.sramecc, wanted.sramecc);
}

/// `holder` is what messages call the file.
std::string chooseTargetId(const std::vector<BundleEntry>& entries, const std::string& cpu, std::string_view holder) {
  if (entries.empty()) fail("{} holds no code for an AMD GPU", holder);
  std::vector<std::string> ids;
  std::string held;
  for (const BundleEntry& entry : entries) {
    if (std::ranges::count(ids, entry.targetId)) continue;
    append(held, "{}{}", ids.empty() ? "" : ", ", entry.targetId);
    ids.push_back(entry.targetId);
  }
  if (cpu.empty() && ids.size() > 1) fail("{} holds code for {}; choose with -mcpu", holder, held);
  if (cpu.empty()) return ids.front();
  const Target wanted = findTarget(cpu);
  for (const std::string_view name : {wanted.name, wanted.genericName})
    for (const std::string& id : ids)
      if (id.substr(0, id.find(':')) == name && suits(findTarget(id), wanted)) return id;
  fail("{} holds code for {}, but not for {}", holder, held, cpu);
}

std::string codeInBundles(std::string_view bundles, const std::string& cpu, std::string_view holder) {
  std::vector<BundleEntry> entries = readOffloadBundles(bundles);
  const std::string chosen = chooseTargetId(entries, cpu, holder), chip = chosen.substr(0, chosen.find(':'));
  // Of a program's files, some may have been built for any setting of a feature.
  std::erase_if(entries, [&](const BundleEntry& entry) { return entry.targetId != chosen && entry.targetId != chip; });
  return entries.size() == 1 ? std::move(entries[0].code) : joinCodeObjects(entries);
}
}  // namespace

std::string codeObjectIn(std::string_view bytes, const Request& request) {
  const std::string& cpu = request.compiler.cpu;
  if (isOffloadBundle(bytes)) return codeInBundles(bytes, cpu, "the offload bundle");
  if (isHostFile(bytes)) {
    const std::string_view bundles = sectionOfHostFile(bytes, ".hip_fatbin");
    if (bundles.empty())
      throw Error{.message = "not a code object: it is an ELF file for another kind of machine, and holds no HIP code",
                  .notes = {"an object that was built with -fgpu-rdc gets its code when it is linked"}};
    return codeInBundles(bundles, cpu, "the program");
  }
  if (cpu.empty()) return std::string(bytes);
  const Target wanted = findTarget(cpu),
               actual = isR600Object(bytes) ? findTarget("cypress") : readCodeObject(bytes).target;
  if (!suits(actual, wanted)) fail("the code object is for {}, but -mcpu asks for {}", targetId(actual), cpu);
  return std::string(bytes);
}
}  // namespace swell
