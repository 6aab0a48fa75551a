//===- Dashboards.cpp -----------------------------------------------------===//
//
// The formats of tools that chart results over commits.
//
//===----------------------------------------------------------------------===//

#include "Gates.h"
#include "Readings.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

/// The names of the report's models, less their folders.
static std::string shortModelName(const Report &report) {
  auto shorten = [](StringRef name) { return llvm::sys::path::filename(name); };
  if (!report.models && !report.suite)
    return shorten(report.model).str();
  return llvm::join(
      llvm::map_to_vector(llvm::split(report.model, " + "), shorten), "+");
}

/// A series is named by the model, and then by a kernel, "total" or "geomean".
/// Nothing in that changes from one commit to the next.
static std::string seriesName(const Report &report, const Twine &rest) {
  return (shortModelName(report) + "/" + rest).str();
}

namespace {
struct Point {
  std::string series;
  Metric metric;
  double value;
  std::optional<Interval> interval;
};
} // namespace

/// Every figure that was measured, by name.
static std::vector<Point> collectPoints(const Report &report) {
  const Metric ratio{"ratio", "x"};
  std::vector<Point> points;
  auto add = [&](const Twine &name, const Metric &metric,
                 std::optional<double> value,
                 std::optional<Interval> interval) {
    if (value)
      points.push_back({seriesName(report, name), metric, *value, interval});
  };
  auto addSubject = [&](StringRef name, const auto &subject) {
    add(name, ratio, subject.change.ratio, subject.change.ratioCi);
    for (const Measurement &measurement : measurementsOf(subject))
      for (Arm arm : bothArms)
        // The default baseline makes no rewrites, which is no series.
        if (arm == Arm::Candidate ||
            measurement.metric.name != rewritesMetric.name)
          add(name + "/" + nameOf(arm), measurement.metric,
              measurement.values[arm], measurement.intervals[arm]);
  };
  for (const KernelResult &kernel : report.kernels)
    addSubject(kernel.name, kernel);
  if (report.growth)
    for (const GrowthFit &fit : *report.growth)
      add(fit.kernel + "/" + fit.pass + (fit.rule ? "/" + *fit.rule : ""),
          {"exponent", "exponent"}, fit.exponent, fit.exponentCi);
  // A sum over some of the kernels would chart as a sudden gain.
  if (!report.shard && !isPartial(report.summary) &&
      report.summary.verdicts.at("failed") == 0) {
    addSubject("total", report.summary);
    ArrayRef<ModelSummary> models =
        report.models ? ArrayRef(*report.models) : ArrayRef<ModelSummary>();
    // Files in different folders may have one name.
    llvm::StringMap<int> namesakes;
    for (const ModelSummary &model : models)
      ++namesakes[llvm::sys::path::filename(model.name)];
    for (const ModelSummary &model : models) {
      StringRef file = llvm::sys::path::filename(model.name);
      addSubject(namesakes[file] == 1 ? file : model.name, model);
    }
    add("geomean", ratio, report.summary.geomean.ratio,
        report.summary.geomean.ratioCi);
  }
  llvm::sort(points, [](const Point &a, const Point &b) {
    return std::tie(a.series, a.metric.name) <
           std::tie(b.series, b.metric.name);
  });
  return points;
}

/// Bencher's own "latency" is in nanoseconds.
static std::string bencherSlug(const Metric &metric) {
  if (metric.name == loweringTimeMetric.name)
    return "latency";
  if (metric.name == peakBytesMetric.name)
    return "peak-bytes";
  return metric.name == runTimeMetric.name ? "run-time" : metric.name;
}

static std::string indented(json::Value value) {
  return formatStr("{0:1}\n", value);
}

std::string bench::renderGithubActionBenchmark(const Report &report) {
  json::Array entries;
  for (const Point &point : collectPoints(report)) {
    json::Object entry{{"name", point.series + "/" + point.metric.name},
                       {"unit", point.metric.unit},
                       {"value", point.value}};
    if (point.interval)
      entry["range"] = formatStr(
          "+/- {0}",
          llvm::format("%.4g",
                       (point.interval->high - point.interval->low) / 2));
    entries.push_back(std::move(entry));
  }
  return indented(std::move(entries));
}

