#include "Values.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Onnx/Data.h"
#include "RewriteBench/Reference/Interpreter.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// Shape arithmetic is folded up to this size.
static constexpr int64_t maxFolded = 1024;

void Values::addInput(StringRef name, const TensorSpec &spec) {
  inputNames.push_back(name.str());
  define(name, net.input(name, spec.shape,
                         typeOf(net.getBuilder().getContext(), spec.dtype)));
}

Tensor Values::createWeight(StringRef name, const TensorSpec &spec,
                            Location loc) {
  OpBuilder &builder = net.getBuilder();
  auto type = RankedTensorType::get(spec.shape,
                                    typeOf(builder.getContext(), spec.dtype));
  Uniform range = defaultDistribution(spec.dtype);
  return {builder,
          ParamOp::create(builder, loc, type, name, APFloat(range.low),
                          APFloat(range.high)),
          loc};
}

Expected<Tensor> Values::lookUp(StringRef name, Location loc) {
  if (auto found = defined.find(name); found != defined.end())
    return found->second.at(loc);
  StoredTensor stored = graph.tensors.lookup(name);
  if (!stored)
    return makeError("nothing defines '{0}'", name);
  TensorSpec spec;
  RB_TRY(withContext("the tensor '" + name + "'",
                     reader.describe(stored).moveInto(spec)));
  // Floats stay out of the IR, so that layers of one shape share a kernel.
  if (spec.elements() > (isFloat(spec.dtype) ? 1 : maxFolded)) {
    define(name, createWeight(name, spec, loc));
  } else {
    RB_TRY_ASSIGN(HostTensor contents, reader.read(stored));
    define(name,
           Tensor(net.getBuilder(), nullptr, loc).constant(contents.ref()));
  }
  return defined.at(name);
}

Expected<HostTensor> Values::readLeaf(Value leaf) const {
  if (auto constant = leaf.getDefiningOp<ConstOp>())
    return toHostTensor(cast<DenseElementsAttr>(constant.getValue()));
  if (auto param = leaf.getDefiningOp<ParamOp>()) {
    if (StoredTensor stored = graph.tensors.lookup(param.getName()))
      return reader.read(stored);
    return makeError("it depends on '{0}', which is taken for a weight",
                     param.getName());
  }
  const std::string &name =
      inputNames[cast<BlockArgument>(leaf).getArgNumber()];
  if (!options.inputs.contains(name))
    return makeError("it depends on the values of the input '{0}'; give them "
                     "with --input {0}=FILE",
                     name);
  TensorSpec wanted = specOf(leaf.getType());
  RB_TRY_ASSIGN(HostTensor contents,
                readTensorFileFor(wanted.dtype, options.inputs.at(name)));
  if (contents.spec != wanted)
    return makeError("'{0}' is {1}, but the input '{2}' is {3}",
                     options.inputs.at(name), contents.spec.str(), name,
                     wanted.str());
  return contents;
}

bool Values::dependsOnInputs(const Tensor &tensor) {
  llvm::SetVector<Value> cone;
  cone.insert(tensor.getValue());
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    if (!op)
      return true;
    cone.insert_range(op->getOperands());
  }
  return false;
}

/// The result of `op` on `operands`, rounded to its type.
static Expected<HostTensor> evaluateOp(Operation *op,
                                       ArrayRef<TensorRef> operands) {
  // Run a copy of the op on block arguments, since the interpreter cannot bind
  // data to the results of arbitrary ops.
  Interpreter interpreter;
  Block scratch;
  Operation *copy = op->clone();
  scratch.push_back(copy);
  for (auto [use, contents] :
       llvm::zip_equal(copy->getOpOperands(), operands)) {
    use.set(scratch.addArgument(use.get().getType(), op->getLoc()));
    interpreter.bind(use.get(), contents);
  }
  HostTensor result(specOf(op->getResult(0).getType()));
  // Taking the elements in batches bounds the memory.
  constexpr int64_t batchSize = 1 << 16;
  int64_t count = result.spec.elements();
  for (int64_t first = 0; first < count; first += batchSize) {
    auto positions =
        llvm::to_vector(llvm::seq(first, std::min(first + batchSize, count)));
    for (auto [position, exact] : llvm::zip_equal(
             positions, interpreter.evaluate(copy->getResult(0), positions))) {
      if (!exact.isKnown())
        return makeError("its value depends on how floats are rounded");
      if (isFloat(result.spec.dtype))
        result.set(position, exact.real);
      else
        result.setInteger(position, exact.integer);
    }
  }
  return result;
}

