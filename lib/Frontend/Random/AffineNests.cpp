//===- AffineNests.cpp ----------------------------------------------------===//
//
// Random affine loop nests over a few memrefs. A nest tends to read what the
// last one wrote, or what it writes itself at a small distance. Every access is
// in bounds.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

namespace {
class NestWriter {
public:
  explicit NestWriter(Writer &w) : w(w), element(w.someElement()) {}
  Terms run();

private:
  /// Of each axis of a memref. Loops stay below `usualEnd`, which leaves room
  /// for offsets.
  static constexpr int64_t extent = 12, usualEnd = 9;

  struct Header {
    std::string text;
    Term counter;
  };
  Header header();
  std::string subscript(int64_t axis, int64_t rank);
  std::string access(const Term &memref);
  Term load(const Term &memref);
  Term combine(const Term &lhs, const Term &rhs);
  Term compute();
  Term reduction();
  void assignment();
  void statement();
  std::string inLoop(const Term &counter, function_ref<void()> write);
  void nest(int64_t depth);
  Term temporary(MemRefType type);

  Writer &w;
  Type element;
  Terms memrefs, counters;
  /// What this nest writes, and what the last one wrote.
  Term target, source;
  /// A small value that is known only at run time.
  MaybeTerm symbol;
  /// The constant bounds that most loops of the function share.
  Span usual{};
  /// One access in this many has an unusual index, and other unusual features
  /// are rarer in proportion. Passes give up on a nest that has too many.
  int64_t oddity = 0;
};
} // namespace

NestWriter::Header NestWriter::header() {
  Span span = usual;
  if (w.oneIn(4))
    span = {w.between(0, 3), w.between(2, usualEnd)};
  else if (w.oneIn(16))
    span.high = span.low + w.between(-1, 1);
  std::string lower = fill("$0", {span.low}), upper = fill("$0", {span.high});
  if (symbol && w.oneIn(3)) {
    upper = w.oneIn(2) ? symbol->name
                       : fill("min affine_map<()[s0] -> (s0, $0)>()[$1]",
                              {span.high, *symbol});
    span.high = usualEnd;
  } else if (!counters.empty() && w.oneIn(4 * oddity)) {
    bool isLower = w.oneIn(2);
    (isLower ? lower : upper) =
        fill("affine_map<(d0) -> (d0)>($0)", {counters.back()});
    span = {0, usualEnd};
  }
  Term counter = w.fresh(w.types.getIndexType(),
                         Span{span.low, std::max(span.low, span.high - 1)});
  return {
      fill("affine.for $0 = $1 to $2 step $3",
           {counter, lower, upper, w.oneIn(2 * oddity) ? w.between(2, 3) : 1}),
      counter};
}

std::string NestWriter::subscript(int64_t axis, int64_t rank) {
  if (counters.empty() || w.oneIn(4 * oddity))
    return symbol && w.oneIn(3) ? fill("symbol($0)", {*symbol})
                                : fill("$0", {w.between(0, 3)});
  auto depth = int64_t(counters.size());
  Term counter = w.oneIn(2 * oddity)
                     ? w.pickFrom(counters)
                     : counters[std::max<int64_t>(0, depth - rank + axis)];
  auto [low, high] = *counter.span;
  if (!w.oneIn(oddity))
    return counter.name;
  switch (w.between(0, 9)) {
  case 0:
    return fill("$0 - $1", {high, counter});
  case 1:
    return fill("$0 $1 $2", {counter, w.pick({"mod", "floordiv", "ceildiv"}),
                             w.between(2, 4)});
  case 2:
    return fill(2 * high < extent ? "$0 * 2" : "($0 * 2) mod $1",
                {counter, extent});
  case 3: {
    Term other = w.pickFrom(counters);
    return fill(high + other.span->high < extent ? "$0 + $1"
                                                 : "($0 + $1) floordiv 2",
                {counter, other});
  }
  default:
    return fill("$0 + $1", {counter, w.between(-std::min<int64_t>(low, 2), 2)});
  }
}

std::string NestWriter::access(const Term &memref) {
  int64_t rank = cast<MemRefType>(memref.type).getRank();
  Words subscripts;
  for (int64_t axis : llvm::seq(rank))
    subscripts.push_back(subscript(axis, rank));
  return fill("$0[$1] : #0", {memref, subscripts});
}

Term NestWriter::load(const Term &memref) {
  return w.op(element, "affine.load $0", {access(memref)});
}

Term NestWriter::combine(const Term &lhs, const Term &rhs) {
  return w.op(element, "arith.$0 $1, $2 : $T",
              {pickCombiner(w, element), lhs, rhs});
}

