#pragma once

#include <csignal>
#include <initializer_list>

namespace swell {
/// While it lives, the signals by which a user ends a program wait, on this thread. So what it guards is cleaned up.
class InterruptsDeferred {
 public:
  InterruptsDeferred() {
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) ::sigaddset(&signals, signal);
    ::pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  InterruptsDeferred(const InterruptsDeferred&) = delete;
  ~InterruptsDeferred() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};
}  // namespace swell
