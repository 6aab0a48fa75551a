#include "Namings.h"

#include "RewriteBench/Support/Error.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::bench;

using Names = std::vector<std::string>;

/// Replaces the first occurrence of each text in turn.
static std::string
renamed(StringRef own,
        std::initializer_list<std::pair<StringRef, StringRef>> replacements) {
  std::string name = own.str();
  for (auto [from, to] : replacements)
    if (size_t at = name.find(from); at != std::string::npos)
      name.replace(at, from.size(), to);
  return name;
}

Names bench::ownNames(StringRef own) {
  return {renamed(own, {{"lm_head.", "../lm_head."}})};
}

Names bench::huggingFaceResNetNames(StringRef own) {
  SmallVector<StringRef> parts;
  if (!llvm::Regex(R"(^layer([1-4])\.([0-9]+)\.(.*)$)").match(own, &parts))
    return {renamed(own, {{"conv1.", "embedder.embedder.convolution."},
                          {"bn1.", "embedder.embedder.normalization."},
                          {"fc.", "../classifier.1."}})};
  return {formatStr(
      "encoder.stages.{0}.layers.{1}.{2}", parts[1].front() - '1', parts[2],
      renamed(parts[3], {{"conv1.", "layer.0.convolution."},
                         {"conv2.", "layer.1.convolution."},
                         {"conv3.", "layer.2.convolution."},
                         {"bn1.", "layer.0.normalization."},
                         {"bn2.", "layer.1.normalization."},
                         {"bn3.", "layer.2.normalization."},
                         {"downsample.0.", "shortcut.convolution."},
                         {"downsample.1.", "shortcut.normalization."}}))};
}

Names bench::huggingFaceViTNames(StringRef own) {
  std::string name =
      renamed(own, {{"class_token", "embeddings.cls_token"},
                    {"conv_proj.", "embeddings.patch_embeddings.projection."},
                    {"encoder.pos_embedding", "embeddings.position_embeddings"},
                    {"layers.encoder_layer_", "layer."},
                    {"ln_1.", "layernorm_before."},
                    {"ln_2.", "layernorm_after."},
                    {"self_attention.out_proj.", "attention.output.dense."},
                    {"mlp.0.", "intermediate.dense."},
                    {"mlp.3.", "output.dense."},
                    {"encoder.ln.", "layernorm."},
                    {"heads.head.", "../classifier."}});
  auto [block, kind] = StringRef(name).split("self_attention.in_proj_");
  if (kind.empty())
    return {name};
  Names parts;
  for (StringRef part : {"query", "key", "value"})
    parts.push_back(
        formatStr("{0}attention.attention.{1}.{2}", block, part, kind));
  return parts;
}

Names bench::huggingFaceViTModuleNames(StringRef own) {
  Names parts = huggingFaceViTNames(own);
  for (std::string &part : parts)
    part = renamed(part, {{"encoder.layer.", "layers."},
                          {"attention.query.", "q_proj."},
                          {"attention.key.", "k_proj."},
                          {"attention.value.", "v_proj."},
                          {"attention.output.dense.", "attention.o_proj."},
                          {"intermediate.dense.", "mlp.fc1."},
                          {"output.dense.", "mlp.fc2."}});
  return parts;
}

Names bench::timmViTNames(StringRef own) {
  return {renamed(own, {{"class_token", "cls_token"},
                        {"conv_proj.", "patch_embed.proj."},
                        {"encoder.pos_embedding", "pos_embed"},
                        {"encoder.layers.encoder_layer_", "blocks."},
                        {"ln_1.", "norm1."},
                        {"ln_2.", "norm2."},
                        {"self_attention.in_proj_", "attn.qkv."},
                        {"self_attention.out_proj.", "attn.proj."},
                        {"mlp.0.", "mlp.fc1."},
                        {"mlp.3.", "mlp.fc2."},
                        {"encoder.ln.", "norm."},
                        {"heads.head.", "head."}})};
}
