//===- FusedAttentionOps.cpp ----------------------------------------------===//
//
// The attention ops that ONNX Runtime's optimiser and quantiser write.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Heads.h"
#include "Quantization.h"

using namespace mlir;
using namespace mlir::bench;

/// In these ops, a scale of 0 stands for the default.
static std::optional<double> readFusedScale(OnnxNode &node) {
  double scale = node.real("scale", 0);
  return scale == 0 ? std::nullopt : std::optional(scale);
}

/// Where `mask` shows a key. It has a flag for each key, or for each query and
/// key. Or it has the end of each sequence, and then perhaps the start of each.
static Expected<Tensor> decodeKeyMask(OnnxNode &node, const Tensor &mask,
                                      const Tensor &scores) {
  int64_t batch = scores.dim(0);
  if (mask.rank() == 2 || mask.rank() == 3) {
    node.values.limit(mask, {0, 2});
    return mask.reshape({mask.dim(0), 1, mask.rank() == 3 ? mask.dim(1) : 1,
                         mask.shape().back()})
               .expand(scores.shape()) > 0;
  }
  RB_TRY(require(
      mask.rank() == 1 && (mask.dim(0) == batch || mask.dim(0) == 2 * batch),
      "its mask must have two or three axes, or one or two numbers for each "
      "sequence"));
  node.values.limit(mask, {1, double(scores.dim(3) + 1)});
  Tensor places = coordinates(scores, 3);
  RB_TRY_ASSIGN(Tensor ends, perSequence(slice(mask, 0, 0, batch), scores));
  if (mask.dim(0) == batch)
    return places < ends;
  RB_TRY_ASSIGN(Tensor starts,
                perSequence(slice(mask, 0, batch, batch), scores));
  return (starts <= places) & (places < ends);
}

namespace {
/// What the fused ops have in common, once each has found its heads.
struct FusedAttention {
  /// Appends the keys and values to their past, and returns the first output.
  Expected<Tensor> attend(OnnxNode &node);

  Tensor queries, keys, values;
  std::optional<Tensor> mask, bias, pastKeys, pastValues;
};
} // namespace

Expected<Tensor> FusedAttention::attend(OnnxNode &node) {
  RB_TRY_ASSIGN(keys, appendToPast(pastKeys, keys));
  RB_TRY_ASSIGN(values, appendToPast(pastValues, values));
  RB_TRY_ASSIGN(Tensor scores, scoreKeys(queries, keys, readFusedScale(node)));
  if (bias)
    scores = scores + bias->expand(scores.shape());
  double penalty = node.real("mask_filter_value", -10000);
  if (mask) {
    RB_TRY_ASSIGN(Tensor isShown, decodeKeyMask(node, *mask, scores));
    scores = isShown.select(scores, scores + penalty);
  }
  if (node.flag("unidirectional") && queries.dim(2) > 1) {
    Tensor start =
        coordinates(scores, 3).full(pastKeys ? double(pastKeys->dim(2)) : 0);
    scores = hideOutsideWindow(scores, start, /*before=*/-1, /*after=*/0);
  }
  RB_TRY_ASSIGN(Tensor result, weighValues(softmax(scores, 3), values));
  return mergeHeads(result);
}

/// The queries, keys and values that lie side by side in `packed`.
static Expected<FusedAttention> unpackHeads(const Tensor &packed,
                                            ArrayRef<int64_t> widths,
                                            int64_t heads, int64_t keyHeads) {
  auto fits = [&](int64_t width) {
    return width > 0 && width <= packed.dim(2);
  };
  RB_TRY(require(widths.size() == 3 && llvm::all_of(widths, fits) &&
                     llvm::sum_of(widths) == packed.dim(2),
                 "its {0} features do not make queries, keys and values",
                 packed.dim(2)));
  RB_TRY_ASSIGN(Tensor queries,
                splitHeads(slice(packed, 2, 0, widths[0]), heads));
  RB_TRY_ASSIGN(Tensor keys,
                splitHeads(slice(packed, 2, widths[0], widths[1]), keyHeads));
  RB_TRY_ASSIGN(
      Tensor values,
      splitHeads(slice(packed, 2, widths[0] + widths[1], widths[2]), keyHeads));
  return FusedAttention{queries, keys, values};
}

