#include "RewriteBench/Tune/Search.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {
struct Fake {
  double ns = 1000;
  std::vector<std::string> next;
  Candidate shape;
  Trials::Compiled compiled;
  /// On the whole grid, if that differs.
  std::optional<double> fullNs;
  bool faults = false, isWrong = false;
};

/// A space of named candidates, of which "default" is the first, on a fake
/// timer.
class SearchTest : public testing::Test, public SearchSpace, public Trials {
public:
  std::vector<std::string> starts() const override { return {"default"}; }
  std::optional<Candidate> describe(StringRef actions) const override {
    if (!fakes.contains(actions.str()))
      return std::nullopt;
    Candidate candidate = fakes.at(actions.str()).shape;
    candidate.actions = candidate.plan = actions;
    return candidate;
  }
  std::vector<std::string> neighbours(StringRef actions) const override {
    return fakes.at(actions.str()).next;
  }

  std::vector<Compiled> compile(ArrayRef<std::string> candidates,
                                Seconds) override {
    std::vector<Compiled> results;
    for (const std::string &name : candidates) {
      results.push_back(fakes.at(name).compiled);
      results.back().hash =
          results.back().hash.empty() ? name : results.back().hash;
      ++clock;
    }
    return results;
  }
  Expected<double> launch(StringRef actions, int64_t,
                          std::optional<Seconds> timeout) override {
    const Fake &fake = fakes.at(actions.str());
    EXPECT_EQ(timeout.has_value(), actions != "default");
    // The second launch is the quickest.
    double noise = ++launches[actions.str()] == 2 ? 0 : 5;
    if (fake.faults)
      return makeError("crashed");
    return fake.ns + noise;
  }
  Expected<std::vector<double>>
  timeInFull(ArrayRef<std::string> candidates) override {
    std::vector<double> times;
    for (const std::string &name : candidates)
      times.push_back(fakes.at(name).fullNs.value_or(fakes.at(name).ns));
    return times;
  }
  Expected<CheckResult> check(StringRef actions, StringRef) override {
    return fakes.at(actions.str()).isWrong
               ? CheckResult{CheckStatus::Mismatch, "wrong"}
               : CheckResult{CheckStatus::Match};
  }
  double now() override { return clock; }

protected:
  Fake &add(const std::string &parent, const std::string &name, double ns) {
    fakes[parent].next.push_back(name);
    fakes[name].ns = ns;
    return fakes[name];
  }
  Expected<SearchResult> attempt() {
    task.onDrop = [&](StringRef actions, StringRef reason) {
      drops.push_back((actions + " " + reason).str());
    };
    return search(*this, *this, options, task);
  }
  std::string winner() { return must(attempt()).actions; }

  std::map<std::string, Fake> fakes{{"default", {}}};
  std::map<std::string, int> launches;
  std::vector<std::string> drops;
  SearchOptions options;
  SearchTask task;
  double clock = 0;
};
} // namespace

TEST_F(SearchTest, AWiderBeamFollowsTheRunnerUp) {
  add("default", "a", 800);
  add("default", "b", 900);
  add("b", "bb", 100);
  fakes["a"].next = {"illegal"};
  options.beam = 1;
  EXPECT_EQ(winner(), "a");
  options.beam = 2;
  EXPECT_EQ(winner(), "bb");
}

TEST_F(SearchTest, EndsWhenARoundGainsUnderTenNanoseconds) {
  add("default", "a", 990);
  add("a", "aa", 981);
  add("aa", "aaa", 1);
  EXPECT_EQ(winner(), "aa");
}

