#include "Transformers.h"

#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/OutputNames.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr int64_t depth = BaseTransformer::depth,
                         heads = BaseTransformer::heads,
                         width = BaseTransformer::width,
                         hidden = BaseTransformer::hidden;

/// Each operand is (batch, tokens, width). `visible` says, for each head or for
/// all, which keys a query may see.
static Tensor attention(const Layer &layer, const Tensor &queries,
                        const Tensor &keys, const Tensor &values,
                        const std::optional<Tensor> &visible) {
  constexpr int64_t headWidth = width / heads;
  auto byHead = [&](const Tensor &x, ArrayRef<int64_t> order) {
    return x.at(layer.loc())
        .reshape({x.dim(0), x.dim(1), heads, headWidth})
        .permute(order);
  };
  Tensor q = byHead(queries, {0, 2, 1, 3}), k = byHead(keys, {0, 2, 3, 1});
  Tensor scores = matmul(q, k) / std::sqrt(headWidth);
  if (visible)
    scores = visible->at(layer.loc()).select(scores, scores.full(-1e30));
  Tensor weights = softmax(scores, 3);
  return matmul(weights, byHead(values, {0, 2, 1, 3}))
      .permute({0, 2, 1, 3})
      .reshape(queries.shape());
}

/// Queries, keys and values lie side by side in `packed`.
static Tensor packedAttention(const Layer &layer, const Tensor &packed,
                              const std::optional<Tensor> &visible) {
  auto part = [&](int64_t index) {
    return slice(packed, 2, index * width, width);
  };
  std::array parts{part(0), part(1), part(2)};
  return attention(layer, parts[0], parts[1], parts[2], visible);
}

static Tensor tokenInput(Network &net, StringRef name, int64_t batch,
                         int64_t length, int64_t choices) {
  Tensor input =
      net.input(name, {batch, length}, net.getBuilder().getI64Type());
  net.setRange(input, {0, double(choices)});
  return input;
}

static Tensor positionEmbedding(const Layer &layer, int64_t positions,
                                int64_t length) {
  return slice(layer.param("weight", {positions, width}, nearZero), 0, 0,
               length);
}

static Tensor firstToken(const Tensor &x) {
  return slice(x, 1, 0, 1).reshape({x.dim(0), width});
}

static Tensor vitBlock(const Layer &block, Tensor x, double epsilon) {
  Layer self = block / "self_attention";
  Tensor weight =
      self.param("in_proj_weight", {3 * width, width}, weightRange(width));
  Tensor bias = self.param("in_proj_bias", 3 * width, nearZero);
  Tensor y = layerNorm(block / "ln_1", x, epsilon);
  y = matmul(y.at(self.loc()), weight.permute({1, 0})) + bias;
  x = linear(self / "out_proj", packedAttention(self, y, std::nullopt), width) +
      x;
  y = gelu(
      linear(block / "mlp.0", layerNorm(block / "ln_2", x, epsilon), hidden));
  return linear(block / "mlp.3", y, width) + x;
}

OwningOpRef<ModuleOp> bench::buildViT(MLIRContext &context, int64_t batch,
                                      const ViT &variant) {
  constexpr int64_t patches = int64_t(14) * 14;
  Network net(context);
  Layer root(net.getBuilder(), ""), projection = net / "conv_proj",
                                    encoder = net / "encoder";
  Tensor x = conv2d(projection, net.input("image", {batch, 3, 224, 224}), width,
                    {16, 16, 0});
  x = x + alongAxis(projection.param("bias", width, nearZero), 1, 4);
  x = x.reshape({batch, width, patches}).permute({0, 2, 1});
  Tensor token =
      root.param("class_token", {1, 1, width}, nearZero).at(encoder.loc());
  x = concat({token.expand({batch, 1, width}), x.at(encoder.loc())}, 1);
  x = x + encoder.param("pos_embedding", {1, 1 + patches, width}, nearZero);
  for (int64_t i = 0; i < depth; ++i)
    x = vitBlock(encoder / ("layers.encoder_layer_" + Twine(i)), x,
                 variant.epsilon);
  x = firstToken(layerNorm(encoder / "ln", x, variant.epsilon));
  return withOutputNames(
      net.finish(linear(net / "heads.head", x, variant.classes)), {"logits"});
}

