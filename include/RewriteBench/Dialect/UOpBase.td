//===- UOpBase.td ------------------------------------------*- tablegen -*-===//
//
// The uop dialect, with its types, attributes and interfaces.
//
//===----------------------------------------------------------------------===//

#ifndef UOP_BASE_TD
#define UOP_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def UOp_Dialect : Dialect {
  let name = "uop";
  let cppNamespace = "::mlir::uop";
  let summary = "Tensor programs in graph, view and index form";
  let description = [{
    One op set covers three stages of lowering. The *graph* form has static
    tensors, elementwise ops, reductions and movement ops. In the *view* form,
    movement has become stacks of views on loads and stores. In the *index*
    form, every value is a scalar that depends on ranges.

    No op has a simplifying `fold` hook: every simplification is a named rule,
    which can be counted and disabled.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasRegionArgAttrVerify = 1;
  let hasConstantMaterializer = 1;
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

def UOp_HasSupportedShape : CPred<"::mlir::uop::hasSupportedShape($_self)">;

class UOp_TensorOf<list<Type> elements> : RankedTensorOf<
    elements, [UOp_HasSupportedShape], "static tensor (of under 2^56 elements, in up to 128 axes)">;

class UOp_ValueOf<list<Type> elements, list<Type> scalars = []>
    : AnyTypeOf<!listconcat(elements, scalars, [UOp_TensorOf<elements>])>;

defvar UOp_Floats = [F32, F16, BF16, F64];
defvar UOp_Integers = [I8, I16, I32, I64, UI8, UI16, UI32];
defvar UOp_Numbers = !listconcat(UOp_Floats, UOp_Integers);
defvar UOp_Elements = !listconcat(UOp_Numbers, [I1]);

def UOp_Tensor : UOp_TensorOf<UOp_Elements>;
def UOp_NumberTensor : UOp_TensorOf<UOp_Numbers>;
def UOp_Scalar : AnyTypeOf<UOp_Elements>;
def UOp_NumberScalar : AnyTypeOf<UOp_Numbers>;
def UOp_Any : UOp_ValueOf<UOp_Elements, [Index]>;
def UOp_Number : UOp_ValueOf<UOp_Numbers, [Index]>;
def UOp_Float : UOp_ValueOf<UOp_Floats>;
def UOp_Integer : UOp_ValueOf<UOp_Integers, [Index]>;
def UOp_Bits : UOp_ValueOf<!listconcat(UOp_Integers, [I1])>;
def UOp_Bool : UOp_ValueOf<[I1]>;

def UOp_Buffer : ConfinedType<MemRefOf<UOp_Elements>, [UOp_HasSupportedShape],
                              "static, contiguous buffer", "::mlir::MemRefType">;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

def UOp_ReduceKind : I32EnumAttr<"ReduceKind", "reduction", [
    I32EnumAttrCase<"Sum", 0, "sum">, I32EnumAttrCase<"Prod", 1, "prod">,
    I32EnumAttrCase<"Max", 2, "max">, I32EnumAttrCase<"Min", 3, "min">]> {
  let cppNamespace = "::mlir::uop";
}

def UOp_ViewAttr : AttrDef<UOp_Dialect, "View"> {
  let mnemonic = "view";
  let summary = "a strided, masked window on a row-major sequence";
  let description = [{
    The element at coordinates `c` is the one at `offset + sum(c * strides)`
    if `low <= c < high` on every axis, and zero otherwise. A view without
    `mask low to high` holds data everywhere.

    ```mlir
    #uop.view<[4, 3] strides [3, 1] offset -3 mask [1, 0] to [3, 3]>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        ArrayRefParameter<"int64_t">:$strides, "int64_t":$offset,
                        ArrayRefParameter<"int64_t">:$low,
                        ArrayRefParameter<"int64_t">:$high);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def UOp_ViewStack : ConfinedAttr<
    TypedArrayAttrBase<UOp_ViewAttr, "stack of views, outermost first">,
    [ArrayMinCount<1>]>;

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

def UOp_AluOpInterface : OpInterface<"AluOp"> {
  let cppNamespace = "::mlir::uop";
  let description = "An elementwise op, on tensors or on scalars.";
  let methods = [
    InterfaceMethod<"What the op computes.", "::mlir::uop::AluKind", "getAluKind">
  ];
}

def UOp_MovementOpInterface : OpInterface<"MovementOp"> {
  let cppNamespace = "::mlir::uop";
  let description = "An op that rearranges its one operand and computes nothing.";
  let methods = [
    InterfaceMethod<"The result as views of the row-major operand.",
                    "::mlir::uop::ViewStack", "asViews">
  ];
}

#endif // UOP_BASE_TD
