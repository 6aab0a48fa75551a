#include "RewriteBench/Codegen/Plan.h"

#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

int64_t Plan::sizeOf(Piece::Kind kind) const {
  uint64_t size = 1;
  for (const Piece &piece : pieces)
    size = llvm::SaturatingMultiply<uint64_t>(
        size, piece.kind == kind ? piece.extent : 1);
  return int64_t(std::min<uint64_t>(size, uint64_t(1) << 62));
}

bool Plan::has(Piece::Kind kind, int64_t axis) const {
  return llvm::any_of(pieces, [&](const Piece &piece) {
    return piece.kind == kind && piece.axis == axis;
  });
}

int64_t Plan::threads() const {
  if (stage)
    return stage->tileM / stage->registerM * (stage->tileN / stage->registerN) *
           (tensorCore ? 32 : 1);
  int64_t chosen = sizeOf(Piece::Kind::Local) * sizeOf(Piece::Kind::Group);
  return chosen > 1 ? chosen : split.elementsPerBlock;
}

std::string Plan::str() const {
  constexpr std::array kinds{"global", "local",  "upcast", "reduce",
                             "group",  "unroll", "part",   "vector"};
  auto list = [](const Axes &axes) {
    return llvm::interleaved_array(axes, ",").str();
  };
  std::string text =
      stage ? formatStr("stage batch={0} m={1} n={2} tile={3}x{4}x{5} "
                        "registers={6}x{7}",
                        list(stage->batch), list(stage->m), list(stage->n),
                        stage->tileM, stage->tileN, stage->tileK,
                        stage->registerM, stage->registerN)
            : formatStr("split {0}", split.elementsPerBlock);
  if (stage && !llvm::is_sorted(stage->k))
    text += " k=" + list(stage->k);
  if (stage && (stage->packsA || stage->packsB))
    text += formatStr(" packs={0}{1}", stage->packsA ? "a" : "",
                      stage->packsB ? "b" : "");
  if (tensorCore)
    text += formatStr(
        " {0} stages={1}{2}", tensorCore->usesWarpgroups ? "wgmma" : "mma",
        tensorCore->stages, tensorCore->copiesAsync ? " async" : "");
  for (const Piece &piece : pieces)
    text += formatStr(" {0}[{1}]={2}*{3}", kinds[size_t(piece.kind)],
                      piece.axis, piece.extent, piece.stride);
  if (vectorsPerStep > 1)
    text += formatStr(" vectors={0}", vectorsPerStep);
  return parts > 1 ? formatStr("{0} parts={1}", text, parts) : text;
}

/// The product under the kernel's one reduction, if that is a sum in f32.
static MulOp findProduct(const IndexKernel &kernel) {
  if (kernel.reductions.size() != 1)
    return nullptr;
  ReduceOverOp sum = kernel.reductions.front();
  if (sum.getKind() != ReduceKind::Sum || !isa<FloatType>(sum.getType()) ||
      sum.getType().isF64())
    return nullptr;
  return sum.getInput().getDefiningOp<MulOp>();
}

Expected<Contraction> bench::matchContraction(const IndexKernel &kernel,
                                              const StageAction &stage) {
  MulOp product = findProduct(kernel);
  if (!product)
    return makeError("it is not one sum of products");
  Contraction result{kernel.reductions.front(), product.getLhs(),
                     product.getRhs()};
  result.k = RangeSet::of(result.sum);
  auto place = [&](RangeOp range) {
    return std::pair(llvm::find(stage.k, int64_t(range.getAxis())),
                     range.getAxis());
  };
  if (!stage.k.empty())
    llvm::sort(result.k.ranges,
               [&](RangeOp a, RangeOp b) { return place(a) < place(b); });
  for (RangeOp range : kernel.outputs.ranges) {
    auto axis = int64_t(range.getAxis());
    if (llvm::is_contained(stage.m, axis))
      result.m.ranges.push_back(range);
    else if (llvm::is_contained(stage.n, axis))
      result.n.ranges.push_back(range);
    else if (llvm::is_contained(stage.batch, axis))
      result.batch.ranges.push_back(range);
    else
      return makeError("it has a new axis, {0}", axis);
  }

  for (int order = 0; order < 2; ++order, std::swap(result.a, result.b))
    if (!kernel.dependsOnAny(result.a, result.n.ranges) &&
        !kernel.dependsOnAny(result.b, result.m.ranges))
      return result;
  return makeError("an operand of its product depends on both M and N");
}

