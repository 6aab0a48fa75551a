//===- Pretrained.cpp -----------------------------------------------------===//
//
// What each model takes from a checkpoint's config.json, and what it refuses
// there. The shapes of the weights are checked afterwards in any case, so the
// keys that matter most are those that change no shape.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Frontend/Pretrained.h"

#include "Llama.h"
#include "ModelConfig.h"
#include "ResNet.h"
#include "Transformers.h"
#include "WeightNames.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Each method builds the variant that the checkpoint was trained as.
struct Fitter {
  OwningOpRef<ModuleOp> resNet(ResNet arch, StringRef name);
  OwningOpRef<ModuleOp> viT();
  OwningOpRef<ModuleOp> bert(int64_t length);
  OwningOpRef<ModuleOp> gpt2(int64_t length);
  OwningOpRef<ModuleOp> llama(int64_t cached);

  void readClasses(StringRef bias, int64_t &classes);
  void requireBaseSizes();
  bool isTied(bool byDefault);

  MLIRContext &context;
  int64_t batch;
  ModelConfig &config;
  const WeightNames &names;
  std::vector<std::string> warnings;
};
} // namespace

void Fitter::readClasses(StringRef bias, int64_t &classes) {
  // Transformers does not write its default, which is two labels.
  if (config.find("model_type") && names.has(bias, 2))
    classes = 2;
  if (const json::Value *labels = config.find("id2label");
      labels && labels->getAsObject() && !labels->getAsObject()->empty())
    classes = int64_t(labels->getAsObject()->size());
  config.read("num_classes", classes);
}

void Fitter::requireBaseSizes() {
  config.require("num_hidden_layers", {BaseTransformer::depth});
  config.require("hidden_size", {BaseTransformer::width});
  config.require("num_attention_heads", {BaseTransformer::heads});
  config.require("hidden_act", {"gelu", "gelu_python"});
}

bool Fitter::isTied(bool byDefault) {
  config.read("tie_word_embeddings", byDefault);
  return byDefault && !names.has("lm_head.weight");
}

OwningOpRef<ModuleOp> Fitter::resNet(ResNet arch, StringRef name) {
  config.require("model_type", {"resnet"});
  config.require("layer_type",
                 {arch.block == ResNet::Basic ? "basic" : "bottleneck"});
  json::Array depths;
  for (int blocks : arch.blocksPerStage)
    if (blocks > 0)
      depths.push_back(blocks);
  config.require("depths", {std::move(depths)});
  config.require("hidden_act", {"relu"});
  config.require("downsample_in_first_stage", {false});
  if (arch.block == ResNet::Bottleneck)
    config.require("downsample_in_bottleneck", {false});
  // These are timm's.
  config.require("architecture", {name});
  config.require("global_pool", {"avg"});
  config.require("model_args", {json::Object()});
  readClasses("fc.bias", arch.classes);
  return buildResNet(context, batch, arch);
}

OwningOpRef<ModuleOp> Fitter::viT() {
  config.require("model_type", {"vit"});
  requireBaseSizes();
  // These are timm's.
  config.require("architecture", {"vit_base_patch16_224"});
  config.require("global_pool", {"token"});
  config.require("model_args", {json::Object()});
  ViT variant;
  if (names.naming() == huggingFaceViTNames ||
      names.naming() == huggingFaceViTModuleNames)
    variant.epsilon = 1e-12;
  config.read("layer_norm_eps", variant.epsilon);
  readClasses("heads.head.bias", variant.classes);
  return buildViT(context, batch, variant);
}

OwningOpRef<ModuleOp> Fitter::bert(int64_t length) {
  config.require("model_type", {"bert"});
  requireBaseSizes();
  config.require("position_embedding_type", {"absolute"});
  config.require("is_decoder", {false});
  Bert variant;
  config.read("vocab_size", variant.vocabulary);
  config.read("layer_norm_eps", variant.epsilon);
  variant.hasPooler =
      names.has("pooler.dense.weight") || names.has("pooler.dense.bias");
  return buildBert(context, batch, length, variant);
}

OwningOpRef<ModuleOp> Fitter::gpt2(int64_t length) {
  config.require("model_type", {"gpt2"});
  config.require("n_layer", {BaseTransformer::depth});
  config.require("n_embd", {BaseTransformer::width});
  config.require("n_head", {BaseTransformer::heads});
  config.require("activation_function",
                 {"gelu_new", "gelu_fast", "gelu_pytorch_tanh"});
  config.require("scale_attn_weights", {true});
  config.require("scale_attn_by_inverse_layer_idx", {false});
  Gpt2 variant;
  config.read("vocab_size", variant.vocabulary);
  config.read("layer_norm_epsilon", variant.epsilon);
  variant.isTied = isTied(/*byDefault=*/true);
  return buildGpt2(context, batch, length, variant);
}

