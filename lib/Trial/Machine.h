//===- Machine.h ------------------------------------------------*- C++ -*-===//
//
// One run of a function that is being checked, and the routines that its code
// calls.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_MACHINE_H
#define REWRITEBENCH_LIB_TRIAL_MACHINE_H

#include "Array.h"
#include "Memory.h"
#include "Noise.h"

namespace mlir::bench::trial {

/// Whose code is running. The reference is checked strictly for undefined
/// behaviour, since such trials are only discarded. The subject is allowed what
/// would be harmless on a real machine.
enum class Role { Reference, Subject };

class Machine {
public:
  /// Takes over `memory`, and frees all of it. There is one machine at a time.
  Machine(Memory &memory, Role role, int64_t budget, const Noise &noise = {});
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;
  ~Machine();

  /// Calls `entry`, and sets the outcome's fault and steps.
  void run(void (*entry)(Address), Address frame);
  /// Ends the run at once. No destructor runs on the way.
  [[noreturn]] void stop(Fault::Kind kind, StringRef text);
  void spend(int64_t steps);

  /// The address of a routine, such as "rb.read" or "malloc". Null if there is
  /// no such routine.
  static void *findRoutine(StringRef name);
  /// What is left of the running machine's budget.
  static int64_t stepsLeft;

  Memory &memory;
  Noise noise;
  Outcome outcome;
  /// Whether a library may have given the code memory of its own.
  bool isOpen = false;
  /// Answers "rb.external", which the stub of a function with no body calls.
  /// If it sets a fault, the run ends.
  std::function<void(uint64_t number, Address frame)> onExternal;
  /// These do not count against the budget.
  int64_t launchedThreads = 0;
  /// Where the host's stack was when the run began.
  Address stackStart = 0;

private:
  int64_t budget;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_MACHINE_H
