#include <algorithm>

#include "isa/print.h"
#include "sim/executor.h"

namespace swell::sim {
namespace {
constexpr size_t kResultColumn = 72;

/// A value that all active lanes share stands alone. An inactive lane is a dot.
void appendRow(std::string& line, const Row& row, uint64_t exec) {
  bool isUniform = exec != 0;
  for (const unsigned lane : LanesOf(exec)) isUniform &= row[lane] == row[*LanesOf(exec)];
  if (isUniform) return append(line, "0x{:x}", row[*LanesOf(exec)]);
  line += '[';
  for (unsigned lane = 0; lane < static_cast<unsigned>(std::bit_width(exec)); ++lane)
    append(line, fmt::runtime(exec & laneBit(lane) ? "{}{:x}" : "{}."), lane ? " " : "", row[lane]);
  line += ']';
}
}  // namespace

std::string traceLine(const Program& program, const Wave& wave, const Step& step, uint64_t exec) {
  std::string line = format("{}: {}", program.placeOf(step.address), program.textAt(step.address));
  const size_t textEnd = line.size();
  line.resize(std::max(textEnd + 1, kResultColumn), ' ');
  const size_t resultsStart = (line += ';').size();
  for (const RegisterUse& use : step.writes) {
    for (unsigned index = 0; index < use.count; ++index) {
      const Reg reg = use.reg() + index;
      append(line, " {}=", registerName(reg, 1));
      if (isScalar(reg)) {
        append(line, "0x{:x}", wave.scalar(reg));
      } else {
        appendRow(line, wave.row(reg), step.info->has(Trait::ReadsExec) ? exec : wave.allLanes);
      }
    }
  }
  if (step.info->has(Trait::WritesScc)) append(line, " scc={}", unsigned{wave.scc()});
  if (line.size() == resultsStart) line.resize(textEnd);
  return line;
}
}  // namespace swell::sim
