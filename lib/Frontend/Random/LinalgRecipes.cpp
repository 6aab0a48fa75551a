//===- LinalgRecipes.cpp --------------------------------------------------===//
//
// Random ops of the linalg dialect, on tensors.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

/// Null unless `type` is a tensor that a linalg op of a few loops can write.
static RankedTensorType asDestination(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getRank() < 4 && tensor.getNumElements() <= 64 &&
                 isStorable(type)
             ? tensor
             : nullptr;
}

/// For an op that overwrites all of it.
static Term someDestination(Writer &w, Type type) {
  if (w.oneIn(5))
    return w.make(type);
  w.op(type, "tensor.empty() : $T", {});
  return w.hideLast();
}

static MaybeTerm linalgFill(Writer &w, Type type) {
  if (!asDestination(type))
    return {};
  return w.op(type, "linalg.fill ins($0 : #0) outs($1 : #1) -> $T",
              {w.leaf(getElementTypeOrSelf(type)), someDestination(w, type)});
}

static Term someAccumulator(Writer &w, Type type) {
  return w.oneIn(2) ? *linalgFill(w, type) : w.make(type);
}

/// Its result does not depend on the order of the terms, but for rounding.
static Term accumulate(Writer &w, const Term &total, const Term &term) {
  return w.op(total.type, "arith.$0 $1, $2 : $T",
              {holdsFloats(total.type)
                   ? w.pick({"addf", "addf", "maximumf"})
                   : w.pick({"addi", "addi", "muli", "xori", "maxsi", "minui"}),
               total, term});
}

/// Combines all of `terms`, and perhaps more.
static Term combineAll(Writer &w, const Terms &terms, Type type) {
  Term result = convert(w, terms.front(), type);
  for (const Term &term : llvm::drop_begin(terms))
    result = w.op(type, "arith.$0 $1, $2 : $T",
                  {pickCombiner(w, type), result, convert(w, term, type)});
  if (w.oneIn(2))
    return result;
  return w.op(type, "arith.$0 $1, $2 : $T",
              {pickCombiner(w, type), result, w.make(type)});
}

/// Adds the results of an input's indexing map, and returns its shape. Only an
/// input that `isWhole` is sure to use every loop by itself.
static Extents someIndexing(Writer &w, ArrayRef<int64_t> loops, bool isWhole,
                            Words &results) {
  auto count = int64_t(loops.size());
  Extents shape, order = w.oneIn(3)
                             ? w.permutation(count)
                             : Extents(llvm::to_vector(llvm::seq(count)));
  for (int64_t loop : order) {
    if (isWhole || !w.oneIn(3)) {
      results.push_back(fill("d$0", {loop}));
      shape.push_back(loops[loop]);
    } else if (w.oneIn(4)) {
      results.push_back("0");
      shape.push_back(1);
    } else if (w.oneIn(4)) {
      int64_t other = w.pickFrom(order);
      results.push_back(fill("d$0 + d$1", {loop, other}));
      shape.push_back(loops[loop] + loops[other] - 1);
    }
  }
  return shape;
}

static MaybeTerm linalgGeneric(Writer &w, Type type) {
  RankedTensorType tensor = asDestination(type);
  if (!tensor)
    return {};
  Type element = tensor.getElementType();
  int64_t rank = tensor.getRank();
  Extents order = w.oneIn(4) ? w.permutation(rank)
                             : Extents(llvm::to_vector(llvm::seq(rank))),
          loops = unpermute(tensor.getShape(), order);
  Words iterators(rank, "\"parallel\""), maps, written;
  bool reduces = w.oneIn(4);
  if (reduces) {
    loops.push_back(w.between(1, 4));
    iterators.push_back("\"reduction\"");
  }
  auto addMap = [&](const Words &results) {
    maps.push_back(fill("affine_map<($0) -> ($1)>",
                        {dimensionNames(int64_t(loops.size())), results}));
  };

  Terms inputs, scalars;
  for (int64_t left = w.pick({1, 1, 2, 2, 3}); left > 0; --left) {
    Words results;
    Extents shape = someIndexing(w, loops, reduces && left == 1, results);
    addMap(results);
    scalars.push_back(w.fresh(
        holdsFloats(type) || !w.oneIn(8) ? element : w.types.getI8Type()));
    inputs.push_back(w.make(RankedTensorType::get(shape, scalars.back().type)));
  }
  for (int64_t loop : order)
    written.push_back(fill("d$0", {loop}));
  addMap(written);
  bool readsOutput = reduces || w.oneIn(6);
  Term output =
           readsOutput ? someAccumulator(w, type) : someDestination(w, type),
       old = w.fresh(element);

  std::string body = w.scalarRegion(scalars, [&] {
    Terms terms = scalars;
    if (!loops.empty() && w.oneIn(4))
      terms.push_back(w.op(w.types.getIndexType(), "linalg.index $0 : $T",
                           {w.between(0, int64_t(loops.size()) - 1)}));
    Term result = combineAll(w, terms, element);
    w.line("linalg.yield $0 : #0",
           {readsOutput ? accumulate(w, old, result) : result});
  });
  scalars.push_back(old);
  return w.op(type,
              "linalg.generic {indexing_maps = [$0], iterator_types = [$1]} "
              "ins($2 : #2) outs($3 : #3) {\n^bb0($4):$5} -> $T",
              {maps, iterators, inputs, output, declare(scalars), body});
}

