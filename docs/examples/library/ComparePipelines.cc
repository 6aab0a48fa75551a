// Compares two pipelines on a model, with a metric of its own.
#include "RewriteBench/Bench/Bench.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Trace/Compiler.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct Warnings : Observer {
  void onWarning(StringRef message) override {
    llvm::errs() << message << '\n';
  }
};
} // namespace

static Expected<double> measureSize(Compiler &compiler, StringRef pipeline,
                                    const Group &kernel) {
  Expected<Lowered> lowered = compiler.lower(pipeline, kernel);
  if (!lowered)
    return lowered.takeError();
  return lowered->ir.size();
}

int main() {
  llvm::ExitOnError orExit("error: ");
  Warnings observer;
  Workload workload = orExit(load({"tiny"}, {.kernelGlobs = {"layer1.*"}}));
  Report report = orExit(compare(
      workload,
      {.arms = {.candidate = "uop-graph-rewrite,cse"},
       .samplingSeconds = 1,
       .measurers = {{{"size", "bytes", /*isExact=*/true}, measureSize}}},
      observer));
  llvm::outs() << renderTerminal(report, /*top=*/10, TextStyle());
  return int(report.summary.exitCode);
}
