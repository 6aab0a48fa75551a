#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

OpTable::OpTable() {
  for (auto addFamily :
       {addElementwiseOps, addActivationOps, addLossOps, addSamplingOps,
        addSignalOps, addShapeOps, addIndexingOps, addResizeOps,
        addReductionOps, addNormalizationOps, addProductOps, addConvolutionOps,
        addPoolOps})
    addFamily(*this);
  for (auto addFamily : {addScatterOps, addSortingOps, addRecurrentOps,
                         addAttentionOps, addQuantizedOps, addFusedOps,
                         addFusedAttentionOps, addFusedQuantizedOps})
    addFamily(*this);
}

std::string bench::renderOnnxOpTable() {
  OpTable table;
  std::string text =
      formatStr("# Supported ONNX ops\n\nThis page is the output of "
                "`rewrite-bench models --onnx-ops`: {0} ops, up to opset {1}.\n"
                "[Models](models.md#onnx) says how they are imported.\n\n| op "
                "| family | notes |\n| --- | --- | --- |\n",
                table.ops.size(), newestOnnxOpset);
  for (const auto &[name, op] : table.ops)
    text += formatStr("| {0} | {1} | {2} |\n", name, op.family, op.note);
  return text;
}
