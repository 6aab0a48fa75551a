//===- ShapeOps.cpp -------------------------------------------------------===//
//
// Ops that make constants, or change a shape and keep every element.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

static Tensor integerConstant(const OnnxNode &node, ArrayRef<int64_t> numbers,
                              ArrayRef<int64_t> shape) {
  return node.layer.constant({{DType::I64, llvm::to_vector<4>(shape)},
                              reinterpret_cast<const char *>(numbers.data())});
}

/// Handles only scalars and lists. A `Constant` that holds a tensor has already
/// become an initializer.
static Expected<Tensor> importConstant(OnnxNode &node) {
  if (std::optional<int64_t> number = node.integer("value_int"))
    return integerConstant(node, *number, {});
  if (std::optional<Shape> numbers = node.integers("value_ints"))
    return integerConstant(node, *numbers, int64_t(numbers->size()));
  Tensor like = node.layer.iota({}).cast(DType::F32);
  if (std::optional<double> number = node.real("value_float"))
    return constantLike(like, *number, {});
  if (std::optional<SmallVector<double>> numbers = node.reals("value_floats"))
    return constantLike(like, *numbers, int64_t(numbers->size()));
  return makeError("only numbers are supported");
}

static Expected<Tensor> importConstantOfShape(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape shape, node.integers(0));
  RB_TRY(checkShape(shape));
  const onnx::TensorProto *given = node.tensor("value");
  RB_TRY_ASSIGN(HostTensor value, given
                                      ? node.values.tensorReader().read(*given)
                                      : HostTensor(TensorSpec()));
  RB_TRY(require(value.spec.elements() == 1, "its value must be one number"));
  // This is how a model is stripped of its weights.
  if (isFloat(value.spec.dtype) && llvm::product_of(shape) > 1 &&
      node.values.isStoredInFile(node.proto().input(0)))
    return node.values.createWeight(
        node.proto().output(0), {value.spec.dtype, llvm::to_vector<4>(shape)},
        node[0].getValue().getLoc());
  value.spec.shape.clear();
  return node.layer.constant(value.ref()).expand(shape);
}

static Tensor importShape(OnnxNode &node) {
  Shape shape = node[0].shape();
  auto position = [rank = node[0].rank()](int64_t given) {
    return std::clamp<int64_t>(given < 0 ? given + rank : given, 0, rank);
  };
  int64_t start = position(node.integer("start", 0));
  int64_t count =
      std::max<int64_t>(position(node.integer("end", INT64_MAX)) - start, 0);
  return integerConstant(node, ArrayRef(shape).slice(start, count), count);
}

static Expected<Tensor> importRange(OnnxNode &node) {
  node.ignore("stash_type");
  RB_TRY_ASSIGN(double span, node.scalar(1));
  RB_TRY_ASSIGN(double start, node.scalar(0));
  RB_TRY_ASSIGN(double step, node.scalar(2));
  span -= start;
  // An f64 cannot tell large integers apart.
  if (!node[0].holdsFloats() && std::abs(span) < 0x1p62) {
    RB_TRY_ASSIGN(Shape first, node.integers(0));
    RB_TRY_ASSIGN(Shape limit, node.integers(1));
    span = double(limit.front() - first.front());
  }
  double count = std::max(std::ceil(span / step), 0.0);
  RB_TRY(require(step != 0 && count <= double(maxOnnxElements),
                 "it never ends, or is past the limit of 2^40 elements"));
  return node.layer.iota(int64_t(count)).cast(dtypeOf(node[0])) *
             node[2].reshape({}) +
         node[0].reshape({});
}

/// The graph has made the outputs of the two branches its further inputs.
static Expected<Tensor> importIf(OnnxNode &node) {
  RB_TRY_ASSIGN(double condition, node.scalar(0));
  node.allInputs();
  size_t count = node.proto().output_size(),
         first = condition != 0 ? 1 : 1 + count;
  for (size_t index : llvm::seq(first, first + count)) {
    RB_TRY(require(node.has(index), "its branch lacks an output"));
    node.moreOutputs.push_back(node[index]);
  }
  node.moreOutputs.erase(node.moreOutputs.begin());
  return node[first];
}