/// The sizes, with Transformers' defaults for what a config may leave out.
static Llama readLlama(ModelConfig &config) {
  constexpr int64_t mostLayers = 256, mostHeads = 1024, mostHeadWidth = 4096;
  Llama variant{.epsilon = 1e-6, .rotaryBase = 10000};
  config.read("vocab_size", variant.vocabulary);
  config.read("num_hidden_layers", variant.depth, mostLayers);
  config.read("hidden_size", variant.width);
  config.read("intermediate_size", variant.hidden);
  config.read("num_attention_heads", variant.heads, mostHeads);
  variant.keyHeads = variant.heads;
  config.read("num_key_value_heads", variant.keyHeads, mostHeads);
  variant.headWidth = variant.width / variant.heads;
  config.read("head_dim", variant.headWidth, mostHeadWidth);
  config.read("rms_norm_eps", variant.epsilon);
  config.read("rope_theta", variant.rotaryBase);
  config.read("rope_parameters.rope_theta", variant.rotaryBase);
  if (variant.heads % variant.keyHeads != 0)
    config.refuse("num_key_value_heads", "a divisor of num_attention_heads");
  if (variant.headWidth % 2 != 0)
    config.refuse("head_dim", "heads of an even width");
  return variant;
}

OwningOpRef<ModuleOp> Fitter::llama(int64_t cached) {
  config.require("model_type", {"llama"});
  config.require("hidden_act", {"silu", "swish"});
  for (StringRef key : {"attention_bias", "mlp_bias", "rope_interleaved"})
    config.require(key, {false});
  for (StringRef key : {"rope_scaling.type", "rope_scaling.rope_type",
                        "rope_parameters.type", "rope_parameters.rope_type"})
    config.require(key, {"default"});
  for (StringRef key :
       {"partial_rotary_factor", "rope_parameters.partial_rotary_factor"})
    config.require(key, {1});
  Llama variant = config.empty() ? Llama() : readLlama(config);
  variant.isTied = isTied(/*byDefault=*/config.empty());
  if (config.empty())
    warnings.push_back(
        formatStr("the checkpoint has no config.json, so rope_theta is taken "
                  "to be {0}, as in SmolLM2",
                  int64_t(variant.rotaryBase)));
  // Sizes that were refused may not fit together.
  if (config.isRefused())
    return nullptr;
  return buildLlama(context, batch, cached, variant);
}

static std::optional<ResNet> findResNet(StringRef name) {
  return llvm::StringSwitch<std::optional<ResNet>>(name)
      .Case("resnet18", resNet18)
      .Case("resnet34", resNet34)
      .Case("resnet50", resNet50)
      .Case("resnet101", resNet101)
      .Case("resnet152", resNet152)
      .Case("tiny", tinyResNet)
      .Default(std::nullopt);
}

static std::vector<Naming> namingsOf(StringRef model) {
  if (findResNet(model))
    return {ownNames, huggingFaceResNetNames};
  if (model == "vit-b16")
    return {ownNames, huggingFaceViTNames, huggingFaceViTModuleNames,
            timmViTNames};
  return {ownNames};
}

Expected<PretrainedModel> bench::buildPretrained(const BuiltinModel &model,
                                                 MLIRContext &context,
                                                 int64_t batch,
                                                 ArrayRef<int64_t> extents,
                                                 const Checkpoint &checkpoint) {
  OwningOpRef<ModuleOp> module =
      extents.empty() ? model.build(context, batch)
                      : model.buildSized(context, batch, extents);
  RB_TRY_ASSIGN(ModelConfig config, ModelConfig::open(checkpoint, model.name));
  RB_TRY_ASSIGN(WeightNames names,
                WeightNames::match(checkpoint, *module, namingsOf(model.name)));
  Fitter fitter{context, batch, config, names};
  if (std::optional<ResNet> arch = findResNet(model.name))
    module = fitter.resNet(*arch, model.name);
  else if (model.name == "vit-b16")
    module = fitter.viT();
  else if (model.name == "bert-base")
    module = fitter.bert(extents.front());
  else if (model.name == "gpt2")
    module = fitter.gpt2(extents.front());
  else if (model.name == "llama")
    module = fitter.llama(extents.front());
  RB_TRY(config.check());
  RB_TRY_ASSIGN(PretrainedModel result,
                names.bind(std::move(module), model.name));
  result.warnings = std::move(fitter.warnings);
  return result;
}
