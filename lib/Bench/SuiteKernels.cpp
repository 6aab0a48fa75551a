#include "SuiteKernels.h"

#include "LitScript.h"
#include "LoadedModel.h"
#include "OptRuns.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Printable.h"
#include "Split.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

std::string bench::omissionDetail(StringRef message) {
  constexpr size_t maxLength = 400;
  return printable(firstLineOf(message).take_front(maxLength));
}

namespace {
class SuiteReader {
public:
  SuiteReader(const LoadOptions &options, const Arms &arms,
              bool sharesPipelines)
      : arms(arms), sharesPipelines(sharesPipelines),
        readers{Reader(options, false), Reader(options, true)} {}

  void addTest(StringRef path);

  SuiteKernels suite;

private:
  /// Reads all the tests that agree on --allow-unregistered-dialect.
  struct Reader {
    Reader(LoadOptions given, bool allowsUnregistered)
        : options(std::move(given)), worker([&] {
            options.setup.allowsUnregisteredDialects |= allowsUnregistered;
            return createWorker(options.setup, options.setup.program);
          }()) {}

    LoadOptions options;
    LoweringWorker worker;
  };

  /// A part that has kernels.
  struct CutPart {
    std::shared_ptr<const TestPart> part;
    const KernelFamily *family;
    std::vector<Group> groups;
  };

  void leaveOut(std::optional<int64_t> line, OmissionReason reason,
                StringRef detail = "") {
    suite.record.leftOut.push_back(
        {printable(test), line, reason, omissionDetail(detail)});
  }
  std::optional<OptRun::Obstacle> validate(const std::string &pipeline);
  OmissionReason whyUnread(StringRef part) const;
  std::vector<OptRun> findRuns(const LitScript &script);
  std::vector<CutPart> cutParts(StringRef text, const LitScript &script,
                                const OptRun &run);
  void addKernels(const CutPart &cut, const OptRun &run);

  const Arms &arms;
  bool sharesPipelines;
  std::array<Reader, 2> readers;
  /// The path of the test that is being read.
  StringRef test;
  llvm::StringMap<std::optional<OptRun::Obstacle>> validated;
  llvm::StringMap<size_t> placeOfKey;
};
} // namespace

std::optional<OptRun::Obstacle>
SuiteReader::validate(const std::string &pipeline) {
  auto [entry, isNew] = validated.try_emplace(pipeline);
  if (!isNew)
    return entry->second;
  Error baseline = sharesPipelines
                       ? arms.compiler(Arm::Baseline).validate(pipeline)
                       : Error::success();
  if (Error error = arms.compiler(Arm::Candidate).validate(pipeline))
    entry->second = {!errorToBool(std::move(baseline)) && sharesPipelines
                         ? OmissionReason::LostInCandidate
                         : OmissionReason::UnknownPass,
                     toString(std::move(error))};
  else if (baseline)
    entry->second = {OmissionReason::NewInCandidate,
                     toString(std::move(baseline))};
  return entry->second;
}

OmissionReason SuiteReader::whyUnread(StringRef part) const {
  auto parses = [&](Arm arm) {
    Group whole = Group::ofText(part.str());
    return !errorToBool(arms.compiler(arm).lower("", whole).takeError());
  };
  if (!sharesPipelines)
    return OmissionReason::Unparsable;
  bool baseline = parses(Arm::Baseline), candidate = parses(Arm::Candidate);
  return baseline == candidate ? OmissionReason::Unparsable
         : baseline            ? OmissionReason::LostInCandidate
                               : OmissionReason::NewInCandidate;
}

/// Returns the runs that can be measured, and leaves out the others.
std::vector<OptRun> SuiteReader::findRuns(const LitScript &script) {
  std::vector<OptRun> runs;
  bool foundAny = false;
  for (const RunLine &line : script.runLines) {
    for (OptRun &run :
         findOptRuns(line, test, readers[0].options.setup.optArguments)) {
      foundAny = true;
      if (auto obstacle = run.obstacle ? run.obstacle : validate(run.pipeline))
        leaveOut(line.number, obstacle->reason, obstacle->detail);
      else
        runs.push_back(std::move(run));
    }
  }
  if (!foundAny)
    leaveOut(std::nullopt, OmissionReason::NoRunLine);
  return runs;
}

