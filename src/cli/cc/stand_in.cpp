#include "cli/cc/stand_in.h"

#include <algorithm>
#include <deque>

#include "cli/cc/jobs.h"
#include "cli/cc/session.h"
#include "object/archive.h"
#include "support/error.h"
#include "support/files.h"
#include "support/folders.h"
#include "support/subprocess.h"

namespace swell::cc {
namespace {
constexpr std::string_view kFlagsWithValue[] = {"-flavor", "-m",     "-o",      "-L",      "-z",    "-u",
                                                "-e",      "-mllvm", "-plugin", "-soname", "-rpath"};

/// What a link is made of.
struct Inputs {
  std::deque<std::string> files;
  std::vector<Input> bitcode;
  std::string obstacle;  ///< the first thing that Swell cannot link with

  void add(Input input) {
    if (input.bytes.starts_with("BC\xc0\xde")) return bitcode.push_back(std::move(input));
    if (obstacle.empty()) obstacle = input.name;
  }
};

Inputs readInputs(std::span<const std::string> flags) {
  Inputs inputs;
  bool takesWholeArchives = false;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::string& word = flags[at];
    if (word == "--whole-archive" || word == "--no-whole-archive") takesWholeArchives = word == "--whole-archive";
    if (word.starts_with("-l") || word == "-r") inputs.add({.name = word});
    if (std::ranges::count(kFlagsWithValue, word)) ++at;
    if (word.starts_with('-')) continue;
    const std::string& bytes = inputs.files.emplace_back(readFile(word));
    // Unbundling leaves an empty file for an object that has no device code.
    if (bytes.empty()) continue;
    if (!isArchive(bytes) || !takesWholeArchives) {
      inputs.add({bytes, word});
      continue;
    }
    for (const std::string_view member : blamingFile(word, [&] { return membersOfArchive(bytes); }))
      inputs.add({member, word});
  }
  return inputs;
}

Words flagsForSwell(std::span<const std::string> flags, const Session& session) {
  Words ours = {"-x=ir", "-mcpu=" + suffixAfter(flags, "-plugin-opt=mcpu="),
                "-mattr=" + suffixAfter(flags, "-plugin-opt=-mattr=")};
  if (has(flags, "--no-undefined")) ours.emplace_back("--whole-program");
  if (session.has(Session::Mark::Sanitizes)) ours.emplace_back("--sanitize");
  if (has(flags, "-plugin-opt=O0")) {
    ours.emplace_back("-O0");
  } else if (!session.has(Session::Mark::LlvmOptimises)) {
    ours.emplace_back("--optimize");
  }
  return ours;
}

/// Returns whether the output is there.
bool compileInstead(std::span<const std::string> flags, const Session& session) {
  const Inputs inputs = readInputs(flags);
  if (inputs.bitcode.empty()) return false;
  if (!inputs.obstacle.empty())
    return session.giveUp(format("the bitcode is to be linked with '{}'", inputs.obstacle)), false;
  return session.deliver(compileTogether(inputs.bitcode, flagsForSwell(flags, session)), valueOf(flags, "-o"));
}
}  // namespace

bool isLinkersName(std::string_view path) { return std::ranges::count(kLinkersNames, nameInFolder(path)); }

int standInForLinker(Words command) {
  const Session session(folderOf(command[0]));
  const Words flags = expandResponseFiles(std::span(command).subspan(1));
  if (areFlagsOfDeviceLink(flags) && compileInstead(flags, session)) return 0;
  command[0] = session.pathOfReal(nameInFolder(command[0]));
  if (!isRegularFile(command[0])) fail("this link needs lld, which is not installed beside the compiler");
  becomeProgram(command);
}
}  // namespace swell::cc
