//===- ScfRecipes.cpp -----------------------------------------------------===//
//
// Random structured control flow. Every loop ends within a few dozen trips.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

/// `type`, and a few more.
static SmallVector<Type> someCarriedTypes(Writer &w, Type type) {
  SmallVector<Type> types{type};
  while (types.size() < 3 && w.oneIn(2))
    types.push_back(w.oneIn(3) ? w.someScalar() : type);
  return types;
}

/// Not always the first of `terms` that has `type`.
static Term pickOfType(Writer &w, Terms terms, Type type) {
  llvm::erase_if(terms, [&](const Term &term) { return term.type != type; });
  return w.pickFrom(terms);
}

static Terms makeEach(Writer &w, ArrayRef<Type> types) {
  Terms terms;
  for (Type type : types)
    terms.push_back(w.oneIn(2) ? w.make(type) : w.leaf(type));
  return terms;
}

/// The next values of `carried`: most are updated, and some are passed on,
/// swapped or overwritten. `counter` is the loop's.
static Terms nextValues(Writer &w, const Terms &carried, const Term &counter) {
  Terms next;
  for (const Term &old : carried) {
    if (w.oneIn(5))
      next.push_back(pickOfType(w, carried, old.type));
    else if (w.oneIn(5))
      next.push_back(w.make(old.type));
    else
      next.push_back(w.op(old.type, "arith.$0 $1, $2 : $T",
                          {pickCombiner(w, old.type), old,
                           !isa<ShapedType>(old.type) && w.oneIn(2)
                               ? convert(w, counter, old.type)
                               : w.make(old.type)}));
  }
  return next;
}

namespace {
struct LoopBounds {
  Term lower, upper, step, counter;
  bool isUnsigned = false;
};
} // namespace

static LoopBounds someLoopBounds(Writer &w, Type type) {
  // Near the end of a narrow type, the trip count is easy to get wrong.
  if (type.isInteger(8) && w.oneIn(4)) {
    bool isUnsigned = w.oneIn(3);
    return {w.literal(type, w.pick({isUnsigned ? 0 : -128, 100, 120})),
            w.literal(type, isUnsigned ? w.between(126, 200) : 100),
            w.literal(type, w.between(9, 27)), w.fresh(type), isUnsigned};
  }
  int64_t least = w.oneIn(4) ? -4 : 0;
  LoopBounds bounds{w.oneIn(3) ? w.literal(type, 0)
                               : w.within({least, 5}, type),
                    w.within({least, 11}, type),
                    w.oneIn(6) ? w.within({1, 4}, type)
                               : w.literal(type, w.pick({1, 1, 2, 3, 4}))};
  // As in the last tile of a tiled loop.
  if (type.isIndex() && w.oneIn(8))
    bounds.upper = w.op(type, "affine.min affine_map<(d0) -> ($0, d0)>($1)",
                        {w.between(1, 8), bounds.upper});
  bounds.counter = w.fresh(type, Span{least, 10});
  bounds.isUnsigned = least == 0 && w.oneIn(10);
  return bounds;
}

/// What the body makes of its counter. Passes look for each of these.
static Term viewOfCounter(Writer &w, const LoopBounds &bounds) {
  Type type = bounds.counter.type;
  if (type.isIndex() && w.oneIn(4))
    return w.op(type,
                "affine.min affine_map<(d0, d1, d2) -> (d2, d1 - d0)>($0)",
                {Terms{bounds.counter, bounds.upper, bounds.step}});
  if (w.oneIn(3))
    return w.op(type, "arith.$0 $1, $2 : $T",
                {w.pick({"addi", "muli"}), bounds.counter, bounds.upper});
  return bounds.counter;
}

static MaybeTerm forLoop(Writer &w, Type type) {
  LoopBounds bounds = someLoopBounds(
      w, w.oneIn(4) ? Type(w.types.getIntegerType(w.pick({8, 32})))
                    : w.types.getIndexType());
  SmallVector<Type> types = someCarriedTypes(w, type);
  Terms initial = makeEach(w, types), carried = w.fresh(types);
  Terms visible = carried;
  if (w.oneIn(2))
    visible.push_back(bounds.counter);
  std::string body = w.region(visible, [&] {
    w.line("scf.yield $0 : #0",
           {nextValues(w, carried, viewOfCounter(w, bounds))});
  });
  Terms results = w.ops(
      types, "scf.for $0 $1 = $2 to $3 step $4 iter_args($5) -> ($T) : #1 {$6}",
      {bounds.isUnsigned ? "unsigned" : "", bounds.counter, bounds.lower,
       bounds.upper, bounds.step, bindEach(carried, initial), body});
  return pickOfType(w, results, type);
}

static std::string yieldingRegion(Writer &w, ArrayRef<Type> types) {
  return w.region({},
                  [&] { w.line("scf.yield $0 : #0", {makeEach(w, types)}); });
}

static Terms branchOn(Writer &w, const Term &condition, ArrayRef<Type> types) {
  return w.ops(types, "scf.if $0 -> ($T) {$1} else {$2}",
               {condition, yieldingRegion(w, types), yieldingRegion(w, types)});
}

static MaybeTerm branch(Writer &w, Type type) {
  Type bit = w.types.getI1Type();
  Term condition = w.oneIn(3) ? w.leaf(bit) : w.make(bit);
  return pickOfType(w, branchOn(w, condition, someCarriedTypes(w, type)), type);
}

