// Names the worst kernel of a saved report.
#include "RewriteBench/Report/Stored.h"

int main(int argc, char **argv) {
  mlir::bench::Report report = llvm::ExitOnError("error: ")(
      mlir::bench::readReport(argc > 1 ? argv[1] : "-"));
  if (!report.kernels.empty())
    llvm::outs() << report.kernels.front().name << '\n';
}
