//===- UOpOps.td -------------------------------------------*- tablegen -*-===//
//
// The ops of the uop dialect.
//
//===----------------------------------------------------------------------===//

#ifndef UOP_OPS_TD
#define UOP_OPS_TD

include "RewriteBench/Dialect/UOpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class UOp_Op<string mnemonic, string doc, list<Trait> traits = []>
    : Op<UOp_Dialect, mnemonic, traits> {
  let summary = doc;
}

//===----------------------------------------------------------------------===//
// Leaves
//===----------------------------------------------------------------------===//

def UOp_ConstOp : UOp_Op<"const", "a constant scalar or tensor",
    [Pure, ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs UOp_Any:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def UOp_ParamOp : UOp_Op<"param", "a weight of a model", [Pure]> {
  let description = [{
    Its values come from a weights file, under `name`. Without one they are
    seeded, and uniform over [low, high).
  }];
  let arguments = (ins StrAttr:$name, F64Attr:$low, F64Attr:$high);
  let results = (outs UOp_Tensor:$result);
  let assemblyFormat = "$name `uniform` `(` $low `,` $high `)` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def UOp_IotaOp : UOp_Op<"iota", "each element's own row-major position", [Pure]> {
  let description = [{
    With `views`, it is the position that they address, or zero outside their
    masks.
  }];
  let arguments = (ins OptionalAttr<UOp_ViewStack>:$views);
  let results = (outs UOp_TensorOf<[I64]>:$result);
  let assemblyFormat = "($views^)? attr-dict `:` type($result)";
  let extraClassDeclaration = "ViewStack asViews();";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

class UOp_AluOp<string kind, string doc, list<Trait> traits>
    : UOp_Op<!tolower(kind), doc, traits # [Pure, UOp_AluOpInterface]> {
  let extraClassDeclaration = "static AluKind getAluKind() { return AluKind::" # kind # "; }";
}

class UOp_UnaryOp<string kind, string doc, Type type>
    : UOp_AluOp<kind, doc, [SameOperandsAndResultType]> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

class UOp_BinaryOp<string kind, string doc, Type type, list<Trait> traits = []>
    : UOp_AluOp<kind, doc, traits # [SameOperandsAndResultType]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

class UOp_IsBoolLike<string bool, string value> : TypesMatchWith<
    bool # " is i1 in the shape of " # value, value, bool,
    "::mlir::uop::getBoolLike($_self)">;

class UOp_CompareOp<string kind, string doc, Type type, list<Trait> traits = []>
    : UOp_AluOp<kind, doc, traits # [SameTypeOperands, UOp_IsBoolLike<"result", "lhs">]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs UOp_Bool:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

def UOp_NegOp : UOp_UnaryOp<"Neg", "negation", UOp_Number>;
def UOp_ExpOp : UOp_UnaryOp<"Exp", "e to the given power", UOp_Float>;
def UOp_LogOp : UOp_UnaryOp<"Log", "natural logarithm", UOp_Float>;
def UOp_SqrtOp : UOp_UnaryOp<"Sqrt", "square root", UOp_Float>;
def UOp_ErfOp : UOp_UnaryOp<"Erf", "error function", UOp_Float>;
def UOp_TanhOp : UOp_UnaryOp<"Tanh", "hyperbolic tangent", UOp_Float>;
def UOp_SinOp : UOp_UnaryOp<"Sin", "sine", UOp_Float>;
def UOp_CosOp : UOp_UnaryOp<"Cos", "cosine", UOp_Float>;
def UOp_FloorOp : UOp_UnaryOp<"Floor", "rounds down to a whole number", UOp_Float>;
def UOp_Tf32Op : UOp_UnaryOp<"Tf32", "rounds to 10 bits of fraction, ties away from zero",
    UOp_ValueOf<[F32]>>;

def UOp_AddOp : UOp_BinaryOp<"Add", "sum; integers wrap", UOp_Number, [Commutative]>;
def UOp_SubOp : UOp_BinaryOp<"Sub", "difference; integers wrap", UOp_Number>;
def UOp_MulOp : UOp_BinaryOp<"Mul", "product; integers wrap", UOp_Number, [Commutative]>;
def UOp_DivOp : UOp_BinaryOp<"Div", "quotient; integers round down, and x / 0 is 0", UOp_Number>;
def UOp_ModOp : UOp_BinaryOp<"Mod", "x - (x / y) * y, with the sign of y", UOp_Integer>;
def UOp_RemOp : UOp_BinaryOp<"Rem", "C's fmod, with the sign of x", UOp_Float>;
def UOp_PowOp : UOp_BinaryOp<"Pow", "C's pow", UOp_Float>;
def UOp_MaxOp : UOp_BinaryOp<"Max", "larger of two values; NaN wins", UOp_Number, [Commutative]>;
def UOp_MinOp : UOp_BinaryOp<"Min", "smaller of two values; NaN wins", UOp_Number, [Commutative]>;
def UOp_AndOp : UOp_BinaryOp<"And", "bitwise and", UOp_Bits, [Commutative]>;
def UOp_OrOp : UOp_BinaryOp<"Or", "bitwise or", UOp_Bits, [Commutative]>;
def UOp_XorOp : UOp_BinaryOp<"Xor", "bitwise exclusive or", UOp_Bits, [Commutative]>;

def UOp_LtOp : UOp_CompareOp<"Lt", "less than; false for NaN", UOp_Number>;
def UOp_LeOp : UOp_CompareOp<"Le", "less than or equal; false for NaN", UOp_Number>;
def UOp_EqOp : UOp_CompareOp<"Eq", "equal; false for NaN", UOp_Any, [Commutative]>;
def UOp_NeOp : UOp_CompareOp<"Ne", "not equal; true for NaN", UOp_Any, [Commutative]>;

def UOp_WhereOp : UOp_AluOp<"Where", "one of two values, by a condition",
    [AllTypesMatch<["onTrue", "onFalse", "result"]>, UOp_IsBoolLike<"condition", "result">]> {
  let arguments = (ins UOp_Bool:$condition, UOp_Any:$onTrue, UOp_Any:$onFalse);
  let results = (outs UOp_Any:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def UOp_CastOp : UOp_AluOp<"Cast", "conversion to another element type", []> {
  let description = [{
    Floats round to nearest. A float becomes an integer by rounding toward zero
    and saturating, with 0 for NaN. Integers wrap. Any value but zero is true.
  }];
  let arguments = (ins UOp_Any:$input);
  let results = (outs UOp_Any:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Graph form
//===----------------------------------------------------------------------===//

class UOp_MovementOp<string mnemonic, string doc, dag attrs = (ins), string syntax = "">
    : UOp_Op<mnemonic, doc, [Pure, SameOperandsAndResultElementType,
                             DeclareOpInterfaceMethods<UOp_MovementOpInterface>]> {
  let arguments = !con((ins UOp_Tensor:$input), attrs);
  let results = (outs UOp_Tensor:$result);
  let assemblyFormat = "$input " # syntax # " attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

def UOp_ReshapeOp : UOp_MovementOp<"reshape", "the same elements in another shape">;
def UOp_ExpandOp : UOp_MovementOp<"expand", "repeats axes of extent 1">;
def UOp_PermuteOp : UOp_MovementOp<"permute", "result axis i is input axis order[i]",
    (ins DenseI64ArrayAttr:$order), "$order">;
def UOp_PadOp : UOp_MovementOp<"pad", "the input at `offsets`, with zeros around it",
    (ins DenseI64ArrayAttr:$offsets), "`at` $offsets">;
def UOp_ShrinkOp : UOp_MovementOp<"shrink", "the part that starts at `offsets`",
    (ins DenseI64ArrayAttr:$offsets), "`at` $offsets">;
def UOp_FlipOp : UOp_MovementOp<"flip", "reverses the given axes",
    (ins DenseI64ArrayAttr:$axes), "$axes">;

def UOp_ReduceOp : UOp_Op<"reduce", "reduces and drops the given axes, in any order",
    [Pure, SameOperandsAndResultElementType]> {
  let description = "Floats accumulate in f32 or wider, and are rounded once, at the end.";
  let arguments = (ins UOp_ReduceKind:$kind, UOp_NumberTensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs UOp_NumberTensor:$result);
  let builders = [OpBuilder<(ins "ReduceKind":$kind, "Value":$input, "ArrayRef<int64_t>":$axes)>];
  let assemblyFormat = "$kind $input $axes attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

def UOp_GatherOp : UOp_Op<"gather", "the elements at the given row-major positions",
    [Pure, AllElementTypesMatch<["source", "result"]>, AllShapesMatch<["positions", "result"]>]> {
  let description = [{
    A position outside the source yields zero. The source is a tensor in a
    model, and a buffer in a group.
  }];
  let arguments = (ins AnyTypeOf<[UOp_Tensor, UOp_Buffer]>:$source, UOp_TensorOf<[I64]>:$positions);
  let results = (outs UOp_Tensor:$result);
  let assemblyFormat = "$source `[` $positions `]` attr-dict `:` type($source) `,` type($positions) `->` type($result)";
}

//===----------------------------------------------------------------------===//
// View form
//===----------------------------------------------------------------------===//

def UOp_ViewOp : UOp_MovementOp<"view", "any movement, on its way to a load",
    (ins UOp_ViewStack:$views), "$views">;

def UOp_ValidOp : UOp_Op<"valid", "true where the views hold data", [Pure]> {
  let arguments = (ins UOp_ViewStack:$views);
  let results = (outs UOp_TensorOf<[I1]>:$result);
  let assemblyFormat = "$views attr-dict `:` type($result)";
  let hasVerifier = 1;
}

// Loads are pure: the verifier holds that no kernel reads what it writes.
def UOp_LoadOp : UOp_Op<"load", "a buffer, seen through views",
    [Pure, SameOperandsAndResultElementType]> {
  let arguments = (ins UOp_Buffer:$buffer, UOp_ViewStack:$views);
  let results = (outs UOp_Tensor:$result);
  let assemblyFormat = "$buffer $views attr-dict `:` type($buffer) `->` type($result)";
  let hasVerifier = 1;
}

def UOp_StoreOp : UOp_Op<"store", "writes a tensor through unmasked views",
    [SameOperandsElementType]> {
  let arguments = (ins UOp_Tensor:$value, Arg<UOp_Buffer, "", [MemWrite]>:$buffer,
                       UOp_ViewStack:$views);
  let assemblyFormat = "$value `,` $buffer $views attr-dict `:` type($value) `->` type($buffer)";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Index form
//===----------------------------------------------------------------------===//

class UOp_IsElementOfBuffer<string value> : TypesMatchWith<
    value # " has the buffer's element type", "buffer", value,
    "::mlir::getElementTypeOrSelf($_self)">;

def UOp_RangeOp : UOp_Op<"range", "takes every value in [0, extent)", [Pure]> {
  let description = [{
    `axis` says which of the group's axes the range covers, counting those
    longer than 1, outputs first. It keeps ranges of equal extent apart.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$axis,
                       ConfinedAttr<I64Attr, [IntPositive]>:$extent);
  let results = (outs Index:$result);
  let assemblyFormat = "`axis` $axis `extent` $extent attr-dict";
}

def UOp_LoadAtOp : UOp_Op<"load_at", "one element, or zero where the gate is false",
    [Pure, UOp_IsElementOfBuffer<"result">]> {
  let arguments = (ins UOp_Buffer:$buffer, Index:$index, Optional<I1>:$gate);
  let results = (outs UOp_Scalar:$result);
  let assemblyFormat = "$buffer `[` $index `]` (`if` $gate^)? attr-dict `:` type($buffer)";
}

def UOp_StoreAtOp : UOp_Op<"store_at", "writes one element at each point of its ranges",
    [UOp_IsElementOfBuffer<"value">]> {
  let arguments = (ins UOp_Scalar:$value, Arg<UOp_Buffer, "", [MemWrite]>:$buffer, Index:$index);
  let assemblyFormat = "$value `,` $buffer `[` $index `]` attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}

def UOp_ReduceOverOp : UOp_Op<"reduce_over", "reduces a value over ranges, in any order",
    [Pure, AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins UOp_ReduceKind:$kind, UOp_NumberScalar:$input, Variadic<Index>:$ranges);
  let results = (outs UOp_NumberScalar:$result);
  let assemblyFormat = "$kind $input `[` $ranges `]` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

#endif // UOP_OPS_TD
