#include "RewriteBench/Tune/TuningCache.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <sqlite3.h>

using namespace mlir;
using namespace mlir::bench;

/// "RWBT", which tells our files from other databases.
static constexpr int64_t applicationId = 0x52574254;

static constexpr const char *schema = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS winners(
    kernel TEXT, beam INTEGER, max_blocks INTEGER, device TEXT, precision TEXT, version INTEGER,
    name TEXT NOT NULL, actions TEXT NOT NULL, default_ns REAL NOT NULL, best_ns REAL NOT NULL, time_limit REAL,
    PRIMARY KEY (kernel, beam, max_blocks, device, precision, version));
  CREATE TABLE IF NOT EXISTS trials(
    kernel TEXT, beam INTEGER, max_blocks INTEGER, device TEXT, precision TEXT, version INTEGER,
    actions TEXT, hash TEXT NOT NULL, ns REAL NOT NULL,
    PRIMARY KEY (kernel, beam, max_blocks, device, precision, version, actions));
  PRAGMA application_id = {0};
  PRAGMA user_version = {1};
  COMMIT;)";

static constexpr StringLiteral whereKey =
    " WHERE (kernel, beam, max_blocks, device, precision, version) = (?, ?, ?, "
    "?, ?, ?)";

class TuningCache::Statement {
public:
  template <typename... Values>
  Statement(const TuningCache &cache, const Twine &sql, const Values &...values)
      : cache(cache) {
    if (sqlite3_prepare_v2(cache.database.get(), sql.str().c_str(), -1, &handle,
                           nullptr) == SQLITE_OK)
      (bind(values), ...);
  }
  Statement(const Statement &) = delete;
  Statement &operator=(const Statement &) = delete;
  ~Statement() { sqlite3_finalize(handle); }

  Error run(function_ref<void(const Statement &)> onRow = nullptr) const {
    int status = handle ? sqlite3_step(handle) : SQLITE_ERROR;
    for (; status == SQLITE_ROW; status = sqlite3_step(handle))
      onRow(*this);
    return status == SQLITE_DONE
               ? Error::success()
               : makeError("cannot use the tuning cache '{0}': {1}", cache.path,
                           sqlite3_errmsg(cache.database.get()));
  }

  std::string text(int column) const {
    const auto *bytes =
        reinterpret_cast<const char *>(sqlite3_column_text(handle, column));
    return bytes ? bytes : "";
  }
  int64_t integer(int column) const {
    return sqlite3_column_int64(handle, column);
  }
  double real(int column) const {
    return sqlite3_column_double(handle, column);
  }
  std::optional<double> realOrNull(int column) const {
    return sqlite3_column_type(handle, column) == SQLITE_NULL
               ? std::nullopt
               : std::optional(real(column));
  }

private:
  void bind(const std::string &value) {
    sqlite3_bind_text(handle, ++bound, value.data(), int(value.size()),
                      SQLITE_STATIC);
  }
  void bind(int64_t value) { sqlite3_bind_int64(handle, ++bound, value); }
  void bind(double value) { sqlite3_bind_double(handle, ++bound, value); }
  /// SQLite takes NaN for null.
  void bind(std::optional<double> value) { bind(value.value_or(NAN)); }
  void bind(const TuningKey &key) {
    std::apply([&](const auto &...parts) { (bind(parts), ...); },
               std::tie(key.kernel, key.beam, key.maxBlocks, key.device,
                        key.precision, key.version));
  }

  const TuningCache &cache;
  sqlite3_stmt *handle = nullptr;
  int bound = 0;
};

Error TuningCache::prepare(bool isWritable, bool &isDamaged) {
  std::string health;
  int64_t id = 0, format = 0, tables = 0;
  Error error =
      Statement(*this, "SELECT quick_check, application_id, user_version, "
                       "(SELECT count(*) FROM sqlite_schema) "
                       "FROM pragma_quick_check(1), pragma_application_id, "
                       "pragma_user_version")
          .run([&](const Statement &row) {
            std::tie(health, id, format, tables) = std::tuple(
                row.text(0), row.integer(1), row.integer(2), row.integer(3));
          });
  if (error) {
    isDamaged = llvm::is_contained({SQLITE_CORRUPT, SQLITE_NOTADB},
                                   sqlite3_errcode(database.get()));
    return error;
  }
  isDamaged = health != "ok";
  if (isDamaged)
    return makeError("the tuning cache '{0}' fails SQLite's integrity check",
                     path);
  if (tables == 0 && isWritable) {
    if (sqlite3_exec(
            database.get(),
            formatStr(schema, applicationId, tuningCacheFormat).c_str(),
            nullptr, nullptr, nullptr) != SQLITE_OK)
      return makeError("cannot create the tuning cache '{0}': {1}", path,
                       sqlite3_errmsg(database.get()));
    return Error::success();
  }
  if (id != applicationId)
    return makeError("'{0}' is not a tuning cache", path);
  if (format > tuningCacheFormat)
    return makeError("the tuning cache '{0}' has format {1}, and this build "
                     "reads up to {2}; use a newer rewrite-bench",
                     path, format, tuningCacheFormat);
  return Error::success();
}

