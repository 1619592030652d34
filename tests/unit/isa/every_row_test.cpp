#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "isa/assembler/parse_inst.h"
#include "isa/decode.h"
#include "isa/op_info.h"
#include "isa/print.h"
#include "sample_insts.h"
#include "support/error.h"
#include "support/files.h"

namespace swell {
namespace {
struct Sample {
  std::string text, bytes;
};

std::string bytesOf(const EncodedInst& encoded) {
  return {reinterpret_cast<const char*>(encoded.words), size_t{4} * encoded.dwords};
}

std::string listed(std::string_view bytes) {
  std::string list;
  for (const char byte : bytes) append(list, "{}0x{:x}{:x}", list.empty() ? "[" : ",", uint8_t(byte) >> 4, byte & 15);
  return list + ']';
}

void addPairs(std::vector<Sample>& samples, Op op, const Target& target) {
  for (const Encoding half : {Encoding::DualFirst, Encoding::DualSecond}) {
    if (!target.hasDualIssue || !hasEncoding(op, half, target)) continue;
    MachineInst own, other = sampleInsts(Op::VMovB32, target).front();
    for (const MachineInst& sample : sampleInsts(op, target))
      if (sample.encoding == Encoding::Short && !own.resultCount) own = sample;
    other.results[0].reg = vgpr(11);
    other.sources[0].reg = vgpr(13);
    const auto [first, second] = half == Encoding::DualFirst ? std::pair(&own, &other) : std::pair(&other, &own);
    first->encoding = Encoding::DualFirst;
    second->encoding = Encoding::DualSecond;
    samples.push_back(
        {toString(*first, target) + toString(*second, target), bytesOf(encodeDual(*first, *second, target))});
  }
}

class EveryRow : public testing::TestWithParam<std::pair<const char*, const char*>> {
 protected:
  EveryRow() {
    for (unsigned op = 0; op < kOpCount; ++op) {
      const std::vector<MachineInst> insts = sampleInsts(Op(op), target);
      EXPECT_EQ(insts.empty(), !hasOp(target, Op(op))) << mirName(Op(op));
      for (size_t at = 0; at < insts.size(); ++at) try {
          samples.push_back({toString(insts[at], target), bytesOf(encode(insts[at], target))});
        } catch (const Error& error) {
          EXPECT_TRUE(at && insts[at].encoding == insts[at - 1].encoding) << error.message;
        }
      addPairs(samples, Op(op), target);
    }
  }

  const Target target = findTarget(GetParam().first, GetParam().second);
  std::vector<Sample> samples;
};

TEST_P(EveryRow, DecodesToWhatWasEncoded) {
  for (const Sample& sample : samples) {
    MachineInst halves[2];
    std::string text;
    const unsigned count = decode(sample.bytes, target, halves);
    for (unsigned half = 0; half < count; ++half) printInst(text, halves[half], target);
    EXPECT_EQ(text, sample.text);
    EXPECT_EQ(halves[0].sizeBytes, sample.bytes.size()) << sample.text;
    EXPECT_EQ(decode(std::string_view(sample.bytes).substr(0, sample.bytes.size() - 4), target, halves), 0U)
        << sample.text;
  }
}

TEST_P(EveryRow, AssemblesFromItsText) {
  struct NoSymbols final : SymbolScope {
    Quantity lookUp(const std::string& name) override { fail("'{}' is no symbol", name); }
  } scope;
  for (const Sample& sample : samples) try {
      Scanner scanner(sample.text);
      EXPECT_EQ(listed(bytesOf(parseInst(scanner, scope, target).encoded)), listed(sample.bytes)) << sample.text;
      EXPECT_TRUE(scanner.atEnd()) << sample.text;
    } catch (const Error& error) {
      ADD_FAILURE() << sample.text << ": " << error.message;
    }
}

TEST_P(EveryRow, HasTheBytesThatLlvmGivesItsText) {
  std::string text;
  for (const Sample& sample : samples) append(text, "{}\n", sample.text);
  const std::string path = format("{}swell-rows-{}", testing::TempDir(), getpid());
  writeFile(path + ".s", text);
  const int status =
      std::system(format("llvm-mc-22 -triple=amdgcn -mcpu={} -mattr={} -show-encoding {}.s >{}.out 2>{}.err",
                         target.name, GetParam().second, path, path, path)
                      .c_str());
  const std::string listing = readFile(path + ".out"), errors = readFile(path + ".err");
  for (const char* suffix : {".s", ".out", ".err"}) unlink((path + suffix).c_str());
  EXPECT_EQ(status, 0) << errors;

  size_t at = 0;
  for (size_t line = 1; line <= samples.size(); ++line) {
    if (status && errors.find(format(".s:{}:", line)) != errors.npos) continue;
    at = listing.find("encoding: ", at);
    ASSERT_NE(at, listing.npos);
    at += std::strlen("encoding: ");
    EXPECT_EQ(listing.substr(at, listing.find('\n', at) - at), listed(samples[line - 1].bytes))
        << samples[line - 1].text;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, EveryRow,
                         testing::Values(std::pair("gfx803", ""), std::pair("gfx942", ""), std::pair("gfx906", ""),
                                         std::pair("gfx908", ""), std::pair("gfx90a", ""), std::pair("gfx950", ""),
                                         std::pair("gfx1030", ""), std::pair("gfx1100", ""),
                                         std::pair("gfx1151", "+wavefrontsize64"), std::pair("gfx1200", ""),
                                         std::pair("gfx1201", "+wavefrontsize64")),
                         [](const auto& test) { return std::string(test.param.first); });
}  // namespace
}  // namespace swell
