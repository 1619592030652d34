#include "cli/command_table.h"

#include "support/error.h"
#include "support/suggest.h"

namespace swell {
namespace {
constexpr CommandDescription kCommands[] = {
    {"compile",
     Command::Compile,
     "INPUT... [FLAGS] -o OUTPUT",
     "compile LLVM IR, OpenCL C or HIP to a code object",
     "INPUT is LLVM IR as text or bitcode, or source code (.cl or .hip), which the installed clang turns into IR. The "
     "code object needs no linker. Several chips, in one -mcpu with commas or in several, give an offload bundle. "
     "Several inputs are linked into one code object.",
     {"swell compile examples/matmul/matmul.cl -mcpu=gfx942 -o matmul.co",
      "swell compile examples/matmul/matmul.cl -mcpu=gfx1100 -filetype=asm -o matmul.s",
      "swell compile examples/matmul/matmul.cl -mcpu=gfx942,gfx1100 -o matmul.bundle"}},
    {"run",
     Command::Run,
     "CODE LAUNCH.json [FLAGS]",
     "run kernels on the simulator",
     "CODE is a code object from any compiler, an offload bundle, a HIP program or library, or anything that 'swell "
     "compile' takes. LAUNCH.json "
     "gives the kernel, the grid, the arguments and the results to expect. The run stops at the first fault, such as "
     "an "
     "access outside a buffer or a missing wait.",
     {"swell run matmul.co examples/matmul/launch.json --out results --cycles",
      "swell run examples/matmul/matmul.cl examples/matmul/launch.json -mcpu=gfx1100 --report matmul.html"}},
    {"exec",
     Command::Exec,
     "[FLAGS] PROGRAM [ARGUMENTS...]",
     "run a HIP or OpenCL program with the simulator as its GPU",
     "PROGRAM and the processes that it starts find one GPU, a gfx942 unless -mcpu names another. Every word after "
     "PROGRAM is its own. The exit status is the program's, or 1 if that is 0 although a launch has faulted.",
     {"swell exec -mcpu=gfx1100 --stats launches.json printenv LD_PRELOAD"}},
    {"info",
     Command::Info,
     "CODE [FLAGS]",
     "list each kernel's arguments, resources and occupancy",
     "CODE is as for 'swell run'. Occupancy is the number of waves that a SIMD holds at once. Where it is below the "
     "chip's most, the table says what limits it.",
     {"swell info matmul.co", "swell info matmul.bundle -mcpu=gfx1100 --json",
      "swell info matmul.co --launch -o launch.json"}},
    {"disasm",
     Command::Disasm,
     "CODE [FLAGS]",
     "print a code object's instructions",
     "CODE is a code object, an offload bundle, or a HIP program or library. The text assembles to the same bytes; for "
     "cypress it is a listing.",
     {"swell disasm matmul.co", "swell disasm matmul.bundle -mcpu=gfx942 --addresses"}},
    {"asm",
     Command::Asm,
     "INPUT [FLAGS] -o OUTPUT",
     "assemble text into a code object",
     "INPUT is in LLVM's syntax, as -filetype=asm writes it. The code object needs no linker.",
     {"swell asm matmul.s -o assembled.co"}},
    {"opt",
     Command::Opt,
     "INPUT -mcpu=CHIP -run-pass=PASS [FLAGS] -o OUTPUT",
     "run single passes on MIR or generic IR",
     "INPUT is MIR from Swell or from llc, or generic IR as -filetype=gir writes it, and the output has the same form. "
     "A pass has the name of the one that does its job in llc.",
     {"swell compile examples/matmul/matmul.cl -mcpu=gfx942 -stop-before=si-insert-waitcnts -o before.mir",
      "swell opt before.mir -mcpu=gfx942 -run-pass=si-insert-waitcnts -o after.mir"}},
    {"cc",
     std::nullopt,
     "[--strict] [--llvm-optimizer] [--sanitize] COMPILER ARGUMENTS...",
     "run a clang command with Swell as its device back end",
     "A launcher, as ccache is: put it in front of each command that compiles or links. Swell optimises and compiles "
     "the "
     "code for AMD GPUs, and clang does the rest. A command without such code runs unchanged. What Swell refuses goes "
     "to "
     "LLVM with one warning, or with --strict is an error. With --llvm-optimizer, only the back end is Swell's. "
     "--sanitize compiles for 'swell exec --sanitize'. The "
     "exit "
     "status is the compiler's.",
     {"swell cc clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 examples/matmul/matmul.cl -o "
      "matmul.co"}},
    {"print",
     std::nullopt,
     "WHAT",
     "print the targets, the manual or a shell's completion",
     "WHAT is one of these:",
     {"swell print targets", "swell print bash > swell-completion.bash"}},
    {"help",
     std::nullopt,
     "[COMMAND]",
     "describe Swell, or one of its commands",
     "The same as --help. 'swell --version' prints the version.",
     {"swell help run"}},
};

constexpr Explained kPrintTopics[] = {
    {"targets", "the chips that -mcpu takes"},
    {"hip-header", "the hip/hip_runtime.h that Swell uses where ROCm's is not installed"},
    {"man", "the manual page"},
    {"markdown", "the same, as Markdown"},
    {"bash", "completion for bash"},
    {"zsh", "completion for zsh"},
    {"fish", "completion for fish"},
};

constexpr Explained kEnvironmentVariables[] = {
    {"PATH", "where clang is looked for"},
    {"HIP_DEVICE_LIB_PATH", "a folder with ROCm's device library"},
    {"ROCM_PATH, HIP_PATH, CONDA_PREFIX",
     "prefixes to search for that library and for HIP's headers, before /opt/rocm and /usr"},
    {"TMPDIR", "where temporary files are put while clang runs"},
};

constexpr Explained kExitStatuses[] = {
    {"0", "success; for 'swell run', no fault, and every expectation met"},
    {"1", "anything else; standard error names the file, the function and the cause"},
};
}  // namespace

std::span<const CommandDescription> allCommands() { return kCommands; }
std::span<const Explained> printTopics() { return kPrintTopics; }
std::span<const Explained> environmentVariables() { return kEnvironmentVariables; }
std::span<const Explained> exitStatuses() { return kExitStatuses; }

const CommandDescription& commandNamed(std::string_view name) {
  std::vector<std::string_view> names = {"--help", "--version"};
  std::string list, suggestion;
  for (const CommandDescription& command : kCommands) {
    if (command.name == name) return command;
    names.push_back(command.name);
    append(list, fmt::runtime(list.empty() ? "{}" : ", {}"), command.name);
    // As in "disassemble".
    if (name.size() > 3 && name.starts_with(command.name.substr(0, 5)))
      suggestion = format("; did you mean '{}'?", command.name);
  }
  if (suggestion.empty()) suggestion = suggestionFor(name, names);
  throw Error{.message = format("unknown command '{}'{}", name, suggestion), .notes = {"the commands are " + list}};
}
}  // namespace swell