std::string bench::renderBencher(const Report &report) {
  json::Object benchmarks;
  for (const Point &point : collectPoints(report)) {
    json::Object metric{{"value", point.value}};
    if (point.interval) {
      metric["lower_value"] = point.interval->low;
      metric["upper_value"] = point.interval->high;
    }
    json::Value &measures =
        benchmarks.try_emplace(point.series, json::Object()).first->second;
    (*measures.getAsObject())[bencherSlug(point.metric)] = std::move(metric);
  }
  return indented(std::move(benchmarks));
}

/// LNT keeps one run for each machine and revision, and compares it with that
/// machine's run before. So, as is usual there, the name also says what ran.
static std::string lntMachineName(const Report &report) {
  const RunOptions &options = report.options;
  std::string name = report.host.name + "__" + shortModelName(report);
  if (options.batch)
    name += formatStr("__batch={0}", *options.batch);
  if (options.dimensions)
    for (const auto &[dimension, extent] : *options.dimensions)
      name += formatStr("__{0}={1}", dimension, extent);
  if (options.precision.value_or(Precision::F32) != Precision::F32)
    name += "__" + nameOf(*options.precision).str();
  if (report.shard)
    name += formatStr("__shard={0}", report.shard->index);
  // Its database has room for 256 characters.
  constexpr size_t longest = 256, kept = 200;
  if (name.size() <= longest)
    return name;
  return printable(StringRef(name).take_front(kept)) + hashContents(name);
}

/// LNT sorts revisions by the numbers in them. That suits "r1234" and "v1.2.3",
/// but not a branch's name or a hash, which may be all digits by chance.
static bool sortsByItsNumbers(StringRef commit) {
  constexpr size_t shortestHash = 7;
  size_t digit = commit.find_if(llvm::isDigit);
  if (digit == StringRef::npos)
    return false;
  size_t start = digit;
  while (start > 0 && llvm::isAlpha(commit[start - 1]))
    --start;
  StringRef word = commit.drop_front(start).take_while(llvm::isAlnum);
  return llvm::all_of(word, llvm::isDigit)
             ? word.size() < shortestHash
             : !llvm::all_of(word, llvm::isHexDigit);
}

static json::Object describeLntRun(const Report &report) {
  std::string stamp = report.timestamp;
  llvm::replace(stamp, 'T', ' ');
  std::tm fields{};
  strptime(stamp.c_str(), "%F %T%z", &fields);
  std::time_t offset = fields.tm_gmtoff, start = timegm(&fields) - offset;
  // LNT wants no time zone.
  auto timeAfter = [&](double seconds) {
    return formatStr("{0:%Y-%m-%dT%H:%M:%S}",
                     llvm::sys::toUtcTime(start + std::lround(seconds)));
  };
  std::string commit = report.commit.value_or(""), revision = commit;
  if (report.order)
    revision = std::to_string(*report.order);
  else if (!sortsByItsNumbers(commit))
    revision = formatStr("{0:%Y%m%d%H%M%S}{1}{2}", llvm::sys::toUtcTime(start),
                         commit.empty() ? "" : "-", commit);
  json::Object run{{"start_time", timeAfter(0)},
                   {"end_time", timeAfter(report.summary.seconds.total)},
                   {"llvm_project_revision", revision}};
  if (report.commit)
    run["commit"] = commit;
  if (report.label)
    run["label"] = *report.label;
  return run;
}

std::string bench::renderLnt(const Report &report) {
  json::Array tests;
  for (const KernelResult &kernel : report.kernels) {
    for (Arm arm : bothArms) {
      json::Object test{
          {"name", seriesName(report, kernel.name + "/" + nameOf(arm))},
          {"compile_status", kernel.error ? 1 : 0}};
      if (kernel.check.status == CheckStatus::Match ||
          kernel.check.status == CheckStatus::Mismatch)
        test["execution_status"] =
            kernel.check.status == CheckStatus::Match ? 0 : 1;
      if (kernel.samples)
        test["compile_time"] = json::Array(
            llvm::map_range(pairedWorkerTimes(*kernel.samples, arm),
                            [](double time) { return time * 1e-9; }));
      if (std::optional<double> time = kernel.arms[arm].runNs)
        test["execution_time"] = *time * 1e-9;
      if (std::optional<int64_t> bytes = kernel.arms[arm].peakBytes)
        test["mem_bytes"] = *bytes;
      tests.push_back(std::move(test));
      // LNT refuses a field that its schema lacks, and it has none for these.
      if (std::optional<int64_t> count = kernel.arms[arm].instructions)
        tests.push_back(json::Object{
            {"name", seriesName(report, kernel.name + "/" + nameOf(arm) +
                                            "/instructions")},
            {"compile_time", double(*count)}});
    }
  }
  return indented(
      json::Object{{"format_version", "2"},
                   {"machine", json::Object{{"name", lntMachineName(report)},
                                            {"hardware", report.host.cpu}}},
                   {"run", describeLntRun(report)},
                   {"tests", std::move(tests)}});
}

