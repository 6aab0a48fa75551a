#include "SymbolicRun.h"

#include "RewriteBench/Support/Error.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using z3::expr;

static constexpr int64_t maxLanes = 32, maxOpsRun = 10000;
static constexpr unsigned opaqueBits = 64;

size_t bench::countLanes(Type type) {
  if (!isa<VectorType, RankedTensorType>(type))
    return integerWidthOf(type) > 0;
  auto shaped = cast<ShapedType>(type);
  auto vector = dyn_cast<VectorType>(type);
  if (integerWidthOf(shaped.getElementType()) == 0 ||
      (vector && vector.isScalable()) ||
      llvm::any_of(shaped.getShape(), [](int64_t extent) {
        return extent < 0 || extent > maxLanes;
      }))
    return 0;
  return shaped.getNumElements() <= maxLanes ? shaped.getNumElements() : 0;
}

static Lane chooseLane(const expr &condition, const Lane &a, const Lane &b) {
  return {ite(condition, a.bits, b.bits),
          ite(condition, a.isPoison, b.isPoison)};
}

//===----------------------------------------------------------------------===//
// Vocabulary
//===----------------------------------------------------------------------===//

unsigned Vocabulary::kindOf(Operation *op) {
  Builder builder(op);
  SmallVector<Attribute> parts{
      op->getAttrDictionary(),
      TypeAttr::get(builder.getFunctionType(op->getOperandTypes(),
                                            op->getResultTypes()))};
  if (Attribute properties = op->getPropertiesAsAttribute())
    parts.push_back(properties);
  for (Region &region : op->getRegions())
    parts.push_back(region.empty() ? Attribute(builder.getUnitAttr())
                                   : builder.getTypeArrayAttr(llvm::to_vector(
                                         region.getArgumentTypes())));
  return kinds
      .try_emplace({op->getName(), builder.getArrayAttr(parts)}, kinds.size())
      .first->second;
}

Term Vocabulary::unknown(const Twine &name, Type type, ArrayRef<Term> inputs,
                         std::optional<std::string> origin) {
  z3::sort_vector sorts(context);
  z3::expr_vector values(context);
  for (const Term &input : inputs) {
    for (const Lane &lane : input) {
      expr zero = context.num_val(0, lane.bits.get_sort());
      values.push_back(ite(lane.isPoison, zero, lane.bits));
      values.push_back(lane.isPoison);
      sorts.push_back(lane.bits.get_sort());
      sorts.push_back(context.bool_sort());
    }
  }
  auto apply = [&](const std::string &symbol, const z3::sort &sort) {
    if (origin)
      origins[symbol] = *origin;
    return context.function(symbol.c_str(), sorts, sort)(values);
  };
  size_t lanes = countLanes(type);
  z3::sort bits = context.bv_sort(
      lanes > 0 ? integerWidthOf(getElementTypeOrSelf(type)) : opaqueBits);
  Term term;
  for (size_t lane = 0; lane < std::max<size_t>(lanes, 1); ++lane) {
    std::string symbol = (name + "[" + Twine(lane) + "]").str();
    term.push_back(
        {apply(symbol, bits), apply(symbol + "?", context.bool_sort())});
  }
  return term;
}

