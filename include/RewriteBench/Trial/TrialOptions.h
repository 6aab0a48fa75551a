//===- TrialOptions.h -------------------------------------------*- C++ -*-===//
//
// How a function in upstream's dialects is tried, and what comes of it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRIAL_TRIALOPTIONS_H
#define REWRITEBENCH_TRIAL_TRIALOPTIONS_H

#include "RewriteBench/Support/Json.h"
#include "RewriteBench/Support/Kinds.h"

namespace mlir::bench {

struct TrialOptions {
  /// By default, there are as many as are cheap.
  std::optional<int64_t> trials;
  /// Extents and files, by name. A function ignores the names that it lacks.
  std::map<std::string, int64_t> dimensions;
  std::map<std::string, std::string> inputs;
  std::vector<std::string> sharedLibraries;
  /// Where `gpu.launch` runs. Null picks CUDA where it works, and any other
  /// device than CUDA stands for the simulator.
  std::optional<DeviceKind> gpu;
  /// The toolkit that has a GPU's math functions.
  std::string cudaRoot;

  bool operator==(const TrialOptions &) const = default;
  static void fields(auto &self, auto field) {
    field("trials", self.trials);
    field("dimensions", self.dimensions);
    field("inputs", self.inputs);
    field("shared_libraries", self.sharedLibraries);
    field("gpu", self.gpu);
    field("cuda_root", self.cudaRoot);
  }
};

/// A mismatch, in a form that needs only `mlir-opt` and `mlir-runner`.
struct StandAlone {
  /// The original, and a `@main` that calls it and prints what differs.
  std::string module;
  /// Takes that module to the LLVM dialect, before or after the pipeline.
  std::string lowering;

  static void fields(auto &self, auto field) {
    field("module", self.module);
    field("lowering", self.lowering);
  }
};

/// A result of a function, or a memref argument after the call.
struct FunctionOutput {
  std::string name;
  SmallVector<int64_t, 4> shape;
  /// Wide enough for any i64 or f64.
  std::vector<long double> values;
  /// Zero for integers.
  double unitRoundoff = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TRIAL_TRIALOPTIONS_H
