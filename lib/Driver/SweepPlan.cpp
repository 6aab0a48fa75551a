#include "SweepPlan.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

void SweepOptions::declare(CommandLine &line) {
  line.section("Sweep (a parameter is model, a dimension, or any option that "
               "takes a value)");
  line.text("x", "P[,P...]=V,V...",
            "the parameters along the axis, and their values", x);
  line.text("lines", "P=V,V...", "a line for each value of this parameter",
            lines);
  line.text("labels", "TEXT,TEXT...", "the lines' names (their values)",
            labels);
  line.list("set", "P=V", "fix another parameter", settings);
  line.choice("metric", "what to measure, over the whole model (run)",
              {"lowering", "run", "gflops", "gbps"}, [this](StringRef given) {
                metric = parseEnum<SweepQuantity>(given).value_or(metric);
              });
  declareArm(line, "whose lowering or kernels to measure (candidate)", arm);
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            loading.kernelGlobs);
  line.number("sampling-time", "SECONDS",
              "time to spend on each point's lowering (2)",
              comparing.samplingSeconds, Sign::Positive);
  line.flag("no-verify", "check no kernel", comparing.verify,
            /*whenGiven=*/false);
  line.text("file", "FILE",
            "several sweeps, with the arguments of one on each line", file);
  line.section("Output");
  line.text("name", "NAME", "the title, and the name of NAME.csv and NAME.png",
            name);
  line.text("ylabel", "TEXT", "the label of the y axis", yLabel);
  for (StringRef option : {"labels", "name", "ylabel"})
    line.takesFreeText(option);
  line.flag("loglog", "make both axes logarithmic", isLogLog);
  line.flag("no-plot", "write no picture", plots, /*whenGiven=*/false);
  line.text("output-dir", "DIR", "where those files and results.html go (.)",
            folder);
  declareTimer(line, comparing.launches);
  declareCommon(line, loading, comparing);
}

/// Splits at the commas outside brackets, so that a value can be a pipeline.
static std::vector<std::string> splitList(StringRef text) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (char c : text) {
    depth += int(c == '(' || c == '{') - int(c == ')' || c == '}');
    if (c == ',' && depth == 0)
      items.emplace_back();
    else
      items.back() += c;
  }
  return items;
}

using Setting = std::pair<std::string, std::string>;

static Expected<SweepPlan::Point> parsePoint(std::vector<std::string> arguments,
                                             ArrayRef<Setting> settings,
                                             const LoadOptions &defaults) {
  SweepPlan::Point point{{defaults}};
  SweepOptions &options = point.options;
  CommandLine line("Usage: rewrite-bench sweep MODEL --x P=V,V... [options]",
                   "");
  options.declare(line);
  for (const auto &[name, value] : settings) {
    if (name == "model")
      options.model = value;
    else if (line.declares(name))
      arguments.insert(arguments.end(), {"--" + name, value});
    else
      arguments.insert(arguments.end(),
                       {"--dim", formatStr("{0}={1}", name, value)});
    if (name != "arm")
      point.key += formatStr("{0}={1}\n", name, value);
  }
  RB_TRY_ASSIGN(auto models, line.parse(arguments, 0, 1));
  if (options.model.empty() && models && !models->empty())
    options.model = models->front();
  return point;
}

static Expected<std::pair<std::vector<std::string>, std::vector<std::string>>>
splitAssignment(StringRef option, StringRef text) {
  auto [names, values] = text.split('=');
  if (names.empty() || values.empty() ||
      llvm::is_contained(splitList(names), ""))
    return makeError("bad value '{0}' for --{1}: expected PARAMETER=VALUE,...",
                     text, option);
  return std::pair(splitList(names), splitList(values));
}

static Expected<SweepResult>
describeSweep(const SweepOptions &options,
              const std::vector<std::string> &labels) {
  constexpr std::array yLabels{"lowering time (us)", "run time (ms)", "GFLOP/s",
                               "GB/s"};
  SweepResult result{
      .yLabel = options.yLabel.value_or(yLabels[size_t(options.metric)]),
      .isLogLog = options.isLogLog};
  if (!options.x)
    return makeError("a sweep needs --x PARAMETER=VALUE,...");
  RB_TRY_ASSIGN(std::tie(result.xNames, result.xValues),
                splitAssignment("x", *options.x));
  StringRef stem = llvm::sys::path::stem(options.model);
  result.name = options.name.value_or(formatStr(
      "{0}-{1}", stem.empty() ? "sweep" : stem, llvm::join(result.xNames, "")));
  if (result.name.empty() || StringRef(result.name).contains('/'))
    return makeError(
        "a sweep's name is that of its files, so it cannot be '{0}'",
        result.name);
  if (options.labels && splitList(*options.labels).size() != labels.size())
    return makeError("--labels needs {0} names, one for each line",
                     labels.size());
  for (const std::string &label :
       options.labels ? splitList(*options.labels) : labels)
    result.lines.push_back(
        {label, std::vector<SweepPoint>(result.xValues.size())});
  return result;
}

static void escapeNames(SweepResult &result) {
  for (std::string *text : {&result.name, &result.yLabel})
    *text = printable(*text);
  for (std::string &text :
       llvm::concat<std::string>(result.xNames, result.xValues))
    text = printable(text);
  for (SweepResult::Line &line : result.lines)
    line.label = printable(line.label);
}

Expected<SweepPlan> SweepPlan::parse(ArrayRef<std::string> arguments,
                                     const LoadOptions &defaults) {
  RB_TRY_ASSIGN(Point base, parsePoint(arguments, {}, defaults));
  const SweepOptions &options = base.options;
  std::vector<std::string> lineNames, lineValues{nameOf(options.arm).str()};
  if (options.lines) {
    RB_TRY_ASSIGN(std::tie(lineNames, lineValues),
                  splitAssignment("lines", *options.lines));
  }
  std::vector<Setting> fixed;
  for (StringRef setting : options.settings) {
    RB_TRY(splitAssignment("set", setting).takeError());
    fixed.emplace_back(setting.split('=').first, setting.split('=').second);
  }

  SweepPlan plan;
  RB_TRY_ASSIGN(plan.result, describeSweep(options, lineValues));
  for (const std::string &name : lineNames)
    if (llvm::is_contained(plan.result.xNames, name))
      return makeError("'{0}' is in both --x and --lines", name);
  for (const std::string &lineValue : lineValues) {
    plan.points.emplace_back();
    for (const std::string &x : plan.result.xValues) {
      std::vector<Setting> settings = fixed;
      for (const std::string &name :
           llvm::concat<std::string>(lineNames, plan.result.xNames))
        settings.emplace_back(
            name, llvm::is_contained(lineNames, name) ? lineValue : x);
      RB_TRY_ASSIGN(Point point, parsePoint(arguments, settings, defaults));
      if (point.options.model.empty())
        return makeError("a sweep needs a MODEL");
      plan.points.back().push_back(std::move(point));
    }
  }
  escapeNames(plan.result);
  return plan;
}
