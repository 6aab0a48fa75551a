//===- FuzzCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench fuzz`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Printable.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral fuzzUsage =
    R"(Usage: rewrite-bench fuzz [FILE.mlir] [options]

Makes seeded random graphs of uop, or functions in upstream's dialects, and checks
both arms on them. The first kernel to fail is shrunk and blamed. Graphs are
interpreted, on inputs that have special values too, unless --device is given.
Each rule of --rules also gets cases of its own, and must fire. With a file,
checks that model.)";

static void declareFuzzing(CommandLine &line, FuzzOptions &options) {
  line.section("Fuzzing");
  line.choice("dialect", "what the random cases are written in (uop)",
              {"uop", "upstream"}, [&options](StringRef name) {
                options.dialect =
                    parseEnum<FuzzDialect>(name).value_or(options.dialect);
              });
  line.list("focus", "DIALECT",
            "build functions around arith, math, index, scf, affine, tensor, "
            "vector or linalg (all)",
            options.focus);
  line.integer("count",
               "how many cases to make; --seed is the first one's (1000)",
               options.count, 1);
  line.number("time-limit", "SECONDS",
              "stop after this long; --count then has no default",
              options.timeLimit, Sign::Positive);
  line.flag("keep-going", "go on after a failure, and group them by blame",
            options.keepsGoing);
  line.flag("skip-unchanged", "check only kernels whose arms give different IR",
            options.skipsUnchanged);
  declareProve(line, options.comparing);
}

static std::string nameFinding(const KernelResult &example) {
  if (example.error)
    return formatStr("{0}{1}", nameOf(example.failure->kind),
                     example.failure->pass
                         ? " in pass '" + *example.failure->pass + "'"
                         : "");
  const std::optional<Blame> &blame = example.blame;
  if (!blame)
    return "mismatch with no blame";
  return formatStr("mismatch from {0}pass '{1}'",
                   blame->rule ? "rule '" + *blame->rule + "' in " : "",
                   blame->pass);
}

static std::string renderFindings(ArrayRef<FuzzFinding> findings,
                                  TextStyle style) {
  std::string text;
  for (const FuzzFinding &finding : findings) {
    std::vector<Line> lines{
        {"finding",
         formatStr("{0}, on {1}", nameFinding(finding.examples.front()),
                   plural(finding.count, "kernel")),
         Tone::Heading}};
    for (const KernelResult &example : finding.examples)
      llvm::append_range(lines, listProblems(example, /*withCheck=*/true));
    text += renderText(lines, style) + "\n";
  }
  return text;
}

static Line describeFirings(const RuleFirings &rule, bool mustFire) {
  std::string text = rule.hits == 0 ? formatStr("'{0}' never fired", rule.name)
                                    : formatStr("'{0}' fired {1}", rule.name,
                                                plural(rule.hits, "time"));
  if (rule.checkedHits > 0 || !mustFire)
    return {"rule", text};
  if (rule.hits > 0)
    text += ", but in no kernel that could be checked";
  text += ", so it has not passed";
  if (rule.hits == 0)
    text += rule.cases == 0
                ? "; no case of this --dialect could be built from it"
                : "; the candidate changes its cases before it sees them";
  return {"rule", text, Tone::Bad};
}

static std::string summarizeFuzzing(const FuzzOptions &options,
                                    const FuzzResult &result, bool hasPassed) {
  bool isUpstream = options.dialect == FuzzDialect::Upstream;
  std::string text = options.file.value_or(plural(
      int64_t(result.cases), isUpstream ? "random function" : "random graph"));
  text += hasPassed ? " passed" : " tried";
  if (isUpstream)
    text += formatStr("; kernels: {0} match, {1} inconclusive, {2} skipped",
                      result.matches, result.inconclusive - result.skipped,
                      result.skipped);
  else
    text += formatStr(", {0}; kernels: {1} match, {2} inconclusive",
                      options.compiles ? "compiled" : "interpreted",
                      result.matches, result.inconclusive);
  if (options.skipsUnchanged)
    text += formatStr(", {0} unchanged", result.unchanged);
  if (!result.findings.empty())
    text += "; " + plural(int64_t(result.findings.size()), "finding");
  return printable(text) + "\n";
}

Expected<ExitCode> bench::fuzzCommand(ArrayRef<std::string> arguments,
                                      Console &console) {
  CommandLine line(fuzzUsage.str(),
                   "rewrite-bench fuzz --count 5000 --rules "
                   "my-rules.pdll --reproducer-dir test/found");
  FuzzOptions options{console.defaults()};
  line.withhold({"backward"});
  declareFuzzing(line, options);
  declareCommon(line, options.loading, options.comparing);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 0, 1));
  if (!paths)
    return ExitCode::Success;
  if (!paths->empty())
    options.file = paths->front();
  options.compiles = line.wasGiven("device");
  if (options.timeLimit && !line.wasGiven("count"))
    options.count = llvm::maxIntN(64);

  RB_TRY(InputFiles(*paths, options.loading, options.comparing.arms)
             .checkOutputs({}));
  RB_TRY_ASSIGN(FuzzResult result, fuzz(options, console));
  console.hasResults = true;
  ExitCode code = result.error ? console.fail(makeError("{0}", *result.error))
                               : ExitCode::Success;
  for (const FuzzFinding &finding : result.findings)
    code =
        combine(code, finding.examples.front().error ? ExitCode::PipelineFailed
                                                     : ExitCode::Mismatch);
  if (result.failure && !options.keepsGoing) {
    RB_TRY(console.print(renderProblems(*result.failure, console.style())));
    return code;
  }

  std::vector<Line> notes;
  if (result.firstSkipped)
    notes = listProblems(*result.firstSkipped, /*withCheck=*/true);
  bool mustFire = !options.file && !result.error;
  for (const RuleFirings &rule : result.rules) {
    notes.push_back(describeFirings(rule, mustFire));
    if (mustFire && rule.checkedHits == 0)
      code = combine(code, ExitCode::Mismatch);
  }
  RB_TRY(console.print(
      renderFindings(result.findings, console.style()) +
      renderText(notes, console.style()) +
      summarizeFuzzing(options, result, code == ExitCode::Success)));
  if (options.comparing.proves)
    RB_TRY(console.print(renderProofs(result.proofs, console.style())));
  return code;
}
