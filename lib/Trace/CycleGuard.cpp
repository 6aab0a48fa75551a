#include "CycleGuard.h"

#include "Survey.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr size_t rememberedRewrites = 200;
/// Rules can also cycle by growing the IR without end.
static constexpr int64_t maxRewritesForGrowth = 200'000;

bool CycleGuard::isExceededBy(size_t row) {
  if (rows.size() < rememberedRewrites)
    rows.push_back(row);
  rows[count % rememberedRewrites] = row;
  if (++count < limit)
    return false;
  // Unrolling makes many rewrites, but also many new ops, so raise the limit if
  // the IR has grown. It must at least double, so that ops are seldom counted.
  if (int64_t raised = limitFor(survey(root).ops);
      mayGrow && raised >= 2 * limit)
    limit = std::min(raised, firstLimit + maxRewritesForGrowth);
  return count >= limit;
}
