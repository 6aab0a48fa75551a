//===- GemmCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench gemm`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "LoadedModel.h"
#include "RewriteBench/Execute/WeightGradients.h"
#include "RewriteBench/Report/GemmTable.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench gemm FILE.csv|MODEL [options]

Checks and times each layer's weight gradient, as one GEMM over the batch and as
one for each sample. A row of the file is m,k,n,<unused>,b,m,k,n. From a model,
the rows are those of its convolutions and matmuls.)";

namespace {
struct GemmOptions : SessionOptions {
  std::string implementation = "ours";
  std::optional<std::string> beside, csv;
  Arm arm = Arm::Candidate;
};

class GemmRunner {
public:
  GemmRunner(const GemmOptions &options, DeviceInfo device)
      : options(options), device(std::move(device)),
        worker(options.createWorker(options.program)) {}

  Expected<ExitCode> run(ArrayRef<GemmRow> rows, bool color);

private:
  Expected<GemmCell> measure(const GemmShape &shape);

  const GemmOptions &options;
  DeviceInfo device;
  LoweringWorker worker;
  std::string pipeline;
  /// Layers of one shape share a measurement.
  std::map<GemmShape, GemmCell> measured;
  ExitCode code = ExitCode::Success;
};
} // namespace

Expected<GemmCell> GemmRunner::measure(const GemmShape &shape) {
  auto [entry, isNew] = measured.try_emplace(shape, GemmCell{shape});
  GemmCell &cell = entry->second;
  if (!isNew)
    return cell;
  auto giveUp = [&](std::string problem, ExitCode reason) {
    code = combine(code, reason);
    cell.problem = std::move(problem);
    return cell;
  };
  // The options on shapes and data were for the model that the rows came from.
  SessionOptions plain = options;
  plain.recorded = {.precision = options.recorded.precision,
                    .tuned = options.recorded.tuned};
  plain.inputs.clear();
  // A warning about --tuned thus says what to tune.
  std::string name =
      formatStr("'matmul-nt --batch {0} --dim m={1} --dim n={2} --dim k={3}'",
                shape.b, shape.m, shape.n, shape.k);
  RB_TRY_ASSIGN(
      LoadedModel model,
      loadBuiltModel(
          name, [&](MLIRContext &context) { return buildGemm(context, shape); },
          plain));
  GemmJob job{model.jobOn(device.kind, options),
              shape,
              std::nullopt,
              options.beside || options.implementation != "ours",
              options.timerFor(device.kind),
              options.recorded.tolerance};
  if (options.implementation == "ours") {
    Expected<Lowered> lowered =
        worker.lower(pipeline, model.schedule.groups.front());
    if (!lowered)
      return giveUp(describeFailure(options.arm, lowered.takeError()),
                    ExitCode::PipelineFailed);
    job.kernel = lowered->indexIr;
  }
  std::string problem = toString(
      measureGemm(options.program, job, Seconds(options.kernelTimeoutSeconds))
          .moveInto(cell.results));
  if (StringRef(problem).starts_with("cannot load"))
    return makeError("{0}", problem);
  if (!problem.empty())
    return giveUp(problem, ExitCode::Mismatch);
  for (const GemmResult &result : cell.results)
    if (result.check.status == CheckStatus::Mismatch)
      return giveUp(result.implementation + ": " +
                        result.check.reason.value_or(""),
                    ExitCode::Mismatch);
  return cell;
}

Expected<ExitCode> GemmRunner::run(ArrayRef<GemmRow> rows, bool color) {
  RB_TRY_ASSIGN(ChosenPipelines pipelines,
                options.choosePipelines(worker, /*isForeign=*/false));
  pipeline = pipelines.text[options.arm];
  auto print = [&](const std::string &text) {
    return options.csv == "-" ? Error::success() : writeFile("-", text);
  };
  std::vector<GemmLine> lines;
  std::string csv = gemmCsvHeader.str();
  for (const GemmRow &row : rows) {
    GemmLine &line = lines.emplace_back(GemmLine{row.origin});
    RB_TRY_ASSIGN(line.perBatch, measure(row.perBatch));
    RB_TRY_ASSIGN(line.perSample, measure(row.perSample));
    // Each row is saved as it is finished, so an interrupt loses none.
    csv += renderCsv(line);
    if (options.csv)
      RB_TRY(writeFile(*options.csv,
                       isStream(*options.csv) ? std::exchange(csv, "") : csv));
    if (lines.size() == 1)
      RB_TRY(print(renderGemmHeading(options.beside.value_or(""))));
    RB_TRY(print(renderTerminal(line, options.beside.has_value(), color)));
  }
  std::string summary =
      renderGemmSummary(lines, device, options.timerFor(device.kind), color);
  if (options.csv == "-")
    llvm::errs() << summary;
  RB_TRY(print(summary));
  return code;
}

