#include "RewriteBench/Codegen/Plan.h"

#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

std::string Plan::str() const {
  if (!stage)
    return formatStr("split {0}", split.elementsPerBlock);
  auto list = [](const Axes &axes) {
    return llvm::interleaved_array(axes, ",").str();
  };
  return formatStr(
      "stage batch={0} m={1} n={2} tile={3}x{4}x{5} registers={6}x{7}",
      list(stage->batch), list(stage->m), list(stage->n), stage->tileM,
      stage->tileN, stage->tileK, stage->registerM, stage->registerN);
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

  auto avoids = [&](Value operand, const RangeSet &set) {
    return llvm::none_of(set.ranges, [&](RangeOp range) {
      return kernel.dependsOn(operand, range);
    });
  };
  for (int order = 0; order < 2; ++order, std::swap(result.a, result.b))
    if (avoids(result.a, result.n) && avoids(result.b, result.m))
      return result;
  return makeError("an operand of its product depends on both M and N");
}

/// Sorts the output ranges by which operand depends on them.
static StageAction sortAxes(const IndexKernel &kernel, MulOp product) {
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
  MulOp product = findProduct(kernel);
  return product ? expectedToOptional(
                       matchContraction(kernel, sortAxes(kernel, product)))
                 : std::nullopt;
}

static void chooseCpuTiles(StageAction &stage, const Contraction &shape,
                           const Target &target) {
  // Three vectors by 8 rows fill 24 of 32 registers, and by 4 rows 12 of 16.
  stage.registerM = target.vectorRegisters / 4;
  stage.registerN =
      target.lanes * std::min<int64_t>(3, llvm::divideCeilSigned(shape.n.size(),
                                                                 target.lanes));

  // A block's panels share the L2 cache with the packed `a`, and there must be
  // enough blocks to keep the threads evenly busy.
  constexpr int64_t panelBudget = 256 << 10, enoughBlocks = 64, maxPanels = 16;
  int64_t panelBytes =
      shape.k.size() * stage.registerN * int64_t(sizeof(float));
  int64_t panels = shape.batch.size() *
                   llvm::divideCeilSigned(shape.n.size(), stage.registerN);
  stage.tileN =
      stage.registerN * std::clamp<int64_t>(std::min(panelBudget / panelBytes,
                                                     panels / enoughBlocks),
                                            1, maxPanels);
}

static void chooseGpuTiles(StageAction &stage) {
  // Of hand-written f32 tiles, this one was fastest over ResNet50 on an H200.
  stage.tileM = 64;
  stage.tileN = 128;
  stage.tileK = 8;
  stage.registerM = stage.registerN = 8;
}

static std::optional<StageAction> chooseStage(const IndexKernel &kernel,
                                              const Target &target) {
  MulOp product = findProduct(kernel);
  if (!product)
    return std::nullopt;
  StageAction stage = sortAxes(kernel, product);
  std::optional<Contraction> shape =
      expectedToOptional(matchContraction(kernel, stage));
  // Staging pays by reuse, which takes more than one row and column.
  if (!shape || shape->m.size() < 2 || shape->n.size() < 2)
    return std::nullopt;
  if (target.kind != DeviceKind::Cpu) {
    chooseGpuTiles(stage);
    return stage;
  }
  // All of `a` is packed at once, and a panel of `b` spans all of K.
  constexpr double maxPackedElements = 1 << 28, maxTerms = 1 << 20;
  auto terms = double(shape->k.size());
  if (terms > maxTerms ||
      double(shape->batch.size() * (shape->m.size() + 8)) * terms >
          maxPackedElements)
    return std::nullopt;
  chooseCpuTiles(stage, *shape, target);
  return stage;
}

Plan bench::choosePlan(const IndexKernel &kernel, const Target &target) {
  constexpr int64_t threadsPerBlock = 256, vectorsPerTask = 64;
  SplitAction split{target.kind == DeviceKind::Cpu
                        ? vectorsPerTask * target.lanes
                        : threadsPerBlock};
  return {split, chooseStage(kernel, target)};
}