static Expected<Tensor> importEyeLike(OnnxNode &node) {
  RB_TRY(require(node[0].rank() == 2, "its input must be a matrix"));
  std::optional<int64_t> code = node.integer("dtype");
  RB_TRY_ASSIGN(DType dtype,
                code ? decodeElementType(*code) : dtypeOf(node[0]));
  return (coordinates(node[0], 1) - coordinates(node[0], 0))
      .equals(integerConstant(node, node.integer("k", 0), {}))
      .cast(dtype);
}

static Expected<Tensor> importReshape(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(Shape shape, node.integers(1));
  std::string written =
      formatStr("[{0}]", llvm::make_range(shape.begin(), shape.end()));
  if (auto change = node.values.batchChange;
      change && x.rank() > 0 && !shape.empty())
    RB_TRY(require(x.dim(0) != change->second || shape.front() != change->first,
                   "its shape {0} has the batch size {1} baked in, so --batch "
                   "{2} cannot work",
                   written, change->first, change->second));
  if (!node.flag("allowzero"))
    for (auto [extent, original] : llvm::zip(shape, x.shape()))
      extent = extent == 0 ? original : extent;
  auto *inferred = llvm::find(shape, -1);
  if (inferred != shape.end())
    *inferred = 1;
  RB_TRY(checkShape(shape));
  if (int64_t known = llvm::product_of(shape);
      inferred != shape.end() && known > 0)
    *inferred = x.elements() / known;
  RB_TRY(require(llvm::product_of(shape) == x.elements(),
                 "its shape {0} cannot hold {1} elements", written,
                 x.elements()));
  return x.reshape(shape);
}

static Expected<Tensor> importFlatten(OnnxNode &node) {
  Shape shape = node[0].shape();
  int64_t rank = node[0].rank(), axis = node.integer("axis", 1);
  RB_TRY_ASSIGN(axis, axis == rank ? axis : normalizeAxis(axis, rank));
  return node[0].reshape({llvm::product_of(ArrayRef(shape).take_front(axis)),
                          llvm::product_of(ArrayRef(shape).drop_front(axis))});
}

static Expected<Tensor> importSqueeze(OnnxNode &node) {
  RB_TRY_ASSIGN(std::optional<Shape> given, node.list("axes", 1, /*since=*/13));
  RB_TRY_ASSIGN(Shape axes,
                normalizeAxes(given.value_or(Shape()), node[0].rank()));
  Shape shape;
  for (auto [axis, extent] : llvm::enumerate(node[0].shape())) {
    bool isDropped =
        axes.empty() ? extent == 1 : llvm::is_contained(axes, int64_t(axis));
    RB_TRY(require(!isDropped || extent == 1, "axis {0} has extent {1}, not 1",
                   axis, extent));
    if (!isDropped)
      shape.push_back(extent);
  }
  return node[0].reshape(shape);
}

static Expected<Tensor> importUnsqueeze(OnnxNode &node) {
  RB_TRY_ASSIGN(std::optional<Shape> given, node.list("axes", 1, /*since=*/13));
  RB_TRY(require(given && int64_t(given->size()) <= maxOnnxRank,
                 "it needs up to {0} axes", maxOnnxRank));
  RB_TRY_ASSIGN(Shape axes,
                normalizeAxes(*given, node[0].rank() + int64_t(given->size())));
  llvm::sort(axes);
  Shape shape = node[0].shape();
  for (int64_t axis : axes)
    shape.insert(shape.begin() + axis, 1);
  return node[0].reshape(shape);
}

static Expected<Tensor> importTranspose(OnnxNode &node) {
  int64_t rank = node[0].rank();
  Shape reversed(llvm::reverse(llvm::seq(rank)));
  RB_TRY_ASSIGN(Shape order,
                normalizeAxes(node.integers("perm").value_or(reversed), rank));
  return node[0].permute(order);
}

