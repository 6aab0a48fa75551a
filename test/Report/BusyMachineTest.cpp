#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Report/ReportDiff.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Makes reports on a machine that is twice as slow half of the time.
class BusyMachine {
public:
  explicit BusyMachine(uint64_t seed) : engine(seed) {}

  static constexpr int kernels = 4;
  static double baselineOf(int kernel) { return 3e5 * (1 + kernel); }
  static double ratioOf(int kernel) { return 1.5 + 0.1 * kernel; }

  Report measure(int workers) {
    Report report{.models = std::vector{ModelSummary{.name = "model"}},
                  .timer = TimerRecord()};
    for (int index = 0; index < kernels; ++index) {
      std::string name = std::to_string(index);
      KernelResult &kernel = report.kernels.emplace_back(
          KernelResult{name, name, index, 2, {name + "a", name + "b"}});
      kernel.uses = {{{"model", 1 + index % 2}}};
      kernel.samples = sample(index, workers, 4);
      kernel.metrics = {
          {{.metric = {"other", "ns"}, .samples = sample(index, workers, 4)}}};
      kernel.run.emplace();
      Samples launches = sample(index, 1, 50);
      for (Arm arm : bothArms)
        kernel.arms[arm].run = ArmRun{{50, launches[arm].front()}};
    }
    analyze(report);
    return report;
  }

private:
  Samples sample(int kernel, int workers, int pairs) {
    Samples samples;
    for (int worker = 0; worker < workers; ++worker) {
      double bias = std::exp(0.01 * normal(engine));
      for (Arm arm : bothArms)
        samples[arm].emplace_back();
      for (int pair = 0; pair < pairs; ++pair) {
        for (Arm arm : bothArms) {
          isBusy ^= engine() % 12 == 0;
          samples[arm].back().push_back(
              baselineOf(kernel) * (isBusy ? 2 : 1) *
              std::exp(0.01 * normal(engine)) *
              (arm == Arm::Candidate ? ratioOf(kernel) * bias : 1));
        }
      }
    }
    return samples;
  }

  std::mt19937_64 engine;
  std::normal_distribution<double> normal;
  bool isBusy = false;
};
} // namespace

static void expectAgreement(std::optional<double> from,
                            std::optional<double> to, const Change &change) {
  ASSERT_TRUE(from && to && change.ratio);
  EXPECT_NEAR(*to / *from, *change.ratio, 1e-9);
  EXPECT_LE(change.ratioCi->low, *change.ratio);
  EXPECT_GE(change.ratioCi->high, *change.ratio);
}

static void expectAgreement(const auto &subject) {
  for (const Measurement &measurement : measurementsOf(subject))
    if (measurement.change.ratio)
      expectAgreement(measurement.values.baseline, measurement.values.candidate,
                      measurement.change);
}

TEST(BusyMachine, TheTimesAndTheChangeAgree) {
  for (int seed = 0; seed < 10; ++seed) {
    BusyMachine machine(seed);
    Report report = machine.measure(5 + seed % 5);
    double product = 1;
    for (const KernelResult &kernel : report.kernels) {
      expectAgreement(kernel);
      expectAgreement(kernel.arms.baseline.runNs, kernel.arms.candidate.runNs,
                      kernel.run->change);
      product *= *kernel.change.ratio;
    }
    const Summary &summary = report.summary;
    expectAgreement(summary);
    expectAgreement(summary.totals.baseline.lowerNs,
                    summary.totals.candidate.lowerNs, summary.change);
    expectAgreement(summary.totals.baseline.runNs,
                    summary.totals.candidate.runNs, summary.run->change);
    expectAgreement(report.models->front());
    EXPECT_NEAR(std::pow(*summary.geomean.ratio, BusyMachine::kernels), product,
                1e-9);

    Diff diff =
        must(diffReports({"old", report}, {"new", machine.measure(7)}, {}));
    for (Arm arm : bothArms) {
      double before = 0, now = 0;
      for (const KernelDiff &kernel : diff.kernels) {
        const ArmDiff &own = kernel.arms[arm];
        expectAgreement(own.oldNs, own.newNs, own.change);
        before += *own.oldNs;
        now += *own.newNs;
      }
      expectAgreement(before, now, diff.total[arm]);
    }
  }
}

