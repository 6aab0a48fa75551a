#include "Protocol.h"

#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Timeouts.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <thread>

using namespace mlir;
using namespace mlir::bench;

Expected<Target> WorkerTrials::connect() {
  if (device && device->isAlive())
    return target;
  selected.reset();
  return retryIfKilled([&]() -> Expected<Target> {
    RB_TRY_ASSIGN(device, Worker::start(program));
    RB_TRY(underKernelTimeout(
        device->call<Target>("tune-open", job, timeout).moveInto(target)));
    return target;
  });
}

template <typename Reply>
Expected<Reply> WorkerTrials::callDevice(StringRef verb,
                                         std::vector<std::string> candidates,
                                         int64_t maxBlocks, Seconds limit) {
  TrialRequest request{std::move(candidates), maxBlocks, timer, tolerance};
  return retryIfKilled([&]() -> Expected<Reply> {
    RB_TRY(connect().takeError());
    if (selected != subject.group)
      RB_TRY(underKernelTimeout(
          device->call<bool>("tune-select", subject, timeout).takeError()));
    selected = subject.group;
    Expected<Reply> reply = device->call<Reply>(verb, request, limit);
    if (reply)
      return reply;
    // After a fault, a GPU's context is of no more use.
    device.reset();
    Error error = reply.takeError();
    // A candidate's own limit follows from the time of the best one.
    return limit == timeout ? underKernelTimeout(std::move(error))
                            : std::move(error);
  });
}

Expected<Trials::Compiled>
WorkerTrials::compileIn(std::unique_ptr<Worker> &worker,
                        const std::string &actions, Seconds limit) const {
  Stopwatch spent;
  Expected<CompileReply> reply = worker->call<CompileReply>(
      "tune-compile", CompileRequest{subject, actions, target, job.compile},
      std::min(limit, timeout));
  if (reply)
    return Compiled{reply->hash, reply->ops};
  auto [failure, message] = takeFailure(underKernelTimeout(reply.takeError()));
  if (failure.kind == FailureKind::Killed)
    return makeError(failure, "{0}", message);
  return Compiled{.error = message,
                  .timedOut = spent.seconds() >= limit.count()};
}

Error WorkerTrials::compileMissing(
    ArrayRef<std::string> candidates, Seconds limit,
    MutableArrayRef<std::optional<Compiled>> results) {
  for (std::atomic<size_t> next = 0; next < candidates.size();) {
    // A worker dies with the thread that started it, so this one starts them
    // all.
    for (std::unique_ptr<Worker> &worker : compilers)
      if (!worker || !worker->isAlive())
        RB_TRY(Worker::start(program).moveInto(worker));
    std::vector<std::jthread> threads;
    threads.reserve(compilers.size());
    for (std::unique_ptr<Worker> &worker : compilers)
      threads.emplace_back([&] {
        while (worker->isAlive()) {
          size_t index = next++;
          if (index >= candidates.size())
            return;
          if (!results[index])
            results[index] =
                expectedToOptional(compileIn(worker, candidates[index], limit));
        }
      });
  }
  return llvm::all_of(results,
                      [](const auto &result) { return result.has_value(); })
             ? Error::success()
             : makeError(FailureKind::Killed, "was killed from outside");
}

std::vector<Trials::Compiled>
WorkerTrials::compile(ArrayRef<std::string> candidates, Seconds limit) {
  compilers.resize(std::max<size_t>(
      compilers.size(),
      std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(),
                       candidates.size())));
  std::vector<std::optional<Compiled>> found(candidates.size());
  Compiled failed{.error = toString(retryErrorIfKilled([&] {
                    return compileMissing(candidates, limit, found);
                  }))};
  std::vector<Compiled> results;
  results.reserve(found.size());
  for (const std::optional<Compiled> &result : found)
    results.push_back(result.value_or(failed));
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
