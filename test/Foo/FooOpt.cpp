//===- FooOpt.cpp ---------------------------------------------------------===//
//
// `foo-opt`, whose `--fault` plants a fault.
//
//===----------------------------------------------------------------------===//

#include "Foo.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

int main(int argc, char **argv) {
  using foo::Fault;
  llvm::cl::opt<Fault> planted(
      "fault", llvm::cl::init(Fault::None),
      llvm::cl::values(clEnumValN(Fault::Rewrite, "rewrite", ""),
                       clEnumValN(Fault::Lowering, "lowering", ""),
                       clEnumValN(Fault::Crash, "crash", ""),
                       clEnumValN(Fault::Hang, "hang", ""),
                       clEnumValN(Fault::Slow, "slow", "")));
  DialectRegistry registry;
  registry.insert<arith::ArithDialect, func::FuncDialect>();
  foo::registerDialect(registry);
  foo::registerPasses(planted.getValue());
  registerCanonicalizer();
  registerCSE();
  return asMainReturnCode(MlirOptMain(argc, argv, "foo-opt", registry));
}