static Tensor bertBlock(const Layer &block, Tensor x, const Tensor &visible,
                        double epsilon) {
  auto addAndNormalize = [&](const Layer &output, const Tensor &y) {
    return layerNorm(output / "LayerNorm",
                     linear(output / "dense", y, width) + x, epsilon);
  };
  Layer self = block / "attention.self";
  Tensor queries = linear(self / "query", x, width);
  Tensor keys = linear(self / "key", x, width);
  Tensor values = linear(self / "value", x, width);
  x = addAndNormalize(block / "attention.output",
                      attention(self, queries, keys, values, visible));
  return addAndNormalize(block / "output",
                         gelu(linear(block / "intermediate.dense", x, hidden)));
}

OwningOpRef<ModuleOp> bench::buildBert(MLIRContext &context, int64_t batch,
                                       int64_t length, const Bert &variant) {
  int64_t vocabulary = variant.vocabulary;
  Network net(context);
  Tensor words = tokenInput(net, "input_ids", batch, length, vocabulary);
  Tensor mask = tokenInput(net, "attention_mask", batch, length, 2);
  Tensor segments = tokenInput(net, "token_type_ids", batch, length, 2);

  Layer tables = net / "embeddings";
  Tensor x = embedding(tables / "word_embeddings", words, vocabulary, width);
  x = x + embedding(tables / "token_type_embeddings", segments, 2, width);
  x = x + positionEmbedding(tables / "position_embeddings", Bert::positions,
                            length);
  x = layerNorm(tables / "LayerNorm", x, variant.epsilon);
  Tensor visible = mask.cast(DType::I1).reshape({batch, 1, 1, length});
  for (int64_t i = 0; i < depth; ++i)
    x = bertBlock(net / "encoder.layer" / Twine(i), x, visible,
                  variant.epsilon);
  if (!variant.hasPooler)
    return withOutputNames(net.finish(x), {"last_hidden_state"});
  Tensor pooled =
      linear(net / "pooler.dense", firstToken(x), width).apply<uop::TanhOp>();
  return withOutputNames(net.finish({x, pooled}),
                         {"last_hidden_state", "pooler_output"});
}

/// GPT-2 stores a linear layer's weight as (inputs, outputs).
static Tensor project(const Layer &layer, const Tensor &x, int64_t features) {
  Tensor weight =
      layer.param("weight", {x.dim(2), features}, weightRange(x.dim(2)));
  Tensor bias = layer.param("bias", features, nearZero);
  return matmul(x.at(layer.loc()), weight) + bias;
}

static Tensor gpt2Block(const Layer &block, Tensor x, const Tensor &visible,
                        double epsilon) {
  Tensor y = project(block / "attn.c_attn",
                     layerNorm(block / "ln_1", x, epsilon), 3 * width);
  x = project(block / "attn.c_proj",
              packedAttention(block / "attn", y, visible), width) +
      x;
  y = approximateGelu(project(block / "mlp.c_fc",
                              layerNorm(block / "ln_2", x, epsilon), hidden));
  return project(block / "mlp.c_proj", y, width) + x;
}

OwningOpRef<ModuleOp> bench::buildGpt2(MLIRContext &context, int64_t batch,
                                       int64_t length, const Gpt2 &variant) {
  int64_t vocabulary = variant.vocabulary;
  Network net(context);
  Tensor words = tokenInput(net, "input_ids", batch, length, vocabulary);
  Tensor table = (net / "wte").param("weight", {vocabulary, width}, nearZero);
  Tensor x = take(table, 0, words.at((net / "wte").loc()));
  x = x + positionEmbedding(net / "wpe", Gpt2::positions, length);
  Tensor position = x.iota(length);
  Tensor visible = position <= position.reshape({length, 1});
  for (int64_t i = 0; i < depth; ++i)
    x = gpt2Block(net / "h" / Twine(i), x, visible, variant.epsilon);
  x = layerNorm(net / "ln_f", x, variant.epsilon);
  Layer head = net / "lm_head";
  if (!variant.isTied)
    table = head.param("weight", table.shape(), nearZero);
  return withOutputNames(
      net.finish(matmul(x.at(head.loc()), table.permute({1, 0}))), {"logits"});
}
