#include "Decompose.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

void trial::applyOnce(ModuleOp module,
                      function_ref<void(RewritePatternSet &)> populate) {
  RewritePatternSet patterns(module.getContext());
  populate(patterns);
  walkAndApplyPatterns(module, std::move(patterns));
}

using ElementMaker =
    function_ref<Value(ImplicitLocOpBuilder &, SmallVector<Value> indices)>;

/// Replaces `op` by a tensor like `init`, with each element from `make`.
static void replaceByElements(RewriterBase &rewriter, Operation *op, Value init,
                              ElementMaker make) {
  int64_t rank = cast<ShapedType>(init.getType()).getRank();
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, init.getType(), ValueRange(), init,
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &nested, Location loc, ValueRange) {
        ImplicitLocOpBuilder builder(loc, nested);
        SmallVector<Value> indices;
        for (int64_t axis = 0; axis < rank; ++axis)
          indices.push_back(linalg::IndexOp::create(builder, axis));
        linalg::YieldOp::create(builder, make(builder, std::move(indices)));
      });
}

static void decomposePack(RewriterBase &rewriter, linalg::PackOp pack) {
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, pack.getLoc(), pack.getMixedTiles());
  auto make = [&](ImplicitLocOpBuilder &builder, ArrayRef<Value> packed) {
    auto place = llvm::to_vector(packed.drop_back(tiles.size()));
    if (!pack.getOuterDimsPerm().empty())
      applyPermutationToVector(
          place, invertPermutationVector(pack.getOuterDimsPerm()));
    Value isInside = arith::ConstantIntOp::create(builder, 1, 1);
    for (auto [axis, tile, within] : llvm::zip_equal(
             pack.getInnerDimsPos(), tiles, packed.take_back(tiles.size()))) {
      place[axis] = arith::AddIOp::create(
          builder, arith::MulIOp::create(builder, place[axis], tile), within);
      isInside = arith::AndIOp::create(
          builder, isInside,
          arith::CmpIOp::create(
              builder, arith::CmpIPredicate::ult, place[axis],
              tensor::DimOp::create(builder, pack.getSource(), axis)));
    }
    if (!pack.getPaddingValue())
      return Value(tensor::ExtractOp::create(builder, pack.getSource(), place));
    auto choice = scf::IfOp::create(
        builder, isInside,
        [&](OpBuilder &inner, Location loc) {
          Value element =
              tensor::ExtractOp::create(inner, loc, pack.getSource(), place);
          scf::YieldOp::create(inner, loc, element);
        },
        [&](OpBuilder &inner, Location loc) {
          scf::YieldOp::create(inner, loc, pack.getPaddingValue());
        });
    return Value(choice.getResult(0));
  };
  replaceByElements(rewriter, pack, pack.getDest(), make);
}

static void decomposeUnpack(RewriterBase &rewriter, linalg::UnPackOp unpack) {
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, unpack.getLoc(), unpack.getMixedTiles());
  auto make = [&](ImplicitLocOpBuilder &builder, SmallVector<Value> place) {
    SmallVector<Value> within;
    for (auto [axis, tile] : llvm::zip_equal(unpack.getInnerDimsPos(), tiles)) {
      within.push_back(arith::RemUIOp::create(builder, place[axis], tile));
      place[axis] = arith::DivUIOp::create(builder, place[axis], tile);
    }
    if (!unpack.getOuterDimsPerm().empty())
      applyPermutationToVector(place, unpack.getOuterDimsPerm());
    llvm::append_range(place, within);
    return Value(tensor::ExtractOp::create(builder, unpack.getSource(), place));
  };
  replaceByElements(rewriter, unpack, unpack.getDest(), make);
}

