//===- Index.cpp ----------------------------------------------------------===//
//
// From the view form to the index form.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Lowering/Passes.h"

#include "Rebuilder.h"
#include "RewriteBench/Dialect/UniqueOps.h"

using namespace mlir;
using namespace mlir::uop;

namespace {
/// One index per axis. Null stands for zero.
using Coordinates = SmallVector<Value, 8>;

/// Where an element lies, and whether it holds data. Null is 0 and true.
struct Address {
  Value index, gate;
};

/// Builds scalar ops, and shares those that are equal.
class IndexBuilder {
public:
  explicit IndexBuilder(StoreOp store) : builder(store), loc(store.getLoc()) {}

  /// A new range for the group's next axis, or zero if the axis is a unit one.
  Value createRange(int64_t extent) {
    return extent == 1 ? Value()
                       : RangeOp::create(builder, loc, nextAxis++, extent);
  }

  void enterReduce(ReduceOp op, Coordinates &at);
  Value build(Operation *op, const Coordinates &at, const Coordinates &inner,
              ValueRange operands);
  void buildStore(StoreOp store, const Coordinates &at, Value value);

private:
  Value constant(TypedAttr value);
  Value index(int64_t value) { return constant(builder.getIndexAttr(value)); }
  Value orZero(Value value) { return value ? value : index(0); }
  Value share(OperationName name, Type type, ValueRange operands);

  template <typename Op>
  Value share(Type type, ValueRange operands) {
    return share(*RegisteredOperationName::lookup(TypeID::get<Op>(),
                                                  builder.getContext()),
                 type, operands);
  }
  template <typename Op>
  Value binary(Value lhs, Value rhs) {
    return share<Op>(std::is_same_v<Op, LtOp> ? builder.getI1Type()
                                              : lhs.getType(),
                     {lhs, rhs});
  }
  /// `lhs Op rhs`, where null stands for the op's identity.
  template <typename Op>
  Value join(Value lhs, Value rhs) {
    if (lhs && rhs)
      return binary<Op>(lhs, rhs);
    return lhs ? lhs : rhs;
  }

  Coordinates unflatten(Value position, const View &view);
  Address address(ArrayRef<View> views, Coordinates at);
  Value buildIota(IotaOp op, const Coordinates &at);
  Value buildGather(GatherOp op, Value position);

  OpBuilder builder;
  Location loc;
  int64_t nextAxis = 0;
  UniqueOps built;
};
} // namespace

Value IndexBuilder::constant(TypedAttr value) {
  Operation *known = built.find({builder.getBlock(), value});
  return (known ? known
                : built.insert(
                      ConstOp::create(builder, loc, value.getType(), value)))
      ->getResult(0);
}

Value IndexBuilder::share(OperationName name, Type type, ValueRange operands) {
  Operation *known =
      built.find({builder.getBlock(), name.getTypeID(), type, operands});
  return (known ? known
                : built.insert(builder.create(
                      OperationState(loc, name, operands, type))))
      ->getResult(0);
}

Coordinates IndexBuilder::unflatten(Value position, const View &view) {
  Coordinates at;
  for (auto [axis, weight] :
       llvm::zip_equal(view.axes, rowMajorStrides(view.shape()))) {
    if (!position || axis.extent == 1 ||
        (axis.stride == 0 && !axis.isMasked())) {
      at.emplace_back();
      continue;
    }
    Value above =
        weight == 1 ? position : binary<DivOp>(position, index(weight));
    at.push_back(binary<ModOp>(above, index(axis.extent)));
  }
  return at;
}

Address IndexBuilder::address(ArrayRef<View> views, Coordinates at) {
  Address result;
  for (auto [depth, view] : llvm::enumerate(views)) {
    if (depth > 0)
      at = unflatten(result.index, view);
    result.index = nullptr;
    for (auto [axis, coordinate] : llvm::zip_equal(view.axes, at)) {
      auto require = [&](Value lhs, Value rhs) {
        result.gate = join<AndOp>(result.gate, binary<LtOp>(lhs, rhs));
      };
      if (axis.low > 0) {
        Value below = index(axis.low - 1);
        require(below, orZero(coordinate));
      }
      if (axis.high < axis.extent) {
        Value above = index(axis.high);
        require(orZero(coordinate), above);
      }
      if (!coordinate || axis.stride == 0)
        continue;
      Value factor = axis.stride == 1 ? Value() : index(axis.stride);
      result.index = join<AddOp>(result.index, join<MulOp>(coordinate, factor));
    }
    if (view.offset != 0)
      result.index = join<AddOp>(result.index, index(view.offset));
  }
  return result;
}

