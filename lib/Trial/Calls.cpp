#include "Calls.h"

#include "Heap.h"
#include "RewriteBench/Support/Failure.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

Calls::Calls(Memory &memory, const Interface &interface,
             const OrdinaryTrial &inputs, ArrayRef<Callee> callees)
    : memory(memory), interface(interface), inputs(inputs), callees(callees),
      writtenArguments(inputs.trial.arguments.size()) {
  memory.reset(0, Memory::ordinary);
  keepHeapWarm();
}

Calls::~Calls() { freeLiveBlocks(); }

static Error noRoomToTime(const Memory &memory) {
  return makeError(FailureKind::OutOfMemory, "with its arguments, it {0}",
                   memory.describeLack());
}

Expected<size_t> Calls::addBuffers() {
  const Signature &signature = interface.signature;
  Buffers call =
      buffers.empty()
          ? Buffers{std::vector<Descriptor>(signature.arguments.size()),
                    std::vector<Descriptor>(signature.results.size())}
          : buffers.front();
  size_t bytes = 0;
  auto allocate = [&](const Port &port, const Array &value,
                      Descriptor &buffer) -> Error {
    std::optional<Descriptor> fresh =
        allocateBuffer(memory, port, port.outerShapeOf(value));
    if (!fresh)
      return noRoomToTime(memory);
    buffer = std::move(*fresh);
    bytes += value.bytes.size() + 2 * Memory::leastAlignment;
    return Error::success();
  };
  for (auto [number, port, value] :
       llvm::enumerate(signature.arguments, inputs.trial.arguments)) {
    if (!port.isBuffer() || (!buffers.empty() && !writtenArguments[number]))
      continue;
    RB_TRY(allocate(port, value, call.arguments[number]));
    overwrite(value, port, call.arguments[number]);
  }
  for (size_t number = 0; number < signature.results.size(); ++number)
    if (llvm::any_of(callees, [&](const Callee &callee) {
          return callee.binding.results[number].kind ==
                 Binding::Result::Kind::OutParameter;
        }))
      RB_TRY(allocate(signature.results[number],
                      inputs.expected.outputs[number].value,
                      call.results[number]));
  buffers.push_back(std::move(call));
  return bytes;
}

Error Calls::fillFrames() {
  const Signature &signature = interface.signature;
  frames.clear();
  for (const auto &[code, binding] : callees) {
    uint64_t stride = llvm::alignTo(code.frame.bytes, 16);
    Address frame = memory.allocate(stride * buffers.size());
    if (!frame)
      return noRoomToTime(memory);
    frames.emplace_back();
    for (const Buffers &call : buffers) {
      FrameCursor cursor(memory, frame, code.frame.arguments, binding.isBare);
      for (auto [port, value, buffer] : llvm::zip_equal(
               signature.arguments, inputs.trial.arguments, call.arguments)) {
        if (port.isBuffer())
          cursor.putBuffer(port, buffer);
        else
          cursor.putValue(value);
      }
      for (auto [port, result, buffer] :
           llvm::zip_equal(signature.results, binding.results, call.results))
        if (result.kind == Binding::Result::Kind::OutParameter)
          cursor.putBuffer(port, buffer);
      frames.back().push_back(std::exchange(frame, frame + stride));
    }
  }
  return Error::success();
}

std::vector<Calls::Snapshot>
Calls::seedVariables(const NativeCode &code) const {
  std::vector<Snapshot> snapshots;
  for (const NativeCode::Variable &variable : code.variables) {
    for (const Global &global : interface.globals)
      if (!variable.isInitialised && global.name == variable.name)
        if (Array value = seedGlobal(global, inputs.trial);
            value.bytes.size() == variable.bytes.size())
          llvm::copy(value.bytes, variable.bytes.begin());
    snapshots.emplace_back(variable.bytes, variable.bytes.vec());
  }
  return snapshots;
}

void Calls::noteWrites(std::vector<Snapshot> variables) {
  for (auto [number, port, value, buffer] :
       llvm::enumerate(interface.signature.arguments, inputs.trial.arguments,
                       buffers.front().arguments))
    if (port.isBuffer() && gather(memory, port, buffer, /*isOpen=*/false)
                                   .value_or(Array())
                                   .bytes != value.bytes)
      writtenArguments.set(number);
  for (Snapshot &variable : variables)
    if (!llvm::equal(variable.first, variable.second))
      writtenVariables.push_back(std::move(variable));
}

Error Calls::prepare(LaunchClock &clock) {
  // A launch should be long enough to hide the clock's overhead, and its calls'
  // data small enough to stay in the cache.
  constexpr double leastLaunchNs = 20'000, mostBriefNs = 1e6;
  constexpr size_t mostCalls = 256, mostBytes = 32 << 10;
  RB_TRY(addBuffers().takeError());
  RB_TRY(fillFrames());
  double slowestNs = 0;
  size_t heapBytes = 0;
  for (size_t callee = 0; callee < callees.size(); ++callee) {
    auto timeCall = [&] {
      return clock.time([&] {
        launch(callee);
        return Error::success();
      });
    };
    std::vector<Snapshot> variables = seedVariables(callees[callee].code);
    RB_TRY_ASSIGN(double ns, timeCall());
    noteWrites(std::move(variables));
    heapBytes = std::max(heapBytes, freeLiveBlocks());
    for (int warmUp = 0; warmUp < 4 && ns < mostBriefNs; ++warmUp) {
      reset();
      RB_TRY_ASSIGN(double again, timeCall());
      ns = std::min(ns, again);
    }
    reset();
    slowestNs = std::max(slowestNs, ns);
  }
  // Globals cannot be copied for each call, so a function that writes one is
  // called once in a launch.
  for (size_t bytes = 0; writtenVariables.empty() && size() < mostCalls &&
                         double(size()) * slowestNs < leastLaunchNs;) {
    RB_TRY_ASSIGN(size_t more, addBuffers());
    bytes += more + heapBytes;
    if (bytes > mostBytes)
      break;
  }
  return fillFrames();
}

void Calls::launch(size_t callee) const {
  for (Address frame : frames[callee])
    callees[callee].code.entry(frame);
}

void Calls::reset() const {
  freeLiveBlocks();
  for (const Buffers &call : buffers)
    for (unsigned number : writtenArguments.set_bits())
      overwrite(inputs.trial.arguments[number],
                interface.signature.arguments[number], call.arguments[number]);
  for (const auto &[variable, contents] : writtenVariables)
    llvm::copy(contents, variable.begin());
}
