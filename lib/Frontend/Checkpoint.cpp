#include "RewriteBench/Frontend/Checkpoint.h"

#include "RewriteBench/Frontend/CheckpointFiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

Error Checkpoint::addShard(StringRef path) {
  RB_TRY_ASSIGN(Safetensors shard, Safetensors::open(path));
  for (const std::string &name : shard.names())
    if (!shardOf.try_emplace(name, shards.size()).second)
      return makeError("'{0}' has the tensor '{1}', and so has another shard",
                       path, name);
  shards.push_back(std::move(shard));
  return Error::success();
}

Expected<Checkpoint> Checkpoint::open(StringRef path) {
  RB_TRY_ASSIGN(CheckpointFiles files, findCheckpointFiles(path));
  Checkpoint checkpoint;
  checkpoint.given = path;
  checkpoint.folder = files.folder;
  for (const std::string &shard : files.shards)
    RB_TRY(checkpoint.addShard(shard));
  return checkpoint;
}

std::optional<std::string> Checkpoint::configPath() const {
  SmallString<128> path(folder);
  llvm::sys::path::append(path, "config.json");
  if (!llvm::sys::fs::exists(path) && !llvm::sys::fs::is_symlink_file(path))
    return std::nullopt;
  return std::string(path);
}

std::vector<std::string> Checkpoint::names() const {
  auto keys = llvm::make_first_range(shardOf);
  return {keys.begin(), keys.end()};
}

Error Checkpoint::checkNames(ArrayRef<StoredWeight> weights) const {
  std::set<StringRef> wanted;
  std::vector<StringRef> missing;
  for (const StoredWeight &weight : weights)
    for (const std::string &name : weight.parts)
      if (wanted.insert(name).second && !contains(name))
        missing.emplace_back(name);
  if (missing.empty())
    return Error::success();

  // Suggest a name that the model does not use, if there is a similar one. The
  // nearest name of all is often just the same weight of the next layer.
  StringRef name = missing.front();
  std::vector<std::string> spare = names();
  std::erase_if(spare, [&](StringRef other) {
    return wanted.contains(other) ||
           name.edit_distance_insensitive(other) > name.size() / 2;
  });
  return makeError("{0}: there is no tensor '{1}'{2}{3}", given, name,
                   missing.size() > 1
                       ? formatStr(" ({0} of the {1} that the model needs are "
                                   "missing)",
                                   missing.size(), wanted.size())
                       : "",
                   suggestNearest(name, spare.empty() ? names() : spare));
}

static TensorSpec specOfPart(const StoredWeight &weight) {
  TensorSpec spec = weight.spec;
  if (weight.parts.size() > 1)
    spec.shape.front() /= int64_t(weight.parts.size());
  return spec;
}

Error Checkpoint::check(ArrayRef<StoredWeight> weights) const {
  RB_TRY(checkNames(weights));
  for (const StoredWeight &weight : weights)
    for (const std::string &name : weight.parts)
      RB_TRY(
          shards[shardOf.at(name)].find(name, specOfPart(weight)).takeError());
  return Error::success();
}

Expected<HostTensor> Checkpoint::read(const StoredWeight &weight) const {
  RB_TRY(checkNames(weight));
  auto readPart = [&](const std::string &name) {
    return shards[shardOf.at(name)].read(name, specOfPart(weight));
  };
  RB_TRY_ASSIGN(HostTensor joined, readPart(weight.parts.front()));
  for (const std::string &name : llvm::drop_begin(weight.parts)) {
    RB_TRY_ASSIGN(HostTensor part, readPart(name));
    llvm::append_range(joined.data, part.data);
  }
  joined.spec = weight.spec;
  return joined;
}
