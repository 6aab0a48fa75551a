//===- Failure.h ------------------------------------------------*- C++ -*-===//
//
// Errors with a kind. What follows from an error depends on its kind, and never
// on the wording of its message.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_FAILURE_H
#define REWRITEBENCH_SUPPORT_FAILURE_H

#include "RewriteBench/Support/Arm.h"

namespace mlir::bench {

enum class FailureKind {
  /// Bad input, and whatever has no kind of its own.
  Other,
  /// How a worker process ended.
  Crash,
  Timeout,
  OutOfMemory,
  Killed,
  /// What a pipeline did.
  PassFailed,
  NoConvergence,
  PrintedOutput,
  /// What became of a kernel.
  Uncompilable,
  KernelFault,
  /// A library is not in this build, or cannot be opened.
  MissingLibrary,
  /// An input is valid, and has nothing to measure.
  NoKernel
};
constexpr auto enumNames(FailureKind) {
  return std::array{"other",          "crash",           "timeout",
                    "out of memory",  "killed",          "pass failed",
                    "no convergence", "printed output",  "uncompilable",
                    "kernel fault",   "missing library", "no kernel"};
}

/// A kind that only a later build knows is read as `Other`.
bool fromJSON(const json::Value &value, FailureKind &kind, json::Path path);

/// What went wrong, and where.
struct Failure {
  FailureKind kind = FailureKind::Other;
  /// Set if that arm's pipeline failed, with the pass if that is known.
  std::optional<Arm> arm;
  std::optional<std::string> pass;
  /// The pattern or fold that a worker was in when it was lost.
  std::optional<std::string> rule;

  bool operator==(const Failure &) const = default;
  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("arm", self.arm);
    field("pass", self.pass);
    field("rule", self.rule);
  }
};

class FailureError : public llvm::ErrorInfo<FailureError, llvm::StringError> {
public:
  static char ID; // NOLINT(readability-identifier-naming)

  FailureError(Failure failure, const Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()),
        failure(std::move(failure)) {}

  Failure failure;
};

template <typename... Args>
Error makeError(Failure failure, const char *pattern, Args &&...args) {
  return llvm::make_error<FailureError>(
      std::move(failure), formatStr(pattern, std::forward<Args>(args)...));
}

template <typename... Args>
Error makeError(FailureKind kind, const char *pattern, Args &&...args) {
  return makeError(Failure{kind}, pattern, std::forward<Args>(args)...);
}

struct DescribedFailure {
  Failure failure;
  std::string message;
};

/// Consumes an error of any type.
DescribedFailure takeFailure(Error error);

/// `error` with the same message, as a failure of `kind`.
Error withKind(FailureKind kind, Error error);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_FAILURE_H
