#include "RewriteBench/Support/Worker.h"

#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/MemoryLimits.h"
#include "RewriteBench/Support/Process.h"
#include "RewriteBench/Support/Timeouts.h"
#include "llvm/Support/Errno.h"

#include <cmath>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;
using llvm::sys::RetryAfterSignal;

/// Where a worker finds its socket. Standard output would not do, since a
/// user's pass may print there.
static constexpr int workerSocket = 3;
static constexpr StringLiteral greetingKey = "rewrite_bench_protocol";

//===----------------------------------------------------------------------===//
// Channel
//===----------------------------------------------------------------------===//

Channel::~Channel() { close(fd); }

/// Waits for `events` on `fd`, or for an interruption. Returns false if neither
/// came in time.
static bool awaitEvents(int fd, short events, int millis) {
  std::array<pollfd, 2> requests{
      {{fd, events, 0}, {interruptionEvent(), POLLIN, 0}}};
  return RetryAfterSignal(-1, ::poll, requests.data(), requests.size(),
                          millis) != 0;
}

bool Channel::send(const json::Value &message) const {
  std::string line;
  llvm::raw_string_ostream os(line);
  // Strings are written a byte at a time.
  os.SetBuffered();
  (os << message << '\n').flush();
  for (StringRef rest = line; !rest.empty();) {
    ssize_t sent = RetryAfterSignal(-1, ::send, fd, rest.data(), rest.size(),
                                    MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0)
      rest = rest.drop_front(sent);
    else if (errno == EAGAIN && !isCutShort())
      awaitEvents(fd, POLLOUT, -1);
    else
      return false;
  }
  return true;
}

Channel::Status Channel::receive(json::Value &message,
                                 std::optional<Seconds> timeout) {
  int millis =
      timeout ? int(std::min(std::ceil(timeout->count() * 1e3), 2e9)) : -1;
  size_t end = pending.find('\n');
  while (end == std::string::npos) {
    if (!awaitEvents(fd, POLLIN, millis))
      return Status::TimedOut;
    if (isCutShort())
      return Status::Closed;
    std::array<char, 1 << 16> chunk;
    ssize_t size = RetryAfterSignal(-1, ::read, fd, chunk.data(), chunk.size());
    if (size <= 0)
      return Status::Closed;
    pending.append(chunk.data(), size);
    end = pending.find('\n', pending.size() - size);
  }
  std::optional<json::Value> parsed =
      expectedToOptional(parseJson(StringRef(pending).take_front(end)));
  pending.erase(0, end + 1);
  if (!parsed || !parsed->getAsObject())
    return Status::Garbled;
  message = std::move(*parsed);
  return Status::Received;
}

//===----------------------------------------------------------------------===//
// Worker
//===----------------------------------------------------------------------===//

/// Returns an errno value.
static int spawnWorker(std::vector<std::string> command, int socket,
                       pid_t &pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, workerSocket);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  // Our standard output carries results and nothing else.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::vector<char *> argv;
  argv.reserve(command.size() + 1);
  for (std::string &word : command)
    argv.push_back(word.data());
  argv.push_back(nullptr);
  // The driver blocks the signals that it waits for.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  int code = posix_spawnp(&pid, argv.front(), &actions, &attributes,
                          argv.data(), environ);
  if (code == 0)
    adoptChild(pid);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

Expected<std::unique_ptr<Worker>>
Worker::start(StringRef program, ArrayRef<std::string> launcher) {
  RB_TRY(checkNotCutShort());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeError("cannot create a socket: {0}", llvm::sys::StrError());
  pid_t pid = 0;
  std::vector<std::string> command = launcher.vec();
  command.insert(command.end(), {program.str(), workerFlag.str()});
  int code = spawnWorker(command, ends[1], pid);
  close(ends[1]);
  std::unique_ptr<Worker> worker(new Worker(code ? 0 : pid, ends[0]));
  if (code)
    return makeError("cannot run '{0}': {1}", command.front(),
                     llvm::sys::StrError(code));

  Expected<json::Value> greeting =
      worker->receive(Seconds(launcher.empty() ? 30 : 600));
  if (!greeting) {
    auto [failure, message] = takeFailure(greeting.takeError());
    if (failure.kind == FailureKind::Killed)
      return makeError(failure, "{0}", message);
    return makeError("'{0}' did not start as a rewrite-bench worker: it {1}",
                     program, message);
  }
  int64_t version =
      greeting->getAsObject()->getInteger(greetingKey).value_or(0);
  if (version != workerProtocolVersion)
    return makeError("'{0}' speaks worker protocol {1}, and this build {2}",
                     program, version, workerProtocolVersion);
  return worker;
}

