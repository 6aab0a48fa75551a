#include "RewriteBench/Report/Conclusion.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/TextWidth.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// A kernel that matches, and whose candidate takes `ratio` times 1 us.
static KernelResult timedKernel(const std::string &name, double ratio) {
  KernelResult kernel{name, name, 0, 1, {"layer"}};
  kernel.check.status = CheckStatus::Match;
  kernel.samples.emplace();
  for (int worker = -2; worker <= 2; ++worker) {
    kernel.samples->baseline.push_back({1000});
    kernel.samples->candidate.push_back({ratio * (1000 + worker)});
  }
  return kernel;
}

static Report runOf(std::vector<KernelResult> kernels) {
  return {.model = "m.mlir",
          .device = DeviceRecord(),
          .pipelines = {"cse", "canonicalize"},
          .kernels = std::move(kernels),
          .invocation = Invocation{"rewrite-bench", "", {"m.mlir"}}};
}

static std::string conclusionOf(Report report) {
  analyze(report);
  return *report.summary.conclusion;
}

TEST(Conclusion, OfAPassingRun) {
  EXPECT_EQ(conclusionOf(runOf({timedKernel("a", 0.8), timedKernel("b", 1)})),
            "Lowering is faster: +10.0% (2.00 us -> 1.80 us). Results agree: 2 "
            "of 2 kernels match on the CPU.\n"
            "Next, to keep it so in CI: rewrite-bench m.mlir --max-slowdown 5 "
            "--require-check");
}

TEST(Conclusion, AFasterTotalHidesNoSlowerKernel) {
  EXPECT_EQ(conclusionOf(runOf({timedKernel("a", 0.5), timedKernel("b", 1.2)})),
            "Lowering is faster: +15.0%, but 1 kernel is slower: b (-20.0%).\n"
            "Results agree: 2 of 2 kernels match on the CPU.\n"
            "Next, to see what each rule costs: rewrite-bench rules m.mlir "
            "--kernel b");
}

TEST(Conclusion, AnInterruptedRunIsOfferedAgain) {
  Report report = runOf({timedKernel("a", 1)});
  report.summary.interrupted = true;
  report.summary.schedule.distinct = 3;
  report.invocation->others = {{"--label", "-a\n'b'"}, {"--json", "a b"}};
  std::string text = conclusionOf(report);
  EXPECT_THAT(text, StartsWith("INTERRUPTED"));
  EXPECT_THAT(text, HasSubstr("only 1 of 3 kernels"));
  EXPECT_EQ(
      splitConclusion(text).command,
      R"(rewrite-bench m.mlir --label='-a'$'\x0a'''"'"'b'"'"'' --json 'a b')");
}

TEST(Conclusion, TheTableTheGateAndTheConclusionWordAChangeAlike) {
  for (auto [ratio, words] : {std::pair(1.5, "-50.0%"),
                              {3.575, "3.6× slower"},
                              {26001, "+26.0 ms"}}) {
    Report report = runOf({timedKernel("a", ratio)});
    report.gates = {.maxSlowdownPercent = 5, .maxTotalSlowdownPercent = 5};
    analyze(report);
    EXPECT_EQ(digestReport(report, 1).table.rows[0][5].text, words);
    ASSERT_EQ(report.summary.gates.size(), 2U);
    for (const GateFinding &finding : report.summary.gates)
      EXPECT_THAT(finding.message, HasSubstr(words));
    EXPECT_THAT(*report.summary.conclusion, HasSubstr(words));
  }
  EXPECT_EQ(formatChange(Change{0.05, Interval{0.04, 0.0625}}),
            "20× faster [16×, 25×]");
}

static std::string awkwardText(Chooser &choose, int64_t mostPieces) {
  constexpr std::array pieces{"a",  "kernel_", "漢字", "é",  " ",  ",",
                              "\n", "\x1b",    "\xff", "``", "|*", ": "};
  std::string text;
  for (int64_t left = choose.between(1, mostPieces); left > 0; --left)
    text += pieces[choose.between(0, pieces.size() - 1)];
  return text;
}

static KernelResult randomKernel(Chooser &choose, int64_t index) {
  KernelResult kernel =
      timedKernel(awkwardText(choose, 40) + std::to_string(index),
                  std::exp2(double(choose.between(-8, 16))));
  kernel.layers = {awkwardText(choose, 40)};
  kernel.arms.candidate.ops = choose.between(1, 9);
  kernel.check.trials = choose.between(1, 1024);
  kernel.ledger = Ledger{{{.pass = awkwardText(choose, 20),
                           .rule = awkwardText(choose, 60),
                           .attempts = 1,
                           .rewriteNs = 10}}};
  if (choose.oneIn(2))
    return kernel;
  kernel.check = {CheckStatus(choose.between(1, 3)), awkwardText(choose, 200)};
  if (kernel.check.status == CheckStatus::Mismatch)
    kernel.blame = Blame{.pass = awkwardText(choose, 20),
                         .rule = awkwardText(choose, 60),
                         .before = awkwardText(choose, 200)};
  if (kernel.check.status == CheckStatus::Skipped && choose.oneIn(2)) {
    kernel.error = awkwardText(choose, 200);
    kernel.failure = {FailureKind::Crash, Arm::Baseline,
                      awkwardText(choose, 20)};
    kernel.samples.reset();
  }
  return kernel;
}

