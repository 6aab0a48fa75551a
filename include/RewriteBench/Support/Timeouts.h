//===- Timeouts.h -----------------------------------------------*- C++ -*-===//
//
// Saying where a time-out struck, and which option raises its limit.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_TIMEOUTS_H
#define REWRITEBENCH_SUPPORT_TIMEOUTS_H

#include "RewriteBench/Support/Error.h"

#include <list>

namespace mlir::bench {

class Channel;

/// Tells the main process what a worker is doing while this object lives, for
/// the message of a time-out. Creating and destroying it both restart the
/// timeout. Outside a worker it does nothing.
class Activity {
public:
  /// `what` follows "while", as in "compiling r_8_8".
  explicit Activity(const Twine &what);
  Activity(const Activity &) = delete;
  Activity &operator=(const Activity &) = delete;
  ~Activity();

  /// The key of the messages that go to the main process.
  static constexpr StringLiteral messageKey = "doing";
  /// Where they go from now on, if anywhere.
  static void reportTo(const Channel *channel);

private:
  std::list<std::string>::iterator entry;
};

/// If `error` is a time-out, adds that it struck while `what` was being done.
Error whileDoing(const Twine &what, Error error);

/// If `error` is a time-out, adds that `--timeout` or `--kernel-timeout` raises
/// its limit.
Error underTimeout(Error error);
Error underKernelTimeout(Error error);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_TIMEOUTS_H