std::vector<SuiteReader::CutPart> SuiteReader::cutParts(StringRef text,
                                                        const LitScript &script,
                                                        const OptRun &run) {
  Reader &reader = readers[run.allowsUnregisteredDialects];
  std::vector<CutPart> cuts;
  if (!firstLineOfCode(text)) {
    leaveOut(std::nullopt, OmissionReason::NoFunction);
    return cuts;
  }
  for (StringRef part :
       run.splitsInput ? splitInput(text) : std::vector{text.str()}) {
    int64_t line = firstLineOfCode(part).value_or(1);
    if (run.verifiesDiagnostics && part.contains("expected-error")) {
      leaveOut(line, OmissionReason::Negative, "the part expects an error");
      continue;
    }
    Expected<LoadedModel> model =
        loadIR(test, part, reader.options, reader.worker);
    if (model) {
      suite.constants.merge(model->constants);
      cuts.push_back({std::make_shared<TestPart>(TestPart{
                          part.ltrim().str(), line, script.isConditional}),
                      model->family, std::move(model->schedule.groups)});
    } else if (auto [failure, message] = takeFailure(model.takeError());
               failure.kind == FailureKind::NoKernel) {
      leaveOut(line, OmissionReason::NoFunction);
    } else {
      leaveOut(line, whyUnread(part), message);
    }
  }
  return cuts;
}

void SuiteReader::addKernels(const CutPart &cut, const OptRun &run) {
  Treatment treatment{cut.family, run.pipeline, run.allowsUnregisteredDialects};
  std::string shown = printable(test);
  // A layer has only the file's name, which many tests may share.
  std::string file = llvm::sys::path::filename(shown).str() + ":";
  auto withFolder = [&](StringRef layer) {
    return layer.consume_front(file) ? shown + ":" + layer.str() : layer.str();
  };
  for (const Group &own : cut.groups) {
    std::string key = hashContents(formatStr(
        "{0} {1} {2}", own.key, run.allowsUnregisteredDialects, run.pipeline));
    auto [entry, isNew] = placeOfKey.try_emplace(key, suite.groups.size());
    if (isNew) {
      suite.groups.push_back(
          {(llvm::sys::path::stem(shown) + "/" + own.name).str(), key, own.ir});
      suite.origins.push_back({treatment, own.key, {}, run.line, cut.part});
    }
    Group &group = suite.groups[entry->second];
    for (auto list : {&Group::layers, &Group::fusedLayers})
      llvm::append_range(group.*list, llvm::map_range(own.*list, withFolder));
    std::vector<std::string> &tests = suite.origins[entry->second].tests;
    if (tests.empty() || tests.back() != shown)
      tests.push_back(shown);
  }
}

void SuiteReader::addTest(StringRef path) {
  test = path;
  ++suite.record.tests;
  Expected<std::string> text = readText(path);
  Expected<LitScript> script = text ? parseLitScript(*text) : text.takeError();
  if (!script)
    return leaveOut(std::nullopt, OmissionReason::Unreadable,
                    toString(script.takeError()));
  if (script->mayFail)
    return leaveOut(std::nullopt, OmissionReason::ExpectedFailure);

  // Cut the test once for each way of reading it. RUN lines often differ only
  // in how they check the output.
  using Reading = std::array<bool, 3>;
  std::map<Reading, std::vector<CutPart>> readings;
  std::set<std::tuple<std::string, bool, int64_t>> seen;
  for (const OptRun &run : findRuns(*script)) {
    Reading reading{run.splitsInput, run.verifiesDiagnostics,
                    run.allowsUnregisteredDialects};
    auto [entry, isNew] = readings.try_emplace(reading);
    if (isNew)
      entry->second = cutParts(*text, *script, run);
    for (const CutPart &cut : entry->second)
      if (seen.emplace(run.pipeline, run.allowsUnregisteredDialects,
                       cut.part->line)
              .second)
        addKernels(cut, run);
  }
}

/// A test that two of `paths` lead to is listed once.
static Expected<std::vector<std::string>>
listTests(ArrayRef<std::string> paths) {
  namespace fs = llvm::sys::fs;
  std::vector<std::string> tests;
  std::set<fs::UniqueID> seen;
  for (const std::string &path : paths) {
    if (!fs::exists(path))
      return makeError("there is no file or folder '{0}'", path);
    RB_TRY_ASSIGN(std::vector<std::string> files,
                  fs::is_directory(path) ? listFolder(path, {".mlir", ".fir"})
                                         : std::vector{path});
    for (std::string &file : files)
      if (fs::UniqueID id{};
          fs::getUniqueID(file, id) || seen.insert(id).second)
        tests.push_back(std::move(file));
  }
  return tests;
}

Expected<SuiteKernels> bench::readSuite(ArrayRef<std::string> paths,
                                        const LoadOptions &options,
                                        const Arms &arms, bool sharesPipelines,
                                        Observer &observer) {
  RB_TRY_ASSIGN(std::vector<std::string> tests, listTests(paths));
  SuiteReader reader(options, arms, sharesPipelines);
  for (auto [index, test] : llvm::enumerate(tests)) {
    observer.onProgress("reading", double(index) / double(tests.size()));
    // Nothing is measured yet, and one test may take long to parse.
    Abandonable reading;
    reader.addTest(test);
    RB_TRY(checkNotCutShort());
  }
  return std::move(reader.suite);
}
