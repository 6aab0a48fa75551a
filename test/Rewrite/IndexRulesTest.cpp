#include "Helpers/Helpers.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
/// A kernel that loads at a random index under a random gate.
class RandomKernel {
public:
  RandomKernel(MLIRContext &context, uint64_t seed)
      : random(seed), b(UnknownLoc::get(&context), &context) {
    module = ModuleOp::create(b.getLoc());
    b.setInsertionPointToStart(module->getBody());
    Type buffer = MemRefType::get(1, b.getF32Type());
    auto function = func::FuncOp::create(
        b, "kernel", b.getFunctionType({buffer, buffer}, {}));
    b.setInsertionPointToStart(function.addEntryBlock());
    for (int axis = 0; axis < 3; ++axis)
      pool.push_back(RangeOp::create(b, axis, random.between(2, 7)));
    for (int step = 0; step < 4; ++step)
      pool.push_back(expression());
    Value gate = condition();
    while (random.oneIn(2))
      gate = AndOp::create(b, gate, condition());
    Value load = LoadAtOp::create(b, b.getF32Type(), function.getArgument(1),
                                  pool.back(), gate);
    if (random.oneIn(4))
      load = WhereOp::create(b, gate, load,
                             createUniform(b, b.getLoc(), load.getType(), 0));
    StoreAtOp::create(b, load, function.getArgument(0), number(0));
    func::ReturnOp::create(b);
  }

  OwningOpRef<ModuleOp> module;

private:
  Value number(int64_t value) {
    return createUniform(b, b.getLoc(), b.getIndexType(), value);
  }
  Value any() { return pool[random.between(0, int64_t(pool.size()) - 1)]; }
  Value scaled(Value value, int64_t factor) {
    return MulOp::create(b, value, number(factor));
  }

  Value sum() {
    Value total =
        random.oneIn(2) ? pool.back() : scaled(any(), random.between(-6, 12));
    while (random.oneIn(2)) {
      Value term = random.oneIn(3) ? number(random.between(-9, 9))
                                   : scaled(any(), random.between(-4, 12));
      total = random.oneIn(5) ? Value(SubOp::create(b, total, term))
                              : AddOp::create(b, total, term);
    }
    return total;
  }

  Value expression() {
    Value x = sum();
    int64_t n =
        random.oneIn(12) ? random.between(-3, 0) : random.between(1, 12);
    dividends.push_back(x);
    if (random.oneIn(8)) {
      Value whole =
          scaled(DivOp::create(b, x, number(n)), random.oneIn(3) ? n + 1 : n);
      return AddOp::create(b, whole, ModOp::create(b, x, number(n)));
    }
    if (random.oneIn(6))
      return x;
    return random.oneIn(2) ? Value(DivOp::create(b, x, number(n)))
                           : ModOp::create(b, x, number(n));
  }

  Value condition() {
    if (random.oneIn(30))
      return createUniform(b, b.getLoc(), b.getI1Type(), random.between(0, 1));
    Value x = random.oneIn(2) ? dividends.back() : any(),
          limit = number(random.between(-2, 9));
    return random.oneIn(2) ? LtOp::create(b, x, limit)
                           : LtOp::create(b, limit, x);
  }

  Chooser random;
  ImplicitLocOpBuilder b;
  SmallVector<Value> pool, dividends;
};
} // namespace

/// The position that is loaded at each point, or nothing where none is.
static std::vector<std::optional<int64_t>> tabulate(ModuleOp module,
                                                    ArrayRef<int64_t> extents) {
  auto function = cast<func::FuncOp>(module.getBody()->front());
  std::vector<std::optional<int64_t>> table;
  for (int64_t flat = 0; flat < llvm::product_of(extents); ++flat) {
    DenseMap<Value, int64_t> point;
    for (RangeOp range : function.getOps<RangeOp>())
      point[range] = flat / rowMajorStrides(extents)[range.getAxis()] %
                     extents[range.getAxis()];
    std::optional<int64_t> &entry = table.emplace_back();
    for (LoadAtOp load : function.getOps<LoadAtOp>())
      if (!load.getGate() || evaluateIndex(load.getGate(), point) != 0)
        entry = evaluateIndex(load.getIndex(), point);
  }
  return table;
}

