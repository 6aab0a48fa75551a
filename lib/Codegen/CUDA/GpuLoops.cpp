//===- GpuLoops.cpp -------------------------------------------------------===//
//
// These kernels are bound by memory. So a warp should read neighbouring
// elements, 16 bytes to a thread, and every processor should have many loads
// under way. How to get that depends on the direction in which the largest
// operand is contiguous: along the terms of a reduction, or along the outputs.
//
//===----------------------------------------------------------------------===//

#include "GpuLoops.h"

#include "../Backends.h"
#include "../Strides.h"
#include "RewriteBench/Dialect/Text.h"
#include "Runs.h"

#include <numeric>

using namespace mlir;
using namespace mlir::bench;
using uop::RangeOp;
using Kind = Action::Kind;

namespace {
class GpuLoopChooser {
public:
  explicit GpuLoopChooser(const IndexKernel &kernel);
  Actions choose();

private:
  static constexpr int64_t warp = 32, block = 128,
                           enoughThreads = 256 * gpuProcessors;

  /// Shares the terms of each output among neighbouring threads.
  void shareRows();
  /// Gives neighbouring threads neighbouring outputs, and a few the same ones.
  void shareColumns();
  /// Splits a long reduction with few outputs across blocks.
  void splitAcrossBlocks();
  /// Unrolls the longest loop a little, so that its loads overlap.
  void unrollSteps();
  /// Gives a thread all the outputs that read the same elements of `largest`,
  /// if they are few.
  void takeVectors();
  /// Gives each thread neighbouring outputs, if that widens its accesses.
  bool takeRun(int64_t limit);
  /// Gives each thread outputs from several rows, which share their weights
  /// and much of their index arithmetic.
  void takeRows(int64_t limit);
  void unrollWindow();

  /// Takes `amount` off `range`, which is padded if need be.
  void split(Kind kind, RangeOp range, int64_t amount);
  /// What the splits have left.
  int64_t left(RangeOp range) const {
    return remaining.lookup_or(range, int64_t(range.getExtent()));
  }
  int64_t left(const RangeSet &set) const;
  RangeOp longestOf(const RangeSet &set) const {
    return *llvm::max_element(
        set.ranges, [&](RangeOp a, RangeOp b) { return left(a) < left(b); });
  }
  /// 0 if `largest` does not move along `range`.
  int64_t stride(RangeOp range) const {
    return largest ? strideOf(kernel, largest, range) : 0;
  }
  /// The elements of `largest` in 16 bytes.
  int64_t widestLoad() const {
    return 16 / int64_t(byteWidth(dtypeOf(largest.getType())));
  }

  const IndexKernel &kernel;
  RangeSet terms = kernel.terms();
  /// The load that reads most elements, within that reduction if there is one.
  Value largest;
  /// How many more times the kernel's ops may be copied.
  int64_t spareCopies;
  DenseMap<Operation *, int64_t> remaining;
  Actions actions;
};
} // namespace

GpuLoopChooser::GpuLoopChooser(const IndexKernel &kernel) : kernel(kernel) {
  uop::StoreAtOp store = kernel.store;
  constexpr int64_t maxOps = 6000;
  spareCopies = maxOps / int64_t(store->getBlock()->getOperations().size());

  Value read = kernel.reductions.size() == 1
                   ? uop::ReduceOverOp(kernel.reductions.front()).getInput()
                   : store.getValue();
  int64_t most = 0;
  for (uop::LoadAtOp load : findLoads(read, llvm::IsaPred<uop::LoadAtOp>))
    if (int64_t elements = load.getBuffer().getType().getNumElements();
        elements > most)
      std::tie(most, largest) = std::pair(elements, load.getResult());
}

int64_t GpuLoopChooser::left(const RangeSet &set) const {
  uint64_t size = 1;
  for (RangeOp range : set.ranges)
    size = llvm::SaturatingMultiply<uint64_t>(size, left(range));
  return int64_t(std::min<uint64_t>(size, llvm::maxIntN(64)));
}

