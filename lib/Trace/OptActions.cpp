#include "OptActions.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "Tracer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// The line above an IR dump, which alone has a pass's name in a pipeline.
struct DumpHeader {
  enum class Kind { Before, After, Failed };
  Kind kind;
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
        {kind, printable(argument.empty() ? className : argument)});
  }
  return headers;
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

/// The file is meant as JSON, but has its strings unescaped, an event to a
/// line.
static ActionLog readActionLog(StringRef events) {
  ActionLog log;
  llvm::StringMap<uint32_t> places;
  size_t passRuns = 0, attempts = 0;
  bool isInLastRun = false;
  for (StringRef line : llvm::split(events, '\n')) {
    StringRef description = line.split("\"desc\": \"").second.rsplit('"').first;
    if (description.consume_front("`pass-execution` running `")) {
      StringRef name = description.rsplit("` on Operation").first;
      isInLastRun = !name.contains("OpToOpPassAdaptor");
      if (isInLastRun)
        log.runs.push_back({printable(name), name.str(), passRuns, attempts});
      ++passRuns;
    } else if (description.consume_front("`apply-pattern pattern:")) {
      ++attempts;
      if (!isInLastRun)
        continue;
      auto [entry, isNew] = places.try_emplace(description, places.size());
      if (isNew) {
        std::string name = printable(shortenPatternName(description.trim()));
        log.patterns.push_back(name.empty() ? unnamedPattern.str() : name);
      }
      log.runs.back().attempts.push_back(entry->second);
    } else if (line.contains("\"name\": \"pass-execution\"")) {
      isInLastRun = false;
    }
  }
  return log;
}

Expected<ActionLog> bench::logActions(const OptProgram &program,
                                      const std::string &pipelineFlag,
                                      StringRef input, double patience) {
  SmallString<128> path;
  if (std::error_code code =
          llvm::sys::fs::createTemporaryFile("rewrite-bench", "json", path))
    return makeError("cannot create a temporary file: {0}", code.message());
  llvm::FileRemover remover(path);
  Words flags = dumpFlags(pipelineFlag);
  flags.push_back(("--profile-actions-to=" + path).str());
  RB_TRY_ASSIGN(CommandOutcome outcome, program.run(flags, input, patience));
  RB_TRY_ASSIGN(auto events, readFile(path));

  ActionLog log = readActionLog(events->getBuffer());
  std::vector<DumpHeader> headers = readDumpHeaders(outcome.errors);
  std::erase_if(headers, [](const DumpHeader &header) {
    return header.kind != DumpHeader::Kind::Before;
  });
  if (headers.size() == log.runs.size())
    for (auto [run, header] : llvm::zip_equal(log.runs, headers))
      run.pass = header.pass;
  return log;
}
