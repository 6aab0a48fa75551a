#include "RewriteBench/Frontend/CheckpointFiles.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;
namespace fs = llvm::sys::fs;

static std::string pathIn(StringRef folder, const Twine &name) {
  SmallString<128> path = folder;
  llvm::sys::path::append(path, name);
  return std::string(path);
}

namespace {
/// A name like `model-00002-of-00003.safetensors`.
struct ShardName {
  static std::optional<ShardName> parse(StringRef name) {
    SmallVector<StringRef, 5> parts;
    unsigned count = 0;
    if (!llvm::Regex(R"(^(.*-)([0-9]+)(-of-([0-9]+).*\.safetensors)$)")
             .match(name, &parts) ||
        parts[4].getAsInteger(10, count) || count == 0)
      return std::nullopt;
    return ShardName{parts[1], parts[3], parts[2].size(), count};
  }

  std::string withNumber(unsigned number) const {
    std::string text = std::to_string(number);
    text.insert(0, digits - std::min(digits, text.size()), '0');
    return (before + text + after).str();
  }

  StringRef before, after;
  size_t digits;
  unsigned count;
};

struct ShardIndex {
  std::map<std::string, std::string> fileOfTensor;

  static void fields(auto &self, auto field) {
    field("weight_map", self.fileOfTensor);
  }
};
} // namespace

static Expected<std::set<std::string>> readShardIndex(StringRef path) {
  RB_TRY_ASSIGN(std::string text, readText(path));
  json::Value value = nullptr;
  RB_TRY(withContext("cannot read '" + path + "'",
                     parseJson(text).moveInto(value)));
  std::optional<ShardIndex> index =
      expectedToOptional(decodeJson<ShardIndex>(value, ""));
  if (!index)
    return makeError("'{0}' is not an index of shards: it has no weight_map "
                     "from tensors to files; give the checkpoint's folder",
                     path);
  auto files = llvm::make_second_range(index->fileOfTensor);
  for (const std::string &file : files)
    if (llvm::sys::path::has_parent_path(file))
      return makeError("'{0}' names the shard '{1}', which is not beside it",
                       path, file);
  return std::set<std::string>(files.begin(), files.end());
}

static Error checkNotDangling(StringRef path) {
  if (fs::is_symlink_file(path) && !fs::exists(path))
    return makeError("'{0}' is a link to a file that is not there. To copy a "
                     "snapshot out of Hugging Face's cache, use `cp -rL`",
                     path);
  return Error::success();
}

/// `path` is a file: the only one, a shard, or an index.
static Expected<CheckpointFiles> findFilesBeside(StringRef path) {
  RB_TRY(checkNotDangling(path));
  CheckpointFiles files{llvm::sys::path::parent_path(path).str()};
  for (const char *name : {"config.json", "model.safetensors.index.json"})
    files.descriptions.push_back(pathIn(files.folder, name));
  auto addShard = [&](StringRef name, size_t count) -> Error {
    const std::string &shard =
        files.shards.emplace_back(pathIn(files.folder, name));
    RB_TRY(checkNotDangling(shard));
    if (!fs::exists(shard))
      return makeError("the shard '{0}' is missing; the checkpoint has {1}",
                       shard, count);
    return Error::success();
  };
  if (path.ends_with_insensitive(".json")) {
    RB_TRY_ASSIGN(std::set<std::string> names, readShardIndex(path));
    files.descriptions.push_back(path.str());
    for (const std::string &name : names)
      RB_TRY(addShard(name, names.size()));
  } else if (std::optional<ShardName> shard =
                 ShardName::parse(llvm::sys::path::filename(path))) {
    for (unsigned index = 0; index < shard->count; ++index)
      RB_TRY(addShard(shard->withNumber(index + 1), shard->count));
  } else {
    files.shards.push_back(path.str());
  }
  return files;
}

/// The file in `folder` that stands for its checkpoint.
static Expected<std::string> chooseCheckpointIn(StringRef folder) {
  std::set<std::string> indices, weights, others;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code, /*follow_symlinks=*/false),
       end;
       entry != end && !code; entry.increment(code)) {
    StringRef name = llvm::sys::path::filename(entry->path());
    if (name.starts_with("."))
      continue;
    if (std::optional<ShardName> shard = ShardName::parse(name))
      weights.insert(shard->withNumber(1));
    else if (name.ends_with(".safetensors"))
      weights.insert(name.str());
    else if (name.ends_with(".safetensors.index.json"))
      indices.insert(name.str());
    else if (llvm::is_contained({".bin", ".pt", ".pth", ".gguf"},
                                llvm::sys::path::extension(name)))
      others.insert(name.str());
  }
  if (code)
    return makeError("cannot read the folder '{0}': {1}", folder,
                     code.message());

  // Transformers looks for these two, in this order.
  for (const char *name : {"model.safetensors", "model.safetensors.index.json"})
    if (weights.contains(name) || indices.contains(name))
      return pathIn(folder, name);
  const std::set<std::string> &found = indices.empty() ? weights : indices;
  if (found.size() > 1)
    return makeError("the folder '{0}' has several checkpoints ({1}); give one",
                     folder, llvm::join(found, ", "));
  if (found.empty() && others.empty())
    return makeError("the folder '{0}' has no safetensors file", folder);
  // The reader says what a file in another format is.
  return pathIn(folder, *(found.empty() ? others : found).begin());
}

Expected<CheckpointFiles> bench::findCheckpointFiles(StringRef path) {
  if (!fs::is_directory(path))
    return findFilesBeside(path);
  std::string folder = path.str();
  // A model's folder in Hugging Face's cache says which snapshot is current.
  std::string main = pathIn(path, "refs/main");
  if (fs::exists(main)) {
    RB_TRY_ASSIGN(std::string commit, readText(main));
    folder = pathIn(path, "snapshots/" + StringRef(commit).trim());
  }
  RB_TRY_ASSIGN(std::string file, chooseCheckpointIn(folder));
  RB_TRY_ASSIGN(CheckpointFiles files, findFilesBeside(file));
  files.descriptions.push_back(main);
  return files;
}
