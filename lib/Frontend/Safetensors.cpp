#include "RewriteBench/Frontend/Safetensors.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Json.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::bench;

/// Says what a file is, which is not in the safetensors format.
static Error explainOtherFormat(StringRef contents) {
  if (contents.starts_with("version https://git-lfs"))
    return makeError("it is a Git LFS pointer, not the weights; `git lfs pull` "
                     "fetches them");
  // `torch.save` writes a zip archive of pickles, and once wrote bare ones.
  if (contents.starts_with("PK\x03\x04") || contents.starts_with("\x80\x02") ||
      contents.starts_with("\x80\x04"))
    return makeError("it is a pickle or a zip archive, as `torch.save` writes, "
                     "and not a safetensors file; download model.safetensors, "
                     "or convert it with `safetensors.torch.save_file`");
  if (contents.starts_with("GGUF"))
    return makeError("it is a GGUF file, not a safetensors file");
  return makeError(contents.empty() ? "it is empty"
                                    : "it is not a safetensors file");
}

Error Safetensors::readHeader() {
  StringRef contents = file->getBuffer();
  if (contents.size() < 9 || contents[8] != '{')
    return explainOtherFormat(contents);
  uint64_t size = llvm::support::endian::read64le(contents.data());
  contents = contents.drop_front(8);
  if (size > contents.size())
    return makeError(
        "it is truncated: the header takes {0} bytes, but {1} follow", size,
        contents.size());
  if (size > maxTextBytes)
    return makeError("its header is larger than the limit of 1 GiB");
  data = contents.drop_front(size);

  Expected<json::Value> header = parseJson(contents.take_front(size));
  if (!header)
    return withContext("its header is not JSON", header.takeError());
  uint64_t end = 0;
  for (const auto &[key, value] : *header->getAsObject()) {
    StringRef name = key;
    if (name == "__metadata__")
      continue;
    RB_TRY_ASSIGN(Entry entry, decodeJson<Entry>(value, name));
    if (entry.offsets.size() != 2 || entry.offsets[0] < 0 ||
        entry.offsets[0] > entry.offsets[1])
      return makeError("'{0}' has malformed data_offsets", name);
    if (uint64_t(entry.offsets[1]) > data.size())
      return makeError(
          "it is truncated: '{0}' ends at byte {1} of the data, which has {2}",
          name, entry.offsets[1], data.size());
    end = std::max<uint64_t>(end, entry.offsets[1]);
    entries[name] = std::move(entry);
  }
  // Padding does no harm, but added carriage returns shift the values.
  if (end < data.size() && data.take_front(end).contains("\r\n") &&
      data.count("\r\n") == data.count('\n'))
    return makeError("it is too long: it was copied as text, and its line ends "
                     "were converted");
  return Error::success();
}

Expected<Safetensors>
Safetensors::parse(std::unique_ptr<llvm::MemoryBuffer> file) {
  Safetensors weights;
  weights.file = std::move(file);
  RB_TRY(
      withContext("cannot read '" + weights.file->getBufferIdentifier() + "'",
                  weights.readHeader()));
  return weights;
}

Expected<Safetensors> Safetensors::open(StringRef path) {
  RB_TRY_ASSIGN(auto file, readFile(path, maxDataBytes));
  return parse(std::move(file));
}

std::vector<std::string> Safetensors::names() const {
  std::vector<std::string> sorted;
  for (StringRef name : entries.keys())
    sorted.push_back(name.str());
  llvm::sort(sorted);
  return sorted;
}

Expected<TensorRef> Safetensors::locate(StringRef name,
                                        const TensorSpec &wanted) const {
  auto found = entries.find(name);
  if (found == entries.end())
    return makeError("there is no tensor '{0}'", name);
  const Entry &entry = found->second;
  std::string spelling = StringRef(entry.dtype).lower();
  if (StringRef(spelling).starts_with("u"))
    spelling.insert(1, "i");
  std::optional<DType> dtype =
      spelling == "bool" ? DType::I1 : parseEnum<DType>(spelling);
  if (!dtype)
    return makeError("'{0}' has the unsupported type {1}", name, entry.dtype);
  TensorSpec spec{*dtype, llvm::to_vector<4>(entry.shape)};
  bool convertible = isFloat(spec.dtype) && isFloat(wanted.dtype);
  if (spec.shape != wanted.shape ||
      (spec.dtype != wanted.dtype && !convertible))
    return makeError("'{0}' is {1}, but the model needs {2}", name, spec.str(),
                     wanted.str());
  if (size_t size = entry.offsets[1] - entry.offsets[0]; size != spec.bytes())
    return makeError("'{0}' has {1} bytes, but {2} takes {3}", name, size,
                     spec.str(), spec.bytes());
  return TensorRef{spec, data.data() + entry.offsets[0]};
}

Expected<TensorRef> Safetensors::find(StringRef name,
                                      const TensorSpec &wanted) const {
  Expected<TensorRef> tensor = locate(name, wanted);
  if (!tensor)
    return withContext(file->getBufferIdentifier(), tensor.takeError());
  return tensor;
}

Expected<HostTensor> Safetensors::read(StringRef name,
                                       const TensorSpec &wanted) const {
  RB_TRY_ASSIGN(TensorRef stored, find(name, wanted));
  return convertTensor(stored, wanted.dtype);
}
