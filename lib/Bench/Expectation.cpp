#include "Expectation.h"

#include "RewriteBench/Onnx/Data.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>

using namespace mlir;
using namespace mlir::bench;

static Expected<size_t> findOutput(StringRef name,
                                   ArrayRef<RunOutcome::Output> outputs) {
  std::vector<std::string> names;
  for (const RunOutcome::Output &output : outputs)
    names.push_back(output.name);
  for (size_t index : llvm::seq(outputs.size()))
    names.push_back(formatStr("output_{0}", index));
  if (auto found = llvm::find(names, name);
      found != names.end() && !name.empty())
    return size_t(found - names.begin()) % outputs.size();
  if (size_t index = 0; !name.getAsInteger(10, index) && index < outputs.size())
    return index;
  llvm::erase(names, "");
  return makeError("the model has no output '{0}'{1}", name,
                   suggestNearest(name, names));
}

static Expected<HostTensor> readExpected(StringRef path, size_t index,
                                         const TensorSpec &output) {
  RB_TRY_ASSIGN(HostTensor tensor, readTensorFileFor(output.dtype, path));
  if (tensor.spec.shape != output.shape ||
      isFloat(tensor.spec.dtype) != isFloat(output.dtype))
    return makeError("'{0}' is {1}, but output_{2} is {3}", path,
                     tensor.spec.str(), index, output.str());
  return tensor;
}

Expected<std::vector<Expectation>>
Expectation::readAll(ArrayRef<std::string> given,
                     ArrayRef<RunOutcome::Output> outputs) {
  std::map<size_t, StringRef> paths;
  std::vector<StringRef> unnamed;
  for (StringRef word : given) {
    if (!word.contains('=') || llvm::sys::fs::exists(word)) {
      unnamed.push_back(word);
      continue;
    }
    auto [name, path] = word.split('=');
    RB_TRY_ASSIGN(size_t index, findOutput(name, outputs));
    if (!paths.try_emplace(index, path).second)
      return makeError("the output '{0}' is given more than once", name);
  }
  if (given.size() > outputs.size())
    return makeError("there are more files ({0}) than the model has outputs "
                     "({1})",
                     given.size(), outputs.size());
  for (size_t index = 0; StringRef path : unnamed) {
    while (paths.contains(index))
      ++index;
    paths[index] = path;
  }

  std::vector<Expectation> all;
  for (auto [index, path] : paths) {
    RB_TRY_ASSIGN(HostTensor contents,
                  readExpected(path, index, outputs[index].spec));
    all.push_back({index, path.str(), std::move(contents)});
  }
  return all;
}

/// 1e-4 for f32, and a few roundings of the coarsest type that is involved.
static double allowedDistance(const Schedule &schedule, DType expected) {
  double unit = unitRoundoff(expected);
  if (schedule.precision != Precision::F32)
    unit = std::max(unit, unitRoundoff(schedule.precision == Precision::BF16
                                           ? DType::BF16
                                           : DType::F16));
  for (const Buffer &buffer : schedule.buffers)
    unit = std::max(unit, unitRoundoff(buffer.spec.dtype));
  return std::max(1e-4, 8 * unit);
}

/// The median size of the elements that are finite and not zero.
static double typicalSize(const TensorRef &tensor) {
  std::vector<double> sizes;
  for (int64_t i = 0, e = tensor.spec.elements(); i < e; ++i)
    if (double size = std::abs(tensor.real(i)); size > 0 && std::isfinite(size))
      sizes.push_back(size);
  if (sizes.empty())
    return 0;
  auto middle = sizes.begin() + int64_t(sizes.size() - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

/// Infinite if integers differ, or if what is not finite does.
static double differenceAt(const TensorRef &a, const TensorRef &b, int64_t i) {
  if (!isFloat(a.spec.dtype))
    return a.integer(i) == b.integer(i) ? 0 : HUGE_VAL;
  double x = a.real(i), y = b.real(i);
  if (x == y || (std::isnan(x) && std::isnan(y)))
    return 0;
  return std::isfinite(x) && std::isfinite(y) ? std::abs(x - y) : HUGE_VAL;
}

static std::string inTwoDigits(double number) {
  return formatStr("{0}", llvm::format("%.2g", number));
}

Agreement Expectation::compare(const TensorRef &actual,
                               const Schedule &schedule,
                               const Tolerance &tolerance) const {
  TensorRef expected = contents.ref();
  double limit = allowedDistance(schedule, expected.spec.dtype);
  // One wrong element among millions would not show in the L2 distance.
  Tolerance each =
      tolerance.isGiven()
          ? tolerance
          : Tolerance{10 * limit, 10 * limit * typicalSize(expected)};

  // These have the range for the square of any double.
  long double squaredDistance = 0, squaredSize = 0;
  double largest = 0, largestWrong = 0;
  int64_t wrong = 0, worst = 0, elements = expected.spec.elements();
  for (int64_t i = 0; i < elements; ++i) {
    double difference = differenceAt(actual, expected, i);
    double value = std::isfinite(expected.real(i)) ? expected.real(i) : 0;
    squaredDistance += static_cast<long double>(difference) * difference;
    squaredSize += static_cast<long double>(value) * value;
    largest = std::max(largest, difference);
    if (std::isfinite(difference) && difference <= each.around(value))
      continue;
    ++wrong;
    if (difference > largestWrong)
      std::tie(largestWrong, worst) = std::pair(difference, i);
  }
  double distance =
      largest == 0 ? 0 : double(std::sqrt(squaredDistance / squaredSize));
  bool isFar = !tolerance.isGiven() && distance > limit;

  std::vector<std::string> facts;
  if (largest == 0)
    facts.emplace_back("every element is the same");
  else if (std::isfinite(largest))
    facts.push_back(
        formatStr("relative L2 distance {0}{1}, largest difference {2}",
                  inTwoDigits(distance),
                  isFar ? " (the limit is " + inTwoDigits(limit) + ")" : "",
                  inTwoDigits(largest)));
  if (wrong > 0)
    facts.push_back(formatStr(
        "{0} of {1} elements {2} out of tolerance; at {3} it is {4}, not {5}",
        wrong, elements, wrong == 1 ? "is" : "are",
        expected.spec.formatIndex(worst), actual.formatElement(worst),
        expected.formatElement(worst)));
  return {path, wrong == 0 && !isFar, llvm::join(facts, "; ")};
}