static MaybeTerm linalgElementwise(Writer &w, Type type) {
  if (!asDestination(type))
    return {};
  return w.op(type, "linalg.$0 ins($1 : #1) outs($2 : #2) -> $T",
              {w.pick({"add", "sub", "mul", "max", "min"}), w.make(type, 2),
               someDestination(w, type)});
}

static MaybeTerm linalgMovement(Writer &w, Type type) {
  RankedTensorType tensor = asDestination(type);
  if (!tensor || tensor.getRank() == 0)
    return {};
  Extents shape(tensor.getShape()), order = w.permutation(tensor.getRank());
  if (tensor.getRank() > 1 && w.oneIn(2))
    return w.op(
        type, "linalg.transpose ins($0 : #0) outs($1 : #1) permutation = [$2]",
        {w.make(tensor.clone(unpermute(shape, order))),
         someDestination(w, type), order});
  shape.erase(shape.begin() + order.front());
  return w.op(
      type, "linalg.broadcast ins($0 : #0) outs($1 : #1) dimensions = [$2]",
      {w.make(tensor.clone(shape)), someDestination(w, type), order.front()});
}

static MaybeTerm linalgReduce(Writer &w, Type type) {
  RankedTensorType tensor = asDestination(type);
  if (!tensor)
    return {};
  Extents shape(tensor.getShape());
  int64_t axis = w.between(0, tensor.getRank());
  shape.insert(shape.begin() + axis, w.between(1, 4));
  Terms pair = w.fresh({tensor.getElementType(), tensor.getElementType()});
  return w.op(
      type,
      "linalg.reduce ins($0 : #0) outs($1 : #1) dimensions = [$2] ($3) {$4}",
      {w.make(tensor.clone(shape)), someAccumulator(w, type), axis,
       declare(pair), w.region({}, [&] {
         w.line("linalg.yield $0 : #0", {accumulate(w, pair[1], pair[0])});
       })});
}

static MaybeTerm linalgProduct(Writer &w, Type type) {
  RankedTensorType tensor = asDestination(type);
  if (!tensor || tensor.getRank() < 1 || tensor.getRank() > 2)
    return {};
  int64_t rows = tensor.getDimSize(0), terms = w.between(1, 4);
  const char *name = "matvec";
  Extents lhs{rows, terms}, rhs{terms};
  if (tensor.getRank() == 2) {
    name = "matmul";
    rhs.push_back(tensor.getDimSize(1));
  } else if (w.oneIn(2)) {
    name = "conv_1d";
    lhs = {rows + terms - 1};
  }
  return w.op(type, "linalg.$0 ins($1, $2 : #1, #2) outs($3 : #3) -> $T",
              {name, w.make(tensor.clone(lhs)), w.make(tensor.clone(rhs)),
               someAccumulator(w, type)});
}

/// A scalar from a tensor, so that a function of scalars has linalg ops too.
static MaybeTerm linalgScalar(Writer &w, Type type) {
  if (isa<ShapedType>(type) || !isStorable(type))
    return {};
  return w.op(type, "tensor.extract $0[] : #0",
              {*linalgReduce(w, RankedTensorType::get({}, type))});
}

ArrayRef<Recipe> gen::linalgRecipes() {
  constexpr Theme theme = Theme::Linalg;
  static constexpr std::array<Recipe, 7> recipes{{{theme, 9, linalgGeneric},
                                                  {theme, 1, linalgFill},
                                                  {theme, 1, linalgElementwise},
                                                  {theme, 3, linalgMovement},
                                                  {theme, 1, linalgReduce},
                                                  {theme, 1, linalgProduct},
                                                  {theme, 1, linalgScalar}}};
  return recipes;
}
