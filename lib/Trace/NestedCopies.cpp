#include "NestedCopies.h"

#include "RewriteBench/Dialect/OpaqueModule.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::nestCopies(StringRef generic, int64_t copies) {
  auto [ops, resources] = splitOffResources(generic);
  std::string text = "module {\n";
  for (int64_t copy = 0; copy < copies; ++copy)
    text += ("module {\n" + ops + "\n}\n").str();
  return text + "}\n" + resources.str();
}

bool bench::worksNested(OptProgram &program, StringRef pipeline,
                        StringRef generic, int64_t ops) {
  auto countNested = [&]() -> Expected<int64_t> {
    RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline, copyDepth));
    RB_TRY_ASSIGN(std::string output,
                  program.toGeneric({flag}, nestCopies(generic, 1)));
    return countOpaqueOps(output);
  };
  return expectedToOptional(countNested()) == ops;
}
