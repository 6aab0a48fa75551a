#include "LinearForm.h"

#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::uop;

/// Leaves room to add two numbers, or to negate one.
static bool isModest(int64_t value) { return llvm::isInt<60>(value); }

static bool multiply(int64_t a, int64_t b, int64_t &product) {
  return !llvm::MulOverflow(a, b, product) && isModest(product);
}

std::optional<LinearForm> LinearForm::of(Value index) {
  LinearForm form;
  if (!isa<IndexType>(index.getType()) || !form.add(index, 1))
    return std::nullopt;
  return form;
}

bool LinearForm::addTerm(Value value, int64_t coefficient) {
  Term *like = llvm::find_if(
      terms, [&](const Term &term) { return term.value == value; });
  if (like == terms.end()) {
    like = &terms.emplace_back(Term{value, 0});
  } else {
    combined = true;
  }
  int64_t sum = like->coefficient += coefficient;
  if (sum == 0) {
    terms.erase(like);
    combined = true;
  }
  return isModest(sum);
}

bool LinearForm::add(Value index, int64_t coefficient) {
  // Sums that share operands have exponentially many paths.
  constexpr int maxSteps = 1024;
  // The right operands of the sums that we are in.
  SmallVector<Term, 8> pending;
  Term next{index, coefficient};
  for (int step = 0; step < maxSteps && isModest(next.coefficient); ++step) {
    auto [value, scale] = next;
    Operation *op = value.getDefiningOp();
    if (isa_and_present<AddOp, SubOp>(op)) {
      pending.push_back({op->getOperand(1), isa<SubOp>(op) ? -scale : scale});
      next.value = op->getOperand(0);
      continue;
    }
    if (isa_and_present<NegOp>(op)) {
      next = {op->getOperand(0), -scale};
      continue;
    }
    if (auto factor = isa_and_present<MulOp>(op)
                          ? getIntegerConstant(op->getOperand(1))
                          : std::nullopt) {
      next.value = op->getOperand(0);
      if (!multiply(*factor, scale, next.coefficient))
        return false;
      continue;
    }
    if (auto number = isa_and_present<ConstOp>(op) ? getIntegerConstant(value)
                                                   : std::nullopt) {
      combined |= constant != 0;
      int64_t product = 0;
      if (!multiply(*number, scale, product) || !isModest(constant + product))
        return false;
      constant += product;
    } else if (!addTerm(value, scale)) {
      return false;
    }
    if (pending.empty())
      return true;
    next = pending.pop_back_val();
  }
  return false;
}

std::pair<LinearForm, LinearForm>
LinearForm::splitMultiples(int64_t divisor) const {
  LinearForm quotient, remainder;
  for (auto [value, coefficient] : terms) {
    if (coefficient % divisor == 0)
      quotient.terms.push_back({value, coefficient / divisor});
    else
      remainder.terms.push_back({value, coefficient});
  }
  quotient.constant = llvm::divideFloorSigned(constant, divisor);
  remainder.constant = llvm::mod(constant, divisor);
  return {quotient, remainder};
}

Bounds LinearForm::bounds(BoundsAnalysis &analysis) const {
  Bounds sum = Bounds::exactly(constant);
  for (auto [value, coefficient] : terms)
    sum = sum + analysis.get(value) * Bounds::exactly(coefficient);
  return sum;
}

Value LinearForm::build(PatternRewriter &rewriter, Location loc) const {
  auto precedes = [](const Term &a, const Term &b) {
    return std::abs(a.coefficient) > std::abs(b.coefficient);
  };
  SmallVector<Term, 8> sorted;
  for (const Term &term : terms)
    sorted.insert(llvm::upper_bound(sorted, term, precedes), term);
  Value sum;
  auto accumulate = [&](Value part) {
    sum = sum ? createIndexOp<AddOp>(rewriter, loc, sum, part) : part;
  };
  for (auto [value, coefficient] : sorted) {
    if (coefficient == 1)
      accumulate(value);
    else
      accumulate(createIndexOp<MulOp>(rewriter, loc, value,
                                      createIndex(rewriter, loc, coefficient)));
  }
  if (constant != 0 || !sum)
    accumulate(createIndex(rewriter, loc, constant));
  return sum;
}

template <typename Op>
std::optional<Division> uop::matchDivision(Value value) {
  auto op = value.getDefiningOp<Op>();
  if (!op || !isa<IndexType>(value.getType()))
    return std::nullopt;
  std::optional<int64_t> divisor = getIntegerConstant(op.getRhs());
  if (!divisor || *divisor <= 0 || !isModest(*divisor))
    return std::nullopt;
  return Division{op.getLhs(), *divisor};
}

template std::optional<Division> uop::matchDivision<DivOp>(Value);
template std::optional<Division> uop::matchDivision<ModOp>(Value);
