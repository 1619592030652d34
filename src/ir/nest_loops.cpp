#include "ir/nest_loops.h"

#include <algorithm>

#include "ir/function.h"

namespace swell {
void nestLoops(Function& function) {
  std::vector<BlockId> headers;
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    BlockId& end = function.blocks[at].loopEnd;
    if (end == BlockId::None) continue;
    for (; !headers.empty() && headers.back() <= end; headers.pop_back())
      end = std::max(end, function[headers.back()].loopEnd);
    headers.push_back(BlockId(at));
  }
  headers.clear();
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Block& block = function.blocks[at];
    while (!headers.empty() && index(function[headers.back()].loopEnd) < at) headers.pop_back();
    const BlockId around = headers.empty() ? BlockId::None : headers.back();
    const bool isHeader = block.loopEnd != BlockId::None;
    if (isHeader) headers.push_back(BlockId(at));
    block.loop = isHeader ? BlockId(at) : around;
    block.parentLoop = isHeader ? around : BlockId::None;
    block.loopDepth = static_cast<uint32_t>(headers.size());
  }
}
}  // namespace swell
