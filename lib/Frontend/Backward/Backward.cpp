//===- Backward.cpp -------------------------------------------------------===//
//
// Walks a model from its outputs to its weights. Each op adds a term to the
// gradient of each operand, and a value's terms are summed when it is reached.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Frontend/Backward.h"

#include "Gradients.h"
#include "RewriteBench/Frontend/Functions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// The unit attribute of a `uop.param` that gets no gradient.
static constexpr StringLiteral frozenParamAttr = "rewrite_bench.frozen";

namespace {
/// The elements from `low` up to `high` on every axis.
struct Box {
  static Box at(ArrayRef<int64_t> offsets, ArrayRef<int64_t> shape) {
    Box box{Shape(offsets), Shape(shape)};
    for (auto [end, offset] : llvm::zip_equal(box.high, offsets))
      end += offset;
    return box;
  }
  static Box around(Value value) {
    return at(Shape(shapeOf(value).size(), 0), shapeOf(value));
  }
  static Box insidePadding(PadOp pad) {
    return at(pad.getOffsets(), shapeOf(pad.getInput()));
  }

  Box hull(Box other) const {
    for (size_t axis = 0; axis < low.size(); ++axis) {
      other.low[axis] = std::min(low[axis], other.low[axis]);
      other.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return other;
  }
  bool misses(const Box &other) const {
    return llvm::any_of(llvm::seq(low.size()), [&](size_t axis) {
      return high[axis] <= other.low[axis] || other.high[axis] <= low[axis];
    });
  }
  /// `x`, which fills this box, with zeros in the rest of `outer`.
  Tensor padTo(const Box &outer, const Tensor &x) const {
    Shape before = low, after = outer.high;
    for (size_t axis = 0; axis < low.size(); ++axis) {
      before[axis] -= outer.low[axis];
      after[axis] -= high[axis];
    }
    return x.pad(before, after);
  }
  bool operator==(const Box &) const = default;

  Shape low, high;
};

/// One user's part of a gradient. It is zero outside its box.
struct GradientTerm {
  Factors factors;
  Box box;
};

class Differentiator {
public:
  Differentiator(Block &body, ArrayRef<Value> weights);

  Error run();
  /// The sum of the gradients of `uses`, which are all one weight.
  Value gradientOf(ArrayRef<Value> uses);

private:
  void findConcats(Operation *op);
  Tensor inLayerOf(Value value);
  void addTerm(Value value, Factors factors) {
    if (varying.contains(value))
      terms[value].push_back({std::move(factors), Box::around(value)});
  }
  void reverseMovement(MovementOp op, const Tensor &gradient);
  bool reverseBroadcast(MovementOp op, ArrayRef<GradientTerm> own);
  Error reverse(Operation *op, ArrayRef<GradientTerm> own);