std::optional<std::string>
Vocabulary::findAbstraction(const expr &claim) const {
  DenseSet<unsigned> seen;
  std::vector<expr> open{claim};
  while (!open.empty()) {
    expr next = open.back();
    open.pop_back();
    if (!seen.insert(next.id()).second)
      continue;
    if (next.decl().decl_kind() == Z3_OP_UNINTERPRETED)
      if (auto found = origins.find(next.decl().name().str());
          found != origins.end())
        return found->second;
    for (unsigned place = 0; place < next.num_args(); ++place)
      open.push_back(next.arg(place));
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

LogicalResult SymbolicRun::giveUp(StringRef why) {
  obstacle = why;
  return failure();
}

SymbolicRun::Terms SymbolicRun::unknowns(const Twine &name, TypeRange types,
                                         Operation *op, ArrayRef<Term> inputs) {
  Terms values;
  for (Type type : types)
    values.push_back(vocabulary.unknown(name + "#" + Twine(values.size()), type,
                                        inputs,
                                        formatStr("'{0}'", op->getName())));
  return values;
}

std::optional<Term> SymbolicRun::runConstant(Operation *op) {
  if (!isa<arith::ConstantOp, index::ConstantOp, index::BoolConstantOp,
           ub::PoisonOp>(op))
    return std::nullopt;
  Type type = op->getResult(0).getType();
  size_t lanes = countLanes(type);
  if (lanes == 0)
    return std::nullopt;
  unsigned width = integerWidthOf(getElementTypeOrSelf(type));
  auto laneOf = [&](const APInt &bits) {
    return Lane{context.bv_val(llvm::toString(bits, 10, false).c_str(), width),
                context.bool_val(false)};
  };
  Attribute value = op->getAttr("value");
  if (isa<ub::PoisonOp>(op))
    return Term(lanes, {context.bv_val(0, width), context.bool_val(true)});
  if (auto number = dyn_cast<IntegerAttr>(value))
    return Term{laneOf(number.getValue())};
  auto numbers = dyn_cast<DenseIntElementsAttr>(value);
  if (!numbers)
    return std::nullopt;
  Term term;
  for (const APInt &bits : numbers)
    term.push_back(laneOf(bits));
  return term;
}

std::optional<SymbolicRun::Terms> SymbolicRun::runLanes(Operation *op,
                                                        const Terms &operands,
                                                        const expr &isReached) {
  if (op->getNumResults() == 0 ||
      !llvm::all_of(op->getOperandTypes(), countLanes) ||
      !llvm::all_of(op->getResultTypes(), countLanes))
    return std::nullopt;
  Terms values(op->getNumResults());
  for (size_t place : llvm::seq(countLanes(op->getResult(0).getType()))) {
    // The condition of a select may be one for all lanes.
    std::vector<Lane> lanes;
    for (const Term &operand : operands)
      lanes.push_back(operand[place % operand.size()]);
    if (isa<arith::SelectOp>(op)) {
      Lane chosen = chooseLane(lanes[0].bits == 1, lanes[1], lanes[2]);
      values[0].push_back({chosen.bits, lanes[0].isPoison || chosen.isPoison});
      continue;
    }
    std::optional<LaneOutcome> outcome = applyIntegerOp(op, lanes);
    if (!outcome)
      return std::nullopt;
    if (!outcome->isUndefined.is_false())
      undefined.push_back(isReached && outcome->isUndefined);
    for (auto [value, lane] : llvm::zip_equal(values, outcome->results))
      value.push_back(lane);
  }
  return values;
}

// A region is run once, on unknown arguments. If two such runs agree, so do any
// number of them.
FailureOr<SymbolicRun::Terms> SymbolicRun::runEvent(Operation *op,
                                                    const Terms &operands,
                                                    const expr &isReached) {
  std::string name = formatStr("event{0}", events.size());
  events.push_back({op, vocabulary.kindOf(op), isReached, operands});
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    if (!region.hasOneBlock())
      return giveUp(formatStr("it depends on '{0}'", op->getName()));
    std::string own = formatStr("{0}.{1}", name, region.getRegionNumber());
    Arrival entry{isReached && context.bool_const(own.c_str()),
                  unknowns(own, region.getArgumentTypes(), op)};
    if (failed(runRegion(region, entry, /*endsInEvent=*/true)))
      return failure();
  }
  return unknowns(name, op->getResultTypes(), op);
}

FailureOr<SymbolicRun::Terms> SymbolicRun::runCall(func::FuncOp callee,
                                                   Arrival entry) {
  if (llvm::is_contained(callers, callee))
    return giveUp("the function calls itself");
  callers.push_back(callee);
  llvm::scope_exit leave([&] { callers.pop_back(); });
  return runRegion(callee.getBody(), std::move(entry), /*endsInEvent=*/false);
}

expr SymbolicRun::branchOn(const Term &condition, const expr &isReached) {
  undefined.push_back(isReached && condition.front().isPoison);
  return condition.front().bits == 1;
}

FailureOr<SymbolicRun::Terms> SymbolicRun::runOp(Operation *op,
                                                 const Terms &operands,
                                                 const expr &isReached) {
  if (std::optional<Term> constant = runConstant(op))
    return Terms{*constant};
  if (std::optional<Terms> values = runLanes(op, operands, isReached))
    return *values;
  if (isa<scf::IfOp>(op)) {
    expr holds = branchOn(operands.front(), isReached);
    std::vector<Arrival> sides;
    for (auto [region, isTaken] :
         llvm::zip_equal(op->getRegions(), std::array{holds, !holds})) {
      FailureOr<Terms> values =
          region.empty() ? Terms()
                         : runRegion(region, {isReached && isTaken, {}},
                                     /*endsInEvent=*/false);
      if (failed(values))
        return failure();
      sides.push_back({isTaken, *values});
    }
    return merge(sides).values;
  }
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
        op, call.getCalleeAttr());
    if (callee && !callee.isExternal())
      return runCall(callee, {isReached, operands});
  }
  if (op->getNumRegions() > 0 || !isPure(op))
    return runEvent(op, operands, isReached);
  return unknowns("op" + Twine(vocabulary.kindOf(op)), op->getResultTypes(), op,
                  operands);
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

