#include "ir/intrinsics.h"

#include <iterator>

#include "ir/generic_traits.h"

namespace swell {
namespace {
struct Row {
  Intrinsic intrinsic;
  char name[26];
  unsigned traits;
  bool isFamily = false;
};

constexpr unsigned kEffect = GenericTrait::SideEffects;
constexpr unsigned kWrites = kEffect | GenericTrait::Stores;
constexpr unsigned kUpdates = kWrites | GenericTrait::Loads;
constexpr unsigned kAcrossLanes = GenericTrait::Convergent | GenericTrait::Divergent;
constexpr unsigned kFromLanes = GenericTrait::Convergent | GenericTrait::Uniform;
constexpr unsigned kWaveEffect = kEffect | GenericTrait::Convergent;

using enum Intrinsic;
constexpr Row kRows[] = {
    {VectorAlu, "vector-alu", 0, true},
    {ScalarAlu, "scalar-alu", kFromLanes, true},
    {ScalarControl, "scalar-control", kWaveEffect, true},
    {ScalarRead, "scalar-read", kEffect | GenericTrait::Uniform, true},
    {Mfma, "mfma", kAcrossLanes, true},
    {Wmma, "wmma", kAcrossLanes, true},
    {BufferLoad, "buffer-load", GenericTrait::Loads, true},
    {BufferStore, "buffer-store", kWrites, true},
    {BufferAtomic, "buffer-atomic", kUpdates | GenericTrait::Divergent, true},
    {BufferLoadToLds, "buffer-load-to-lds", kUpdates, true},
    {GlobalLoadToLds, "global-load-to-lds", kUpdates, true},
    {TransposingLoad, "transposing-load", GenericTrait::Loads | kAcrossLanes, true},
    {ScalarBufferLoad, "scalar-buffer-load", GenericTrait::Loads},
    {ImageLoad, "image-load", GenericTrait::Loads, true},
    {ImageStore, "image-store", kWrites, true},
    {ImageAtomic, "image-atomic", kUpdates | GenericTrait::Divergent, true},
    {MixedSignDot, "mixed-sign-dot", 0, true},
    {ConvertFromFp8, "convert-from-fp8", 0, true},
    // Its overflow behaviour follows a bit of the mode register that programs set around it.
    {ConvertToFp8, "convert-to-fp8", GenericTrait::Convergent, true},
    {ConvertPart, "convert-part", GenericTrait::Convergent, true},
    {MaskedCountLow, "mbcnt-lo", GenericTrait::Divergent},
    {MaskedCountHigh, "mbcnt-hi", GenericTrait::Divergent},
    {WaveId, "wave-id", GenericTrait::Uniform},
    {ReadFirstLane, "readfirstlane", kFromLanes},
    {ReadLane, "readlane", kFromLanes},
    {WriteLane, "writelane", kAcrossLanes},
    {Ballot, "ballot", kFromLanes},
    {InverseBallot, "inverse-ballot", kAcrossLanes},
    {UpdateDpp, "update-dpp", kAcrossLanes},
    {MoveDpp8, "mov-dpp8", kAcrossLanes},
    {Permlane16, "permlane16", kAcrossLanes},
    {PermlaneX16, "permlanex16", kAcrossLanes},
    {Permlane16Var, "permlane16-var", kAcrossLanes},
    {PermlaneX16Var, "permlanex16-var", kAcrossLanes},
    {Permlane64, "permlane64", kAcrossLanes},
    {PermlaneSwap, "permlane-swap", kAcrossLanes, true},
    {DsSwizzle, "ds-swizzle", kAcrossLanes},
    {DsPermute, "ds-permute", kAcrossLanes},
    {DsBpermute, "ds-bpermute", kAcrossLanes},
    {DsBpermuteFromAll, "ds-bpermute-fi", kAcrossLanes},
    {WaveReduce, "wave-reduce", kFromLanes},
    {SetInactive, "set-inactive", kAcrossLanes},
    {SetInactiveChainArg, "set-inactive-chain-arg", kAcrossLanes},
    {StrictWwm, "strict-wwm", GenericTrait::Convergent},
    {StrictWqm, "strict-wqm", GenericTrait::Convergent},
    {Wqm, "wqm", GenericTrait::Convergent},
    {SoftWqm, "softwqm", GenericTrait::Convergent},
    {WqmVote, "wqm-vote", kAcrossLanes},
    {Barrier, "barrier", kWaveEffect},
    {BarrierSignal, "barrier-signal", kWaveEffect},
    {BarrierSignalIsFirst, "barrier-signal-isfirst", kWaveEffect | GenericTrait::Uniform},
    {BarrierWait, "barrier-wait", kWaveEffect},
    {WaveBarrier, "wave-barrier", kWaveEffect},
    {SchedBarrier, "sched-barrier", kWaveEffect},
    {SchedGroupBarrier, "sched-group-barrier", kWaveEffect},
    {IglpOpt, "iglp-opt", kWaveEffect},
    {GwsInit, "gws-init", kWaveEffect},
    {GwsBarrier, "gws-barrier", kWaveEffect},
    {GwsSemaV, "gws-sema-v", kWaveEffect},
    {GwsSemaBr, "gws-sema-br", kWaveEffect},
    {GwsSemaP, "gws-sema-p", kWaveEffect},
    {GwsSemaReleaseAll, "gws-sema-release-all", kWaveEffect},
    {DsAppend, "ds-append", kUpdates | kAcrossLanes},
    {DsConsume, "ds-consume", kUpdates | kAcrossLanes},
    {SendMessage, "sendmsg", kWaveEffect},
    {SendMessageHalt, "sendmsghalt", kWaveEffect},
    {SetRegister, "setreg", kWaveEffect},
    {SleepVariable, "sleep-var", kWaveEffect},
    {TraceData, "ttracedata", kWaveEffect},
    {Trap, "trap", kEffect},
    {DebugTrap, "debugtrap", kEffect},
    {EndProgram, "endpgm", kWaveEffect},
    {StackSave, "stacksave", kEffect | GenericTrait::Uniform},
    {StackRestore, "stackrestore", kWrites},
    {Kill, "kill", kWaveEffect},
    {Demote, "demote", kWaveEffect},
    {LiveMask, "live-mask", kEffect | kAcrossLanes},
    {PixelIsLive, "ps-live", kAcrossLanes},
    {Export, "export", kEffect},
    {ExportCompressed, "export-compressed", kEffect},
    {ExportRow, "export-row", kEffect},
    {InitExec, "init-exec", kWaveEffect},
    {InitExecFromInput, "init-exec-from-input", kWaveEffect},
    {InitWholeWave, "init-whole-wave", kEffect | kAcrossLanes},
    {ChainCall, "chain-call", kUpdates | GenericTrait::Convergent},
    {LdsVariable, "lds-variable", 0},
    {StartLifetime, "start-lifetime", kEffect},
    {Refusal, "refusal", kUpdates},
    {R600Dot4, "r600-dot4", 0},
    {R600Cube, "r600-cube", 0},
    {R600RsqClamped, "r600-rsq-clamped", 0},
    {R600ConstantRead, "r600-constant-read", 0},
    {R600StoreTyped, "r600-store-typed", kWrites},
    {R600StoreSwizzle, "r600-store-swizzle", kEffect},
};

constexpr bool rowsFollowTheEnum() {
  for (unsigned at = 0; at < std::size(kRows); ++at)
    if (unsigned(kRows[at].intrinsic) != at) return false;
  return std::size(kRows) == unsigned(Count);
}
static_assert(rowsFollowTheEnum());
}  // namespace

std::string_view nameOf(Intrinsic intrinsic) { return kRows[unsigned(intrinsic)].name; }
unsigned traitsOf(Intrinsic intrinsic) { return kRows[unsigned(intrinsic)].traits; }
bool isFamily(Intrinsic intrinsic) { return kRows[unsigned(intrinsic)].isFamily; }
}  // namespace swell
