//===- Worker.h -------------------------------------------------*- C++ -*-===//
//
// Worker processes, and the messages that they exchange with the main one.
//
// A message is one line of JSON on a socket. A worker first sends a greeting
// with its protocol version. It then answers each {"verb", "body"} request
// with any number of {"event"} messages and one {"ok"} or {"error"}. An error
// may come with a "failure", which gives its kind.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_WORKER_H
#define REWRITEBENCH_SUPPORT_WORKER_H

#include "RewriteBench/Support/Failure.h"
#include "llvm/ADT/StringMap.h"

#include <chrono>
#include <sys/types.h>

namespace mlir::bench {

using Seconds = std::chrono::duration<double>;

/// Raised whenever a build could no longer drive an older one's workers.
constexpr int64_t workerProtocolVersion = 1;

/// The only argument of a program that is started as a worker.
constexpr StringLiteral workerFlag = "--worker";

/// A socket that carries whole messages.
class Channel {
public:
  explicit Channel(int fd) : fd(fd) {}
  Channel(const Channel &) = delete;
  Channel &operator=(const Channel &) = delete;
  ~Channel();

  enum class Status { Received, Closed, TimedOut, Garbled };

  /// Returns false if the other end is gone.
  bool send(const json::Value &message) const;
  Status receive(json::Value &message, std::optional<Seconds> timeout);

private:
  int fd;
  std::string pending;
};

/// The main process's handle on a worker, which dies with it.
class Worker {
public:
  using EventHandler = function_ref<void(const json::Value &)>;

  /// Executes `program` afresh, so that it shares no state with this process.
  /// `launcher` is a command that runs it, such as Valgrind.
  static Expected<std::unique_ptr<Worker>>
  start(StringRef program, ArrayRef<std::string> launcher = {});
  ~Worker();

  /// Sends a request and waits for its answer. `timeout` limits the silence
  /// between two messages; past it, the worker is killed.
  template <typename Reply>
  Expected<Reply> call(StringRef verb, json::Value body, Seconds timeout,
                       EventHandler onEvent = nullptr) {
    RB_TRY_ASSIGN(json::Value reply,
                  exchange(verb, std::move(body), timeout, onEvent));
    return decodeJson<Reply>(reply, "the worker's reply");
  }

  /// False once the worker has crashed or timed out.
  bool isAlive() const { return pid > 0; }

  /// Asked whenever a timeout has passed: how much longer to wait, if at all.
  std::function<Seconds(Seconds timeout)> extendTimeout;

private:
  Worker(pid_t pid, int fd) : pid(pid), channel(fd) {}

  Expected<json::Value> exchange(StringRef verb, json::Value body,
                                 Seconds timeout, EventHandler onEvent);
  Expected<json::Value> receive(Seconds timeout);
  /// Ends the process and returns its wait status.
  int stop();

  pid_t pid;
  Channel channel;
};

/// The worker's side: dispatches requests to handlers.
class WorkerServer {
public:
  WorkerServer();

  /// `handler` takes a `Request` and returns an Expected of the reply.
  template <typename Request, typename Handler>
  void on(StringRef verb, Handler handler) {
    handlers[verb] = [handler = std::move(handler)](
                         const json::Value &body) -> Expected<json::Value> {
      RB_TRY_ASSIGN(Request request, decodeJson<Request>(body, "request"));
      RB_TRY_ASSIGN(auto reply, handler(request));
      return json::Value(reply);
    };
  }

  void sendEvent(json::Value event);

  /// Past this much data, the worker ends, and the main process says why.
  static void limitMemory(uint64_t bytes);

  /// Answers requests until the main process hangs up.
  Error serve();

private:
  Channel channel;
  llvm::StringMap<std::function<Expected<json::Value>(const json::Value &)>>
      handlers;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_WORKER_H
