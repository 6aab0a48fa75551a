#include "RewriteBench/Frontend/Models.h"

#include "Llama.h"
#include "MobileNet.h"
#include "Products.h"
#include "ResNet.h"
#include "Transformers.h"

using namespace mlir;
using namespace mlir::bench;

template <auto BuildSized, const auto &Dimensions>
static constexpr BuiltinModel sized(StringLiteral name, StringLiteral summary,
                                    int64_t defaultBatch,
                                    ArrayRef<ModelInput> inputs) {
  auto build = [](MLIRContext &context, int64_t batch) {
    return BuildSized(context, batch,
                      llvm::map_to_vector(Dimensions, [](const Dimension &d) {
                        return d.byDefault;
                      }));
  };
  return {name, summary, defaultBatch, build, Dimensions, BuildSized, inputs};
}

static constexpr std::array imageInputs{ModelInput{"image", 4}};

static constexpr BuiltinModel forImages(StringLiteral name,
                                        StringLiteral summary,
                                        int64_t defaultBatch,
                                        decltype(BuiltinModel::build) build) {
  return {name, summary, defaultBatch, build, {}, nullptr, imageInputs};
}

template <const ResNet &Arch>
static OwningOpRef<ModuleOp> buildUsualResNet(MLIRContext &context,
                                              int64_t batch) {
  return buildResNet(context, batch, Arch);
}

static OwningOpRef<ModuleOp> buildUsualViT(MLIRContext &context,
                                           int64_t batch) {
  return buildViT(context, batch, {});
}

/// The usual variant of a model whose one extent is a number of tokens.
template <auto Build>
static OwningOpRef<ModuleOp> buildForTokens(MLIRContext &context, int64_t batch,
                                            ArrayRef<int64_t> extents) {
  return Build(context, batch, extents.front(), {});
}

static constexpr std::array bertDimensions{
    Dimension{"sequence", 128, Bert::positions, 1}};
static constexpr std::array gpt2Dimensions{
    Dimension{"sequence", 128, Gpt2::positions, 1}};
static constexpr std::array llamaDimensions{
    Dimension{"cache", 128, 1 << 17, 2, "past_key_values.", /*least=*/0}};

/// `n` is that axis of `b`.
template <size_t Axis>
static constexpr std::array matmulDimensions{
    Dimension{"m", 1024, 1 << 24, 1, "a"},
    Dimension{"n", 1024, 1 << 24, Axis, "b"},
    Dimension{"k", 1024, 1 << 24, 2, "a"}};
static constexpr std::array blockSparseDimensions{Dimension{"heads", 4, 64},
                                                  Dimension{"blocks", 8, 128},
                                                  Dimension{"block", 32, 256}};

static constexpr std::array bertInputs{ModelInput{"input_ids", 2},
                                       ModelInput{"attention_mask", 2},
                                       ModelInput{"token_type_ids", 2}};
static constexpr std::array gpt2Inputs{ModelInput{"input_ids", 2}};
static constexpr std::array llamaInputs{ModelInput{"input_ids", 2},
                                        ModelInput{"past_key_values.", 4}};
template <size_t Rank>
static constexpr std::array productInputs{ModelInput{"a", Rank},
                                          ModelInput{"b", Rank}};

ArrayRef<BuiltinModel> bench::builtinModels() {
  static constexpr std::array models{
      forImages("resnet50", "ResNet50 v1.5", 64, buildUsualResNet<resNet50>),
      forImages("resnet18", "ResNet18", 64, buildUsualResNet<resNet18>),
      forImages("resnet34", "ResNet34", 64, buildUsualResNet<resNet34>),
      forImages("resnet101", "ResNet101 v1.5", 64, buildUsualResNet<resNet101>),
      forImages("resnet152", "ResNet152 v1.5", 64, buildUsualResNet<resNet152>),
      forImages("mobilenetv2", "MobileNetV2", 64, buildMobileNetV2),
      forImages("vit-b16", "ViT-B/16", 8, buildUsualViT),
      sized<buildForTokens<buildBert>, bertDimensions>(
          "bert-base", "BERT-base, with its pooler", 8, bertInputs),
      sized<buildForTokens<buildGpt2>, gpt2Dimensions>(
          "gpt2", "GPT-2 small, with its logits", 4, gpt2Inputs),
      sized<buildForTokens<buildLlama>, llamaDimensions>(
          "llama", "one decode step of SmolLM2-135M", 1, llamaInputs),
      sized<buildMatmul, matmulDimensions<2>>(
          "matmul", "one batched matrix product", 1, productInputs<3>),
      sized<buildMatmulNT, matmulDimensions<1>>(
          "matmul-nt", "the same with b transposed, as in `gemm`", 1,
          productInputs<3>),
      sized<buildBlockSparseMatmul, blockSparseDimensions>(
          "block-sparse-matmul", "a product of masked blocks", 2,
          productInputs<4>),
      forImages("tiny", "a two-block ResNet, for quick tests", 2,
                buildUsualResNet<tinyResNet>),
  };
  return models;
}

const BuiltinModel *bench::findBuiltinModel(StringRef name) {
  for (const BuiltinModel &model : builtinModels())
    if (model.name == name)
      return &model;
  return nullptr;
}
