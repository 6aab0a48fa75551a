//===- IndexRules.cpp -----------------------------------------------------===//
//
// The index family. Each rule removes a div or mod, shrinks its dividend or
// divisor, or leaves a sum with fewer terms. Constants are already on the
// right. Divisors are positive constants, and division rounds down.
//
//===----------------------------------------------------------------------===//

#include "LinearForm.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Rewrite/Rules.h"

#include <numeric>

using namespace mlir;
using namespace mlir::uop;

namespace {
/// The div or mod that a rule is looking at: `x / n` or `x % n`.
struct Match {
  Operation *op;
  PatternRewriter &rewriter;
  LinearForm x;
  int64_t n;
  BoundsAnalysis &analysis;

  LogicalResult fail(const char *reason) const {
    return rewriter.notifyMatchFailure(op, reason);
  }
  /// Builds `form Op divisor`.
  template <typename Op>
  Value build(const LinearForm &form, int64_t divisor) const {
    Value dividend = form.build(rewriter, op->getLoc());
    return createIndexOp<Op>(rewriter, op->getLoc(), dividend,
                             createIndex(rewriter, op->getLoc(), divisor));
  }
  LogicalResult replace(Value value) const {
    rewriter.replaceOp(op, value);
    return success();
  }
  LogicalResult replace(const LinearForm &form) const {
    return replace(form.build(rewriter, op->getLoc()));
  }
};
} // namespace

/// Adapts a rule on a `Match` to one on a `DivOp` or `ModOp`.
template <LogicalResult (*Body)(Match &), typename Op>
static LogicalResult byConstant(Op op, PatternRewriter &rewriter) {
  std::optional<Division> division = matchDivision<Op>(op);
  std::optional<LinearForm> x =
      division ? LinearForm::of(division->dividend) : std::nullopt;
  if (!x)
    return rewriter.notifyMatchFailure(op,
                                       "not an index over a positive constant");
  std::optional<BoundsAnalysis> own;
  Match match{op, rewriter, std::move(*x), division->divisor,
              boundsFor(rewriter, own)};
  return Body(match);
}

/// Returns (q, r) with x = n * q + r and 0 <= r < n, if both are linear in the
/// terms of x. Each coefficient of r is tried in [0, n), then nearest to zero.
static std::optional<std::pair<LinearForm, LinearForm>>
divideExactly(const LinearForm &x, int64_t n, BoundsAnalysis &analysis) {
  for (int64_t lowest : {int64_t(0), -(n / 2)}) {
    LinearForm q, r;
    for (auto [value, coefficient] : x.terms) {
      int64_t rest = llvm::mod(coefficient - lowest, n) + lowest;
      if (rest != 0)
        r.terms.push_back({value, rest});
      if (rest != coefficient)
        q.terms.push_back({value, (coefficient - rest) / n});
    }
    r.constant = x.constant;
    Bounds bounds = r.bounds(analysis);
    std::optional<int64_t> period = bounds.commonQuotient(n);
    if (!period || !llvm::isInt<60>(bounds.min))
      continue;
    q.constant = *period;
    r.constant -= *period * n;
    return std::pair(q, r);
  }
  return std::nullopt;
}

namespace {
/// x = factor * q + r, with 0 <= r < factor.
struct Factored {
  int64_t factor;
  LinearForm q, r;
};
} // namespace

/// Finds the largest proper factor of n that a coefficient shares with it, and
/// by which x divides exactly.
static std::optional<Factored> factorOut(const LinearForm &x, int64_t n,
                                         BoundsAnalysis &analysis) {
  SmallVector<int64_t> factors;
  int64_t common = n;
  for (auto [value, coefficient] : x.terms) {
    factors.push_back(std::gcd(coefficient, n));
    common = std::gcd(common, coefficient);
  }
  factors.push_back(common);
  llvm::sort(factors, std::greater<>());
  factors.erase(llvm::unique(factors), factors.end());
  for (int64_t factor : factors)
    if (factor > 1 && factor < n)
      if (auto parts = divideExactly(x, factor, analysis))
        return Factored{factor, parts->first, parts->second};
  return std::nullopt;
}

template <typename Op>
static LogicalResult inRange(Op op, PatternRewriter &rewriter) {
  std::optional<Division> division = matchDivision<Op>(op);
  if (!division ||
      !boundsOf(rewriter, division->dividend).within(0, division->divisor))
    return rewriter.notifyMatchFailure(op, "the dividend can leave [0, n)");
  rewriter.replaceOp(op, isa<ModOp>(op.getOperation())
                             ? division->dividend
                             : createIndex(rewriter, op.getLoc(), 0));
  return success();
}

static LogicalResult byCongruence(Match &m) {
  auto parts = divideExactly(m.x, m.n, m.analysis);
  if (!parts)
    return m.fail("the remainders can carry");
  return m.replace(isa<DivOp>(m.op) ? parts->first : parts->second);
}

static LogicalResult divSplitMultiples(Match &m) {
  auto [q, r] = m.x.splitMultiples(m.n);
  if (q.terms.empty())
    return m.fail("no coefficient is a multiple of n");
  q.terms.push_back({m.build<DivOp>(r, m.n), 1});
  return m.replace(q);
}

static LogicalResult modDropMultiples(Match &m) {
  auto [q, r] = m.x.splitMultiples(m.n);
  if (q.terms.empty())
    return m.fail("no coefficient is a multiple of n");
  return m.replace(m.build<ModOp>(r, m.n));
}

