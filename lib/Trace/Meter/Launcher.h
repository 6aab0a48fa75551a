//===- Launcher.h -----------------------------------------------*- C++ -*-===//
//
// Starting a process so that it executes the same instructions every time.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_METER_LAUNCHER_H
#define REWRITEBENCH_LIB_TRACE_METER_LAUNCHER_H

#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Trace/Meter.h"

namespace mlir::bench {

/// Owns a temporary folder, with the preloaded library and Callgrind's files.
class Launcher {
public:
  static Expected<std::unique_ptr<Launcher>> create();

  /// The words that go before a command, to run it with the library.
  Words preload() const;
  /// Likewise, under Callgrind with these flags.
  Words callgrind(const Words &flags) const;

  /// Here a process leaves its last dump as "PID", and others as "PID.N".
  std::string dumpFolder() const { return folder.path() + "/dumps"; }

  /// How long a counted run may take, if a plain one takes at most `timeout`.
  static Seconds patience(Seconds timeout) {
    return 500 * timeout + Seconds(300);
  }

private:
  explicit Launcher(TemporaryFolder folder) : folder(std::move(folder)) {}

  TemporaryFolder folder;
};

/// While it lives, the programs that this thread starts get the same addresses
/// in every run. Valgrind does that by itself.
class FixedAddresses {
public:
  FixedAddresses();
  FixedAddresses(const FixedAddresses &) = delete;
  FixedAddresses &operator=(const FixedAddresses &) = delete;
  ~FixedAddresses();

  /// False where the system forbids it, as a container may.
  bool isGranted = false;

private:
  int before;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_METER_LAUNCHER_H
