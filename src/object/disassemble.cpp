#include "object/disassemble.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "isa/decode.h"
#include "isa/encode.h"
#include "isa/op_info.h"
#include "isa/print.h"
#include "object/bytes.h"

namespace swell {
namespace {
/// What lies at one address: an instruction, a pair, or a dword that is neither.
struct Item {
  MachineInst halves[2];
  unsigned count = 0;
  unsigned bytes = 4;
};

bool encodesTo(const Item& item, std::string_view code, const Target& target) {
  try {
    const EncodedInst again =
        item.count == 2 ? encodeDual(item.halves[0], item.halves[1], target) : encode(item.halves[0], target);
    return 4U * again.dwords == item.bytes && std::memcmp(again.words, code.data(), item.bytes) == 0;
  } catch (const Error&) {
    return false;
  }
}

/// A name in a comment must not end the comment's line.
std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

class Disassembler {
 public:
  Disassembler(const CodeObject& object, bool showsAddresses) : object_(object), showsAddresses_(showsAddresses) {
    for (const LoadedKernel& kernel : object.kernels) kernels_.emplace(kernel.entryAddress, &kernel);
  }

  std::string run() {
    // The directive names the operating system too, so only HSA's can be stated without knowing the assembler's.
    append(out_, fmt::runtime(object_.version ? "\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n" : "; target: {}\n"),
           targetId(object_.target));
    if (object_.version) append(out_, "\t.amdhsa_code_object_version {}\n", object_.version);
    if (object_.target.hasWave32) append(out_, "; wave size: {}\n", object_.target.waveSize);
    out_ += "\t.text\n";
    for (const LoadedSegment& segment : object_.segments)
      if (segment.isExecutable) printSegment(segment.address, segment.address + segment.sizeBytes / 4 * 4);
    return std::move(out_);
  }

 private:
  void printSegment(uint64_t address, uint64_t end) {
    for (const ObjectSymbol& symbol : object_.symbols) {
      if (!symbol.isFunction || !symbol.isDefined || symbol.address < address || symbol.address >= end ||
          (symbol.address - address) % 4)
        continue;
      printPadding(address, symbol.address);
      address = symbol.address + std::min(end - symbol.address, symbol.sizeBytes) / 4 * 4;
      printFunction(symbol, address);
    }
    printPadding(address, end);
  }

  uint32_t dwordAt(uint64_t address) const {
    return ByteReader(object_.image, "the code").skip(address).read<uint32_t>();
  }

  /// Between functions there is one dword over and over, unless a symbol has no size.
  void printPadding(uint64_t address, uint64_t end) {
    uint64_t runStart = end;
    while (runStart > address && dwordAt(runStart - 4) == dwordAt(end - 4)) runStart -= 4;
    if (end - runStart < 8 && runStart > address) runStart = end;
    printCode(address, runStart, object_.target);
    if (runStart < end) append(out_, "\t.fill {}, 4, 0x{:x}\n", (end - runStart) / 4, dwordAt(runStart));
  }

  void printFunction(const ObjectSymbol& symbol, uint64_t end) {
    const std::string name = quotedName(symbol.name);
    const auto kernel = kernels_.find(symbol.address);
    out_ += '\n';
    if (kernel != kernels_.end())
      append(out_, "; kernel: {} SGPRs, {} VGPRs, {} bytes of LDS, {} bytes of scratch\n", kernel->second->sgprs,
             kernel->second->vgprs, kernel->second->ldsBytes, kernel->second->scratchBytes);
    if (!symbol.isLocal) append(out_, "\t.globl {}\n", name);
    append(out_, "\t.type {},@function\n{}:\n", name, name);
    printCode(symbol.address, end, kernel == kernels_.end() ? object_.target : object_.targetOf(*kernel->second));
    append(out_, "\t.size {}, .-{}\n", name, name);
  }

  std::string_view codeBetween(uint64_t address, uint64_t end) const {
    return std::string_view(object_.image).substr(address, end - address);
  }

  Item itemAt(uint64_t address, uint64_t end, const Target& target) const {
    Item item;
    item.count = decode(codeBetween(address, end), target, item.halves);
    if (item.count) item.bytes = item.halves[0].sizeBytes;
    return item;
  }

  /// The dword that the item branches to, counted like `dword`; out of range if it does not branch.
  static uint64_t branchTarget(const Item& item, uint64_t dword) {
    const MachineInst& inst = item.halves[0];
    if (!item.count || info(inst.op).sources[0].type != OperandType::Label) return ~uint64_t{0};
    return dword + 1 + static_cast<uint64_t>(static_cast<int16_t>(inst.sources[0].constant));
  }

  void printCode(uint64_t start, uint64_t end, const Target& target) {
    enum : uint8_t { Starts = 1, IsTarget = 2, HasLabel = Starts | IsTarget };
    std::vector<uint8_t> marks((end - start) / 4);
    for (uint64_t dword = 0; dword < marks.size();) {
      const Item item = itemAt(start + 4 * dword, end, target);
      marks[dword] |= Starts;
      if (const uint64_t to = branchTarget(item, dword); to < marks.size()) marks[to] |= IsTarget;
      dword += item.bytes / 4;
    }
    for (uint64_t dword = 0; dword < marks.size();) {
      const uint64_t address = start + 4 * dword;
      const Item item = itemAt(address, end, target);
      if (marks[dword] == HasLabel) append(out_, ".L{:x}:\n", address);
      const uint64_t to = branchTarget(item, dword);
      printItem(item, address, target,
                to < marks.size() && marks[to] == HasLabel ? format(".L{:x}", start + 4 * to) : "");
      dword += item.bytes / 4;
    }
  }

  void printItem(const Item& item, uint64_t address, const Target& target, const std::string& label) {
    if (const LineRow* row = object_.lines.find(address); row && row->address == address)
      append(out_, "; {}\n", printable(object_.lines.positionOf(*row)));
    const size_t lineStart = out_.size();
    out_ += '\t';
    // Bits that the hardware ignores have no place in an instruction's text.
    if (!item.count || !encodesTo(item, codeBetween(address, address + item.bytes), target)) {
      for (unsigned at = 0; at < item.bytes; at += 4)
        append(out_, fmt::runtime(at ? ", 0x{:x}" : ".long 0x{:x}"), dwordAt(address + at));
      if (item.count) out_ += " ; ";
    }
    for (unsigned half = 0; half < item.count; ++half) printInst(out_, item.halves[half], target, label);
    if (showsAddresses_) {
      constexpr size_t kCommentColumn = 64;
      out_.resize(std::max(out_.size(), lineStart + kCommentColumn), ' ');
      append(out_, " ; {:x}:", address);
      for (unsigned at = 0; at < item.bytes; at += 4)
        out_ += ' ' + format("{:x}", uint64_t{1} << 32 | dwordAt(address + at)).substr(1);
    }
    out_ += '\n';
  }

  const CodeObject& object_;
  bool showsAddresses_;
  std::map<uint64_t, const LoadedKernel*> kernels_;
  std::string out_;
};
}  // namespace

std::string disassemble(const CodeObject& object, bool showsAddresses) {
  return Disassembler(object, showsAddresses).run();
}

std::string quotedName(std::string_view name) {
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto isPlain = [&](char letter) {
    return isDigit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' || letter == '.' ||
           letter == '$';
  };
  if (!name.empty() && !isDigit(name[0]) && std::all_of(name.begin(), name.end(), isPlain)) return std::string(name);
  return quotedString(name);
}

std::string quotedString(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') quoted += '\\';
    quoted += letter == '\n' ? 'n' : letter;
  }
  return quoted + '"';
}
}  // namespace swell
