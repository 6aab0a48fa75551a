//===- Listing.h ------------------------------------------------*- C++ -*-===//
//
// A search and the tuning cache, for a reader.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TUNE_LISTING_H
#define REWRITEBENCH_TUNE_LISTING_H

#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Tune/TuningCache.h"

namespace mlir::bench {

/// One line on a round of a search, whose trials are best first.
std::string renderRound(StringRef kernel, int round, ArrayRef<Trial> timed);
std::string renderTuningCache(ArrayRef<TuningEntry> entries, TextStyle style);

} // namespace mlir::bench

#endif // REWRITEBENCH_TUNE_LISTING_H
