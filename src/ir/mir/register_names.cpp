#include "ir/mir/register_names.h"

#include "target/target.h"

namespace swell {
namespace {
struct SpecialRegister {
  char name[24];
  Reg reg;
  uint8_t dwords;
};
constexpr SpecialRegister kSpecialRegisters[] = {
    {"exec", Reg::Exec, 2},
    {"exec_lo", Reg::Exec, 1},
    {"exec_hi", Reg::ExecHi, 1},
    {"vcc", Reg::Vcc, 2},
    {"vcc_lo", Reg::Vcc, 1},
    {"vcc_hi", Reg::VccHi, 1},
    {"scc", Reg::Scc, 1},
    {"m0", Reg::M0, 1},
    {"mode", Reg::Mode, 1},
    {"sgpr_null", Reg::Null, 1},
    {"sgpr_null64", Reg::Null, 2},
    {"flat_scr", Reg::FlatScratch, 2},
    {"flat_scr_lo", Reg::FlatScratch, 1},
    {"flat_scr_hi", Reg::FlatScratchHi, 1},
    {"xnack_mask", Reg::XnackMask, 2},
    {"xnack_mask_lo", Reg::XnackMask, 1},
    {"xnack_mask_hi", Reg::XnackMaskHi, 1},
    {"src_shared_base", Reg::SharedBase, 2},
    {"src_shared_base_lo", Reg::SharedBase, 1},
    {"src_shared_limit", Reg::SharedLimit, 2},
    {"src_shared_limit_lo", Reg::SharedLimit, 1},
    {"src_private_base", Reg::PrivateBase, 2},
    {"src_private_base_lo", Reg::PrivateBase, 1},
    {"src_private_limit", Reg::PrivateLimit, 2},
    {"src_private_limit_lo", Reg::PrivateLimit, 1},
    {"src_vccz", Reg::Vccz, 1},
    {"src_execz", Reg::Execz, 1},
    {"src_scc", Reg::Scc, 1},
};

struct RegisterFile {
  char name[5];
  Reg first;
  unsigned count;
};
constexpr RegisterFile kRegisterFiles[] = {
    {"sgpr", sgpr(0), 106}, {"ttmp", Reg::Ttmp0, 16}, {"vgpr", vgpr(0), 256}, {"agpr", agpr(0), 256}};

constexpr unsigned kMaxDwords = 32;

bool takePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<unsigned> takeNumber(std::string_view& text) {
  unsigned digits = 0, number = 0;
  for (; digits < text.size() && digits < 5 && text[digits] >= '0' && text[digits] <= '9'; ++digits)
    number = number * 10 + unsigned(text[digits] - '0');
  text.remove_prefix(digits);
  return digits ? std::optional(number) : std::nullopt;
}

/// Reads "x4_x5_x6" for the stem "x".
std::optional<DwordRange> findRun(std::string_view name, std::string_view stem) {
  DwordRange run;
  do {
    if (!takePrefix(name, stem)) return {};
    const std::optional<unsigned> number = takeNumber(name);
    if (!number || (run.dwords && *number != run.first + run.dwords)) return {};
    if (run.dwords++ == 0) run.first = *number;
  } while (takePrefix(name, "_"));
  return name.empty() && run.dwords <= kMaxDwords ? std::optional(run) : std::nullopt;
}

std::string runName(std::string_view stem, unsigned first, unsigned dwords) {
  std::string name;
  for (unsigned at = 0; at < dwords; ++at) append(name, fmt::runtime(at ? "_{}{}" : "{}{}"), stem, first + at);
  return name;
}

std::string_view withoutHalf(std::string_view name) {
  if (name.ends_with("_lo16") || name.ends_with("_hi16")) name.remove_suffix(5);
  return name;
}
}  // namespace

std::string mirRegisterName(Reg reg, unsigned dwords) {
  for (const SpecialRegister& special : kSpecialRegisters)
    if (special.reg == reg && special.dwords == dwords) return format("${}", special.name);
  for (const RegisterFile& file : kRegisterFiles)
    if (const unsigned at = number(reg) - number(file.first); at < file.count)
      return '$' + runName(file.name, at, dwords ? dwords : 1);
  return format("$reg{}x{}", number(reg), dwords);
}

Operand findRegister(std::string_view name) {
  name = withoutHalf(name);
  for (const RegisterFile& file : kRegisterFiles)
    if (const std::optional<DwordRange> run = findRun(name, file.name); run && run->first + run->dwords <= file.count)
      return Operand::ofReg(file.first + run->first, run->dwords);
  for (const SpecialRegister& special : kSpecialRegisters)
    if (special.name == name) return Operand::ofReg(special.reg, special.dwords);
  return Operand::off();
}

std::string subregisterName(unsigned first, unsigned dwords) { return runName("sub", first, dwords); }

std::optional<DwordRange> findSubregister(std::string_view name) {
  if (name == "lo16" || name == "hi16") return DwordRange{0, 1};
  const std::optional<DwordRange> run = findRun(withoutHalf(name), "sub");
  return run && run->first + run->dwords <= kMaxDwords ? run : std::nullopt;
}

std::string className(const Value& value, const Target& target) {
  const unsigned bits = value.dwords ? 32U * value.dwords : 1;
  if (value.bank == Bank::Scalar) {
    if (value.isLaneMask && value.dwords) return value.dwords == 1 ? "sreg_32_xm0_xexec" : "sreg_64_xexec";
    return format(fmt::runtime(value.dwords <= 2 ? "sreg_{}" : "sgpr_{}"), bits);
  }
  const char letter = value.bank == Bank::Vector ? 'v' : 'a';
  if (value.dwords == 1) return format("{}gpr_32", letter);
  return format("{}reg_{}{}", letter, bits, target.alignsVgprTuples && value.dwords ? "_align2" : "");
}

std::optional<Value> findClass(std::string_view name, const Target& target) {
  struct Family {
    char stem[14];
    Bank bank;
  };
  static constexpr Family kFamilies[] = {
      {"sreg_", Bank::Scalar},      {"sgpr_", Bank::Scalar},         {"ttmp_", Bank::Scalar},
      {"ccr_sgpr_", Bank::Scalar},  {"gfx_ccr_sgpr_", Bank::Scalar}, {"vgpr_", Bank::Vector},
      {"vreg_", Bank::Vector},      {"av_", Bank::Vector},           {"vs_", Bank::Vector},
      {"agpr_", Bank::Accumulator}, {"areg_", Bank::Accumulator},
  };
  for (const Family& family : kFamilies) {
    std::string_view rest = name;
    if (!takePrefix(rest, family.stem)) continue;
    const unsigned bits = rest.starts_with("lo16") ? 16 : takeNumber(rest).value_or(0);
    if (bits == 1) return Value{.dwords = uint8_t(target.maskDwords()), .isLaneMask = true};
    if (bits != 16 && (bits == 0 || bits % 32 || bits > 32 * kMaxDwords)) return {};
    const uint8_t dwords = uint8_t((bits + 31) / 32);
    return Value{
        .dwords = dwords, .bank = family.bank, .isLaneMask = dwords == target.maskDwords() && rest.ends_with("xexec")};
  }
  return {};
}
}  // namespace swell
