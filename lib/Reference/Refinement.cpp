#include "Refinement.h"

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Support/Progress.h"
#include "SymbolicRun.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using z3::expr;

static Proof notAttempted(std::string why) {
  return {Proof::Status::NotAttempted, std::move(why)};
}

static Proof gaveUpOn(func::FuncOp function) {
  return {Proof::Status::Unknown,
          formatStr("@{0}, where Z3 gave up", function.getName())};
}

static bool isSameLane(const Lane &a, const Lane &b) {
  return eq(a.bits, b.bits) && eq(a.isPoison, b.isPoison);
}

/// Whether `after` is not a value that may stand for `before`.
static expr departsFrom(const Term &before, const Term &after) {
  z3::expr_vector lanes(before.front().bits.ctx());
  for (auto [was, now] : llvm::zip_equal(before, after))
    if (!isSameLane(was, now))
      lanes.push_back(!was.isPoison && (now.isPoison || was.bits != now.bits));
  return z3::mk_or(lanes);
}

static std::string spellTerm(const z3::model &model, const Term &term) {
  auto lanes = llvm::map_to_vector(term, [&](const Lane &lane) -> std::string {
    if (model.eval(lane.isPoison, /*model_completion=*/true).is_true())
      return "poison";
    APInt bits(lane.bits.get_sort().bv_size(),
               model.eval(lane.bits, true).get_decimal_string(0), 10);
    if (bits.getBitWidth() == 1)
      return bits.isOne() ? "true" : "false";
    return llvm::toString(bits, 10, /*Signed=*/true);
  });
  return lanes.size() == 1 ? lanes.front()
                           : "[" + llvm::join(lanes, ", ") + "]";
}

namespace {
/// The proof for one function.
class FunctionProof {
public:
  FunctionProof(z3::context &context, unsigned milliseconds)
      : vocabulary(context), source(vocabulary), milliseconds(milliseconds) {}

  Proof prove(func::FuncOp before, func::FuncOp after,
              const Prover::Origins &origins);

private:
  /// Whether `claim` can hold where the source is defined. It takes up to this
  /// `share` of the time that is left, and sets `model` if so.
  z3::check_result canHold(const expr &claim, double share);
  void reuseSourceTerm(Operation *origin, OpOperand &operand,
                       const expr &isReached, Term &term);
  bool hasSameEvents(const SymbolicRun &target) const;
  expr goesWrong(const SymbolicRun &target) const;
  Proof refute(func::FuncOp before, const SymbolicRun &target);
  std::string spellCounterExample(func::FuncOp before,
                                  const SymbolicRun &target) const;

  Vocabulary vocabulary;
  SymbolicRun source;
  unsigned milliseconds;
  Stopwatch stopwatch;
  std::optional<z3::model> model;
  int lemmasLeft = 8;
};
} // namespace

z3::check_result FunctionProof::canHold(const expr &claim, double share) {
  expr query = (claim && !source.isUndefined()).simplify();
  if (query.is_false())
    return z3::unsat;
  z3::solver solver(vocabulary.context);
  double left = milliseconds - 1e3 * stopwatch.seconds();
  solver.set("timeout", unsigned(std::max(1.0, share * left)));
  solver.add(query);
  z3::check_result result = solver.check();
  if (result == z3::sat)
    model = solver.get_model();
  return result;
}

/// Once an operand is proved to refine its counterpart in the source, it takes
/// the source's term. Everything computed from it is then the same term as in
/// the source, and needs no proof.
void FunctionProof::reuseSourceTerm(Operation *origin, OpOperand &operand,
                                    const expr &isReached, Term &term) {
  unsigned place = operand.getOperandNumber();
  if (!origin || lemmasLeft == 0 || place >= origin->getNumOperands() ||
      origin->getOperand(place).getType() != operand.get().getType() ||
      operand.getOwner()->hasTrait<OpTrait::ReturnLike>())
    return;
  Term was = source.terms.lookup(origin->getOperand(place));
  if (was.empty() || llvm::equal(was, term, isSameLane))
    return;
  if (canHold(isReached && departsFrom(was, term), 0.05) == z3::unsat)
    term = was;
  else
    --lemmasLeft;
}

