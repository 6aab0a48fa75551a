#include "Roles.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

// Each list has words of ops' names, which `hasWord` looks for.
static constexpr StringLiteral anchorWords =
    "argmax argmin attention batch_norm_grad batch_norm_training contract conv "
    "convolution dot einsum fft gemm mat_mul matmul matvec mmt pool pooling "
    "reduce reduction rfft scan select_and_scatter softmax sort topk vecmat";
static constexpr StringLiteral movementWords =
    "broadcast_in_dim broadcast_to collapse_shape empty expand_shape fill pad "
    "reshape slice splat tile transpose";
static constexpr StringLiteral controlWords =
    "call case composite execute_region for forall if loop parallel switch "
    "while";
static constexpr StringLiteral effectWords =
    "all_gather all_reduce all_to_all assert barrier check collective custom "
    "expect infeed load outfeed print random recv reduce_scatter rng send "
    "store variable";

/// Whether one of `words` is in the name of `op`, after its dialect. A rank
/// may follow it: `tosa.max_pool2d` has "pool", and `vector.convert` no "conv".
static bool hasWord(Operation *op, StringRef words) {
  std::string name =
      llvm::convertToSnakeFromCamelCase(op->getName().stripDialect());
  return llvm::any_of(llvm::split(words, ' '), [&](StringRef word) {
    for (size_t at = name.find(word); at != std::string::npos;
         at = name.find(word, at + 1)) {
      size_t end = at + word.size();
      if ((at == 0 || !llvm::isAlpha(name[at - 1])) &&
          (end == name.size() || !llvm::isAlpha(name[end])))
        return true;
    }
    return false;
  });
}

/// Whether a value of `type` is only data, unlike a memref or a token.
static bool isData(Type type) {
  // These are types such as `!tosa.shape<4>`.
  if (auto opaque = dyn_cast<OpaqueType>(type))
    return opaque.getTypeData().starts_with("shape");
  return type.isIntOrIndexOrFloat() ||
         isa<TensorType, VectorType, ComplexType>(type);
}

static bool isFreeOfEffects(Operation *op) {
  if (op->isRegistered())
    return isMemoryEffectFree(op);
  // Any op but a terminator is there for its results or for its effects.
  bool isLast = !op->getNextNode();
  return (op->getNumResults() > 0 || isLast) && !hasWord(op, effectWords) &&
         llvm::all_of(op->getOperandTypes(), isData) &&
         llvm::all_of(op->getResultTypes(), isData) &&
         llvm::all_of(op->getRegions(), [](Region &region) {
           return llvm::all_of(llvm::make_pointer_range(region.getOps()),
                               isFreeOfEffects);
         });
}

static bool isControlFlow(Operation *op) {
  return isa<CallOpInterface>(op) || hasWord(op, controlWords);
}

static bool reduces(Operation *op) {
  if (Attribute iterators = op->getAttr("iterator_types")) {
    // The attribute is opaque where its dialect is not loaded.
    std::string text;
    llvm::raw_string_ostream(text) << iterators;
    return StringRef(text).contains("reduction");
  }
  return hasWord(op, anchorWords) && !hasWord(op, "reduce_precision");
}

static bool onlyMoves(Operation *op) {
  // The body of a fill, a broadcast or a transpose in linalg only yields.
  if (op->getNumRegions() == 1 &&
      op->getName().getDialectNamespace() == "linalg")
    return llvm::hasSingleElement(op->getRegion(0).getOps());
  return hasWord(op, movementWords);
}

static bool isWeight(ElementsAttr elements) {
  // Shapes, axes and paddings must stay constant, and have no more than this.
  constexpr int64_t mostSmallElements = 16;
  if (isa<DenseResourceElementsAttr>(elements) && bytesOf(elements).empty())
    return true;
  return !isa<SplatElementsAttr>(elements) &&
         elements.getNumElements() > mostSmallElements;
}

OpRole bench::roleOf(Operation *op) {
  if (isControlFlow(op) || !isFreeOfEffects(op))
    return OpRole::Apart;
  if (ElementsAttr elements = elementsOf(op); elements && isWeight(elements))
    return OpRole::Weight;
  if (op->getNumOperands() == 0 ||
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return OpRole::Auxiliary;
  if (reduces(op))
    return OpRole::Anchor;
  return onlyMoves(op) ? OpRole::Auxiliary : OpRole::Elementwise;
}

bool bench::isOnTensors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

ElementsAttr bench::elementsOf(Operation *op) {
  if (op->getNumOperands() != 0 || op->getNumResults() != 1 || !isOnTensors(op))
    return {};
  for (Attribute held :
       {op->getPropertiesAsAttribute(), Attribute(op->getRawDictionaryAttrs())})
    if (auto attributes = dyn_cast_if_present<DictionaryAttr>(held))
      for (NamedAttribute attribute : attributes)
        if (auto elements = dyn_cast<ElementsAttr>(attribute.getValue()))
          return elements;
  return {};
}

ArrayRef<char> bench::bytesOf(ElementsAttr elements) {
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements))
    return dense.getRawData();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    return resource.getData();
  return {};
}
