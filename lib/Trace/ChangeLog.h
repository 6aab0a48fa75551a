//===- ChangeLog.h ----------------------------------------------*- C++ -*-===//
//
// The changes that a rewrite reports to its rewriter. This costs nothing for
// the ops that it leaves alone, but misses changes that bypass the rewriter.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_CHANGELOG_H
#define REWRITEBENCH_LIB_TRACE_CHANGELOG_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::bench {

class ChangeLog {
public:
  /// Forwards the notifications of `rewriter` to the log, for as long as it
  /// lives.
  class Tap {
  public:
    Tap(ChangeLog &log, RewriterBase &rewriter);
    Tap(const Tap &) = delete;
    Tap &operator=(const Tap &) = delete;
    ~Tap() { rewriter.setListener(original); }

  private:
    RewriterBase &rewriter;
    OpBuilder::Listener *original;
  };

  ChangeLog();
  ~ChangeLog();

  /// Forgets all, before a rewrite of `op`, which may be null.
  void begin(Operation *op);

  /// Whether anything changed outside the root op. An op that was built and
  /// erased again does not count.
  bool changedAroundRoot() const { return changedOld || !built.empty(); }
  bool claimsRootModified() const { return modifiedRoot; }
  /// Less those that were added.
  int64_t opsRemoved() const { return removed; }

private:
  class Listener;

  Operation *root = nullptr;
  /// The new ops and blocks that still exist.
  DenseSet<const void *> built;
  bool changedOld = false, modifiedRoot = false;
  int64_t removed = 0;
  /// By the listener that each forwards to, and whether that is a rewriter's.
  /// They live as long as the log, since a builder that is copied from a
  /// rewriter may outlive the tap.
  DenseMap<llvm::PointerIntPair<OpBuilder::Listener *, 1, bool>,
           std::unique_ptr<Listener>>
      listeners;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_CHANGELOG_H
