//===- Gemm.cpp -----------------------------------------------------------===//
//
// Lowering and measuring each cell of a GEMM table.
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "LoadedModel.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Gemm/WeightGradients.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

static Expected<std::vector<GemmRow>>
readRows(StringRef name, const LoadOptions &options, Observer &observer) {
  Abandonable reading;
  std::vector<GemmRow> rows;
  if (name == "-" ||
      llvm::is_contained({".csv", ".tsv", ".txt"},
                         llvm::sys::path::extension(name).lower())) {
    RB_TRY_ASSIGN(std::string text, readText(name));
    RB_TRY(withContext(name, parseGemmRows(text).moveInto(rows)));
    return rows;
  }
  RB_TRY_ASSIGN(Workload workload, load(name.str(), options, observer));
  RB_TRY_ASSIGN(rows, deriveGemmRows(workload.models.front().schedule));
  if (rows.empty())
    return makeError("'{0}' has no convolution or matmul with a weight", name);
  return rows;
}

static Expected<DeviceChoice> chooseGemmDevice(const GemmOptions &options) {
  const Setup &setup = options.loading.setup;
  std::optional<DeviceKind> kind = setup.device;
  StringRef library = options.beside ? *options.beside : options.implementation;
  if (library != "ours") {
    DeviceKind needed =
        library == "cublas" ? DeviceKind::Cuda : DeviceKind::Cpu;
    if (kind.value_or(needed) != needed)
      return makeError("{0} runs only on --device {1}", library,
                       nameOf(needed));
    kind = needed;
  }
  if (kind == DeviceKind::Sim)
    return makeError("the simulator cannot time kernels");
  return probeDevice(
      setup.program, kind,
      [](const DeviceInfo &) -> Error { return Error::success(); },
      setup.threads);
}

static Expected<GemmCell> measureShape(const GemmShape &shape,
                                       const GemmOptions &options,
                                       const Arms &arms, Observer &observer,
                                       GemmOutcome &outcome) {
  const Setup &setup = options.loading.setup;
  // Drop the options on shapes and data, which were for the model that the rows
  // came from.
  LoadOptions plain{.setup = setup,
                    .seed = options.loading.seed,
                    .precision = options.loading.precision,
                    .tuned = options.loading.tuned};
  // With this name, a warning about --tuned gives the arguments for `tune`.
  std::string name =
      formatStr("'matmul-nt --batch {0} --dim m={1} --dim n={2} --dim k={3}'",
                shape.b, shape.m, shape.n, shape.k);
  auto build = [&](MLIRContext &context) { return buildGemm(context, shape); };
  RB_TRY_ASSIGN(Workload workload, loadBuilt(name, build, plain, observer));
  GemmJob job{workload.models.front().jobOn(outcome.device.kind, setup),
              shape,
              std::nullopt,
              options.beside || options.implementation != "ours",
              options.comparing.launches.on(outcome.device.kind),
              options.comparing.tolerance};
  if (options.implementation == "ours") {
    Expected<Lowered> lowered =
        arms.lower(options.arm, workload.groups.front());
    if (!lowered) {
      outcome.code = combine(outcome.code, ExitCode::PipelineFailed);
      return GemmCell{.shape = shape, .problem = toString(lowered.takeError())};
    }
    job.kernel = lowered->indexIr;
  }
  RB_TRY_ASSIGN(
      GemmCell cell,
      measureGemmCell(setup.program, job, Seconds(setup.kernelTimeoutSeconds)));
  if (cell.problem)
    outcome.code = combine(outcome.code, ExitCode::Mismatch);
  return cell;
}

Expected<GemmOutcome>
bench::timeGemms(StringRef name, const GemmOptions &options,
                 function_ref<Error(const GemmLine &)> onLine,
                 Observer &observer) {
  RB_TRY_ASSIGN(std::vector<GemmRow> rows,
                readRows(name, options.loading, observer));
  RB_TRY_ASSIGN(DeviceChoice device, chooseGemmDevice(options));
  warnIfUncached(options.loading.setup, observer);
  for (const GemmRow &row : rows)
    RB_TRY(
        withContext(name + ": " + row.origin, checkRowFits(row, device.info)));
  RB_TRY_ASSIGN(Arms arms,
                Arms::create(options.loading, KernelFamily::uopGroups(),
                             options.comparing.arms));

  GemmOutcome outcome{.device = device.info};
  // Layers of one shape share a measurement.
  std::map<GemmShape, GemmCell> cells;
  for (const GemmRow &row : rows) {
    for (const GemmShape &shape : {row.perBatch, row.perSample}) {
      if (cells.contains(shape))
        continue;
      RB_TRY_ASSIGN(cells[shape],
                    measureShape(shape, options, arms, observer, outcome));
      RB_TRY(checkNotCutShort());
    }
    outcome.lines.push_back(
        {row.origin, cells[row.perBatch], cells[row.perSample]});
    RB_TRY(onLine(outcome.lines.back()));
  }
  return outcome;
}
