//===- GemmCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench gemm`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral gemmUsage =
    R"(Usage: rewrite-bench gemm FILE.csv|MODEL [options]

Checks and times each layer's weight gradient, as one GEMM over the batch and as
one for each sample. A row of the file is m,k,n,<unused>,b,m,k,n. From a model,
the rows are those of its convolutions and matmuls.)";

/// Prints each row, and saves it, as it is finished, so an interrupt loses
/// none.
static Expected<ExitCode>
printGemmTable(StringRef name, const GemmOptions &options,
               const std::optional<std::string> &csvPath, Console &console) {
  auto print = [&](const std::string &text) {
    return csvPath == "-" ? Error::success() : console.print(text);
  };
  std::string csv = gemmCsvHeader.str(),
              heading = renderGemmHeading(options.beside.value_or(""));
  auto onLine = [&](const GemmLine &line) -> Error {
    csv += renderCsv(line);
    if (csvPath)
      RB_TRY(writeFile(*csvPath,
                       isStream(*csvPath) ? std::exchange(csv, "") : csv));
    return print(
        std::exchange(heading, "") +
        renderTerminal(line, options.beside.has_value(), console.style()));
  };
  RB_TRY_ASSIGN(GemmOutcome outcome, timeGemms(name, options, onLine, console));
  std::string summary = renderGemmSummary(
      outcome.lines, outcome.device,
      options.comparing.launches.on(outcome.device.kind), console.style());
  if (csvPath == "-")
    console.errors() << summary;
  RB_TRY(print(summary));
  return outcome.code;
}

Expected<ExitCode> bench::gemmCommand(ArrayRef<std::string> arguments,
                                      Console &console) {
  CommandLine line(gemmUsage.str(),
                   "rewrite-bench gemm resnet50 --beside blas --csv gemm.csv");
  GemmOptions options{console.defaults()};
  std::optional<std::string> csv;
  line.section("GEMM");
  line.choice("impl", "whose GEMM to time; blas is OpenBLAS (ours)",
              {"ours", "cublas", "blas"},
              [&](StringRef name) { options.implementation = name; });
  line.choice("beside", "also time this library, and show it beside ours",
              {"cublas", "blas"},
              [&](StringRef name) { options.beside = name; });
  declareArm(line, "whose lowering makes our kernels (candidate)", options.arm);
  line.text("csv", "FILE", "write the table as CSV; - is standard output", csv);
  declareTimer(line, options.comparing.launches);
  line.withhold({"backward"});
  declareCommon(line, options.loading, options.comparing);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (options.beside && options.implementation != "ours")
    return makeError("--beside compares a library with our kernels, so it "
                     "takes no --impl {0}",
                     options.implementation);
  if (options.loading.precision.value_or(Precision::F32) != Precision::F32 &&
      (options.beside || options.implementation != "ours"))
    return makeError(
        "the libraries are timed in f32, so they take no other --precision");
  std::vector<std::string> outputs;
  if (csv)
    csv = outputs.emplace_back(spellOutput(*csv));
  RB_TRY(InputFiles(*names, options.loading, options.comparing.arms)
             .checkOutputs(outputs));

  return printGemmTable(names->front(), options, csv, console);
}
