//===- Checkpoint.h ---------------------------------------------*- C++ -*-===//
//
// A model's weights as they are downloaded: one safetensors file or several
// shards, perhaps with a config.json beside them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_CHECKPOINT_H
#define REWRITEBENCH_FRONTEND_CHECKPOINT_H

#include "RewriteBench/Frontend/Safetensors.h"

#include <map>

namespace mlir::bench {

/// Where a checkpoint has one weight of a model.
struct StoredWeight {
  /// Its tensor, or equal parts that are joined along the first axis.
  std::vector<std::string> parts;
  TensorSpec spec;
};

class Checkpoint {
public:
  /// `path` is a safetensors file, any one shard, the index of the shards, or
  /// their folder.
  static Expected<Checkpoint> open(StringRef path);

  /// As it was given to `open`.
  const std::string &path() const { return given; }
  /// Where its config.json is, if it has one.
  std::optional<std::string> configPath() const;
  /// The names of its tensors, sorted.
  std::vector<std::string> names() const;
  bool contains(const std::string &name) const {
    return shardOf.contains(name);
  }

  /// Fails unless `read` would succeed on each of `weights`.
  Error check(ArrayRef<StoredWeight> weights) const;
  /// A copy of `weight`, in its type.
  Expected<HostTensor> read(const StoredWeight &weight) const;

private:
  Error addShard(StringRef path);
  Error checkNames(ArrayRef<StoredWeight> weights) const;

  std::string given, folder;
  std::vector<Safetensors> shards;
  std::map<std::string, size_t> shardOf;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_CHECKPOINT_H
