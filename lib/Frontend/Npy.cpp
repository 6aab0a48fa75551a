#include "RewriteBench/Frontend/Npy.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::bench;
namespace endian = llvm::support::endian;

static constexpr StringLiteral magic = "\x93NUMPY";
static constexpr std::array<std::pair<StringLiteral, DType>, 11> typeCodes{
    {{"f4", DType::F32},
     {"f8", DType::F64},
     {"i1", DType::I8},
     {"i2", DType::I16},
     {"u1", DType::UI8},
     {"u2", DType::UI16},
     {"u4", DType::UI32},
     {"f2", DType::F16},
     {"b1", DType::I1},
     {"i4", DType::I32},
     {"i8", DType::I64}}};

namespace {
struct Header {
  TensorSpec spec;
  bool bigEndian = false, columnMajor = false;
};
} // namespace

/// The first group of `pattern`, where it follows `key` in the dictionary.
static Expected<StringRef> findEntry(StringRef text, StringRef key,
                                     StringRef pattern) {
  SmallVector<StringRef, 2> groups;
  if (!llvm::Regex(formatStr("['\"]{0}['\"] *: *{1}", key, pattern))
           .match(text, &groups))
    return makeError("the header has no usable '{0}'", key);
  return groups[1];
}

static Expected<Header> parseHeader(StringRef text) {
  RB_TRY_ASSIGN(StringRef descr,
                findEntry(text, "descr", "['\"]([<>|=][A-Za-z0-9]+)['\"]"));
  RB_TRY_ASSIGN(StringRef order,
                findEntry(text, "fortran_order", "(True|False)"));
  RB_TRY_ASSIGN(StringRef shape, findEntry(text, "shape", "\\(([0-9, ]*)\\)"));

  const auto *code = llvm::find_if(
      typeCodes, [&](auto entry) { return entry.first == descr.drop_front(); });
  if (code == typeCodes.end())
    return makeError("its type '{0}' is not a float, a bool, or an integer "
                     "that int64 can hold",
                     descr);
  Header header{{code->second, {}}, descr.front() == '>', order == "True"};
  for (StringRef extent : llvm::split(shape.rtrim(", "), ','))
    if (!shape.trim().empty() &&
        extent.trim().getAsInteger(10, header.spec.shape.emplace_back()))
      return makeError("its shape ({0}) is malformed", shape);
  if (int64_t(header.spec.shape.size()) > maxRank)
    return makeError("it has {0} axes, and the limit is {1}",
                     header.spec.shape.size(), maxRank);
  if (!header.spec.isRepresentable())
    return makeError("its shape ({0}) is too large", shape);
  return header;
}

/// Where a column-major file keeps the element at a row-major position.
static int64_t columnMajorPosition(ArrayRef<int64_t> shape, int64_t position) {
  int64_t result = 0;
  for (int64_t extent : llvm::reverse(shape)) {
    result = result * extent + position % extent;
    position /= extent;
  }
  return result;
}

Expected<HostTensor> bench::decodeNpy(StringRef contents) {
  if (!contents.consume_front(magic))
    return makeError("it is not a .npy file");
  if (contents.size() < 6)
    return makeError("it is truncated in its header");
  int version = uint8_t(contents[0]);
  if (version < 1 || version > 3)
    return makeError("it has .npy version {0}, and only 1 to 3 are known",
                     version);
  size_t headerSize = version == 1 ? endian::read16le(contents.data() + 2)
                                   : endian::read32le(contents.data() + 2);
  contents = contents.drop_front(version == 1 ? 4 : 6);
  if (contents.size() < headerSize)
    return makeError("it is truncated in its header");
  if (!llvm::isUInt<16>(headerSize))
    return makeError("its header has {0} bytes, and the limit is 65535",
                     headerSize);
  RB_TRY_ASSIGN(Header header, parseHeader(contents.take_front(headerSize)));

  StringRef data = contents.drop_front(headerSize);
  if (data.size() != header.spec.bytes())
    return makeError(
        "it is {0}: {1} takes {2} bytes, but {3} follow the header",
        data.size() < header.spec.bytes() ? "truncated" : "too long",
        header.spec.str(), header.spec.bytes(), data.size());

  HostTensor tensor(header.spec);
  size_t width = byteWidth(tensor.spec.dtype);
  for (int64_t i = 0, e = tensor.spec.elements(); i < e; ++i) {
    int64_t from =
        header.columnMajor ? columnMajorPosition(tensor.spec.shape, i) : i;
    char *element = &tensor.data[i * width];
    std::copy_n(data.data() + from * width, width, element);
    if (header.bigEndian)
      std::reverse(element, element + width);
    if (tensor.spec.dtype == DType::I1)
      *element = char(*element != 0);
  }
  return tensor;
}

Expected<HostTensor> bench::readNpy(StringRef path) {
  RB_TRY_ASSIGN(auto file, readFile(path, maxDataBytes));
  Expected<HostTensor> tensor = decodeNpy(file->getBuffer());
  if (!tensor)
    return withContext("cannot read '" + path + "'", tensor.takeError());
  return tensor;
}

std::string bench::encodeNpy(const TensorRef &tensor) {
  if (tensor.spec.dtype == DType::BF16)
    return encodeNpy(convertTensor(tensor, DType::F32).ref());
  const auto *code = llvm::find_if(
      typeCodes, [&](auto entry) { return entry.second == tensor.spec.dtype; });
  std::string header = formatStr(
      "{{'descr': '<{0}', 'fortran_order': False, 'shape': (", code->first);
  for (int64_t extent : tensor.spec.shape)
    header += formatStr("{0}, ", extent);
  header += "), }";

  // The data starts at a multiple of 64 bytes.
  std::array<char, 4> versionAndSize{1, 0};
  size_t prefix = magic.size() + versionAndSize.size();
  header.resize(llvm::alignTo(prefix + header.size() + 1, 64) - prefix - 1,
                ' ');
  header += '\n';
  endian::write16le(&versionAndSize[2], header.size());
  return (magic + StringRef(versionAndSize.data(), versionAndSize.size()) +
          header + tensor.bytes())
      .str();
}
