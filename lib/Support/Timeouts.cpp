#include "RewriteBench/Support/Timeouts.h"

#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Support/Worker.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Kernels are compiled on several threads, so there may be several at once.
struct Activities {
  static Activities &get() {
    static Activities all;
    return all;
  }

  void report() const {
    if (channel)
      channel->send(json::Object{
          {Activity::messageKey, printable(llvm::join(live, " and "))}});
  }

  std::mutex mutex;
  std::list<std::string> live;
  const Channel *channel = nullptr;
};
} // namespace

Activity::Activity(const Twine &what) {
  Activities &all = Activities::get();
  std::scoped_lock lock(all.mutex);
  entry = all.live.insert(all.live.end(), what.str());
  all.report();
}

Activity::~Activity() {
  Activities &all = Activities::get();
  std::scoped_lock lock(all.mutex);
  all.live.erase(entry);
  all.report();
}

void Activity::reportTo(const Channel *channel) {
  Activities::get().channel = channel;
}

static Error appendToTimeout(Error error, const Twine &addition) {
  if (!error)
    return Error::success();
  auto [failure, message] = takeFailure(std::move(error));
  if (failure.kind == FailureKind::Timeout)
    // Later lines are what the program had printed.
    message.insert(std::min(message.find('\n'), message.size()),
                   addition.str());
  return makeError(failure, "{0}", message);
}

Error bench::whileDoing(const Twine &what, Error error) {
  std::string text = StringRef(what.str()).rtrim().str();
  return appendToTimeout(std::move(error),
                         text.empty() ? "" : " while " + text);
}

Error bench::underTimeout(Error error) {
  return appendToTimeout(std::move(error), "; --timeout raises the limit");
}

Error bench::underKernelTimeout(Error error) {
  return appendToTimeout(std::move(error),
                         "; --kernel-timeout raises the limit");
}
