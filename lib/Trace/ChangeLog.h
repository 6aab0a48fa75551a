//===- ChangeLog.h ----------------------------------------------*- C++ -*-===//
//
// What a rewrite tells its rewriter that it has done. This costs nothing for
// the ops that it leaves alone, and misses what it does behind the rewriter's
// back.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_CHANGELOG_H
#define REWRITEBENCH_LIB_TRACE_CHANGELOG_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::bench {

class ChangeLog {
public:
  /// For as long as it lives, the log hears what `rewriter` tells its listener.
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

  /// Whether anything is different, changes within the root aside. What was
  /// built and erased again is no difference.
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
  /// By the listener that each forwards to, and whether that is a rewriter's. A
  /// builder that is copied from a rewriter may outlive the tap.
  DenseMap<llvm::PointerIntPair<OpBuilder::Listener *, 1, bool>,
           std::unique_ptr<Listener>>
      listeners;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_CHANGELOG_H
