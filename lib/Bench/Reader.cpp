#include "Reader.h"
#include "Arms.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Schedule/Functions.h"
#include "llvm/Support/Base64.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct ReadRequest {
  std::string name;
  /// In Base64, since JSON holds neither bytecode nor stray bytes in a comment.
  std::string contents;
  Precision precision = Precision::F32;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("contents", self.contents);
    field("precision", self.precision);
  }
};

struct ReadReply {
  std::string family, printed;
  std::vector<Group> groups;

  static void fields(auto &self, auto field) {
    field("family", self.family);
    field("printed", self.printed);
    field("groups", self.groups);
  }
};
} // namespace mlir::bench

static const KernelFamily &familyOf(ModuleOp module) {
  return isForeign(module) ? KernelFamily::functions()
                           : KernelFamily::uopGroups();
}

std::string bench::printGraph(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().enableDebugInfo().useLocalScope());
  return text;
}

void bench::serveReader(WorkerServer &server,
                        std::shared_ptr<const DialectRegistry> dialects) {
  server.on<ReadRequest>(
      "read",
      [dialects = std::move(dialects)](
          const ReadRequest &request) -> Expected<ReadReply> {
        std::vector<char> text;
        RB_TRY(llvm::decodeBase64(request.contents, text));
        std::unique_ptr<MLIRContext> context = createContext(*dialects);
        RB_TRY_ASSIGN(
            OwningOpRef<ModuleOp> module,
            parseModule(*context, {text.data(), text.size()}, request.name));
        const KernelFamily &family = familyOf(*module);
        RB_TRY_ASSIGN(Schedule schedule,
                      family.cut(*module, request.precision));
        return ReadReply{family.name().str(), printGraph(*module),
                         std::move(schedule.groups)};
      });
}

static Expected<ReadReply> readInWorker(StringRef name, StringRef text,
                                        const LoadOptions &options) {
  LoweringWorker worker = createWorker(options.setup, options.setup.program);
  RB_TRY_ASSIGN(Worker * live, worker.connect());
  Expected<ReadReply> reply = live->call<ReadReply>(
      "read",
      ReadRequest{name.str(), llvm::encodeBase64(text),
                  options.precision.value_or(Precision::F32)},
      Seconds(options.setup.kernelTimeoutSeconds));
  if (reply || live->isAlive())
    return reply;
  auto [failure, message] = takeFailure(reply.takeError());
  return makeError(failure, "cannot read '{0}': the parser {1}", name, message);
}

Error bench::readIR(StringRef text, const LoadOptions &options,
                    LoadedModel &model) {
  if (auto module =
          expectedToOptional(parseModule(*model.context, text, model.name))) {
    model.family = &familyOf(**module);
    model.module = std::move(*module);
    return Error::success();
  }
  RB_TRY_ASSIGN(ReadReply reply, readInWorker(model.name, text, options));
  if (reply.family == KernelFamily::functions().name())
    model.family = &KernelFamily::functions();
  model.printed = std::move(reply.printed);
  return model.family->restore(*model.context, std::move(reply.groups))
      .moveInto(model.schedule);
}

Error bench::readSavedKernels(StringRef text, const LoadOptions &options,
                              LoadedModel &model) {
  RB_TRY_ASSIGN(Report report, parseReport(text));
  llvm::sort(report.kernels, [](const KernelResult &a, const KernelResult &b) {
    return a.index < b.index;
  });
  std::vector<Group> groups;
  groups.reserve(report.kernels.size());
  for (const KernelResult &kernel : report.kernels)
    groups.push_back({kernel.name, kernel.key, kernel.ir, kernel.layers,
                      kernel.fusedLayers});
  model.name = report.model;
  model.batch = report.options.batch;
  model.savedPipelines = report.pipelines;
  if (!groups.empty()) {
    StringRef first = groups.front().ir;
    auto ours =
        expectedToOptional(parseModule(*model.context, first, "<group>"));
    if (!ours)
      RB_TRY(readInWorker("<group>", first, options).takeError());
    if (!ours || !isKernelGroup(**ours))
      model.family = &KernelFamily::functions();
  }
  return model.family->restore(*model.context, std::move(groups))
      .moveInto(model.schedule);
}
