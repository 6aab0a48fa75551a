#include "Array.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench::trial;

size_t Element::bytes() const {
  size_t stored = llvm::divideCeil(bits, 8);
  return stored > 16 ? llvm::alignTo(stored, 16) : llvm::PowerOf2Ceil(stored);
}

APInt Element::round(double value) const {
  if (semantics == &APFloat::IEEEsingle())
    return APInt::floatToBits(float(value));
  if (!APFloat::semanticsHasSignedRepr(*semantics))
    value = std::abs(value);
  if (std::isnan(value) && !APFloat::semanticsHasNaN(*semantics))
    value = 1;
  if (std::isinf(value) && !APFloat::semanticsHasInf(*semantics))
    return APFloat::getLargest(*semantics, value < 0).bitcastToAPInt();
  APFloat result(value);
  bool isInexact = false;
  result.convert(*semantics, APFloat::rmNearestTiesToEven, &isInexact);
  return result.bitcastToAPInt();
}

double Element::real(const APInt &value) const {
  if (semantics == &APFloat::IEEEsingle())
    return value.bitsToFloat();
  APFloat result(*semantics, value);
  bool isInexact = false;
  result.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                 &isInexact);
  return result.convertToDouble();
}

std::string Element::format(const APInt &value) const {
  if (!isFloat())
    return llvm::toString(value, 10, /*Signed=*/bits > 1);
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*g", bits > 32 ? 17 : 9, real(value));
  return text == "-nan" ? "nan" : text;
}

Array::Array(Element element, Shape shape)
    : element(element), shape(std::move(shape)),
      undefined(llvm::product_of(this->shape)) {
  bytes.resize(size() * element.bytes());
}

APInt Array::operator[](int64_t position) const {
  size_t width = element.bytes();
  SmallVector<uint64_t, 2> words(llvm::divideCeil(width, 8));
  std::memcpy(words.data(), &bytes[position * width], width);
  return {element.bits, words};
}

void Array::set(int64_t position, const APInt &value) {
  std::memcpy(&bytes[position * element.bytes()], value.getRawData(),
              llvm::divideCeil(element.bits, 8));
}

double Array::real(int64_t position) const {
  return element.real((*this)[position]);
}
