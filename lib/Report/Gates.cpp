#include "Gates.h"

#include "Moves.h"
#include "Readings.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Metrics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral requireCheck = "require-check",
                               requireSameIr = "require-same-ir";

static std::string identify(const KernelResult &kernel) {
  return formatStr("{0} ({1})", kernel.name, firstLayer(kernel));
}

/// A gate on rewrites must not pass for want of anything to hold it against.
static GateFinding refuseRewrites(StringRef gate) {
  return {gate.str(), std::nullopt, GateStatus::Exceeded,
          "the rewrites of an *-opt program cannot be counted"};
}

bool bench::isPartial(const Summary &summary) {
  return summary.interrupted == true || summary.error;
}

void GateKeeper::checkFinished(const Report &report) {
  if (report.summary.interrupted != true)
    return;
  // The field "max_slowdown_percent" is the gate "max-slowdown".
  Gates::fields(gates, [&](StringRef field, const auto &member) {
    json::Value limit = encodeMember(member);
    if (limit == nullptr || limit == false)
      return;
    field.consume_back("_percent");
    findings.push_back({llvm::join(llvm::split(field, '_'), "-"), std::nullopt,
                        GateStatus::Unclear, "an interrupted run cannot pass"});
  });
}

void GateKeeper::checkExact(const Report &report) {
  bool countsRewrites = !report.options.opts;
  if (gates.maxRewrites && !countsRewrites)
    findings.push_back(refuseRewrites("max-rewrites"));
  for (const KernelResult &kernel : report.kernels) {
    auto exceed = [&](StringRef gate, const std::string &what) {
      findings.push_back({gate.str(), kernel.name, GateStatus::Exceeded,
                          identify(kernel) + ": " + what});
    };
    const ArmResult &candidate = kernel.arms.candidate;
    if (gates.maxOps && candidate.ops > gates.maxOps)
      exceed("max-ops", formatStr("{0}, over the budget of {1}",
                                  plural(*candidate.ops, "op"), *gates.maxOps));
    if (gates.maxRewrites && candidate.rewrites > gates.maxRewrites)
      exceed("max-rewrites", formatStr("{0}, over the budget of {1}",
                                       plural(*candidate.rewrites, "rewrite"),
                                       *gates.maxRewrites));
    if (gates.maxRewrites && countsRewrites && candidate.ops &&
        !candidate.rewrites)
      findings.push_back(
          {"max-rewrites", kernel.name, GateStatus::Unclear,
           identify(kernel) + ": too large to count its rewrites"});
    bool isUnreached = report.summary.interrupted == true &&
                       kernel.check.reason == report.summary.error;
    if (gates.requireCheck && !isUnreached &&
        llvm::is_contained({CheckStatus::Skipped, CheckStatus::Inconclusive},
                           kernel.check.status))
      exceed(requireCheck,
             formatStr("the check was {0}", nameOf(kernel.check.status)));
  }
  // The model's check is skipped only by request, or after a kernel's problem.
  if (gates.requireCheck &&
      report.summary.modelCheck.status == CheckStatus::Inconclusive)
    findings.push_back({requireCheck.str(), std::nullopt, GateStatus::Exceeded,
                        "the model's check was inconclusive"});
}

void GateKeeper::failSameIr(const KernelResult &kernel, const Twine &why) {
  findings.push_back({requireSameIr.str(), kernel.name, GateStatus::Exceeded,
                      (identify(kernel) + ": " + why).str()});
}

void GateKeeper::checkSameIr(const Report &report) {
  if (gates.requireSameIr != true)
    return;
  for (const KernelResult &kernel : report.kernels) {
    if (hasMovedIr(kernel))
      failSameIr(kernel, "the arms give different IR");
    else if (kernel.error || !kernel.arms.candidate.ir)
      failSameIr(kernel, "a pipeline failed");
    else if (kernel.instability)
      failSameIr(kernel, "an arm's IR differs from run to run");
  }
}

/// Exceeded if all of `interval` is over the limit, and unclear if a part is.
static std::optional<GateStatus>
holdAgainst(Interval interval, std::optional<double> limitPercent) {
  if (!limitPercent || interval.high <= 1 + *limitPercent / 100)
    return std::nullopt;
  return interval.low > 1 + *limitPercent / 100 ? GateStatus::Exceeded
                                                : GateStatus::Unclear;
}

/// The change is worded as in the tables, for which `baselineNs` is needed.
static std::optional<GateFinding>
checkTime(StringRef gate, std::optional<double> limitPercent,
          const Twine &subject, const Estimate &ratio, size_t comparisons,
          std::optional<double> baselineNs) {
  Interval interval = ratio.interval(comparisons);
  std::optional<GateStatus> status = holdAgainst(interval, limitPercent);
  if (!status)
    return std::nullopt;
  Change change{.ratio = ratio.value(), .verdict = Verdict::Slower};
  auto limit = llvm::format("%g%%", *limitPercent);
  return GateFinding{
      gate.str(), std::nullopt, *status,
      status == GateStatus::Exceeded
          ? formatStr("{0}, and the limit is {1}",
                      stateChange(subject.str(), change, baselineNs), limit)
          : formatStr(
                "{0} is at {1}, and its interval {2} spans the limit of {3}",
                subject.str(), formatChange(change.ratio, baselineNs),
                formatChangeInterval(interval), limit)};
}