// The ranges are numbered as the op lists its axes, which is also their order
// once a view has been pushed through it.
void IndexBuilder::enterReduce(ReduceOp op, Coordinates &at) {
  ArrayRef<int64_t> shape = shapeOf(op.getInput());
  Coordinates ranges(shape.size());
  for (int64_t axis : op.getAxes())
    ranges[axis] = createRange(shape[axis]);
  for (auto [axis, range] : llvm::enumerate(ranges))
    if (llvm::is_contained(op.getAxes(), int64_t(axis)))
      at.insert(at.begin() + axis, range);
}

Value IndexBuilder::buildIota(IotaOp op, const Coordinates &at) {
  auto [position, gate] = address(op.asViews(), at);
  position = orZero(position);
  if (gate)
    position = share<WhereOp>(position.getType(), {gate, position, index(0)});
  return share<CastOp>(builder.getI64Type(), position);
}

Value IndexBuilder::buildGather(GatherOp op, Value position) {
  position = share<CastOp>(builder.getIndexType(), position);
  Value above = binary<LtOp>(index(-1), position);
  Value below =
      binary<LtOp>(position, index(llvm::product_of(shapeOf(op.getSource()))));
  return share<LoadAtOp>(
      op.getType().getElementType(),
      {op.getSource(), position, binary<AndOp>(above, below)});
}

Value IndexBuilder::build(Operation *op, const Coordinates &at,
                          const Coordinates &inner, ValueRange operands) {
  loc = op->getLoc();
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (auto uniform = dyn_cast<ConstOp>(op))
    return constant(getUniformConstant(uniform));
  if (auto valid = dyn_cast<ValidOp>(op)) {
    Value gate = address(toViews(valid.getViews()), at).gate;
    return gate ? gate : constant(builder.getIntegerAttr(type, 1));
  }
  if (auto load = dyn_cast<LoadOp>(op)) {
    auto [position, gate] = address(toViews(load.getViews()), at);
    SmallVector<Value, 3> loadOperands{load.getBuffer(), orZero(position)};
    if (gate)
      loadOperands.push_back(gate);
    return share<LoadAtOp>(type, loadOperands);
  }
  if (auto iota = dyn_cast<IotaOp>(op))
    return buildIota(iota, at);
  if (auto gather = dyn_cast<GatherOp>(op))
    return buildGather(gather, operands.front());
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    Coordinates ranges;
    for (int64_t axis : reduce.getAxes())
      if (inner[axis])
        ranges.push_back(inner[axis]);
    if (ranges.empty())
      return operands.front();
    return ReduceOverOp::create(builder, loc, type, reduce.getKind(),
                                operands.front(), ranges);
  }
  return share(op->getName(), type, operands);
}

void IndexBuilder::buildStore(StoreOp store, const Coordinates &at,
                              Value value) {
  loc = store.getLoc();
  StoreAtOp::create(builder, loc, value, store.getBuffer(),
                    orZero(address(toViews(store.getViews()), at).index));
  // A `uop.valid` uses only the gate of its address.
  for (Operation *op = store->getPrevNode(); op;) {
    Operation *current = std::exchange(op, op->getPrevNode());
    if (current->getNumResults() == 1 && current->use_empty() &&
        current->getResult(0).getType().isIndex() &&
        isa<AluOp, ConstOp>(current))
      current->erase();
  }
}

LogicalResult uop::lowerToIndex(StoreOp store) {
  bool hasMovement = llvm::any_of(
      *store->getBlock(), [](Operation &op) { return isa<MovementOp>(op); });
  if (hasMovement && failed(pushViews(store)))
    return failure();

  IndexBuilder builder(store);
  Coordinates output;
  for (int64_t extent : shapeOf(store.getValue()))
    output.push_back(builder.createRange(extent));

  Rebuilder<Coordinates> rebuilder;
  FailureOr<Value> value = rebuilder.run(
      store, output,
      [&](Operation *op, Coordinates &at) {
        builder.enterReduce(cast<ReduceOp>(op), at);
        return op;
      },
      [&](Operation *op, const Coordinates &at, const Coordinates &inner,
          ValueRange operands) {
        return builder.build(op, at, inner, operands);
      });
  if (failed(value))
    return failure();
  builder.buildStore(store, output, *value);
  store.erase();
  rebuilder.eraseOriginals();
  return success();
}
