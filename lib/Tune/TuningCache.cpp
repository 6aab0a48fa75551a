#include "RewriteBench/Tune/TuningCache.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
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

/// `sql`, with `key` and then `values` as its parameters.
template <typename... Values>
static SQLite::Statement prepare(SQLite::Database &database, const Twine &sql,
                                 const TuningKey &key,
                                 const Values &...values) {
  SQLite::Statement statement(database, sql.str());
  SQLite::bind(statement, key.kernel, key.beam, key.maxBlocks, key.device,
               key.precision, key.version, values...);
  return statement;
}

static Error cannotUse(StringRef path, const SQLite::Exception &exception) {
  return makeError("cannot use the tuning cache '{0}': {1}", path,
                   exception.what());
}

Error TuningCache::attempt(function_ref<void()> work) const {
  try {
    work();
    return Error::success();
  } catch (const SQLite::Exception &exception) {
    return cannotUse(path, exception);
  }
}

/// Creates the tables in a new file, and refuses a file that is not ours.
static Error adopt(SQLite::Database &database, StringRef path,
                   bool isWritable) {
  // One statement, so that another process cannot create the tables midway.
  SQLite::Statement state(database,
                          "SELECT count(*), application_id, user_version FROM "
                          "sqlite_schema, pragma_application_id, "
                          "pragma_user_version");
  state.executeStep();
  int64_t tables = state.getColumn(0), id = state.getColumn(1),
          format = state.getColumn(2);
  state.reset();
  if (tables == 0 && isWritable) {
    database.exec(formatStr(schema, applicationId, tuningCacheFormat));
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
  constexpr int busyTimeoutMs = 60'000;
  TuningCache cache;
  cache.path = path;
  try {
    // SQLite gives some relative names a meaning of its own.
    cache.database = std::make_shared<SQLite::Database>(
        (path.starts_with("/") ? "" : "./") + path.str(),
        SQLite::OPEN_READWRITE | (isWritable ? SQLite::OPEN_CREATE : 0),
        busyTimeoutMs);
    isDamaged =
        cache.database->execAndGet("PRAGMA quick_check(1)").getString() != "ok";
    if (isDamaged)
      return makeError("the tuning cache '{0}' fails SQLite's integrity check",
                       path);
    RB_TRY(adopt(*cache.database, path, isWritable));
    return cache;
  } catch (const SQLite::Exception &exception) {
    isDamaged = llvm::is_contained({SQLITE_CORRUPT, SQLITE_NOTADB},
                                   exception.getErrorCode());
    return cannotUse(path, exception);
  }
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
  RB_TRY(attempt([&] {
    SQLite::Statement row(*database,
                          "SELECT * FROM winners ORDER BY device, precision, "
                          "name, kernel, beam DESC, best_ns");
    auto text = [&](int column) { return row.getColumn(column).getString(); };
    auto integer = [&](int column) { return row.getColumn(column).getInt64(); };
    auto real = [&](int column) { return row.getColumn(column).getDouble(); };
    while (row.executeStep())
      entries.push_back(
          {{text(0), integer(1), integer(2), text(3), text(4), integer(5)},
           text(6),
           text(7),
           real(8),
           real(9),
           row.isColumnNull(10) ? std::nullopt : std::optional(real(10))});
  }));
  return entries;
}

Error TuningCache::store(const TuningEntry &entry) {
  return attempt([&] {
    // SQLite takes NaN for null.
    prepare(*database,
            "INSERT OR REPLACE INTO winners VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, "
            "?, ?)",
            entry.key, entry.name, entry.actions, entry.defaultNs, entry.bestNs,
            entry.timeLimit.value_or(NAN))
        .exec();
    if (!entry.timeLimit)
      prepare(*database, "DELETE FROM trials" + whereKey, entry.key).exec();
  });
}

Expected<std::vector<Trial>> TuningCache::trials(const TuningKey &key) const {
  std::vector<Trial> found;
  RB_TRY(attempt([&] {
    SQLite::Statement row = prepare(
        *database, "SELECT actions, hash, ns FROM trials" + whereKey, key);
    while (row.executeStep())
      found.push_back({row.getColumn(0).getString(),
                       row.getColumn(1).getString(),
                       row.getColumn(2).getDouble()});
  }));
  return found;
}

Error TuningCache::addTrial(const TuningKey &key, const Trial &trial) {
  return attempt([&] {
    prepare(*database,
            "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            key, trial.actions, trial.hash, trial.ns)
        .exec();
  });
}

Error TuningCache::clear() {
  return attempt(
      [&] { database->exec("DELETE FROM trials; DELETE FROM winners"); });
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
