//===- Compiler.h -----------------------------------------------*- C++ -*-===//
//
// What runs an arm's pipeline. An arm is a compiler and a pipeline, and the two
// arms may have different compilers.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_COMPILER_H
#define REWRITEBENCH_TRACE_COMPILER_H

#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Support/Worker.h"
#include "RewriteBench/Trace/Pipeline.h"

namespace mlir::bench {

/// The steps by which a pipeline lowers a group. The first gives its input.
struct History {
  /// Only their passes and rules are used. `textAfter` gives the IR.
  std::vector<Step> steps;
  /// Fails if the pipeline cannot be stopped there.
  std::function<Expected<std::string>(size_t step)> textAfter;
  /// If set, splits a step into finer ones, such as a pass into its rewrites.
  std::function<History(size_t step)> lookInto;
};

/// Fails unless `lowered` has steps.
Expected<History> historyOfSteps(Lowered lowered);

/// A compiler runs apart from this process, so a crash or a hang is an error
/// like any other.
class Compiler {
public:
  virtual ~Compiler() = default;

  /// Fails if `pipeline` does not parse.
  virtual Error validate(StringRef pipeline) = 0;
  /// An error says what happened, and in which pass. A compiler that cannot
  /// record steps may leave them out.
  virtual Expected<Lowered> lower(StringRef pipeline, const Group &group,
                                  bool recordSteps = false) = 0;
  /// One sample, in nanoseconds.
  virtual Expected<double> time(StringRef pipeline, const Group &group) = 0;
  /// Times each pass and rule, for about `seconds`.
  virtual Expected<Ledger> profile(StringRef pipeline, const Group &group,
                                   double seconds) = 0;
  /// `seconds` limits the proof of each rewrite.
  virtual Expected<Proofs> prove(StringRef pipeline, const Group &group,
                                 double seconds) = 0;
  /// Whatever is asked next runs in a fresh process.
  virtual void stop() = 0;

  /// The history may use this compiler. By default it has `lower`'s steps.
  virtual Expected<History> trace(StringRef pipeline, const Group &group);
  /// What `pipeline` makes of `ir`, in the form that another compiler is most
  /// likely to read. It is not measured.
  virtual Expected<std::string> translate(StringRef pipeline, StringRef ir);
  /// Announces that `time` will be called on each of `groups` in turn, so that
  /// a compiler can take their samples together.
  virtual void expectSamples(StringRef, ArrayRef<const Group *>) {}
  /// Changes the limit for one run of a pipeline.
  virtual void setTimeout(Seconds) {}
};

/// `error`, from a compiler, as the failure of `arm`.
Error inArm(Arm arm, Error error);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_COMPILER_H