/// Nests a slice for each pass, and within those for each rule, in a kernel's.
/// They show shares of its time, not the order of events.
static void addLedgerSlices(const Ledger &ledger, int track, double start,
                            double duration, json::Array &events) {
  llvm::MapVector<StringRef, SmallVector<const LedgerRow *>> passes;
  double total = 0;
  for (const LedgerRow &row : ledger.rows) {
    total += row.totalNs();
    if (row.totalNs() > 0)
      passes[row.pass].push_back(&row);
  }
  auto lengthOf = [&](const LedgerRow *row) {
    return std::floor(row->totalNs() / total * duration * 0.99);
  };
  auto add = [&](StringRef category, StringRef name, double from, double length,
                 json::Object args) {
    events.push_back(json::Object{{"ph", "X"},
                                  {"pid", 1},
                                  {"tid", track},
                                  {"name", name.str()},
                                  {"cat", category},
                                  {"ts", from / 1e3},
                                  {"dur", length / 1e3},
                                  {"args", std::move(args)}});
  };
  for (const auto &[pass, rows] : passes) {
    add("pass", pass, start, llvm::sum_of(llvm::map_range(rows, lengthOf)), {});
    for (const LedgerRow *row : rows) {
      json::Object args{{"attempts", row->attempts}, {"hits", row->hits}};
      if (row->instructions)
        args["instructions"] = *row->instructions;
      if (row->rule)
        add("rule", *row->rule, start, std::max(lengthOf(row) - 1, 0.0),
            std::move(args));
      start += lengthOf(row);
    }
    ++start;
  }
}

// Each arm is a track, on which the kernels' median lowerings lie end to end.
std::string bench::renderTrace(const Report &report) {
  json::Array events{
      json::Object{{"ph", "M"},
                   {"pid", 1},
                   {"tid", 0},
                   {"name", "process_name"},
                   {"args", json::Object{{"name", report.model}}}}};
  for (Arm arm : bothArms) {
    int track = int(arm) + 1;
    events.push_back(json::Object{
        {"ph", "M"},
        {"pid", 1},
        {"tid", track},
        {"name", "thread_name"},
        {"args", json::Object{{"name", formatStr("{0}: {1}", nameOf(arm),
                                                 report.pipelines[arm])}}}});
    // Whole nanoseconds, so that rounding cannot make neighbours overlap.
    double start = 0;
    for (const KernelResult &kernel : report.kernels) {
      const ArmResult &result = kernel.arms[arm];
      bool hasLedger = arm == Arm::Candidate && kernel.ledger &&
                       kernel.ledger->unprofiledNs > 0;
      if (!result.lowerNs && !hasLedger && !result.instructions &&
          !result.peakBytes)
        continue;
      double duration = std::round(
          result.lowerNs.value_or(hasLedger ? kernel.ledger->unprofiledNs : 0));
      json::Object args{{"layers", kernel.layers},
                        {"count", kernel.count},
                        {"ops", result.ops}};
      for (const MeterMetric &each : meterMetrics())
        if (result.*each.ofKernel)
          args[each.metric.name] = result.*each.ofKernel;
      events.push_back(json::Object{{"ph", "X"},
                                    {"pid", 1},
                                    {"tid", track},
                                    {"name", kernel.name},
                                    {"cat", "lowering"},
                                    {"ts", start / 1e3},
                                    {"dur", duration / 1e3},
                                    {"args", std::move(args)}});
      if (hasLedger)
        addLedgerSlices(*kernel.ledger, track, start, duration, events);
      start += duration + 2;
    }
  }
  return indented(json::Object{{"traceEvents", std::move(events)},
                               {"displayTimeUnit", "ns"}});
}
