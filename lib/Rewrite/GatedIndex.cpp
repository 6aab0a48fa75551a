#include "GatedIndex.h"

#include "RewriteBench/Dialect/UOps.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace mlir;
using namespace mlir::uop;

SmallVector<Value> uop::consequencesOf(Value gate) {
  constexpr size_t most = 256;
  llvm::SmallSetVector<Value, 8> found;
  found.insert(gate);
  for (size_t next = 0; next < std::min(found.size(), most); ++next)
    if (auto both = found[next].getDefiningOp<AndOp>())
      found.insert_range(both->getOperands());
  return llvm::to_vector(found);
}

BoundsAnalysis uop::boundsUnder(ArrayRef<Value> conditions,
                                PatternRewriter &rewriter) {
  MemoRewriter *memo = MemoRewriter::of(rewriter);
  BoundsAnalysis analysis(memo ? &memo->bounds : nullptr);
  for (Value condition : conditions) {
    auto less = condition.getDefiningOp<LtOp>();
    if (!less || !less.getLhs().getType().isIndex())
      continue;
    Bounds all;
    if (auto limit = getIntegerConstant(less.getRhs()); limit > all.min)
      analysis.assume(less.getLhs(), {all.min, *limit - 1});
    if (auto limit = getIntegerConstant(less.getLhs());
        limit && limit < all.max)
      analysis.assume(less.getRhs(), {*limit + 1, all.max});
  }
  return analysis;
}

BoundsAnalysis &GatedIndex::analysis() {
  if (!underGate)
    underGate = boundsUnder(consequencesOf(gate), rewriter);
  return *underGate;
}

// The gate may bound a sum such as y + ky. `form` has those as separate terms,
// so look for each such sum in it.
Bounds GatedIndex::boundsOfForm(LinearForm form) {
  Bounds total = Bounds::exactly(0);
  for (Value condition : consequencesOf(gate)) {
    auto less = condition.getDefiningOp<LtOp>();
    if (!less)
      continue;
    Value sum =
        getIntegerConstant(less.getLhs()) ? less.getRhs() : less.getLhs();
    std::optional<LinearForm> part = LinearForm::of(sum);
    if (!part || part->terms.size() < 2)
      continue;
    LinearForm::Term first = part->terms.front();
    const auto *own = llvm::find_if(form.terms, [&](LinearForm::Term term) {
      return term.value == first.value;
    });
    if (own == form.terms.end())
      continue;
    int64_t times = own->coefficient / first.coefficient;
    if (LinearForm rest = form;
        rest.add(sum, -times) &&
        rest.terms.size() + part->terms.size() == form.terms.size()) {
      total = total + analysis().get(sum) * Bounds::exactly(times);
      form = rest;
    }
  }
  return total + form.bounds(analysis());
}

/// Succeeds if the gate confines the dividend to a single period.
std::optional<LinearForm> GatedIndex::dropDivision(LinearForm index,
                                                   LinearForm::Term term,
                                                   Division division) {
  std::optional<int64_t> period =
      analysis().get(division.dividend).commonQuotient(division.divisor);
  if (!period)
    return std::nullopt;
  bool isMod = isa<ModOp>(term.value.getDefiningOp());
  Bounds shift = Bounds::exactly(*period) * Bounds::exactly(term.coefficient) *
                 Bounds::exactly(isMod ? -division.divisor : 1);
  if (!shift.isConstant() || !llvm::isInt<60>(shift.min))
    return std::nullopt;
  index.constant += shift.min;
  if (!index.add(term.value, -term.coefficient) ||
      (isMod && !index.add(division.dividend, term.coefficient)))
    return std::nullopt;
  return index;
}

Value GatedIndex::divide(Value like, Value dividend, int64_t divisor) {
  Location loc = like.getLoc();
  Value by = createIndex(rewriter, loc, divisor);
  return isa<ModOp>(like.getDefiningOp())
             ? createIndexOp<ModOp>(rewriter, loc, dividend, by)
             : createIndexOp<DivOp>(rewriter, loc, dividend, by);
}

/// (m * x + y) / (m * n) is x / n if the gate implies 0 <= y < m, and the
/// remainder is m * (x % n) + y.
Value GatedIndex::shrinkDivisor(Value value, Division division) {
  constexpr int64_t modest = int64_t(1) << 58;
  std::optional<LinearForm> dividend = LinearForm::of(division.dividend);
  if (!dividend || !dividend->bounds(analysis()).within(-modest, modest))
    return nullptr;
  SmallVector<int64_t> factors{division.divisor};
  for (LinearForm::Term term : dividend->terms)
    factors.push_back(std::gcd(term.coefficient, division.divisor));
  for (int64_t m : factors) {
    auto [x, y] = dividend->splitMultiples(m);
    Bounds low = boundsOfForm(y);
    std::optional<int64_t> carry = low.commonQuotient(m);
    if (y.terms.empty() || !carry || !low.within(-modest, modest))
      continue;
    x.constant += *carry;
    y.constant -= *carry * m;
    Value high =
        divide(value, x.build(rewriter, value.getLoc()), division.divisor / m);
    if (isa<DivOp>(value.getDefiningOp()))
      return high;
    y.terms.push_back({high, m});
    return y.build(rewriter, value.getLoc());
  }
  return nullptr;
}

Value GatedIndex::simplify(Value index, int depth) {
  std::optional<LinearForm> form = LinearForm::of(index);
  if (!form)
    return nullptr;
  for (LinearForm::Term &term : form->terms) {
    std::optional<Division> division = matchDivision<ModOp>(term.value);
    if (!division)
      division = matchDivision<DivOp>(term.value);
    if (!division)
      continue;
    if (auto simpler = dropDivision(*form, term, *division))
      return simpler->build(rewriter, index.getLoc());
    Value simpler = shrinkDivisor(term.value, *division);
    if (Value inner = simpler || depth == 0
                          ? nullptr
                          : simplify(division->dividend, depth - 1))
      simpler = divide(term.value, inner, division->divisor);
    if (simpler) {
      term.value = simpler;
      return form->build(rewriter, index.getLoc());
    }
  }
  return nullptr;
}