static Expected<std::vector<GemmRow>> readRows(StringRef name,
                                               const SessionOptions &options) {
  std::vector<GemmRow> rows;
  if (name == "-" ||
      llvm::is_contained({".csv", ".tsv", ".txt"},
                         llvm::sys::path::extension(name).lower())) {
    RB_TRY_ASSIGN(auto file, readFile(name));
    RB_TRY(withContext(name, parseGemmRows(file->getBuffer()).moveInto(rows)));
    return rows;
  }
  RB_TRY_ASSIGN(LoadedModel model, loadModel(name, options));
  RB_TRY_ASSIGN(rows, deriveGemmRows(model.schedule));
  if (rows.empty())
    return makeError("'{0}' has no convolution or matmul with a weight", name);
  return rows;
}

static Error checkRowFits(const GemmRow &row, const DeviceInfo &device) {
  for (auto [b, m, k, n] : {row.perBatch, row.perSample}) {
    double elements =
        double(b) *
        (double(m) * double(k) + double(n) * double(k) + double(m) * double(n));
    RB_TRY(checkFits(uint64_t(std::min(elements * sizeof(float), 0x1p63)),
                     device));
    if (GemmShape{b, m, k, n}.flops() >= 0x1p56 ||
        !llvm::isInt<32>(std::max({b, m, k, n})))
      return makeError("it is too large: {0} by {1} by {2} by {3}", b, m, k, n);
  }
  return Error::success();
}

static Expected<DeviceInfo> chooseDevice(const GemmOptions &options) {
  std::optional<DeviceKind> kind = options.device;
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
  RB_TRY_ASSIGN(DeviceChoice device,
                options.prepareDevice(kind, [](const DeviceInfo &) -> Error {
                  return Error::success();
                }));
  return device.info;
}

Expected<ExitCode> bench::gemmCommand(ArrayRef<std::string> arguments,
                                      const Environment &environment) {
  CommandLine line(usage.str(),
                   "rewrite-bench gemm resnet50 --beside blas --csv gemm.csv");
  GemmOptions options{SessionOptions(environment)};
  // Of 50 trials, the first 10 are dropped.
  options.timer.number = 40;
  line.section("GEMM");
  line.choice("impl", "whose GEMM to time; blas is OpenBLAS (ours)",
              {"ours", "cublas", "blas"},
              [&](StringRef name) { options.implementation = name; });
  line.choice("beside", "also time this library, and show it beside ours",
              {"cublas", "blas"},
              [&](StringRef name) { options.beside = name; });
  declareArm(line, "whose lowering makes our kernels (candidate)", options.arm);
  line.text("csv", "FILE", "write the table as CSV; - is standard output",
            options.csv);
  options.declareTimer(line);
  options.declare(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (options.beside && options.implementation != "ours")
    return makeError("--beside compares a library with our kernels, so it "
                     "takes no --impl {0}",
                     options.implementation);
  if (options.recorded.precision.value_or(Precision::F32) != Precision::F32 &&
      (options.beside || options.implementation != "ours"))
    return makeError(
        "the libraries are timed in f32, so they take no other --precision");
  if (options.csv && llvm::sys::fs::equivalent(*options.csv, names->front()))
    return makeError("--csv would replace the input '{0}'", names->front());
  if (options.csv)
    RB_TRY(checkWritable(*options.csv));

  RB_TRY_ASSIGN(std::vector<GemmRow> rows, readRows(names->front(), options));
  RB_TRY_ASSIGN(DeviceInfo device, chooseDevice(options));
  for (const GemmRow &row : rows)
    RB_TRY(withContext(names->front() + ": " + row.origin,
                       checkRowFits(row, device)));
  return GemmRunner(options, device).run(rows, environment.colorOutput);
}
