#include "RewriteBench/Check/ShrinkFunction.h"

#include "Reductions.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct ReduceRequest {
  std::string ir;
  /// A place in the list of reductions.
  uint64_t edit = 0;
  ShrinkOptions options;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("edit", self.edit);
    ShrinkOptions::fields(self.options, field);
  }
};

struct ReduceReply {
  /// How long that list is.
  uint64_t edits = 0;
  /// Null unless the edit leaves valid IR that is smaller.
  std::optional<std::string> ir;

  static void fields(auto &self, auto field) {
    field("edits", self.edits);
    field("ir", self.ir);
  }
};
} // namespace mlir::bench

Group bench::shrinkFunction(LoweringWorker &worker, Group group,
                            function_ref<bool(const Group &)> stillFails,
                            Seconds limit, ShrinkOptions options) {
  auto reduce = [&](uint64_t edit) {
    return askWorker<ReduceReply>(
        worker, "reduce", ReduceRequest{group.ir, edit, options}, limit);
  };
  Stopwatch stopwatch;
  llvm::StringSet<> tried;
  // Go round the list until a whole round gives nothing. After a success, the
  // next edit has about the same place in the new list.
  uint64_t edit = 0, edits = 2, misses = 0;
  while (misses <= edits && stopwatch.seconds() < limit.count() &&
         !isCutShort()) {
    ReduceReply reply =
        expectedToOptional(reduce(edit)).value_or(ReduceReply{edits});
    edits = reply.edits;
    if (reply.ir) {
      Group smaller = group;
      smaller.ir = std::move(*reply.ir);
      smaller.key = hashContents(smaller.ir);
      if (tried.insert(smaller.key).second && stillFails(smaller)) {
        group = std::move(smaller);
        misses = 0;
        continue;
      }
    }
    ++misses;
    edit = edit + 1 < edits ? edit + 1 : 0;
  }
  return group;
}

namespace {
/// Caches the last group parsed, since most edits of it are rejected.
class Reducer {
public:
  explicit Reducer(std::shared_ptr<const DialectRegistry> dialects)
      : dialects(std::move(dialects)) {}

  Expected<ReduceReply> reduce(const ReduceRequest &request) {
    bool isOpaque = request.options.isOpaque;
    if (!group || text != request.ir) {
      // Use a new context, since MLIR renames a resource whose name is already
      // taken.
      group = nullptr;
      context = isOpaque ? createOpaqueContext() : createContext(*dialects);
      text = request.ir;
      RB_TRY_ASSIGN(group, isOpaque ? parseOpaque(*context, text)
                                    : parseModule(*context, text, "<group>"));
    }
    DiagnosticCollector ignored(context.get());
    OwningOpRef<ModuleOp> copy = group->clone();
    std::vector<Reduction> edits =
        listReductions(*copy, request.options.keepsArguments);
    ReduceReply reply{edits.size()};
    if (request.edit >= edits.size() || failed(edits[request.edit]()) ||
        sizeOfGroup(*copy) >= sizeOfGroup(*group))
      return reply;
    if (isOpaque)
      reply.ir = printOpaque(std::move(copy), /*hasLocations=*/false);
    else if (succeeded(verify(*copy)))
      reply.ir = printIR(*copy);
    return reply;
  }

private:
  std::shared_ptr<const DialectRegistry> dialects;
  std::string text;
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> group;
};
} // namespace

void bench::serveShrinking(WorkerServer &server,
                           std::shared_ptr<const DialectRegistry> dialects) {
  server.on<ReduceRequest>(
      "reduce", std::bind_front(&Reducer::reduce, std::make_shared<Reducer>(
                                                      std::move(dialects))));
}
