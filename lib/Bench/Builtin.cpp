#include "Builtin.h"

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Frontend/Pretrained.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// The file for one input of a model.
struct InputFile {
  std::string input, path;
  HostTensor contents;
};
} // namespace

/// The files that are for inputs of `builtin`, in the order of those inputs.
static Expected<std::vector<InputFile>>
readInputFiles(const BuiltinModel &builtin, const LoadOptions &options) {
  std::vector<InputFile> files;
  for (const ModelInput &input : builtin.inputs) {
    for (const auto &[name, path] : options.inputs) {
      if (!input.isNamed(name))
        continue;
      RB_TRY_ASSIGN(HostTensor contents, readTensorFile(path));
      if (contents.spec.shape.size() != input.rank)
        return makeError("'{0}' is {1}, but the input '{2}' has {3} axes, of "
                         "which the first is the batch",
                         path, contents.spec.str(), name, input.rank);
      if (contents.spec.shape.front() == 0)
        return makeError("'{0}' is {1}, which is an empty batch", path,
                         contents.spec.str());
      files.push_back({name, path, std::move(contents)});
    }
  }
  return files;
}

static Expected<int64_t> chooseExtent(const BuiltinModel &builtin,
                                      const Dimension &dimension,
                                      const LoadOptions &options,
                                      ArrayRef<InputFile> files) {
  int64_t extent = dimension.byDefault;
  std::string origin;
  const InputFile *file = llvm::find_if(files, [&](const InputFile &other) {
    return StringRef(other.input).starts_with(dimension.inputPrefix);
  });
  if (auto given = options.dimensions.find(dimension.name.str());
      given != options.dimensions.end()) {
    extent = given->second;
  } else if (dimension.axis && file != files.end()) {
    extent = file->contents.spec.shape[*dimension.axis];
    origin = formatStr(" as in '{0}'", file->path);
  }
  if (extent < dimension.least || extent > dimension.most)
    return makeError("the {0} of {1} must be from {2} to {3}, not {4}{5}",
                     dimension.name, builtin.name, dimension.least,
                     dimension.most, extent, origin);
  return extent;
}

static std::string nameOfArgument(func::FuncOp main, unsigned index) {
  return main.getArgAttrOfType<StringAttr>(index, uop::inputNameAttr).str();
}

/// A token that is not in the vocabulary would silently be embedded as zeros.
static Error checkTokens(ModuleOp module, const InputFile &file) {
  auto main = cast<func::FuncOp>(module.getBody()->front());
  TensorRef tokens = file.contents.ref();
  for (unsigned index : llvm::seq(main.getNumArguments())) {
    auto range =
        main.getArgAttrOfType<DenseF64ArrayAttr>(index, uop::inputRangeAttr);
    if (!range || isFloat(tokens.spec.dtype) ||
        nameOfArgument(main, index) != file.input)
      continue;
    for (int64_t i = 0, e = tokens.spec.elements(); i < e; ++i)
      if (tokens.real(i) < range[0] || tokens.real(i) >= range[1])
        return makeError(
            "'{0}' has {1} at {2}, but the input '{3}' must be from {4} to {5}",
            file.path, tokens.integer(i), tokens.spec.formatIndex(i),
            file.input, int64_t(range[0]), int64_t(range[1]) - 1);
  }
  return Error::success();
}

/// Tokenizers make a mask for every model. One that hides no token is accepted
/// by a decoder, which has no such input.
static Error acceptFullMask(ArrayRef<InputFile> files, LoadedModel &model) {
  auto has = [&](StringRef input) {
    return llvm::is_contained(
        llvm::map_range(files, std::mem_fn(&InputFile::input)), input);
  };
  auto given = model.data.inputs.find("attention_mask");
  if (given == model.data.inputs.end() || !has("input_ids") ||
      has(given->first))
    return Error::success();
  RB_TRY_ASSIGN(HostTensor mask, readTensorFile(given->second));
  TensorRef elements = mask.ref();
  if (llvm::all_of(llvm::seq(mask.spec.elements()),
                   [&](int64_t i) { return elements.real(i) == 1; })) {
    model.inputs.push_back(given->first);
    model.data.inputs.erase(given);
  }
  return Error::success();
}

Error bench::fillFromBuiltin(const BuiltinModel &builtin,
                             const LoadOptions &options, LoadedModel &model) {
  RB_TRY_ASSIGN(std::vector<InputFile> files, readInputFiles(builtin, options));
  int64_t batch = options.batch.value_or(
      files.empty() ? builtin.defaultBatch
                    : files.front().contents.spec.shape.front());
  model.batch = batch;
  model.takesBatch = true;
  SmallVector<int64_t> extents;
  for (const Dimension &dimension : builtin.dimensions) {
    model.dimensions.emplace_back(dimension.name);
    RB_TRY_ASSIGN(extents.emplace_back(),
                  chooseExtent(builtin, dimension, options, files));
  }

  if (options.weights) {
    RB_TRY_ASSIGN(Checkpoint checkpoint, Checkpoint::open(*options.weights));
    RB_TRY_ASSIGN(
        PretrainedModel pretrained,
        buildPretrained(builtin, *model.context, batch, extents, checkpoint));
    model.module = std::move(pretrained.module);
    model.data.sources = std::move(pretrained.sources);
    model.unusedWeights = std::move(pretrained.unused);
    model.warnings = std::move(pretrained.warnings);
  } else {
    model.module = extents.empty()
                       ? builtin.build(*model.context, batch)
                       : builtin.buildSized(*model.context, batch, extents);
  }
  for (const InputFile &file : files)
    RB_TRY(checkTokens(*model.module, file));
  return acceptFullMask(files, model);
}
