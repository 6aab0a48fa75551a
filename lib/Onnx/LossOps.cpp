//===- LossOps.cpp --------------------------------------------------------===//
//
// The losses of classifiers.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

static Error checkLabels(OnnxNode &node) {
  return require(node[0].rank() >= 2 && node[0].holdsFloats() &&
                     !node[1].holdsFloats() &&
                     node[1].shape() == replaceAxis(node[0].shape(), 1, {}),
                 "it needs scores with classes on axis 1, and one integer "
                 "label for each sample");
}

static Expected<Tensor> lossOfLabels(OnnxNode &node,
                                     const Tensor &logProbabilities) {
  RB_TRY_ASSIGN(StringRef reduction,
                node.choice("reduction", {"mean", "sum", "none"}));
  int64_t classes = logProbabilities.dim(1);
  node.values.limit(node[1], {0, double(classes)});
  Tensor labels = node[1]
                      .cast(DType::I64)
                      .reshape(replaceAxis(logProbabilities.shape(), 1, 1));
  Tensor losses = -takeAlongAxis(logProbabilities, 1, labels);
  auto weigh = [&](Tensor terms) {
    if (node.has(2))
      terms = terms * take(node[2].reshape(classes), 0, labels);
    if (std::optional<int64_t> ignored = node.integer("ignore_index"))
      terms = labels.equals(labels.full(double(*ignored)))
                  .select(terms.full(0), terms);
    return terms.reshape(node[1].shape());
  };
  if (reduction == "none")
    return weigh(losses);
  Shape axes = axisRange(0, node[1].rank());
  Tensor total = weigh(losses).sum(axes);
  return reduction == "sum" ? total : total / weigh(losses.full(1)).sum(axes);
}

void bench::addLossOps(OpTable &ops) {
  ops.beginFamily("loss");
  ops.add("NegativeLogLikelihoodLoss", 2, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY(checkLabels(n));
    return lossOfLabels(n, n[0]);
  });
  ops.add("SoftmaxCrossEntropyLoss", 2, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY(checkLabels(n));
    n.moreOutputs.push_back(elementary::logSoftmax(n[0], 1));
    return lossOfLabels(n, n.moreOutputs.front());
  });
}