void GpuLoopChooser::split(Kind kind, RangeOp range, int64_t amount) {
  if (amount <= 1)
    return;
  auto axis = int64_t(range.getAxis());
  int64_t extent = left(range);
  if (extent % amount != 0) {
    // A long reduction keeps a factor by which blocks can share it.
    int64_t multiple =
        kind == Kind::Group && extent >= 128 * amount ? 16 * amount : amount;
    actions.push_back({Kind::Pad, {axis, multiple}});
    extent = llvm::divideCeilSigned(extent, multiple) * multiple;
  }
  actions.push_back({kind, {axis, amount}});
  remaining[range] = extent / amount;
  if (kind == Kind::Upcast || kind == Kind::Unroll)
    spareCopies /= amount;
}

/// The threads that `extent` can use, of at most `limit`, a power of two.
static int64_t threadsFor(int64_t extent, int64_t limit) {
  return std::min(int64_t(llvm::bit_ceil(uint64_t(extent))), limit);
}

void GpuLoopChooser::takeVectors() {
  RangeSet vectors{
      llvm::filter_to_vector(kernel.outputs.ranges, [&](RangeOp range) {
        return !kernel.dependsOn(largest, range);
      })};
  if (vectors.size() <= std::min(fewVectors, spareCopies))
    for (RangeOp range : vectors.ranges)
      split(Kind::Upcast, range, left(range));
}

void GpuLoopChooser::shareRows() {
  takeVectors();
  // A row gets a warp, or more if there are too few rows for every processor.
  bool isScarce = left(kernel.outputs) < gpuProcessors * (block / warp);
  int64_t wanted = isScarce && terms.size() >= block ? 2 * block : warp;

  SmallVector<RangeOp> order = terms.ranges;
  auto rank = [&](RangeOp range) {
    return std::tuple(stride(range) == 0, stride(range), range.getAxis());
  };
  llvm::sort(order, [&](RangeOp a, RangeOp b) { return rank(a) < rank(b); });
  // A thread takes a run of terms, if that needs no padding.
  RangeOp inner = order.front();
  int64_t width = stride(inner) == 1 && widestLoad() <= spareCopies
                      ? std::gcd(left(inner), widestLoad())
                      : 1;
  int64_t members = std::gcd(left(inner) / width, wanted);
  if (width == 1 || members < (isScarce ? warp / 2 : warp / 4)) {
    width = 1;
    members = threadsFor(left(inner), wanted);
  }
  // Threads count fastest through the last range to be split.
  int64_t threads = members;
  SmallVector<std::pair<RangeOp, int64_t>> outer;
  for (RangeOp range : llvm::drop_begin(order))
    threads *=
        outer.emplace_back(range, threadsFor(left(range), wanted / threads))
            .second;
  for (auto [range, amount] : llvm::reverse(outer))
    split(Kind::Group, range, amount);
  split(Kind::Unroll, inner, width);
  split(Kind::Group, inner, members);

  if (left(kernel.outputs) > 1)
    split(Kind::Local, longestOf(kernel.outputs),
          (isScarce ? warp : block) / threads);
}

void GpuLoopChooser::shareColumns() {
  takeVectors();
  RangeOp column = kernel.outputs.ranges.back();
  // Padding rules a run out, so the threads of a run must divide the axis.
  constexpr int64_t runsInBlock = 16;
  int64_t width = std::min<int64_t>(widestLoad(), 4);
  if (stride(column) != 1 || left(column) % (width * runsInBlock) != 0 ||
      width > spareCopies)
    width = 1;
  int64_t across = threadsFor(left(column), width > 1 ? runsInBlock : warp);
  split(Kind::Upcast, column, width);
  split(Kind::Local, column, across);
  RangeOp longest = longestOf(terms);
  split(Kind::Group, longest, threadsFor(left(longest), block / across));
}