TEST_F(SearchTest, EachLimitDropsAndSaysSo) {
  add("default", "same", 1).compiled.hash = "default";
  add("default", "long", 2).compiled.ops = 3000;
  add("default", "wide", 3).shape.upcast = 257;
  add("default", "crowded", 4).shape.threads = 1025;
  add("default", "wasteful", 5).shape.arithmetic = 1000;
  add("default", "slow", 6).compiled = {.error = "did not finish",
                                        .timedOut = true};
  add("default", "edge",
      500) = {.ns = 500,
              .shape = {.upcast = 256, .threads = 1024, .arithmetic = 999},
              .compiled = {.ops = 2999}};
  options.isStrict = true;
  EXPECT_EQ(winner(), "edge");
  EXPECT_THAT(drops, ElementsAre(HasSubstr("wide --max-upcast"),
                                 HasSubstr("crowded --max-threads"),
                                 HasSubstr("wasteful --max-arithmetic"),
                                 "same it repeats a binary",
                                 HasSubstr("long --max-ops"),
                                 "slow --max-compile-time"));
  options.maxOps = 0;
  EXPECT_EQ(winner(), "long");
}

TEST_F(SearchTest, TheDefaultIsPastEveryLimit) {
  fakes["default"] = {.shape = {.upcast = 1000}, .compiled = {.ops = 5000}};
  EXPECT_EQ(winner(), "default");
}

TEST_F(SearchTest, ATimeIsTheLeastOfThreeUnlessHopeless) {
  add("default", "near", 2900);
  add("default", "far", 3100);
  std::vector<double> times;
  task.onTrial = [&](const Trial &trial) {
    times.push_back(trial.ns);
    return Error::success();
  };
  EXPECT_EQ(winner(), "default");
  EXPECT_THAT(times, ElementsAre(1000, 2900, 3105));
  EXPECT_EQ(launches["near"], 3);
  EXPECT_EQ(launches["far"], 1);
}

TEST_F(SearchTest, FinalistsAreTimedAgainInFull) {
  add("default", "a", 100).fullNs = 1200;
  EXPECT_EQ(winner(), "default");
  add("default", "b", 200).fullNs = 700;
  SearchResult result = must(attempt());
  EXPECT_EQ(result.actions, "b");
  EXPECT_EQ(result.bestNs, 700);
  EXPECT_EQ(result.defaultNs, 1000);
}

TEST_F(SearchTest, AFailureIsSkippedUnlessStrict) {
  add("default", "faulty", 1).faults = true;
  add("default", "broken", 2).compiled.error = "no code";
  add("default", "fine", 900);
  EXPECT_EQ(winner(), "fine");
  EXPECT_THAT(drops, Contains("faulty it failed: crashed"));
  options.isStrict = true;
  EXPECT_EQ(errorOf(attempt()), "the actions 'faulty' failed: crashed");
}

TEST_F(SearchTest, AFastButWrongCandidateNeverWins) {
  for (int index = 1; index <= 5; ++index)
    add("default", "wrong" + std::to_string(index), index).isWrong = true;
  EXPECT_EQ(winner(), "default");
  add("default", "right", 900);
  EXPECT_EQ(winner(), "right");
}

TEST_F(SearchTest, SeedsJoinTheBeam) {
  fakes["seed"].ns = 500;
  add("seed", "better", 400);
  task.seeds = {"illegal", "seed"};
  EXPECT_EQ(winner(), "better");
}

TEST_F(SearchTest, ResumesFromWhatTheDeadlineLeft) {
  add("default", "a", 900);
  add("a", "aa", 800);
  std::vector<Trial> saved;
  task.deadline = 2;
  task.onTrial = [&](const Trial &trial) {
    saved.push_back(trial);
    return Error::success();
  };
  SearchResult first = must(attempt());
  EXPECT_EQ(first.actions, "a");
  EXPECT_FALSE(first.isComplete);
  task = {.known = saved};
  SearchResult second = must(attempt());
  EXPECT_EQ(second.actions, "aa");
  EXPECT_EQ(second.compiled, 1);
  EXPECT_TRUE(second.isComplete);
}

TEST(ShrinkGrid, CutsEveryLaunchAlike) {
  Binary binary{.launches = {{"a", 1 << 18}, {"b", 100}}};
  EXPECT_EQ(shrinkGrid(binary, 0), 1);
  EXPECT_EQ(shrinkGrid(binary, 1 << 18), 1);
  EXPECT_EQ(shrinkGrid(binary, 1 << 16), 4);
  EXPECT_EQ(binary.launches[0].blocks, 1 << 16);
  EXPECT_EQ(binary.launches[1].blocks, 25);
}
