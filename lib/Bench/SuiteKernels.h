//===- SuiteKernels.h -------------------------------------------*- C++ -*-===//
//
// From the files of a lit suite to kernels, each with a pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SUITEKERNELS_H
#define REWRITEBENCH_LIB_BENCH_SUITEKERNELS_H

#include "Arms.h"

namespace mlir::bench {

/// What kernels must have in common to be in one comparison.
struct Treatment {
  const KernelFamily *family = nullptr;
  std::string pipeline;
  bool allowsUnregisteredDialects = false;

  auto operator<=>(const Treatment &) const = default;
};

/// A whole test, or what it has between two "// -----" lines.
struct TestPart {
  std::string text;
  /// Where its code starts.
  int64_t line = 1;
  /// As in `LitScript`.
  bool isConditional = false;
};

struct KernelOrigin {
  Treatment treatment;
  /// The key of its IR alone.
  std::string ownKey;
  std::vector<std::string> tests;
  /// Where the first of them has the kernel.
  int64_t runLine = 0;
  std::shared_ptr<const TestPart> part;
};

struct SuiteKernels {
  /// A function under two pipelines is two groups, with different keys.
  std::vector<Group> groups;
  /// One for each group.
  std::vector<KernelOrigin> origins;
  SharedConstants constants;
  SuiteRecord record;
};

/// `paths` are tests and folders of them. The candidate's compiler must know a
/// pipeline, and so must the baseline's if `sharesPipelines`.
Expected<SuiteKernels> readSuite(ArrayRef<std::string> paths,
                                 const LoadOptions &options, const Arms &arms,
                                 bool sharesPipelines, Observer &observer);

/// The first line of `message`, which is enough to say why something was left
/// out.
std::string omissionDetail(StringRef message);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SUITEKERNELS_H