void GpuLoopChooser::splitAcrossBlocks() {
  // The second launch must cost less than the steps that it saves.
  constexpr int64_t manySteps = 64, fewestSteps = 8, mostParts = 64;
  int64_t blocks = left(kernel.outputs), steps = left(terms);
  if (blocks >= gpuProcessors || steps < manySteps)
    return;
  RangeOp longest = longestOf(terms);
  int64_t parts = divisorUpTo(
      left(longest),
      std::min({4 * gpuProcessors / blocks, steps / fewestSteps, mostParts}));
  if (parts == 1)
    return;
  actions.push_back({Kind::SplitReduce, {parts}});
  remaining[longest] = left(longest) / parts;
}

void GpuLoopChooser::unrollSteps() {
  RangeOp longest = longestOf(terms);
  split(Kind::Unroll, longest,
        divisorUpTo(left(longest), std::min<int64_t>(4, spareCopies)));
}

bool GpuLoopChooser::takeRun(int64_t limit) {
  RangeOp last = kernel.outputs.ranges.back();
  uop::StoreAtOp store = kernel.store;
  int64_t length = longestStore(
      kernel, RangeSet{{last}},
      std::gcd(left(last), int64_t(llvm::bit_floor(uint64_t(limit)))));
  bool widensLoads = llvm::all_of(
      store->getBlock()->getOps<uop::LoadAtOp>(), [&](uop::LoadAtOp load) {
        return !kernel.dependsOn(load, last) ||
               readsAlignedRuns(kernel, load, kernel.outputs, length);
      });
  // A window with its channels last has runs, though only rules may prove it.
  bool hasChannelsLast = !terms.ranges.empty() && stride(last) == 1 &&
                         llvm::all_of(terms.ranges, [&](RangeOp range) {
                           return stride(range) % length == 0;
                         });
  // Wide stores alone pay for narrow types, unless a window is read for each.
  bool widensStores = terms.ranges.empty() &&
                      store.getValue().getType().getIntOrFloatBitWidth() < 32;
  if (length == 1 || !(widensLoads || hasChannelsLast || widensStores))
    return false;
  split(Kind::Upcast, last, length);
  return true;
}

void GpuLoopChooser::takeRows(int64_t limit) {
  // The last axis is left to the threads of a warp. A transposed operand is
  // best taken along its own last axis.
  for (bool onlyContiguous : {true, false})
    for (RangeOp range :
         llvm::reverse(ArrayRef(kernel.outputs.ranges).drop_back()))
      for (int64_t rows : {4, 3, 5, 2, 7})
        if (rows <= limit && left(range) % rows == 0 &&
            (!onlyContiguous || stride(range) == 1))
          return split(Kind::Upcast, range, rows);
}

void GpuLoopChooser::unrollWindow() {
  for (RangeOp range : llvm::reverse(terms.ranges))
    if (left(range) <= spareCopies)
      split(Kind::Unroll, range, left(range));
}

Actions GpuLoopChooser::choose() {
  constexpr int64_t largestWindow = 64, nearStride = 4;
  int64_t outputs = kernel.outputs.size();
  Type type = terms.ranges.empty()
                  ? Type()
                  : uop::ReduceOverOp(kernel.reductions.front()).getType();
  if (largest && isa_and_present<FloatType>(type) && !type.isF64() &&
      terms.size() >= warp) {
    auto isNear = [&](RangeOp range) {
      return stride(range) > 0 && stride(range) <= nearStride;
    };
    bool isScarce = outputs < 4 * enoughThreads && terms.size() > largestWindow;
    if (!kernel.outputs.ranges.empty() &&
        isNear(kernel.outputs.ranges.back())) {
      if (isScarce)
        shareColumns();
    } else if (isScarce || llvm::any_of(terms.ranges, isNear)) {
      shareRows();
    }
    if (!actions.empty()) {
      splitAcrossBlocks();
      unrollSteps();
      return actions;
    }
    takeVectors();
  }

  // A small kernel keeps a thread for each output, since it waits for latency.
  int64_t limit = std::min(left(kernel.outputs) / enoughThreads, spareCopies);
  if (limit > 1 && !takeRun(limit))
    takeRows(limit);
  if (terms.size() <= largestWindow)
    unrollWindow();
  return actions;
}

Actions bench::chooseGpuLoops(const IndexKernel &kernel) {
  return GpuLoopChooser(kernel).choose();
}