bool FunctionProof::hasSameEvents(const SymbolicRun &target) const {
  return llvm::equal(source.events, target.events,
                     [](auto &a, auto &b) { return a.kind == b.kind; });
}

expr FunctionProof::goesWrong(const SymbolicRun &target) const {
  z3::expr_vector ways(vocabulary.context);
  ways.push_back(target.isUndefined());
  for (auto [was, now] : llvm::zip_equal(source.results, target.results))
    ways.push_back(departsFrom(was, now));
  for (auto [was, now] : llvm::zip_equal(source.events, target.events)) {
    ways.push_back(was.isReached != now.isReached);
    for (auto [a, b] : llvm::zip_equal(was.operands, now.operands))
      ways.push_back(was.isReached && departsFrom(a, b));
  }
  return z3::mk_or(ways);
}

std::string
FunctionProof::spellCounterExample(func::FuncOp before,
                                   const SymbolicRun &target) const {
  auto holds = [&](const expr &claim) {
    return model->eval(claim, /*model_completion=*/true).is_true();
  };
  std::string effect = "its behaviour becomes undefined";
  for (auto [place, was, now] :
       llvm::enumerate(source.results, target.results)) {
    expr departs = departsFrom(was, now);
    if (holds(departs && !target.isUndefined()) &&
        !vocabulary.findAbstraction(departs)) {
      effect = formatStr("result {0} goes from {1} to {2}", place,
                         spellTerm(*model, was), spellTerm(*model, now));
      break;
    }
  }
  std::vector<std::string> point;
  for (auto [place, term] : llvm::enumerate(source.arguments))
    if (countLanes(before.getArgument(place).getType()) > 0)
      point.push_back(
          formatStr("%arg{0} = {1}", place, spellTerm(*model, term)));
  return formatStr("in @{0}, {1}{2}{3}", before.getName(), effect,
                   point.empty() ? "" : " at ", llvm::join(point, ", "));
}

/// Looks for a counter-example. One that depends on an abstracted op may be
/// spurious, and does not count.
Proof FunctionProof::refute(func::FuncOp before, const SymbolicRun &target) {
  z3::context &context = vocabulary.context;
  if (!before.isPublic())
    return notAttempted("it depends on who calls a private function");
  for (const SymbolicRun *run : {&std::as_const(source), &target}) {
    if (!run->events.empty())
      return notAttempted(
          formatStr("it depends on '{0}'", run->events.front().op->getName()));
    if (auto origin = vocabulary.findAbstraction(run->isUndefined()))
      return notAttempted("it depends on " + *origin);
  }
  std::optional<std::string> doubt;
  z3::expr_vector ways(context);
  ways.push_back(target.isUndefined());
  for (auto [was, now] : llvm::zip_equal(source.results, target.results)) {
    expr departs = departsFrom(was, now);
    if (std::optional<std::string> origin = vocabulary.findAbstraction(departs))
      doubt = origin;
    else
      ways.push_back(departs);
  }
  z3::check_result result = canHold(z3::mk_or(ways), 1);
  if (result == z3::unknown)
    return gaveUpOn(before);
  if (result == z3::unsat)
    return doubt ? notAttempted("it depends on " + *doubt)
                 : Proof{Proof::Status::Proved};

  // Look for a plainer one: with small numbers, or at least with no poison.
  for (int limit : {1, 4, 100, 0}) {
    z3::expr_vector plain(context);
    plain.push_back(z3::mk_or(ways));
    for (const Term &argument : source.arguments) {
      for (const Lane &lane : argument) {
        plain.push_back(!lane.isPoison);
        if (limit > 0 && lane.bits.get_sort().bv_size() >= 8)
          plain.push_back(sle(lane.bits, limit) && sge(lane.bits, -limit));
      }
    }
    if (canHold(z3::mk_and(plain), 0.1) == z3::sat)
      break;
  }
  return {Proof::Status::Refuted, spellCounterExample(before, target)};
}

