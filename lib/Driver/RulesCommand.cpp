//===- RulesCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench rules`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral rulesUsage =
    R"(Usage: rewrite-bench rules [MODEL...] [options]

Lists what each pass, pattern and fold of the candidate costs and gives on the
model, and which passes change nothing.
Without a model, prints the reference of the rules, in Markdown.)";

Expected<ExitCode> bench::rulesCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(
      rulesUsage.str(),
      "rewrite-bench rules resnet50 --kernel 'layer1.*' --why mod-in-range");
  LoadOptions loading = console.defaults();
  ProfileOptions options;
  std::optional<std::string> why;
  line.section("Ledger");
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            loading.kernelGlobs);
  line.text("why", "RULE",
            "count the reasons for which a rule of our driver did not match",
            why);
  line.flag("ablate",
            "time the candidate without each rule that fires, each family and "
            "each pass; --ablate=GLOB takes only some",
            options.ablates);
  line.attachedValue("ablate", [&](StringRef given) {
    for (StringRef glob : llvm::split(given, ','))
      options.ablationGlobs.push_back(glob.str());
    return Error::success();
  });
  line.number("sampling-time", "SECONDS",
              "time for the ledger, and for each ablation (1)",
              options.comparing.samplingSeconds, Sign::Positive);
  declareMeters(line, options.comparing);
  declareTags(line, options.comparing);
  declareCommon(line, loading, options.comparing);
  declareTimeKernels(line, options.comparing);
  ReportOutputs outputs(line, console);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 0, arguments.size()));
  if (!names)
    return ExitCode::Success;
  options.comparing.invocation =
      recordInvocation("rules", line, *names, console);
  RB_TRY(outputs.checkWritable({*names, loading, options.comparing.arms}));
  if (!names->empty())
    outputs.promise(*names, loading, options.comparing, console);
  RB_TRY_ASSIGN(std::vector<RuleInfo> ours,
                listRules(loading.setup, options.comparing.arms.ruleFiles));
  if (names->empty()) {
    for (RuleInfo &rule : ours)
      for (std::string *name : {&rule.name, &rule.family})
        *name = printable(*name);
    RB_TRY(console.print(renderRuleReference(ours)));
    return ExitCode::Success;
  }
  auto known =
      llvm::map_to_vector(ours, [](const RuleInfo &rule) { return rule.name; });
  if (why && !llvm::is_contained(known, *why))
    return makeError("--why: our driver has no rule named '{0}'{1}", *why,
                     suggestNearest(*why, known));

  RB_TRY_ASSIGN(Workload workload, load(*names, loading, console));
  RB_TRY_ASSIGN(Report report, profile(workload, options, console));
  size_t rows = line.wasGiven("top") ? outputs.top : SIZE_MAX;
  RB_TRY(outputs.write(report,
                       why ? renderReasons(report, *why, console.style())
                           : renderLedger(report, rows, console.style()),
                       console));
  return ExitCode(report.summary.exitCode);
}
