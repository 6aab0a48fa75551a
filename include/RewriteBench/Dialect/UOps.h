//===- UOps.h ---------------------------------------------------*- C++ -*-===//
//
// The uop dialect: its attributes, interfaces and ops.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_UOPS_H
#define REWRITEBENCH_DIALECT_UOPS_H

#include "RewriteBench/Dialect/View.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::uop {

/// One value for each elementwise op.
enum class AluKind {
  Neg,
  Exp,
  Log,
  Sqrt,
  Add,
  Sub,
  Mul,
  Div,
  Mod,
  Max,
  Min,
  And,
  Or,
  Xor,
  Lt,
  Le,
  Eq,
  Ne,
  Where,
  Cast,
  Erf,
  Tanh,
  Sin,
  Cos,
  Floor,
  Rem,
  Pow,
  Tf32
};

/// The argument attribute that names an input of a model.
constexpr StringLiteral inputNameAttr = "uop.name";

/// The argument attribute `array<f64: low, high>`, from which an input is
/// seeded.
constexpr StringLiteral inputRangeAttr = "uop.range";

/// The unit attribute of a group's argument whose elements have all been
/// rounded to tf32 already. It is outside the dialect's namespace, so that a
/// build which does not know it still accepts the group.
constexpr StringLiteral tf32BufferAttr = "rewrite_bench.tf32";
bool holdsTf32(Value buffer);

/// Whether `type` can be the element of a tensor.
bool isSupportedElement(Type type);

/// Whether a tensor or buffer is static, plain, and small enough that index
/// arithmetic on it cannot overflow.
bool hasSupportedShape(Type type);

/// i1, in the shape of `type`.
Type getBoolLike(Type type);

} // namespace mlir::uop

#include "RewriteBench/Dialect/UOpDialect.h.inc"
#include "RewriteBench/Dialect/UOpEnums.h.inc"
#include "RewriteBench/Dialect/UOpInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "RewriteBench/Dialect/UOpAttrs.h.inc"

#define GET_OP_CLASSES
#include "RewriteBench/Dialect/UOpOps.h.inc"

namespace mlir::uop {

ViewStack toViews(ArrayAttr views);
ArrayAttr toAttr(MLIRContext *context, ArrayRef<View> views);

inline ArrayRef<int64_t> shapeOf(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

/// The scalar that `value` holds everywhere, or null if it is not such a
/// constant.
TypedAttr getUniformConstant(Value value);

/// As `getUniformConstant`, for integers. True is -1.
std::optional<int64_t> getIntegerConstant(Value value);

/// A constant of `type`, scalar or tensor, that holds `scalar` everywhere.
Value createUniform(OpBuilder &builder, Location loc, Type type,
                    TypedAttr scalar);
/// As above, from a number, which wraps or rounds to fit.
Value createUniform(OpBuilder &builder, Location loc, Type type, int64_t value);

/// The result of reducing no elements of `type`.
TypedAttr getReduceIdentity(ReduceKind kind, Type type);

} // namespace mlir::uop

#endif // REWRITEBENCH_DIALECT_UOPS_H
