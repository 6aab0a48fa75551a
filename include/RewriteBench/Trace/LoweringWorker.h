//===- LoweringWorker.h -----------------------------------------*- C++ -*-===//
//
// Running pipelines in a worker, where a pass can crash or hang harmlessly.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_LOWERINGWORKER_H
#define REWRITEBENCH_TRACE_LOWERINGWORKER_H

#include "RewriteBench/Support/Worker.h"
#include "RewriteBench/Trace/Compiler.h"
#include "RewriteBench/Trace/RuleChoice.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::bench {

struct LoweringRequest;
class Whereabouts;

struct LoweringSetup {
  std::vector<std::string> passPlugins, dialectPlugins;
  /// Gives each sample a fresh context, rather than one warmed by the last.
  bool cold = false;
  std::optional<uint64_t> memoryLimitBytes;
  std::optional<bool> allowsUnregisteredDialects;
  std::optional<std::vector<std::string>> includeDirs;
  /// As in `Report`.
  std::optional<std::map<std::string, std::string>> constants;
  /// Whether groups are sent with their shared strings written out, as an older
  /// build needs. Their shared ops always are.
  bool expandsConstants = false;
  /// The file in which the worker says where it is. `LoweringWorker` sets it.
  std::optional<std::string> whereaboutsFile;

  /// The IR that a worker with this setup is sent for `group`.
  std::string irToSend(const Group &group) const;

  static void fields(auto &self, auto field) {
    field("pass_plugins", self.passPlugins);
    field("dialect_plugins", self.dialectPlugins);
    field("cold", self.cold);
    field("memory_limit_bytes", self.memoryLimitBytes);
    field("allow_unregistered_dialects", self.allowsUnregisteredDialects);
    field("include_dirs", self.includeDirs);
    field("constants", self.constants);
    field("whereabouts_file", self.whereaboutsFile);
  }
};

/// A build of rewrite-bench, this one or another, as a compiler. It starts a
/// worker whenever it has none.
class LoweringWorker : public Compiler {
public:
  /// `timeout` limits one run of a pipeline on one group.
  LoweringWorker(std::string program, LoweringSetup setup, Seconds timeout)
      : program(std::move(program)), setup(std::move(setup)), timeout(timeout) {
  }

  /// Fails if the program is not ours, or a plugin does not load.
  Error start();
  void stop() override { worker.reset(); }
  void setTimeout(Seconds limit) override { timeout = limit; }

  Error validate(StringRef pipeline) override;
  Expected<Lowered> lower(StringRef pipeline, const Group &group,
                          bool recordSteps = false) override;
  Expected<History> trace(StringRef pipeline, const Group &group) override;
  Expected<double> time(StringRef pipeline, const Group &group) override;
  Expected<Ledger> profile(StringRef pipeline, const Group &group,
                           double seconds) override;
  Expected<Proofs> prove(StringRef pipeline, const Group &group,
                         double seconds) override;

  /// `pipeline` as `mlir-opt --pass-pipeline` takes it.
  Expected<std::string> spellOut(StringRef pipeline);

  /// `pipeline`, with each registered pipeline replaced by its passes.
  Expected<std::string> expand(StringRef pipeline);

  /// The built-in rules, then those of `files`.
  Expected<std::vector<RuleInfo>>
  listRules(const std::vector<std::string> &files);

  /// A live worker that is set up, for other requests.
  Expected<Worker *> connect();

private:
  template <typename Reply>
  Expected<Reply> call(StringRef verb, LoweringRequest request,
                       const Group &group,
                       Worker::EventHandler onEvent = nullptr);
  Expected<Lowered> requestLowering(LoweringRequest request,
                                    const Group &group);

  std::string program;
  LoweringSetup setup;
  Seconds timeout;
  std::shared_ptr<Whereabouts> whereabouts;
  std::unique_ptr<Worker> worker;
  /// The keys of the groups that the current worker has been sent.
  llvm::StringSet<> sent;
  /// How much shared text was written out in those.
  size_t copiedBytes = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_LOWERINGWORKER_H
