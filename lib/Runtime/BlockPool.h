//===- BlockPool.h ----------------------------------------------*- C++ -*-===//
//
// Sharing the blocks of a launch among the host's threads.
//
// A general thread pool puts its threads to sleep between tasks, and waking one
// takes longer than many kernels do. These threads spin for a while first. The
// caller never waits for a thread that has not begun, so a busy machine only
// makes it do more of the blocks itself.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_BLOCKPOOL_H
#define REWRITEBENCH_LIB_RUNTIME_BLOCKPOOL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <optional>
#include <thread>
#include <vector>

namespace mlir::bench {

class BlockPool {
public:
  /// The caller is one of the `threads`, and has the number 0.
  explicit BlockPool(int64_t threads) : shares(threads) {}
  BlockPool(const BlockPool &) = delete;
  BlockPool &operator=(const BlockPool &) = delete;
  ~BlockPool();

  int64_t threads() const { return int64_t(shares.size()); }

  /// Calls `work` on thread 0, and on each other that joins in time. It should
  /// `take` blocks until there are none. There must be at least one.
  void run(int64_t blocks, function_ref<void(int64_t thread)> work);

  /// Each thread has a stretch of the blocks, so that it reads memory in order.
  /// It then helps the others with theirs.
  std::optional<int64_t> take(int64_t thread);

private:
  struct alignas(64) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
    /// How many shares the owner has found empty.
    int64_t emptied = 0;
  };

  void serve(int64_t thread);

  std::vector<Share> shares;
  std::vector<std::thread> helpers;
  function_ref<void(int64_t)> job;
  /// The threads that the current launch has shares for.
  int64_t sharers = 0;
  /// The same while threads may join it, and 0 afterwards.
  std::atomic<int64_t> wanted = 0;
  std::atomic<bool> isStopping = false;
  std::atomic<int> launches = 0, joined = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_BLOCKPOOL_H