Expected<TuningCache> TuningCache::connect(StringRef path, bool isWritable,
                                           bool &isDamaged) {
  TuningCache cache;
  cache.path = path;
  sqlite3 *database = nullptr;
  // SQLite gives some relative names a meaning of its own.
  std::string file = (path.starts_with("/") ? "" : "./") + path.str();
  int status = sqlite3_open_v2(
      file.c_str(), &database,
      SQLITE_OPEN_READWRITE | (isWritable ? SQLITE_OPEN_CREATE : 0), nullptr);
  cache.database.reset(database, sqlite3_close);
  if (status != SQLITE_OK)
    return makeError("cannot open the tuning cache '{0}': {1}", path,
                     sqlite3_errmsg(database));
  sqlite3_busy_timeout(database, 60'000);
  RB_TRY(cache.prepare(isWritable, isDamaged));
  return cache;
}

Expected<TuningCache> TuningCache::openToRead(StringRef path) {
  bool isDamaged = false;
  return connect(path, /*isWritable=*/false, isDamaged);
}

Expected<TuningCache>
TuningCache::open(StringRef path, function_ref<void(StringRef)> onSetAside) {
  if (llvm::sys::path::has_parent_path(path))
    RB_TRY(createFolder(llvm::sys::path::parent_path(path)));
  bool isDamaged = false;
  Expected<TuningCache> cache = connect(path, /*isWritable=*/true, isDamaged);
  if (!isDamaged)
    return cache;
  std::string aside = path.str() + ".damaged";
  for (int ordinal = 2; llvm::sys::fs::exists(aside); ++ordinal)
    aside = formatStr("{0}.damaged-{1}", path, ordinal);
  if (llvm::sys::fs::rename(path, aside))
    return cache;
  onSetAside(formatStr("{0}; it is kept as '{1}', and a new one is started",
                       toString(cache.takeError()), aside));
  return connect(path, /*isWritable=*/true, isDamaged);
}

Expected<std::vector<TuningEntry>> TuningCache::list() const {
  std::vector<TuningEntry> entries;
  RB_TRY(Statement(*this, "SELECT * FROM winners ORDER BY device, precision, "
                          "name, kernel, beam DESC, best_ns")
             .run([&](const Statement &row) {
               entries.push_back({{row.text(0), row.integer(1), row.integer(2),
                                   row.text(3), row.text(4), row.integer(5)},
                                  row.text(6),
                                  row.text(7),
                                  row.real(8),
                                  row.real(9),
                                  row.realOrNull(10)});
             }));
  return entries;
}

Error TuningCache::store(const TuningEntry &entry) {
  RB_TRY(Statement(*this,
                   "INSERT OR REPLACE INTO winners VALUES (?, ?, ?, ?, ?, ?, "
                   "?, ?, ?, ?, ?)",
                   entry.key, entry.name, entry.actions, entry.defaultNs,
                   entry.bestNs, entry.timeLimit)
             .run());
  return entry.timeLimit
             ? Error::success()
             : Statement(*this, "DELETE FROM trials" + whereKey, entry.key)
                   .run();
}

Expected<std::vector<Trial>> TuningCache::trials(const TuningKey &key) const {
  std::vector<Trial> found;
  RB_TRY(
      Statement(*this, "SELECT actions, hash, ns FROM trials" + whereKey, key)
          .run([&](const Statement &row) {
            found.push_back({row.text(0), row.text(1), row.real(2)});
          }));
  return found;
}

Error TuningCache::addTrial(const TuningKey &key, const Trial &trial) {
  return Statement(
             *this,
             "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
             key, trial.actions, trial.hash, trial.ns)
      .run();
}

Error TuningCache::clear() {
  RB_TRY(Statement(*this, "DELETE FROM trials").run());
  return Statement(*this, "DELETE FROM winners").run();
}

Expected<int64_t> TuningCache::merge(const TuningCache &other) {
  RB_TRY_ASSIGN(std::vector<TuningEntry> ours, list());
  RB_TRY_ASSIGN(std::vector<TuningEntry> theirs, other.list());
  llvm::erase_if(theirs, [&](const TuningEntry &entry) {
    return llvm::any_of(ours, [&](const TuningEntry &own) {
      return own.key == entry.key &&
             own.bestNs * entry.defaultNs <= entry.bestNs * own.defaultNs;
    });
  });
  for (const TuningEntry &entry : theirs)
    RB_TRY(store(entry));
  return int64_t(theirs.size());
}
