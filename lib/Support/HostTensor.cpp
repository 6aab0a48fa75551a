#include "RewriteBench/Support/HostTensor.h"

#include "RewriteBench/Support/Json.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <numeric>
#include <random>

using namespace mlir;
using namespace mlir::bench;

size_t bench::byteWidth(DType dtype) {
  constexpr std::array<size_t, 12> widths{4, 2, 2, 1, 4, 8, 8, 1, 2, 1, 2, 4};
  return widths[size_t(dtype)];
}

std::pair<int64_t, int64_t> bench::limitsOf(DType dtype) {
  auto bits = int64_t(dtype == DType::I1 ? 1 : 8 * byteWidth(dtype));
  if (llvm::is_contained({DType::I1, DType::UI8, DType::UI16, DType::UI32},
                         dtype))
    return {0, llvm::maxUIntN(bits)};
  return {llvm::minIntN(bits), llvm::maxIntN(bits)};
}

int64_t bench::wrapTo(DType dtype, uint64_t bits) {
  auto [least, greatest] = limitsOf(dtype);
  return least == 0 ? int64_t(bits & greatest)
                    : llvm::SignExtend64(bits, 8 * byteWidth(dtype));
}

int64_t bench::saturateTo(DType dtype, double value) {
  auto [least, greatest] = limitsOf(dtype);
  if (std::isnan(value))
    return 0;
  if (value >= double(greatest))
    return greatest;
  return value <= double(least) ? least : int64_t(value);
}

bool bench::isFloat(DType dtype) { return unitRoundoff(dtype) > 0; }

double bench::unitRoundoff(DType dtype) {
  constexpr std::array<double, 12> units{0x1p-24, 0x1p-11, 0x1p-8, 0,
                                         0,       0,       0x1p-53};
  return units[size_t(dtype)];
}

float bench::roundToTf32(float value) {
  return std::isnan(value)
             ? NAN
             : llvm::bit_cast<float>(
                   (llvm::bit_cast<uint32_t>(value) + 0x1000) & ~0x1FFFU);
}

static const llvm::fltSemantics &halfSemantics(DType dtype) {
  return dtype == DType::F16 ? APFloat::IEEEhalf() : APFloat::BFloat();
}

int64_t TensorSpec::elements() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t(1),
                         std::multiplies<>());
}

bool TensorSpec::isRepresentable() const {
  auto size = int64_t(byteWidth(dtype));
  return llvm::all_of(shape, [&](int64_t extent) {
    return extent >= 0 &&
           !llvm::MulOverflow(size, std::max<int64_t>(extent, 1), size);
  });
}

std::string TensorSpec::str() const {
  std::string text;
  for (int64_t extent : shape)
    text += formatStr("{0}x", extent);
  return text + nameOf(dtype).str();
}

std::string TensorSpec::formatIndex(int64_t position) const {
  SmallVector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return formatStr("[{0}]", llvm::make_range(index.begin(), index.end()));
}

template <typename T>
static T load(const char *data, int64_t position) {
  return llvm::support::endian::read<T>(data + position * sizeof(T),
                                        llvm::endianness::native);
}

template <typename T>
static void store(char *data, int64_t position, T value) {
  std::memcpy(data + position * sizeof(T), &value, sizeof(T));
}

StringRef TensorRef::elementBytes(int64_t position) const {
  size_t width = byteWidth(spec.dtype);
  return {data + position * width, width};
}

/// APFloat would take many seconds over the weights of a model.
static double widenF16(uint16_t bits) {
  int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double size = fraction * 0x1p-24;
  if (exponent == 31)
    size = fraction == 0 ? HUGE_VAL : NAN;
  else if (exponent > 0)
    size = (1024 + fraction) * 0x1p-25 * (1 << exponent);
  return bits >> 15 ? -size : size;
}

double TensorRef::real(int64_t position) const {
  if (spec.dtype == DType::F32)
    return llvm::bit_cast<float>(load<uint32_t>(data, position));
  if (spec.dtype == DType::F64)
    return llvm::bit_cast<double>(load<uint64_t>(data, position));
  if (!isFloat(spec.dtype))
    return double(integer(position));
  auto bits = load<uint16_t>(data, position);
  return spec.dtype == DType::BF16 ? llvm::bit_cast<float>(uint32_t(bits) << 16)
                                   : widenF16(bits);
}