static LogicalResult byCommonFactor(Match &m) {
  std::optional<Factored> x = factorOut(m.x, m.n, m.analysis);
  if (!x)
    return m.fail("no factor of n divides the dividend exactly");
  if (isa<DivOp>(m.op))
    return m.replace(m.build<DivOp>(x->q, m.n / x->factor));
  x->r.terms.push_back({m.build<ModOp>(x->q, m.n / x->factor), x->factor});
  return m.replace(x->r);
}

static LogicalResult divOfDiv(Match &m) {
  std::optional<Division> inner;
  if (m.x.terms.size() == 1 && m.x.terms[0].coefficient == 1)
    inner = matchDivision<DivOp>(m.x.terms[0].value);
  if (!inner)
    return m.fail("the dividend is not a quotient");
  int64_t divisor = 0, shift = 0;
  LinearForm x;
  if (llvm::MulOverflow(inner->divisor, m.n, divisor) ||
      llvm::MulOverflow(inner->divisor, m.x.constant, shift) ||
      !llvm::isInt<60>(shift))
    return m.fail("a number is too large");
  x.constant = shift;
  if (!x.add(inner->dividend, 1))
    return m.fail("a number is too large");
  return m.replace(m.build<DivOp>(x, divisor));
}

static LogicalResult modOfMod(Match &m) {
  for (auto *term = m.x.terms.begin(); term != m.x.terms.end(); ++term) {
    std::optional<Division> inner = matchDivision<ModOp>(term->value);
    int64_t coefficient = term->coefficient;
    if (!inner || inner->divisor % (m.n / std::gcd(coefficient, m.n)) != 0)
      continue;
    m.x.terms.erase(term);
    if (!m.x.add(inner->dividend, coefficient))
      return m.fail("a number is too large");
    return m.replace(m.build<ModOp>(m.x, m.n));
  }
  return m.fail("no term is a remainder that n would undo");
}

/// Whether `op` ends a sum, so that a rule reads each sum once and whole.
static bool endsSum(Operation *op) {
  Value sum = op->getResult(0);
  return isa<IndexType>(sum.getType()) &&
         !llvm::all_of(sum.getUsers(), llvm::IsaPred<AddOp, SubOp>);
}

static LogicalResult combineLikeTerms(Operation *op,
                                      PatternRewriter &rewriter) {
  if (!endsSum(op))
    return rewriter.notifyMatchFailure(op, "not the end of a sum");
  std::optional<LinearForm> sum = LinearForm::of(op->getResult(0));
  if (!sum || !sum->combined)
    return rewriter.notifyMatchFailure(op, "no two terms are alike");
  rewriter.replaceOp(op, sum->build(rewriter, op->getLoc()));
  return success();
}

static LogicalResult recombine(AddOp op, PatternRewriter &rewriter) {
  std::optional<LinearForm> sum =
      endsSum(op) ? LinearForm::of(op) : std::nullopt;
  if (!sum)
    return rewriter.notifyMatchFailure(op, "not the end of a sum");
  for (auto [remainder, scale] : sum->terms) {
    std::optional<Division> mod = matchDivision<ModOp>(remainder);
    if (!mod)
      continue;
    for (auto [quotient, weight] : sum->terms) {
      std::optional<Division> div = matchDivision<DivOp>(quotient);
      if (!div || div->dividend != mod->dividend ||
          div->divisor != mod->divisor || weight % div->divisor != 0 ||
          weight / div->divisor != scale)
        continue;
      LinearForm whole = *sum;
      if (!whole.add(remainder, -scale) || !whole.add(quotient, -weight) ||
          !whole.add(div->dividend, scale))
        continue;
      rewriter.replaceOp(op, whole.build(rewriter, op.getLoc()));
      return success();
    }
  }
  return rewriter.notifyMatchFailure(op, "no quotient meets its remainder");
}

void uop::addIndexRules(RuleSet &rules) {
  rules.beginFamily("index");
  rules.add<DivOp>("div-in-range", "x / n -> 0  if 0 <= x < n", inRange<DivOp>);
  rules.add<ModOp>("mod-in-range", "x % n -> x  if 0 <= x < n", inRange<ModOp>);
  rules.add<DivOp>("div-by-congruence",
                   "(n * q + r) / n -> q  if q and r are linear and 0 <= r < n",
                   byConstant<byCongruence>);
  rules.add<ModOp>("mod-by-congruence",
                   "(n * q + r) % n -> r  if q and r are linear and 0 <= r < n",
                   byConstant<byCongruence>);
  rules.add<DivOp>("div-split-multiples", "(n * x + y) / n -> x + y / n",
                   byConstant<divSplitMultiples>);
  rules.add<ModOp>("mod-drop-multiples", "(n * x + y) % n -> y % n",
                   byConstant<modDropMultiples>);
  rules.add<DivOp>("div-common-factor",
                   "(g * x + y) / (g * n) -> x / n  if 0 <= y < g",
                   byConstant<byCommonFactor>);
  rules.add<ModOp>("mod-common-factor",
                   "(g * x + y) % (g * n) -> g * (x % n) + y  if 0 <= y < g",
                   byConstant<byCommonFactor>);
  rules.add<DivOp>("div-of-div", "(x / m + c) / n -> (x + c * m) / (m * n)",
                   byConstant<divOfDiv>);
  rules.add<ModOp>(
      "mod-of-mod",
      "(a * (x % m) + y) % n -> (a * x + y) % n  if n divides a * m",
      byConstant<modOfMod>);
  rules.add<Operation *, AddOp, SubOp>(
      "combine-like-terms", "a * x + b * x -> (a + b) * x", combineLikeTerms);
  rules.add<AddOp>("div-mod-recombine",
                   "a * n * (x / n) + a * (x % n) -> a * x", recombine);
}
