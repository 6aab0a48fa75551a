#include "RewriteBench/Dialect/SharedConstants.h"

#include "RewriteBench/Dialect/ContextData.h"

using namespace mlir;
using namespace mlir::bench;

using GivenConstants = ContextData<struct GivenConstantsTag, SharedConstants>;

void bench::registerConstants(DialectRegistry &registry,
                              SharedConstants constants) {
  GivenConstants::give(registry, std::move(constants));
}

const SharedConstants &bench::getConstants(MLIRContext &context) {
  return GivenConstants::get(context);
}
