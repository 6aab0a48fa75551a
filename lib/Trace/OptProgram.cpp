#include "RewriteBench/Trace/OptProgram.h"

#include "PipelineText.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// For runs that do no work of a pipeline's, whatever the user's timeout is.
static constexpr Seconds startTimeout(60);

std::pair<StringRef, StringRef> bench::splitOffResources(StringRef text) {
  size_t start = text.rfind("\n{-#");
  return {text.take_front(start), text.substr(start)};
}

/// The start of what the program said, from its first error if it has one.
static std::string summarize(StringRef errors) {
  constexpr size_t mostLines = 6, mostColumns = 400;
  SmallVector<StringRef> lines;
  llvm::SplitString(errors, lines, "\r\n");
  auto isError = [](StringRef line) { return line.contains("error: "); };
  if (auto *first = llvm::find_if(lines, isError); first != lines.end())
    lines.erase(lines.begin(), first);
  std::vector<std::string> kept;
  for (StringRef line : ArrayRef(lines).take_front(mostLines)) {
    // What follows is a timing report, a stack trace, or a dump of the op.
    if (line == "[" || line.starts_with("PLEASE submit") ||
        line.starts_with("Stack dump") ||
        line.contains("note: see current operation"))
      break;
    line.consume_front("<unknown>:0: ");
    kept.push_back(printable(line.take_front(mostColumns)));
  }
  return llvm::join(kept, "\n");
}

static Error explainFailure(const CommandOutcome &outcome) {
  std::string said = summarize(outcome.errors);
  if (outcome.exitCode == 1)
    return makeError(FailureKind::PassFailed, "failed: {0}",
                     said.empty() ? "it gave no reason" : said);
  DescribedFailure ending =
      outcome.death.value_or(describeExit(outcome.exitCode));
  return makeError(ending.failure, "{0}{1}", ending.message,
                   said.empty() ? "" : ": " + said);
}

Expected<CommandOutcome> OptProgram::tryRun(const Words &flags, StringRef input,
                                            double patience) const {
  Words words = command;
  words.emplace_back("--mlir-disable-threading");
  llvm::append_range(words, flags);
  ProcessLimits longer = limits;
  *longer.timeout *= patience;
  return runCommandOn(words, input, longer);
}

Expected<CommandOutcome> OptProgram::run(const Words &flags, StringRef input,
                                         double patience) const {
  RB_TRY_ASSIGN(CommandOutcome outcome, tryRun(flags, input, patience));
  if (outcome.exitCode != 0)
    return explainFailure(outcome);
  return outcome;
}

Error OptProgram::check() const {
  RB_TRY_ASSIGN(CommandOutcome outcome,
                tryRun({"--mlir-print-op-generic", "--mlir-output-format=json"},
                       "module {}\n", startTimeout / *limits.timeout));
  Error error = outcome.exitCode != 0 ? explainFailure(outcome)
                : StringRef(outcome.output).contains("\"builtin.module\"")
                    ? Error::success()
                    : makeError("printed no module");
  if (error)
    return makeError("'{0}' does not work as an *-opt program of MLIR 19 or "
                     "later{1}. Given an empty module, it {2}",
                     name(),
                     command.size() > 1 ? ", or refuses its arguments" : "",
                     toString(std::move(error)));
  // mlir-opt only warns of these, and then runs without the plugin.
  for (StringRef line : llvm::split(outcome.errors, '\n'))
    if (line.starts_with("Failed to load"))
      return makeError("'{0}' cannot load a plugin: {1}", name(),
                       printable(line));
  return Error::success();
}

static std::string flagOfPasses(std::string passes, int depth) {
  // MLIR cannot parse a nested pipeline that is empty.
  if (passes.empty())
    depth = 0;
  for (int level = 0; level <= depth; ++level)
    passes = formatStr("builtin.module({0})", passes);
  return "--pass-pipeline=" + passes;
}

// Parses and initialises `passes` without running them, by nesting them in a
// module that the input lacks.
Expected<CommandOutcome> OptProgram::tryPipeline(StringRef passes) const {
  return tryRun({flagOfPasses(passes.str(), 1)}, "module {}\n",
                startTimeout / *limits.timeout);
}

/// The op that a pass runs on, which the program names when it refuses the pass
/// on a module. Empty if it has some other complaint.
static StringRef findAnchor(StringRef errors) {
  return errors.split("' restricted to '").second.split('\'').first;
}

Expected<std::string> OptProgram::spellOut(StringRef pipeline) {
  if (auto known = spelled.find(pipeline); known != spelled.end())
    return known->second;
  std::string passes = stripAnchor(pipeline).str();
  RB_TRY_ASSIGN(CommandOutcome outcome, tryPipeline(passes));
  if (outcome.exitCode != 0 && !findAnchor(outcome.errors).empty()) {
    std::vector<std::string> elements;
    for (StringRef element : splitPipelineText(passes)) {
      RB_TRY_ASSIGN(CommandOutcome alone, tryPipeline(element));
      StringRef anchor = findAnchor(alone.errors);
      elements.push_back(anchor.empty()
                             ? element.str()
                             : formatStr("{0}({1})", anchor, element));
    }
    passes = llvm::join(elements, ",");
    RB_TRY_ASSIGN(outcome, tryPipeline(passes));
  }
  if (outcome.exitCode != 0)
    return makeError("'{0}' {1}", name(), toString(explainFailure(outcome)));
  return spelled[pipeline] = passes;
}

Expected<std::string> OptProgram::pipelineFlag(StringRef pipeline, int depth) {
  RB_TRY_ASSIGN(std::string passes, spellOut(pipeline));
  return flagOfPasses(std::move(passes), depth);
}

Expected<std::string> OptProgram::toCustom(const Words &flags, StringRef input,
                                           double patience) const {
  RB_TRY_ASSIGN(CommandOutcome outcome, run(flags, input, patience));
  return StringRef(outcome.output).rtrim().str();
}

// An alias within an attribute that we do not know would be left undefined.
// The flag that leaves out aliases leaves out resources too.
Expected<std::string> OptProgram::toGeneric(Words flags, StringRef input,
                                            double patience) const {
  flags.insert(flags.end(),
               {"--mlir-print-op-generic", "--mlir-print-local-scope"});
  RB_TRY_ASSIGN(std::string text, toCustom(flags, input, patience));
  if (!StringRef(text).starts_with("\"builtin.module\"") ||
      !StringRef(text).ends_with(")"))
    return makeError(FailureKind::PrintedOutput,
                     "printed to standard output: \"{0}\"",
                     printable(firstLineOf(text).take_front(80)));
  if (!StringRef(text).contains("dense_resource<"))
    return text;
  flags.pop_back();
  RB_TRY_ASSIGN(std::string whole, toCustom(flags, input, patience));
  return text + splitOffResources(whole).second.str();
}
