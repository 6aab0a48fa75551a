//===- Slots.cpp ----------------------------------------------------------===//
//
// A hardware counter is read before and after each piece. Callgrind's counter
// cannot be read that cheaply, so each slot is a function of its own, and the
// call graph that Callgrind writes when the child ends has the sums.
//
//===----------------------------------------------------------------------===//

#include "Slots.h"

#include "CallgrindDump.h"
#include "HardwareCounter.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileUtilities.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

[[noreturn]] static void answerParent(const Channel &parent,
                                      Expected<json::Value> result) {
  if (result) {
    parent.send(json::Object{{"ok", std::move(*result)}});
  } else {
    auto [failure, message] = takeFailure(result.takeError());
    parent.send(json::Object{{"error", message}, {"failure", failure}});
  }
  _exit(0);
}

Expected<json::Value>
bench::runInChild(function_ref<Expected<json::Value>()> work, pid_t &pid) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeError("cannot create a socket: {0}", llvm::sys::StrError());
  Channel child(ends[0]);
  {
    Channel parent(ends[1]);
    pid = fork();
    if (pid < 0)
      return makeError("cannot fork: {0}", llvm::sys::StrError());
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      answerParent(parent, work());
    }
  }
  json::Value message = nullptr;
  Channel::Status status = child.receive(message, std::nullopt);
  int ending = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, pid, &ending, 0);
  if (WIFSIGNALED(ending)) {
    auto [failure, what] = describeSignal(WTERMSIG(ending));
    return makeError(failure, "{0}", what);
  }
  if (status != Channel::Status::Received)
    return makeError(FailureKind::Crash, "exited with code {0}",
                     WEXITSTATUS(ending));
  json::Object &fields = *message.getAsObject();
  if (json::Value *result = fields.get("ok"))
    return std::move(*result);
  RB_TRY_ASSIGN(Failure failure,
                decodeJson<Failure>(fields["failure"], "failure"));
  return makeError(failure, "{0}", fields.getString("error").value_or(""));
}

static void callThrough(Preload::Caller caller, function_ref<void()> work) {
  caller([](void *own) { (*static_cast<function_ref<void()> *>(own))(); },
         &work);
}

static Expected<SlotSums>
sumWithHardware(function_ref<Expected<int64_t>(SlotRunner)> work) {
  RB_TRY_ASSIGN(auto counter,
                HardwareCounter::open(HardwareCounter::Scope::ThisThread));
  SlotSums sums{std::vector<int64_t>(Preload::slotCount)};
  RB_TRY_ASSIGN(sums.result, work([&](size_t slot, function_ref<void()> piece) {
                  int64_t before = counter->read();
                  piece();
                  sums.instructions[slot] += counter->read() - before;
                }));
  RB_TRY(counter->checkReads());
  return sums;
}

/// Leaves the sums to Callgrind, if that is there.
static Expected<SlotSums>
runThroughSlots(const Preload &preload,
                function_ref<Expected<int64_t>(SlotRunner)> work) {
  std::optional<Expected<int64_t>> result;
  callThrough(preload.collect, [&] {
    result.emplace(work([&](size_t slot, function_ref<void()> piece) {
      callThrough(preload.slots[slot], piece);
    }));
  });
  SlotSums sums;
  RB_TRY(std::move(*result).moveInto(sums.result));
  return sums;
}

static Expected<std::vector<int64_t>> readSlotSums(StringRef path) {
  RB_TRY_ASSIGN(CallgrindDump dump,
                CallgrindDump::read(path, [](StringRef name) {
                  return name.starts_with(slotFunction) && name.ends_with(")");
                }));
  if (dump.functions.empty())
    return makeError("Callgrind counted nothing");
  std::vector<int64_t> sums(Preload::slotCount);
  for (const auto &[name, calls] : dump.functions) {
    StringRef number = StringRef(name).drop_front(strlen(slotFunction));
    if (size_t slot = 0; !number.consumeInteger(10, slot) && slot < sums.size())
      sums[slot] = calls.instructions;
  }
  return sums;
}

Expected<SlotSums>
bench::countSlots(const Preload &preload, const MeterSetup &setup,
                  function_ref<Expected<int64_t>(SlotRunner)> work) {
  pid_t pid = 0;
  Expected<json::Value> reply = runInChild(
      [&]() -> Expected<json::Value> {
        RB_TRY_ASSIGN(SlotSums sums,
                      setup.counter == InstructionCounter::Hardware
                          ? sumWithHardware(work)
                          : runThroughSlots(preload, work));
        return json::Value(sums);
      },
      pid);
  llvm::FileRemover remover(dumpPath(setup, pid));
  RB_TRY(reply.takeError());
  RB_TRY_ASSIGN(SlotSums sums, decodeJson<SlotSums>(*reply, "sums"));
  if (setup.counter == InstructionCounter::Callgrind)
    RB_TRY(readSlotSums(dumpPath(setup, pid)).moveInto(sums.instructions));
  return sums;
}
