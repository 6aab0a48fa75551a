//===- Check.cpp ----------------------------------------------------------===//
//
// The main process's side of a check.
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

uint64_t bench::bytesToCheck(const Schedule &schedule,
                             ArrayRef<size_t> groups) {
  // The candidate writes an output of its own, beside the baseline's.
  uint64_t largestOutput = 0, largestKernel = 0;
  for (size_t group : groups) {
    const Node &node = schedule.firstUse(group);
    uint64_t output = schedule.buffers[node.buffers.front()].spec.bytes(),
             total = output;
    for (size_t buffer : node.buffers)
      total = llvm::SaturatingAdd<uint64_t>(
          total, schedule.buffers[buffer].spec.bytes());
    largestOutput = std::max(largestOutput, output);
    largestKernel = std::max(largestKernel, total);
  }
  if (!schedule.isWholeModel() || groups.size() < schedule.groups.size())
    return largestKernel;
  return llvm::SaturatingAdd(MemoryPlan(schedule).totalBytes(), largestOutput);
}

CheckOutcome bench::runCheck(StringRef program, CheckJob job, Seconds timeout,
                             function_ref<void(double)> onProgress) {
  CheckOutcome outcome;
  CheckEvent last;
  auto onEvent = [&](const json::Value &message) {
    last = cantFail(decodeJson<CheckEvent>(message, "event"));
    if (last.finished)
      outcome.kernels[last.group] = *last.finished;
    onProgress(last.progress);
  };
  auto attempt = [&]() -> Expected<CheckReply> {
    last = {};
    RB_TRY_ASSIGN(std::unique_ptr<Worker> worker, Worker::start(program));
    return worker->call<CheckReply>(checkVerb, job, timeout, onEvent);
  };

  RunScope scope;
  for (bool faulted = false;; faulted = true) {
    Expected<CheckReply> reply = retryIfKilled(attempt);
    if (reply) {
      outcome.model =
          faulted ? CheckResult{CheckStatus::Skipped, "a kernel faulted"}
                  : reply->model;
      outcome.times = reply->times;
      return outcome;
    }
    auto [failure, problem] =
        takeFailure(underKernelTimeout(reply.takeError()));
    if (isCutShort()) {
      outcome.model.reason = outcome.error = toString(checkNotCutShort());
      return outcome;
    }
    // A kernel allocates nothing.
    if (!last.running || failure.kind == FailureKind::OutOfMemory) {
      outcome.model.reason = outcome.error = "the check stopped: " + problem;
      return outcome;
    }
    outcome.kernels[last.group].result = {
        CheckStatus::Mismatch, formatStr("the {0}'s kernel faulted: {1}",
                                         nameOf(*last.running), problem)};
    llvm::erase_if(job.kernels, [&](const KernelPair &pair) {
      return outcome.kernels.contains(pair.group);
    });
  }
}
