#include "Drift.h"

#include <map>

using namespace mlir;
using namespace mlir::bench;

/// For each exponent, how many terms are added while the running sum may have
/// it. A kernel may take the terms in another order, so the sum is also taken
/// to start at the largest term, and to grow evenly to the most that it can be.
static std::map<int, double> countStepsByExponent(ArrayRef<float> terms) {
  double positive = 0, negative = 0, largest = 0;
  for (double term : terms) {
    (term > 0 ? positive : negative) += std::abs(term);
    largest = std::max(largest, std::abs(term));
  }
  std::map<int, double> steps;
  double most = std::max(positive, negative), sum = 0, peak = 0, even = largest;
  for (double term : terms.take_front(most > 0 ? terms.size() : 0)) {
    sum += term;
    even += most / double(terms.size());
    peak = std::max({peak, std::abs(sum), std::min(even, most)});
    ++steps[std::ilogb(peak)];
  }
  return steps;
}

/// The size of the mean loss when `round` makes each term a multiple of `unit`.
template <typename Round>
static double meanLoss(ArrayRef<float> terms, double unit, Round round) {
  double lost = 0, perUnit = 1 / unit;
  for (double term : terms)
    lost += term * perUnit - round(term * perUnit);
  return std::abs(lost) * unit / double(terms.size());
}

double bench::estimateDrift(ArrayRef<float> terms, Summation summation) {
  // The real running sum may be smaller than assumed, so each exponent gets the
  // largest loss of any up to it.
  double drift = 0, loss = 0;
  for (auto [exponent, steps] : countStepsByExponent(terms)) {
    double ulp = std::ldexp(1, exponent - 23);
    loss = std::max(
        loss, meanLoss(terms, ulp, [](double x) { return std::rint(x); }));
    // The least exact tensor cores cut each term to half of the sum's last
    // place, and may drop that half from the sum after every four terms.
    if (summation == Summation::Truncating)
      loss = std::max(loss, ulp / 8 + meanLoss(terms, ulp / 2, [](double x) {
                              return std::trunc(x);
                            }));
    drift += steps * loss;
  }
  return drift;
}
