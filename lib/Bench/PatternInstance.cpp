#include "PatternInstance.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::bench;

static bool canBeConstant(Type type) {
  if (isa<VectorType, RankedTensorType>(type))
    return cast<ShapedType>(type).hasStaticShape() &&
           getElementTypeOrSelf(type).isIntOrIndexOrFloat();
  return type.isIntOrIndexOrFloat();
}

static Type withElement(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && element.isIntOrIndexOrFloat() ? shaped.clone(element)
                                                 : element;
}

/// `type` with every extent 2. A rule that confuses two axes then gives valid
/// IR, and so shows as a wrong result.
static Type withEqualExtents(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return type;
  return shaped.clone(SmallVector<int64_t>(shaped.getRank(), 2));
}

static bool isRange(Value handle) {
  return isa<pdl::RangeType>(handle.getType());
}

namespace {
/// A handle is a value of the pattern, and stands for an op, a value, a type or
/// an attribute of the instance. Each method returns null on a wrong guess.
class Instantiator {
public:
  Instantiator(pdl::PatternOp pattern, const InstanceStock &stock, Dice &dice,
               func::FuncOp function)
      : pattern(pattern), stock(stock), dice(dice), function(function),
        builder(OpBuilder::atBlockEnd(function.addEntryBlock())) {}
  LogicalResult run();

private:
  Type knownType(Value handle);
  Type knownTypeOfValue(Value handle);
  Type guessType(Type near);
  Operation *pickSample(pdl::OperationOp node, Type wanted);
  TypedAttr constantFor(Value handle, Type type);
  Value buildLeaf(Value handle, Type type, Value sample);
  Value buildValue(Value handle, Type wanted, Value sample);
  LogicalResult addResults(pdl::OperationOp node, Operation *sample,
                           Type wanted, OperationState &state);
  LogicalResult addOperands(pdl::OperationOp node, Operation *sample,
                            OperationState &state);
  LogicalResult addAttributes(pdl::OperationOp node, OperationState &state);
  Operation *buildOp(pdl::OperationOp node, Type wanted);

  pdl::PatternOp pattern;
  const InstanceStock &stock;
  Dice &dice;
  func::FuncOp function;
  OpBuilder builder;
  /// The type that most guesses use.
  Type usualType;
  /// Out of 4, how many ops take their types from their sample.
  int64_t copiedShare = 0;
  DenseMap<Value, Operation *> ops;
  DenseMap<Value, SmallVector<Value>> values;
  DenseMap<Value, Type> types;
  DenseMap<Value, Attribute> attributes;
};
} // namespace

Type Instantiator::knownType(Value handle) {
  if (!handle)
    return nullptr;
  auto declared = handle.getDefiningOp<pdl::TypeOp>();
  return declared && declared.getConstantType() ? *declared.getConstantType()
                                                : types.lookup(handle);
}

Type Instantiator::knownTypeOfValue(Value handle) {
  if (auto found = values.find(handle); found != values.end())
    return found->second.front().getType();
  auto operand = handle.getDefiningOp<pdl::OperandOp>();
  return operand ? knownType(operand.getValueType()) : nullptr;
}

Type Instantiator::guessType(Type near) {
  if (!dice.oneIn(3))
    return near;
  return withElement(near, dice.pick<Type>({builder.getI1Type(),
                                            getElementTypeOrSelf(usualType),
                                            dice.pickFrom(stock.scalars)}));
}

/// Prefers one whose result has the `wanted` type.
Operation *Instantiator::pickSample(pdl::OperationOp node, Type wanted) {
  auto found = stock.samples.find(node.getOpName().value_or(""));
  if (found == stock.samples.end())
    return nullptr;
  ArrayRef<Operation *> named = found->second;
  size_t start = dice.between(0, int64_t(named.size()) - 1);
  for (size_t offset = 0; wanted && offset < named.size(); ++offset)
    if (Operation *sample = named[(start + offset) % named.size()];
        llvm::is_contained(sample->getResultTypes(), wanted))
      return sample;
  return named[start];
}