/// A counter ends it. The values that its first region passes on may repeat.
static MaybeTerm whileLoop(Writer &w, Type type) {
  Type counted =
      w.oneIn(2) ? Type(w.types.getIndexType()) : w.types.getI32Type();
  LoopBounds bounds = someLoopBounds(w, counted);
  bounds.counter.span.reset();
  SmallVector<Type> types = someCarriedTypes(w, type);
  Terms initial = makeEach(w, types), carried = w.fresh(types), passed;
  initial.push_back(bounds.lower);
  Terms entering = carried;
  entering.push_back(bounds.counter);

  std::string before = w.region(entering, [&] {
    Term goesOn =
        w.op(w.types.getI1Type(), "arith.cmpi $0, $1, $2 : #1",
             {w.pick({"slt", "slt", "sle"}), bounds.counter, bounds.upper});
    if (w.oneIn(3))
      passed = branchOn(w, goesOn, types);
    else
      passed = w.oneIn(2) ? carried : nextValues(w, carried, bounds.counter);
    if (w.oneIn(2))
      passed.push_back(w.oneIn(4) ? goesOn : w.pickFrom(passed));
    passed.push_back(bounds.counter);
    w.shuffle(passed);
    w.line("scf.condition($0) $1 : #1", {goesOn, passed});
  });

  Terms received = w.fresh(typesOf(passed));
  std::string after = w.region(received, [&] {
    Term counter;
    for (auto [sent, own] : llvm::zip_equal(passed, received))
      if (sent.name == bounds.counter.name)
        counter = own;
    Terms next;
    for (Type own : types)
      next.push_back(pickOfType(w, received, own));
    if (!w.oneIn(4))
      next = nextValues(w, next, counter);
    next.push_back(
        w.op(counted, "arith.addi $0, $1 : $T", {counter, bounds.step}));
    w.line("scf.yield $0 : #0", {next});
  });
  Terms results = w.ops(
      typesOf(passed), "scf.while ($0) : (#1) -> ($T) {$2} do {\n^bb0($3):$4}",
      {bindEach(entering, initial), initial, before, declare(received), after});
  return pickOfType(w, results, type);
}

static MaybeTerm indexSwitch(Writer &w, Type type) {
  Term selector =
      w.oneIn(3) ? w.make(w.types.getIndexType()) : w.within({-1, 3});
  return w.op(
      type, "scf.index_switch $0 -> $T case $1 {$2} case $3 {$4} default {$5}",
      {selector, w.between(-1, 1), yieldingRegion(w, type), w.between(2, 3),
       yieldingRegion(w, type), yieldingRegion(w, type)});
}

static MaybeTerm executeRegion(Writer &w, Type type) {
  SmallVector<Type> types = someCarriedTypes(w, type);
  return pickOfType(w,
                    w.ops(types, "scf.execute_region -> ($T) {$0}",
                          {yieldingRegion(w, types)}),
                    type);
}

/// Only integers, whose reductions do not depend on the order.
static MaybeTerm parallelLoop(Writer &w, Type type) {
  if (!type.isIntOrIndex())
    return {};
  Terms counters, lower, upper, steps;
  for (int64_t rank = w.between(1, 2); rank > 0; --rank) {
    LoopBounds bounds = someLoopBounds(w, w.types.getIndexType());
    counters.push_back(bounds.counter);
    lower.push_back(bounds.lower);
    upper.push_back(bounds.upper);
    steps.push_back(bounds.step);
  }
  Term initial = w.leaf(type);
  std::string body = w.scalarRegion(counters, [&] {
    Term term = w.op(type, "arith.addi $0, $1 : $T",
                     {convert(w, counters.back(), type), w.make(type)});
    Terms pair = w.fresh({type, type});
    std::string reduction = w.region({}, [&] {
      w.line("scf.reduce.return $0 : #0",
             {w.op(type, "arith.$0 $1 : $T",
                   {w.pick({"addi", "addi", "xori", "maxsi"}), pair})});
    });
    w.line("scf.reduce($0 : #0) {\n^bb0($1):$2}",
           {term, declare(pair), reduction});
  });
  return w.op(type,
              "scf.parallel ($0) = ($1) to ($2) step ($3) init ($4) -> $T {$5}",
              {counters, lower, upper, steps, initial, body});
}

/// Passes a value through memory, with stores that may or may not happen.
static MaybeTerm throughMemory(Writer &w, Type type) {
  if (!type.isIntOrFloat() || !isStorable(type))
    return {};
  Extents shape(w.between(0, 1), 3);
  Term cell = w.argument(MemRefType::get(shape, type));
  auto store = [&] {
    w.line("memref.store $0, $1[$2] : #1",
           {w.make(type), cell, w.position(shape)});
  };
  auto load = [&] {
    return w.op(type, "memref.load $0[$1] : #0", {cell, w.position(shape)});
  };
  if (shape.empty() && w.oneIn(2)) {
    cell = w.op(cell.type, "memref.alloca() : $T", {});
    store();
  }
  if (w.oneIn(2)) {
    w.line("scf.if $0 {$1}",
           {w.make(w.types.getI1Type()), w.region({}, store)});
    return load();
  }
  LoopBounds bounds = someLoopBounds(w, w.types.getIndexType());
  w.line("scf.for $0 = $1 to $2 step $3 {$4}",
         {bounds.counter, bounds.lower, bounds.upper, bounds.step,
          w.region({bounds.counter}, [&] {
            load();
            store();
          })});
  return load();
}

ArrayRef<Recipe> gen::scfRecipes() {
  constexpr Theme theme = Theme::Scf;
  static constexpr std::array<Recipe, 7> recipes{{{theme, 5, forLoop},
                                                  {theme, 3, branch},
                                                  {theme, 3, whileLoop},
                                                  {theme, 1, indexSwitch},
                                                  {theme, 1, executeRegion},
                                                  {theme, 1, parallelLoop},
                                                  {theme, 1, throughMemory}}};
  return recipes;
}
