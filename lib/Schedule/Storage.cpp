#include "Storage.h"

#include "Fusion.h"
#include "RewriteBench/Dialect/Text.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static constexpr std::array<int64_t, 4> toChannelsLast{0, 2, 3, 1},
    toChannelsFirst{0, 3, 1, 2};

bool StoragePlan::isStored(Value value) const {
  Operation *op = value.getDefiningOp();
  return isa_and_present<ParamOp>(op) || roots.contains(op);
}

void StoragePlan::choose(Value value, bool isImage) {
  if (!isStored(value) || fixed.contains(value))
    return;
  if (precision != Precision::TF32 && getElementTypeOrSelf(value).isF32())
    narrow.insert(value);
  if (isImage && shapeOf(value).size() == toChannelsLast.size())
    channelsLast.insert(value);
}

void StoragePlan::addProduct(ReduceOp sum, Operation *root) {
  auto product = sum.getInput().getDefiningOp<MulOp>();
  if (!product || sum.getKind() != ReduceKind::Sum ||
      !sum.getType().getElementType().isF32() ||
      llvm::none_of(product->getOperands(), [](Value operand) {
        return operand.getDefiningOp<ExpandOp>();
      }))
    return;
  bool isConvolution =
      sum.getAxes().size() == 3 && sum.getType().getRank() == 4;
  for (OpOperand &operand : product->getOpOperands()) {
    Value source = operand.get();
    while (!isStored(source) && source.getDefiningOp<MovementOp>())
      source = source.getDefiningOp()->getOperand(0);
    sources[&operand] = source;
    choose(source, isConvolution);
  }
  if (isConvolution)
    choose(root->getResult(0), /*isImage=*/true);
}

bool StoragePlan::feedsOnlyProducts(Value value) const {
  for (SmallVector<Value> views{value}; !views.empty();) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (isa<MovementOp>(user) && !roots.contains(user))
        views.push_back(user->getResult(0));
      else if (!sources.contains(&use))
        return false;
    }
  }
  return true;
}

StoragePlan::StoragePlan(Block &body, const DenseSet<Operation *> &roots,
                         Precision precision)
    : roots(roots), precision(precision) {
  if (precision == Precision::F32)
    return;
  for (Value output : body.getTerminator()->getOperands())
    fixed.insert(skipReshapes(output));
  for (GatherOp gather : body.getOps<GatherOp>())
    fixed.insert(skipReshapes(gather.getSource()));
  SmallVector<Value> reshaped;
  for (ReduceOp reduce : body.getOps<ReduceOp>()) {
    Operation *root = reduce;
    while (!roots.contains(root) && !root->use_empty())
      root = *root->user_begin();
    if (!roots.contains(root))
      continue;
    addProduct(reduce, root);
    if (shapeOf(root->getResult(0)) != shapeOf(reduce))
      reshaped.push_back(root->getResult(0));
  }
  // These are stored in their reduction's shape, which has no channel axis.
  for (Value value : reshaped)
    channelsLast.erase(value);
  if (precision == Precision::TF32)
    for (Value source : DenseSet<Value>(llvm::from_range, sources.values()))
      if (isStored(source) && !fixed.contains(source) &&
          feedsOnlyProducts(source))
        rounded.insert(source);
}

std::vector<OpOperand *> StoragePlan::roundedOperands() const {
  std::vector<OpOperand *> operands;
  for (auto [operand, source] : sources)
    if (!narrow.contains(source))
      operands.push_back(operand);
  for (Value value : narrow)
    llvm::append_range(operands, llvm::make_pointer_range(value.getUses()));
  return operands;
}

ArrayRef<int64_t> StoragePlan::orderOf(Value value) const {
  return channelsLast.contains(value) ? ArrayRef(toChannelsLast)
                                      : ArrayRef<int64_t>();
}

Type StoragePlan::narrowType(MLIRContext *context) const {
  return typeOf(context,
                precision == Precision::F16 ? DType::F16 : DType::BF16);
}

TensorSpec StoragePlan::specOf(Value value) const {
  TensorSpec spec = bench::specOf(value.getType());
  for (auto [extent, axis] : llvm::zip(spec.shape, orderOf(value)))
    extent = shapeOf(value)[axis];
  if (narrow.contains(value))
    spec.dtype = dtypeOf(narrowType(value.getContext()));
  return spec;
}

static Value convert(OpBuilder &builder, Value value, Type element) {
  return CastOp::create(builder, value.getLoc(),
                        RankedTensorType::get(shapeOf(value), element), value);
}

static Value permute(OpBuilder &builder, Value value, ArrayRef<int64_t> order) {
  auto shape = llvm::map_to_vector(
      order, [&](int64_t axis) { return shapeOf(value)[axis]; });
  return PermuteOp::create(
      builder, value.getLoc(),
      RankedTensorType::get(shape, getElementTypeOrSelf(value)), value, order);
}

Value StoragePlan::unpack(OpBuilder &builder, Value value, Value stored) const {
  if (channelsLast.contains(value))
    stored = permute(builder, stored, toChannelsFirst);
  return narrow.contains(value) ? convert(builder, stored, builder.getF32Type())
                                : stored;
}

Value StoragePlan::pack(OpBuilder &builder, Value value, Value computed) const {
  if (holdsTf32(value))
    computed = Tf32Op::create(builder, computed.getLoc(), computed);
  if (narrow.contains(value))
    computed = convert(builder, computed, narrowType(builder.getContext()));
  return channelsLast.contains(value)
             ? permute(builder, computed, toChannelsLast)
             : computed;
}

void StoragePlan::roundOperands(OpBuilder &builder, Operation *original,
                                Operation *copy) const {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(copy);
  for (auto [operand, own] :
       llvm::zip_equal(original->getOpOperands(), copy->getOpOperands())) {
    Value source = sources.lookup(&operand);
    if (!source || narrow.contains(source))
      continue;
    own.set(precision == Precision::TF32
                ? Tf32Op::create(builder, copy->getLoc(), own.get())
                : convert(builder,
                          convert(builder, own.get(),
                                  narrowType(builder.getContext())),
                          builder.getF32Type()));
  }
}
