#include "Differences.h"

#include "RewriteBench/Support/HostTensor.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

std::string trial::formatShape(ArrayRef<int64_t> shape) {
  return shape.empty() ? "a scalar"
                       : formatStr("{0:$[x]}", llvm::iterator_range(shape));
}

/// All NaNs are the same, and the two zeros are not.
static bool isSameElement(const Array &a, const Array &b, int64_t position) {
  size_t width = a.element.bytes();
  return !std::memcmp(&a.bytes[position * width], &b.bytes[position * width],
                      width) ||
         a[position] == b[position] ||
         (a.element.isFloat() && std::isnan(a.real(position)) &&
          std::isnan(b.real(position)));
}

static Finding findingOf(std::string text) { return {std::move(text)}; }

Differences::Differences(const Outcome &expected, const Outcome &actual,
                         const Tolerance &tolerance)
    : expected(expected), hasTolerance(tolerance.isGiven()) {
  if (actual.fault) {
    overall = findingOf("it " + actual.fault->text);
    overall->isOnlyPoison = actual.fault->kind == Fault::Kind::UsesPoison;
    return;
  }
  for (auto [want, got] : llvm::zip(expected.events, actual.events)) {
    if (want.name != got.name || want.value.element != got.value.element) {
      overall = findingOf(
          formatStr("it has {0} where without the pipeline it has {1}",
                    got.name, want.name));
      return;
    }
    compare(want, got.value, tolerance);
  }
  if (size_t wanted = expected.events.size(), had = actual.events.size();
      wanted != had)
    overall =
        findingOf(wanted > had ? "it leaves out " + expected.events[had].name
                               : "it goes on to " + actual.events[wanted].name);
  for (const Observation &want : expected.outputs) {
    auto got = llvm::find_if(actual.outputs, [&](const Observation &other) {
      return other.name == want.name;
    });
    if (got != actual.outputs.end())
      compare(want, got->value, tolerance);
    else if (want.kind == Observation::Kind::Argument)
      overall = findingOf("it frees " + want.name);
  }
}

void Differences::compare(const Observation &want, const Array &got,
                          const Tolerance &tolerance) {
  const Array &value = want.value;
  if (value.shape != got.shape) {
    if (!overall)
      overall = {formatStr("{0} is {1}, and without the pipeline {2}",
                           want.name, formatShape(got.shape),
                           formatShape(value.shape)),
                 want};
    return;
  }
  judged += value.size() - value.undefined.count();
  if (value.bytes == got.bytes && !got.undefined.test(value.undefined))
    return;
  pairs.push_back({&want, &got});
  for (int64_t i = 0; i < value.size(); ++i) {
    if (value.undefined[i] ||
        (!got.undefined[i] && isSameElement(value, got, i)))
      continue;
    if (value.element.isFloat() && !got.undefined[i]) {
      double error = std::abs(value.real(i) - got.real(i));
      if (std::isfinite(error))
        maxError = std::max(maxError, error);
      if (hasTolerance && std::isfinite(error) &&
          error <= tolerance.around(value.real(i)))
        continue;
    }
    elements.push_back({uint32_t(pairs.size() - 1), i});
  }
}

static bool hasSameCourse(ArrayRef<Observation> a, ArrayRef<Observation> b) {
  return llvm::equal(a, b, [](const Observation &x, const Observation &y) {
    return x.name == y.name && x.value.shape == y.value.shape;
  });
}

bool Differences::excuse(const Outcome &noisy, double reach) {
  if (noisy.fault || !hasSameCourse(expected.events, noisy.events) ||
      !hasSameCourse(expected.outputs, noisy.outputs))
    return false;
  auto isExcused = [&](Place place) {
    auto [observation, got] = pairs[place.pair];
    const Array &want = observation->value;
    bool isEvent = observation->kind >= Observation::Kind::Print;
    const Array &other =
        (isEvent ? noisy.events[observation - expected.events.data()]
                 : noisy.outputs[observation - expected.outputs.data()])
            .value;
    int64_t i = place.position;
    if (!other.undefined[i] && isSameElement(want, other, i))
      return false;
    bool isFloat = want.element.isFloat() && !other.undefined[i];
    double deviation = isFloat ? std::abs(other.real(i) - want.real(i)) : NAN;
    if (!std::isfinite(deviation)) {
      --judged;
      return true;
    }
    // The extra 1% admits a result that jumps by the whole deviation, plus its
    // own rounding.
    return !hasTolerance && !got->undefined[i] &&
           std::abs(got->real(i) - want.real(i)) <= 1.01 * reach * deviation;
  };
  llvm::erase_if(elements, isExcused);
  return true;
}

Finding Differences::describe() const {
  auto concrete = llvm::find_if(elements, [&](Place place) {
    const Pair &pair = pairs[place.pair];
    return !isSameElement(pair.expected->value, *pair.actual, place.position);
  });
  if (overall && concrete == elements.end())
    return *overall;
  bool isOnlyPoison = concrete == elements.end();
  auto [number, position] = isOnlyPoison ? elements.front() : *concrete;
  auto [observation, got] = pairs[number];
  const Array &want = observation->value;
  std::string place = observation->name;
  if (!want.shape.empty())
    place += " at " + TensorSpec{DType::F32, want.shape}.formatIndex(position);
  return {formatStr("{0} is {1}, and without the pipeline {2}", place,
                    got->undefined[position]
                        ? "poison"
                        : want.element.format((*got)[position]),
                    want.element.format(want[position])),
          *observation, position, isOnlyPoison};
}
