//===- ModelData.h ----------------------------------------------*- C++ -*-===//
//
// The values of a model's inputs, parameters and constants.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_MODELDATA_H
#define REWRITEBENCH_RUN_MODELDATA_H

#include "RewriteBench/Frontend/Checkpoint.h"
#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Support/Json.h"

#include "RewriteBench/Onnx/Data.h"
#include <map>

namespace mlir::bench {

struct DataOptions {
  /// The path of a `Checkpoint`. Without one, parameters are seeded.
  std::optional<std::string> weights;
  /// A .npy or .pb file for some inputs, by name. The others are seeded, unless
  /// they have an `impliedValue`.
  std::map<std::string, std::string> inputs;
  uint64_t seed = 0;
  /// The ONNX file that has the parameters, unless `weights` does.
  std::optional<std::string> onnx;
  /// Whether a weight that it only fills with one value keeps that value. It is
  /// seeded by default, since equal weights would hide most faults.
  bool keepsPlaceholders = false;
  /// For each parameter, its parts in `weights`. Without this, it is there
  /// under its own name.
  std::optional<std::map<std::string, std::vector<std::string>>> sources;

  /// The value of `input` if it has no file and `input_ids` has one: 1 for the
  /// attention mask, and 0 for the token types.
  std::optional<int64_t> impliedValue(const Buffer &input) const;

  static void fields(auto &self, auto field) {
    field("weights", self.weights);
    field("inputs", self.inputs);
    field("seed", self.seed);
    field("onnx", self.onnx);
    field("keeps_placeholders", self.keepsPlaceholders);
    field("sources", self.sources);
  }
};

class ModelData {
public:
  /// Checks the files against the model, so that `get` fails only if they
  /// change.
  static Expected<ModelData> open(const Schedule &schedule,
                                  const DataOptions &options);

  /// The contents of a buffer that is not computed.
  Expected<HostTensor> get(const Buffer &buffer) const;
  /// Likewise, but in the model's own type and layout.
  Expected<HostTensor> getOriginal(const Buffer &buffer) const;
  uint64_t seed() const { return options.seed; }

private:
  DataOptions options;
  std::optional<Checkpoint> weights;
  /// Opened on first use, so never in the main process.
  mutable std::optional<OnnxWeights> onnx;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_MODELDATA_H
