#include "Inputs.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

int64_t Trial::elements() const {
  return llvm::sum_of(llvm::map_range(arguments, std::mem_fn(&Array::size)));
}

/// Upstream's passes on these ops assume that different memrefs do not alias,
/// and so do the ops' users.
static bool assumesNoAliases(FunctionOpInterface function) {
  return function->getParentOp()
      ->walk([](Operation *op) {
        bool assumes =
            llvm::is_contained({"affine", "bufferization", "gpu", "linalg"},
                               op->getName().getDialectNamespace()) ||
            isa<scf::ParallelOp, scf::ForallOp, VectorTransferOpInterface,
                memref::DistinctObjectsOp>(op);
        return assumes ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The shape that an unranked argument is first cast to.
static std::optional<Shape> findCastShape(Value argument) {
  for (Operation *user : argument.getUsers())
    if (isa<tensor::CastOp, memref::CastOp>(user))
      if (auto type = cast<ShapedType>(user->getResult(0).getType());
          type.hasRank())
        return Shape(type.getShape());
  return std::nullopt;
}

Expected<TrialSource> TrialSource::create(FunctionOpInterface function,
                                          const Signature &signature,
                                          uint64_t seed,
                                          const TrialOptions &options) {
  TrialSource source;
  source.seed = seed;
  source.ports = signature.arguments;
  source.extents = Extents::of(function);
  source.constants = Constants::of(function->getParentOp());
  for (const APInt &value : source.constants.integers)
    if (value.sgt(0) && value.sle(4096))
      source.sizes.push_back(value.getSExtValue());
  llvm::sort(source.sizes);

  bool mayAlias = !assumesNoAliases(function);
  auto isShareable = [&](unsigned argument) {
    const Given &given = source.given[argument];
    return mayAlias && source.ports[argument].kind == Port::Kind::MemRef &&
           !given.value && !given.range &&
           !function.getArgAttr(argument, "llvm.noalias");
  };
  for (auto [argument, port] : llvm::enumerate(source.ports)) {
    RB_TRY_ASSIGN(Given given, Given::of(function, argument, port, options));
    if (port.isUnranked && !given.value)
      given.shape = findCastShape(function.getArgument(argument))
                        .value_or(Shape(2, ShapedType::kDynamic));
    for (auto [number, extent] :
         llvm::zip(source.extents.classes[argument], given.shape))
      if (ShapedType::isStatic(extent))
        source.extents.known[number] = extent;
    source.given.push_back(std::move(given));
    ArrayRef<Type> types = function.getArgumentTypes();
    for (unsigned earlier = 0; earlier < argument; ++earlier)
      if (types[earlier] == types[argument] && isShareable(earlier) &&
          isShareable(argument))
        source.aliases.emplace_back(argument, earlier);
  }
  return source;
}

bool TrialSource::isFixed() const {
  return llvm::all_of(given, [](const Given &one) { return bool(one.value); });
}

Shape TrialSource::drawExtents(int64_t number, Random &random) const {
  auto drawOne = [&](int64_t most) -> int64_t {
    // A tile or a vector often has a remainder, or just fits.
    int64_t extent =
        sizes.empty() || !random.oneIn(4)
            ? random.among(std::array{0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9,
                                      16, 17, 33})
            : random.among(sizes) * random.between(1, 2) + random.oneIn(3);
    return extent <= most ? extent : random.between(1, 3);
  };
  // Large extents are rare, since they use up the time of many trials.
  double most = number % 16 == 9 ? 0x1p18 : 0x1p10, count = 1;
  for (const Given &one : given)
    count =
        std::max(count, double(llvm::count(one.shape, ShapedType::kDynamic)));
  auto limit = int64_t(2 * std::pow(most, 1 / count));
  bool areEqual = number < 2 || random.oneIn(3);
  int64_t common = number == 0   ? std::min<int64_t>(limit, 8)
                   : number == 1 ? std::min(limit, int64_t(5))
                                 : drawOne(limit);
  if (number % 32 == 9 && !sizes.empty()) {
    areEqual = true;
    common = std::min(limit, sizes.back() * random.between(1, 2));
  }
  Shape drawn;
  for (std::optional<int64_t> known : extents.known)
    drawn.push_back(known ? *known : areEqual ? common : drawOne(limit));
  if (number < 2 || !random.oneIn(8))
    extents.derive(drawn);
  return drawn;
}

Shape TrialSource::shapeOf(unsigned argument, ArrayRef<int64_t> drawn,
                           Random &random) const {
  const Port &port = ports[argument];
  Shape shape = given[argument].shape;
  auto count = double(llvm::product_of(port.cell));
  for (int64_t extent : shape)
    count *= ShapedType::isStatic(extent) ? double(extent) : 1;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    if (ShapedType::isStatic(extent))
      continue;
    extent = port.isUnranked ? random.between(1, 4)
                             : drawn[extents.classes[argument][axis]];
    // Rows that overlap would make the order of two stores matter.
    if (axis > 0 && !port.strides.empty() && port.strides[axis - 1] > 0 &&
        port.strides[axis] > 0 && port.strides[axis - 1] >= port.strides[axis])
      extent = std::min(extent, port.strides[axis - 1] / port.strides[axis]);
    if (count * double(extent) > maxElements)
      extent = 1;
    count *= double(extent);
  }
  llvm::append_range(shape, port.cell);
  return shape;
}

void TrialSource::fill(unsigned argument, Style style, Trial &trial,
                       Random &random) const {
  const Port &port = ports[argument];
  Array &array = trial.arguments[argument];
  if (staysTame && style > Style::Whole)
    style = port.element.isFloat() ? Style::Signed : Style::Plain;
  bool isWild = style > Style::Whole;
  trial.isTame &= !isWild;
  // One NaN in a sum would hide its other terms, so special values are often
  // sparse.
  uint64_t rarity = isWild && array.size() > 2 && random.oneIn(2)
                        ? std::clamp<int64_t>(array.size() / 3, 2, 4096)
                        : 1;
  Style filler = random.oneIn(2) ? Style::Plain : Style::Signed;
  bool isSplat = isWild && rarity == 1 && random.oneIn(4);
  // Copying a value is much quicker than drawing one.
  int64_t drawn = std::min<int64_t>(array.size(), isSplat ? 1 : 1 << 14);
  for (int64_t i = 0; i < drawn; ++i)
    array.set(i, drawValue(random.oneIn(rarity) ? style : filler, port,
                           constants, random));
  size_t width = array.element.bytes();
  for (int64_t i = drawn; i < array.size(); ++i)
    std::copy_n(&array.bytes[(random.next() & (drawn - 1)) * width], width,
                &array.bytes[i * width]);
}

/// Makes one argument equal to another, or nearly.
void TrialSource::relate(Trial &trial, Random &random) const {
  auto count = int64_t(ports.size());
  const Array &from = trial.arguments[random.between(0, count - 1)];
  Array &to = trial.arguments[random.between(0, count - 1)];
  if (from.element != to.element || from.size() == 0)
    return;
  int64_t change = random.between(0, 5);
  for (int64_t i = 0; i < to.size(); ++i) {
    APInt value = from[i % from.size()];
    if (to.element.isFloat())
      value = change == 0 ? to.element.round(-to.element.real(value)) : value;
    else
      value = change == 0 ? -value : value + (change == 1) - (change == 2);
    to.set(i, value);
  }
}

void TrialSource::confine(unsigned argument, Array &array,
                          Random &random) const {
  auto [low, high] = *given[argument].range;
  Element element = array.element;
  for (int64_t i = 0; i < array.size(); ++i) {
    auto valueOf = [&](const APInt &bits) {
      return element.isFloat()
                 ? element.real(bits)
                 : bits.roundToDouble(element.bits > 1 && low < 0);
    };
    auto fits = [&](const APInt &bits) {
      return valueOf(bits) >= low && (valueOf(bits) < high || low == high);
    };
    if (low < high && fits(array[i]))
      continue;
    double share = random.oneIn(4) ? random.oneIn(2) : random.fraction();
    if (element.isFloat()) {
      APFloat value(*element.semantics,
                    element.round(std::lerp(low, high, share)));
      if (!fits(value.bitcastToAPInt()))
        value.next(/*nextDown=*/share > 0.5);
      array.set(i, value.bitcastToAPInt());
    } else {
      double least = std::ceil(low),
             most = std::max(least, std::ceil(high) - 1);
      array.set(i, APInt(64, std::llround(std::lerp(least, most, share)))
                       .sextOrTrunc(element.bits));
    }
  }
}

void TrialSource::applyGiven(Trial &trial, Random &random) const {
  for (auto [argument, one] : llvm::enumerate(given)) {
    if (one.value)
      trial.arguments[argument] = *one.value;
    else if (one.range)
      confine(argument, trial.arguments[argument], random);
  }
}

Trial TrialSource::draw(int64_t number, const Trial *valid) const {
  Random random{seed, uint64_t(number)};
  Trial trial{.seed = random.next(), .padding = random.between(0, 3)};
  bool takesCorners = number % 4 == 3 && !staysTame;
  if (takesCorners)
    valid = nullptr;
  auto drawStyle = [&] {
    return random.among(std::array{
        Style::Plain, Style::Signed, Style::Whole, Style::Whole, Style::Wide,
        Style::Edge, Style::Edge, Style::Constant, Style::Constant});
  };
  std::optional<Style> common;
  if (number == 1 || number == 2)
    common = number == 1 ? Style::Signed : Style::Constant;
  else if (number % 8 == 4)
    common = number % 16 == 4 ? Style::Plain : Style::Whole;
  else if (random.oneIn(3))
    common = drawStyle();

  Shape drawn = drawExtents(number, random);
  for (auto [argument, port] : llvm::enumerate(ports)) {
    Element element = port.element;
    bool isFloat = element.isFloat();
    if (valid &&
        !random.oneIn(isFloat ? 2 : std::max<size_t>(2, ports.size()))) {
      trial.arguments.push_back(valid->arguments[argument]);
      trial.isTame &= valid->isTame;
      continue;
    }
    Array &array = trial.arguments.emplace_back(
        port.element, valid ? valid->arguments[argument].shape
                            : shapeOf(argument, drawn, random));
    bool isScalarIndex = port.isIndex && array.shape.empty();
    if (isScalarIndex && !valid && !extents.classes[argument].empty() &&
        !random.oneIn(number < 8 ? 1'000'000 : 8)) {
      array.set(0, APInt(64, drawn[extents.classes[argument][0]]));
    } else if (isScalarIndex && (number == 1 || number == 4)) {
      // 0 is valid for most offsets, and 1 for most steps.
      array.set(0, APInt(64, number == 4));
    } else if (takesCorners) {
      // Within cornerCount^2 trials, any two arguments take every pair of
      // corner values.
      uint64_t round = number / 4 / (cornerCount * cornerCount);
      uint64_t shift = Random{seed, round, argument}.next() % cornerCount;
      auto corners =
          llvm::map_to_vector(llvm::seq(cornerCount), [&](uint64_t i) {
            return cornerValue(element, i);
          });
      for (int64_t i = 0; i < array.size(); ++i) {
        uint64_t turn = number / 4 + i;
        array.set(i, corners[(turn + argument * (turn / cornerCount) + shift) %
                             cornerCount]);
      }
      trial.isTame = false;
    } else if (isScalarIndex && number > 2 && !drawn.empty() &&
               random.oneIn(4)) {
      array.set(0, APInt(64, random.among(drawn) - random.oneIn(3)));
    } else {
      Style first = isFloat ? Style::Signed : Style::Plain;
      fill(argument,
           number == 0 ? first
           : common    ? *common
                       : drawStyle(),
           trial, random);
    }
  }
  if (number > 3 && !takesCorners && ports.size() > 1 && random.oneIn(2))
    relate(trial, random);
  applyGiven(trial, random);
  if (number > 3 && !aliases.empty() && random.oneIn(4)) {
    trial.alias = random.among(aliases);
    trial.arguments[trial.alias->first] = trial.arguments[trial.alias->second];
  }
  return trial;
}

Shape TrialSource::ordinaryExtents(int64_t extent) const {
  Shape drawn;
  for (std::optional<int64_t> known : extents.known)
    drawn.push_back(known.value_or(extent));
  extents.derive(drawn);
  return drawn;
}

SmallVector<int64_t> TrialSource::countOrdinaryElements(int64_t extent) const {
  Random random{seed};
  Shape drawn = ordinaryExtents(extent);
  return llvm::map_to_vector(
      llvm::seq<unsigned>(ports.size()), [&](unsigned argument) {
        return llvm::product_of(shapeOf(argument, drawn, random));
      });
}

bool TrialSource::hasFreeExtents() const {
  return llvm::any_of(extents.classes, [&](ArrayRef<unsigned> classes) {
    return llvm::any_of(
        classes, [&](unsigned number) { return !extents.known[number]; });
  });
}

Trial TrialSource::drawOrdinary(
    int64_t extent, Style floats,
    ArrayRef<std::optional<int64_t>> scalars) const {
  Random random{seed};
  Trial trial{.seed = random.next()};
  Shape drawn = ordinaryExtents(extent);
  for (auto [argument, port, scalar] : llvm::enumerate(ports, scalars)) {
    Array &array = trial.arguments.emplace_back(
        port.element, shapeOf(argument, drawn, random));
    ArrayRef<unsigned> classes = extents.classes[argument];
    if (scalar)
      array.set(0, APInt(64, classes.empty() ? *scalar : drawn[classes[0]])
                       .sextOrTrunc(port.element.bits));
    else
      fill(argument, port.element.isFloat() ? floats : Style::Plain, trial,
           random);
  }
  applyGiven(trial, random);
  return trial;
}
