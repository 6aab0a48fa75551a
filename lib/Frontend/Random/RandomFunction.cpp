//===- RandomFunction.cpp -------------------------------------------------===//
//
// The choices that hold for a whole random function: its theme, its types, its
// recipes and its results.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

void Writer::choosePalette() {
  for (int64_t count = between(2, 3); count > 0; --count) {
    unsigned width = oneIn(6) ? pick<unsigned>({1, 2, 3, 4, 7, 13, 24, 33, 48})
                              : pick<unsigned>({8, 8, 16, 32, 32, 32, 64, 64});
    integers.push_back(oneIn(6) ? Type(types.getIndexType())
                                : types.getIntegerType(width));
  }
  floats = {types.getF32Type(), types.getF32Type(),
            pick<Type>({types.getF64Type(), types.getF64Type(),
                        types.getF16Type(), types.getBF16Type()})};
  element = oneIn(4) ? Type(types.getF32Type())
                     : types.getIntegerType(pick<unsigned>({8, 32, 32, 64}));
}

/// Each function leaves out some recipes, so that the others meet more often.
void Writer::chooseRecipes(Theme theme, bool isFocused) {
  for (ArrayRef<Recipe> family :
       {arithRecipes(), mathRecipes(), indexRecipes(), scfRecipes(),
        affineRecipes(), tensorRecipes(), vectorRecipes(), linalgRecipes()}) {
    Theme own = family.front().theme;
    int64_t factor = 0;
    if (own == theme)
      factor = 4;
    else if (own == Theme::Arith ||
             (own == Theme::Tensor && theme == Theme::Linalg))
      factor = 1;
    else if (!isFocused && oneIn(6))
      factor = 2;
    for (const Recipe &recipe : family)
      if (&recipe == family.begin() || !oneIn(3))
        recipes.insert(recipes.end(), factor * recipe.weight, &recipe);
  }
}

Type Writer::someResultType(Theme theme) {
  switch (theme) {
  case Theme::Arith:
  case Theme::Math: {
    Type scalar =
        theme == Theme::Math && !oneIn(5) ? someFloat() : someScalar();
    if (oneIn(8))
      return VectorType::get(between(1, 4), scalar);
    return oneIn(8) ? types.getI1Type() : scalar;
  }
  case Theme::Index:
  case Theme::Affine:
    return types.getIndexType();
  case Theme::Scf:
    return oneIn(3) ? types.getIndexType() : someScalar();
  case Theme::Tensor:
  case Theme::Vector:
  case Theme::Linalg:
    break;
  }
  Type scalar = someElement();
  if (oneIn(8))
    return scalar;
  if (theme == Theme::Vector)
    return VectorType::get(someShape(), scalar);
  return RankedTensorType::get(someShape(), scalar);
}

std::string Writer::writeFunction(ArrayRef<Theme> themes) {
  Theme theme = themes.empty()
                    ? Theme(between(0, enumNames(Theme()).size() - 1))
                    : pickFrom(themes);
  choosePalette();
  chooseRecipes(theme, /*isFocused=*/!themes.empty());

  Terms results;
  if (theme == Theme::Affine && !oneIn(5)) {
    results = writeAffineNests(*this);
  } else {
    for (int64_t count = between(1, 3); count > 0; --count) {
      refuel(between(2, 8));
      results.push_back(make(someResultType(theme)));
    }
    // Rewrites also go wrong on a value that has a second use.
    if (!scope.empty() && oneIn(2))
      if (Term extra = pickFrom(scope); !isa<MemRefType>(extra.type))
        results.push_back(extra);
  }
  line(results.empty() ? "return" : "return $0 : #0", {results});
  return fill("func.func @$0_$1($2) -> (#3) {\n$4} loc(\"seed $1\")\n",
              {enumNames(theme)[size_t(theme)], std::to_string(seed),
               declare(arguments), results, text});
}

std::string bench::writeRandomFunctions(uint64_t seed, uint64_t count,
                                        ArrayRef<Theme> themes) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  std::string text;
  for (uint64_t offset = 0; offset < count; ++offset)
    text += Writer(context, seed + offset).writeFunction(themes);
  return text;
}
