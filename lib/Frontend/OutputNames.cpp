#include "RewriteBench/Frontend/OutputNames.h"

#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

OwningOpRef<ModuleOp> bench::withOutputNames(OwningOpRef<ModuleOp> model,
                                             ArrayRef<std::string> names) {
  auto main = cast<func::FuncOp>(model->getBody()->front());
  for (auto [index, name] : llvm::enumerate(names))
    main.setResultAttr(index, uop::inputNameAttr,
                       StringAttr::get(main.getContext(), name));
  return model;
}

std::vector<std::string> bench::outputNamesOf(ModuleOp model) {
  auto main = cast<func::FuncOp>(model.getBody()->front());
  std::vector<std::string> names(main.getNumResults());
  for (auto [index, name] : llvm::enumerate(names))
    if (auto given =
            main.getResultAttrOfType<StringAttr>(index, uop::inputNameAttr))
      name = given.str();
  return names;
}
