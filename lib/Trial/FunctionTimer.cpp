#include "RewriteBench/Trial/FunctionTimer.h"

#include "Calls.h"
#include "RewriteBench/Runtime/Device.h"
#include "RewriteBench/Support/Failure.h"
#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
/// A user's library may work on threads of its own, which only this clock sees.
class WallClock : public LaunchClock {
public:
  explicit WallClock(std::unique_ptr<LaunchClock> cpu) : cpu(std::move(cpu)) {}

  StringRef name() const override { return "steady"; }
  Error evictCaches() override { return cpu->evictCaches(); }
  Expected<double> time(function_ref<Error()> work) override {
    Stopwatch stopwatch;
    RB_TRY(work());
    return stopwatch.seconds() * 1e9;
  }

private:
  std::unique_ptr<LaunchClock> cpu;
};
} // namespace

static bool hasGpuOps(FunctionOpInterface function) {
  return function->getParentOp()
      ->walk([](Operation *op) {
        return op->getName().getDialectNamespace() == "gpu"
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Fails if the function does something whose time would be ours, and not its
/// own.
static Error checkNeedsNoStandIn(const Reference &reference) {
  if (std::optional<StringRef> callee = reference.findUnknownCallee())
    return makeError("it calls @{0}, which has no body; see --shared-libs",
                     *callee);
  if (llvm::any_of(reference.stubs(), [](const Stub &stub) {
        return stub.kind == Stub::Kind::Print;
      }))
    return makeError("it prints");
  return Error::success();
}

/// Runs `subject` with its checks. Returns the first of `ways` to call it in
/// which it is right.
static Expected<Binding> findRightBinding(Reference &reference,
                                          const OrdinaryTrial &inputs,
                                          const TimedSubject &subject,
                                          ArrayRef<Binding> ways,
                                          const Tolerance &tolerance) {
  RB_TRY_ASSIGN(
      LoweredFunction lowered,
      lowerFunction(subject.function, Role::Subject, reference.options));
  RB_TRY_ASSIGN(Executable checked,
                Executable::compile(lowered, reference.interface,
                                    {Role::Subject, reference.isHeavy()}));
  const Outcome &expected = inputs.expected;
  std::optional<Finding> finding;
  for (const Binding &way : ways) {
    Outcome actual = checked.run(
        {inputs.trial, way, 2'000'000 + 100 * expected.steps, &expected});
    if (actual.fault && actual.fault->kind == Fault::Kind::TooLarge)
      return makeError("{0} {1}", subject.name, actual.fault->text);
    Differences differences(expected, actual, tolerance);
    RB_TRY_ASSIGN(bool tells,
                  reference.excuseNoise(inputs.trial, expected, differences));
    if (!tells || differences.empty())
      return way;
    finding = finding ? finding : differences.describe();
  }
  return makeError(FailureKind::KernelFault,
                   "{0} is wrong on the inputs for timing, {1}: {2}",
                   subject.name, inputs.describe(), finding->text);
}

static Expected<Binding> bindSubject(Reference &reference,
                                     const OrdinaryTrial &inputs,
                                     const TimedSubject &subject,
                                     const Frame &frame,
                                     const FunctionTimerOptions &options) {
  SmallVector<Binding> ways =
      findBindings(reference.interface.signature, subject.function, frame);
  if (ways.empty())
    return makeError(
        FailureKind::Uncompilable,
        "{0} has the type {1}, and cannot be called in the original's place",
        subject.name, FunctionOpInterface(subject.function).getFunctionType());
  if (ways.size() == 1 && !(options.verify && inputs.hasDefaultExtents))
    return ways.front();
  return findRightBinding(reference, inputs, subject, ways, options.tolerance);
}

/// The subjects take turns, in an order that reverses each time.
static Expected<std::vector<std::vector<double>>>
sampleFunctionCodegen(ArrayRef<TimedSubject> subjects,
                      const Externals &externals, int64_t rounds,
                      LaunchClock &clock, function_ref<Error()> keepAlive) {
  std::vector<std::vector<double>> samples(subjects.size());
  for (int64_t round = 0; round < rounds; ++round) {
    for (size_t turn = 0; turn < subjects.size(); ++turn) {
      size_t index = round % 2 == 0 ? turn : subjects.size() - 1 - turn;
      NativeCode code;
      RB_TRY_ASSIGN(samples[index].emplace_back(), clock.time([&] {
        return NativeCode::compile(subjects[index].function, externals)
            .moveInto(code);
      }));
      RB_TRY(keepAlive());
    }
  }
  return samples;
}

static Expected<std::vector<Timing>>
timeCalls(const Interface &interface, const OrdinaryTrial &inputs,
          ArrayRef<Calls::Callee> callees, TimerOptions timer,
          LaunchClock &clock, function_ref<Error()> keepAlive) {
  RB_TRY_ASSIGN(Memory * memory, Memory::get());
  Calls calls(*memory, interface, inputs, callees);
  RB_TRY(calls.prepare(clock));
  SmallVector<Timeable, 2> timeables;
  for (size_t callee = 0; callee < callees.size(); ++callee)
    timeables.push_back({[&calls, callee] {
                           calls.launch(callee);
                           return Error::success();
                         },
                         [&] {
                           calls.reset();
                           return keepAlive();
                         }});
  timer.minRepeatMs *= double(calls.size());
  RB_TRY_ASSIGN(std::vector<Timing> timings,
                timeLaunches(clock, timeables, timer));
  for (Timing &timing : timings)
    for (double &sample : timing.samplesNs)
      sample /= double(calls.size());
  return timings;
}

static double countBytesMoved(const OrdinaryTrial &inputs) {
  size_t bytes = 0;
  for (const Array &argument : inputs.trial.arguments)
    bytes += argument.bytes.size();
  for (const Observation &output : inputs.expected.outputs)
    bytes += output.kind == Observation::Kind::Result
                 ? output.value.bytes.size()
                 : 0;
  return double(bytes);
}

Expected<FunctionTimes>
bench::timeFunctions(FunctionOpInterface original, FunctionOpInterface trusted,
                     ArrayRef<TimedSubject> subjects,
                     const FunctionTimerOptions &options,
                     function_ref<Error()> keepAlive) {
  for (const TimedSubject &subject : subjects)
    if (hasGpuOps(subject.function))
      return makeError("{0} uses the gpu dialect, and only functions on the "
                       "CPU can be timed",
                       subject.name);
  std::unique_ptr<Reference> reference;
  RB_TRY(withKind(FailureKind::Uncompilable,
                  withContext("it cannot be run",
                              Reference::create(original, trusted, options.seed,
                                                options.trials)
                                  .moveInto(reference))));
  RB_TRY(checkNeedsNoStandIn(*reference));
  const Interface &interface = reference->interface;
  std::vector<Calls::Callee> callees(subjects.size());
  for (auto [subject, callee] : llvm::zip_equal(subjects, callees))
    RB_TRY(withKind(
        FailureKind::Uncompilable,
        withContext(subject.name + " cannot be compiled",
                    NativeCode::compile(subject.function, interface.externals)
                        .moveInto(callee.code))));

  RB_TRY_ASSIGN(OrdinaryTrial inputs, findOrdinaryTrial(*reference));
  FunctionTimes times{.bytes = countBytesMoved(inputs),
                      .inputs = inputs.describe()};
  for (auto [subject, callee] : llvm::zip_equal(subjects, callees)) {
    RB_TRY(keepAlive());
    RB_TRY_ASSIGN(callee.binding, bindSubject(*reference, inputs, subject,
                                              callee.code.frame, options));
    times.sameCode &= callee.code.object == callees.front().code.object;
  }
  // Two copies of one code can differ in speed, by where they are loaded.
  if (times.sameCode)
    for (Calls::Callee &callee : llvm::drop_begin(callees))
      callee.code = callees.front().code;

  RB_TRY_ASSIGN(std::unique_ptr<Device> cpu, openDevice(DeviceKind::Cpu));
  RB_TRY_ASSIGN(std::unique_ptr<LaunchClock> clock, cpu->createClock());
  RB_TRY_ASSIGN(times.codegenSamplesNs,
                sampleFunctionCodegen(subjects, interface.externals,
                                      options.codegenSamples, *clock,
                                      keepAlive));
  if (!options.trials.sharedLibraries.empty())
    clock = std::make_unique<WallClock>(std::move(clock));
  RB_TRY_ASSIGN(times.timings, timeCalls(interface, inputs, callees,
                                         options.timer, *clock, keepAlive));
  times.clock = ClockRecord::of(*clock);
  return times;
}
