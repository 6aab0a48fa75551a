//===- ModelData.h ----------------------------------------------*- C++ -*-===//
//
// The values of a model's inputs, parameters and constants.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_EXECUTE_MODELDATA_H
#define REWRITEBENCH_EXECUTE_MODELDATA_H

#include "RewriteBench/Frontend/Safetensors.h"
#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Support/Json.h"

#include <map>

namespace mlir::bench {

struct DataOptions {
  /// A safetensors file. Without one, parameters are seeded.
  std::optional<std::string> weights;
  /// A .npy file for some inputs, by name. The others are seeded.
  std::map<std::string, std::string> inputs;
  uint64_t seed = 0;

  static void fields(auto &self, auto field) {
    field("weights", self.weights);
    field("inputs", self.inputs);
    field("seed", self.seed);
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
  uint64_t seed() const { return options.seed; }

private:
  DataOptions options;
  std::optional<Safetensors> weights;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_EXECUTE_MODELDATA_H