std::optional<StageAction> bench::sortAxes(const IndexKernel &kernel) {
  MulOp product = findProduct(kernel);
  if (!product)
    return std::nullopt;
  StageAction stage;
  for (RangeOp range : kernel.outputs.ranges) {
    bool inLhs = kernel.dependsOn(product.getLhs(), range);
    bool inRhs = kernel.dependsOn(product.getRhs(), range);
    Axes &unshared = inLhs ? stage.m : stage.n;
    (inLhs && inRhs ? stage.batch : unshared)
        .push_back(int64_t(range.getAxis()));
  }
  if (stage.n.empty() || (!stage.m.empty() && stage.m.back() > stage.n.back()))
    std::swap(stage.m, stage.n);
  return stage;
}

std::optional<Contraction> bench::findContraction(const IndexKernel &kernel) {
  std::optional<StageAction> stage = sortAxes(kernel);
  return stage ? expectedToOptional(matchContraction(kernel, *stage))
               : std::nullopt;
}

std::optional<NarrowOperand> bench::matchNarrow(Value operand) {
  if (auto rounded = operand.getDefiningOp<Tf32Op>())
    return NarrowOperand{rounded.getInput(), operand.getType()};
  if (auto widened = operand.getDefiningOp<CastOp>();
      widened && operand.getType().isF32())
    operand = widened.getInput();
  if (!operand.getType().isF16() && !operand.getType().isBF16())
    return std::nullopt;
  return NarrowOperand{operand, operand.getType()};
}

static Error checkPieces(const IndexKernel &kernel, const Plan &plan) {
  RangeSet reduced = kernel.terms();
  // Each axis has one piece that is what the splits have left of it.
  if (llvm::count_if(plan.pieces, [](const Piece &piece) {
        return piece.kind == Piece::Kind::Global ||
               piece.kind == Piece::Kind::Reduce ||
               piece.kind == Piece::Kind::Vector;
      }) != int64_t(kernel.outputs.ranges.size() + reduced.ranges.size()))
    return makeError("it has other axes than its group");
  DenseSet<int64_t> seen;
  auto checkRanges = [&](const RangeSet &set, Piece::Kind kind) -> Error {
    for (RangeOp range : set.ranges) {
      auto axis = int64_t(range.getAxis());
      uint64_t covered = 1;
      for (const Piece &piece : plan.pieces)
        covered *= piece.axis == axis ? piece.extent : 1;
      bool fits = plan.has(Piece::Kind::Vector, axis)
                      ? covered == range.getExtent()
                      : plan.has(kind, axis) && covered >= range.getExtent();
      if (!fits || !seen.insert(axis).second)
        return makeError("its axis {0} is not its group's", axis);
    }
    return Error::success();
  };
  RB_TRY(checkRanges(kernel.outputs, Piece::Kind::Global));
  RB_TRY(checkRanges(reduced, Piece::Kind::Reduce));
  auto hasVectors = [&](const RangeSet &set) {
    return llvm::any_of(set.ranges, [&](RangeOp range) {
      return plan.has(Piece::Kind::Vector, int64_t(range.getAxis()));
    });
  };
  if (hasVectors(kernel.outputs) && hasVectors(reduced))
    return makeError("its vectors would hold both outputs and terms");
  return Error::success();
}

Error bench::checkPlan(const IndexKernel &kernel, const Plan &plan) {
  if (plan.parts > 1 || plan.sizeOf(Piece::Kind::Group) > 1) {
    Type type = kernel.reductions.size() == 1
                    ? ReduceOverOp(kernel.reductions.front()).getType()
                    : Type();
    if (!isa_and_present<FloatType>(type) || type.isF64())
      return makeError("only one reduction in f32 can be shared out");
  }
  if (!plan.stage)
    return plan.pieces.empty() ? Error::success() : checkPieces(kernel, plan);
  RB_TRY_ASSIGN(Contraction c, matchContraction(kernel, *plan.stage));
  if (!plan.tensorCore)
    return Error::success();
  std::optional<NarrowOperand> a = matchNarrow(c.a), b = matchNarrow(c.b);
  if (!a || !b || a->type != b->type)
    return makeError("its operands are not both in f16, bf16 or tf32");
  int64_t rowBytes = plan.stage->tileK * a->type.getIntOrFloatBitWidth() / 8;
  if (rowBytes != 128 && (rowBytes != 64 || plan.tensorCore->usesWarpgroups))
    return makeError("a tile's row must have 128 bytes, or 64 without wgmma");
  return Error::success();
}
