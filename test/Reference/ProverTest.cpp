#include "RewriteBench/Reference/Prover.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;
using Status = Proof::Status;

namespace {
/// Builds expressions in a range `a`, whose extent is 16.
class ProverTest : public testing::Test {
protected:
  ProverTest() {
    b.setInsertionPointToStart(&body);
    a = uop::RangeOp::create(b, 0, 16);
  }
  ~ProverTest() override { body.dropAllDefinedValueUses(); }

  Value number(int64_t value, Type type = {}) {
    return uop::createUniform(b, b.getLoc(), type ? type : b.getIndexType(),
                              value);
  }
  template <typename Op>
  Value by(Value x, int64_t y) {
    return Op::create(b, x, number(y, x.getType()));
  }
  Value negate(Value x) { return uop::NegOp::create(b, x); }
  Value towardZero(Value x, int64_t y) {
    Value isNegative = by<uop::LtOp>(x, 0),
          mirrored = negate(by<uop::DivOp>(negate(x), y));
    return uop::WhereOp::create(b, isNegative, mirrored, by<uop::DivOp>(x, y));
  }
  Value argument(Type type) { return body.addArgument(type, b.getLoc()); }
  Proof prove(Value before, Value after, double seconds = 30) {
    return Prover(seconds).proveEqual(
        before.getDefiningOp(), before.getDefiningOp()->getOperands(), after);
  }

  std::unique_ptr<MLIRContext> context = createContext();
  ImplicitLocOpBuilder b{UnknownLoc::get(context.get()), context.get()};
  Block body;
  Value a;
};
} // namespace

using uop::AddOp, uop::DivOp, uop::LtOp, uop::ModOp, uop::MulOp;

TEST_F(ProverTest, RefutesTheFalseIdentities) {
  EXPECT_EQ(
      prove(by<ModOp>(by<ModOp>(by<MulOp>(a, 5), 12), 5), number(0)).status,
      Status::Refuted);
  EXPECT_EQ(prove(by<DivOp>(a, -2), negate(by<DivOp>(a, 2))).status,
            Status::Refuted);
  EXPECT_EQ(prove(towardZero(by<AddOp>(a, -2), 4),
                  by<AddOp>(towardZero(by<AddOp>(a, 2), 4), -1))
                .status,
            Status::Refuted);
  EXPECT_EQ(prove(towardZero(by<MulOp>(a, -10), 11), negate(a)).status,
            Status::Refuted);
  // Rounding down, the third is true.
  EXPECT_EQ(prove(by<DivOp>(by<AddOp>(a, -2), 4),
                  by<AddOp>(by<DivOp>(by<AddOp>(a, 2), 4), -1))
                .status,
            Status::Proved);
}

TEST_F(ProverTest, UsesTheBoundsAndGivesACounterExample) {
  EXPECT_EQ(prove(by<ModOp>(a, 16), a).status, Status::Proved);
  EXPECT_EQ(prove(by<ModOp>(a, 15), a).detail,
            "mod(r0, 15) -> r0: 0 becomes 15 at r0 = 15");
}

TEST_F(ProverTest, AnIndexMattersOnlyWhereTheGateHolds) {
  Value buffer = argument(MemRefType::get(16, b.getF32Type()));
  auto loadsAlike = [&](int64_t limit) {
    Value gate = by<LtOp>(a, limit);
    return prove(uop::LoadAtOp::create(b, b.getF32Type(), buffer,
                                       by<ModOp>(a, 8), gate),
                 uop::LoadAtOp::create(b, b.getF32Type(), buffer, a, gate))
        .status;
  };
  EXPECT_EQ(loadsAlike(8), Status::Proved);
  EXPECT_EQ(loadsAlike(9), Status::Refuted);
}

TEST_F(ProverTest, SizedIntegersWrap) {
  Value x = argument(b.getI8Type());
  EXPECT_THAT(
      prove(LtOp::create(b, x, by<AddOp>(x, 1)), number(1, b.getI1Type()))
          .detail.value_or(""),
      HasSubstr("false becomes true at %arg0 = 127"));
}

TEST_F(ProverTest, SaysUnknownOfFloatsAndOnATimeOut) {
  Value real = argument(b.getF32Type());
  EXPECT_EQ(
      prove(uop::WhereOp::create(b, LtOp::create(b, real, real), a, number(0)),
            number(0))
          .status,
      Status::Unknown);
  Value x = argument(b.getI64Type()), y = argument(b.getI64Type());
  Value remainder = ModOp::create(b, x, y);
  EXPECT_THAT(prove(ModOp::create(b, remainder, y), remainder, 0.001)
                  .detail.value_or(""),
              HasSubstr("Z3 gave up"));
}

TEST_F(ProverTest, AgreesWithTheInterpreterOnEveryIntegerOp) {
  Chooser random(0);
  Prover prover(30);
  for (int trial = 0; trial < 2000; ++trial) {
    constexpr std::array dtypes{DType::I8, DType::UI8, DType::I32, DType::UI32,
                                DType::I64};
    constexpr std::array names{"add", "sub", "mul", "div", "mod", "max",
                               "min", "lt",  "le",  "eq",  "ne",  "cast"};
    DType from = dtypes[random.between(0, 4)],
          to = dtypes[random.between(0, 4)];
    StringRef name = names[random.between(0, names.size() - 1)];
    Type type = from == DType::I64 && random.oneIn(2)
                    ? b.getIndexType()
                    : typeOf(context.get(), from),
         result = type;
    if (name == "cast")
      result = typeOf(context.get(), to);
    else if (name.size() == 2)
      result = b.getI1Type();
    SmallVector<Value> operands;
    SmallVector<Exact> values;
    for (size_t count = name == "cast" ? 1 : 2; count > 0; --count) {
      int64_t value =
          random.oneIn(2) ? random.between(-3, 3) : random.between(-130, 130);
      operands.push_back(number(value, type));
      values.push_back({0, wrapTo(from, value)});
    }
    Operation *op = b.create(
        OperationState(b.getLoc(), ("uop." + name).str(), operands, result));
    int64_t expected = applyAlu(cast<uop::AluOp>(op).getAluKind(), values, from,
                                dtypeOf(result))
                           .integer;
    EXPECT_EQ(prover.proveEqual(op, operands, number(expected, result)).detail,
              std::nullopt);
  }
}
