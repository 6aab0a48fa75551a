//===- uop-opt.cpp --------------------------------------------------------===//
//
// mlir-opt, with the uop dialect and its passes.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<mlir::uop::UOpDialect>();
  mlir::registerAllPasses();
  mlir::uop::registerPassesAndPipelines();
  mlir::bench::registerCodegenPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "uop optimizer driver\n", registry));
}