SymbolicRun::Arrival SymbolicRun::merge(ArrayRef<Arrival> arrivals) {
  Arrival all = arrivals.back();
  for (const Arrival &one : llvm::reverse(arrivals.drop_back())) {
    all.isTaken = one.isTaken || all.isTaken;
    for (auto [own, rest] : llvm::zip_equal(one.values, all.values))
      for (auto [a, b] : llvm::zip_equal(own, rest))
        b = chooseLane(one.isTaken, a, b);
  }
  return all;
}

FailureOr<SymbolicRun::Terms> SymbolicRun::readOperands(Operation *op,
                                                        const expr &isReached) {
  if (++opsRun > maxOpsRun)
    return giveUp(formatStr("the function has more than {0} ops", maxOpsRun));
  Terms operands;
  for (OpOperand &operand : op->getOpOperands()) {
    auto found = terms.find(operand.get());
    if (found == terms.end())
      return giveUp("a value is used before it is defined");
    operands.push_back(found->second);
    if (onOperand)
      onOperand(operand, isReached, operands.back());
  }
  return operands;
}

FailureOr<SymbolicRun::Terms>
SymbolicRun::runRegion(Region &region, Arrival entry, bool endsInEvent) {
  DenseMap<Block *, std::vector<Arrival>> arrivals;
  arrivals[&region.front()].push_back(std::move(entry));
  std::vector<Arrival> exits;
  DenseSet<Block *> done;
  for (Block *block :
       llvm::ReversePostOrderTraversal<Block *>(&region.front())) {
    done.insert(block);
    if (llvm::any_of(block->getSuccessors(),
                     [&](Block *next) { return done.contains(next); }))
      return giveUp("its branches form a loop");
    auto [isReached, values] = merge(arrivals[block]);
    for (auto [argument, term] : llvm::zip_equal(block->getArguments(), values))
      terms[argument] = term;

    for (Operation &op : *block) {
      FailureOr<Terms> operands = readOperands(&op, isReached);
      if (failed(operands))
        return failure();
      ArrayRef<Term> passed = *operands;
      if (auto branch = dyn_cast<cf::CondBranchOp>(op)) {
        expr holds = branchOn(passed.front(), isReached);
        arrivals[branch.getTrueDest()].push_back(
            {isReached && holds, passed.slice(1, branch.getNumTrueOperands())});
        arrivals[branch.getFalseDest()].push_back(
            {isReached && !holds,
             passed.take_back(branch.getNumFalseOperands())});
      } else if (isa<cf::BranchOp>(op)) {
        arrivals[op.getSuccessor(0)].push_back({isReached, passed});
      } else if (endsInEvent && &op == &block->back()) {
        if (failed(runEvent(&op, *operands, isReached)))
          return failure();
      } else if (isa<func::ReturnOp, scf::YieldOp>(op)) {
        exits.push_back({isReached, passed});
      } else if (&op == &block->back()) {
        return giveUp(formatStr("it depends on '{0}'", op.getName()));
      } else {
        FailureOr<Terms> made = runOp(&op, *operands, isReached);
        if (failed(made))
          return failure();
        for (auto [result, term] : llvm::zip_equal(op.getResults(), *made))
          terms[result] = term;
      }
    }
  }
  return exits.empty() ? Terms() : merge(exits).values;
}

LogicalResult SymbolicRun::run(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    std::optional<std::string> origin;
    if (countLanes(argument.getType()) == 0)
      origin = formatStr("a value of type {0}", argument.getType());
    // An attribute may restrict the argument's values.
    else if (!function_interface_impl::getArgAttrs(function,
                                                   argument.getArgNumber())
                  .empty())
      origin = "an argument that has attributes";
    arguments.push_back(vocabulary.unknown("%arg" + Twine(arguments.size()),
                                           argument.getType(), {}, origin));
  }
  FailureOr<Terms> values =
      runCall(function, {context.bool_val(true), arguments});
  if (failed(values))
    return failure();
  results = std::move(*values);
  return success();
}