static Expected<Tensor> importExpand(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape shape, node.integers(1));
  RB_TRY(checkShape(shape));
  Tensor target = node.layer.iota(shape);
  Shape common = Tensor::broadcastShape({node[0], target});
  // This has the verifier check the given shape too.
  target.expand(common);
  return node[0].expand(common);
}

static Expected<Tensor> importTile(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape repeats, node.integers(1));
  RB_TRY(require(int64_t(repeats.size()) == node[0].rank(),
                 "it needs one count for each axis"));
  RB_TRY(checkShape(repeats));
  Shape split, repeated, shape;
  for (auto [count, extent] : llvm::zip_equal(repeats, node[0].shape())) {
    split.append({1, extent});
    repeated.append({count, extent});
    RB_TRY(checkShape({count, extent}));
    shape.push_back(count * extent);
  }
  RB_TRY(checkShape(shape));
  return node[0].reshape(split).expand(repeated).reshape(shape);
}

static Expected<int64_t> readBlockSize(OnnxNode &node) {
  int64_t block = node.integer("blocksize", 0);
  RB_TRY(require(node[0].rank() == 4 && block > 0 && block <= 1 << 10,
                 "it needs four axes, and a blocksize from 1 to 1024"));
  return block;
}

static Expected<Tensor> importDepthToSpace(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t b, readBlockSize(node));
  RB_TRY_ASSIGN(StringRef mode, node.choice("mode", {"DCR", "CRD"}));
  Tensor x = node[0];
  int64_t n = x.dim(0), c = x.dim(1) / (b * b), h = x.dim(2), w = x.dim(3);
  x = mode == "DCR" ? x.reshape({n, b, b, c, h, w}).permute({0, 3, 4, 1, 5, 2})
                    : x.reshape({n, c, b, b, h, w}).permute({0, 1, 4, 2, 5, 3});
  return x.reshape({n, c, h * b, w * b});
}

static Expected<Tensor> importSpaceToDepth(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t b, readBlockSize(node));
  Tensor x = node[0];
  int64_t n = x.dim(0), c = x.dim(1), h = x.dim(2) / b, w = x.dim(3) / b;
  RB_TRY_ASSIGN(StringRef mode, node.choice("mode", {"DCR", "CRD"}));
  return x.reshape({n, c, h, b, w, b})
      .permute(mode == "DCR" ? Shape{0, 3, 5, 1, 2, 4}
                             : Shape{0, 1, 3, 5, 2, 4})
      .reshape({n, c * b * b, h, w});
}

void bench::addShapeOps(OpTable &ops) {
  ops.beginFamily("shape");
  ops.addExact("Constant", 0, importConstant, "numbers only");
  ops.addExact("ConstantOfShape", 1, importConstantOfShape);
  ops.add("Range", 3, importRange);
  ops.addExact("EyeLike", 1, importEyeLike);
  ops.addExact("Shape", 1, importShape);
  ops.addExact("Size", 1, [](OnnxNode &n) {
    return integerConstant(n, n[0].elements(), {});
  });
  ops.addExact("Identity", 1, [](OnnxNode &n) { return n[0]; }, "tensors only");
  ops.addExact("If", 1, importIf, "the condition must be known at import");
  ops.addExact("Reshape", 2, importReshape);
  ops.addExact("Flatten", 1, importFlatten);
  ops.addExact("Squeeze", 1, importSqueeze);
  ops.addExact("Unsqueeze", 1, importUnsqueeze);
  ops.addExact("Transpose", 1, importTranspose);
  ops.addExact("Expand", 2, importExpand);
  ops.addExact("Tile", 2, importTile);
  ops.addExact("DepthToSpace", 1, importDepthToSpace);
  ops.addExact("SpaceToDepth", 1, importSpaceToDepth);
}
