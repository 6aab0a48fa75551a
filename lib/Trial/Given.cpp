#include "Given.h"

#include "Externals.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Onnx/Data.h"
#include "RewriteBench/Trial/Examiner.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static std::string nameOfInput(FunctionOpInterface function,
                               unsigned argument) {
  auto name =
      function.getArgAttrOfType<StringAttr>(argument, uop::inputNameAttr);
  return name ? name.str() : formatStr("input_{0}", argument);
}

static std::string nameOfAxis(FunctionOpInterface function, unsigned argument,
                              size_t axis) {
  return formatStr("{0}.{1}", nameOfInput(function, argument), axis);
}

std::vector<std::string> bench::inputNamesOf(FunctionOpInterface function) {
  std::vector<std::string> names;
  names.reserve(function.getNumArguments());
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    names.push_back(nameOfInput(function, i));
  return names;
}

std::vector<std::string> bench::dimensionNamesOf(FunctionOpInterface function) {
  std::vector<std::string> names;
  for (auto [argument, type] : llvm::enumerate(function.getArgumentTypes()))
    if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
      for (auto [axis, extent] : llvm::enumerate(shaped.getShape()))
        if (ShapedType::isDynamic(extent))
          names.push_back(nameOfAxis(function, argument, axis));
  return names;
}

static Expected<Array> readArgument(StringRef path, const Port &port,
                                    Type type) {
  RB_TRY_ASSIGN(HostTensor tensor, readTensorFile(path));
  ArrayRef<int64_t> shape = tensor.spec.shape;
  Shape wanted = port.shape;
  if (port.isUnranked || port.kind == Port::Kind::Pointer)
    wanted.assign(std::max(shape.size(), port.cell.size()) - port.cell.size(),
                  ShapedType::kDynamic);
  llvm::append_range(wanted, port.cell);
  if (failed(verifyCompatibleShape(shape, wanted)) ||
      isFloat(tensor.spec.dtype) != port.element.isFloat())
    return makeError("'{0}' holds {1}, and the argument is {2}", path,
                     tensor.spec.str(), type);
  Array array(port.element, Shape(shape));
  TensorRef values = tensor.ref();
  for (int64_t i = 0; i < array.size(); ++i) {
    if (port.element.isFloat()) {
      array.set(i, port.element.round(values.real(i)));
      continue;
    }
    APInt value(64, values.integer(i));
    if (!value.isIntN(port.element.bits) &&
        !value.isSignedIntN(port.element.bits))
      return makeError("'{0}' holds {1}, which does not fit {2}", path,
                       values.integer(i), type);
    array.set(i, value.sextOrTrunc(port.element.bits));
  }
  return array;
}

Expected<Given> Given::of(FunctionOpInterface function, unsigned argument,
                          const Port &port, const TrialOptions &options) {
  Given given{.shape = port.shape};
  std::string name = nameOfInput(function, argument);
  if (auto file = options.inputs.find(name); file != options.inputs.end()) {
    RB_TRY(withContext(
        "input '" + name + "'",
        readArgument(file->second, port, function.getArgumentTypes()[argument])
            .moveInto(given.value)));
    given.shape = Shape(port.outerShapeOf(*given.value));
  }
  double elements = double(llvm::product_of(port.cell));
  for (auto [axis, extent, declared] : llvm::zip(
           llvm::seq<size_t>(port.shape.size()), given.shape, port.shape)) {
    auto asked = options.dimensions.find(nameOfAxis(function, argument, axis));
    if (asked != options.dimensions.end() && ShapedType::isDynamic(declared)) {
      if (given.value && extent != asked->second)
        return makeError("--dim says that {0} is {1}, and its file that it is "
                         "{2}",
                         asked->first, asked->second, extent);
      if (asked->second < 0)
        return makeError("--dim: {0} cannot be negative", asked->first);
      extent = asked->second;
    }
    elements *= ShapedType::isDynamic(extent) ? 1 : double(extent);
  }
  if (elements > maxElements)
    return makeError("input '{0}' would have more than {1} elements", name,
                     maxElements);
  if (auto range = function.getArgAttrOfType<DenseF64ArrayAttr>(
          argument, uop::inputRangeAttr);
      range && range.size() == 2)
    given.range = {range[0], range[1]};
  return given;
}

Error bench::checkOptionsFit(FunctionOpInterface function,
                             const TrialOptions &options) {
  for (auto [argument, type] : llvm::enumerate(function.getArgumentTypes()))
    if (std::optional<Port> port = expectedToOptional(Port::of(type)))
      RB_TRY(withContext(
          "@" + function.getName(),
          Given::of(function, argument, *port, options).takeError()));
  return Externals::create(function, options.sharedLibraries).takeError();
}