/// A constant for `handle`. A number that is passed to a native constraint
/// along with it is a good guess, since it is likely to be its bound or its
/// value.
TypedAttr Instantiator::constantFor(Value handle, Type type) {
  SmallVector<double> hints;
  if (handle)
    for (Operation *user : handle.getUsers())
      if (isa<pdl::ApplyNativeConstraintOp>(user))
        for (Value argument : user->getOperands())
          if (auto given = argument.getDefiningOp<pdl::AttributeOp>()) {
            Attribute value = given.getValueAttr();
            if (auto integer = dyn_cast_if_present<IntegerAttr>(value))
              hints.push_back(integer.getValue().signedRoundToDouble());
            else if (auto real = dyn_cast_if_present<FloatAttr>(value))
              hints.push_back(real.getValueAsDouble());
          }
  if (hints.empty() || dice.oneIn(4))
    return dice.constant(type);
  return splatOf(type, dice.pickFrom(hints));
}

/// An argument or a constant. `sample` is the sample's operand in this place.
Value Instantiator::buildLeaf(Value handle, Type type, Value sample) {
  Location loc = function.getLoc();
  // Often reuse the sample's constant, which may be an index that must stay in
  // bounds.
  if (TypedAttr value; sample && sample.getType() == type &&
                       matchPattern(sample, m_Constant(&value)) &&
                       canBeConstant(type) && dice.oneIn(2))
    return stock.createConstant(builder, loc, value);
  bool isConstrained =
      handle && llvm::any_of(handle.getUsers(),
                             llvm::IsaPred<pdl::ApplyNativeConstraintOp>);
  if (canBeConstant(type) && dice.oneIn(isConstrained ? 2 : 5))
    return stock.createConstant(builder, loc, constantFor(handle, type));
  return function.front().addArgument(type, loc);
}

Value Instantiator::buildValue(Value handle, Type wanted, Value sample) {
  if (auto result = handle.getDefiningOp<pdl::ResultOp>()) {
    Operation *op =
        buildOp(result.getParent().getDefiningOp<pdl::OperationOp>(), wanted);
    return op && result.getIndex() < op->getNumResults()
               ? op->getResult(result.getIndex())
               : Value();
  }
  if (auto results = handle.getDefiningOp<pdl::ResultsOp>()) {
    Operation *op =
        buildOp(results.getParent().getDefiningOp<pdl::OperationOp>(), wanted);
    unsigned index = results.getIndex().value_or(0);
    return op && index < op->getNumResults() ? op->getResult(index) : Value();
  }
  if (!values.contains(handle)) {
    Type type = knownTypeOfValue(handle);
    Value leaf = buildLeaf(handle, type ? type : wanted, sample);
    values[handle] = {leaf};
    if (auto operand = handle.getDefiningOp<pdl::OperandOp>();
        operand && operand.getValueType())
      types[operand.getValueType()] = leaf.getType();
  }
  return values[handle].front();
}

LogicalResult Instantiator::addResults(pdl::OperationOp node, Operation *sample,
                                       Type wanted, OperationState &state) {
  SmallVector<Value> handles = node.getTypeValues();
  if (llvm::any_of(handles, isRange))
    handles.assign(sample ? sample->getNumResults()
                          : !state.name.hasTrait<OpTrait::ZeroResults>(),
                   nullptr);
  if (sample && sample->getNumResults() != handles.size())
    return failure();
  for (auto [index, handle] : llvm::enumerate(handles)) {
    Type type = knownType(handle);
    if (!type && sample)
      type = sample->getResult(index).getType();
    if (!type && index == 0)
      type = wanted;
    if (!type)
      type = dice.oneIn(4) ? builder.getI1Type() : guessType(usualType);
    if (handle)
      types[handle] = type;
    state.addTypes(type);
  }
  return success();
}

LogicalResult Instantiator::addOperands(pdl::OperationOp node,
                                        Operation *sample,
                                        OperationState &state) {
  // A range takes the operands that the other handles leave over.
  auto count = int64_t(node.getOperandValues().size());
  int64_t spare =
      sample ? sample->getNumOperands() - count : dice.between(-1, 2);
  if (sample && spare != 0 && llvm::none_of(node.getOperandValues(), isRange))
    return failure();
  Type near = state.types.empty() ? usualType : state.types.front();
  // An op with an i1 result is likely a comparison, whose operands have another
  // type.
  if (getElementTypeOrSelf(near).isInteger(1) && !dice.oneIn(4))
    near = withElement(near, getElementTypeOrSelf(usualType));
  else
    near = guessType(near);
  auto add = [&](Value handle) {
    size_t index = state.operands.size();
    Value own = sample && index < sample->getNumOperands()
                    ? sample->getOperand(index)
                    : nullptr;
    Type type = own ? own.getType() : near;
    if (!own && dice.oneIn(2))
      type = guessType(near);
    state.addOperands(handle ? buildValue(handle, type, own)
                             : buildLeaf(nullptr, type, own));
  };
  for (Value handle : node.getOperandValues()) {
    if (!handle.getDefiningOp<pdl::OperandsOp>()) {
      add(handle);
    } else if (values.contains(handle)) {
      state.addOperands(values[handle]);
    } else {
      size_t first = state.operands.size();
      for (int64_t left = std::exchange(spare, 0); left >= 0; --left)
        add(nullptr);
      values[handle] = llvm::to_vector(llvm::drop_begin(state.operands, first));
    }
  }
  return failure(llvm::is_contained(state.operands, Value()));
}

