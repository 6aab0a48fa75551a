#include "RewriteBench/Schedule/Grow.h"

#include "Wiring.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Fills a function with copies of the body that it had.
class BodyCopier {
public:
  explicit BodyCopier(FunctionOpInterface function)
      : function(function), original(function.clone()),
        returns(findReturns(*original)), wiring(planWiring(*original)),
        builder(function.getContext()) {}

  Error run(int64_t copies);
  CopyLayout layout() const { return wiring.layout; }

private:
  using Kind = Wiring::Feed::Kind;

  Error addArguments(int64_t copies);
  /// Appends a copy, and returns its results.
  SmallVector<Value> appendCopy(ValueRange arguments);
  /// Has each of `exits` branch to a new block, and returns its arguments.
  SmallVector<Value> join(ArrayRef<Operation *> exits);
  Error addReturn(SmallVector<Value> results, ValueRange loose);

  bool isLlvm() const { return isa<LLVM::LLVMFuncOp>(function); }
  /// An LLVM function has one result at most, so it stores the loose ones.
  bool storesResults() const {
    return isLlvm() && !wiring.looseResults.empty();
  }

  FunctionOpInterface function;
  OwningOpRef<FunctionOpInterface> original;
  SmallVector<Operation *> returns;
  Wiring wiring;
  OpBuilder builder;
};
} // namespace

Error BodyCopier::addArguments(int64_t copies) {
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> attributes;
  for (int64_t copy = 1; copy < copies; ++copy) {
    for (auto [index, feed] : llvm::enumerate(wiring.feeds)) {
      if (feed.kind != Kind::Fresh)
        continue;
      types.push_back(function.getArgument(index).getType());
      attributes.push_back(function.getArgAttrDict(index));
    }
  }
  if (storesResults()) {
    types.push_back(builder.getType<LLVM::LLVMPointerType>());
    attributes.emplace_back();
  }
  if (types.empty())
    return Error::success();
  unsigned count = function.getNumArguments();
  auto all = llvm::to_vector(function.getArgumentTypes());
  llvm::append_range(all, types);
  // `insertArguments` refuses an LLVM function that returns nothing.
  auto own = dyn_cast<LLVM::LLVMFunctionType>(function.getFunctionType());
  Type type = own ? LLVM::LLVMFunctionType::get(own.getReturnType(), all,
                                                own.isVarArg())
                  : function.cloneTypeWith(all, function.getResultTypes());
  if (!type)
    return makeError("'{0}' takes no more arguments", function->getName());
  function_interface_impl::insertFunctionArguments(
      function, SmallVector<unsigned>(types.size(), count), types, attributes,
      SmallVector<Location>(types.size(), function.getLoc()), count, type);
  return Error::success();
}

SmallVector<Value> BodyCopier::join(ArrayRef<Operation *> exits) {
  TypeRange types = exits.front()->getOperandTypes();
  Region &body = function.getFunctionBody();
  Block *next = builder.createBlock(
      &body, body.end(), types,
      SmallVector<Location>(types.size(), function.getLoc()));
  StringRef branch = isLlvm() ? "llvm.br" : "cf.br";
  builder.getContext()->getOrLoadDialect(branch.split('.').first);
  for (Operation *exit : exits) {
    OpBuilder(exit).create(exit->getLoc(), builder.getStringAttr(branch),
                           exit->getOperands(), {}, {}, next);
    exit->erase();
  }
  return SmallVector<Value>(next->getArguments());
}

SmallVector<Value> BodyCopier::appendCopy(ValueRange arguments) {
  Region &source = original->getFunctionBody();
  IRMapping copies;
  copies.map(source.getArguments(), arguments);
  source.cloneInto(&function.getFunctionBody(), copies);
  Block *entry = copies.lookup(&source.front()),
        *current = builder.getInsertionBlock();
  current->getOperations().splice(current->end(), entry->getOperations());
  entry->erase();

  auto exits = llvm::map_to_vector(
      returns, [&](Operation *exit) { return copies.lookup(exit); });
  if (exits.size() > 1)
    return join(exits);
  SmallVector<Value> results(exits.front()->getOperands());
  builder.setInsertionPointToEnd(exits.front()->getBlock());
  exits.front()->erase();
  return results;
}

Error BodyCopier::addReturn(SmallVector<Value> results, ValueRange loose) {
  if (storesResults()) {
    for (Value value : loose)
      LLVM::StoreOp::create(builder, value.getLoc(), value,
                            function.getArguments().back(), /*alignment=*/0,
                            /*isVolatile=*/true);
  } else if (!loose.empty()) {
    if (failed(function.insertResults(
            SmallVector<unsigned>(loose.size(), function.getNumResults()),
            loose, SmallVector<DictionaryAttr>(loose.size()))))
      return makeError("'{0}' takes no more results", function->getName());
    llvm::append_range(results, loose);
  }
  builder.clone(*returns.front())->setOperands(results);
  return Error::success();
}

Error BodyCopier::run(int64_t copies) {
  Region &body = function.getFunctionBody();
  SmallVector<Value> arguments(body.getArguments()), results, loose;
  body.dropAllReferences();
  body.getBlocks().erase(std::next(body.begin()), body.end());
  body.front().clear();
  unsigned nextFresh = function.getNumArguments();
  RB_TRY(addArguments(copies));

  builder.setInsertionPointToEnd(&body.front());
  results = appendCopy(arguments);
  for (int64_t copy = 1; copy < copies; ++copy) {
    SmallVector<Value> before = arguments;
    for (auto [argument, feed] : llvm::zip(arguments, wiring.feeds))
      argument = feed.kind == Kind::Fresh    ? body.getArgument(nextFresh++)
                 : feed.kind == Kind::Result ? results[feed.index]
                                             : before[feed.index];
    for (unsigned index : wiring.looseResults)
      loose.push_back(results[index]);
    results = appendCopy(arguments);
  }
  return addReturn(std::move(results), loose);
}

Expected<GrownFunction> bench::growFunction(FunctionOpInterface function,
                                            int64_t copies) {
  assert(copies > 0 && "a function keeps at least its own body");
  SmallVector<Operation *> returns = findReturns(function);
  if (returns.empty())
    return makeError("it never returns");
  if (!llvm::all_equal(llvm::map_range(returns, [](Operation *exit) {
        return TypeRange(exit->getOperands());
      })))
    return makeError("its returns differ in their types");
  auto ops = -int64_t(returns.size());
  function.getFunctionBody().walk([&](Operation *) { ++ops; });
  if (ops == 0)
    return makeError("it has no ops");
  BodyCopier copier(function);
  RB_TRY(copier.run(copies));
  return GrownFunction{copier.layout(), ops * copies};
}
