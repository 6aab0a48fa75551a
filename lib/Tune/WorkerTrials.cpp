#include "Protocol.h"

#include "RewriteBench/Support/Timeouts.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <thread>

using namespace mlir;
using namespace mlir::bench;

Expected<Target> WorkerTrials::connect() {
  if (!device || !device->isAlive()) {
    selected.reset();
    RB_TRY_ASSIGN(device, Worker::start(program));
    RB_TRY(underKernelTimeout(
        device->call<Target>("tune-open", job, timeout).moveInto(target)));
  }
  return target;
}

template <typename Reply>
Expected<Reply> WorkerTrials::callDevice(StringRef verb,
                                         std::vector<std::string> candidates,
                                         int64_t maxBlocks, Seconds limit) {
  RB_TRY(connect().takeError());
  if (selected != subject.group)
    RB_TRY(underKernelTimeout(
        device->call<bool>("tune-select", subject, timeout).takeError()));
  selected = subject.group;
  Expected<Reply> reply = device->call<Reply>(
      verb, TrialRequest{std::move(candidates), maxBlocks, timer, tolerance},
      limit);
  if (reply)
    return reply;
  // After a fault, a GPU's context is of no more use.
  device.reset();
  Error error = reply.takeError();
  // A candidate's own limit follows from the time of the best one.
  return limit == timeout ? underKernelTimeout(std::move(error))
                          : std::move(error);
}

Trials::Compiled WorkerTrials::compileIn(std::unique_ptr<Worker> &worker,
                                         const std::string &actions,
                                         Seconds limit) const {
  Stopwatch spent;
  Expected<CompileReply> reply = worker->call<CompileReply>(
      "tune-compile", CompileRequest{subject, actions, target, job.compile},
      std::min(limit, timeout));
  if (reply)
    return {reply->hash, reply->ops};
  return {.error = toString(underKernelTimeout(reply.takeError())),
          .timedOut = spent.seconds() >= limit.count()};
}

std::vector<Trials::Compiled>
WorkerTrials::compile(ArrayRef<std::string> candidates, Seconds limit) {
  std::vector<Compiled> results(candidates.size());
  compilers.resize(std::max<size_t>(
      compilers.size(),
      std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(),
                       candidates.size())));
  for (std::atomic<size_t> next = 0; next < candidates.size();) {
    // A worker dies with the thread that started it, so this one starts them
    // all.
    std::vector<std::jthread> threads;
    for (std::unique_ptr<Worker> &worker : compilers)
      if (!worker || !worker->isAlive())
        if (Error error = Worker::start(program).moveInto(worker))
          return std::vector<Compiled>(candidates.size(),
                                       {.error = toString(std::move(error))});
    threads.reserve(compilers.size());
    for (std::unique_ptr<Worker> &worker : compilers)
      threads.emplace_back([&] {
        while (worker->isAlive()) {
          size_t index = next++;
          if (index >= candidates.size())
            return;
          results[index] = compileIn(worker, candidates[index], limit);
        }
      });
  }
  return results;
}

Expected<double> WorkerTrials::launch(StringRef actions, int64_t maxBlocks,
                                      std::optional<Seconds> limit) {
  return callDevice<double>("tune-launch", {actions.str()}, maxBlocks,
                            limit.value_or(timeout));
}

Expected<std::vector<double>>
WorkerTrials::timeInFull(ArrayRef<std::string> candidates) {
  return callDevice<std::vector<double>>("tune-time", candidates, 0, timeout);
}

Expected<CheckResult> WorkerTrials::check(StringRef actions, StringRef usual) {
  return callDevice<CheckResult>("tune-check", {usual.str(), actions.str()}, 0,
                                 timeout);
}
