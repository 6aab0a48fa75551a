#include "RewriteBench/Frontend/Models.h"

#include "ResNet.h"

using namespace mlir;
using namespace mlir::bench;

ArrayRef<BuiltinModel> bench::builtinModels() {
  static constexpr std::array models{
      BuiltinModel{"resnet50", "ResNet50 v1.5", 64, buildResNet50},
      BuiltinModel{"resnet18", "ResNet18", 64, buildResNet18},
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