Worker::~Worker() {
  if (isAlive())
    stop();
}

int Worker::stop() {
  // A process that is already exiting keeps the status that it had.
  killChild(pid);
  return reap(std::exchange(pid, 0));
}

Expected<json::Value> Worker::receive(Seconds timeout) {
  json::Value message = nullptr;
  Channel::Status status = channel.receive(message, timeout);
  while (status == Channel::Status::TimedOut && extendTimeout) {
    Seconds more = extendTimeout(timeout);
    if (more <= Seconds(0))
      break;
    status = channel.receive(message, more);
  }
  if (status == Channel::Status::Received)
    return message;
  if (isCutShort())
    askToEnd(pid);
  int ending = stop();
  RB_TRY(checkNotCutShort());
  if (status == Channel::Status::Garbled)
    return makeError("sent something that is not a message");
  if (auto lack = describeMemoryExit(WEXITSTATUS(ending));
      lack && WIFEXITED(ending))
    return makeError(lack->failure, "{0}", lack->message);
  auto [failure, what] =
      status == Channel::Status::TimedOut ? describeTimeout(timeout)
      : WIFSIGNALED(ending)               ? describeSignal(WTERMSIG(ending))
                                          : describeExit(WEXITSTATUS(ending));
  return makeError(failure, "{0}", what);
}

Expected<json::Value> Worker::exchange(StringRef verb, json::Value body,
                                       Seconds timeout, EventHandler onEvent) {
  assert(isAlive() && "a lost worker must be replaced");
  RB_TRY(checkNotCutShort());
  // If the worker is gone, receiving says how it ended.
  channel.send(json::Object{{"verb", verb}, {"body", std::move(body)}});
  std::string activity;
  while (true) {
    Expected<json::Value> message = receive(timeout);
    if (!message)
      return whileDoing(activity, message.takeError());
    json::Object &fields = *message->getAsObject();
    if (std::optional<StringRef> doing = fields.getString(Activity::messageKey))
      activity = *doing;
    if (json::Value *reply = fields.get("ok"))
      return std::move(*reply);
    if (std::optional<StringRef> error = fields.getString("error"))
      return makeError(
          expectedToOptional(decodeJson<Failure>(fields["failure"], "failure"))
              .value_or(Failure()),
          "{0}", *error);
    if (const json::Value *event = fields.get("event"); event && onEvent)
      onEvent(*event);
  }
}

//===----------------------------------------------------------------------===//
// WorkerServer
//===----------------------------------------------------------------------===//

WorkerServer::WorkerServer() : channel(workerSocket) {
  // SIGTERM, unlike SIGKILL, lets LLVM remove a half-written temporary file.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  fcntl(workerSocket, F_SETFD, FD_CLOEXEC);
  // Crashes are expected here, and a dump of the buffers would take minutes.
  rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  prepareWorkerMemory();
}

void WorkerServer::limitMemory(uint64_t bytes) { limitWorkerData(bytes); }

void WorkerServer::sendEvent(json::Value event) {
  channel.send(json::Object{{"event", std::move(event)}});
}

Error WorkerServer::serve() {
  if (!channel.send(json::Object{{greetingKey, workerProtocolVersion}}))
    return makeError("{0} is for rewrite-bench's own use", workerFlag);
  Activity::reportTo(&channel);
  json::Value request = nullptr;
  while (channel.receive(request, std::nullopt) == Channel::Status::Received) {
    json::Object &fields = *request.getAsObject();
    std::string verb = fields.getString("verb").value_or("").str();
    auto handler = handlers.find(verb);
    errno = 0;
    Expected<json::Value> reply = handler == handlers.end()
                                      ? makeError("unknown request '{0}'", verb)
                                      : handler->second(fields["body"]);
    if (reply) {
      channel.send(json::Object{{"ok", std::move(*reply)}});
      continue;
    }
    exitIfPastMemoryLimit();
    auto [failure, message] = takeFailure(reply.takeError());
    channel.send(json::Object{{"error", message}, {"failure", failure}});
  }
  Activity::reportTo(nullptr);
  return Error::success();
}