/// Self-attention on `projected`. The past and the present stack keys and
/// values on a first axis.
static Expected<Tensor> attendToSelf(OnnxNode &node, const Tensor &projected,
                                     const std::optional<Tensor> &mask,
                                     const std::optional<Tensor> &past,
                                     const std::optional<Tensor> &bias) {
  RB_TRY(require(projected.rank() == 3, "its input must have three axes"));
  RB_TRY(require(!node.flag("do_rotary") &&
                     !node.flag("past_present_share_buffer"),
                 "do_rotary and past_present_share_buffer are not supported"));
  int64_t heads = node.integer("num_heads", 0);
  Shape widths = node.integers("qkv_hidden_sizes")
                     .value_or(Shape(3, projected.dim(2) / 3));
  RB_TRY_ASSIGN(FusedAttention attention,
                unpackHeads(projected, widths, heads, heads));
  attention.mask = mask;
  attention.bias = bias;
  if (past) {
    RB_TRY(require(past->rank() == 5 && past->dim(0) == 2,
                   "its past must stack keys and values, in five axes"));
    Shape each = replaceAxis(past->shape(), 0, {});
    attention.pastKeys = slice(*past, 0, 0, 1).reshape(each);
    attention.pastValues = slice(*past, 0, 1, 1).reshape(each);
  }
  RB_TRY_ASSIGN(Tensor result, attention.attend(node));
  if (Shape shape = attention.keys.shape(); shape == attention.values.shape())
    node.moreOutputs.push_back(
        concat({attention.keys, attention.values}, 0)
            .reshape(replaceAxis(shape, 0, {2, shape[0]})));
  return result;
}

static Expected<Tensor> importSelfAttention(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor product, importAs("MatMul", node, {node[0], node[1]}));
  return attendToSelf(node, plusOptionalInput(product, node, 2),
                      optionalInput(node, 3), optionalInput(node, 4),
                      optionalInput(node, 5));
}

static Expected<Tensor> importQuantizedAttention(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor product,
                multiplyQuantized(node, Quantized::read(node, 0, 3, 6),
                                  Quantized::read(node, 1, 4, 7)));
  return attendToSelf(node, plusOptionalInput(product, node, 2),
                      optionalInput(node, 5), optionalInput(node, 8),
                      std::nullopt);
}

static Expected<Tensor> importMultiHeadAttention(OnnxNode &node) {
  RB_TRY(require(node[0].rank() == 3 && node.has(1) && node.has(2),
                 "packed queries, keys and values are not supported"));
  int64_t heads = node.integer("num_heads", 0), width = node[0].dim(2);
  auto read = [&](size_t index) -> Expected<Tensor> {
    Tensor x = node[index];
    // Keys and values that already have heads have had their bias, too.
    if (x.rank() == 4)
      return x;
    if (node.has(3) && x.rank() == 3) {
      int64_t start = int64_t(index) * width;
      RB_TRY(require(node[3].rank() == 1 && start + x.dim(2) <= node[3].dim(0),
                     "its bias does not suit its inputs"));
      x = x + slice(node[3], 0, start, x.dim(2));
    }
    return splitHeads(x, heads);
  };
  RB_TRY_ASSIGN(Tensor queries, read(0));
  RB_TRY_ASSIGN(Tensor keys, read(1));
  RB_TRY_ASSIGN(Tensor values, read(2));
  FusedAttention attention{queries,
                           keys,
                           values,
                           optionalInput(node, 4),
                           optionalInput(node, 5),
                           optionalInput(node, 6),
                           optionalInput(node, 7)};
  RB_TRY_ASSIGN(Tensor result, attention.attend(node));
  node.moreOutputs = {attention.keys, attention.values};
  return result;
}

static Expected<FusedAttention> readGroupedHeads(OnnxNode &node) {
  int64_t heads = node.integer("num_heads", 0),
          keyHeads = node.integer("kv_num_heads", 0);
  RB_TRY(require(node[0].rank() == 3 && keyHeads > 0 && keyHeads <= heads &&
                     heads <= node[0].dim(2) && node.has(1) == node.has(2),
                 "its inputs do not suit its numbers of heads"));
  if (!node.has(1)) {
    int64_t size = node[0].dim(2) / (heads + 2 * keyHeads);
    return unpackHeads(node[0],
                       {heads * size, keyHeads * size, keyHeads * size}, heads,
                       keyHeads);
  }
  RB_TRY_ASSIGN(Tensor queries, splitHeads(node[0], heads));
  RB_TRY_ASSIGN(Tensor keys, splitHeads(node[1], keyHeads));
  RB_TRY_ASSIGN(Tensor values, splitHeads(node[2], keyHeads));
  return FusedAttention{queries, keys, values};
}