int64_t TensorRef::integer(int64_t position) const {
  assert(!isFloat(spec.dtype) && "not an integer tensor");
  switch (byteWidth(spec.dtype)) {
  case 1:
    // A truth value that a kernel left poisoned must not read as true.
    return wrapTo(spec.dtype == DType::I1 ? DType::UI8 : spec.dtype,
                  load<uint8_t>(data, position));
  case 2:
    return wrapTo(spec.dtype, load<uint16_t>(data, position));
  case 4:
    return wrapTo(spec.dtype, load<uint32_t>(data, position));
  default:
    return load<int64_t>(data, position);
  }
}

std::string TensorRef::formatElement(int64_t position) const {
  if (isFloat(spec.dtype))
    return formatStr("{0}",
                     llvm::format("%.*g", spec.dtype == DType::F64 ? 17 : 9,
                                  real(position)));
  return std::to_string(integer(position));
}

void HostTensor::set(int64_t position, double value) {
  switch (spec.dtype) {
  case DType::F32:
    return store(data.data(), position, float(value));
  case DType::F16:
  case DType::BF16: {
    APFloat half(value);
    bool inexact = false;
    half.convert(halfSemantics(spec.dtype), APFloat::rmNearestTiesToEven,
                 &inexact);
    return store(data.data(), position,
                 uint16_t(half.bitcastToAPInt().getZExtValue()));
  }
  case DType::I1:
    return store(data.data(), position, uint8_t(value >= 1));
  case DType::F64:
    return store(data.data(), position, value);
  default:
    return setInteger(position, saturateTo(DType::I64, std::floor(value)));
  }
}

void HostTensor::setInteger(int64_t position, int64_t value) {
  assert(!isFloat(spec.dtype) && "not an integer tensor");
  switch (byteWidth(spec.dtype)) {
  case 1:
    return store(data.data(), position, uint8_t(wrapTo(spec.dtype, value)));
  case 2:
    return store(data.data(), position, uint16_t(value));
  case 4:
    return store(data.data(), position, uint32_t(value));
  default:
    return store(data.data(), position, value);
  }
}

HostTensor bench::convertTensor(const TensorRef &tensor, DType dtype) {
  // Converting truth values makes each one 0 or 1.
  if (dtype == tensor.spec.dtype && dtype != DType::I1)
    return HostTensor(tensor);
  HostTensor converted(TensorSpec{dtype, tensor.spec.shape});
  for (int64_t i = 0, e = tensor.spec.elements(); i < e; ++i)
    converted.set(i, tensor.real(i));
  return converted;
}

void bench::roundToTf32(HostTensor &tensor) {
  TensorRef elements = tensor.ref();
  for (int64_t i = 0, e = tensor.spec.elements(); i < e; ++i)
    tensor.set(i, roundToTf32(float(elements.real(i))));
}

HostTensor bench::permuteTensor(const TensorRef &tensor,
                                ArrayRef<int64_t> order) {
  ArrayRef<int64_t> shape = tensor.spec.shape;
  HostTensor result(TensorSpec{tensor.spec.dtype,
                               llvm::map_to_vector<4>(order, [&](int64_t axis) {
                                 return shape[axis];
                               })});
  auto strides = llvm::map_to_vector(order, [&](int64_t axis) {
    return llvm::product_of(shape.drop_front(axis + 1));
  });
  for (int64_t position = 0, end = tensor.spec.elements(); position < end;
       ++position) {
    int64_t source = 0, rest = position;
    for (size_t axis = order.size(); axis-- > 0;
         rest /= result.spec.shape[axis])
      source += rest % result.spec.shape[axis] * strides[axis];
    llvm::copy(tensor.elementBytes(source),
               &result.data[position * byteWidth(tensor.spec.dtype)]);
  }
  return result;
}

HostTensor bench::seededTensor(const TensorSpec &spec, Uniform range,
                               uint64_t seed, StringRef name) {
  // The engine's output is standardised; the library's distributions are not.
  std::mt19937_64 engine(seed ^ llvm::xxh3_64bits(name));
  HostTensor tensor(spec);
  for (int64_t i = 0, e = spec.elements(); i < e; ++i) {
    double unit = double(int64_t(engine() >> 11)) * 0x1p-53;
    tensor.set(i, range.low + unit * (range.high - range.low));
  }
  return tensor;
}

Uniform bench::defaultDistribution(DType dtype) {
  if (isFloat(dtype))
    return {-1, 1};
  if (dtype == DType::I1)
    return {0, 2};
  return limitsOf(dtype).first == 0 ? Uniform{0, 17} : Uniform{-8, 9};
}
