//===- NormalizationOps.cpp -----------------------------------------------===//
//
// Normalisations.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
#include "OpTable.h"
#include "RewriteBench/Frontend/Backward.h"
#include "RewriteBench/Frontend/Windows.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static double epsilonOf(OnnxNode &node) { return node.real("epsilon", 1e-5F); }

static Expected<DType> stashTypeOf(OnnxNode &node) {
  return decodeElementType(
      node.integer("stash_type", onnx::TensorProto::FLOAT));
}

/// The first input, in the type that statistics are computed in. That is never
/// narrower than f32, or than the input.
static Expected<Tensor> stashed(OnnxNode &node) {
  RB_TRY_ASSIGN(DType dtype, stashTypeOf(node));
  RB_TRY(require(isFloat(dtype) && node[0].holdsFloats(),
                 "its input and its stash_type must be floats"));
  return dtype == DType::F64 ? node[0].cast(dtype) : node[0];
}

static Error requireChannels(OnnxNode &node) {
  return require(node[0].rank() >= 2,
                 "its input must have a batch and channels");
}

static Tensor perChannel(OnnxNode &node, const Tensor &vector) {
  return alongAxis(vector, 1, node[0].rank()).cast(dtypeOf(node[0]));
}

static Tensor scaleChannels(OnnxNode &node, const Tensor &centre,
                            const Tensor &variance) {
  Tensor deviation = (variance + epsilonOf(node)).apply<SqrtOp>();
  Tensor scale = perChannel(node, node[1].cast(dtypeOf(deviation)) / deviation);
  return (node[0] - perChannel(node, centre)) * scale +
         perChannel(node, node[2]);
}

/// Normalises by the batch's own statistics, and updates the running ones.
static Tensor normalizeBatch(OnnxNode &node) {
  Tensor x = node[0];
  Shape axes = replaceAxis(axisRange(0, x.rank()), 1, {});
  Tensor centre = mean(x, axes), offset = x - perChannel(node, centre),
         variance = mean(offset * offset, axes);
  double momentum = node.real("momentum", 0.9F);
  for (auto [index, current] : {std::pair(3, centre), {4, variance}}) {
    Tensor kept = node[index] * momentum;
    node.moreOutputs.push_back(kept +
                               current.cast(dtypeOf(kept)) * (1 - momentum));
    node.setOutputType(node.moreOutputs.size(), dtypeOf(node.asWritten(index)));
  }
  return scaleChannels(node, centre, variance);
}

static Expected<Tensor> importBatchNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  RB_TRY(require(node.flag("spatial", true), "spatial=0 is not supported"));
  for (size_t statistic : {3, 4})
    freezeWeight(node.asWritten(statistic).getValue());
  if (node.opset >= 14 && node.flag("training_mode"))
    return normalizeBatch(node);
  RB_TRY(require((node.opset >= 7 || node.flag("is_test")) &&
                     node.proto().output_size() == 1,
                 "training needs training_mode, from opset 14"));
  node.ignore("momentum");
  return scaleChannels(node, node[3], node[4]);
}

static Expected<Tensor> importInstanceNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  Tensor x = standardize(node[0], axisRange(2, node[0].rank()), epsilonOf(node))
                 .values;
  return x * perChannel(node, node[1]) + perChannel(node, node[2]);
}

static Expected<Tensor> importGroupNorm(OnnxNode &node) {
  RB_TRY(requireChannels(node));
  int64_t groups = node.integer("num_groups", 0), channels = node[0].dim(1);
  RB_TRY(require(groups > 0 && channels % groups == 0,
                 "{0} channels do not make {1} groups", channels, groups));
  RB_TRY_ASSIGN(Tensor x, stashed(node));
  x = x.reshape(replaceAxis(node[0].shape(), 1, {groups, channels / groups}));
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
  RB_TRY_ASSIGN(Tensor input, stashed(node));
  RB_TRY_ASSIGN(DType stashType, stashTypeOf(node));
  Standardized x =
      standardize(input, axisRange(axis, node[0].rank()), epsilonOf(node));
  node.moreOutputs = {x.mean, x.inverseDeviation};
  for (size_t statistic : {1, 2})
    node.setOutputType(statistic, stashType);
  Tensor scaled = x.values.cast(dtypeOf(node[0])) * node[1];
  return node.has(2) ? scaled + node[2] : scaled;
}

static Expected<Tensor> importRmsNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank()));
  RB_TRY_ASSIGN(Tensor x, stashed(node));
  RB_TRY(require(node[1].holdsFloats(), "its scale must hold floats"));
  Shape axes = axisRange(axis, x.rank());
  Tensor root =
      (keepAxes(mean(x * x, axes), x, axes) + epsilonOf(node)).apply<SqrtOp>();
  Tensor inverse = root.full(1) / root;
  node.setOutputType(0, dtypeOf(node.asWritten(1)));
  return (x * inverse).cast(dtypeOf(node[1])) * node[1].expand(x.shape());
}

static Expected<Tensor> importMeanVarianceNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape axes,
                normalizeAxes(node.integers("axes").value_or(Shape{0, 2, 3}),
                              node[0].rank()));
  if (axes.empty())
    axes = axisRange(0, node[0].rank());
  llvm::sort(axes);
  Tensor offset = node[0] - keepAxes(mean(node[0], axes), node[0], axes);
  return offset /
         (keepAxes(mean(offset * offset, axes), offset, axes).apply<SqrtOp>() +
          node.real("epsilon", 1e-9F));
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
  return x / elementary::pow(base, node.real("beta", 0.75));
}

void bench::addNormalizationOps(OpTable &ops) {
  ops.beginFamily("normalisation");
  ops.add("BatchNormalization", 5, importBatchNorm);
  ops.add("InstanceNormalization", 3, importInstanceNorm);
  ops.add("GroupNormalization", 3, importGroupNorm);
  ops.add("LayerNormalization", 2, importLayerNorm);
  ops.add("RMSNormalization", 2, importRmsNorm);
  ops.add("MeanVarianceNormalization", 1, importMeanVarianceNorm);
  ops.add("LpNormalization", 1, importLpNorm);
  ops.add("LRN", 1, importLrn);
}
