//===- Tensor.h -------------------------------------------------*- C++ -*-===//
//
// Building the graph form with operators, as in NumPy.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_TENSOR_H
#define REWRITEBENCH_FRONTEND_TENSOR_H

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/HostTensor.h"

namespace mlir::bench {

using Shape = SmallVector<int64_t, 8>;

/// A value of the graph under construction. Ops made from it inherit its
/// location, which names their layer.
class Tensor {
public:
  Tensor(OpBuilder &builder, Value value, Location loc)
      : builder(&builder), value(value), loc(loc) {}

  Value getValue() const { return value; }
  OpBuilder &getBuilder() const { return *builder; }
  Location getLoc() const { return loc; }
  Type elementType() const { return getElementTypeOrSelf(value); }
  Shape shape() const { return Shape(uop::shapeOf(value)); }
  int64_t dim(size_t axis) const { return uop::shapeOf(value)[axis]; }

  int64_t rank() const { return int64_t(uop::shapeOf(value).size()); }
  int64_t elements() const { return llvm::product_of(uop::shapeOf(value)); }
  bool holdsFloats() const { return isa<FloatType>(elementType()); }

  /// The same tensor, whose users belong to the layer at `newLoc`.
  Tensor at(Location newLoc) const { return {*builder, value, newLoc}; }
  /// Another value of the graph, whose users belong to this one's layer.
  Tensor sibling(Value other) const { return wrap(other); }
  /// A tensor like this one, with `number` everywhere.
  Tensor full(double number) const;
  /// A tensor of this shape that is true everywhere.
  Tensor allTrue() const;
  /// New tensors in this one's layer. An iota holds its own row-major
  /// positions.
  Tensor constant(const TensorRef &contents) const;
  Tensor iota(ArrayRef<int64_t> newShape) const;

  Tensor reshape(ArrayRef<int64_t> newShape) const;
  Tensor permute(ArrayRef<int64_t> order) const;
  /// Repeats unit axes, after adding leading ones to reach the rank.
  Tensor expand(ArrayRef<int64_t> newShape) const;
  Tensor pad(ArrayRef<int64_t> before, ArrayRef<int64_t> after) const;
  Tensor shrink(ArrayRef<int64_t> offsets, ArrayRef<int64_t> newShape) const;
  Tensor flip(ArrayRef<int64_t> axes) const;
  Tensor reduce(uop::ReduceKind kind, ArrayRef<int64_t> axes) const;
  Tensor sum(ArrayRef<int64_t> axes) const {
    return reduce(uop::ReduceKind::Sum, axes);
  }

  Tensor cast(Type element) const;
  Tensor cast(DType dtype) const;
  /// The elements at row-major `positions`, of i64, or zero outside the tensor.
  Tensor gather(const Tensor &positions) const;

  /// Applies an elementwise op. Operands broadcast as in NumPy.
  template <typename Op, typename... Others>
  Tensor apply(const Others &...others) const {
    Shape common = broadcastShape({*this, others...});
    // Braces fix the order in which the operands' ops are built.
    SmallVector<Value, 3> operands{expand(common).value,
                                   others.at(loc).expand(common).value...};
    return wrap(Op::create(*builder, loc, ValueRange(operands)));
  }

  Tensor operator+(const Tensor &rhs) const { return apply<uop::AddOp>(rhs); }
  Tensor operator-(const Tensor &rhs) const { return apply<uop::SubOp>(rhs); }
  Tensor operator*(const Tensor &rhs) const { return apply<uop::MulOp>(rhs); }
  Tensor operator/(const Tensor &rhs) const { return apply<uop::DivOp>(rhs); }
  Tensor operator+(double rhs) const { return *this + full(rhs); }
  Tensor operator-(double rhs) const { return *this - full(rhs); }
  Tensor operator*(double rhs) const { return *this * full(rhs); }
  Tensor operator-() const { return apply<uop::NegOp>(); }
  Tensor operator&(const Tensor &rhs) const { return apply<uop::AndOp>(rhs); }
  Tensor operator|(const Tensor &rhs) const { return apply<uop::OrOp>(rhs); }
  Tensor operator<(const Tensor &rhs) const { return apply<uop::LtOp>(rhs); }
  Tensor operator<=(const Tensor &rhs) const { return apply<uop::LeOp>(rhs); }
  Tensor operator<(double rhs) const { return *this < full(rhs); }
  Tensor operator>(double rhs) const { return full(rhs) < *this; }
  Tensor equals(const Tensor &rhs) const { return apply<uop::EqOp>(rhs); }
  Tensor differsFrom(const Tensor &rhs) const { return apply<uop::NeOp>(rhs); }
  /// `onTrue` where this tensor is true, and `onFalse` elsewhere.
  Tensor select(const Tensor &onTrue, const Tensor &onFalse) const {
    return apply<uop::WhereOp>(onTrue, onFalse);
  }
  Tensor operator/(double rhs) const { return *this / full(rhs); }

  static Shape broadcastShape(ArrayRef<Tensor> tensors);

private:
  Tensor wrap(Value result) const { return {*builder, result, loc}; }
  RankedTensorType typeWith(ArrayRef<int64_t> newShape) const {
    return mlir::cast<RankedTensorType>(value.getType()).clone(newShape);
  }

  OpBuilder *builder;
  Value value;
  Location loc;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_TENSOR_H
