//===- Exponent.cpp -------------------------------------------------------===//
//
// A least-squares line on log axes would be too flat where fixed costs and
// lower powers dominate, and too steep across the size at which the IR outgrows
// a cache. But those costs fade, and a cache is outgrown only once, whereas a
// higher power steepens every step. So the exponent is the median of the slopes
// from each size to the next, after the lower terms are subtracted.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Measure/Exponent.h"

#include "RewriteBench/Measure/Statistics.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// With fewer steps, a median could be the one that a cache has disturbed.
static constexpr size_t leastSteps = 3;
/// What it costs to miss every cache.
static constexpr double missNs = 100;

namespace {
struct Cost {
  double ops, ns;
  double perOp() const { return ns / ops; }
};
using Curve = SmallVector<Cost>;
} // namespace

/// The points from the largest down, until the clock no longer resolves them.
/// Between sizes that are very close, noise would pass for a slope.
static Curve keepReadable(ArrayRef<GrowthPoint> points) {
  constexpr double leastNs = 200, leastFactor = 1.03;
  Curve curve;
  for (const GrowthPoint &point : llvm::reverse(points)) {
    if (point.ns < leastNs)
      break;
    if (curve.empty() || leastFactor * double(point.ops) <= curve.back().ops)
      curve.push_back({double(point.ops), point.ns});
  }
  std::reverse(curve.begin(), curve.end());
  return curve;
}

/// From each point to the one that is `distance` further.
static std::vector<double> slopesOf(ArrayRef<Cost> curve, size_t distance = 1) {
  std::vector<double> slopes;
  for (auto [from, to] : llvm::zip(curve, curve.drop_front(distance)))
    slopes.push_back(std::log(to.ns / from.ns) / std::log(to.ops / from.ops));
  return slopes;
}

/// The median slope between any two points, which noise moves less than that
/// between neighbours.
static double theilSenSlope(ArrayRef<Cost> curve) {
  std::vector<double> slopes;
  for (size_t distance = 1; distance < curve.size(); ++distance)
    llvm::append_range(slopes, slopesOf(curve, distance));
  return median(slopes);
}

/// The 95% interval of their median, within the slopes that were seen.
static Interval spreadOf(ArrayRef<double> slopes) {
  Interval powers = Estimate(llvm::map_to_vector(slopes, [](double slope) {
                      return std::exp(std::clamp(slope, -100.0, 100.0));
                    })).interval();
  return {std::max(std::log(powers.low), *llvm::min_element(slopes)),
          std::min(std::log(powers.high), *llvm::max_element(slopes))};
}

/// Where the line through two points meets x = 0, held between 0 and `y0`.
static double interceptOf(double x0, double y0, double x1, double y1) {
  return std::clamp(y0 - x0 * (y1 - y0) / (x1 - x0), 0.0, y0);
}

/// Subtracts the cost that does not depend on the size, and drops the points
/// that it dominated. If too few points would be left, the curve is unchanged.
static Curve withoutFixedCost(const Curve &curve) {
  double fixedNs =
      interceptOf(curve[0].ops, curve[0].ns, curve[1].ops, curve[1].ns);
  for (const Cost &cost : curve)
    fixedNs = std::min(fixedNs, cost.ns);
  // Prefer points well above the fixed cost, where an error in its estimate
  // matters less.
  for (double multiple : {4, 2}) {
    Curve rest;
    for (const Cost &cost : curve) {
      if (cost.ns >= multiple * fixedNs)
        rest.push_back({cost.ops, cost.ns - fixedNs});
      else
        rest.clear();
    }
    if (rest.size() > leastSteps)
      return rest;
  }
  return curve;
}

/// The most that one of `ops` ops can cost in a linear pass, if it costs
/// `leastNs` while the IR fits the fastest cache. That is a multiple of
/// `leastNs`, plus a cache miss.
static double linearAllowance(double leastNs, double ops) {
  constexpr double factor = 4, opsThatMiss = 20'000;
  return factor * leastNs + missNs * std::clamp(ops / opsThatMiss, 0.1, 1.0);
}

