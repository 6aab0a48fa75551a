// A team's own copy of rewrite-bench. Only main is particular to it.
#include "MyDialect.h"
#include "RewriteBench/Driver/RewriteBenchMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<my::MyDialect>();
  mlir::PassRegistration<my::DropIdentities>();
  return mlir::bench::RewriteBenchMain(argc, argv, registry);
}
