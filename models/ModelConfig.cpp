#include "ModelConfig.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

Expected<ModelConfig> ModelConfig::open(const Checkpoint &checkpoint,
                                        StringRef model) {
  ModelConfig config;
  config.model = model;
  std::optional<std::string> path = checkpoint.configPath();
  if (!path)
    return config;
  config.path = *path;
  RB_TRY_ASSIGN(std::string text, readText(*path));
  json::Value parsed = nullptr;
  RB_TRY(withContext("cannot read '" + *path + "'",
                     parseJson(text).moveInto(parsed)));
  constexpr std::array signs{"model_type", "architecture", "architectures",
                             "hidden_size", "n_embd"};
  if (json::Object *object = parsed.getAsObject();
      object &&
      llvm::any_of(signs, [&](StringRef key) { return object->get(key); }))
    config.values = std::move(*object);
  return config;
}

const json::Value *ModelConfig::find(StringRef key) const {
  const json::Object *object = &values;
  const json::Value *value = nullptr;
  for (StringRef part : llvm::split(key, '.')) {
    value = object ? object->get(part) : nullptr;
    if (!value || value->getAsNull())
      return nullptr;
    object = value->getAsObject();
  }
  return value;
}

void ModelConfig::refuse(StringRef key, const Twine &needed) {
  const json::Value *value = find(key);
  if (!problem)
    problem = formatStr("'{0}' says that {1} is {2}, but {3} needs {4}", path,
                        key, value ? *value : nullptr, model, needed.str());
}

void ModelConfig::require(StringRef key,
                          std::initializer_list<json::Value> allowed) {
  const json::Value *value = find(key);
  if (!value || llvm::is_contained(allowed, *value))
    return;
  auto texts = llvm::map_to_vector(
      allowed, [](const json::Value &one) { return formatStr("{0}", one); });
  refuse(key, llvm::join(texts, " or "));
}

void ModelConfig::read(StringRef key, int64_t &size, int64_t most) {
  const json::Value *value = find(key);
  int64_t given = value ? value->getAsInteger().value_or(0) : size;
  if (given >= 1 && given <= most)
    size = given;
  else
    refuse(key, "a whole number from 1 to " + Twine(most));
}

void ModelConfig::read(StringRef key, double &number) {
  const json::Value *value = find(key);
  double given = value ? value->getAsNumber().value_or(0) : number;
  if (given > 0 && std::isfinite(given))
    number = given;
  else
    refuse(key, "a positive number");
}

void ModelConfig::read(StringRef key, bool &flag) {
  require(key, {true, false});
  if (const json::Value *value = find(key))
    flag = *value == true;
}

Error ModelConfig::check() const {
  return problem ? makeError("{0}", *problem) : Error::success();
}
