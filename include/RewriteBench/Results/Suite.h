//===- Suite.h --------------------------------------------------*- C++ -*-===//
//
// What the report of a lit suite holds besides its kernels.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_SUITE_H
#define REWRITEBENCH_RESULTS_SUITE_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

/// Why something was not measured. docs/suites.md explains each.
enum class OmissionReason {
  Unreadable,
  NoRunLine,
  ExpectedFailure,
  Negative,
  OtherInput,
  Substitution,
  NoPipeline,
  UnknownPass,
  Unparsable,
  NoFunction,
  Prints,
  NeedsModule,
  NeedsFeature,
  NeedsFreshProcess,
  NewInCandidate,
  /// This one fails the run.
  LostInCandidate
};
constexpr auto enumNames(OmissionReason) {
  return std::array{"unreadable",
                    "no-run-line",
                    "xfail",
                    "negative",
                    "other-input",
                    "substitution",
                    "no-pipeline",
                    "unknown-pass",
                    "unparsable",
                    "no-function",
                    "prints",
                    "needs-module",
                    "needs-feature",
                    "needs-fresh-process",
                    "new-in-candidate",
                    "lost-in-candidate"};
}

/// A test, a RUN line, a part of a test or a kernel that was left out.
struct Omission {
  std::string test;
  /// Where that RUN line or part starts. Null for the whole test.
  std::optional<int64_t> line;
  OmissionReason reason = OmissionReason::Unreadable;
  std::string detail;

  auto operator<=>(const Omission &) const = default;

  static void fields(auto &self, auto field) {
    field("test", self.test);
    field("line", self.line);
    field("reason", self.reason);
    field("detail", self.detail);
  }
};

/// What became of a pattern, over all passes and distinct kernels.
struct PatternTally {
  int64_t attempts = 0, hits = 0;
  /// The attempts whose outcome the compiler did not report.
  int64_t uncounted = 0;

  PatternTally &operator+=(const PatternTally &other) {
    attempts += other.attempts;
    hits += other.hits;
    uncounted += other.uncounted;
    return *this;
  }

  static void fields(auto &self, auto field) {
    field("attempts", self.attempts);
    field("hits", self.hits);
    field("uncounted", self.uncounted);
  }
};

struct SuiteRecord {
  /// How many files were read.
  int64_t tests = 0;
  /// Sorted.
  std::vector<Omission> leftOut;
  /// The candidate's, by name.
  std::map<std::string, PatternTally> patterns;

  static void fields(auto &self, auto field) {
    field("tests", self.tests);
    field("left_out", self.leftOut);
    field("patterns", self.patterns);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_SUITE_H
