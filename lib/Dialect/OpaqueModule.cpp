#include "RewriteBench/Dialect/OpaqueModule.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "TextLimits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::bench;

/// On a `func.func` that stands for another op: its name and its properties.
static constexpr StringLiteral ownNameKey = "rewrite_bench.name",
                               ownPropertiesKey = "rewrite_bench.properties";
static constexpr StringLiteral functionTypeKey = "function_type";
/// What every function that has a `FunctionType` shares with `func.func`.
static constexpr std::array<StringLiteral, 5> sharedKeys{
    "sym_name", "sym_visibility", functionTypeKey, "arg_attrs", "res_attrs"};

std::unique_ptr<MLIRContext> bench::createOpaqueContext() {
  auto context =
      std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  context->loadDialect<func::FuncDialect>();
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  return context;
}

static Expected<OwningOpRef<ModuleOp>> parseUnverified(MLIRContext &context,
                                                       StringRef text) {
  constexpr StringLiteral name = "<generic form>";
  RB_TRY(checkTextLimits(text, name));
  DiagnosticCollector diagnostics(&context);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(
      text.str(), ParserConfig(&context, /*verifyAfterParse=*/false), name);
  if (!module)
    return diagnostics.takeError();
  return module;
}

static DictionaryAttr propertiesOf(Operation *op) {
  auto properties =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties ? properties : DictionaryAttr::get(op->getContext());
}

static bool hasFunctionType(TypeAttr type) {
  return type && isa<FunctionType>(type.getValue());
}

static void disguiseAsFunc(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  auto type = op->getAttrOfType<TypeAttr>(functionTypeKey);
  if (op->isRegistered() || !name || !type || op->getNumRegions() != 1 ||
      op->getNumOperands() + op->getNumResults() > 0)
    return;
  OpBuilder builder(op);
  Region &body = op->getRegion(0);
  auto function = func::FuncOp::create(
      builder, op->getLoc(), name,
      builder.getFunctionType(body.getArgumentTypes(), {}));
  function.getBody().takeBody(body);
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (hasFunctionType(type) || attribute.getName() != functionTypeKey)
      function->setAttr(attribute.getName(), attribute.getValue());
  NamedAttrList properties = propertiesOf(op);
  if (hasFunctionType(type)) {
    for (StringRef key : sharedKeys)
      if (Attribute value = properties.erase(key))
        function->setAttr(key, value);
  } else {
    properties.set(functionTypeKey, type);
  }
  function->setAttr(ownNameKey, op->getName().getIdentifier());
  function->setAttr(ownPropertiesKey,
                    properties.getDictionary(op->getContext()));
  op->erase();
}

static void removeDisguise(func::FuncOp function) {
  auto name = cast_if_present<StringAttr>(function->removeAttr(ownNameKey));
  if (!name)
    return;
  NamedAttrList properties =
      cast<DictionaryAttr>(function->removeAttr(ownPropertiesKey));
  if (!properties.get(functionTypeKey))
    properties.append(propertiesOf(function));
  OperationState state(function.getLoc(), name);
  state.addAttributes(function->getDiscardableAttrDictionary().getValue());
  state.propertiesAttr = properties.getDictionary(function.getContext());
  state.addRegion()->takeBody(function.getBody());
  OpBuilder(function).create(state);
  function.erase();
}

Expected<OwningOpRef<ModuleOp>> bench::parseOpaque(MLIRContext &context,
                                                   StringRef text) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module, parseUnverified(context, text));
  module->walk(disguiseAsFunc);
  return module;
}

std::string bench::printOpaque(OwningOpRef<ModuleOp> module,
                               bool hasLocations) {
  module->walk(removeDisguise);
  return printWithResources(
      *module,
      OpPrintingFlags().printGenericOpForm().enableDebugInfo(hasLocations));
}

Expected<int64_t> bench::countOpaqueOps(StringRef text) {
  std::unique_ptr<MLIRContext> context = createOpaqueContext();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module, parseUnverified(*context, text));
  int64_t ops = 0;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isTransformScript(op))
      return WalkResult::skip();
    if (!op->getParentOp() || isa<ModuleOp>(op->getParentOp()))
      return WalkResult::advance();
    bool isTerminator = op == &op->getBlock()->back() &&
                        op->mightHaveTrait<OpTrait::IsTerminator>() &&
                        op->getNumResults() + op->getNumRegions() == 0;
    ops += !isTerminator;
    return WalkResult::advance();
  });
  return ops;
}

Error bench::checkKeepsProperties(StringRef text, ModuleOp parsed) {
  // Leave func unloaded, so that its ops also keep their properties as written.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> written, parseUnverified(context, text));
  auto listOps = [](ModuleOp module) {
    std::vector<Operation *> ops;
    module.walk([&](Operation *op) { ops.push_back(op); });
    return ops;
  };
  for (auto [theirs, ours] : llvm::zip(listOps(*written), listOps(parsed)))
    for (NamedAttribute property : propertiesOf(theirs))
      if (StringRef name = property.getName();
          !ours->getInherentAttr(name) && !propertiesOf(ours).contains(name))
        return makeError("'{0}' has the property '{1}', which MLIR {2} lacks",
                         ours->getName(), name, LLVM_VERSION_MAJOR);
  return Error::success();
}