static void decomposeGather(RewriterBase &rewriter, tensor::GatherOp gather) {
  RankedTensorType type = gather.getResultType();
  if (!type.hasStaticShape())
    return;
  int64_t rank = gather.getSourceType().getRank(),
          outer = gather.getIndicesType().getRank() - 1;
  bool keepsUnitAxes = type.getRank() == outer + rank;
  auto make = [&](ImplicitLocOpBuilder &builder, ArrayRef<Value> indices) {
    ArrayRef<Value> rest = indices.drop_front(outer);
    SmallVector<Value> place, key(indices.take_front(outer));
    key.emplace_back();
    for (int64_t axis = 0, gathered = 0; axis < rank; ++axis) {
      bool isGathered = llvm::is_contained(gather.getGatherDims(), axis);
      place.push_back(!isGathered || keepsUnitAxes ? rest.consume_front()
                                                   : Value());
      if (!isGathered)
        continue;
      key.back() = arith::ConstantIndexOp::create(builder, gathered++);
      place.back() = getValueOrCreateCastToIndexLike(
          builder, gather.getLoc(), builder.getIndexType(),
          tensor::ExtractOp::create(builder, gather.getIndices(), key));
    }
    return Value(tensor::ExtractOp::create(builder, gather.getSource(), place));
  };
  replaceByElements(
      rewriter, gather,
      tensor::EmptyOp::create(rewriter, gather.getLoc(), type, ValueRange()),
      make);
}

/// Upstream's lowering looks at only 32 bits of the selector, so the cases are
/// numbered from 0 instead.
static void renumberCases(RewriterBase &rewriter, scf::IndexSwitchOp choice) {
  ImplicitLocOpBuilder builder(choice.getLoc(), rewriter);
  Value selector = arith::ConstantIndexOp::create(builder, -1);
  for (auto [number, value] : llvm::enumerate(choice.getCases())) {
    Value isTaken = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq, choice.getArg(),
        arith::ConstantIndexOp::create(builder, value));
    selector = arith::SelectOp::create(
        builder, isTaken,
        arith::ConstantIndexOp::create(builder, int64_t(number)), selector);
  }
  choice.getArgMutable().assign(selector);
  choice.setCases(llvm::to_vector(llvm::seq<int64_t>(choice.getNumCases())));
}

template <typename Op>
static void rewriteEach(ModuleOp module, void (*rewrite)(RewriterBase &, Op)) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Op op) {
    rewriter.setInsertionPoint(op);
    rewrite(rewriter, op);
  });
}

void trial::decompose(ModuleOp module) {
  rewriteEach(module, renumberCases);
  rewriteEach(module, decomposePack);
  rewriteEach(module, decomposeUnpack);
  rewriteEach(module, decomposeGather);
  rewriteEach(
      module, +[](RewriterBase &rewriter, linalg::SoftmaxOp softmax) {
        if (!softmax.hasPureTensorSemantics())
          return;
        if (auto parts = softmax.decomposeOperation(rewriter); succeeded(parts))
          rewriter.replaceOp(softmax, *parts);
      });
  applyOnce(module, linalg::populateElementwiseToLinalgConversionPatterns);
  rewriteEach(
      module, +[](RewriterBase &rewriter, linalg::LinalgOp named) {
        std::ignore = linalg::generalizeNamedOp(rewriter, named);
      });
}

static void orderLoops(RewriterBase &rewriter, linalg::GenericOp generic) {
  auto countStrides = [&](unsigned loop) {
    return llvm::count_if(generic.getIndexingMapsArray(), [&](AffineMap map) {
      return map.getNumResults() > 1 &&
             map.dropResult(map.getNumResults() - 1).isFunctionOfDim(loop);
    });
  };
  if (generic.getNumReductionLoops() == 0)
    return;
  SmallVector<unsigned> parallel;
  generic.getParallelDims(parallel);
  unsigned best = generic.getNumLoops() - 1;
  for (unsigned loop : parallel)
    if (countStrides(loop) < countStrides(best) &&
        generic.getStaticLoopRanges()[loop] >= 8)
      best = loop;
  auto order = llvm::to_vector(llvm::seq(generic.getNumLoops()));
  std::rotate(order.begin() + best, order.begin() + best + 1, order.end());
  std::ignore = linalg::interchangeGenericOp(rewriter, generic, order);
}

void trial::orderLoopsForCache(ModuleOp module) {
  rewriteEach(module, orderLoops);
}
