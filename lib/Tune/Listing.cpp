#include "RewriteBench/Tune/Listing.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::renderRound(StringRef kernel, int round,
                               ArrayRef<Trial> timed) {
  return formatStr("{0}: round {1}, {2} timed, the best at {3}\n", kernel,
                   round, timed.size(), formatDuration(timed.front().ns));
}

std::string bench::renderTuningCache(ArrayRef<TuningEntry> entries,
                                     TextStyle style) {
  Table table{{{"kernel"},
               {"device"},
               {"precision"},
               {"beam", true},
               {"version", true},
               {"default", true},
               {"tuned", true},
               {"change", true},
               {"search"},
               {"actions", false, Need::Usual, /*wraps=*/true}}};
  for (const TuningEntry &entry : entries)
    table.rows.push_back({{entry.name},
                          {entry.key.device},
                          {entry.key.precision},
                          {formatCount(entry.key.beam)},
                          {formatCount(entry.key.version)},
                          {formatDuration(entry.defaultNs)},
                          {formatDuration(entry.bestNs)},
                          describeGain(entry.defaultNs, entry.bestNs),
                          {entry.timeLimit ? "cut short" : "complete"},
                          {entry.actions}});
  // A listing leaves no column out.
  style.isVerbose = true;
  return (entries.empty() ? "" : table.renderText(style)) +
         plural(int64_t(entries.size()), "entry", "entries") + "\n";
}