static Exponent withMargin(double value, Interval interval, double margin) {
  return {value,
          {std::min(interval.low, value - margin),
           std::max(interval.high, value + margin)}};
}

/// Fits only the end of a curve in which a higher power dominates. `cheapest`
/// is the point with the least cost per op, and is not the last.
static Exponent fitSteep(const Curve &curve, const Cost *cheapest) {
  constexpr size_t mostSteps = 5;
  // Caches bend a steep curve by about this much, however steady it is.
  constexpr double margin = 0.2;
  double linearNs = interceptOf(cheapest[0].ops, cheapest[0].perOp(),
                                cheapest[1].ops, cheapest[1].perOp());
  size_t steps = leastSteps;
  while (steps < mostSteps && steps + 1 < curve.size() &&
         curve.end()[-int64_t(steps) - 2].perOp() >= 2 * linearNs)
    ++steps;
  ArrayRef<Cost> end = ArrayRef(curve).take_back(steps + 1);
  Curve excess(end);
  // Subtract the linear term only if enough is left to stand out from noise.
  if (llvm::all_of(end,
                   [&](Cost cost) { return cost.perOp() > 1.2 * linearNs; }))
    for (Cost &cost : excess)
      cost.ns -= linearNs * cost.ops;

  // Drop early slopes that are still climbing, since a lower power affects
  // them.
  constexpr double leastClimb = 0.1;
  std::vector<double> measured = slopesOf(end), slopes = slopesOf(excess);
  while (slopes.size() > leastSteps && slopes[0] + leastClimb < slopes[1])
    slopes.erase(slopes.begin());

  // The interval's low end uses the slopes as measured, without the
  // subtraction. Lower terms can only have flattened those, so they give a
  // lower bound.
  double low =
      std::max(spreadOf(measured).low,
               *llvm::min_element(ArrayRef(measured).take_back(leastSteps)));
  return withMargin(median(slopes), {low, spreadOf(slopes).high}, margin);
}

std::optional<Exponent> bench::fitExponent(ArrayRef<GrowthPoint> points) {
  // Below these, a row's time is mostly the overhead of timing it.
  constexpr double leastNs = 5000, leastNsPerOp = 2;
  Curve curve = keepReadable(points);
  if (curve.size() <= leastSteps || curve.back().ns < leastNs ||
      curve.back().perOp() < leastNsPerOp)
    return std::nullopt;
  curve = withoutFixedCost(curve);

  const Cost *cheapest = llvm::min_element(
      curve, [](Cost a, Cost b) { return a.perOp() < b.perOp(); });
  bool mayBeLinear = curve.back().perOp() <=
                     linearAllowance(cheapest->perOp(), curve.back().ops);
  std::vector<double> slopes = slopesOf(curve);
  constexpr double steepSlope = 1.45, margin = 0.05;
  if (!mayBeLinear &&
      median(ArrayRef(slopes).take_back(leastSteps)) > steepSlope)
    return fitSteep(curve, cheapest);

  Interval interval = spreadOf(slopes);
  // A cheap row's time depends mostly on cache hits, so fit it only if its
  // slopes agree.
  constexpr double widestIfCheap = 0.5;
  if (curve.back().perOp() < missNs &&
      interval.high - interval.low > widestIfCheap)
    return std::nullopt;
  if (mayBeLinear)
    interval.low = std::min(interval.low, 1.0);
  // Two steep steps at the end may be a higher power that is setting in.
  if (curve.back().perOp() > cheapest->perOp() + missNs)
    interval.high =
        std::max(interval.high, std::min(slopes.back(), slopes.end()[-2]));
  // The machine's drift can raise the median of neighbouring slopes, and a
  // cache can raise the Theil-Sen slope. So take the lower, for a row that may
  // be linear.
  double value = median(slopes);
  if (mayBeLinear)
    value = std::min(value, std::max(theilSenSlope(curve), 1.0));
  return withMargin(value, interval, margin);
}
