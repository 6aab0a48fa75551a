//===- GrownInput.h ---------------------------------------------*- C++ -*-===//
//
// A kernel with its body copied many times. A worker makes it, since only that
// knows the dialects of plugins, and a verifier may crash.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_GROWNINPUT_H
#define REWRITEBENCH_LIB_BENCH_GROWNINPUT_H

#include "Arms.h"
#include "RewriteBench/Schedule/Grow.h"

namespace mlir::bench {

struct GrownInput {
  std::string ir;
  GrownFunction function;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("layout", self.function.layout);
    field("ops", self.function.ops);
  }
};

/// Grows one group of a workload for the candidate's compiler.
class InputGrower {
public:
  /// Fails, with the reason, unless two copies make valid IR.
  static Expected<InputGrower> create(const Workload &workload,
                                      const Arms &arms, const Group &group);

  Expected<GrownInput> grow(int64_t copies) const;

  /// Writes a file that runs `pipeline` on that many copies, where reproducers
  /// go. Returns its path.
  Expected<std::string> write(StringRef pipeline, int64_t copies) const;

  /// Of one copy. The bytes are those of its text.
  GrownFunction unit;
  int64_t unitBytes = 0;

private:
  InputGrower(const Workload &workload, const Arms &arms, const Group &group)
      : workload(&workload), arms(&arms), group(&group) {}

  const Workload *workload;
  const Arms *arms;
  const Group *group;
  /// The candidate's `*-opt` program if it has one, and its form of the group.
  std::optional<OptProgram> program;
  std::string generic;
};

/// The worker's side.
void serveGrowing(WorkerServer &server,
                  std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_GROWNINPUT_H
