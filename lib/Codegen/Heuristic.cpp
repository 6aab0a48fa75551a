//===- Heuristic.cpp ------------------------------------------------------===//
//
// The actions that a kernel gets without a search.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"
#include "Strides.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;
using Kind = Action::Kind;

SmallVector<std::pair<int64_t, int64_t>>
bench::registerTilesOf(const Target &target) {
  // Besides the sums, a step needs a register for each vector of a row, and one
  // more.
  int64_t v = target.lanes;
  if (target.vectorRegisters >= 32)
    return {{8, 3 * v}, {6, 4 * v}, {12, 2 * v}, {16, v}};
  return {{4, 3 * v}, {6, 2 * v}, {8, v}};
}

static int64_t roundUp(int64_t size, int64_t unit) {
  return divideCeilSigned(size, unit) * unit;
}

/// The tile, of at most `limit`, that cuts `size` most evenly.
static int64_t evenTile(int64_t size, int64_t limit) {
  return divideCeilSigned(size, divideCeilSigned(size, limit));
}

/// Splits the sum until there are `enough` blocks, unless its parts would be
/// short.
static void addParts(Actions &actions, const Contraction &c, int64_t tileM,
                     int64_t tileN, int64_t enough, int64_t fewestTerms) {
  int64_t blocks = c.batch.size() * divideCeilSigned(c.m.size(), tileM) *
                   divideCeilSigned(c.n.size(), tileN);
  if (int64_t parts = std::min(enough / blocks, c.k.size() / fewestTerms);
      parts > 1)
    actions.push_back({Kind::SplitReduce, {parts}});
}

/// The register tile that wastes least on `c`.
static std::pair<int64_t, int64_t> chooseRegisterTile(const Contraction &c,
                                                      const Target &target,
                                                      bool resumesSums) {
  auto cost = [&](std::pair<int64_t, int64_t> tile) {
    auto [rows, columns] = tile;
    int64_t vectors = columns / target.lanes;
    // Overhang is wasted work, and a thin tile loads more for each product.
    double work = double(roundUp(c.m.size(), rows)) *
                  double(roundUp(c.n.size(), columns)) *
                  (vectors == 1 ? 1.4 : 1 + 0.1 / double(vectors));
    // If the sums start from memory and no register is spare, LLVM spills one
    // of them, which halves the speed.
    bool spills =
        resumesSums && (rows + 1) * vectors + 1 >= target.vectorRegisters;
    return spills ? 2 * work : work;
  };
  return *llvm::min_element(registerTilesOf(target),
                            [&](auto a, auto b) { return cost(a) < cost(b); });
}

static void addCpuTiles(Actions &actions, const Contraction &c,
                        const Target &target) {
  int64_t m = c.m.size(), n = c.n.size(), k = c.k.size();
  auto [rows, columns] = chooseRegisterTile(c, target, /*resumesSums=*/false);
  // A block's panels stay in L2, and there must be enough blocks to keep the
  // threads evenly busy.
  constexpr int64_t panelFloats = 64 << 10, enoughBlocks = 64, maxPanels = 16,
                    chunk = 256;
  int64_t panels = c.batch.size() * divideCeilSigned(n, columns);
  if (c.batch.size() == 1 && m <= n && double(m) * double(k) <= 1 << 22 &&
      k * columns <= 2 * panelFloats) {
    // A small `a`, such as a convolution's weight, is packed once for all
    // blocks.
    int64_t count = std::clamp<int64_t>(
        std::min(panelFloats / (k * columns), panels / enoughBlocks), 1,
        maxPanels);
    actions.push_back({Kind::Stage, {0, columns * count, 0, rows, columns}});
    return;
  }
  std::tie(rows, columns) =
      chooseRegisterTile(c, target, /*resumesSums=*/k > chunk);
  int64_t tileK = evenTile(k, chunk), tileM = evenTile(m, 512),
          tileN = evenTile(n, std::min<int64_t>(panelFloats / tileK, 512));
  if (k < 8 * chunk && c.batch.size() == 1 && tileM == m && tileN == n)
    tileM = evenTile(m, std::max<int64_t>(m / 4, 8 * rows));
  actions.push_back({Kind::Stage, {tileM, tileN, tileK, rows, columns}});
  addParts(actions, c, tileM, tileN, 16, 4 * chunk);
}

static void addGpuTiles(Actions &actions, const Contraction &c,
                        const Target &target) {
  constexpr int64_t enoughBlocks = 128, fewestTerms = 512;
  std::optional<NarrowOperand> a = matchNarrow(c.a), b = matchNarrow(c.b);
  if (!target.hasTensorCores() || !a || !b || a->type != b->type) {
    // Of hand-written f32 tiles, this one was fastest over ResNet50 on an H200.
    actions.push_back({Kind::Stage, {64, 128, 8, 8, 8}});
    return addParts(actions, c, 64, 128, enoughBlocks, fewestTerms);
  }
  int64_t tileM = c.m.size() > 64 ? 128 : 64,
          tileN = c.n.size() > 64 ? 128 : 64;
  actions.push_back(
      {Kind::TensorCore,
       {tileM, tileN, a->type.isF32() ? 16 : 32, tileM / 2, 32, 3}});
  actions.push_back({Kind::AsyncCopy});
  addParts(actions, c, tileM, tileN, enoughBlocks, fewestTerms);
}

static Actions chooseStage(const IndexKernel &kernel, const Contraction &c,
                           const Target &target) {
  Actions actions;
  // K runs fastest along a long axis in which both operands are contiguous.
  uop::RangeOp last = c.k.ranges.back();
  for (uop::RangeOp range : ArrayRef(c.k.ranges).drop_back())
    if (actions.empty() && range.getExtent() >= 8 &&
        strideOf(kernel, c.a, range) == 1 && strideOf(kernel, c.b, range) == 1)
      actions.push_back(
          {Kind::Swap, {int64_t(range.getAxis()), int64_t(last.getAxis())}});
  (target.kind == DeviceKind::Cpu ? addCpuTiles : addGpuTiles)(actions, c,
                                                               target);
  return actions;
}

/// With few outputs, one thread for each would leave most of a GPU idle.
static Actions chooseGroup(const IndexKernel &kernel) {
  constexpr int64_t fewOutputs = 1 << 14, longSum = 256;
  RangeSet reduced = RangeSet::of(kernel.reductions.front());
  if (kernel.outputs.size() > fewOutputs || reduced.size() < longSum)
    return {};
  uop::RangeOp last = reduced.ranges.back();
  int64_t threads = std::gcd<int64_t>(last.getExtent(), 128);
  return threads < 32
             ? Actions()
             : Actions{{Kind::Group, {int64_t(last.getAxis()), threads}}};
}

Actions bench::chooseActions(const IndexKernel &kernel, const Target &target) {
  Actions actions;
  // Staging pays by reuse, which takes more than one row and column.
  if (std::optional<Contraction> c = findContraction(kernel);
      c && c->m.size() > 1 && c->n.size() > 1 && !c->k.ranges.empty())
    actions = chooseStage(kernel, *c, target);
  else if (target.kind != DeviceKind::Cpu && kernel.reductions.size() == 1)
    actions = chooseGroup(kernel);
  return errorToBool(applyActions(kernel, actions, target).takeError())
             ? Actions()
             : actions;
}

Plan bench::choosePlan(const IndexKernel &kernel, const Target &target) {
  return cantFail(applyActions(kernel, chooseActions(kernel, target), target));
}
