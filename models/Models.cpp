#include "RewriteBench/Frontend/Models.h"

#include "MobileNet.h"
#include "Products.h"
#include "ResNet.h"
#include "Transformers.h"

using namespace mlir;
using namespace mlir::bench;

template <auto BuildSized, const auto &Dimensions>
static constexpr BuiltinModel sized(StringLiteral name, StringLiteral summary,
                                    int64_t defaultBatch) {
  auto build = [](MLIRContext &context, int64_t batch) {
    return BuildSized(context, batch,
                      llvm::map_to_vector(Dimensions, [](const Dimension &d) {
                        return d.byDefault;
                      }));
  };
  return {name, summary, defaultBatch, build, Dimensions, BuildSized};
}

static constexpr std::array bertDimensions{
    Dimension{"sequence", 128, bertPositions}};
static constexpr std::array gpt2Dimensions{
    Dimension{"sequence", 128, gpt2Positions}};

static constexpr std::array matmulDimensions{Dimension{"m", 1024, 1 << 24},
                                             Dimension{"n", 1024, 1 << 24},
                                             Dimension{"k", 1024, 1 << 24}};
static constexpr std::array blockSparseDimensions{Dimension{"heads", 4, 64},
                                                  Dimension{"blocks", 8, 128},
                                                  Dimension{"block", 32, 256}};

ArrayRef<BuiltinModel> bench::builtinModels() {
  static constexpr std::array models{
      BuiltinModel{"resnet50", "ResNet50 v1.5", 64, buildResNet50},
      BuiltinModel{"resnet18", "ResNet18", 64, buildResNet18},
      BuiltinModel{"resnet34", "ResNet34", 64, buildResNet34},
      BuiltinModel{"resnet101", "ResNet101 v1.5", 64, buildResNet101},
      BuiltinModel{"resnet152", "ResNet152 v1.5", 64, buildResNet152},
      BuiltinModel{"mobilenetv2", "MobileNetV2", 64, buildMobileNetV2},
      BuiltinModel{"vit-b16", "ViT-B/16", 8, buildViT},
      sized<buildBert, bertDimensions>("bert-base",
                                       "BERT-base, with its pooler", 8),
      sized<buildGpt2, gpt2Dimensions>("gpt2", "GPT-2 small, with its logits",
                                       4),
      sized<buildMatmul, matmulDimensions>("matmul",
                                           "one batched matrix product", 1),
      sized<buildMatmulNT, matmulDimensions>(
          "matmul-nt", "the same with b transposed, as in `gemm`", 1),
      sized<buildBlockSparseMatmul, blockSparseDimensions>(
          "block-sparse-matmul", "a product of masked blocks", 2),
      BuiltinModel{"tiny", "a two-block ResNet, for quick tests", 2,
                   buildTinyResNet},
  };
  return models;
}

const BuiltinModel *bench::findBuiltinModel(StringRef name) {
  for (const BuiltinModel &model : builtinModels())
    if (model.name == name)
      return &model;
  return nullptr;
}