Proof FunctionProof::prove(func::FuncOp before, func::FuncOp after,
                           const Prover::Origins &origins) {
  if (!after || after.isExternal() ||
      after.getFunctionType() != before.getFunctionType())
    return notAttempted("it changes how a function is called");
  if (failed(source.run(before)))
    return notAttempted(source.obstacle);
  SymbolicRun eased(vocabulary), exact(vocabulary);
  eased.onOperand = [&](OpOperand &operand, const expr &isReached, Term &term) {
    reuseSourceTerm(origins.lookup(operand.getOwner()), operand, isReached,
                    term);
  };
  if (failed(eased.run(after)))
    return notAttempted(eased.obstacle);
  if (hasSameEvents(eased)) {
    z3::check_result result = canHold(goesWrong(eased), 0.8);
    if (result == z3::unsat)
      return {Proof::Status::Proved};
    if (result == z3::unknown && !source.events.empty())
      return gaveUpOn(before);
  }
  // Refute only on an exact run, since the reused source terms may be poison
  // where the target's own are not.
  if (failed(exact.run(after)))
    return notAttempted(exact.obstacle);
  return refute(before, exact);
}

/// Whether `function` can be entered other than by a call that we follow.
static bool isEntryPoint(func::FuncOp function, Operation *root) {
  auto uses = function.getSymbolUses(root);
  return function.isPublic() || !uses ||
         llvm::any_of(*uses, [](const SymbolTable::SymbolUse &use) {
           return !isa<func::CallOp>(use.getUser()) ||
                  !use.getUser()->getParentOfType<func::FuncOp>();
         });
}

using FunctionPairs = SmallVector<std::pair<func::FuncOp, func::FuncOp>>;

/// Pairs the entry points of two modules. Fails unless all else in `after`,
/// such as a global, is as it was.
static LogicalResult pairFunctions(Operation *before, Operation *after,
                                   Operation *root, FunctionPairs &pairs) {
  auto opsOf = [](Operation *module) {
    return llvm::make_pointer_range(module->getRegion(0).getOps());
  };
  auto nestedOf = [&](Operation *module) {
    return llvm::filter_to_vector(opsOf(module), llvm::IsaPred<ModuleOp>);
  };
  for (Operation *op : opsOf(after))
    if (!isa<func::FuncOp, ModuleOp>(op) &&
        llvm::none_of(opsOf(before), [&](Operation *old) {
          return OperationEquivalence::isEquivalentTo(
              old, op, OperationEquivalence::IgnoreLocations);
        }))
      return failure();
  for (Operation *op : opsOf(before))
    if (auto function = dyn_cast<func::FuncOp>(op);
        function && !function.isExternal() && isEntryPoint(function, root))
      pairs.emplace_back(
          function,
          cast<ModuleOp>(after).lookupSymbol<func::FuncOp>(function.getName()));
  return success(llvm::equal(
      nestedOf(before), nestedOf(after), [&](Operation *was, Operation *now) {
        return succeeded(pairFunctions(was, now, root, pairs));
      }));
}

Proof bench::checkRefinement(z3::context &context, unsigned milliseconds,
                             Operation *before, Operation *after,
                             const Prover::Origins &origins) {
  FunctionPairs pairs;
  if (failed(pairFunctions(before, after, before, pairs)) || pairs.empty())
    return notAttempted("it changes something other than a 'func.func'");
  Proof worst{Proof::Status::Proved};
  for (auto [was, now] : pairs) {
    Proof proof = FunctionProof(context, milliseconds).prove(was, now, origins);
    if (proof.status == Proof::Status::Refuted)
      return proof;
    if (proof.status != Proof::Status::Proved)
      worst = proof;
  }
  return worst;
}
