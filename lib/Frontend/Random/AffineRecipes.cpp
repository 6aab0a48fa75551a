//===- AffineRecipes.cpp --------------------------------------------------===//
//
// Random index arithmetic in the affine dialect. Its operands are small, since
// affine expressions must not overflow.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

static std::string someAffineExpr(Writer &w, int64_t dimensions,
                                  int64_t depth) {
  auto operand = [&] { return someAffineExpr(w, dimensions, depth - 1); };
  if (depth == 0)
    return fill("d$0", {w.between(0, dimensions - 1)});
  switch (w.between(0, 6)) {
  case 0:
  case 1:
    return fill("($0 $1 $2)", {operand(), w.pick({"+", "+", "-"}), operand()});
  case 2:
    return fill("($0 + $1)", {operand(), w.between(-8, 8)});
  case 3:
    return fill("($0 * $1)", {operand(), w.pick({-4, -2, -1, 2, 3, 4, 6, 8})});
  default:
    return fill("($0 $1 $2)",
                {operand(), w.pickOp({"mod", "floordiv", "ceildiv"}),
                 w.pick({1, 2, 2, 3, 4, 4, 6, 8})});
  }
}

static MaybeTerm affineMap(Writer &w, Type type) {
  if (!type.isIndex())
    return {};
  Terms operands;
  for (int64_t count = w.between(1, 2); count > 0; --count)
    operands.push_back(w.oneIn(3) ? *affineMap(w, type) : w.within({-20, 20}));
  auto count = int64_t(operands.size());
  Words results{someAffineExpr(w, count, w.between(1, 3))};
  while (w.oneIn(4))
    results.push_back(someAffineExpr(w, count, w.between(0, 2)));
  return w.op(type, "affine.$0 affine_map<($1) -> ($2)>($3)",
              {results.size() == 1 ? "apply" : w.pick({"min", "max"}),
               dimensionNames(count), results, operands});
}

/// Takes an index apart, which may have been put together in another basis.
static MaybeTerm changeOfBasis(Writer &w, Type type) {
  if (!type.isIndex())
    return {};
  int64_t size = w.pick({8, 12, 24});
  auto linearize = [&](const Terms &indices, const Extents &basis) {
    return w.op(type, "affine.linearize_index $0 [$1] by ($2) : index",
                {w.oneIn(2) ? "disjoint" : "", indices, basis});
  };
  Extents from = w.factorize(size, w.between(2, 3)),
          to = w.factorize(size, w.between(2, 3));
  Term linear =
      w.oneIn(2) ? linearize(w.position(from), from) : w.within({0, size - 1});
  Terms indices =
      w.ops(SmallVector<Type>(to.size(), type),
            "affine.delinearize_index $0 into ($1) : $T", {linear, to});
  if (w.oneIn(2))
    return w.pickFrom(indices);
  if (w.oneIn(2)) {
    indices.pop_back();
    to.pop_back();
  }
  return linearize(indices, to);
}

ArrayRef<Recipe> gen::affineRecipes() {
  constexpr Theme theme = Theme::Affine;
  static constexpr std::array<Recipe, 2> recipes{
      {{theme, 6, affineMap}, {theme, 2, changeOfBasis}}};
  return recipes;
}
