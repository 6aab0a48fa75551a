#include "Points.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>
#include <queue>
#include <random>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Keeps the positions with the highest scores, and of equals the first.
class Highest {
public:
  explicit Highest(size_t limit) : limit(limit) {}

  void offer(double score, int64_t position) {
    if (std::isnan(score))
      score = HUGE_VAL;
    if (heap.size() == limit && score <= heap.top().first)
      return;
    if (heap.size() == limit)
      heap.pop();
    heap.emplace(score, position);
  }

  void drainInto(std::vector<int64_t> &positions) {
    for (; !heap.empty(); heap.pop())
      positions.push_back(heap.top().second);
  }

private:
  using Entry = std::pair<double, int64_t>;
  size_t limit;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
};
} // namespace

Differences bench::findDifferences(const PerArm<TensorRef> &outputs,
                                   size_t limit) {
  const auto &[a, b] = outputs;
  Differences result;
  if (a.bytes() == b.bytes())
    return result;
  Highest absolute(limit), relative(limit);
  for (int64_t i = 0, e = a.spec.elements(); i < e; ++i) {
    if (a.elementBytes(i) == b.elementBytes(i))
      continue;
    ++result.count;
    double x = a.real(i), y = b.real(i);
    // NaNs may differ in their payloads, and must not crowd out the rest.
    if (std::isnan(x) && std::isnan(y))
      continue;
    if (result.suspects.size() < limit)
      result.suspects.push_back(i);
    absolute.offer(std::abs(x - y), i);
    relative.offer(std::abs(x - y) / std::max(std::abs(x), std::abs(y)), i);
  }
  absolute.drainInto(result.suspects);
  relative.drainInto(result.suspects);
  return result;
}

std::vector<int64_t> bench::samplePositions(ArrayRef<int64_t> shape,
                                            int64_t budget, uint64_t seed) {
  int64_t elements = llvm::product_of(shape);
  auto all = llvm::seq(elements);
  if (elements <= budget)
    return {all.begin(), all.end()};

  auto extents =
      llvm::filter_to_vector(shape, [](int64_t extent) { return extent > 1; });
  int64_t corners = std::min(int64_t(1) << extents.size(), budget / 4);
  std::mt19937_64 random(seed);
  std::vector<int64_t> positions{elements - 1};
  for (int64_t point = 0; point + 1 < budget; ++point) {
    // Every other point lies on a border: each axis in turn, at either end.
    size_t borderAxis =
        point % 2 == 0 ? point / 2 % extents.size() : extents.size();
    int64_t position = 0;
    for (auto [axis, extent] : llvm::enumerate(extents)) {
      auto coordinate = int64_t(random() % extent);
      if (point < corners)
        coordinate = (point >> (extents.size() - 1 - axis) & 1) * (extent - 1);
      else if (axis == borderAxis)
        coordinate = int64_t(random() % 2) * (extent - 1);
      position = position * extent + coordinate;
    }
    positions.push_back(position);
  }
  return positions;
}

bool bench::isDegenerate(const TensorRef &tensor) {
  int64_t elements = tensor.spec.elements();
  if (elements == 1)
    return tensor.real(0) == 0 || !std::isfinite(tensor.real(0));
  bool varies = false, hasFinite = false;
  for (int64_t i = 0; i < elements && !(varies && hasFinite); ++i) {
    varies |= tensor.elementBytes(i) != tensor.elementBytes(0);
    hasFinite |= std::isfinite(tensor.real(i));
  }
  return !varies || !hasFinite;
}
