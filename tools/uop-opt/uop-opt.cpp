//===- uop-opt.cpp --------------------------------------------------------===//
//
// mlir-opt, with the uop dialect and its passes.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Rewrite/IncludeDirs.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<mlir::uop::UOpDialect>();
  mlir::registerAllPasses();
  mlir::uop::registerPassesAndPipelines();
  mlir::bench::registerCodegenPasses();
  llvm::cl::list<std::string> includeDirs(
      "I", llvm::cl::desc("Where PDLL files look for what they include"),
      llvm::cl::value_desc("directory"), llvm::cl::Prefix);
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "uop optimizer driver\n", registry);
  mlir::uop::registerIncludeDirs(registry, includeDirs);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, input, output, registry));
}
