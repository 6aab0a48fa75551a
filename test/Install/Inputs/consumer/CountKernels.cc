#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Schedule/Schedule.h"

int main() {
  using namespace mlir::bench;
  auto context = createContext();
  auto model = findBuiltinModel("tiny")->build(*context, 2);
  llvm::outs() << llvm::cantFail(scheduleModel(*model)).groups.size()
               << " distinct kernels\n";
}
