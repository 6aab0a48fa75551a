#include "RewriteBench/Trace/Compiler.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::inArm(Arm arm, Error error) {
  auto [failure, message] = takeFailure(std::move(error));
  failure.arm = arm;
  return makeError(failure, "the {0}{1} {2}", nameOf(arm),
                   failure.pass ? "," : "", message);
}
