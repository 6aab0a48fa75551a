#include "Outputs.h"

#include "RewriteBench/Report/Render.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

void Outputs::declare(CommandLine &line) {
  line.section("Output");
  line.integer("top", "rows to show; JSON always has every kernel (10)", top,
               1);
  line.value("json", "FILE", "write the report; - is standard output",
             [this](StringRef path) {
               files.push_back({path.str(), renderJson});
               return Error::success();
             });
}

Error Outputs::checkWritable() const {
  for (const File &file : files)
    RB_TRY(bench::checkWritable(file.path));
  return Error::success();
}

Error Outputs::write(const Report &report, bool color) const {
  Error errors = Error::success();
  for (const File &file : files)
    errors = joinErrors(std::move(errors),
                        writeFile(file.path, file.render(report)));
  if (llvm::none_of(files, [](const File &file) { return file.path == "-"; }))
    errors = joinErrors(std::move(errors),
                        writeFile("-", renderTerminal(report, top, color)));
  return errors;
}