static Report randomReport(Chooser &choose, int64_t kernels) {
  Report report = runOf({});
  for (int64_t index : llvm::seq(kernels))
    report.kernels.push_back(randomKernel(choose, index));
  report.model = awkwardText(choose, 60);
  report.device->kind = choose.oneIn(3) ? DeviceKind::Sim : DeviceKind::Cpu;
  report.device->note = awkwardText(choose, 100);
  if (choose.oneIn(3))
    report.gates = {.maxSlowdownPercent = 5, .maxOps = 5, .requireCheck = true};
  if (choose.oneIn(4))
    report.summary.error = awkwardText(choose, 100);
  if (choose.oneIn(4))
    report.summary.interrupted = true;
  if (choose.oneIn(4))
    report.shard = Shard{2, 12};
  analyze(report);
  return report;
}

TEST(Conclusion, IsShortAndClaimsNoMoreThanWasChecked) {
  for (int seed = 0; seed < 300; ++seed) {
    Chooser choose(seed);
    Report report = randomReport(choose, choose.between(0, 4));
    const Summary &summary = report.summary;
    StringRef text = *summary.conclusion;
    SCOPED_TRACE(text.str());
    ConclusionParts parts = splitConclusion(text);
    EXPECT_LE(parts.findings.size(), 2U);
    for (StringRef line : parts.findings)
      EXPECT_LE(displayWidth(line), 100U);
    EXPECT_TRUE(parts.advice.starts_with("Next"));

    int64_t matches = summary.checks.at("match"),
            mismatches = summary.checks.at("mismatch");
    EXPECT_EQ(text.contains("Results agree"),
              matches > 0 && matches == int64_t(report.kernels.size()) &&
                  !summary.error && !summary.interrupted);
    EXPECT_EQ(text.contains("WRONG RESULTS"), mismatches > 0);
    EXPECT_EQ(text.contains("NOTHING WAS CHECKED"), matches + mismatches == 0);
    EXPECT_EQ(text.contains("PIPELINE FAILED"),
              summary.verdicts.at("failed") > 0);
    EXPECT_EQ(text.contains("INTERRUPTED"), summary.interrupted == true);
    EXPECT_EQ(matches > 0 && text.contains("simulat"),
              matches > 0 && report.device->kind == DeviceKind::Sim);
    EXPECT_EQ(text.contains("shard 2 of 12"), report.shard.has_value());
  }
}

TEST(Terminal, FitsAnyWidth) {
  for (int seed = 0; seed < 40; ++seed) {
    Chooser choose(seed);
    Report report = randomReport(choose, choose.between(1, 4));
    TextStyle style(/*color=*/false, choose.between(40, 160), choose.oneIn(2));
    std::string text =
        renderTerminal(report, 10, style) + renderLedger(report, 10, style);
    for (StringRef line : llvm::split(text, '\n'))
      EXPECT_TRUE(line.starts_with("Next") || displayWidth(line) <= style.width)
          << style.width << ": " << line.str();
  }
}

TEST(Terminal, AlignsAndShortensWideCharacters) {
  Table table{
      {{"name"}, {"n", true}, {"note"}},
      {{{"漢字漢字漢字漢字"}, {"1"}, {"a long note"}}, {{"é"}, {"22"}, {""}}}};
  EXPECT_EQ(table.renderText({/*color=*/false, 15}), "name          n\n"
                                                     "漢字...漢字   1\n"
                                                     "é            22\n"
                                                     "--verbose adds:\nnote\n");
}

TEST(Markdown, FitsInACommentAndKeepsAMismatch) {
  Report report = runOf({});
  for (int index = 0; index <= 450; ++index) {
    KernelResult &kernel =
        report.kernels.emplace_back(timedKernel(formatStr("f{0}", index), 1));
    kernel.index = index;
    kernel.check = {index < 450 ? CheckStatus::Skipped : CheckStatus::Mismatch,
                    std::string(160, 'x')};
  }
  analyze(report);
  std::string text = renderMarkdown(report, 10);
  EXPECT_LE(text.size(), maxMarkdownBytes);
  EXPECT_THAT(text, HasSubstr("- **mismatch:** f450"));
  size_t listed = StringRef(text).count("- **skipped:**");
  EXPECT_GT(listed, 200U);
  EXPECT_THAT(text,
              HasSubstr(formatStr("comment: {0} 'skipped'.", 450 - listed)));

  report.kernels.resize(20);
  EXPECT_THAT(renderMarkdown(report, 10), Not(HasSubstr("Left out")));
}

TEST(Markdown, FitsWhateverTheNames) {
  for (int seed = 0; seed < 3; ++seed) {
    Chooser choose(seed);
    Report report = randomReport(choose, 200);
    report.model = report.pipelines.candidate = std::string(70'000, '`');
    EXPECT_LE(renderMarkdown(report, SIZE_MAX).size(), maxMarkdownBytes);
  }
}
