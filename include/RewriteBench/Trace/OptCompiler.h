//===- OptCompiler.h --------------------------------------------*- C++ -*-===//
//
// Somebody's `*-opt` program as a compiler. Each request is a run of it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_OPTCOMPILER_H
#define REWRITEBENCH_TRACE_OPTCOMPILER_H

#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Trace/Compiler.h"
#include "RewriteBench/Trace/OptProgram.h"

namespace mlir::bench {

class OptTimer;

/// How many copies of each kernel are timed, by its key. The two arms share
/// this map.
using CopyCounts = llvm::StringMap<int64_t>;

class OptCompiler : public Compiler {
public:
  OptCompiler(OptProgram program, SharedConstants constants,
              std::shared_ptr<CopyCounts> counts);
  ~OptCompiler() override;

  Error validate(StringRef pipeline) override;
  /// It counts no rewrites, and records no steps.
  Expected<Lowered> lower(StringRef pipeline, const Group &group,
                          bool recordSteps) override;
  /// A step for each run of a pass, and within it for each attempt of a
  /// pattern. The program's debug counters stop it there.
  Expected<History> trace(StringRef pipeline, const Group &group) override;
  Expected<std::string> translate(StringRef pipeline, StringRef ir) override;

  void expectSamples(StringRef pipeline,
                     ArrayRef<const Group *> groups) override;
  Expected<double> time(StringRef pipeline, const Group &group) override;
  /// Only passes have times, and no pattern has hits.
  Expected<Ledger> profile(StringRef pipeline, const Group &group,
                           double seconds) override;
  /// Only the passes, from a single run. One that is too quick for the
  /// program's timer has no row.
  Expected<Ledger> timePasses(StringRef pipeline, const Group &group);
  Expected<Proofs> prove(StringRef pipeline, const Group &group,
                         double seconds) override;

  void setTimeout(Seconds timeout) override;
  void stop() override;

private:
  Error prepareTimer(StringRef pipeline, const Group &group);

  OptProgram program;
  SharedConstants constants;
  std::unique_ptr<OptTimer> timer;
  /// What the texts of `translations` and `outputs` share.
  SharedConstants kept;
  TextSharer sharer;
  /// A cache of `translate`, by a hash of its input.
  llvm::StringMap<std::string> translations;
  /// A cache of `lower`, by a hash of the generic form.
  llvm::StringMap<Lowered> outputs;
  /// How many ops it left, by the pipeline and the group's key.
  std::map<std::pair<std::string, std::string>, int64_t> opCounts;
  /// The name in a pipeline of each class that `timePasses` has met.
  llvm::StringMap<std::string> passNames;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_OPTCOMPILER_H