Term NestWriter::compute() {
  if (w.oneIn(8))
    return w.leaf(element);
  Term value = load(w.pick({source, source, target, w.pickFrom(memrefs)}));
  if (w.oneIn(2))
    value = combine(value, load(w.oneIn(2) ? target : w.pickFrom(memrefs)));
  if (!counters.empty() && w.oneIn(8))
    return combine(value, convert(w, w.pickFrom(counters), element));
  w.refuel(w.oneIn(4) ? 1 : 0);
  return w.oneIn(2) ? combine(value, w.partner(value)) : value;
}

std::string NestWriter::inLoop(const Term &counter,
                               function_ref<void()> write) {
  counters.push_back(counter);
  std::string body = w.region({}, write);
  counters.pop_back();
  return body;
}

Term NestWriter::reduction() {
  Term initial = w.leaf(element), carried = w.fresh(element);
  Header loop = header();
  std::string body = inLoop(loop.counter, [&] {
    if (w.oneIn(4))
      assignment();
    Term term = counters.size() < 2 && w.oneIn(4) ? reduction() : compute();
    w.line("affine.yield $0 : #0",
           {w.oneIn(6) ? w.pick({term, carried}) : combine(carried, term)});
  });
  return w.op(element, "$0 iter_args($1 = $2) -> ($T) {$3}",
              {loop.text, carried, initial, body});
}

void NestWriter::assignment() {
  w.line("affine.store $0, $1",
         {counters.size() < 3 && w.oneIn(5 * oddity) ? reduction() : compute(),
          access(w.oneIn(6) ? w.pickFrom(memrefs) : target)});
}

void NestWriter::statement() {
  if (counters.empty() || !w.oneIn(4 * oddity))
    return assignment();
  auto block = [&] { return w.region({}, [&] { assignment(); }); };
  const char *condition =
      w.pick({"d0 - $0 >= 0", "$0 - d0 >= 0", "d0 - $0 == 0", "d0 mod $0 == 0",
              "d0 + d1 - $0 >= 0", "d0 * 2 - d1 - $0 == 0",
              "d0 - d1 >= 0, $0 - d1 >= 0"});
  w.line("affine.if affine_set<(d0, d1) : ($0)>($1, $2) {$3} $4",
         {fill(condition, {w.between(1, 5)}), w.pickFrom(counters),
          w.pickFrom(counters), block(),
          w.oneIn(2) ? fill("else {$0}", {block()}) : ""});
}

void NestWriter::nest(int64_t depth) {
  if (depth == 0) {
    for (int64_t count = w.pick({1, 1, 1, 2}); count > 0; --count)
      statement();
    return;
  }
  Header loop = header();
  w.line("$0 {$1}", {loop.text, inLoop(loop.counter, [&] {
                       if (depth > 1 && w.oneIn(3 * oddity))
                         nest(w.between(0, 1));
                       nest(depth - 1);
                       if (depth > 1 && w.oneIn(3 * oddity))
                         nest(w.between(0, 1));
                     })});
}

/// A memref of the function's own, with every element set.
Term NestWriter::temporary(MemRefType type) {
  Term memref = w.op(type, "memref.$0() : $T", {w.pick({"alloc", "alloca"})});
  Terms indices =
      w.fresh(SmallVector<Type>(type.getRank(), w.types.getIndexType()));
  std::string text =
      fill("affine.store $0, $1[$2] : #1", {w.leaf(element), memref, indices});
  for (const Term &index : llvm::reverse(indices))
    text = fill("affine.for $0 = 0 to $1 {\n$2\n}", {index, extent, text});
  w.line("$0", {text});
  return memref;
}

Terms NestWriter::run() {
  usual = {w.pick({0, 0, 1, 2}), w.between(4, usualEnd)};
  oddity = w.pick({2, 3, 4, 8});
  if (w.oneIn(4))
    symbol = w.op(w.types.getIndexType(), "arith.remui $0, $1 : $T",
                  {w.argument(w.types.getIndexType()),
                   w.literal(w.types.getIndexType(), usualEnd + 1)});
  int64_t rank = w.between(1, 2);
  for (int64_t count = w.between(2, 3); count > 0; --count) {
    Extents shape(w.oneIn(6) ? w.between(0, 2) : rank, extent);
    auto type = MemRefType::get(shape, element);
    memrefs.push_back(count == 2 && w.oneIn(3) ? temporary(type)
                                               : w.argument(type));
  }
  target = memrefs.front();
  for (int64_t left = w.pick({1, 2, 2, 2, 3}); left > 0; --left) {
    // The last nest writes to an argument, so that its effect is observable.
    source =
        std::exchange(target, left == 1 ? memrefs.back() : w.pickFrom(memrefs));
    nest(w.oneIn(4) ? w.between(0, 3) : rank);
  }
  source = w.pickFrom(memrefs);
  if (w.oneIn(2))
    return {};
  return {w.oneIn(2) ? reduction() : load(source)};
}

Terms gen::writeAffineNests(Writer &w) { return NestWriter(w).run(); }