TEST(BusyMachine, TheIntervalsOfTotalsCoverTheTruth) {
  double baseline = 0, candidate = 0, geomean = 1;
  for (int kernel = 0; kernel < BusyMachine::kernels; ++kernel) {
    baseline += BusyMachine::baselineOf(kernel);
    candidate += BusyMachine::baselineOf(kernel) * BusyMachine::ratioOf(kernel);
    geomean *=
        std::pow(BusyMachine::ratioOf(kernel), 1. / BusyMachine::kernels);
  }
  auto covers = [](const Change &change, double truth) {
    return change.ratioCi->low <= truth && truth <= change.ratioCi->high ? 1
                                                                         : 0;
  };
  constexpr int trials = 300;
  int totals = 0, geomeans = 0;
  for (int seed = 0; seed < trials; ++seed) {
    Summary summary = BusyMachine(seed).measure(5 + seed % 5).summary;
    totals += covers(summary.change, candidate / baseline);
    geomeans += covers(summary.geomean, geomean);
  }
  EXPECT_GE(totals, trials * 93 / 100);
  EXPECT_GE(geomeans, trials * 93 / 100);
}

/// Each kernel is 50% slower, and has another of five workers disturbed.
static Report disturbedReport() {
  Report report{
      .gates = {.maxSlowdownPercent = 5, .maxTotalSlowdownPercent = 5}};
  for (int index = 0; index < 5; ++index) {
    KernelResult &kernel = report.kernels.emplace_back(
        KernelResult{std::to_string(index), "", index, 1, {"layer"}});
    Samples &samples = kernel.samples.emplace();
    for (int worker = 0; worker < 5; ++worker) {
      samples.baseline.push_back({100});
      samples.candidate.push_back(
          {worker == index ? 1000. * (1 + index) : 148. + worker});
    }
  }
  return report;
}

TEST(BusyMachine, DisturbedWorkersHideNoSlowdownFromTheGates) {
  Report report = disturbedReport();
  analyze(report);
  EXPECT_EQ(report.summary.verdicts.at("slower"), 5);
  EXPECT_EQ(report.summary.change.verdict, Verdict::Slower);
  EXPECT_NEAR(*report.summary.change.ratio, 1.5, 0.01);
  EXPECT_EQ(report.summary.geomean.verdict, Verdict::Slower);
  EXPECT_EQ(llvm::count_if(report.summary.gates,
                           [](const GateFinding &finding) {
                             return finding.status == GateStatus::Exceeded;
                           }),
            6);
}

TEST(BusyMachine, AnOldReportKeepsItsTotalAndShowsHiddenSlowdowns) {
  Report report = disturbedReport();
  report.method.reset();
  analyze(report);
  EXPECT_EQ(report.summary.verdicts.at("slower"), 5);
  EXPECT_GT(*report.summary.change.ratio, 2);
}

TEST(BusyMachine, EachWorkersTimesForLntHaveItsRatio) {
  // The arms' own medians are 300 and 660.
  Samples samples{{{{300, 300, 600}}, {{330, 660, 660}}}};
  EXPECT_NEAR(pairedWorkerTimes(samples, Arm::Candidate).front() /
                  pairedWorkerTimes(samples, Arm::Baseline).front(),
              1.1, 1e-9);
}

TEST(BusyMachine, OneSlowLaunchDecidesNothingBetweenMeans) {
  Report report{.timer = TimerRecord(), .nodes = std::vector<NodeResult>()};
  KernelResult &kernel = report.kernels.emplace_back(
      KernelResult{.count = 1, .run = RunComparison()});
  for (Arm arm : bothArms)
    kernel.arms[arm].run = ArmRun{{20, std::vector<double>(20, 100)}};
  kernel.arms.candidate.run->timing.samplesNs.front() = 2100;
  analyze(report);
  const Change &change = report.summary.run->change;
  EXPECT_EQ(report.summary.totals.candidate.runNs, 200);
  expectAgreement(100, 200, change);
  EXPECT_EQ(change.verdict, Verdict::Unclear);
  EXPECT_LE(change.ratioCi->low, 1);
}
