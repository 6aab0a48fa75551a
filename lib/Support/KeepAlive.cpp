#include "RewriteBench/Support/KeepAlive.h"

#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

std::function<Error()> bench::makeKeepAlive(WorkerServer &server,
                                            Seconds interval) {
  return [&server, interval, silence = Stopwatch()]() mutable {
    if (silence.seconds() > interval.count()) {
      server.sendEvent(nullptr);
      silence = {};
    }
    return Error::success();
  };
}
