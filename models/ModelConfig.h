//===- ModelConfig.h --------------------------------------------*- C++ -*-===//
//
// The config.json of a checkpoint, as Transformers or timm writes it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_MODELCONFIG_H
#define REWRITEBENCH_MODELS_MODELCONFIG_H

#include "RewriteBench/Frontend/Checkpoint.h"
#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

/// A key that is missing or null is taken to have its default. A dot in a key
/// selects a member of an object. Problems are gathered for `check`.
class ModelConfig {
public:
  /// It is empty if the checkpoint has no such file, or if that file describes
  /// no model, and so is some other program's. Errors name `model`.
  static Expected<ModelConfig> open(const Checkpoint &checkpoint,
                                    StringRef model);

  bool empty() const { return values.empty(); }
  const json::Value *find(StringRef key) const;

  /// The model is right only if `key` is one of `allowed`.
  void require(StringRef key, std::initializer_list<json::Value> allowed);
  /// Reads a whole number from 1 to `most`.
  void read(StringRef key, int64_t &size, int64_t most = 1 << 20);
  /// Reads a positive number.
  void read(StringRef key, double &number);
  void read(StringRef key, bool &flag);
  /// Says that the model needs something else than `key` has.
  void refuse(StringRef key, const Twine &needed);

  bool isRefused() const { return problem.has_value(); }
  /// Fails with the first problem, if there was any.
  Error check() const;

private:
  std::string path, model;
  json::Object values;
  std::optional<std::string> problem;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_MODELCONFIG_H