  Block &body;
  OpBuilder builder;
  /// The values that depend on a weight.
  DenseSet<Value> varying;
  /// For each pad, and each select that joins pads which do not overlap, the
  /// box outside which it is zero.
  DenseMap<Value, Box> joined;
  DenseMap<Value, SmallVector<GradientTerm, 1>> terms;
};
} // namespace

static bool canHaveGradient(Value value) {
  return isa<FloatType>(getElementTypeOrSelf(value)) &&
         !llvm::is_contained(shapeOf(value), 0);
}

Differentiator::Differentiator(Block &body, ArrayRef<Value> weights)
    : body(body), builder(body.getTerminator()) {
  varying.insert_range(llvm::make_filter_range(weights, canHaveGradient));
  for (Operation &op : body.without_terminator()) {
    findConcats(&op);
    auto reduce = dyn_cast<ReduceOp>(op);
    if (canHaveGradient(op.getResult(0)) && !isa<FloorOp>(op) &&
        !(reduce && onlyStabilizesSoftmax(reduce)) &&
        llvm::any_of(op.getOperands(),
                     [&](Value operand) { return varying.contains(operand); }))
      varying.insert(op.getResult(0));
  }
}

void Differentiator::findConcats(Operation *op) {
  if (auto pad = dyn_cast<PadOp>(op))
    joined[pad] = Box::insidePadding(pad);
  auto select = dyn_cast<WhereOp>(op);
  PadOp mask = select ? select.getCondition().getDefiningOp<PadOp>() : nullptr;
  if (!mask || getIntegerConstant(mask.getInput()) != -1)
    return;
  Box box = Box::insidePadding(mask);
  auto part = joined.find(select.getOnTrue()),
       rest = joined.find(select.getOnFalse());
  if (part == joined.end() || rest == joined.end() || part->second != box ||
      !box.misses(rest->second))
    return;
  Box both = box.hull(rest->second);
  joined[select] = both;
}

/// `value`, whose new users belong to the backward pass of its layer.
Tensor Differentiator::inLayerOf(Value value) {
  Location loc = value.getLoc();
  if (auto named = loc->findInstanceOf<NameLoc>())
    loc = NameLoc::get(
        builder.getStringAttr(named.getName().getValue() + Twine(".backward")));
  return {builder, value, loc};
}

/// The sum of `terms` over `box`. They are added as a balanced tree, so that
/// each of many small slices is not padded to the whole box.
static Tensor addByHalves(ArrayRef<const GradientTerm *> terms,
                          const Box &box) {
  Box covered = terms.front()->box;
  for (const GradientTerm *term : terms)
    covered = covered.hull(term->box);
  if (terms.size() == 1)
    return covered.padTo(box, terms.front()->factors.multiply());
  Tensor first = addByHalves(terms.take_front(terms.size() / 2), covered);
  return covered.padTo(
      box, first + addByHalves(terms.drop_front(terms.size() / 2), covered));
}

static Tensor addTerms(ArrayRef<GradientTerm> terms, Value value) {
  auto byPlace = llvm::to_vector(llvm::make_pointer_range(terms));
  llvm::sort(byPlace, [](const GradientTerm *a, const GradientTerm *b) {
    return a->box.low != b->box.low ? a->box.low < b->box.low : a < b;
  });
  return addByHalves(byPlace, Box::around(value));
}

/// The gradient of the input of `op`.
static Tensor sumOverCopies(ExpandOp op, const Tensor &gradient) {
  ArrayRef<int64_t> shape = shapeOf(op.getInput());
  auto axes =
      llvm::filter_to_vector(llvm::seq(gradient.rank()), [&](int64_t axis) {
        return shape[axis] != gradient.dim(axis);
      });
  return axes.empty() ? gradient : gradient.sum(axes).reshape(shape);
}

void Differentiator::reverseMovement(MovementOp op, const Tensor &gradient) {
  Value input = op->getOperand(0);
  ArrayRef<int64_t> shape = shapeOf(input);
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ReshapeOp) { addTerm(input, gradient.reshape(shape)); })
      .Case([&](ExpandOp expand) {
        addTerm(input, sumOverCopies(expand, gradient));
      })
      .Case([&](PermuteOp permute) {
        Shape inverse(shape.size());
        for (auto [index, axis] : llvm::enumerate(permute.getOrder()))
          inverse[axis] = int64_t(index);
        addTerm(input, gradient.permute(inverse));
      })
      .Case([&](PadOp pad) {
        addTerm(input, gradient.shrink(pad.getOffsets(), shape));
      })
      .Case([&](ShrinkOp shrink) {
        terms[input].push_back(
            {gradient, Box::at(shrink.getOffsets(), gradient.shape())});
      })
      .Case([&](FlipOp flip) { addTerm(input, gradient.flip(flip.getAxes())); })
      .DefaultUnreachable("not a movement op of the graph form");
}

/// Reverses an expand, or the windows that end in `op`, term by term, so that
/// each product gets a sum of its own. Returns false if `op` is neither.
bool Differentiator::reverseBroadcast(MovementOp op,
                                      ArrayRef<GradientTerm> own) {
  Box whole = Box::around(op->getResult(0));
  if (llvm::any_of(own,
                   [&](const GradientTerm &term) { return term.box != whole; }))
    return false;
  std::optional<Unfolding> windows = Unfolding::endingIn(op);
  if (!windows && !isa<ExpandOp>(op))
    return false;
  for (const GradientTerm &term : own) {
    if (windows)
      addTerm(windows->source, windows->fold(term.factors));
    else
      reverseMovement(op, term.factors.multiply());
  }
  return true;
}

Error Differentiator::reverse(Operation *op, ArrayRef<GradientTerm> own) {
  auto movement = dyn_cast<MovementOp>(op);
  if (movement && reverseBroadcast(movement, own))
    return Error::success();
  Value result = op->getResult(0);
  Tensor gradient = addTerms(own, result).at(inLayerOf(result).getLoc());
  if (movement) {
    reverseMovement(movement, gradient);
  } else if (auto reduce = dyn_cast<ReduceOp>(op)) {
    addTerm(reduce.getInput(), reductionGradient(reduce, gradient));
  } else if (auto gather = dyn_cast<GatherOp>(op)) {
    RB_TRY_ASSIGN(Tensor scattered, gatherGradient(gather, gradient));
    addTerm(gather.getSource(), scattered);
  } else {
    // The selects of a concat pass the gradient on unmasked, since each part
    // reads only its own box.
    for (OpOperand &operand : op->getOpOperands())
      if (varying.contains(operand.get()))
        addTerm(operand.get(), joined.contains(result)
                                   ? gradient
                                   : elementwiseGradient(operand, gradient));
  }
  return Error::success();
}