LogicalResult Instantiator::addAttributes(pdl::OperationOp node,
                                          OperationState &state) {
  for (auto [name, handle] :
       llvm::zip_equal(node.getAttributeValueNames().getAsRange<StringAttr>(),
                       node.getAttributeValues())) {
    Attribute &value = attributes[handle];
    if (auto given = handle.getDefiningOp<pdl::AttributeOp>(); given && !value)
      value = given.getValueAttr();
    if (!value)
      value = state.attributes.get(name);
    if (!value)
      return failure();
    state.attributes.set(name, value);
  }
  return success();
}

Operation *Instantiator::buildOp(pdl::OperationOp node, Type wanted) {
  if (!node)
    return nullptr;
  if (Operation *built = ops.lookup(node))
    return built;
  Operation *sample = pickSample(node, wanted);
  if (!sample && !node.getOpName())
    return nullptr;
  OperationState state(function.getLoc(), sample
                                              ? sample->getName().getStringRef()
                                              : *node.getOpName());
  if (sample) {
    state.addAttributes(sample->getAttrDictionary().getValue());
    llvm::SetVector<Value> captured;
    getUsedValuesDefinedAbove(sample->getRegions(), captured);
    IRMapping mapping;
    for (Value value : captured)
      mapping.map(value, buildLeaf(nullptr, value.getType(), value));
    for (Region &region : sample->getRegions())
      region.cloneInto(state.addRegion(), mapping);
    // The samples cover few of the types that an op takes, so often guess the
    // types instead.
    if (sample->getNumRegions() == 0 && sample->getNumResults() > 0 &&
        dice.between(1, 4) > copiedShare) {
      if (!wanted && dice.oneIn(3))
        wanted = withEqualExtents(sample->getResult(0).getType());
      sample = nullptr;
    }
  }
  if (failed(addResults(node, sample, wanted, state)))
    return nullptr;
  if (state.name.hasTrait<OpTrait::ConstantLike>() && !state.types.empty() &&
      canBeConstant(state.types.front()))
    state.attributes.set("value", dice.constant(state.types.front()));
  if (failed(addOperands(node, sample, state)) ||
      failed(addAttributes(node, state)))
    return nullptr;
  return ops[node] = builder.create(state);
}

LogicalResult Instantiator::run() {
  Block &body = pattern.getBodyRegion().front();
  SmallVector<Type> named;
  for (Operation &op : body) {
    if (auto type = dyn_cast<pdl::TypeOp>(op); type && type.getConstantType())
      named.push_back(*type.getConstantType());
    if (auto given = dyn_cast<pdl::AttributeOp>(op))
      if (auto typed = dyn_cast_if_present<TypedAttr>(given.getValueAttr());
          typed && canBeConstant(typed.getType()))
        named.push_back(typed.getType());
  }
  usualType =
      dice.pickFrom(named.empty() || dice.oneIn(2) ? stock.scalars : named);
  copiedShare = dice.pick({0, 0, 2, 4});

  // Users come first, so that an op is asked for the type that its user needs.
  SmallVector<Value> results;
  for (pdl::OperationOp node : llvm::reverse(body.getOps<pdl::OperationOp>())) {
    if (ops.contains(node))
      continue;
    Operation *op = buildOp(node, nullptr);
    if (!op)
      return failure();
    llvm::append_range(results, op->getResults());
  }
  func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           ValueRange(results).getTypes()));
  return verify(function);
}

OwningOpRef<func::FuncOp> bench::instantiatePattern(Operation *pattern,
                                                    const InstanceStock &stock,
                                                    Dice &dice, Location loc) {
  MLIRContext *context = pattern->getContext();
  ScopedDiagnosticHandler silence(context,
                                  [](Diagnostic &) { return success(); });
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(loc, "main", FunctionType::get(context, {}, {}));
  if (failed(Instantiator(cast<pdl::PatternOp>(pattern), stock, dice, *function)
                 .run()))
    return nullptr;
  return function;
}
