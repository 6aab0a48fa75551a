//===- TuningCache.h --------------------------------------------*- C++ -*-===//
//
// What searches have found, in an SQLite file. Each write is a transaction, so
// the file survives a kill, and processes can share it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TUNE_TUNINGCACHE_H
#define REWRITEBENCH_TUNE_TUNINGCACHE_H

#include "RewriteBench/Codegen/Compile.h"
#include "RewriteBench/Tune/Search.h"

namespace SQLite {
class Database;
} // namespace SQLite

namespace mlir::bench {

constexpr int64_t tuningCacheFormat = 1;

struct TuningKey {
  /// The group's key.
  std::string kernel;
  int64_t beam = 0, maxBlocks = 0;
  std::string device, precision;
  int64_t version = codegenVersion;

  bool operator==(const TuningKey &) const = default;
};

struct TuningEntry {
  TuningKey key;
  std::string name, actions;
  double defaultNs = 0, bestNs = 0;
  /// The --time-limit that cut its search short, if one did.
  std::optional<double> timeLimit;
};

class TuningCache {
public:
  /// Creates the file if need be. A damaged one is renamed, which `onSetAside`
  /// is told of, and a new one takes its place.
  static Expected<TuningCache>
  open(StringRef path, function_ref<void(StringRef message)> onSetAside);
  /// Leaves the file as it is, whatever is wrong with it.
  static Expected<TuningCache> openToRead(StringRef path);

  /// By device, precision and name, and then the widest beam first.
  Expected<std::vector<TuningEntry>> list() const;
  /// Replaces any entry with its key. A complete search needs its trials no
  /// more.
  Error store(const TuningEntry &entry);

  /// The candidates that an unfinished search has timed.
  Expected<std::vector<Trial>> trials(const TuningKey &key) const;
  Error addTrial(const TuningKey &key, const Trial &trial);

  Error clear();
  /// Of two entries with one key, keeps the one that gains more over its
  /// default. Returns how many it took.
  Expected<int64_t> merge(const TuningCache &other);

private:
  static Expected<TuningCache> connect(StringRef path, bool isWritable,
                                       bool &isDamaged);
  /// Runs `work`, and turns what SQLiteCpp throws into an error.
  Error attempt(function_ref<void()> work) const;

  std::string path;
  std::shared_ptr<SQLite::Database> database;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TUNE_TUNINGCACHE_H
