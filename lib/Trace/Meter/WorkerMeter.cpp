//===- WorkerMeter.cpp ----------------------------------------------------===//
//
// The main process's side of a meter for a build of rewrite-bench. One worker
// reads every kernel, since Valgrind takes seconds to start.
//
//===----------------------------------------------------------------------===//

#include "../Preload/Preload.h"
#include "Launcher.h"
#include "Protocol.h"
#include "RewriteBench/Support/Interruption.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class WorkerMeter : public Meter {
public:
  WorkerMeter(std::unique_ptr<Launcher> launcher, std::string program,
              LoweringSetup setup, Seconds timeout,
              std::optional<InstructionCounter> counter)
      : launcher(std::move(launcher)), program(std::move(program)),
        setup(std::move(setup)), timeout(Launcher::patience(timeout)),
        counter(counter) {
    // The limit would count the addresses that the heaps reserve.
    this->setup.memoryLimitBytes.reset();
  }

  Error start();
  Expected<Reading> read(StringRef pipeline, const Group &group) override;

private:
  std::unique_ptr<Launcher> launcher;
  std::string program;
  LoweringSetup setup;
  Seconds timeout;
  std::optional<InstructionCounter> counter;
  std::unique_ptr<Worker> worker;
};
} // namespace

Error WorkerMeter::start() {
  Words flags{"--collect-atstart=no",
              formatStr("--toggle-collect={0}", collectFunction)};
  Words words = counter == InstructionCounter::Callgrind
                    ? launcher->callgrind(flags)
                    : launcher->preload();
  FixedAddresses addresses;
  RB_TRY_ASSIGN(std::unique_ptr<Worker> fresh, Worker::start(program, words));
  RB_TRY(fresh->call<bool>("setup", setup, timeout).takeError());
  MeterSetup own{counter, launcher->dumpFolder(), setup.cold};
  RB_TRY(fresh->call<bool>("setup_meter", own, timeout).takeError());
  worker = std::move(fresh);
  return Error::success();
}

Expected<Reading> WorkerMeter::read(StringRef pipeline, const Group &group) {
  MeterRequest request{pipeline.str(), setup.irToSend(group)};
  return retryIfKilled([&]() -> Expected<Reading> {
    if (!worker->isAlive())
      RB_TRY(start());
    return worker->call<Reading>("read_meter", request, timeout);
  });
}

Expected<std::unique_ptr<Meter>>
bench::createWorkerMeter(std::string program, LoweringSetup setup,
                         Seconds timeout,
                         std::optional<InstructionCounter> counter) {
  if (LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD)
    return makeError("a build with a sanitizer cannot be measured");
  RB_TRY_ASSIGN(std::unique_ptr<Launcher> launcher, Launcher::create());
  auto meter =
      std::make_unique<WorkerMeter>(std::move(launcher), std::move(program),
                                    std::move(setup), timeout, counter);
  RB_TRY(retryErrorIfKilled([&] { return meter->start(); }));
  return meter;
}
