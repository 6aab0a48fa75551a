#include "RuleCases.h"

#include "PatternInstance.h"
#include "Reader.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Frontend/RandomFunction.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct RuleCasesRequest {
  RuleInfo rule;
  FuzzDialect dialect = FuzzDialect::UOp;
  uint64_t seed = 0;

  static void fields(auto &self, auto field) {
    field("rule", self.rule);
    field("dialect", self.dialect);
    field("seed", self.seed);
  }
};
} // namespace mlir::bench

using Instances = std::vector<OwningOpRef<func::FuncOp>>;

static bool matchesSomeOp(const RewritePattern &pattern,
                          func::FuncOp function) {
  OwningOpRef<func::FuncOp> copy = function.clone();
  PatternRewriter rewriter(function.getContext());
  for (Operation &op : copy->front().without_terminator()) {
    rewriter.setInsertionPoint(&op);
    if (succeeded(pattern.matchAndRewrite(&op, rewriter)))
      return true;
  }
  return false;
}

/// Rules see a uop kernel's scalars, and a model has tensors. An index has no
/// tensor, and becomes an i64.
static void liftToTensors(func::FuncOp function) {
  auto lift = [](Value value) {
    Type type = value.getType();
    if (type.isIndex())
      type = IntegerType::get(type.getContext(), 64);
    if (!isa<ShapedType>(type))
      value.setType(RankedTensorType::get(128, type));
  };
  Block &body = function.front();
  llvm::for_each(body.getArguments(), lift);
  for (Operation &op : body) {
    llvm::for_each(op.getResults(), lift);
    auto constant = dyn_cast<uop::ConstOp>(op);
    if (!constant || isa<ElementsAttr>(constant.getValue()))
      continue;
    auto type = cast<ShapedType>(constant.getType());
    Attribute scalar = constant.getValue();
    if (auto integer = dyn_cast<IntegerAttr>(scalar))
      scalar = IntegerAttr::get(type.getElementType(), integer.getValue());
    constant.setValueAttr(DenseElementsAttr::get(type, scalar));
  }
  function.setType(FunctionType::get(function.getContext(),
                                     body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
}

/// Whether the fuzzer of `dialect` can check `function`, which it may change.
static bool adaptTo(FuzzDialect dialect, func::FuncOp function) {
  if (dialect == FuzzDialect::Upstream)
    return llvm::none_of(function.front(), [](Operation &op) {
      return isa_and_present<uop::UOpDialect>(op.getDialect());
    });
  liftToTensors(function);
  OwningOpRef<ModuleOp> model = ModuleOp::create(function.getLoc());
  model->push_back(function.clone());
  return expectedToOptional(scheduleModel(*model, Precision::F32)).has_value();
}

/// The graphs side by side, as one function.
static func::FuncOp mergeGraphs(const Instances &graphs, Location loc) {
  OpBuilder builder(loc.getContext());
  auto model =
      func::FuncOp::create(loc, "main", builder.getFunctionType({}, {}));
  Block *body = model.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  SmallVector<Value> outputs;
  for (const OwningOpRef<func::FuncOp> &graph : graphs) {
    Block &own = graph.get().front();
    IRMapping mapping;
    for (BlockArgument input : own.getArguments())
      mapping.map(input, body->addArgument(input.getType(), input.getLoc()));
    for (Operation &op : own.without_terminator())
      builder.clone(op, mapping);
    for (Value output : own.getTerminator()->getOperands())
      outputs.push_back(mapping.lookup(output));
  }
  func::ReturnOp::create(builder, loc, outputs);
  model.setType(builder.getFunctionType(body->getArgumentTypes(),
                                        ValueRange(outputs).getTypes()));
  return model;
}

template <typename ConstantOp>
static Value createConstantOp(OpBuilder &builder, Location loc,
                              TypedAttr value) {
  return ConstantOp::create(builder, loc, value);
}

namespace {
/// Builds cases for the fuzzer of one dialect.
class CaseBuilder {
public:
  CaseBuilder(const DialectRegistry &dialects, FuzzDialect dialect)
      : context(createContext(dialects)), dialect(dialect) {}

  Expected<RuleCases> build(const RuleInfo &info, uint64_t seed);

private:
  Error takeStock();
  Instances instantiate(const uop::Rule &rule, uint64_t seed);

  std::unique_ptr<MLIRContext> context;
  FuzzDialect dialect;
  OwningOpRef<ModuleOp> samples;
  InstanceStock stock;
  /// By file.
  llvm::StringMap<uop::RuleSet> rules;
};
} // namespace

Error CaseBuilder::takeStock() {
  constexpr uint64_t sampleCount = 300;
  Builder types(context.get());
  // The commonest types come twice.
  stock.scalars = {types.getI32Type(), types.getF32Type()};
  if (dialect == FuzzDialect::UOp) {
    samples = buildRandomGraph(*context, 0, sampleCount);
    stock.createConstant = createConstantOp<uop::ConstOp>;
    for (size_t dtype : llvm::seq(enumNames(DType()).size()))
      stock.scalars.push_back(typeOf(context.get(), DType(dtype)));
  } else {
    RB_TRY_ASSIGN(samples,
                  parseModule(*context, writeRandomFunctions(0, sampleCount),
                              "<samples>"));
    stock.createConstant = createConstantOp<arith::ConstantOp>;
    for (unsigned width : {1, 8, 16, 32, 64})
      stock.scalars.push_back(types.getIntegerType(width));
    stock.scalars.append({types.getIndexType(), types.getF16Type(),
                          types.getF32Type(), types.getF64Type()});
  }
  samples->walk([&](Operation *op) {
    if (!isa<ModuleOp, func::FuncOp>(op) &&
        !op->hasTrait<OpTrait::IsTerminator>())
      for (StringRef name : {op->getName().getStringRef(), StringRef()})
        stock.samples[name].push_back(op);
  });
  return Error::success();
}

Instances CaseBuilder::instantiate(const uop::Rule &rule, uint64_t seed) {
  constexpr size_t wanted = 40, attempts = 5000;
  std::unique_ptr<RewritePattern> pattern = rule.createPattern(context.get());
  Dice dice(seed);
  Instances instances;
  llvm::StringSet<> seen;
  for (size_t attempt = 0; attempt < attempts && instances.size() < wanted;
       ++attempt) {
    Location loc = NameLoc::get(StringAttr::get(
        context.get(),
        formatStr("case {0} of {1}", instances.size() + 1, rule.name)));
    OwningOpRef<func::FuncOp> function =
        instantiatePattern(rule.source, stock, dice, loc);
    if (!function || !seen.insert(printIR(*function)).second ||
        !matchesSomeOp(*pattern, *function) || !adaptTo(dialect, *function))
      continue;
    function->walk([&](Operation *op) { op->setLoc(loc); });
    function->setName(formatStr("case_{0}", instances.size() + 1));
    instances.push_back(std::move(function));
  }
  return instances;
}

Expected<RuleCases> CaseBuilder::build(const RuleInfo &info, uint64_t seed) {
  if (!samples)
    RB_TRY(takeStock());
  auto [entry, isNew] = rules.try_emplace(info.family);
  if (isNew)
    RB_TRY(uop::addRuleFile(entry->second, *context, info.family));
  ArrayRef<uop::Rule> known = entry->second.all();
  const auto *rule = llvm::find_if(
      known, [&](const uop::Rule &own) { return own.name == info.name; });
  if (rule == known.end())
    return makeError("'{0}' no longer has it", info.family);

  Instances instances = instantiate(*rule, seed);
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&*context));
  if (dialect == FuzzDialect::UOp)
    module->push_back(mergeGraphs(instances, module->getLoc()));
  else
    for (OwningOpRef<func::FuncOp> &function : instances)
      module->push_back(function.release());
  return RuleCases{printGraph(*module), int64_t(instances.size())};
}

void bench::serveRuleCases(WorkerServer &server,
                           std::shared_ptr<const DialectRegistry> dialects) {
  auto builders = std::make_shared<std::map<FuzzDialect, CaseBuilder>>();
  server.on<RuleCasesRequest>(
      "rule cases", [builders, dialects = std::move(dialects)](
                        const RuleCasesRequest &request) {
        return builders
            ->try_emplace(request.dialect, *dialects, request.dialect)
            .first->second.build(request.rule, request.seed);
      });
}

Expected<RuleCases> bench::buildRuleCases(LoweringWorker &worker,
                                          const RuleInfo &rule,
                                          FuzzDialect dialect,
                                          const LoadOptions &options) {
  Expected<RuleCases> cases = askWorker<RuleCases>(
      worker, "rule cases", RuleCasesRequest{rule, dialect, options.seed},
      Seconds(options.setup.kernelTimeoutSeconds));
  if (!cases)
    return underKernelTimeout(
        whileDoing("building a rule's cases", cases.takeError()));
  return cases;
}
