#include "CompileCache.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <mutex>
#include <utime.h>

using namespace mlir;
using namespace mlir::bench;

static constexpr uint64_t cacheCapBytes = 512 << 20, cacheCapEntries = 20'000;
/// Pruning leaves this share of the cap free, for a process to fill before it
/// prunes again.
static constexpr uint64_t spareShare = 32;

// LLVM prunes only the files that have this prefix.
std::string CompileCache::pathOf(StringRef hash) const {
  return folder + "/llvmcache-" + hash.str();
}

Error CompileCache::checkWritable() const {
  RB_TRY(createFolder(folder));
  return bench::checkWritable(folder + "/entry");
}

// An entry is the hash of its image, a newline, and the image.
std::optional<std::string> CompileCache::find(StringRef hash) const {
  std::string path = pathOf(hash);
  auto file = expectedToOptional(readFile(path));
  if (!file)
    return std::nullopt;
  auto [checksum, image] = (*file)->getBuffer().split('\n');
  if (checksum != hashContents(image))
    return std::nullopt;
  // Many file systems do not record when a file is read.
  utime(path.c_str(), nullptr);
  return image.str();
}

void CompileCache::prune() const {
  namespace fs = llvm::sys::fs;
  // Release 0.1.0 names an entry by its hash alone.
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; entry != end && !code;
       entry.increment(code))
    if (StringRef name = llvm::sys::path::filename(entry->path());
        name.size() == hashContents("").size() &&
        llvm::all_of(name, llvm::isHexDigit))
      std::ignore = fs::rename(entry->path(), pathOf(name));

  llvm::pruneCache(
      folder, {.Interval = std::chrono::seconds(0),
               .Expiration = std::chrono::seconds(0),
               .MaxSizePercentageOfAvailableSpace = 0,
               .MaxSizeBytes = cacheCapBytes - cacheCapBytes / spareShare,
               .MaxSizeFiles = cacheCapEntries - cacheCapEntries / spareShare});
  // Only an interval would need this.
  std::ignore = fs::remove(folder + "/llvmcache.timestamp");
}

void CompileCache::add(StringRef hash, StringRef image) const {
  std::string entry = hashContents(image) + "\n" + image.str();
  if (errorToBool(createFolder(folder)) ||
      errorToBool(writeFile(pathOf(hash), entry)))
    return;
  // For each folder, what this process may add before it must prune. A small
  // entry counts as one of the mean size, so that both caps hold.
  static llvm::StringMap<uint64_t> spareBytes;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  uint64_t &spare = spareBytes[folder];
  uint64_t cost =
      std::max<uint64_t>(entry.size(), cacheCapBytes / cacheCapEntries);
  if (cost <= spare) {
    spare -= cost;
    return;
  }
  prune();
  spare = cacheCapBytes / spareShare;
}
