//===- Serve.cpp ----------------------------------------------------------===//
//
// Every request that a worker answers.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"
#include "GrownInput.h"
#include "Reader.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Check/Check.h"
#include "RewriteBench/Check/Judge.h"
#include "RewriteBench/Check/ShrinkFunction.h"
#include "RewriteBench/Check/TimeFunction.h"
#include "RewriteBench/Trace/LoweringService.h"
#include "RewriteBench/Trace/Meter.h"
#include "RewriteBench/Tune/WorkerTrials.h"
#include "RuleCases.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::serveAsWorker(const DialectRegistry &dialects) {
  WorkerServer server;
  std::shared_ptr<const DialectRegistry> all = serveLowering(server, dialects);
  serveMeter(server, all);
  serveReader(server, all);
  serveJudge(server, all);
  serveRuleCases(server, all);
  serveShrinking(server, all);
  serveGrowing(server, all);
  serveEmit(server);
  serveDevice(server);
  serveCheck(server);
  serveTiming(server);
  serveFunctionTiming(server, all);
  serveGemm(server);
  serveTrials(server);
  return server.serve();
}
