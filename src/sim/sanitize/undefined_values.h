#pragma once

#include "sim/sanitize/recent_stores.h"
#include "sim/sanitize/trial_runs.h"
#include "sim/sanitize/undefined_uses.h"

namespace swell::sim {
/// Follows one wave's undefined values through its registers and memory, up to where they decide a branch, form an
/// address or reach global memory. A value counts as defined once it has been reported.
class UndefinedValues {
 public:
  UndefinedValues(UndefinedUses& uses, TrialRuns& trials, UndefinedBytes& lds)
      : uses_(uses), trials_(trials), lds_(lds) {}

  void startWave();
  void endWave(const Wave& wave);
  void startFrame(uint32_t offset);

  /// Runs any instruction. If it accesses memory, it calls the functions below as it does so.
  void run(Wave& wave, const Step& step) {
    loaded_.clear();
    if (registers_.any()) return runWithUndefined(wave, step);
    step.run(wave, step);
  }

  /// The register is None where the data is converted or rearranged on its way. It then counts as defined.
  void load(const Access& access, const Step& step, Reg first);
  void store(const Access& access, Reg first);
  /// Each of the registers may be None.
  void update(const Access& access, const Step& step, Reg data, Reg second, Reg result);
  /// After `store` of its destination.
  void copyToLds(const Access& from, const Access& to);

 private:
  /// One dword of an access, in each lane.
  struct Loaded {
    Row bits;
    Origin origin;
    uint64_t lanes = 0;  ///< that have an undefined bit
  };
  struct LoadedRegister {
    Reg reg;
    uint64_t lanes;
  };

  void runWithUndefined(Wave& wave, const Step& step);
  void checkOperands(const Wave& wave, const Step& step);
  void checkBranch(const Wave& wave, const Step& step);
  void checkRegister(const Wave& wave, uint32_t address, Reg reg, Use use);
  void checkExec(const Wave& wave, const Step& step);
  void defineResults(const Step& step, uint64_t exec);

  UndefinedBytes& bytesOf(const Access& access, unsigned lane) {
    return access.space == Space::Lds ? lds_ : private_[lane];
  }
  bool mayReadUndefined(const Access& access);
  Loaded read(const Access& access, unsigned skippedBytes);
  void storeToGlobal(const Access& access, Reg first);
  void judge(const Wave& wave, RecentStore& store);

  UndefinedUses& uses_;
  TrialRuns& trials_;
  UndefinedRegisters registers_;
  UndefinedBytes& lds_;
  std::array<UndefinedBytes, kMaxLanes> private_;
  bool hasUsedPrivate_ = false;
  RecentStores recentStores_;
  std::vector<LoadedRegister> loaded_;  ///< what the running instruction has put undefined bits in
};
}  // namespace swell::sim
