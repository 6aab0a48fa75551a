#include "Reader.h"
#include "Arms.h"
#include "OptInput.h"
#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "llvm/Support/Base64.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct ReadRequest {
  std::string name;
  /// In Base64, since JSON holds neither bytecode nor stray bytes in a comment.
  std::string contents;
  Precision precision = Precision::F32;
  bool outlines = false;
  /// Whether even a file of functions is printed.
  bool printsFunctions = false;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("contents", self.contents);
    field("precision", self.precision);
    field("outlines", self.outlines);
    field("prints_functions", self.printsFunctions);
  }
};

struct ReadReply {
  std::string family;
  std::optional<std::string> printed;
  std::vector<Group> groups;
  std::optional<std::string> pipeline;
  std::optional<SharedConstants> constants;

  static void fields(auto &self, auto field) {
    field("family", self.family);
    field("printed", self.printed);
    field("groups", self.groups);
    field("pipeline", self.pipeline);
    field("constants", self.constants);
  }
};
} // namespace mlir::bench

static const KernelFamily &familyOf(ModuleOp module) {
  return isForeign(module) ? KernelFamily::functions()
                           : KernelFamily::uopGroups();
}

std::string bench::printGraph(ModuleOp module) {
  return printWithResources(module, OpPrintingFlags().enableDebugInfo());
}

static std::string printWithoutWeights(ModuleOp module) {
  // An elided resource, like an elided attribute, parses as one with no data.
  constexpr int64_t mostElements = 16, mostResourceChars = 512;
  return printWithResources(module,
                            OpPrintingFlags()
                                .enableDebugInfo()
                                .elideLargeElementsAttrs(mostElements)
                                .elideLargeResourceString(mostResourceChars));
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
        RB_TRY_ASSIGN(ModuleFile file,
                      parseModuleFile(*context, {text.data(), text.size()},
                                      request.name));
        const KernelFamily &family = familyOf(*file.module);
        SharedConstants constants;
        bool hasFunctions = &family == &KernelFamily::functions(),
             outlines = hasFunctions && request.outlines;
        RB_TRY_ASSIGN(Schedule schedule,
                      outlines ? scheduleOutlined(*file.module, constants)
                      : hasFunctions
                          ? scheduleFunctions(*file.module, constants)
                          : family.cut(*file.module, request.precision));
        std::optional<std::string> printed;
        if (outlines)
          printed = printWithoutWeights(*file.module);
        else if (!hasFunctions || request.printsFunctions)
          printed = printGraph(*file.module);
        return ReadReply{family.name().str(), std::move(printed),
                         std::move(schedule.groups), file.pipeline,
                         std::move(constants)};
      });
}

static Expected<ReadReply> readInWorker(StringRef name, StringRef text,
                                        const LoadOptions &options,
                                        LoweringWorker &worker,
                                        bool printsFunctions = false) {
  bool hasDied = false;
  Expected<ReadReply> reply = askWorker<ReadReply>(
      worker, "read",
      ReadRequest{name.str(), llvm::encodeBase64(text),
                  options.precision.value_or(Precision::F32), options.outlines,
                  printsFunctions},
      Seconds(options.setup.kernelTimeoutSeconds), &hasDied);
  if (reply || !hasDied)
    return reply;
  auto [failure, message] = takeFailure(underKernelTimeout(reply.takeError()));
  return makeError(failure, "cannot read '{0}': the parser {1}", name, message);
}

Expected<std::string> bench::printGraph(const LoadedModel &model,
                                        const LoadOptions &options) {
  if (model.module)
    return printGraph(*model.module);
  if (model.printed)
    return *model.printed;
  if (!model.source)
    return makeError("a report keeps kernels, not a graph; try --emit groups");
  LoweringWorker worker = createWorker(options.setup, options.setup.program);
  RB_TRY_ASSIGN(ReadReply reply,
                readInWorker(model.name, *model.source, options, worker,
                             /*printsFunctions=*/true));
  return *reply.printed;
}

static void setDefaultCandidate(const std::optional<std::string> &pipeline,
                                LoadedModel &model) {
  if (pipeline)
    model.savedPipelines = {
        model.family->defaultPipeline(Arm::Baseline, "all").str(), *pipeline};
}

/// For a file whose ops we cannot parse.
static std::optional<std::string> findReproducerPipeline(StringRef text) {
  std::unique_ptr<MLIRContext> context = createContext();
  std::optional<ModuleFile> file = expectedToOptional(
      parseModuleFile(*context, splitOffResources(text).second, ""));
  return file ? file->pipeline : std::nullopt;
}

/// Returns whether this process has the dialects to parse `text`.
static bool readHere(StringRef text, LoadedModel &model) {
  std::optional<ModuleFile> file =
      expectedToOptional(parseModuleFile(*model.context, text, model.name));
  if (!file)
    return false;
  model.family = &familyOf(*file->module);
  model.module = std::move(file->module);
  setDefaultCandidate(file->pipeline, model);
  return true;
}

Error bench::readIR(StringRef text, const LoadOptions &options,
                    LoweringWorker &worker, LoadedModel &model) {
  RB_TRY(checkCompilers(options.setup));
  // Bytecode cannot be held to the limits before MLIR's reader sees it.
  bool isRead = !isBytecode(text) && readHere(text, model);
  if (usesOpt(options.setup) && (!isRead || model.family->runsAlone())) {
    model.module = nullptr;
    RB_TRY(readWithOpt(text, options, model));
    setDefaultCandidate(findReproducerPipeline(text), model);
    return Error::success();
  }
  if (isRead)
    return Error::success();
  RB_TRY_ASSIGN(ReadReply reply,
                readInWorker(model.name, text, options, worker));
  bool hasFunctions = reply.family == KernelFamily::functions().name();
  if (hasFunctions)
    model.family = &KernelFamily::functions();
  setDefaultCandidate(reply.pipeline, model);
  if (isBytecode(text) && !hasFunctions && readHere(*reply.printed, model))
    return Error::success();
  model.printed = std::move(reply.printed);
  if (!model.printed)
    model.source = text;
  model.constants = std::move(reply.constants).value_or(SharedConstants());
  return model.family->restore(*model.context, std::move(reply.groups))
      .moveInto(model.schedule);
}

Error bench::readSavedKernels(StringRef text, const LoadOptions &options,
                              LoweringWorker &worker, LoadedModel &model) {
  RB_TRY_ASSIGN(Report report, parseReport(text));
  if (report.suite)
    return makeError("it is the report of a suite, whose kernels have "
                     "pipelines of their own; run 'suite' on the tests again");
  if (report.summary.interrupted == true ||
      (report.summary.error &&
       int64_t(report.kernels.size()) < report.summary.schedule.distinct))
    return makeError("it is the report of a run that was cut short, and may "
                     "lack kernels; give the model itself");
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
  if (report.constants)
    for (const Group &group : groups)
      collectConstants(group.ir, *report.constants, model.constants);
  if (!groups.empty()) {
    std::string first = expandConstants(groups.front().ir, model.constants);
    auto ours =
        expectedToOptional(parseModule(*model.context, first, "<group>"));
    if (!ours && !usesOpt(options.setup))
      RB_TRY(readInWorker("<group>", first, options, worker).takeError());
    if (!ours || !isKernelGroup(**ours))
      model.family = &KernelFamily::functions();
  }
  return model.family->restore(*model.context, std::move(groups))
      .moveInto(model.schedule);
}
