#include "Llama.h"

#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/OutputNames.h"

#include <cmath>

using namespace mlir;
using namespace mlir::bench;

/// `x` is (batch, 1, inputs), and `weight` is (features, inputs).
static Tensor applyWeight(const Layer &layer, const Tensor &x,
                          const Tensor &weight) {
  return (x.at(layer.loc()).reshape({x.dim(0), 1, 1, x.dim(2)}) * weight)
      .sum(3);
}

/// A linear layer with no bias.
static Tensor projection(const Layer &layer, const Tensor &x,
                         int64_t features) {
  return applyWeight(
      layer, x,
      layer.param("weight", {features, x.dim(2)}, weightRange(x.dim(2))));
}

static Tensor rmsNorm(const Layer &layer, Tensor x, double epsilon) {
  Tensor weight = layer.param("weight", x.dim(2), nearOne);
  x = x.at(layer.loc());
  Tensor size = (keepAxes(mean(x * x, 2), x, 2) + epsilon).apply<uop::SqrtOp>();
  return x * (size.full(1) / size) * weight;
}

static Tensor swiGlu(const Layer &layer, const Tensor &x, int64_t hidden) {
  Tensor gate = projection(layer / "gate_proj", x, hidden);
  gate = gate / ((-gate).apply<uop::ExpOp>() + 1);
  Tensor up = projection(layer / "up_proj", x, hidden);
  return projection(layer / "down_proj", up * gate, x.dim(2));
}

namespace {
/// The rotary embedding of one position. It turns element i of a head's first
/// half together with element i of its second half.
struct Rotation {
  static Rotation at(int64_t position, const Llama &variant, const Tensor &x);

  /// The last axis of `x` is a head.
  Tensor operator()(const Tensor &x) const {
    Tensor swapped = x.reshape(replaceAxis(x.shape(), 3, {2, x.dim(3) / 2}))
                         .flip(3)
                         .reshape(x.shape());
    return x * cosines + swapped * signedSines;
  }

  Tensor cosines, signedSines;
};

/// Each is (batch, heads, tokens, head width).
struct Cache {
  Tensor keys, values;
};
} // namespace

Rotation Rotation::at(int64_t position, const Llama &variant, const Tensor &x) {
  int64_t half = variant.headWidth / 2;
  HostTensor cosines(TensorSpec{DType::F32, {variant.headWidth}}),
      sines(cosines.spec);
  for (int64_t i = 0; i < half; ++i) {
    // The angles are rounded to f32, as they were in training.
    auto period = float(std::pow(variant.rotaryBase, float(i) / float(half)));
    double angle = float(position) * (1 / period);
    cosines.set(i, std::cos(angle));
    cosines.set(half + i, std::cos(angle));
    sines.set(i, -std::sin(angle));
    sines.set(half + i, std::sin(angle));
  }
  return {x.constant(cosines.ref()), x.constant(sines.ref())};
}

/// Grouped-query attention, which adds the token to `cache`.
static Tensor attendToCache(const Layer &layer, const Tensor &x, Cache &cache,
                            const Rotation &rotate, const Llama &variant) {
  // The queries that share their keys take the place of a sequence's tokens.
  auto byKeyHead = [&](StringRef name, int64_t heads) {
    return projection(layer / name, x, heads * variant.headWidth)
        .at(layer.loc())
        .reshape({x.dim(0), variant.keyHeads, heads / variant.keyHeads,
                  variant.headWidth});
  };
  Tensor queries = rotate(byKeyHead("q_proj", variant.heads));
  Tensor key = rotate(byKeyHead("k_proj", variant.keyHeads));
  Tensor value = byKeyHead("v_proj", variant.keyHeads);
  cache.keys = concat({cache.keys.at(layer.loc()), key}, 2);
  cache.values = concat({cache.values.at(layer.loc()), value}, 2);

  Tensor scores = matmul(queries, cache.keys.permute({0, 1, 3, 2})) /
                  std::sqrt(variant.headWidth);
  Tensor mixed = matmul(softmax(scores, 3), cache.values);
  return projection(
      layer / "o_proj",
      mixed.reshape({x.dim(0), 1, variant.heads * variant.headWidth}),
      variant.width);
}

OwningOpRef<ModuleOp> bench::buildLlama(MLIRContext &context, int64_t batch,
                                        int64_t cached, const Llama &variant) {
  Network net(context);
  Tensor token =
      net.input("input_ids", {batch, 1}, net.getBuilder().getI64Type());
  net.setRange(token, {0, double(variant.vocabulary)});
  Layer embed = net / "embed_tokens", head = net / "lm_head";
  Tensor table =
      embed.param("weight", {variant.vocabulary, variant.width}, nearZero);
  Tensor x = take(table, 0, token.at(embed.loc()));
  Rotation rotate =
      Rotation::at(cached, variant, x.at((net / "rotary_emb").loc()));

  std::vector<Tensor> outputs;
  std::vector<std::string> names{"logits"};
  for (int64_t i = 0; i < variant.depth; ++i) {
    auto past = [&](StringRef kind) {
      names.push_back(("present." + Twine(i) + kind).str());
      return net.input(("past_key_values." + Twine(i) + kind).str(),
                       {batch, variant.keyHeads, cached, variant.headWidth});
    };
    Cache cache{past(".key"), past(".value")};
    Layer block = net / "layers" / Twine(i);
    Tensor y = rmsNorm(block / "input_layernorm", x, variant.epsilon);
    x = attendToCache(block / "self_attn", y, cache, rotate, variant) + x;
    y = rmsNorm(block / "post_attention_layernorm", x, variant.epsilon);
    x = swiGlu(block / "mlp", y, variant.hidden) + x;
    outputs.insert(outputs.end(), {cache.keys, cache.values});
  }
  x = rmsNorm(net / "norm", x, variant.epsilon);
  if (!variant.isTied)
    table = head.param("weight", table.shape(), nearZero);
  outputs.insert(outputs.begin(), applyWeight(head, x, table));
  return withOutputNames(net.finish(outputs), names);
}
