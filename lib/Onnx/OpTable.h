//===- OpTable.h ------------------------------------------------*- C++ -*-===//
//
// The ONNX ops that can be imported, in families.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_OPTABLE_H
#define REWRITEBENCH_LIB_ONNX_OPTABLE_H

#include "OnnxNode.h"

namespace mlir::bench {

struct OnnxOp {
  /// Returns the first output. The builder accepts any types and shapes, and
  /// the ops' verifiers judge them afterwards.
  using Import = std::function<Expected<Tensor>(OnnxNode &)>;

  std::string family;
  /// How many inputs must be there.
  size_t inputs;
  Import import;
  /// Its limits, for the manual.
  std::string note;
  /// Whether it sees f16 and bf16 inputs as f32.
  bool widens = true;
};

class OpTable {
public:
  OpTable();

  void beginFamily(StringRef name) { family = name; }
  /// The name of an op in another domain starts with that, as in
  /// "com.microsoft.Attention". The op computes 16-bit floats in f32: see
  /// `OnnxNode::operator[]`.
  void add(StringRef name, size_t inputs, OnnxOp::Import import,
           StringRef note = "") {
    ops[name.str()] = {family, inputs, std::move(import), note.str()};
  }
  /// Adds an op that moves or picks its elements, or rounds just once, and so
  /// takes its inputs as they are.
  void addExact(StringRef name, size_t inputs, OnnxOp::Import import,
                StringRef note = "") {
    add(name, inputs, std::move(import), note);
    ops[name.str()].widens = false;
  }

  std::map<std::string, OnnxOp> ops;

private:
  std::string family;
};

void addElementwiseOps(OpTable &ops);
void addActivationOps(OpTable &ops);
void addLossOps(OpTable &ops);
void addSamplingOps(OpTable &ops);
void addSignalOps(OpTable &ops);
void addShapeOps(OpTable &ops);
void addIndexingOps(OpTable &ops);
void addResizeOps(OpTable &ops);
void addReductionOps(OpTable &ops);
void addNormalizationOps(OpTable &ops);
void addProductOps(OpTable &ops);
void addConvolutionOps(OpTable &ops);
void addPoolOps(OpTable &ops);
void addScatterOps(OpTable &ops);
void addSortingOps(OpTable &ops);
void addRecurrentOps(OpTable &ops);
void addAttentionOps(OpTable &ops);
void addQuantizedOps(OpTable &ops);
void addFusedOps(OpTable &ops);
void addFusedAttentionOps(OpTable &ops);
void addFusedQuantizedOps(OpTable &ops);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_OPTABLE_H
