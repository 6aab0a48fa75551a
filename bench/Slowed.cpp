//===- Slowed.cpp ---------------------------------------------------------===//
//
// Linked into a second rewrite-bench, this makes every pipeline take 10%
// longer. It simulates a commit that slows down code which both arms share.
//
//===----------------------------------------------------------------------===//

#include "mlir/Pass/PassManager.h"

#include <chrono>

using namespace mlir;

// The linker's --wrap sends calls of PassManager::run here.
LogicalResult
realRun(PassManager *passes,
        Operation *op) asm("__real__ZN4mlir11PassManager3runEPNS_9OperationE");
LogicalResult slowedRun(PassManager *passes, Operation *op) asm(
    "__wrap__ZN4mlir11PassManager3runEPNS_9OperationE");

LogicalResult slowedRun(PassManager *passes, Operation *op) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  LogicalResult result = realRun(passes, op);
  for (auto end = start + (Clock::now() - start) * 1.1; Clock::now() < end;) {
  }
  return result;
}
