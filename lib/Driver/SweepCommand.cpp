//===- SweepCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench sweep`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Paths.h"
#include "RewriteBench/Support/Printable.h"
#include "SweepPlan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"
#include <set>

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral sweepUsage =
    R"(Usage: rewrite-bench sweep MODEL --x PARAMETER=VALUE,... [options]

Measures lowering time, run time or throughput at each value, and writes NAME.csv,
NAME.png and results.html. A point that fails leaves a gap, with the reason.)";

namespace {
class Sweeper {
public:
  Sweeper(std::vector<SweepPlan> plans, Console &console)
      : plans(std::move(plans)), console(console) {}

  Expected<ExitCode> run();

private:
  static const SweepOptions &optionsOf(const SweepPlan &plan) {
    return plan.points.front().front().options;
  }
  /// The same for all sweeps that share a folder, however each spells it.
  static std::string pageOf(const SweepPlan &plan) {
    return resolvePath(optionsOf(plan).folder + "/results.html");
  }
  Error prepare() const;
  /// Measures the point of `line` at `x`, and those that can share its run.
  void measure(SweepPlan &plan, size_t line, size_t x);
  Error save(SweepPlan &plan) const;

  std::vector<SweepPlan> plans;
  Console &console;
  ExitCode code = ExitCode::Success;
};
} // namespace

Error Sweeper::prepare() const {
  InputFiles inputs;
  std::vector<std::string> outputs;
  std::set<std::pair<std::string, std::string>> names;
  std::set<std::string> pages;
  for (const SweepPlan &plan : plans) {
    const SweepOptions &options = optionsOf(plan);
    if (options.file)
      inputs.add(*options.file);
    for (const std::vector<SweepPlan::Point> &line : plan.points)
      for (const auto &[own, key] : line)
        inputs.add(own.model, own.loading, own.comparing.arms);
    if (!names.emplace(pageOf(plan), plan.result.name).second)
      return makeError("two sweeps are named '{0}'; give each a --name",
                       plan.result.name);
    RB_TRY(createFolder(options.folder));
    if (pages.insert(pageOf(plan)).second)
      outputs.push_back(options.folder + "/results.html");
    std::string stem = options.folder + "/" + plan.result.name;
    outputs.push_back(stem + ".csv");
    if (options.plots) {
      outputs.push_back(stem + ".png");
      RB_TRY(renderPng(plan.result).takeError());
    }
  }
  return inputs.checkOutputs(outputs);
}

void Sweeper::measure(SweepPlan &plan, size_t line, size_t x) {
  const SweepOptions &options = plan.points[line][x].options;
  auto sharers =
      llvm::filter_to_vector(llvm::seq(plan.points.size()), [&](size_t other) {
        return plan.points[other][x].key == plan.points[line][x].key;
      });
  auto arms = llvm::filter_to_vector(bothArms, [&](Arm arm) {
    return llvm::any_of(sharers, [&](size_t other) {
      return plan.points[other][x].options.arm == arm;
    });
  });

  Expected<Workload> workload = load(options.model, options.loading, console);
  Expected<Report> report =
      workload ? measureSweepPoint(*workload, options.comparing, options.metric,
                                   arms, console)
               : workload.takeError();
  std::string problem = printableLines(toString(report.takeError()));
  if (isCutShort())
    return;
  for (size_t other : sharers)
    plan.result.lines[other].points[x] =
        problem.empty() ? readSweepPoint(*report, options.metric,
                                         plan.points[other][x].options.arm)
                        : SweepPoint{.failure = problem};
  if (!problem.empty())
    return;
  code = combine(code, ExitCode(report->summary.exitCode));
  if (std::string &known = plan.result.device;
      report->device && !StringRef(known).contains(report->device->name))
    known += (known.empty() ? "" : "; ") + report->device->name;
}

Error Sweeper::save(SweepPlan &plan) const {
  const SweepOptions &options = optionsOf(plan);
  std::string stem = options.folder + "/" + plan.result.name;
  RB_TRY(writeFile(stem + ".csv", renderCsv(plan.result)));
  if (options.plots) {
    RB_TRY_ASSIGN(plan.result.png, renderPng(plan.result));
    RB_TRY(writeFile(stem + ".png", plan.result.png));
  }
  std::vector<SweepResult> neighbours;
  for (const SweepPlan &other : plans)
    if (pageOf(other) == pageOf(plan))
      neighbours.push_back(other.result);
  return writeFile(options.folder + "/results.html", renderHtml(neighbours));
}

Expected<ExitCode> Sweeper::run() {
  RB_TRY(prepare());
  for (SweepPlan &plan : plans) {
    bool hasValue = false;
    for (size_t x = 0; x < plan.result.xValues.size() && !isCutShort(); ++x) {
      for (auto [index, line] : llvm::enumerate(plan.result.lines)) {
        if (!line.points[x].value && !line.points[x].failure)
          measure(plan, index, x);
        if (isCutShort() && !line.points[x].value)
          break;
        hasValue |= line.points[x].value.has_value();
        // Saving after each point means that an interrupt loses none. Until one
        // has worked, an earlier run's files are worth more.
        if (hasValue)
          RB_TRY(save(plan));
      }
    }
    RB_TRY(console.print((&plan == plans.data() ? "" : "\n") +
                         renderTerminal(plan.result, console.style())));
    if (Error cause = checkNotCutShort())
      return combine(code, console.fail(std::move(cause)));
    if (!hasValue && code == ExitCode::Success)
      code = console.fail(makeError(
          "no point of '{0}' could be measured: {1}", plan.result.name,
          plan.result.lines.front().points.front().failure.value_or("")));
  }
  return code;
}

/// Each line's arguments follow those of the command line.
static Expected<std::vector<SweepPlan>>
readSweeps(StringRef path, ArrayRef<std::string> common,
           const LoadOptions &defaults) {
  RB_TRY_ASSIGN(std::string text, readText(path));
  std::vector<SweepPlan> plans;
  SmallVector<StringRef> lines;
  for (StringRef line : llvm::split(text, '\n')) {
    line.consume_back("\r");
    line.split(lines, '\r');
  }
  for (auto [index, line] : llvm::enumerate(lines)) {
    if (line.trim().empty() || line.trim().starts_with("#"))
      continue;
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    std::vector<std::string> arguments = common;
    llvm::append_range(arguments, words);
    RB_TRY(withContext(
        path + ":" + Twine(index + 1),
        SweepPlan::parse(arguments, defaults).moveInto(plans.emplace_back())));
  }
  if (plans.empty())
    return makeError("'{0}' holds no sweep", path);
  return plans;
}

Expected<ExitCode> bench::sweepCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(sweepUsage.str(),
                   "rewrite-bench sweep matmul --x m,n,k=256,512,1024 --lines "
                   "arm=baseline,candidate --metric gflops");
  SweepOptions options{console.defaults()};
  options.declare(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 0, 1));
  if (!names)
    return ExitCode::Success;
  std::vector<SweepPlan> plans;
  if (options.file) {
    RB_TRY_ASSIGN(plans,
                  readSweeps(*options.file, arguments, console.defaults()));
  } else {
    RB_TRY_ASSIGN(plans.emplace_back(),
                  SweepPlan::parse(arguments, console.defaults()));
  }
  return Sweeper(std::move(plans), console).run();
}
