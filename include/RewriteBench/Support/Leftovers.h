//===- Leftovers.h ----------------------------------------------*- C++ -*-===//
//
// Child processes and temporary folders, which must not outlast this process
// even if it ends without running its destructors.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_LEFTOVERS_H
#define REWRITEBENCH_SUPPORT_LEFTOVERS_H

#include "RewriteBench/Support/Error.h"

#include <sys/types.h>

namespace mlir::bench {

/// A new folder in TMPDIR, which is removed with all that it holds.
class TemporaryFolder {
public:
  static Expected<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&other) noexcept
      : folder(std::exchange(other.folder, "")) {}
  ~TemporaryFolder();

  /// It is absolute.
  const std::string &path() const { return folder; }

private:
  explicit TemporaryFolder(std::string folder) : folder(std::move(folder)) {}

  std::string folder;
};

/// Has a signal remove the files that are being written. That takes LLVM's
/// signal handlers, so only the driver and its workers ask for it.
void removeUnfinishedFilesOnSignal();
/// Records a file that is being written, and that it no longer is.
void addUnfinishedFile(StringRef path);
void dropUnfinishedFile(StringRef path);

/// Records a child that has just been started. It must be passed to `reap`.
void adoptChild(pid_t pid);
/// Whether the child has ended. It is still to be reaped.
bool hasEnded(pid_t pid);
/// Sends the child SIGTERM, and gives it up to a second to remove its own
/// temporary files.
void askToEnd(pid_t pid);
/// Kills the child, and its process group if it leads one.
void killChild(pid_t pid);
/// Waits for the child to end, and returns its wait status. `peakBytes` gets
/// the largest resident set of the child and its descendants.
int reap(pid_t pid, uint64_t *peakBytes = nullptr);

/// Ends every child, and removes every temporary folder and half-written file.
/// The process must then end, since other threads block on the functions above.
void removeLeftovers(bool asksChildrenFirst);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_LEFTOVERS_H
