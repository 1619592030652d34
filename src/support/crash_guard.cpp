#include "support/crash_guard.h"

#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <iterator>
#include <memory>
#include <mutex>

namespace swell {
namespace {
constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
constexpr size_t kHandlerStackBytes = size_t{64} * 1024;

std::mutex installing;
unsigned activeGuards = 0;
struct sigaction hostActions[std::size(kSignals)];
thread_local sigjmp_buf* escape = nullptr;

void passToHost(int signal, siginfo_t* details, void* context) {
  size_t at = 0;
  while (kSignals[at] != signal) ++at;
  const struct sigaction& action = hostActions[at];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    ::sigaction(signal, &action, nullptr);
    ::raise(signal);
  } else if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(signal, details, context);
  } else {
    action.sa_handler(signal);
  }
}

void onSignal(int signal, siginfo_t* details, void* context) {
  const bool isOwnFault = details->si_code > 0 || (details->si_code == SI_TKILL && details->si_pid == ::getpid());
  if (escape && isOwnFault) siglongjmp(*escape, 1);
  passToHost(signal, details, context);
}

class Handlers {
 public:
  Handlers() {
    const std::lock_guard lock(installing);
    if (activeGuards++) return;
    struct sigaction action{};
    action.sa_sigaction = onSignal;
    // Without a mask to restore, the jump needs no system call.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (size_t at = 0; at < std::size(kSignals); ++at) {
      struct sigaction old{};
      ::sigaction(kSignals[at], &action, &old);
      if (old.sa_sigaction != onSignal) hostActions[at] = old;
    }
  }
  Handlers(const Handlers&) = delete;

  ~Handlers() {
    const std::lock_guard lock(installing);
    if (--activeGuards) return;
    for (size_t at = 0; at < std::size(kSignals); ++at) {
      struct sigaction current{};
      ::sigaction(kSignals[at], &hostActions[at], &current);
      // The host has installed another meanwhile.
      if (current.sa_sigaction != onSignal) ::sigaction(kSignals[at], &current, nullptr);
    }
  }
};

/// Where the handler runs once the thread's own stack is full.
class HandlerStack {
 public:
  HandlerStack() {
    stack_t stack{};
    if (::sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
    memory_ = std::make_unique_for_overwrite<char[]>(kHandlerStackBytes);
    stack = {.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kHandlerStackBytes};
    ::sigaltstack(&stack, nullptr);
  }

  ~HandlerStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_) ::sigaltstack(&none, nullptr);
  }

 private:
  std::unique_ptr<char[]> memory_;
};

struct EscapeScope {
  sigjmp_buf* const outer = escape;
  ~EscapeScope() { escape = outer; }
};
}  // namespace

bool runGuarded(void (*work)(void*), void* context) {
  const HandlerStack stack;
  const Handlers handlers;
  const EscapeScope scope;
  sigjmp_buf here;
  if (sigsetjmp(here, 0)) return false;
  escape = &here;
  work(context);
  return true;
}
}  // namespace swell
