#include "Whereabouts.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/Support/Errno.h"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

using llvm::sys::fs::mapped_file_region;

static constexpr const char *fileName = "rewrite-bench-whereabouts";
/// A worker may take this long for one piece of work outside the pipeline, such
/// as parsing or printing, unless the timeout is longer.
static constexpr Seconds maxStop(120);
/// Several times what the tracer takes.
static constexpr Seconds allowancePerEvent(1e-6);

/// Its layout is part of the worker protocol. It starts as zeros.
struct Whereabouts::Page {
  /// Stays false if the worker is of an older build, or cannot open the page.
  std::atomic<bool> isKept, isRunning;
  /// When the clock last started or stopped, and what it read then.
  std::atomic<double> changedAt, reading;
  std::atomic<int64_t> events;
  std::array<char, 480> rule;
};

/// All processes share this clock.
static double secondsNow() {
  return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Whereabouts::~Whereabouts() { close(file); }

Whereabouts::Page &Whereabouts::page() const {
  return *reinterpret_cast<Page *>(region.data());
}

Expected<std::unique_ptr<Whereabouts>> Whereabouts::map(int file) {
  std::error_code code;
  std::unique_ptr<Whereabouts> where(new Whereabouts(
      file, {file, mapped_file_region::readwrite, sizeof(Page), 0, code}));
  if (code)
    return makeError("cannot share memory with a worker: {0}", code.message());
  return where;
}

Expected<std::unique_ptr<Whereabouts>> Whereabouts::create() {
  int file = memfd_create(fileName, MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, sizeof(Page)) != 0)
    return makeError("cannot share memory with a worker: {0}",
                     llvm::sys::StrError());
  return map(file);
}

std::unique_ptr<Whereabouts> Whereabouts::open(const std::string &path) {
  // If the worker is in a container of its own, the path may name an unrelated
  // file.
  std::error_code code;
  if (!StringRef(std::filesystem::read_symlink(path, code).native())
           .starts_with(formatStr("/memfd:{0}", fileName)))
    return nullptr;
  std::unique_ptr<Whereabouts> where =
      expectedToOptional(map(::open(path.c_str(), O_RDWR | O_CLOEXEC)))
          .value_or(nullptr);
  if (where)
    where->page().isKept = true;
  return where;
}

std::string Whereabouts::path() const {
  return formatStr("/proc/{0}/fd/{1}", getpid(), file);
}

void Whereabouts::reset() {
  setRunning(false);
  setRule("");
}

Seconds Whereabouts::timeLeft(Seconds timeout) const {
  const Page &now = page();
  if (!now.isKept)
    return Seconds(0);
  Seconds sinceChange(secondsNow() - now.changedAt);
  if (!now.isRunning) {
    // The clock may start again at any moment.
    constexpr Seconds interval(0.05);
    return std::min(std::max(maxStop, timeout) - sinceChange, interval);
  }
  // With no cap, an endless loop of quick events would never time out.
  Seconds allowance = std::min(double(now.events) * allowancePerEvent, timeout);
  return timeout + allowance - Seconds(now.reading) - sinceChange;
}

std::optional<std::string> Whereabouts::rule() const {
  const auto &text = page().rule;
  StringRef name(text.data(), strnlen(text.data(), text.size()));
  return name.empty() ? std::nullopt : std::optional(printable(name));
}

void Whereabouts::setRule(StringRef name) {
  auto &text = page().rule;
  *llvm::copy(name.take_front(text.size() - 1), text.data()) = 0;
}

void Whereabouts::addEvents(int64_t count) {
  // Only the worker writes, so this needs no atomic addition.
  std::atomic<int64_t> &events = page().events;
  events.store(events.load(std::memory_order_relaxed) + count,
               std::memory_order_relaxed);
}

// The main process may look at any moment, and must never see more time than
// has been used.
void Whereabouts::setRunning(bool runs) {
  Page &now = page();
  double time = secondsNow(), since = now.changedAt.exchange(time);
  if (now.isRunning.exchange(runs))
    now.reading = now.reading + (time - since);
}

Whereabouts::Clock::Clock(Whereabouts *where, State state) : where(where) {
  if (!where)
    return;
  Page &now = where->page();
  wasRunning = now.isRunning;
  where->setRunning(false);
  if (state == Stopped)
    return;
  now.reading = 0;
  now.events = 0;
  where->setRunning(true);
}

Whereabouts::Clock::~Clock() {
  if (where)
    where->setRunning(wasRunning);
}
