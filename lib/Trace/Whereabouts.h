//===- Whereabouts.h --------------------------------------------*- C++ -*-===//
//
// A page of memory that a worker shares with the main process. It says which
// pattern or fold the worker is in, even after a crash, and how much of its
// time has gone to the pipeline, since only that counts against the timeout.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_WHEREABOUTS_H
#define REWRITEBENCH_LIB_TRACE_WHEREABOUTS_H

#include "RewriteBench/Support/Worker.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::bench {

class Whereabouts {
public:
  Whereabouts(const Whereabouts &) = delete;
  Whereabouts &operator=(const Whereabouts &) = delete;
  ~Whereabouts();

  // The main process's side.

  static Expected<std::unique_ptr<Whereabouts>> create();
  /// For the worker to open.
  std::string path() const;
  /// Before each request.
  void reset();
  /// How much longer to wait for a worker that has been silent for `timeout`.
  Seconds timeLeft(Seconds timeout) const;
  std::optional<std::string> rule() const;

  // The worker's side.

  /// Null if the worker cannot see the main process, and must do without.
  static std::unique_ptr<Whereabouts> open(const std::string &path);
  /// An empty name says that the worker is in no pattern or fold.
  void setRule(StringRef name);
  /// Allows for the time that it takes to watch `count` events.
  void addEvents(int64_t count);

  /// Starts the pipeline's clock from 0, or else stops it, for as long as it
  /// lives. Does nothing without `where`.
  class Clock {
  public:
    enum State { Restarted, Stopped };

    Clock(Whereabouts *where, State state);
    Clock(const Clock &) = delete;
    Clock &operator=(const Clock &) = delete;
    ~Clock();

  private:
    Whereabouts *where;
    bool wasRunning = false;
  };

private:
  struct Page;

  Whereabouts(int file, llvm::sys::fs::mapped_file_region region)
      : file(file), region(std::move(region)) {}
  static Expected<std::unique_ptr<Whereabouts>> map(int file);
  Page &page() const;
  void setRunning(bool runs);

  int file;
  llvm::sys::fs::mapped_file_region region;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_WHEREABOUTS_H
