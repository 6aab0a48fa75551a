#include "Protos.h"

#include "RewriteBench/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

using namespace mlir;
using namespace mlir::bench;
using onnx::TensorProto;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral lfsSignature = "version https://git-lfs";

Error bench::checkShape(ArrayRef<int64_t> shape) {
  if (int64_t(shape.size()) > maxOnnxRank)
    return makeError("a tensor has {0} axes, and the limit is {1}",
                     shape.size(), maxOnnxRank);
  TensorSpec spec{DType::I1, llvm::to_vector<4>(shape)};
  auto listed = llvm::make_range(shape.begin(), shape.end());
  if (llvm::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return makeError("the shape [{0}] has a negative extent", listed);
  llvm::replace(spec.shape, 0, 1);
  if (!spec.isRepresentable() || spec.elements() > maxOnnxElements)
    return makeError("the shape [{0}] is past the limit of 2^40 elements",
                     listed);
  return Error::success();
}

Expected<DType> bench::decodeElementType(int64_t code) {
  constexpr std::array<std::pair<int, DType>, 12> types{
      {{TensorProto::FLOAT, DType::F32},
       {TensorProto::FLOAT16, DType::F16},
       {TensorProto::BFLOAT16, DType::BF16},
       {TensorProto::DOUBLE, DType::F64},
       {TensorProto::BOOL, DType::I1},
       {TensorProto::INT8, DType::I8},
       {TensorProto::INT16, DType::I16},
       {TensorProto::INT32, DType::I32},
       {TensorProto::INT64, DType::I64},
       {TensorProto::UINT8, DType::UI8},
       {TensorProto::UINT16, DType::UI16},
       {TensorProto::UINT32, DType::UI32}}};
  for (auto [known, dtype] : types)
    if (known == code)
      return dtype;
  // The library may be older than these, which follow BFLOAT16.
  constexpr std::array newer{"FLOAT8E4M3FN",   "FLOAT8E4M3FNUZ", "FLOAT8E5M2",
                             "FLOAT8E5M2FNUZ", "UINT4",          "INT4",
                             "FLOAT4E2M1"};
  std::string name = std::to_string(code);
  if (code >= 0 && code < TensorProto::BFLOAT16)
    name = TensorProto::DataType_Name(int(code));
  else if (uint64_t index = uint64_t(code) - TensorProto::BFLOAT16 - 1;
           index < newer.size())
    name = newer[index];
  return makeError("the element type {0} is not supported", name);
}

static Error parseFile(StringRef path, StringRef what,
                       function_ref<bool(StringRef)> parse) {
  if (uint64_t size = 0; !fs::file_size(path, size) && !llvm::isUInt<31>(size))
    return makeError("'{0}' has {1} bytes, and the format's limit is 2 GiB; "
                     "larger weights go in external files",
                     path, size);
  RB_TRY_ASSIGN(auto file, readFile(path, maxDataBytes));
  StringRef bytes = file->getBuffer();
  if (bytes.starts_with(lfsSignature))
    return makeError(
        "'{0}' is a Git LFS pointer, not the {1}; run `git lfs pull`", path,
        what);
  if (bytes.empty() || !parse(bytes))
    return makeError("'{0}' is truncated, or is not an ONNX {1}", path, what);
  return Error::success();
}

Error bench::parseTensor(StringRef path, TensorProto &tensor) {
  return parseFile(path, "tensor", [&](StringRef bytes) {
    return tensor.ParseFromArray(bytes.data(), int(bytes.size()));
  });
}

/// Merges `bytes` into `message`, but gives the contents of the field `number`
/// to `take`.
static bool parseAround(StringRef bytes, google::protobuf::Message &message,
                        int number, function_ref<bool(StringRef)> take) {
  using google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream input(bytes.bytes_begin(),
                                               int(bytes.size()));
  std::string rest;
  for (int start = 0; size_t(start) < bytes.size();
       start = input.CurrentPosition()) {
    uint32_t tag = input.ReadTag();
    if (int size = 0;
        tag == WireFormatLite::MakeTag(
                   number, WireFormatLite::WIRETYPE_LENGTH_DELIMITED)) {
      if (!input.ReadVarintSizeAsInt(&size) || !input.Skip(size) ||
          !take(bytes.substr(input.CurrentPosition() - size, size)))
        return false;
    } else if (WireFormatLite::SkipField(&input, tag)) {
      rest += bytes.slice(start, input.CurrentPosition());
    } else {
      return false;
    }
  }
  return message.MergeFromString(rest);
}

// Copying the weights would be most of the cost of an import.
Error bench::parseModel(StringRef path, onnx::ModelProto &model) {
  return parseFile(path, "model", [&](StringRef file) {
    auto addInitializer = [&](StringRef bytes) {
      TensorProto &tensor = *model.mutable_graph()->add_initializer();
      std::optional<StringRef> data;
      if (!parseAround(bytes, tensor, TensorProto::kRawDataFieldNumber,
                       [&](StringRef raw) { return (data = raw).has_value(); }))
        return false;
      if (data && (data->size() < 4096 ||
                   tensor.data_location() == TensorProto::EXTERNAL ||
                   !fs::is_regular_file(path))) {
        tensor.set_raw_data(data->str());
      } else if (data) {
        tensor.set_data_location(TensorProto::EXTERNAL);
        for (const auto &[key, value] :
             {std::pair("location", llvm::sys::path::filename(path).str()),
              {"offset", std::to_string(data->data() - file.data())},
              {"length", std::to_string(data->size())}}) {
          tensor.add_external_data()->set_key(key);
          tensor.mutable_external_data()->rbegin()->set_value(value);
        }
      }
      return true;
    };
    return parseAround(
        file, model, onnx::ModelProto::kGraphFieldNumber, [&](StringRef graph) {
          return parseAround(graph, *model.mutable_graph(),
                             onnx::GraphProto::kInitializerFieldNumber,
                             addInitializer);
        });
  });
}

/// Whether `file`, a real path, lies in or under the folder of `neighbour`.
static bool liesBeside(StringRef file, StringRef neighbour) {
  SmallString<128> folder;
  StringRef parent = llvm::sys::path::parent_path(neighbour);
  return !fs::real_path(parent.empty() ? "." : parent, folder) &&
         file.starts_with((folder.str().rtrim('/') + "/").str());
}

/// The real path of the data file that the model at `model` calls `location`.
static Expected<std::string> findDataFile(StringRef model, StringRef location) {
  auto outside = [&] {
    return makeError("its data file '{0}' is outside the model's folder",
                     location);
  };
  SmallString<128> plain = location,
                   joined = llvm::sys::path::parent_path(model), real,
                   realModel;
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  if (plain.starts_with("/") || plain.starts_with("../") ||
      location.contains('\0'))
    return outside();
  llvm::sys::path::append(joined, location);
  if (fs::real_path(joined, real) || !fs::is_regular_file(real))
    return makeError("its data file '{0}' is missing", joined);
  // A download cache links both the model and its data into one other folder.
  if (!liesBeside(real, model) &&
      (fs::real_path(model, realModel) || !liesBeside(real, realModel)))
    return outside();
  return std::string(real);
}

Expected<TensorReader::Slice> TensorReader::locate(const TensorProto &tensor,
                                                   uint64_t bytes) const {
  Slice slice;
  StringRef location;
  uint64_t length = bytes, size = 0;
  for (const onnx::StringStringEntryProto &entry : tensor.external_data()) {
    StringRef key = entry.key(), value = entry.value();
    if (key == "location")
      location = value;
    else if ((key == "offset" || key == "length") &&
             value.getAsInteger(10, key == "offset" ? slice.offset : length))
      return makeError("its {0} '{1}' is not a number of bytes", key, value);
  }
  if (length != bytes)
    return makeError("it has {0} bytes of data, but its shape takes {1}",
                     length, bytes);
  RB_TRY_ASSIGN(slice.file, findDataFile(path, location));
  RB_TRY(llvm::errorCodeToError(fs::file_size(slice.file, size)));
  if (size < 1024) {
    RB_TRY_ASSIGN(auto file, readFile(slice.file));
    if (file->getBuffer().starts_with(lfsSignature))
      return makeError(
          "its data file '{0}' is a Git LFS pointer; run `git lfs pull`",
          location);
  }
  if (llvm::SaturatingAdd(slice.offset, bytes) > size)
    return makeError("its data file '{0}' is truncated: it has {1} bytes, and "
                     "{2} are needed at {3}",
                     location, size, bytes, slice.offset);
  return slice;
}

/// Calls `visit` with the repeated field that holds values of `dtype`.
static auto visitTypedData(const TensorProto &tensor, DType dtype, auto visit) {
  switch (dtype) {
  case DType::F32:
    return visit(tensor.float_data());
  case DType::F64:
    return visit(tensor.double_data());
  case DType::I64:
    return visit(tensor.int64_data());
  case DType::UI32:
    return visit(tensor.uint64_data());
  default:
    return visit(tensor.int32_data());
  }
}

Expected<TensorSpec> TensorReader::describe(const TensorProto &tensor) const {
  RB_TRY_ASSIGN(DType dtype, decodeElementType(tensor.data_type()));
  TensorSpec spec{dtype, {tensor.dims().begin(), tensor.dims().end()}};
  RB_TRY(checkShape(spec.shape));
  if (tensor.data_location() == TensorProto::EXTERNAL) {
    RB_TRY(locate(tensor, spec.bytes()).takeError());
    return spec;
  }
  size_t bytes = tensor.has_raw_data()
                     ? tensor.raw_data().size()
                     : visitTypedData(tensor, dtype, [&](const auto &values) {
                         return values.size() * byteWidth(dtype);
                       });
  if (bytes != spec.bytes())
    return makeError("it has {0} bytes of data, but {1} takes {2}", bytes,
                     spec.str(), spec.bytes());
  return spec;
}

Expected<HostTensor> TensorReader::read(const TensorProto &tensor) const {
  RB_TRY_ASSIGN(TensorSpec spec, describe(tensor));
  if (tensor.data_location() == TensorProto::EXTERNAL) {
    RB_TRY_ASSIGN(Slice slice, locate(tensor, spec.bytes()));
    RB_TRY_ASSIGN(auto data,
                  llvm::errorOrToExpected(llvm::MemoryBuffer::getFileSlice(
                      slice.file, spec.bytes(), slice.offset)));
    return convertTensor({spec, data->getBufferStart()}, spec.dtype);
  }
  if (tensor.has_raw_data())
    return convertTensor({spec, tensor.raw_data().data()}, spec.dtype);
  // A narrow type, 16-bit floats too, is the low bytes of a wider integer.
  static_assert(llvm::endianness::native == llvm::endianness::little);
  HostTensor result(spec);
  size_t width = byteWidth(spec.dtype);
  visitTypedData(tensor, spec.dtype, [&](const auto &values) {
    for (int index = 0; index < values.size(); ++index)
      std::memcpy(&result.data[index * width], &values[index], width);
  });
  return convertTensor(result.ref(), spec.dtype);
}

Expected<std::vector<int64_t>>
TensorReader::readPositions(const onnx::SparseTensorProto &tensor) const {
  SmallVector<int64_t> shape(tensor.dims().begin(), tensor.dims().end());
  RB_TRY(checkShape(shape));
  RB_TRY_ASSIGN(TensorSpec values, describe(tensor.values()));
  int64_t count = values.elements();
  if (count == 0)
    return std::vector<int64_t>();
  RB_TRY_ASSIGN(HostTensor indices, read(tensor.indices()));
  // An index is one position, or else a coordinate for each axis.
  if (indices.spec.shape.size() == 1)
    shape = {llvm::product_of(shape)};
  if (isFloat(indices.spec.dtype) ||
      indices.spec.elements() != count * int64_t(shape.size()))
    return makeError("its indices of {0} do not suit its {1} values",
                     indices.spec.str(), count);
  std::vector<int64_t> positions(count);
  for (int64_t next = 0; int64_t &position : positions) {
    for (int64_t extent : shape) {
      int64_t index = indices.ref().integer(next++);
      if (index < 0 || index >= extent)
        return makeError("its index {0} is outside an extent of {1}", index,
                         extent);
      position = position * extent + index;
    }
  }
  return positions;
}

Expected<TensorSpec> TensorReader::describe(StoredTensor tensor) const {
  const auto *sparse = dyn_cast<const onnx::SparseTensorProto *>(tensor);
  if (!sparse)
    return describe(*cast<const TensorProto *>(tensor));
  RB_TRY(readPositions(*sparse).takeError());
  RB_TRY_ASSIGN(TensorSpec spec, describe(sparse->values()));
  spec.shape.assign(sparse->dims().begin(), sparse->dims().end());
  if (!llvm::isUInt<31>(spec.bytes()))
    return makeError("as the dense {0}, it is past the limit of 2 GiB",
                     spec.str());
  return spec;
}

Expected<HostTensor> TensorReader::read(StoredTensor tensor) const {
  const auto *sparse = dyn_cast<const onnx::SparseTensorProto *>(tensor);
  if (!sparse)
    return read(*cast<const TensorProto *>(tensor));
  RB_TRY_ASSIGN(TensorSpec spec, describe(tensor));
  RB_TRY_ASSIGN(HostTensor values, read(sparse->values()));
  RB_TRY_ASSIGN(std::vector<int64_t> positions, readPositions(*sparse));
  HostTensor dense(spec);
  for (auto [index, position] : llvm::enumerate(positions))
    llvm::copy(values.ref().elementBytes(int64_t(index)),
               &dense.data[position * byteWidth(spec.dtype)]);
  return dense;
}
