//===- NormalizationOps.cpp -----------------------------------------------===//
//
// Normalisations.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"
#include "RewriteBench/Frontend/Backward.h"
#include "RewriteBench/Frontend/Windows.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static double epsilonOf(OnnxNode &node) { return node.real("epsilon", 1e-5F); }

/// The first input, in the type that statistics are computed in.
static Tensor widened(OnnxNode &node) {
  node.ignore("stash_type");
  return byteWidth(dtypeOf(node[0])) == 2 && node[0].holdsFloats()
             ? node[0].cast(DType::F32)
             : node[0];
}

static Error requireChannels(OnnxNode &node) {
  return require(node[0].rank() >= 2,
                 "its input must have a batch and channels");
}

static Tensor perChannel(OnnxNode &node, const Tensor &vector) {
  return alongAxis(vector, 1, node[0].rank()).cast(dtypeOf(node[0]));
}

static Expected<Tensor> importBatchNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  node.ignore("momentum");
  bool trains =
      node.opset < 7 ? !node.flag("is_test") : node.flag("training_mode");
  RB_TRY(require(!trains && node.proto().output_size() == 1,
                 "training mode is not supported"));
  RB_TRY(require(node.flag("spatial", true), "spatial=0 is not supported"));
  freezeWeight(node[3].getValue());
  freezeWeight(node[4].getValue());
  Tensor deviation = (node[4] + epsilonOf(node)).apply<SqrtOp>();
  Tensor scale = perChannel(node, node[1].cast(dtypeOf(deviation)) / deviation);
  return (node[0] - perChannel(node, node[3])) * scale +
         perChannel(node, node[2]);
}

static Expected<Tensor> importInstanceNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  Tensor x =
      standardize(widened(node), axisRange(2, node[0].rank()), epsilonOf(node))
          .values.cast(dtypeOf(node[0]));
  return x * perChannel(node, node[1]) + perChannel(node, node[2]);
}

static Expected<Tensor> importGroupNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  int64_t groups = node.integer("num_groups", 0), channels = node[0].dim(1);
  RB_TRY(require(groups > 0 && channels % groups == 0,
                 "{0} channels do not make {1} groups", channels, groups));
  Tensor x = widened(node).reshape(
      replaceAxis(node[0].shape(), 1, {groups, channels / groups}));
  x = standardize(x, axisRange(2, x.rank()), epsilonOf(node))
          .values.reshape(node[0].shape())
          .cast(dtypeOf(node[0]));
  // Before opset 21, there is one scale and one bias for each group.
  auto spread = [&](const Tensor &vector) {
    return perChannel(
        node,
        node.opset < 21
            ? vector.reshape({groups, 1}).expand({groups, channels / groups})
            : vector);
  };
  return x * spread(node[1]) + spread(node[2]);
}

static Expected<Tensor> importLayerNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank()));
  Standardized x = standardize(widened(node), axisRange(axis, node[0].rank()),
                               epsilonOf(node));
  node.moreOutputs = {x.mean, x.inverseDeviation};
  for (size_t statistic : {1, 2})
    node.setOutputType(statistic, DType::F32);
  Tensor scaled = x.values.cast(dtypeOf(node[0])) * node[1];
  return node.has(2) ? scaled + node[2] : scaled;
}

static Expected<Tensor> importRmsNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank()));
  Tensor x = widened(node);
  Shape axes = axisRange(axis, x.rank());
  Tensor root =
      (keepAxes(mean(x * x, axes), x, axes) + epsilonOf(node)).apply<SqrtOp>();
  node.setOutputType(0, dtypeOf(node.asWritten(1)));
  return (x / root).cast(dtypeOf(node[1])) * node[1];
}

static Expected<Tensor> importMeanVarianceNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape axes,
                normalizeAxes(node.integers("axes").value_or(Shape{0, 2, 3}),
                              node[0].rank()));
  Tensor offset = node[0] - keepAxes(mean(node[0], axes), node[0], axes);
  return offset /
         (keepAxes(mean(offset * offset, axes), offset, axes).apply<SqrtOp>() +
          1e-9);
}

static Expected<Tensor> importLpNorm(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, x.rank()));
  int64_t p = node.integer("p", 2);
  RB_TRY(require(x.holdsFloats() && (p == 1 || p == 2),
                 "it needs floats, and a p of 1 or 2"));
  Tensor norm = keepAxes(p == 1 ? absolute(x).sum(axis)
                                : (x * x).sum(axis).apply<SqrtOp>(),
                         x, axis);
  return x / norm.equals(norm.full(0)).select(norm.full(1), norm);
}

static Expected<Tensor> importLrn(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  Tensor x = node[0];
  int64_t size = node.integer("size", 0);
  RB_TRY(require(size > 0 && size <= 1 << 20 && x.elements() > 0,
                 "it needs elements, and a size from 1 to 2^20"));
  // Channels become the one spatial axis, behind all of the others.
  Tensor rows = moveAxis(
      x.reshape({x.dim(0), x.dim(1), x.elements() / x.dim(0) / x.dim(1)}), 1,
      2);
  Tensor near = moveAxis(slidingWindows(rows, Slide{.size = size,
                                                    .before = (size - 1) / 2,
                                                    .after = size / 2}),
                         2, 1);
  Tensor base = (near * near).sum(3).reshape(x.shape()) *
                    (node.real("alpha", 1e-4F) / double(size)) +
                node.real("bias", 1);
  return x / base.apply<PowOp>(base.full(node.real("beta", 0.75)));
}

void bench::addNormalizationOps(OpTable &ops) {
  ops.beginFamily("normalisation");
  ops.add("BatchNormalization", 5, importBatchNorm, "inference only");
  ops.add("InstanceNormalization", 3, importInstanceNorm);
  ops.add("GroupNormalization", 3, importGroupNorm);
  ops.add("LayerNormalization", 2, importLayerNorm);
  ops.add("RMSNormalization", 2, importRmsNorm);
  ops.add("MeanVarianceNormalization", 1, importMeanVarianceNorm);
  ops.add("LpNormalization", 1, importLpNorm);
  ops.add("LRN", 1, importLrn);
}
