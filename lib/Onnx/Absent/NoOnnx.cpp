//===- NoOnnx.cpp ---------------------------------------------------------===//
//
// Takes the place of the importer in a build without ONNX.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Onnx/Data.h"
#include "RewriteBench/Onnx/ExternalData.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Support/Failure.h"

using namespace mlir;
using namespace mlir::bench;

static Error cannotRead(StringRef path) {
  return makeError(FailureKind::MissingLibrary,
                   "cannot read '{0}': this build has no ONNX; install it and "
                   "protobuf, and build again",
                   path);
}

Expected<HostTensor> bench::readTensorFile(StringRef path) {
  return path.ends_with_insensitive(".pb") ? cannotRead(path) : readNpy(path);
}

Expected<OnnxWeights> OnnxWeights::open(StringRef path) {
  return cannotRead(path);
}

bool OnnxWeights::isPlaceholder(StringRef) const { return false; }

Expected<HostTensor> OnnxWeights::read(StringRef name,
                                       const TensorSpec &) const {
  return cannotRead(name);
}

std::set<std::string> bench::listExternalData(StringRef) { return {}; }

Expected<ImportedModel> bench::importOnnx(MLIRContext &, StringRef path,
                                          const OnnxOptions &) {
  return cannotRead(path);
}

std::string bench::renderOnnxOpTable() {
  return "This build has no ONNX, so it imports no op.\n";
}
