#include "RewriteBench/Run/FunctionRunner.h"

#include "RewriteBench/Trial/Examiner.h"

using namespace mlir;
using namespace mlir::bench;

Expected<std::vector<FunctionOutput>>
bench::runFunction(ModuleOp module, StringRef name, uint64_t seed,
                   function_ref<void()> onLaunch) {
  auto function = module.lookupSymbol<FunctionOpInterface>(name);
  if (!function || function.isExternal())
    return makeError("there is no func.func @{0} to call", name);
  return runOnce(function, seed, onLaunch);
}
