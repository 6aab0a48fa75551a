#include "RewriteBench/Rewrite/IncludeDirs.h"

#include "RewriteBench/Dialect/ContextData.h"

using namespace mlir;

using IncludeDirs =
    bench::ContextData<struct IncludeDirsTag, std::vector<std::string>>;

void uop::registerIncludeDirs(DialectRegistry &registry,
                              ArrayRef<std::string> folders) {
  IncludeDirs::give(registry, folders);
}

ArrayRef<std::string> uop::getIncludeDirs(MLIRContext &context) {
  return IncludeDirs::get(context);
}
