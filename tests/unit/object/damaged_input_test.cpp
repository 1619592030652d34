#include <gtest/gtest.h>

#include <random>

#include "isa/decode.h"
#include "isa/print.h"
#include "object/assemble.h"
#include "object/disassemble.h"
#include "object/msgpack.h"
#include "support/error.h"

namespace swell {
namespace {
constexpr std::string_view kProgram = R"(
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.file 1 "sum.cl"
.globl sum
.type sum,@function
sum:
  .loc 1 3 7
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@gotpcrel32@lo+4
1: v_dual_mov_b32 v0, 1.5 :: v_dual_cndmask_b32 v1, v1, v2
  v_add_f16 v0.h, -|v1.l|, 0.5 clamp
  image_sample v[0:1], [v4, v9], s[0:7], s[8:11] dmask:0x3 dim:SQ_RSRC_IMG_2D
  ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 8, 1)
  s_waitcnt vmcnt(1) & lgkmcnt(0)
  s_cbranch_scc1 1b
  s_endpgm
.size sum, .-sum
.data
table: .quad sum+4
.rodata
.amdhsa_kernel sum
  .amdhsa_next_free_vgpr 10
  .amdhsa_next_free_sgpr (1 << 3) + 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: sum
    .symbol: 'sum.kd'
    .kernarg_segment_size: 8
    .reqd_workgroup_size: [ 64, 1, 1 ]
    .args:
      - .size: 8
        .name: !str "n\x0a"
.end_amdgpu_metadata
)";

/// Whether `work` ends with an Error. Anything worse fails the test by itself.
template <class Work>
bool isRefused(Work work) {
  try {
    return work(), false;
  } catch (const Error& error) {
    return !error.message.empty();
  }
}

TEST(DamagedInput, TheSoundObjectReadsBack) {
  const CodeObject object = readCodeObject(assemble(kProgram, ""));
  ASSERT_EQ(object.kernels.size(), 1U);
  const LoadedKernel& kernel = object.kernels[0];
  EXPECT_EQ(kernel.entryAddress, object.findSymbol("sum")->address);
  EXPECT_EQ(kernel.descriptor.vgprs(object.target), 16U);
  EXPECT_EQ(kernel.requiredWorkgroupSize[0], 64U);
  EXPECT_EQ(kernel.arguments.at(0).name, "n\n");
  EXPECT_EQ(object.lines.describe(kernel.entryAddress + 4), "sum.cl:3:7");
  EXPECT_EQ(object.relocations.size(), 2U);
}

TEST(DamagedInput, EveryTruncationOfAnObjectIsRefused) {
  const std::string file = assemble(kProgram, "");
  for (size_t size = 0; size < file.size(); size += 3)
    EXPECT_TRUE(isRefused([&] { readCodeObject(file.substr(0, size)); })) << size;
}

TEST(DamagedInput, AChangedByteOfAnObjectIsReadOrRefused) {
  const std::string file = assemble(kProgram, "");
  unsigned refused = 0;
  for (size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] = char(damaged[at] ^ (at % 8 == 3 ? 0x80 : 0x85));
    refused += isRefused([&] { disassemble(readCodeObject(damaged), true); });
  }
  EXPECT_GT(refused, 200U);
}

TEST(DamagedInput, AChangedCharacterOfTheTextIsReadOrRefused) {
  constexpr std::string_view kMarks = "\n\"[(-:,9 \\@|";
  unsigned refused = 0;
  for (size_t at = 0; at < kProgram.size(); ++at) {
    std::string damaged(kProgram);
    damaged[at] = kMarks[at % kMarks.size()];
    refused += isRefused([&] { assemble(damaged, ""); });
    isRefused([&] { assemble(kProgram.substr(0, at), ""); });
  }
  EXPECT_GT(refused, kProgram.size() / 2);
}

TEST(DamagedInput, RandomDwordsDecodeToRegistersThatExist) {
  std::mt19937 random;
  for (const Target& target : allTargets())
    for (unsigned round = 0; round < 10000; ++round) {
      const auto next = [&] { return uint32_t(random()); };
      const uint32_t words[4] = {next(), next(), next(), next()};
      MachineInst halves[2];
      if (!decode({reinterpret_cast<const char*>(words), sizeof words}, target, halves)) continue;
      const std::string text = toString(halves[0], target);
      for (const MachineOperand& source : halves[0].sources)
        ASSERT_TRUE(source.kind != MachineOperand::Kind::Register ||
                    number(source.reg) + source.dwords <= (target.hasAgprs ? kRegCount : 512))
            << text;
    }
}

TEST(DamagedInput, DeepNestingIsRefused) {
  EXPECT_TRUE(isRefused([] { msgpack::parse(std::string(100000, '\x91')); }));
  EXPECT_TRUE(isRefused([] { assemble(".long " + std::string(100000, '('), "gfx942"); }));
  std::string list;
  for (unsigned depth = 0; depth < 100000; ++depth) list += "- ";
  EXPECT_TRUE(isRefused([&] { assemble(".amdgpu_metadata\n" + list + "1\n.end_amdgpu_metadata", "gfx942"); }));
}
}  // namespace
}  // namespace swell
