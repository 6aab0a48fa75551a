//===- Writer.h -------------------------------------------------*- C++ -*-===//
//
// Writing one random function, from its results down to its arguments. To make
// a value of some type, the writer picks a recipe, which in turn asks for its
// operands. So little of the function is dead.
//
// The function is text, since only workers load upstream's dialects.
//
// C++ leaves the order of a call's arguments open, and a seed must give the
// same function with any compiler. So no two arguments of one call may both
// roll the dice or write an op, unless they are in braces.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_FRONTEND_RANDOM_WRITER_H
#define REWRITEBENCH_LIB_FRONTEND_RANDOM_WRITER_H

#include "RewriteBench/Frontend/Dice.h"
#include "RewriteBench/Frontend/RandomFunction.h"
#include "RewriteBench/Support/Error.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::bench::gen {

using Extents = SmallVector<int64_t>;
using Words = SmallVector<std::string>;

/// Both ends are included.
struct Span {
  int64_t low, high;
};

/// An SSA value.
struct Term {
  std::string name;
  Type type;
  /// What is known of a small integer.
  std::optional<Span> span = std::nullopt;
};
using Terms = SmallVector<Term, 4>;
using MaybeTerm = std::optional<Term>;

/// What fills a hole in a pattern. Lists are joined with commas.
struct Piece {
  Piece(const Term &term) : Piece(Terms{term}) {}
  Piece(const Terms &terms);
  Piece(Type type);
  Piece(Attribute attribute);
  Piece(const Extents &numbers);
  Piece(const Words &words) : text(llvm::join(words, ", ")) {}
  Piece(int64_t number) : text(std::to_string(number)) {}
  Piece(std::string text) : text(std::move(text)) {}
  Piece(const char *text) : text(text) {}

  std::string text, types;
};
using Pieces = std::initializer_list<Piece>;

/// In `pattern`, `$N` is the text of piece N, `#N` its type, and `$T` is
/// `resultTypes`.
std::string fill(StringRef pattern, Pieces pieces, StringRef resultTypes = "");

class Writer;

struct Recipe {
  Theme theme;
  int64_t weight;
  /// Writes nothing, and returns nothing, if it cannot make that type.
  MaybeTerm (*write)(Writer &, Type);
};

ArrayRef<Recipe> arithRecipes();
ArrayRef<Recipe> mathRecipes();
ArrayRef<Recipe> indexRecipes();
ArrayRef<Recipe> scfRecipes();
ArrayRef<Recipe> affineRecipes();
ArrayRef<Recipe> tensorRecipes();
ArrayRef<Recipe> vectorRecipes();
ArrayRef<Recipe> linalgRecipes();

/// Writes affine loop nests over memrefs, and returns what they reduce.
Terms writeAffineNests(Writer &w);
/// Converts between two integer, index or float types of one shape.
Term convert(Writer &w, const Term &from, Type to);
/// The name of an arith op that combines two values of `type`, and that is
/// defined for all of them.
const char *pickCombiner(Writer &w, Type type);

class Writer : public Dice {
public:
  Writer(MLIRContext &context, uint64_t seed)
      : Dice(seed), types(&context), seed(seed) {}

  std::string writeFunction(ArrayRef<Theme> themes);

  //===--------------------------------------------------------------------===//
  // Values
  //===--------------------------------------------------------------------===//

  /// Any value of `type`.
  Term make(Type type);
  Terms make(Type type, int64_t count);
  /// One that needs no recipe: a value in scope, a constant or an argument.
  Term leaf(Type type);
  /// A second operand, which is often a constant, and now and then `first`.
  Term partner(const Term &first);
  Term argument(Type type);
  /// A constant. It stays out of scope, where it would crowd out other values.
  Term literal(TypedAttr value);
  Term literal(Type type, int64_t number);
  /// An integer within `span`, which may be known only at run time.
  Term within(Span span, Type type = {});
  /// One in-bounds index for each of `shape`.
  Terms position(ArrayRef<int64_t> shape);

  /// A function keeps to a few types, so that its values meet again.
  Type someInteger() { return pickFrom(integers); }
  Type someFloat() { return pickFrom(floats); }
  Type someScalar();
  /// A type whose values fill whole bytes.
  Type someElement() { return oneIn(5) ? types.getI32Type() : element; }
  Extents someShape();

  /// Tends to repeat its last choice, as rewrites look for pairs of ops.
  const char *pickOp(std::initializer_list<const char *> names);

  //===--------------------------------------------------------------------===//
  // Text
  //===--------------------------------------------------------------------===//

  /// Each writes one op, and brings its results into scope.
  Term op(Type type, StringRef pattern, Pieces pieces);
  Terms ops(ArrayRef<Type> results, StringRef pattern, Pieces pieces);
  void line(StringRef pattern, Pieces pieces) { ops({}, pattern, pieces); }

  /// Takes the last result out of scope.
  Term hideLast() { return scope.pop_back_val(); }

  /// A name for a block's argument.
  Term fresh(Type type, std::optional<Span> span = std::nullopt);
  Terms fresh(ArrayRef<Type> types);
  /// The ops that `write` writes, with `visible` in scope.
  std::string region(const Terms &visible, function_ref<void()> write);
  /// Likewise for the body of an elementwise op, which has only a few scalar
  /// ops.
  std::string scalarRegion(const Terms &visible, function_ref<void()> write);
  /// Allows `count` more recipes, replacing the remaining allowance.
  void refuel(int64_t count) { fuel = count; }

  Builder types;

private:
  void choosePalette();
  void chooseRecipes(Theme theme, bool isFocused);
  Type someResultType(Theme theme);
  MaybeTerm recall(function_ref<bool(const Term &)> fits);

  uint64_t seed;
  SmallVector<Type> integers, floats;
  Type element;
  /// Each recipe appears as often as its weight in this function.
  std::vector<const Recipe *> recipes;
  llvm::StringMap<const char *> lastPicks;

  std::string text;
  Terms arguments, scope;
  int64_t names = 0, fuel = 0, depth = 0;
  bool isScalarOnly = false;
};

/// `element` in the shape of `type`.
Type like(Type type, Type element);
SmallVector<Type> typesOf(const Terms &terms);
/// "d0", "d1" and so on.
Words dimensionNames(int64_t count);
/// "%a: i32", for each of `terms`.
Words declare(const Terms &terms);
/// "%a = %b", for each pair.
Words bindEach(const Terms &names, const Terms &values);
/// `shape` with the extent of each axis i moved to `order[i]`.
Extents unpermute(ArrayRef<int64_t> shape, ArrayRef<int64_t> order);

inline bool holdsFloats(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}
/// Whether memory can hold `type`'s elements without packing or padding them.
inline bool isStorable(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIntOrFloat() && llvm::isPowerOf2_32(bitWidthOf(element)) &&
         bitWidthOf(element) >= 8;
}

} // namespace mlir::bench::gen

#endif // REWRITEBENCH_LIB_FRONTEND_RANDOM_WRITER_H
