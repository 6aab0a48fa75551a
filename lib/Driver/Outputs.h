//===- Outputs.h ------------------------------------------------*- C++ -*-===//
//
// Where a report goes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_OUTPUTS_H
#define REWRITEBENCH_LIB_DRIVER_OUTPUTS_H

#include "CommandLine.h"
#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

class Outputs {
public:
  /// Declares `--top` and the options that name files, in a section.
  void declare(CommandLine &line);

  /// Fails if writing would, so that no measurement is wasted.
  Error checkWritable() const;

  /// Writes every file, and the table unless one of them is standard output.
  Error write(const Report &report, bool color) const;

private:
  struct File {
    std::string path;
    std::string (*render)(const Report &);
  };

  size_t top = 10;
  std::vector<File> files;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_OUTPUTS_H