Error Differentiator::run() {
  auto forward =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  // Each output is its own gradient.
  for (Value output : body.getTerminator()->getOperands())
    addTerm(output, inLayerOf(output));
  for (Operation *op : llvm::reverse(forward)) {
    auto found = terms.find(op->getResult(0));
    if (found == terms.end() || isa<ParamOp>(op))
      continue;
    SmallVector<GradientTerm, 1> own = std::move(found->second);
    if (Error error = reverse(op, own)) {
      auto named = op->getLoc()->findInstanceOf<NameLoc>();
      return withContext(named ? named.getName().getValue()
                               : op->getName().getStringRef(),
                         std::move(error));
    }
  }
  return Error::success();
}

Value Differentiator::gradientOf(ArrayRef<Value> uses) {
  SmallVector<GradientTerm> all;
  for (Value use : uses)
    llvm::append_range(all, terms.lookup(use));
  Value weight = uses.front();
  return (all.empty() ? inLayerOf(weight).full(0) : addTerms(all, weight))
      .getValue();
}

void bench::freezeWeight(Value value) {
  while (auto cast = value.getDefiningOp<CastOp>())
    value = cast.getInput();
  if (auto param = value.getDefiningOp<ParamOp>())
    param->setAttr(frozenParamAttr, UnitAttr::get(value.getContext()));
}

static bool isTrained(ParamOp param) {
  StringRef name = param.getName();
  return isa<FloatType>(param.getType().getElementType()) &&
         !param->hasAttr(frozenParamAttr) && !name.ends_with("running_mean") &&
         !name.ends_with("running_var");
}

/// The values that hold each weight, by its name and type.
using WeightUses =
    llvm::MapVector<std::pair<StringAttr, Type>, SmallVector<Value, 1>>;

static WeightUses findWeights(func::FuncOp model) {
  WeightUses weights;
  for (ParamOp param : model.getOps<ParamOp>())
    if (isTrained(param))
      weights[{param.getNameAttr(), param.getType()}].push_back(param);
  if (!weights.empty())
    return weights;
  for (BlockArgument input : model.getArguments()) {
    unsigned index = input.getArgNumber();
    auto name = model.getArgAttrOfType<StringAttr>(index, inputNameAttr);
    if (!name)
      name = StringAttr::get(model.getContext(), "input_" + Twine(index));
    if (isa<FloatType>(getElementTypeOrSelf(input)))
      weights[{name, input.getType()}].push_back(input);
  }
  return weights;
}

/// A unit attribute of the model's function. It is outside the dialect's
/// namespace, so that a build which does not know it still accepts the model.
static constexpr StringLiteral gradientsAttr = "rewrite_bench.gradients";

bool bench::yieldsGradients(ModuleOp model) {
  return model.getBody()->front().hasAttr(gradientsAttr);
}

Error bench::differentiate(ModuleOp model) {
  auto function = cast<func::FuncOp>(model.getBody()->front());
  Block &body = function.front();
  WeightUses weights = findWeights(function);
  if (weights.empty())
    return makeError("it has no weight or input that holds floats");
  if (llvm::none_of(body.getTerminator()->getOperands(), canHaveGradient))
    return makeError("it has no output that holds floats, and so no loss");

  SmallVector<Value> leaves, gradients;
  for (const auto &[key, uses] : weights)
    llvm::append_range(leaves, uses);
  Differentiator differentiator(body, leaves);
  RB_TRY(differentiator.run());
  Builder builder(model);
  SmallVector<DictionaryAttr> names;
  for (const auto &[key, uses] : weights) {
    gradients.push_back(differentiator.gradientOf(uses));
    names.push_back(builder.getDictionaryAttr(builder.getNamedAttr(
        inputNameAttr, builder.getStringAttr(key.first.getValue() + ".grad"))));
  }
  body.getTerminator()->setOperands(gradients);
  function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                           ValueRange(gradients).getTypes()));
  function.setAllResultAttrs(names);
  function->setAttr(gradientsAttr, builder.getUnitAttr());

  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  recomputeBroadcasts(body);
  return Error::success();
}
