#include "BlockPool.h"

#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

/// Waits until `value` is not `old`.
static void spinThenSleep(const std::atomic<int> &value, int old) {
  constexpr double spinSeconds = 300e-6;
  for (Stopwatch stopwatch; stopwatch.seconds() < spinSeconds;)
    if (value != old)
      return;
  value.wait(old);
}

BlockPool::~BlockPool() {
  isStopping = true;
  ++launches;
  launches.notify_all();
  for (std::thread &helper : helpers)
    helper.join();
}

void BlockPool::serve(int64_t thread) {
  for (int seen = launches; !isStopping; seen = launches) {
    if (thread < wanted) {
      // Either the caller sees that this thread has joined, or this thread sees
      // that the launch is over.
      ++joined;
      if (thread < wanted)
        job(thread);
      --joined;
      joined.notify_one();
    }
    spinThenSleep(launches, seen);
  }
}

void BlockPool::run(int64_t blocks, function_ref<void(int64_t)> work) {
  sharers = std::min(blocks, threads());
  int64_t each = blocks / sharers, extra = blocks % sharers;
  for (int64_t thread = 0, first = 0; thread < sharers; ++thread) {
    Share &share = shares[thread];
    share.next = first;
    share.end = first += each + (thread < extra ? 1 : 0);
    share.emptied = 0;
  }
  job = work;
  wanted = sharers;
  ++launches;
  launches.notify_all();
  while (int64_t(helpers.size()) + 1 < threads())
    helpers.emplace_back(&BlockPool::serve, this, helpers.size() + 1);
  work(0);
  wanted = 0;
  while (int busy = joined)
    spinThenSleep(joined, busy);
}

std::optional<int64_t> BlockPool::take(int64_t thread) {
  for (int64_t &emptied = shares[thread].emptied; emptied < sharers;
       ++emptied) {
    Share &share = shares[(thread + emptied) % sharers];
    // Reading first spares the owner's cache line once the share is empty.
    if (share.next >= share.end)
      continue;
    if (int64_t block = share.next++; block < share.end)
      return block;
  }
  return std::nullopt;
}