void GateKeeper::checkKernelTime(const KernelResult &kernel, StringRef subject,
                                 const Estimate &ratio, size_t comparisons,
                                 std::optional<double> baselineNs) {
  if (auto finding = checkTime("max-slowdown", gates.maxSlowdownPercent,
                               identify(kernel) + ": " + subject, ratio,
                               comparisons, baselineNs)) {
    finding->kernel = kernel.name;
    findings.push_back(*finding);
  }
}

void GateKeeper::checkTotalTime(StringRef subject, const Estimate &ratio,
                                std::optional<double> baselineNs) {
  if (auto finding =
          checkTime("max-total-slowdown", gates.maxTotalSlowdownPercent,
                    "in total, " + subject, ratio, 1, baselineNs))
    findings.push_back(*finding);
}

static std::optional<GateFinding> checkMetric(const Measurement &measurement,
                                              double limitPercent,
                                              size_t comparisons) {
  constexpr const char *gate = "max-growth";
  const auto &[baseline, candidate] = measurement.values;
  std::string subject =
      formatStr("the candidate's '{0}'", measurement.metric.name);
  if (measurement.samples) {
    Estimate ratio(workerRatios(*measurement.samples));
    if (measurement.metric.unit == "ns")
      return checkTime(gate, limitPercent, subject, ratio, comparisons,
                       baseline);
    Interval interval = ratio.interval(comparisons);
    std::optional<GateStatus> status = holdAgainst(interval, limitPercent);
    if (!status)
      return std::nullopt;
    return GateFinding{
        gate, std::nullopt, *status,
        formatStr("{0} is {1:P1} higher ({2:P1} to {3:P1}), and the limit is "
                  "{4}",
                  subject, ratio.value() - 1, interval.low - 1,
                  interval.high - 1, llvm::format("%g%%", limitPercent))};
  }
  if (!measurement.metric.isExact || !baseline || !candidate)
    return GateFinding{gate, std::nullopt, GateStatus::Unclear,
                       subject + " was not measured against the baseline's"};
  if ((*candidate - *baseline) * 100 <= *baseline * limitPercent)
    return std::nullopt;
  return GateFinding{
      gate, std::nullopt, GateStatus::Exceeded,
      formatStr("{0} is {1} against {2}, and the limit is {3} more", subject,
                csvNumber(candidate), csvNumber(baseline),
                llvm::format("%g%%", limitPercent))};
}

std::optional<double> GateKeeper::limitOn(const Metric &metric) const {
  if (!gates.maxGrowthPercent || !gates.maxGrowthPercent->contains(metric.name))
    return std::nullopt;
  return gates.maxGrowthPercent->at(metric.name);
}

void GateKeeper::checkReading(const MeterMetric &metric,
                              const KernelResult &kernel, Arm arm,
                              PerArm<std::optional<int64_t>> values,
                              PerArm<const std::optional<Ledger> *> ledgers) {
  std::optional<double> limit = limitOn(metric.metric);
  const auto &[before, now] = values;
  if (!limit || (before && now &&
                 double(*now - *before) * 100 <= double(*before) * *limit))
    return;
  GateFinding finding{metric.gate.str(), kernel.name, GateStatus::Exceeded,
                      formatStr("{0}: the {1}'s {2} ", identify(kernel),
                                nameOf(arm), metric.title)};
  if (!before || !now) {
    finding.status = GateStatus::Unclear;
    finding.message += "have nothing to be compared with";
    return findings.push_back(std::move(finding));
  }
  finding.message += formatStr(
      "grew {0}, and the limit is {1}",
      *before == 0 ? "from 0"
                   : formatStr("by {0} ({1})",
                               StringRef(formatGrowth(before, now)).ltrim('+'),
                               formatBoth(before, now)),
      llvm::format("%g%%", *limit));
  RowGrowth growth;
  if (&metric.metric == &instructionsMetric)
    growth.add(*ledgers.baseline, *ledgers.candidate);
  if (std::vector<GrownRow> rows = growth.findLargest(); !rows.empty())
    finding.message += ": " + describeGrowth(rows.front());
  findings.push_back(std::move(finding));
}

void GateKeeper::checkGrowth(const Report &report) {
  if (!gates.maxGrowthPercent)
    return;
  std::map<std::string, double> limits = *gates.maxGrowthPercent;
  if (report.options.opts && limits.erase(rewritesMetric.name))
    findings.push_back(refuseRewrites("max-growth"));
  for (const MeterMetric &each : meterMetrics()) {
    // Otherwise the name may be that of a user's metric.
    if (!(report.summary.totals.candidate.*each.ofTotals))
      continue;
    limits.erase(each.metric.name);
    for (const KernelResult &kernel : report.kernels)
      if (!kernel.error)
        checkReading(each, kernel, Arm::Candidate,
                     {kernel.arms.baseline.*each.ofKernel,
                      kernel.arms.candidate.*each.ofKernel},
                     {&kernel.baselineLedger, &kernel.ledger});
  }
  for (const KernelResult &kernel : report.kernels) {
    for (const Measurement &measurement : measurementsOf(kernel)) {
      auto limit = limits.find(measurement.metric.name);
      if (kernel.error || limit == limits.end())
        continue;
      if (auto finding =
              checkMetric(measurement, limit->second, report.kernels.size()))
        findings.push_back({finding->gate, kernel.name, finding->status,
                            identify(kernel) + ": " + finding->message});
    }
  }
}

ExitCode bench::exitCodeOf(const GateFinding &finding) {
  if (finding.status == GateStatus::Unclear)
    return ExitCode::Success;
  return finding.gate == requireCheck || finding.gate == requireSameIr
             ? ExitCode::Mismatch
             : ExitCode::OverBudget;
}
