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
  if (!index.getType().isIndex() || !form.add(index, 1))
    return std::nullopt;
  return form;
}

void LinearForm::addTerm(Value value, int64_t coefficient) {
  Term *like = llvm::find_if(
      terms, [&](const Term &term) { return term.value == value; });
  if (like == terms.end()) {
    like = &terms.emplace_back(Term{value, 0});
  } else {
    combined = true;
  }
  like->coefficient += coefficient;
  if (like->coefficient == 0) {
    terms.erase(like);
    combined = true;
  }
}

bool LinearForm::add(Value index, int64_t coefficient) {
  // Sums that share operands have exponentially many paths.
  constexpr int maxSteps = 1024;
  SmallVector<Term, 8> stack{{index, coefficient}};
  for (int step = 0; !stack.empty(); ++step) {
    auto [value, scale] = stack.pop_back_val();
    if (step == maxSteps || !isModest(scale))
      return false;
    Operation *op = value.getDefiningOp();
    std::optional<int64_t> factor = isa_and_present<MulOp>(op)
                                        ? getIntegerConstant(op->getOperand(1))
                                        : std::nullopt;
    int64_t product = 0;
    if (std::optional<int64_t> number = getIntegerConstant(value)) {
      combined |= constant != 0;
      if (!multiply(*number, scale, product) || !isModest(constant + product))
        return false;
      constant += product;
    } else if (isa_and_present<AddOp, SubOp>(op)) {
      stack.push_back({op->getOperand(1), isa<SubOp>(op) ? -scale : scale});
      stack.push_back({op->getOperand(0), scale});
    } else if (isa_and_present<NegOp>(op)) {
      stack.push_back({op->getOperand(0), -scale});
    } else if (factor) {
      if (!multiply(*factor, scale, product))
        return false;
      stack.push_back({op->getOperand(0), product});
    } else {
      addTerm(value, scale);
      if (!llvm::all_of(terms, [](const Term &term) {
            return isModest(term.coefficient);
          }))
        return false;
    }
  }
  return true;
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
  if (!op || !value.getType().isIndex())
    return std::nullopt;
  std::optional<int64_t> divisor = getIntegerConstant(op.getRhs());
  if (!divisor || *divisor <= 0 || !isModest(*divisor))
    return std::nullopt;
  return Division{op.getLhs(), *divisor};
}

template std::optional<Division> uop::matchDivision<DivOp>(Value);
template std::optional<Division> uop::matchDivision<ModOp>(Value);
