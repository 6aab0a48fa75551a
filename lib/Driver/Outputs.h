//===- Outputs.h ------------------------------------------------*- C++ -*-===//
//
// Where results go.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_OUTPUTS_H
#define REWRITEBENCH_LIB_DRIVER_OUTPUTS_H

#include "CommandLine.h"
#include "Console.h"
#include "RewriteBench/Bench/InputFiles.h"

namespace mlir::bench {

/// "-" if `path` is another name for standard output, and else `path`.
std::string spellOutput(StringRef path);

/// The files that the user asked for, each in one of some formats.
class OutputFiles {
public:
  /// Declares `--top`, `--verbose`, `--export`, and an option of its own for
  /// "json" and for "html" if `formats` has them.
  void declare(CommandLine &line, const std::vector<std::string> &formats,
               Console &console);

  bool empty() const { return files.empty(); }

  /// Fails if writing would, or would replace an input, so that no measurement
  /// is wasted. `others` are the command's further outputs.
  Error checkWritable(const InputFiles &inputs,
                      std::vector<std::string> others = {}) const;

  /// Writes what `render` gives for each file's format. Unless one of them is
  /// standard output, the format "terminal" goes there. `render` is called from
  /// several threads at once.
  Error write(function_ref<std::string(StringRef format)> render,
              Console &console) const;

  size_t top = 10;

private:
  Error add(StringRef format, StringRef path);

  /// Formats, by path.
  std::map<std::string, std::string> files;
};

/// Output files for a report.
class ReportOutputs : public OutputFiles {
public:
  ReportOutputs(CommandLine &line, Console &console);
  /// From now on, even a run that is cut short as it loads `names` writes its
  /// files, so that no earlier report passes for its own.
  void promise(ArrayRef<std::string> names, const LoadOptions &loading,
               const CompareOptions &comparing, Console &console) const;
  Error write(const Report &report, Console &console) const;
  /// With `terminal` in place of the usual table.
  Error write(const Report &report, const std::string &terminal,
              Console &console) const;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_OUTPUTS_H
