#include "CpuHeuristic.h"

#include "../Backends.h"
#include "../Strides.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;
using Kind = Action::Kind;

//===----------------------------------------------------------------------===//
// Staged products
//===----------------------------------------------------------------------===//

SmallVector<std::pair<int64_t, int64_t>>
bench::registerTilesOf(const Target &target) {
  // Besides the sums, a step needs a register for each vector of a row, and one
  // more.
  int64_t v = target.lanes;
  if (target.vectorRegisters >= 32)
    return {{8, 3 * v}, {6, 4 * v}, {12, 2 * v}, {16, v}};
  return {{4, 3 * v}, {6, 2 * v}, {8, v}};
}

/// The multiple of `unit`, of at most about `limit`, that cuts `size` most
/// evenly.
static int64_t evenTile(int64_t size, int64_t limit, int64_t unit) {
  int64_t units = divideCeilSigned(size, unit),
          tiles = divideCeilSigned(units, std::max<int64_t>(limit / unit, 1));
  return divideCeilSigned(units, tiles) * unit;
}

/// The height of the tiles that cut `size` rows into `blocks` blocks, or into
/// more if they would be taller than about `tallest`.
static int64_t tileHeight(int64_t size, int64_t blocks, int64_t unit,
                          int64_t tallest) {
  int64_t units = divideCeilSigned(size, std::max<int64_t>(blocks, 1) * unit);
  return evenTile(size, std::min(units * unit, tallest), unit);
}

/// The register tile that wastes least on `c`.
static std::pair<int64_t, int64_t> chooseRegisterTile(const Contraction &c,
                                                      const Target &target) {
  auto cost = [&](std::pair<int64_t, int64_t> tile) {
    int64_t rows = tile.first, vectors = tile.second / target.lanes,
            all = divideCeilSigned(c.n.size(), target.lanes);
    // It takes eight sums to hide the latency of a step, and a thin tile loads
    // more for each product.
    auto step = [&](int64_t width) {
      return width == 0 ? 0
                        : double(std::max<int64_t>(rows * width, 8)) *
                              (width == 1 ? 1.2 : 1);
    };
    int64_t whole = all / vectors;
    return double(divideCeilSigned(c.m.size(), rows)) *
           (double(whole) * step(vectors) + step(all % vectors));
  };
  return *llvm::min_element(registerTilesOf(target),
                            [&](auto a, auto b) { return cost(a) < cost(b); });
}

/// How many blocks each product of a batch is cut into: enough to keep the
/// threads evenly busy, unless they would be too small to be worth a thread.
static int64_t countBlocks(const Contraction &c) {
  constexpr double smallBlock = 1 << 18, usualBlock = 1 << 23, few = 8,
                   many = 64;
  auto batch = double(c.batch.size());
  double products =
      batch * double(c.m.size()) * double(c.n.size()) * double(c.k.size());
  double blocks = std::min(products / smallBlock,
                           std::clamp(products / usualBlock, few, many));
  return std::max<int64_t>(int64_t(blocks / batch), 1);
}

/// A block's panels stay in L2, beside a small `a`.
static constexpr int64_t floatsOfPanels = 24 << 10, longestChunk = 256,
                         widestTile = 384;

/// For a product whose operands are not packed ahead, such as attention or a
/// weight's gradient. Large tiles pack each operand least often, so a long sum
/// is split before they are.
static Actions chooseLargeTiles(const Contraction &c, const Target &target) {
  constexpr int64_t tallest = 512, fewestTerms = 4 * longestChunk;
  auto [rows, columns] = chooseRegisterTile(c, target);
  int64_t m = c.m.size(), blocks = countBlocks(c),
          tileK = evenTile(c.k.size(), longestChunk, target.lanes),
          tileN = evenTile(c.n.size(),
                           std::min(2 * floatsOfPanels / tileK, widestTile),
                           columns),
          others = divideCeilSigned(c.n.size(), tileN) *
                   std::max<int64_t>(c.k.size() / fewestTerms, 1),
          tileM = tileHeight(m, blocks / others, rows, tallest);
  Actions actions{{Kind::Stage, {tileM, tileN, tileK, rows, columns}}};
  addParts(actions, c, tileM, tileN, blocks * c.batch.size(), fewestTerms);
  return actions;
}

