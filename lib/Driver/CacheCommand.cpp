//===- CacheCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench cache`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "RewriteBench/Bench/InputFiles.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Tune/Listing.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral cacheUsage =
    R"(Usage: rewrite-bench cache list|clear|merge [FILE...] [options]

Lists or empties the tuning cache, or adds the entries of other caches to it.)";

static Expected<std::string> mergeInto(TuningCache &cache,
                                       ArrayRef<std::string> paths) {
  // A bad file must be refused before any is taken.
  std::vector<TuningCache> others;
  for (const std::string &path : paths) {
    RB_TRY_ASSIGN(others.emplace_back(), TuningCache::openToRead(path));
  }
  std::string text;
  for (auto [path, other] : llvm::zip_equal(paths, others)) {
    RB_TRY_ASSIGN(int64_t taken, cache.merge(other));
    text += formatStr("{0}: took {1}\n", printable(path), taken);
  }
  return text;
}

Expected<ExitCode> bench::cacheCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(cacheUsage.str(),
                   "rewrite-bench cache merge shard-*.sqlite");
  Setup setup = console.defaults().setup;
  line.section("Cache");
  line.text("cache-dir", "DIR",
            "the cache's folder ($XDG_CACHE_HOME/rewrite-bench)",
            setup.cacheDir);
  declareTuningCache(line, setup);
  RB_TRY_ASSIGN(auto words, line.parse(arguments, 1, arguments.size()));
  if (!words)
    return ExitCode::Success;
  std::vector<std::string> verbs{"list", "clear", "merge"};
  const std::string &verb = words->front();
  if (!llvm::is_contained(verbs, verb))
    return makeError("there is no 'cache {0}'{1}", verb,
                     suggestNearest(verb, verbs));
  if ((verb == "merge") != (words->size() > 1))
    return makeError("'cache {0}' takes {1}", verb,
                     verb == "merge"
                         ? "the files to merge"
                         : "no file; --tuning-cache names the cache");

  RB_TRY(InputFiles({}, {setup}, {}).checkOutputs({}));
  RB_TRY_ASSIGN(TuningCache cache, openTuningCache(setup, console));
  RB_TRY_ASSIGN(std::vector<TuningEntry> entries, cache.list());
  std::string text = renderTuningCache(entries, console.style());
  if (verb == "clear") {
    RB_TRY(cache.clear());
    text = formatStr("cleared {0} from {1}\n", entries.size(),
                     printable(setup.tuningCachePath()));
  } else if (verb == "merge") {
    RB_TRY_ASSIGN(text, mergeInto(cache, ArrayRef(*words).drop_front()));
  }
  RB_TRY(console.print(text));
  return ExitCode::Success;
}