/// The cache at input `index`, with room for `total` tokens, and with `fresh`
/// written at each sequence's `starts`. Zeros follow that.
static Expected<Tensor> updateCache(OnnxNode &node, size_t index,
                                    const Tensor &fresh, const Tensor &starts,
                                    int64_t total) {
  Tensor past = node.has(index) ? node[index] : slice(fresh, 2, 0, 0);
  RB_TRY(require(past.rank() == 4, "its past must have four axes"));
  Tensor cache = past.pad(Shape(4, 0),
                          {0, 0, std::max<int64_t>(total - past.dim(2), 0), 0});
  RB_TRY_ASSIGN(Tensor used, perSequence(starts, cache));
  return importAs("TensorScatter", node,
                  {(coordinates(cache, 2) < used).select(cache, cache.full(0)),
                   fresh, starts});
}

static Expected<Tensor> importGroupQueryAttention(OnnxNode &node) {
  RB_TRY_ASSIGN(FusedAttention heads, readGroupedHeads(node));
  RB_TRY(require(node.has(5) && node.flag("causal", true) &&
                     node.integer("smooth_softmax", 0) != 1,
                 "it needs lengths, a causal mask and a plain softmax"));
  RB_TRY_ASSIGN(double total, node.scalar(6));
  int64_t batch = node[0].dim(0), length = node[0].dim(1);
  RB_TRY(require(total >= double(length) && total <= double(maxOnnxElements) &&
                     node[5].elements() == batch,
                 "its lengths do not suit its queries"));
  node.values.limit(node[5], {double(length - 1), total});
  Tensor ends = node[5].reshape(batch).cast(DType::I64) + 1;
  // A first prompt may be padded on the right, and has no past.
  Tensor starts =
      total == double(length) ? ends.full(0) : relu(ends - double(length));

  bool interleaved = node.flag("rotary_interleaved");
  if (node.flag("do_rotary")) {
    RB_TRY(require(node.has(7) && node.has(8), "it has no cosines or sines"));
    RB_TRY_ASSIGN(Rotation rotation, Rotation::at(starts.reshape({batch, 1}) +
                                                      starts.iota({1, length}),
                                                  node[7], node[8]));
    RB_TRY_ASSIGN(heads.queries, rotation.apply(heads.queries, 1, interleaved));
    RB_TRY_ASSIGN(heads.keys, rotation.apply(heads.keys, 1, interleaved));
  }
  RB_TRY_ASSIGN(Tensor keys,
                updateCache(node, 3, heads.keys, starts, int64_t(total)));
  RB_TRY_ASSIGN(Tensor values,
                updateCache(node, 4, heads.values, starts, int64_t(total)));
  node.moreOutputs = {keys, values};

  RB_TRY_ASSIGN(Tensor scores,
                scoreKeys(heads.queries, keys, readFusedScale(node)));
  RB_TRY_ASSIGN(Tensor start, perSequence(starts, scores));
  // A query in the padding sees what the last token sees.
  RB_TRY_ASSIGN(Tensor end, perSequence(ends, scores));
  start = start.apply<uop::MinOp>(end - coordinates(scores, 2) - 1);
  // The window counts the query's own place.
  int64_t window = node.integer("local_window_size", -1);
  scores = hideOutsideWindow(capSoftly(scores, node.real("softcap", 0)), start,
                             window > 0 ? window - 1 : -1, /*after=*/0);
  RB_TRY_ASSIGN(Tensor result, weighValues(softmaxOfVisible(scores), values));
  return mergeHeads(result);
}

void bench::addFusedAttentionOps(OpTable &ops) {
  constexpr StringLiteral limits =
      "without `do_rotary`, a shared past buffer or a mask of four axes";
  ops.beginFamily("attention");
  ops.add("com.microsoft.Attention", 2, importSelfAttention, limits);
  ops.add("com.microsoft.QAttention", 5, importQuantizedAttention, limits);
  ops.add("com.microsoft.MultiHeadAttention", 1, importMultiHeadAttention,
          "without packed inputs, a shared past buffer or the output `qk`");
  ops.add("com.microsoft.GroupQueryAttention", 1, importGroupQueryAttention,
          "causal, with a float cache and no input after `sin_cache`; "
          "`total_sequence_length` must be known at import");
}
