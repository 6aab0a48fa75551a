#include "Writer.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

template <typename Range>
static std::string commaList(const Range &items) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(items, os);
  return text;
}

Piece::Piece(const Terms &terms)
    : text(commaList(llvm::map_to_vector(
          terms, [](const Term &term) { return term.name; }))),
      types(commaList(typesOf(terms))) {}
Piece::Piece(Type type) : text(commaList(ArrayRef(type))) {}
Piece::Piece(Attribute attribute) : text(commaList(ArrayRef(attribute))) {}
Piece::Piece(const Extents &numbers) : text(commaList(numbers)) {}

std::string gen::fill(StringRef pattern, Pieces pieces, StringRef resultTypes) {
  std::string text;
  while (!pattern.empty()) {
    if (pattern.consume_front("$T")) {
      text += resultTypes;
    } else if (pattern.size() > 1 && llvm::isDigit(pattern[1]) &&
               (pattern[0] == '$' || pattern[0] == '#')) {
      const Piece &piece = ArrayRef(pieces)[pattern[1] - '0'];
      text += pattern[0] == '$' ? piece.text : piece.types;
      pattern = pattern.drop_front(2);
    } else {
      text += pattern.front();
      pattern = pattern.drop_front();
    }
  }
  return text;
}

Type gen::like(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

SmallVector<Type> gen::typesOf(const Terms &terms) {
  return llvm::map_to_vector(terms, [](const Term &term) { return term.type; });
}

Words gen::dimensionNames(int64_t count) {
  Words names;
  for (int64_t axis : llvm::seq(count))
    names.push_back(fill("d$0", {axis}));
  return names;
}

Words gen::declare(const Terms &terms) {
  Words words;
  for (const Term &term : terms)
    words.push_back(fill("$0: #0", {term}));
  return words;
}

Words gen::bindEach(const Terms &names, const Terms &values) {
  Words words;
  for (auto [name, value] : llvm::zip_equal(names, values))
    words.push_back(fill("$0 = $1", {name, value}));
  return words;
}

Extents gen::unpermute(ArrayRef<int64_t> shape, ArrayRef<int64_t> order) {
  Extents source(shape.size());
  for (auto [extent, axis] : llvm::zip_equal(shape, order))
    source[axis] = extent;
  return source;
}

Term Writer::fresh(Type type, std::optional<Span> span) {
  return {fill("%v$0", {names++}), type, span};
}

Terms Writer::fresh(ArrayRef<Type> types) {
  Terms terms;
  for (Type type : types)
    terms.push_back(fresh(type));
  return terms;
}

Terms Writer::ops(ArrayRef<Type> results, StringRef pattern, Pieces pieces) {
  Terms terms = fresh(results);
  if (!terms.empty())
    text += fill("$0 = ", {terms});
  text += fill(pattern, pieces, commaList(results)) + "\n";
  scope.append(terms);
  return terms;
}

Term Writer::op(Type type, StringRef pattern, Pieces pieces) {
  return ops(type, pattern, pieces).front();
}

std::string Writer::region(const Terms &visible, function_ref<void()> write) {
  llvm::SaveAndRestore outerText(text, std::string());
  llvm::SaveAndRestore outerScope(scope);
  scope.append(visible);
  write();
  return "\n" + text;
}

std::string Writer::scalarRegion(const Terms &visible,
                                 function_ref<void()> write) {
  llvm::SaveAndRestore onlyScalars(isScalarOnly, true);
  llvm::SaveAndRestore outerFuel(fuel, between(0, 2));
  llvm::SaveAndRestore outerDepth(depth, int64_t(2));
  return region(visible, write);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Term Writer::argument(Type type) { return arguments.emplace_back(fresh(type)); }

Term Writer::literal(TypedAttr value) {
  op(value.getType(), "arith.constant $0", {Attribute(value)});
  return hideLast();
}

Term Writer::literal(Type type, int64_t number) {
  return literal(splatOf(type, double(number)));
}

/// Prefers what is newest, such as the arguments of the innermost region.
MaybeTerm Writer::recall(function_ref<bool(const Term &)> fits) {
  MaybeTerm found;
  for (const Terms *terms : {&scope, &arguments})
    for (const Term &term : llvm::reverse(*terms))
      if (fits(term)) {
        found = term;
        if (oneIn(2))
          return found;
      }
  return found;
}

Term Writer::leaf(Type type) {
  if (oneIn(6))
    return literal(constant(type));
  MaybeTerm same = recall([&](const Term &term) { return term.type == type; });
  if (same && !oneIn(4))
    return *same;
  if (type.isIntOrIndex() && oneIn(2))
    if (MaybeTerm other = recall([&](const Term &term) {
          return term.type.isIntOrIndex() && term.type != type;
        }))
      return convert(*this, *other, type);
  return argument(type);
}

Term Writer::make(Type type) {
  constexpr int64_t maxDepth = 6, tries = 40;
  if (fuel <= 0 || between(1, maxDepth) < depth)
    return leaf(type);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  --fuel;
  for (int64_t attempt = 0; attempt < tries; ++attempt) {
    const Recipe *recipe = pickFrom(recipes);
    if (isScalarOnly && recipe->theme > Theme::Index)
      continue;
    if (MaybeTerm term = recipe->write(*this, type))
      return *term;
  }
  return leaf(type);
}

Terms Writer::make(Type type, int64_t count) {
  Terms terms;
  while (int64_t(terms.size()) < count)
    terms.push_back(make(type));
  return terms;
}

Term Writer::partner(const Term &first) {
  if (oneIn(14))
    return first;
  return between(0, 4) < 2 ? literal(constant(first.type)) : make(first.type);
}

Term Writer::within(Span span, Type type) {
  if (!type)
    type = types.getIndexType();
  MaybeTerm known = recall([&](const Term &term) {
    return term.type == type && term.span && term.span->low >= span.low &&
           term.span->high <= span.high;
  });
  if (known && oneIn(2))
    return *known;
  if (span.low == span.high || oneIn(2))
    return literal(type, between(span.low, span.high));

  Term term = leaf(type);
  auto apply = [&](const char *name, int64_t number) {
    term =
        op(type, "arith.$0 $1, $2 : $T", {name, term, literal(type, number)});
  };
  if (oneIn(4)) {
    apply("maxsi", span.low);
    apply("minsi", span.high);
  } else {
    apply("remui", span.high - span.low + 1);
    if (span.low != 0)
      apply("addi", span.low);
  }
  term.span = scope.back().span = span;
  return term;
}

Terms Writer::position(ArrayRef<int64_t> shape) {
  Terms indices;
  for (int64_t extent : shape)
    indices.push_back(within({0, extent - 1}));
  return indices;
}

Type Writer::someScalar() { return oneIn(4) ? someFloat() : someInteger(); }

Extents Writer::someShape() {
  Extents shape(pick<int64_t>({1, 1, 2, 2, 2, 3}));
  for (int64_t &extent : shape)
    extent = shape.size() == 1 ? pick<int64_t>({1, 2, 3, 4, 4, 6, 8})
                               : pick<int64_t>({1, 1, 2, 2, 3, 4});
  return shape;
}

const char *Writer::pickOp(std::initializer_list<const char *> names) {
  const char *&last = lastPicks[llvm::join(names, ",")];
  if (!last || !oneIn(3))
    last = pick(names);
  return last;
}
