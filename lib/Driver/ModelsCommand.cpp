//===- ModelsCommand.cpp --------------------------------------------------===//
//
// `rewrite-bench models`.
//
//===----------------------------------------------------------------------===//

#include "CommandLine.h"
#include "Commands.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Onnx/Import.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral modelsUsage =
    R"(Usage: rewrite-bench models [options]

Lists the built-in models, each with its default batch and dimensions.)";

static std::string listModels() {
  std::string text;
  for (const BuiltinModel &model : builtinModels()) {
    std::string sizes = formatStr("batch={0}", model.defaultBatch);
    for (const Dimension &dimension : model.dimensions)
      sizes += formatStr(" {0}={1}", dimension.name, dimension.byDefault);
    text +=
        formatStr("{0,-20} {1,-38} {2}\n", model.name, model.summary, sizes);
  }
  return text;
}

Expected<ExitCode> bench::modelsCommand(ArrayRef<std::string> arguments,
                                        Console &console) {
  CommandLine line(modelsUsage.str(), "rewrite-bench models --onnx-ops");
  bool listsOps = false;
  line.section("Listing");
  line.flag("onnx-ops",
            "list the ONNX ops that can be imported instead, in Markdown",
            listsOps);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 0, 0));
  if (names)
    RB_TRY(console.print(listsOps ? renderOnnxOpTable() : listModels()));
  return ExitCode::Success;
}
