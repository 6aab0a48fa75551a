//===- MathTest.cpp -------------------------------------------------------===//
//
// The CPU's math functions against the reference, over all exponents of f32.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Reference/Exact.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
/// A compiled kernel that applies a function to each element of its input.
class Elementwise {
public:
  /// With `asScalar`, the input has one element, which is computed once and
  /// broadcast.
  Elementwise(function_ref<Tensor(const Tensor &)> function, int64_t size,
              bool asScalar = false)
      : device(must(openDevice(DeviceKind::Cpu, 1))) {
    std::unique_ptr<MLIRContext> context = createContext();
    Network net(*context);
    Tensor x = net.input("x", {asScalar ? 1 : size},
                         typeOf(context.get(), DType::F32));
    OwningOpRef<ModuleOp> model = net.finish({function(x.expand({size}))});
    Schedule schedule = must(scheduleModel(*model));
    BuiltGroup built = buildArms(schedule.groups.front(), device->target());
    program = must(device->load(built.arms.back().binary.value_or(Binary())));
    buffers = must(NodeBuffers::create(*device, schedule, schedule.firstUse(0),
                                       must(ModelData::open(schedule, {}))));
  }

  std::vector<float> operator()(ArrayRef<float> input) {
    llvm::cantFail(device->write(buffers.tensors.back().span,
                                 reinterpret_cast<const char *>(input.data())));
    llvm::cantFail(program->run(buffers.tensors));
    std::vector<char> staging;
    DeviceSpan span = buffers.tensors.front().span;
    std::vector<float> output(span.size / sizeof(float));
    std::memcpy(output.data(), must(device->read(span, staging)), span.size);
    return output;
  }

private:
  std::unique_ptr<Device> device;
  std::unique_ptr<Program> program;
  NodeBuffers buffers;
};
} // namespace

/// Every `stride`th bit pattern, and the neighbours of the hard arguments.
static std::vector<float> sweepFloats(uint32_t stride) {
  std::vector<float> values;
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride)
    values.push_back(llvm::bit_cast<float>(uint32_t(bits)));
  auto addAround = [&](double centre) {
    for (uint32_t step = 0; step < 5; ++step) {
      auto value = llvm::bit_cast<float>(
          llvm::bit_cast<uint32_t>(float(centre)) + step - 2);
      values.insert(values.end(), {value, -value});
    }
  };
  for (double centre : {0.0, 0x1p-126, 1.0, 4.0, 10.0, 176.0, 0x1p18, HUGE_VAL})
    addAround(centre);
  // Where exp becomes subnormal, overflows, and vanishes.
  for (int exponent : {126, 128, 149, 150})
    addAround(exponent * std::numbers::ln2);
  // The zeros of sine and cosine.
  for (uint32_t n = 1; n < 200'000; n += 1 + stride / 512)
    addAround(n * std::numbers::pi / 2);
  return values;
}

/// Expects what the check admits, and returns the worst error in ULPs.
static double expectAdmitted(AluKind kind, ArrayRef<float> inputs,
                             ArrayRef<float> outputs, double second = 0) {
  double worst = 0;
  for (auto [x, y] : llvm::zip_equal(inputs, outputs)) {
    Exact exact =
        applyAlu(kind, {Exact{x}, Exact{second}}, DType::F32, DType::F32);
    if (!exact.agreesWith(Exact{y}, DType::F32)) {
      ADD_FAILURE() << std::hexfloat << x << " gives " << y << ", not "
                    << exact.real;
      break;
    }
    if (exact.isKnown() && std::isfinite(exact.real))
      worst = std::max(worst,
                       std::ldexp(std::abs(y - exact.real),
                                  23 - std::max(std::ilogb(exact.real), -126)));
  }
  return worst;
}

template <typename Op>
static void testFunction(AluKind kind, double maxUlps, float maxSize) {
  SCOPED_TRACE(Op::getOperationName().str());
  auto apply = [](const Tensor &x) { return x.apply<Op>(); };
  std::vector<float> inputs = sweepFloats(4099);
  std::vector<float> outputs =
      Elementwise(apply, int64_t(inputs.size()))(inputs);
  double ulps = expectAdmitted(kind, inputs, outputs);
  testing::Test::RecordProperty(Op::getOperationName().str(),
                                std::to_string(ulps));
  EXPECT_LE(ulps, maxUlps);
  EXPECT_TRUE(
      llvm::none_of(outputs, [&](float y) { return std::abs(y) > maxSize; }));

  Elementwise scalar(apply, 16, /*asScalar=*/true);
  for (size_t i = 0; i < inputs.size(); i += 499)
    if (!std::isnan(outputs[i]))
      ASSERT_EQ(llvm::bit_cast<uint32_t>(scalar(inputs[i]).front()),
                llvm::bit_cast<uint32_t>(outputs[i]))
          << inputs[i];
}

TEST(Math, FunctionsAreWithinTheBoundsOfTheCheck) {
  testFunction<ExpOp>(AluKind::Exp, 1.1, INFINITY);
  testFunction<LogOp>(AluKind::Log, 1.3, INFINITY);
  testFunction<TanhOp>(AluKind::Tanh, 2.6, 1);
  testFunction<ErfOp>(AluKind::Erf, 2.6, 1);
  testFunction<SinOp>(AluKind::Sin, 2.1, 1);
  testFunction<CosOp>(AluKind::Cos, 2.1, 1);
}

TEST(Math, ConstantPowersRoundOnce) {
  std::vector<float> inputs = sweepFloats(131'071);
  for (double power :
       {-16.0, -3.0, -0.75, -0.5, 0.0, 0.3, 0.5, 1.0, 2.0, 3.0, 15.75, 17.0}) {
    SCOPED_TRACE(power);
    Elementwise kernel(
        [&](const Tensor &x) { return x.apply<PowOp>(x.full(power)); },
        int64_t(inputs.size()));
    EXPECT_LE(
        expectAdmitted(AluKind::Pow, inputs, kernel(inputs), float(power)), 1);
  }
}
