//===- InputFiles.h ---------------------------------------------*- C++ -*-===//
//
// The files that a command reads, which none of its outputs may replace.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_INPUTFILES_H
#define REWRITEBENCH_BENCH_INPUTFILES_H

#include "RewriteBench/Bench/Options.h"

#include <set>

namespace mlir::bench {

class InputFiles {
public:
  InputFiles() = default;
  explicit InputFiles(ArrayRef<std::string> paths)
      : paths(paths.begin(), paths.end()) {}
  InputFiles(ArrayRef<std::string> models, const LoadOptions &loading,
             const ArmOptions &arms) {
    add(models, loading, arms);
  }

  /// Adds a file, a folder of models, or "-" for standard input.
  void add(StringRef path) { paths.insert(path.str()); }
  /// Adds the models, and every file that the options name.
  void add(ArrayRef<std::string> models, const LoadOptions &loading,
           const ArmOptions &arms);

  /// Fails if one of `outputs` cannot be written, would replace an input, or is
  /// the same file as another of them. No file is changed.
  Error checkOutputs(ArrayRef<std::string> outputs) const;

private:
  void addNamedIn(StringRef arguments);
  /// With the files that folders, checkpoints and ONNX files stand for.
  std::set<std::string> expand() const;
  Error checkKeptBy(ArrayRef<std::string> outputs) const;

  std::set<std::string> paths, checkpoints;
  /// These are written too, and may not exist yet.
  std::set<std::string> tuningCaches;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_INPUTFILES_H
