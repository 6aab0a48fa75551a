//===- CheckpointFiles.h ----------------------------------------*- C++ -*-===//
//
// Finding the files of a checkpoint, from any path that stands for it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_CHECKPOINTFILES_H
#define REWRITEBENCH_FRONTEND_CHECKPOINTFILES_H

#include "RewriteBench/Support/Error.h"

#include <vector>

namespace mlir::bench {

struct CheckpointFiles {
  /// Where the shards are. Links are not followed, since in Hugging Face's
  /// cache they lead to files that are named by their hashes.
  std::string folder;
  std::vector<std::string> shards;
  /// Where its other files are, if it has them, such as its config.json.
  std::vector<std::string> descriptions;
};

/// `path` is as for `Checkpoint::open`. Fails if a shard is missing.
Expected<CheckpointFiles> findCheckpointFiles(StringRef path);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_CHECKPOINTFILES_H
