// The C API as a host program sees it, through the shared library.
#include <gtest/gtest.h>
#include <malloc.h>
#include <swell/swell.h>

#include <array>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {
using Result = std::unique_ptr<swell_result, decltype(&swell_result_free)>;
using Flags = std::vector<const char*>;

constexpr std::array kChips = {"-mcpu=gfx942", "-mcpu=gfx1100", "-mcpu=gfx1200", "-mcpu=gfx803"};

/// Each work-item sums the first `id` inputs, and divides by `divisor`.
std::string kernelNamed(const std::string& name) {
  return "define amdgpu_kernel void @" + name + R"((ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i32 %divisor) {
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    br label %loop
  loop:
    %at = phi i32 [0, %entry], [%next, %loop]
    %sum = phi i32 [0, %entry], [%more, %loop]
    %from = getelementptr i32, ptr addrspace(1) %in, i32 %at
    %value = load i32, ptr addrspace(1) %from
    %more = add i32 %sum, %value
    %next = add i32 %at, 1
    %again = icmp ult i32 %at, %id
    br i1 %again, label %loop, label %end
  end:
    %share = udiv i32 %more, %divisor
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %share, ptr addrspace(1) %to
    ret void
  }
)";
}

Result compile(const std::string& ir, Flags flags) {
  flags.push_back(nullptr);
  return {swell_compile(ir.data(), ir.size(), "sum.ll", flags.data()), swell_result_free};
}

std::string partOf(const Result& result, uint32_t part) {
  size_t size = 0;
  const char* const bytes = swell_result_part(result.get(), part, &size);
  return {bytes, size};
}

Result runSum(const std::string& code, std::array<uint32_t, 40>& out, size_t inputs) {
  std::vector<uint32_t> in(inputs);
  std::iota(in.begin(), in.end(), 0);
  uint32_t divisor = 3;
  const swell_argument arguments[] = {{.kind = SWELL_BUFFER, .data = in.data(), .size = 4 * in.size()},
                                      {.kind = SWELL_BUFFER, .data = out.data(), .size = sizeof out},
                                      {.kind = SWELL_VALUE, .data = &divisor, .size = sizeof divisor}};
  const swell_launch launch = {sizeof launch, "sum", arguments, 3, 1, {1}, {40}};
  return {swell_run(code.data(), code.size(), "sum.co", nullptr, &launch, nullptr), swell_result_free};
}

void expectRightSums(const std::string& code) {
  std::array<uint32_t, 40> out{};
  const Result ran = runSum(code, out, out.size());
  ASSERT_TRUE(swell_result_ok(ran.get())) << partOf(ran, SWELL_MESSAGES);
  for (uint32_t id = 0; id < out.size(); ++id) EXPECT_EQ(out[id], id * (id + 1) / 2 / 3);
}

TEST(Api, CompilesDisassemblesAndRuns) {
  const std::string code = partOf(compile(kernelNamed("sum"), {kChips[0]}), SWELL_OUTPUT);
  expectRightSums(code);
  const Result listed(swell_disassemble(code.data(), code.size(), nullptr, nullptr), swell_result_free);
  EXPECT_NE(partOf(listed, SWELL_OUTPUT).find("s_endpgm"), std::string::npos);
}

TEST(Api, DiagnosticsAreData) {
  const Result refused = compile("\n\ndefine nonsense", {kChips[0]});
  EXPECT_FALSE(swell_result_ok(refused.get()));
  const swell_diagnostic* const first = swell_result_diagnostic(refused.get(), 0);
  ASSERT_NE(first, nullptr);
  EXPECT_STREQ(first->file, "sum.ll");
  EXPECT_EQ(first->line, 3U);
  EXPECT_EQ(first->severity, uint32_t{SWELL_ERROR});
  EXPECT_EQ(swell_result_diagnostic(refused.get(), 1), nullptr);
}

TEST(Api, FaultNamesItsKernel) {
  std::array<uint32_t, 40> out{};
  const Result ran = runSum(partOf(compile(kernelNamed("sum"), {kChips[1]}), SWELL_OUTPUT), out, 39);
  ASSERT_FALSE(swell_result_ok(ran.get()));
  EXPECT_STREQ(swell_result_diagnostic(ran.get(), 0)->function, "kernel 'sum'");
}

TEST(Api, MisuseIsAnError) {
  const swell_launch unsized = {};
  for (swell_result* const result :
       {swell_compile(nullptr, 4, nullptr, nullptr), swell_disassemble("", 0, nullptr, nullptr),
        swell_run("", 0, nullptr, nullptr, nullptr, nullptr), swell_run("", 0, nullptr, nullptr, &unsized, nullptr),
        compile("", {"--no-such-flag"}).release()}) {
    EXPECT_FALSE(swell_result_ok(result));
    swell_result_free(result);
  }
}

TEST(Api, EightThreadsAtOnce) {
  const std::string ir = kernelNamed("sum") + kernelNamed("other") + kernelNamed("third");
  std::array<std::array<std::string, kChips.size()>, 8> codes;
  std::vector<std::jthread> threads;
  for (auto& mine : codes)
    threads.emplace_back([&] {
      for (size_t at = 0; at < 3 * kChips.size(); ++at) {
        std::string& code = mine[at % kChips.size()];
        code = partOf(compile(ir, {kChips[at % kChips.size()], "-j2"}), SWELL_OUTPUT);
        expectRightSums(code);
        EXPECT_FALSE(swell_result_ok(compile(ir + "junk", {kChips[0]}).get()));
      }
    });
  threads.clear();
  for (const auto& mine : codes) EXPECT_EQ(mine, codes[0]);
}

// Under ASan, whose heap mallinfo2 does not see, LeakSanitizer does the counting.
TEST(Api, ThousandCompilationsKeepNoMemory) {
  const auto bytesHeldAfter = [](unsigned count) {
    for (unsigned at = 0; at < count; ++at) {
      const bool isValid = at % 10 != 0;
      const std::string ir = kernelNamed("k" + std::to_string(at)) + (isValid ? "" : "junk");
      EXPECT_EQ(swell_result_ok(compile(ir, {kChips[at % kChips.size()]}).get()), isValid);
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  constexpr size_t kAllocatorsCacheBytes = size_t{16} << 10;
  const size_t before = bytesHeldAfter(200);
  EXPECT_LE(bytesHeldAfter(1000), before + kAllocatorsCacheBytes);
}
}  // namespace