/// Holds `only`, or every rule, against brute force. Returns the rewrites made.
static int64_t checkAgainstBruteForce(StringRef only, int trials) {
  std::unique_ptr<MLIRContext> context = createContext();
  std::string pipeline = only.empty()
                             ? "uop-simplify"
                             : formatStr("uop-simplify{{only={0}}", only);
  int64_t rewrites = 0;
  for (int seed = 0; seed < trials; ++seed) {
    OwningOpRef<ModuleOp> before = RandomKernel(*context, seed).module;
    SmallVector<int64_t> extents;
    before->walk(
        [&](RangeOp range) { extents.push_back(int64_t(range.getExtent())); });
    Lowered after = lowerWith(*context, pipeline, printIR(*before));
    rewrites += after.rewrites.value_or(0);
    if (after.rewrites > 0 &&
        tabulate(*before, extents) !=
            tabulate(*must(parseModule(*context, after.ir, "after")),
                     extents)) {
      ADD_FAILURE() << only.str() << " changed\n"
                    << printIR(*before) << "\ninto\n"
                    << after.ir;
      break;
    }
  }
  return rewrites;
}

TEST(IndexRules, EachAgreesWithBruteForce) {
  RuleSet rules;
  addIndexRules(rules);
  addMaskRules(rules);
  for (const Rule &rule : rules.all())
    EXPECT_GE(checkAgainstBruteForce(rule.name, 500), 5)
        << rule.name << " is hardly tested";
}

TEST(IndexRules, AllTogetherAgreeWithBruteForce) {
  EXPECT_GT(checkAgainstBruteForce("", 3000), 3000);
}

static SmallVector<Value> rangesUnder(Value value) {
  llvm::SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(reached[next].getDefiningOp()->getOperands());
  return llvm::filter_to_vector(
      reached, [](Value leaf) { return leaf.getDefiningOp<RangeOp>(); });
}

TEST(Bounds, HoldAtEveryPoint) {
  std::unique_ptr<MLIRContext> context = createContext();
  for (int seed = 0; seed < 300; ++seed) {
    RandomKernel kernel(*context, seed);
    kernel.module->walk([&](AluOp op) {
      Value value = op->getResult(0);
      if (!value.getType().isIndex())
        return;
      Bounds bounds = boundsOf(value);
      forEachPoint(rangesUnder(value), [&](const auto &point) {
        int64_t actual = evaluateIndex(value, point);
        EXPECT_TRUE(bounds.min <= actual && actual <= bounds.max)
            << "seed " << seed;
      });
    });
  }
}

TEST(IndexRules, LeaveResNet50NoDivisionAndNoImpliedCondition) {
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> model =
      findBuiltinModel("resnet50")->build(*context, 64);
  int conditions = 0, baselineDivisions = 0;
  for (const Group &group : must(scheduleModel(*model)).groups) {
    baselineDivisions +=
        int(StringRef(lowerWith(*context, "uop-lower-direct", group.ir).ir)
                .count("uop.mod"));
    auto kernel = must(parseModule(
        *context, lowerWith(*context, "uop-graph-rewrite", group.ir).ir,
        "kernel"));
    kernel->walk([&](Operation *op) {
      EXPECT_FALSE(
          (isa<DivOp, ModOp>(op) && op->getResult(0).getType().isIndex()))
          << group.name;
      if (!isa<LtOp, AndOp>(op))
        return;
      // A comparison goes both ways, and each side of a conjunction matters.
      ++conditions;
      std::set<int64_t> outcomes;
      forEachPoint(rangesUnder(op->getResult(0)), [&](const auto &point) {
        outcomes.insert(isa<LtOp>(op)
                            ? evaluateIndex(op->getResult(0), point)
                            : evaluateIndex(op->getOperand(0), point) -
                                  evaluateIndex(op->getOperand(1), point));
      });
      EXPECT_EQ(outcomes.size(), isa<LtOp>(op) ? 2U : 3U) << group.name;
    });
  }
  EXPECT_GT(conditions, 0);
  EXPECT_GT(baselineDivisions, 0);
}
