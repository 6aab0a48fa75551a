#include "RewriteBench/Frontend/Backward.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Frontend/Windows.h"
#include "RewriteBench/Reference/Interpreter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::bench;
using testing::ElementsAre;

using Numbers = std::vector<double>;

static Block &bodyOfModel(ModuleOp model) {
  return cast<func::FuncOp>(model.getBody()->front()).front();
}

static bool holdsFloats(Value value) {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

static void widenToF64(ModuleOp model) {
  AttrTypeReplacer replacer;
  FloatType wide = Float64Type::get(model.getContext());
  replacer.addReplacement([&](FloatType) -> Type { return wide; });
  replacer.addReplacement([&](DenseFPElementsAttr values) -> Attribute {
    return DenseElementsAttr::get(
        values.getType().clone(wide),
        values.getSplatValue<FloatAttr>().getValueAsDouble());
  });
  replacer.recursivelyReplaceElementsIn(model, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// One op at a time, the reference takes the operands as exact, and so it
/// decides every comparison.
static HostTensor evaluateOp(Operation &op,
                             const DenseMap<Value, HostTensor> &known) {
  Block scratch;
  Operation *copy = op.clone();
  scratch.push_back(copy);
  Interpreter reference;
  for (OpOperand &use : copy->getOpOperands()) {
    Value leaf = scratch.addArgument(use.get().getType(), op.getLoc());
    reference.bind(leaf, known.at(use.get()).ref());
    use.set(leaf);
  }
  Value value = copy->getResult(0);
  HostTensor result(specOf(value.getType()));
  auto all = llvm::to_vector(llvm::seq(result.spec.elements()));
  for (auto [i, element] : llvm::zip_equal(all, reference.evaluate(value, all)))
    if (holdsFloats(value))
      result.set(i, element.real);
    else
      result.setInteger(i, element.integer);
  return result;
}

namespace {
struct Evaluation {
  /// Those that hold floats.
  std::vector<Numbers> outputs;
  bool meetsNaN = false;
};
} // namespace

static Numbers numbersOf(const TensorRef &tensor) {
  Numbers numbers;
  for (int64_t i : llvm::seq(tensor.spec.elements()))
    numbers.push_back(tensor.real(i));
  return numbers;
}

static Evaluation evaluateModel(ModuleOp model, ArrayRef<HostTensor> inputs) {
  Block &body = bodyOfModel(model);
  DenseMap<Value, HostTensor> known;
  for (auto [argument, input] : llvm::zip_equal(body.getArguments(), inputs))
    known.try_emplace(argument, input.ref());
  Evaluation result;
  for (Operation &op : body.without_terminator()) {
    HostTensor contents = evaluateOp(op, known);
    if (isa<uop::AluOp, uop::ConstOp>(op))
      result.meetsNaN |= llvm::any_of(numbersOf(contents.ref()),
                                      [](double x) { return std::isnan(x); });
    known.try_emplace(op.getResult(0), std::move(contents));
  }
  for (Value output : body.getTerminator()->getOperands())
    if (holdsFloats(output))
      result.outputs.push_back(numbersOf(known.at(output).ref()));
  return result;
}

static double lossOf(ModuleOp model, ArrayRef<HostTensor> inputs) {
  double loss = 0;
  for (const Numbers &output : evaluateModel(model, inputs).outputs)
    for (double element : output)
      loss += element * element / 2;
  return loss;
}

/// Holds the gradient of each float input against finite differences along a
/// seeded direction. Returns how many had a slope that is smooth and not zero.
static int checkGradients(ModuleOp model, uint64_t seed) {
  widenToF64(model);
  OwningOpRef<ModuleOp> backward = model.clone();
  if (errorToBool(differentiate(*backward)))
    return 0;
  EXPECT_TRUE(succeeded(verify(*backward))) << "seed " << seed;
  EXPECT_EQ(errorOf(scheduleModel(*backward)), "") << "seed " << seed;

  std::vector<HostTensor> inputs;
  for (BlockArgument argument : bodyOfModel(model).getArguments()) {
    TensorSpec spec = specOf(argument.getType());
    inputs.push_back(seededTensor(spec, defaultDistribution(spec.dtype), seed,
                                  std::to_string(inputs.size())));
  }
  // As in PyTorch, a NaN that the outputs leave out can reach a gradient.
  if (evaluateModel(model, inputs).meetsNaN)
    return 0;
  std::vector<Numbers> gradients = evaluateModel(*backward, inputs).outputs;
  double loss = lossOf(model, inputs);
  int checked = 0;
  auto gradient = gradients.begin();
  for (HostTensor &input : inputs) {
    if (!isFloat(input.spec.dtype))
      continue;
    constexpr double step = 1e-6;
    HostTensor start(input.ref());
    HostTensor direction = seededTensor(input.spec, {-1, 1}, seed, "direction");
    auto slopeOver = [&](double distance) {
      for (int64_t i : llvm::seq(input.spec.elements()))
        input.set(i, start.ref().real(i) + distance * direction.ref().real(i));
      return (lossOf(model, inputs) - loss) / distance;
    };
    double ahead = slopeOver(step), behind = slopeOver(-step), found = 0;
    input = std::move(start);
    for (auto [i, element] : llvm::enumerate(*gradient++))
      found += element * direction.ref().real(int64_t(i));
    double slope = (ahead + behind) / 2;
    // The loss is not finite here, or has a kink.
    if (!(std::abs(ahead - behind) <= 1e-3 * std::abs(slope) + 1e-4))
      continue;
    EXPECT_NEAR(found, slope, 1e-5 * std::abs(slope) + 1e-8 * loss + 1e-8)
        << "seed " << seed << "\n"
        << printIR(model);
    checked += slope != 0 ? 1 : 0;
  }
  return checked;
}

/// Checks the models that `build` makes from `count` seeds.
static void checkEachSeed(int count,
                          function_ref<Tensor(Network &, Chooser &)> build) {
  std::unique_ptr<MLIRContext> context = createContext();
  int conclusive = 0;
  for (int seed = 0; seed < count; ++seed) {
    Network net(*context);
    Chooser chooser(seed);
    conclusive += checkGradients(*net.finish(build(net, chooser)), seed) > 0;
  }
  EXPECT_GE(conclusive, count * 3 / 4);
}

TEST(Backward, AgreesWithFiniteDifferencesOnRandomGraphs) {
  std::unique_ptr<MLIRContext> context = createContext();
  int checked = 0;
  for (uint64_t seed = 0; seed < 500; ++seed)
    checked += checkGradients(*buildRandomGraph(*context, seed), seed);
  EXPECT_GT(checked, 250);
}

TEST(Backward, AgreesWithFiniteDifferencesOnWindows) {
  checkEachSeed(160, [](Network &net, Chooser &choose) {
    int64_t groups = choose.between(1, 2), channels = choose.between(1, 2);
    Shape image{choose.between(1, 2), groups * channels},
        filter{groups * choose.between(1, 2), channels};
    SmallVector<Slide> slides(choose.between(1, 2));
    for (Slide &slide : slides) {
      slide = {choose.between(1, slides.size() == 1 ? 5 : 3),
               choose.between(1, 3), choose.oneIn(3) ? choose.between(2, 3) : 1,
               choose.between(0, 2), choose.between(-1, 2)};
      image.push_back(
          std::max<int64_t>(slide.span() - slide.before - slide.after, 2) +
          choose.between(0, slides.size() == 1 ? 12 : 3));
      filter.push_back(slide.size);
    }
    Tensor x = net.input("x", image);
    switch (choose.between(0, 5)) {
    case 0:
      return relu(maxOverWindows(x, slides) + 1);
    case 1:
      return sumOverWindows(x, slides);
    case 2:
      filter[0] = image[1];
      for (Slide &slide : slides)
        slide.before = slide.after = 0;
      return convolveTransposed(x, net.input("w", filter), slides, groups);
    default:
      return convolve(x, net.input("w", filter), slides, groups);
    }
  });
}

TEST(Backward, AgreesWithFiniteDifferencesOnLookups) {
  checkEachSeed(80, [](Network &net, Chooser &choose) {
    Shape shape(choose.between(1, 3));
    for (int64_t &extent : shape)
      extent = choose.between(1, 3);
    int64_t axis = choose.between(0, int64_t(shape.size()) - 1);
    shape[axis] = choose.between(5, 20);
    Tensor x = net.input("x", shape);
    Type integer = net.getBuilder().getI32Type();
    if (choose.oneIn(4)) {
      int64_t rows = choose.between(1, 3), width = x.elements() / shape[axis];
      Tensor index = net.input("i", {rows, 1}, integer).cast(DType::I64);
      return x.gather(index.expand({rows, width}) * double(width) +
                      x.iota(width));
    }
    if (choose.oneIn(2))
      return take(x, axis,
                  net.input("i", {choose.between(1, 2), choose.between(2, 4)},
                            integer));
    for (int64_t &extent : shape)
      extent = choose.between(1, extent);
    return takeAlongAxis(x, axis, net.input("i", shape, integer));
  });
}

TEST(Backward, AgreesWithFiniteDifferencesOnConcatsAndSoftmax) {
  checkEachSeed(20, [](Network &net, Chooser &choose) {
    Tensor x = net.input("x", {3, 6});
    SmallVector<Tensor> parts;
    for (int64_t left = choose.oneIn(8) ? 60 : choose.between(2, 5); left > 0;
         --left)
      parts.push_back(slice(x, 1, choose.between(0, 3), choose.between(1, 3)));
    Tensor joined = concat(parts, 1);
    return softmax(joined, 1) + belowMaximum(joined, 0) * joined;
  });
}

/// The gradient at `values` of a loss whose slope is 1 for each output.
static Numbers gradientAt(const Numbers &values,
                          function_ref<Tensor(const Tensor &)> function) {
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  auto count = int64_t(values.size());
  Tensor y = function(net.input("x", {1, 1, count}));
  OwningOpRef<ModuleOp> model = net.finish(y - y.apply<uop::FloorOp>() + 1);
  widenToF64(*model);
  cantFail(differentiate(*model));
  HostTensor input(TensorSpec{DType::F64, {1, 1, count}});
  for (auto [i, value] : llvm::enumerate(values))
    input.set(int64_t(i), value);
  return evaluateModel(*model, input).outputs.front();
}

TEST(Backward, BreaksTiesAsPyTorchDoes) {
  EXPECT_THAT(gradientAt({-1, 0, 1}, relu), ElementsAre(0, 0, 1));
  EXPECT_THAT(gradientAt({-1, 0, 1}, absolute), ElementsAre(-1, 0, 1));
  EXPECT_THAT(
      gradientAt({0, 3, 6, 7}, [](const Tensor &x) { return clamp(x, 0, 6); }),
      ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(gradientAt({2, 2, 2, 1, 5, 5},
                         [](const Tensor &x) {
                           return maxOverWindows(x, Slide{3, 2, 1, 1, 1});
                         }),
              ElementsAre(1, 1, 0, 0, 1, 0));
  EXPECT_THAT(gradientAt({0, 2, 3},
                         [](const Tensor &x) {
                           return x.reduce(uop::ReduceKind::Prod, 2);
                         }),
              ElementsAre(6, 0, 0));
}

TEST(Backward, IgnoresAnOverflowInABranchThatIsNotTaken) {
  EXPECT_THAT(gradientAt({1000},
                         [](const Tensor &x) {
                           return (x < 0).select(x.apply<uop::ExpOp>(), x);
                         }),
              ElementsAre(1));
}

namespace {
/// What running a schedule takes.
struct ScheduleCost {
  explicit ScheduleCost(ModuleOp model) {
    for (const Buffer &buffer : must(scheduleModel(model)).buffers)
      largestBuffer = std::max(largestBuffer, buffer.spec.elements());
    for (uop::ReduceOp reduce : bodyOfModel(model).getOps<uop::ReduceOp>())
      terms += double(reduce.getInput().getType().getNumElements());
  }

  int64_t largestBuffer = 0;
  double terms = 0;
};
} // namespace

TEST(Backward, CostsAFewTimesTheForwardModel) {
  std::unique_ptr<MLIRContext> context = createContext();
  for (StringRef name : {"resnet18", "mobilenetv2", "bert-base"}) {
    OwningOpRef<ModuleOp> model = findBuiltinModel(name)->build(*context, 8);
    ScheduleCost forward(*model);
    cantFail(differentiate(*model));
    ScheduleCost backward(*model);
    EXPECT_LT(backward.terms, 3.2 * forward.terms) << name.str();
    EXPECT_EQ(backward.largestBuffer, forward.largestBuffer) << name.str();
  }
}