// Rounding after each op, as a runtime does, leaves no doubt about the floor of
// a product.
Expected<HostTensor> Values::evaluate(const Tensor &tensor,
                                      int64_t maxWork) const {
  DenseMap<Value, HostTensor> known;
  SmallVector<Operation *> steps;
  llvm::SetVector<Value> cone;
  cone.insert(tensor.getValue());
  int64_t work = 0;
  for (size_t next = 0; next < cone.size(); ++next) {
    Value value = cone[next];
    Operation *op = value.getDefiningOp();
    if (!op || isa<ParamOp>(op) ||
        (isa<ConstOp>(op) && !getUniformConstant(value))) {
      RB_TRY_ASSIGN(HostTensor contents, readLeaf(value));
      known.try_emplace(value, std::move(contents));
    } else {
      steps.push_back(op);
      cone.insert_range(op->getOperands());
    }
    work += llvm::product_of(shapeOf(value));
    if (work > maxWork)
      return makeError("it takes more than {0} elements to compute", maxWork);
  }
  llvm::sort(steps, std::mem_fn(&Operation::isBeforeInBlock));
  for (Operation *op : steps) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return known.at(value).ref(); });
    RB_TRY_ASSIGN(HostTensor result, evaluateOp(op, operands));
    known.try_emplace(op->getResult(0), std::move(result));
  }
  return known.at(tensor.getValue());
}

bool Values::isSmallConstant(const Tensor &tensor) {
  return tensor.getValue().getDefiningOp<ConstOp>() &&
         tensor.elements() <= maxFolded;
}

Tensor Values::fold(const Tensor &tensor) const {
  if (tensor.elements() > maxFolded ||
      isa_and_present<ConstOp, ParamOp>(tensor.getValue().getDefiningOp()))
    return tensor;
  std::optional<HostTensor> contents = expectedToOptional(evaluate(tensor));
  return contents ? tensor.constant(contents->ref()) : tensor;
}

static Value skipMovementAndCasts(Value value) {
  while (isa_and_present<MovementOp, CastOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

void Values::limitFloats(const Tensor &tensor, Uniform range) {
  Value value = skipMovementAndCasts(tensor.getValue());
  if (isa<BlockArgument>(value) && isFloat(specOf(value.getType()).dtype))
    net.setRange({net.getBuilder(), value, value.getLoc()}, range);
}

void Values::limit(const Tensor &tensor, Uniform range, bool isGuess) {
  Value value = skipMovementAndCasts(tensor.getValue());
  DType dtype = specOf(value.getType()).dtype;
  if (!isa<BlockArgument>(value) || isFloat(dtype) || dtype == DType::I1 ||
      (isGuess && limits.contains(value)))
    return;
  range.high =
      std::min({range.high, double(limitsOf(dtype).second) + 1, 0x1p53});
  if (auto known = limits.find(value); known != limits.end())
    range = {std::max(range.low, known->second.low),
             std::min(range.high, known->second.high)};
  if (range.low >= range.high)
    return;
  if (!isGuess)
    limits[value] = range;
  net.setRange({net.getBuilder(), value, value.getLoc()}, range);
}

static Uniform rangeForUse(Value weight) {
  Operation *use = nullptr;
  auto follow = [&](Value value) {
    return use = value.use_empty() ? nullptr : *value.user_begin();
  };
  for (follow(weight); isa_and_present<MovementOp, CastOp>(use);)
    follow(use->getResult(0));
  bool scales = isa_and_present<MulOp, DivOp, SqrtOp>(use);
  if (use && use->getNumResults() == 1)
    follow(use->getResult(0));
  if (auto sum = dyn_cast_if_present<ReduceOp>(use); sum && scales)
    return weightRange(
        std::max<int64_t>(sum.getInput().getType().getNumElements(), 1) /
        std::max<int64_t>(sum.getType().getNumElements(), 1));
  // A variance has a little added before its root is taken.
  return scales || isa_and_present<SqrtOp>(use) ? nearOne : nearZero;
}

void bench::chooseWeightRanges(Block &body) {
  for (ParamOp param : body.getOps<ParamOp>()) {
    if (!isa<FloatType>(param.getType().getElementType()))
      continue;
    Uniform range = rangeForUse(param);
    param.setLow(APFloat(range.low));
    param.setHigh(APFloat(range.high));
  }
}
