#include "RewriteBench/Results/Timing.h"
#include <boost/math/statistics/univariate_statistics.hpp>

using namespace mlir;
using namespace mlir::bench;

Timing Timing::ofNothing(const TimerOptions &options) {
  return {options.number, std::vector<double>(options.number * options.repeat)};
}

std::vector<double> Timing::repeatsNs() const {
  std::vector<double> means;
  for (ArrayRef<double> rest = samplesNs; !rest.empty();
       rest = rest.drop_front(number))
    means.push_back(llvm::sum_of(rest.take_front(number)) / double(number));
  return means;
}

bool Timing::isWellFormed() const {
  return number > 0 && !samplesNs.empty() && samplesNs.size() % number == 0 &&
         llvm::all_of(samplesNs,
                      [](double time) { return time >= 0 && time < 1e18; });
}

Distribution Distribution::of(std::vector<double> values) {
  assert(!values.empty() && "nothing has no distribution");
  llvm::sort(values);
  auto quantile = [&](double share) {
    double rank = share * double(values.size() - 1);
    return std::lerp(values[size_t(rank)], values[size_t(std::ceil(rank))],
                     rank - std::floor(rank));
  };
  namespace statistics = boost::math::statistics;
  std::optional<double> stdev;
  if (values.size() > 1)
    stdev = std::sqrt(statistics::sample_variance(values));
  return {statistics::mean(values), quantile(0.5),  stdev,
          values.front(),           quantile(0.05), quantile(0.25),
          quantile(0.75),           quantile(0.95), values.back()};
}
