#include "RewriteBench/Reference/Prover.h"

#include "Refinement.h"
#include "RewriteBench/Support/Error.h"
#include "Terms.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

struct Prover::State {
  z3::context context;
  unsigned millisecondsEach;
  /// The claims that were proved, by their terms' ids. Holding a term keeps Z3
  /// from reusing its id.
  DenseMap<unsigned, z3::expr> proved;
};

Prover::Prover(double secondsEach) : state(std::make_unique<State>()) {
  state->millisecondsEach = unsigned(std::clamp(secondsEach * 1e3, 1.0, 1e9));
}

Prover::~Prover() = default;

//===----------------------------------------------------------------------===//
// Spelling claims and counter-examples
//===----------------------------------------------------------------------===//

static std::string spell(Value value, int depth);

static std::string spell(Operation *op, ValueRange operands, int depth) {
  if (auto range = dyn_cast<RangeOp>(op))
    return formatStr("r{0}", range.getAxis());
  if (auto constant = dyn_cast<ConstOp>(op))
    return StringRef(formatStr("{0}", Attribute(constant.getValue())))
        .split(" : ")
        .first.str();
  if (depth == 0)
    return "...";
  auto parts = llvm::map_to_vector(
      operands, [&](Value operand) { return spell(operand, depth - 1); });
  return formatStr("{0}({1})", op->getName().stripDialect(),
                   llvm::join(parts, ", "));
}

static std::string spell(Value value, int depth) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return formatStr("%arg{0}", argument.getArgNumber());
  return spell(value.getDefiningOp(), value.getDefiningOp()->getOperands(),
               depth);
}

static std::string spell(const z3::model &model, const z3::expr &term,
                         Type type) {
  z3::expr value = model.eval(term, /*model_completion=*/true);
  if (value.is_bool())
    return value.is_true() ? "true" : "false";
  if (value.is_int())
    return value.is_numeral() ? value.get_decimal_string(0) : value.to_string();
  APInt bits(type.getIntOrFloatBitWidth(), value.get_numeral_uint64());
  if (auto real = dyn_cast<FloatType>(type))
    return formatStr(
        "{0}",
        llvm::format(
            "%g", APFloat(real.getFloatSemantics(), bits).convertToDouble()));
  return llvm::toString(bits, 10, /*Signed=*/!type.isUnsignedInteger());
}

static constexpr int spelledDepth = 5;

static std::string spellPoint(const z3::model &model, TermBuilder &terms) {
  constexpr size_t most = 12;
  std::vector<std::string> parts;
  for (Value value : ArrayRef(terms.unknowns).take_front(most))
    parts.push_back(spell(value, 2) + " = " +
                    spell(model, terms.build(value), value.getType()));
  return parts.empty() ? "" : " at " + llvm::join(parts, ", ");
}

//===----------------------------------------------------------------------===//
// Proving
//===----------------------------------------------------------------------===//

Proof Prover::proveEqual(Operation *op, ValueRange operands, Value other) {
  auto verdict = [&](Proof::Status status, const Twine &why) {
    return Proof{status,
                 formatStr("{0} -> {1}: {2}", spell(op, operands, spelledDepth),
                           spell(other, spelledDepth), why.str())};
  };
  if (other.getType() != op->getResult(0).getType())
    return verdict(Proof::Status::Refuted, "the type changes");
  try {
    TermBuilder terms(state->context);
    z3::expr before = terms.build(op, operands), after = terms.build(other);
    z3::expr differs =
        (z3::mk_and(terms.assumptions) && before != after).simplify();
    if (differs.is_false() || state->proved.contains(differs.id()))
      return {Proof::Status::Proved};
    z3::solver solver(state->context, z3::solver::simple());
    solver.set("timeout", state->millisecondsEach);
    solver.add(differs);
    z3::check_result result = solver.check();
    if (result == z3::unsat) {
      state->proved.try_emplace(differs.id(), differs);
      return {Proof::Status::Proved};
    }
    if (result == z3::unknown)
      return verdict(Proof::Status::Unknown,
                     "Z3 gave up: " + solver.reason_unknown());
    if (!terms.isExact)
      return verdict(Proof::Status::Unknown,
                     "it depends on floats, a reduction or a distant value");
    z3::model model = solver.get_model();
    return verdict(Proof::Status::Refuted,
                   formatStr("{0} becomes {1}{2}",
                             spell(model, before, other.getType()),
                             spell(model, after, other.getType()),
                             spellPoint(model, terms)));
  } catch (const z3::exception &error) {
    return verdict(Proof::Status::Unknown, Twine("Z3 failed: ") + error.msg());
  }
}

Proof Prover::proveRefines(Operation *before, Operation *after,
                           const Origins &origins) {
  try {
    return checkRefinement(state->context, state->millisecondsEach, before,
                           after, origins);
  } catch (const z3::exception &error) {
    return {Proof::Status::Unknown, formatStr("Z3 failed: {0}", error.msg())};
  }
}
