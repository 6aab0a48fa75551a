#include "RewriteBench/Gemm/Measure.h"

#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Interruption.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;

OwningOpRef<ModuleOp> bench::buildGemm(MLIRContext &context,
                                       const GemmShape &shape) {
  return findBuiltinModel("matmul-nt")
      ->buildSized(context, shape.b, {shape.m, shape.n, shape.k});
}

Expected<std::vector<GemmResult>>
bench::measureGemm(StringRef program, const GemmJob &job, Seconds timeout) {
  return retryIfKilled([&]() -> Expected<std::vector<GemmResult>> {
    RB_TRY_ASSIGN(std::unique_ptr<Worker> worker, Worker::start(program));
    return worker->call<std::vector<GemmResult>>("gemm", job, timeout);
  });
}

/// Box and Muller's transform. A large operand repeats a prime number of
/// values.
static HostTensor seedNormal(const Buffer &operand, uint64_t seed) {
  TensorSpec spec{DType::F64,
                  {std::min<int64_t>(operand.spec.elements(), 1'000'003)}};
  HostTensor radii = seededTensor(spec, {0, 1}, seed, operand.name),
             angles = seededTensor(spec, {0, 2 * std::numbers::pi}, ~seed,
                                   operand.name);
  HostTensor normal(TensorSpec{DType::F32, spec.shape});
  for (int64_t i = 0; i < spec.elements(); ++i)
    normal.set(i, std::sqrt(-2 * std::log(1 - radii.ref().real(i))) *
                      std::cos(angles.ref().real(i)));
  return normal;
}

static Expected<std::vector<LibraryGemm>>
loadImplementations(const GemmJob &request, const OpenJob &job) {
  std::vector<LibraryGemm> loaded;
  if (request.kernel) {
    RB_TRY_ASSIGN(auto built,
                  buildGroups(GroupSource{job.schedule.groups.front().ir,
                                          {*request.kernel}},
                              job.device->target(), request.job.compile));
    const BuiltArm &arm = built.front().arms.front();
    if (!arm.binary)
      return makeError("the kernel cannot be compiled: {0}", arm.problem);
    RB_TRY_ASSIGN(std::unique_ptr<Program> ours, job.device->load(*arm.binary));
    loaded.push_back({std::move(ours), "ours"});
  }
  if (request.runsLibrary) {
    RB_TRY_ASSIGN(loaded.emplace_back(),
                  job.device->loadLibraryGemm(request.shape));
  }
  return loaded;
}

static Expected<std::vector<GemmResult>> measure(WorkerServer &server,
                                                 const GemmJob &request) {
  RB_TRY_ASSIGN(OpenJob job, OpenJob::open(request.job));
  Device &device = *job.device;
  RB_TRY_ASSIGN(std::unique_ptr<LaunchClock> clock, device.createClock());
  RB_TRY_ASSIGN(std::vector<LibraryGemm> implementations,
                loadImplementations(request, job));
  RB_TRY_ASSIGN(
      auto group,
      parseModule(*job.context, job.schedule.groups.front().ir, "<group>"));
  NodeBuffers buffers;
  for (size_t index : job.schedule.firstUse(0).buffers) {
    const Buffer &buffer = job.schedule.buffers[index];
    RB_TRY_ASSIGN(
        GuardedSlot slot,
        buffers.slots.empty()
            ? GuardedSlot::create(device, buffer.spec.bytes())
            : GuardedSlot::tile(device, buffer.spec,
                                seedNormal(buffer, job.data.seed()).ref()));
    buffers.tensors.push_back(
        buffers.slots.emplace_back(std::move(slot)).tensor(buffer.spec));
  }

  // Time the implementations one after the other, not interleaved, since a
  // library's threads keep spinning after its call.
  std::vector<GemmResult> results;
  for (auto &[program, name] : implementations) {
    const DeviceTensor &output = buffers.tensors.front();
    RB_TRY(device.fill(output.span, poison.baseline));
    RB_TRY(runGuarded(device, *program, buffers.tensors));
    RB_TRY_ASSIGN(CheckResult check,
                  compareOnDevice(device, *group, buffers.tensors, output,
                                  job.data.seed(), request.tolerance));
    RB_TRY_ASSIGN(std::vector<Timing> timings,
                  timeLaunches(*clock,
                               makeTimeable(server, *program, buffers.tensors),
                               request.timer));
    results.push_back({name, timings.front(), check, ClockRecord::of(*clock)});
  }
  return results;
}

void bench::serveGemm(WorkerServer &server) {
  server.on<GemmJob>("gemm", std::bind_front(measure, std::ref(server)));
}
