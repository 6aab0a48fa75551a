#include "OptActions.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/Printable.h"
#include "Tracer.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// The line above an IR dump, which alone has a pass's name in a pipeline.
struct DumpHeader {
  enum class Kind { Before, After, Failed };
  Kind kind;
  StringRef className;
  std::string pass;
};
} // namespace

static Words dumpFlags(const std::string &pipelineFlag) {
  return {pipelineFlag, "--mlir-print-ir-before-all",
          "--mlir-print-ir-after-all", "--mlir-print-skip-regions",
          "--mlir-print-op-generic"};
}

/// Up to MLIR 22 a header has "CSE (cse)", and later "CSEPass: cse{OPTIONS}".
static std::vector<DumpHeader> readDumpHeaders(StringRef errors) {
  std::vector<DumpHeader> headers;
  for (StringRef line : llvm::split(errors, '\n')) {
    if (!line.consume_front("// -----// IR Dump ") ||
        !line.consume_back(" //----- //"))
      continue;
    auto [when, names] = line.split(' ');
    auto [className, argument] =
        names.contains(": ") ? names.split(": ") : names.rsplit(" (");
    argument = argument.take_front(argument.find_first_of("{)"));
    DumpHeader::Kind kind = when == "Before" ? DumpHeader::Kind::Before
                            : className.consume_back(" Failed")
                                ? DumpHeader::Kind::Failed
                                : DumpHeader::Kind::After;
    headers.push_back(
        {kind, className, printable(argument.empty() ? className : argument)});
  }
  return headers;
}

static llvm::StringMap<std::string> readPassNames(StringRef errors) {
  llvm::StringMap<std::string> passes;
  for (const DumpHeader &header : readDumpHeaders(errors))
    passes.try_emplace(header.className, header.pass);
  return passes;
}

Expected<llvm::StringMap<std::string>>
bench::findPassNames(const OptProgram &program, const std::string &pipelineFlag,
                     StringRef input) {
  RB_TRY_ASSIGN(CommandOutcome outcome,
                program.run(dumpFlags(pipelineFlag), input));
  return readPassNames(outcome.errors);
}

std::optional<std::string>
bench::findFailingPass(const OptProgram &program,
                       const std::string &pipelineFlag, StringRef input) {
  std::optional<CommandOutcome> outcome =
      expectedToOptional(program.tryRun(dumpFlags(pipelineFlag), input));
  if (!outcome)
    return std::nullopt;
  std::vector<std::string> running;
  for (const DumpHeader &header : readDumpHeaders(outcome->errors)) {
    if (header.kind == DumpHeader::Kind::Failed)
      return header.pass;
    if (header.kind == DumpHeader::Kind::Before)
      running.push_back(header.pass);
    else if (!running.empty())
      running.pop_back();
  }
  return running.empty() ? std::nullopt : std::optional(running.back());
}

std::string ActionLog::stopAfterFlag(size_t count,
                                     std::optional<size_t> attempts) const {
  auto limit = [](StringRef action, std::optional<size_t> most) {
    return formatStr("{0}-skip=0,{0}-count={1}", action,
                     most ? int64_t(*most) : -1);
  };
  std::optional<size_t> passRuns;
  if (count < runs.size())
    passRuns = runs[count].passRunsBefore;
  return "--mlir-debug-counter=" + limit("pass-execution", passRuns) + "," +
         limit("apply-pattern", attempts);
}

/// `events` is meant as JSON, but its strings are not escaped. It has an event
/// on each line. `passes` has the pipeline's, by the names of their classes.
static ActionLog readActionLog(StringRef events,
                               const llvm::StringMap<std::string> &passes) {
  ActionLog log;
  llvm::StringMap<size_t> places;
  size_t passRuns = 0, attempts = 0;
  // A stack with an entry for each unfinished pass run: the index in `log.runs`
  // of the pipeline's pass that it is part of.
  std::vector<std::optional<size_t>> owners{std::nullopt};
  for (StringRef line : llvm::split(events, '\n')) {
    StringRef description = line.split("\"desc\": \"").second.rsplit('"').first;
    if (description.consume_front("`pass-execution` running `")) {
      auto pass = passes.find(description.rsplit("` on Operation").first);
      owners.push_back(pass == passes.end() ? owners.back() : log.runs.size());
      if (pass != passes.end())
        log.runs.push_back(
            {pass->second, pass->first().str(), passRuns, attempts});
      ++passRuns;
    } else if (description.consume_front("`apply-pattern pattern:")) {
      auto [entry, isNew] = places.try_emplace(description, places.size());
      if (isNew) {
        std::string name = printable(shortenPatternName(description.trim()));
        log.patterns.push_back(name.empty() ? unnamedPattern.str() : name);
      }
      if (std::optional<size_t> owner = owners.back())
        log.runs[*owner].attempts.push_back({entry->second, attempts});
      ++attempts;
    } else if (line.contains(R"("name": "pass-execution")") &&
               owners.size() > 1) {
      owners.pop_back();
    }
  }
  return log;
}

Expected<ActionLog> bench::logActions(const OptProgram &program,
                                      const std::string &pipelineFlag,
                                      StringRef input, double patience) {
  RB_TRY_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
  std::string path = folder.path() + "/actions.json";
  Words flags = dumpFlags(pipelineFlag);
  flags.push_back("--profile-actions-to=" + path);
  RB_TRY_ASSIGN(CommandOutcome outcome, program.run(flags, input, patience));
  RB_TRY_ASSIGN(auto events, readFile(path));
  return readActionLog(events->getBuffer(), readPassNames(outcome.errors));
}