Actions bench::chooseCpuTiles(const Contraction &c, const Target &target) {
  // Hardly any layer sums more terms than this.
  constexpr int64_t longestLayer = 12 << 10, smallA = 96 << 10, tallest = 2048,
                    mostPacked = 1 << 26;
  int64_t m = c.m.size(), n = c.n.size(), k = c.k.size(),
          blocks = countBlocks(c);
  if (c.batch.size() > 1 || k > longestLayer)
    return chooseLargeTiles(c, target);
  auto [rows, columns] = chooseRegisterTile(c, target);
  int64_t tileK = evenTile(k, longestChunk, target.lanes),
          tileN = evenTile(n, std::min(floatsOfPanels / tileK, widestTile),
                           columns);
  // Blocks of columns each read all of `a`, and blocks of rows all of `b`.
  if (m <= n || (double(m) * double(k) <= smallA && n >= blocks * columns))
    tileN = evenTile(n, std::min(tileN, n / blocks), columns);
  int64_t columnBlocks = divideCeilSigned(n, tileN),
          tileM = tileHeight(m, blocks / columnBlocks, rows, tallest);

  auto canPack = [&](int64_t size) { return size <= mostPacked / k; };
  // A plain matrix in `b` is likely to be a weight, and otherwise `a` is. Those
  // are packed once, and so is an operand that many blocks read.
  bool isPlain = c.n.ranges.size() == 1 && c.k.ranges.size() == 1;
  Actions actions{{Kind::Stage, {tileM, tileN, tileK, rows, columns}}};
  if (canPack(m) && (!isPlain || columnBlocks > 2))
    actions.push_back({Kind::PackA});
  // A block with many rows hides the cost of packing its own panels.
  constexpr int64_t manyRows = 128;
  if (canPack(n) && (isPlain || (m > 2 * tileM && tileM < manyRows)))
    actions.push_back({Kind::PackB});
  addParts(actions, c, tileM, tileN, 16, 8 * longestChunk);
  return actions;
}

//===----------------------------------------------------------------------===//
// Other kernels
//===----------------------------------------------------------------------===//

namespace {
/// Judges the axes of a kernel by how its accesses move along them.
class AxisJudge {
public:
  explicit AxisJudge(const IndexKernel &kernel)
      : kernel(kernel),
        loads(kernel.store->getBlock()->getOps<uop::LoadAtOp>()) {}

  /// The last ranges of `set`, along which every access keeps its pace. They
  /// stop short of a range on which a gate changes.
  RangeSet findRow(const RangeSet &set) const;
  /// What one term of the reduction costs, in loads of one element, if the
  /// vectors run along `row`.
  double costOfTerm(const RangeSet &row, int64_t lanes) const;
  /// Whether some load of the reduction stays where it is along `range`.
  bool reusesAlong(uop::RangeOp range) const {
    return llvm::any_of(loads, [&](uop::LoadAtOp load) {
      return isTerm(load) && stepOf(load.getIndex(), range) == 0;
    });
  }
  bool hasGatedTerms() const {
    return llvm::any_of(loads, [&](uop::LoadAtOp load) {
      return isTerm(load) && load.getGate();
    });
  }

private:
  bool isTerm(uop::LoadAtOp load) const {
    return kernel.dependsOnAny(load, kernel.terms().ranges);
  }

  const IndexKernel &kernel;
  SmallVector<uop::LoadAtOp> loads;
};
} // namespace

RangeSet AxisJudge::findRow(const RangeSet &set) const {
  constexpr int64_t longRow = 1 << 12;
  ArrayRef<uop::RangeOp> all = set.ranges;
  if (all.empty())
    return {};
  RangeSet row{{all.back()}};
  for (uop::RangeOp range : llvm::reverse(all.drop_back())) {
    auto keepsPace = [&](uop::LoadAtOp load) {
      std::optional<int64_t> step = stepOf(load.getIndex(), all.back());
      return step && stepOf(load.getIndex(), range) == *step * row.size() &&
             !(load.getGate() &&
               (isTerm(load) || changesAlong(load.getGate(), range)));
    };
    if (row.size() >= longRow || !llvm::all_of(loads, keepsPace))
      break;
    row.ranges.insert(row.ranges.begin(), range);
  }
  return row;
}

double AxisJudge::costOfTerm(const RangeSet &row, int64_t lanes) const {
  int64_t used = std::min(lanes, row.size());
  double cost = 1;
  for (uop::LoadAtOp load : loads) {
    if (!isTerm(load))
      continue;
    int64_t step = stepOf(load.getIndex(), row.ranges.back()).value_or(-1);
    cost += double(step < 0 || step > 4 ? used : std::max<int64_t>(step, 1));
  }
  return cost / double(used);
}

/// A sum waits for its last addition, so it takes a few to keep a core busy.
static constexpr int64_t sumsInFlight = 4;

static int64_t axisOf(uop::RangeOp range) { return int64_t(range.getAxis()); }
static int64_t extentOf(uop::RangeOp range) {
  return int64_t(range.getExtent());
}

