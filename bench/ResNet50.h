//===- ResNet50.h -----------------------------------------------*- C++ -*-===//
//
// The model that the benchmarks share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_RESNET50_H
#define REWRITEBENCH_BENCH_RESNET50_H

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Trace/Pipeline.h"

#include <benchmark/benchmark.h>

namespace mlir::bench {

template <typename T>
T orExit(Expected<T> value) {
  return llvm::ExitOnError("error: ")(std::move(value));
}

struct ResNet50 {
  ResNet50() { uop::registerPassesAndPipelines(); }

  OwningOpRef<ModuleOp> parse(const Group &group) const {
    return orExit(parseModule(*context, group.ir, group.name));
  }
  Pipeline pipeline(StringRef text) const {
    return orExit(Pipeline::parse(*context, text));
  }

  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> model =
      findBuiltinModel("resnet50")->build(*context, 64);
  Schedule schedule = orExit(scheduleModel(*model));
};

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_RESNET50_H