/// Shares a long reduction with few outputs among threads.
static void addPartsOfLoops(Actions &actions, const IndexKernel &kernel,
                            int64_t tasks) {
  constexpr int64_t enoughTasks = 16, fewestTerms = 1 << 13;
  uop::ReduceOverOp reduction = kernel.reductions.front();
  RangeSet reduced = RangeSet::of(reduction);
  if (reduced.ranges.size() != 1 || !reduction.getType().isF32())
    return;
  int64_t parts =
      divisorUpTo(reduced.size(),
                  std::min(enoughTasks / tasks, reduced.size() / fewestTerms));
  if (parts > 1)
    actions.push_back({Kind::SplitReduce, {parts}});
}

/// For a reduction whose terms lie side by side, such as that of a softmax.
static Actions chooseVectorsOfTerms(const IndexKernel &kernel,
                                    const AxisJudge &judge,
                                    const RangeSet &terms, int64_t lanes) {
  // Outputs that share a load go together, as in a matrix-vector product.
  ArrayRef<uop::RangeOp> outputs = kernel.outputs.ranges;
  int64_t together = !outputs.empty() && judge.reusesAlong(outputs.back())
                         ? divisorUpTo(extentOf(outputs.back()), sumsInFlight)
                         : 1;
  Actions actions;
  if (together > 1)
    actions.push_back({Kind::Upcast, {axisOf(outputs.back()), together}});
  int64_t vectors = std::clamp<int64_t>(terms.size() / lanes / sumsInFlight, 1,
                                        sumsInFlight / together);
  actions.push_back({Kind::Vector, {axisOf(terms.ranges.front()), vectors}});
  addPartsOfLoops(actions, kernel, kernel.outputs.size() / together);
  return actions;
}

/// For a reduction whose outputs lie side by side, such as that of a pool.
static Actions chooseVectorsOfOutputs(const IndexKernel &kernel,
                                      const AxisJudge &judge,
                                      const RangeSet &row, int64_t lanes) {
  // A small window is unrolled, so that its weights and gates are hoisted.
  constexpr int64_t largestWindow = 9;
  RangeSet reduced = kernel.terms();
  Actions actions;
  int64_t unrolled = 1, vectors = 1;
  for (uop::RangeOp range : llvm::reverse(reduced.ranges)) {
    if (int64_t(range.getExtent()) > largestWindow / unrolled)
      break;
    unrolled *= int64_t(range.getExtent());
    actions.insert(actions.begin(), {Kind::Unroll, {axisOf(range), 0}});
  }
  if (unrolled < reduced.size() && !judge.hasGatedTerms()) {
    // Rows that share a load go together, as in a product of integers.
    ArrayRef<uop::RangeOp> above =
        ArrayRef(kernel.outputs.ranges).drop_back(row.ranges.size());
    int64_t together = !above.empty() && judge.reusesAlong(above.back())
                           ? divisorUpTo(extentOf(above.back()), sumsInFlight)
                           : 1;
    if (together > 1)
      actions.push_back({Kind::Upcast, {axisOf(above.back()), together}});
    vectors = std::clamp<int64_t>(row.size() / lanes, 1,
                                  together > 1 ? 2 : sumsInFlight);
  }
  actions.push_back({Kind::Vector, {axisOf(row.ranges.front()), vectors}});
  addPartsOfLoops(actions, kernel,
                  divideCeilSigned(kernel.outputs.size(), vectors * lanes));
  return actions;
}

Actions bench::chooseCpuLoops(const IndexKernel &kernel, const Target &target) {
  // A large kernel is emitted once, so that it compiles quickly.
  constexpr int64_t shortestRow = 4, manyOps = 400;
  AxisJudge judge(kernel);
  RangeSet outputs = judge.findRow(kernel.outputs);
  if (kernel.reductions.size() != 1 ||
      kernel.store->getBlock()->getOperations().size() > manyOps) {
    if (outputs.size() < shortestRow)
      return {};
    return {{Kind::Vector, {axisOf(outputs.ranges.front()), 1}}};
  }
  // The lanes of a vector of terms must be added together in the end.
  constexpr double costOfCombining = 6;
  RangeSet reduced = kernel.terms(), terms = judge.findRow(reduced);
  if (terms.size() >= shortestRow &&
      (outputs.ranges.empty() ||
       judge.costOfTerm(terms, target.lanes) +
               costOfCombining / double(reduced.size()) <
           judge.costOfTerm(outputs, target.lanes)))
    return chooseVectorsOfTerms(kernel, judge, terms, target.lanes);
  if (outputs.size() < shortestRow)
    return {};
  return chooseVectorsOfOutputs(kernel, judge, outputs, target.lanes);
}
