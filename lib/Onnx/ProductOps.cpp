//===- ProductOps.cpp -----------------------------------------------------===//
//
// Matrix products, and Einstein's notation.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

/// Broadcasting would hide a mismatch where either extent is 1.
static Expected<Tensor> multiply(const Tensor &a, const Tensor &b) {
  RB_TRY(require(a.rank() > 0 && b.rank() > 0, "it cannot multiply scalars"));
  int64_t columns = a.shape().back(),
          rows = b.dim(std::max<int64_t>(b.rank() - 2, 0));
  RB_TRY(require(columns == rows, "it cannot multiply {0} columns by {1} rows",
                 columns, rows));
  return matmul(a, b);
}

static Expected<Tensor> importGemm(OnnxNode &node) {
  RB_TRY(
      require((node[0].rank() == 2 || node.opset >= 29) && node[1].rank() == 2,
              "it needs two matrices"));
  node.ignore("broadcast");
  auto operand = [&](size_t index, StringRef transposes) {
    Tensor x = node[index];
    return node.flag(transposes) && x.rank() > 1
               ? moveAxis(x, x.rank() - 1, x.rank() - 2)
               : x;
  };
  auto scaled = [](const Tensor &x, double factor) {
    return factor == 1 ? x : x * factor;
  };
  double alpha = node.real("alpha", 1), beta = node.real("beta", 1);
  RB_TRY(require(node[0].holdsFloats() ||
                     (alpha == std::trunc(alpha) && beta == std::trunc(beta)),
                 "integers need a whole alpha and beta"));
  RB_TRY_ASSIGN(Tensor product,
                multiply(operand(0, "transA"), operand(1, "transB")));
  product = scaled(product, alpha);
  if (!node.has(2))
    return product;
  // At a beta of 0, not even a NaN in the addend counts.
  Tensor addend = node[2].expand(product.shape());
  return beta == 0 ? product : product + scaled(addend, beta);
}

static Expected<Tensor> importGroupedMatMul(OnnxNode &node) {
  Tensor x = node[0], weights = node[1], groups = node[2];
  int64_t inner = node.flag("transB") ? 2 : 1;
  RB_TRY(require(x.rank() == 2 && weights.rank() == 3 && groups.rank() == 2 &&
                     !groups.holdsFloats() && groups.dim(0) == x.dim(0) &&
                     weights.dim(inner) == x.dim(1),
                 "its weights or indices do not suit its input"));
  node.values.limit(groups, {0, double(weights.dim(0))});
  Tensor chosen = take(weights, 0, groups);
  Tensor y = (chosen *
              x.reshape(replaceAxis({x.dim(0), 1, 1, 1}, inner + 1, x.dim(1))))
                 .sum(inner + 1);
  return node.has(3)
             ? y + take(node[3].reshape({weights.dim(0), y.dim(2)}), 0, groups)
             : y;
}

namespace {
/// A tensor with a label for each axis. The axes of an ellipsis are labelled
/// with their distance from its end, which no letter's code is.
struct Labelled {
  Tensor tensor;
  std::string labels;
};
} // namespace

static Expected<std::string> expandEllipsis(StringRef written, int64_t axes) {
  auto [head, tail] = written.split("...");
  RB_TRY(require(llvm::all_of(head, llvm::isAlpha) &&
                     llvm::all_of(tail, llvm::isAlpha),
                 "'{0}' is not a list of letters", written));
  std::string labels = head.str();
  for (; written.contains("...") && axes > 0; --axes)
    labels += char(axes);
  return labels + tail.str();
}

/// Keeps the diagonal of each two axes that share a label.
static Expected<Labelled> takeDiagonals(Labelled term) {
  auto &[x, labels] = term;
  for (size_t first = 0; first < labels.size();) {
    size_t second = labels.find(labels[first], first + 1);
    if (second == std::string::npos) {
      ++first;
      continue;
    }
    auto axis = int64_t(first);
    int64_t n = x.dim(first);
    RB_TRY(require(n == x.dim(second),
                   "the axes labelled '{0}' differ in extent", labels[first]));
    x = moveAxis(x, int64_t(second), axis + 1);
    x = slice(
        x.reshape(replaceAxis(replaceAxis(x.shape(), axis, {}), axis, n * n)),
        axis, 0, n, n + 1);
    labels.erase(second, 1);
  }
  return term;
}

/// `term` with an axis for each of `labels`, of extent 1 where it has none.
static Tensor align(const Labelled &term, StringRef labels) {
  Shape order, shape;
  for (char label : labels) {
    size_t axis = term.labels.find(label);
    shape.push_back(axis == std::string::npos ? 1 : term.tensor.dim(axis));
    if (axis != std::string::npos)
      order.push_back(int64_t(axis));
  }
  return (llvm::is_sorted(order) ? term.tensor : term.tensor.permute(order))
      .reshape(shape);
}

/// The product of one or two terms, summed over the labels that are not
/// `needed`.
static Labelled contract(ArrayRef<Labelled> terms, StringRef needed) {
  std::string present = terms.front().labels + terms.back().labels, labels;
  auto appendNew = [&](StringRef candidates) {
    for (char label : candidates)
      if (StringRef(present).contains(label) &&
          !StringRef(labels).contains(label))
        labels += label;
  };
  appendNew(needed);
  size_t kept = labels.size();
  appendNew(present);
  Tensor product = align(terms.front(), labels);
  if (terms.size() > 1)
    product = product * align(terms.back(), labels);
  if (kept < labels.size())
    product = product.sum(axisRange(int64_t(kept), product.rank()));
  return {product, labels.substr(0, kept)};
}

/// The ellipsis, then the letters that appear once, in alphabetical order.
static std::string implicitOutput(StringRef inputs) {
  std::string letters;
  llvm::copy_if(inputs, std::back_inserter(letters), [&](char c) {
    return llvm::isAlpha(c) && inputs.count(c) == 1;
  });
  llvm::sort(letters);
  return "..." + letters;
}

static Expected<Tensor> importEinsum(OnnxNode &node) {
  std::string equation = node.text("equation", "").str(), all;
  llvm::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> written;
  left.split(written, ',');
  SmallVector<Tensor> inputs = node.allInputs();
  RB_TRY(require(written.size() == inputs.size(), "'{0}' needs {1} inputs",
                 equation, written.size()));

  SmallVector<Labelled> terms;
  int64_t widest = 0;
  for (auto [text, input] : llvm::zip_equal(written, inputs)) {
    int64_t unnamed = input.rank() - llvm::count_if(text, llvm::isAlpha);
    widest = std::max(widest, unnamed);
    RB_TRY_ASSIGN(std::string labels, expandEllipsis(text, unnamed));
    RB_TRY(require(int64_t(labels.size()) == input.rank(),
                   "'{0}' does not label {1} axes", text, input.rank()));
    RB_TRY_ASSIGN(Labelled term, takeDiagonals({input, labels}));
    terms.push_back(term);
    all += labels;
  }
  RB_TRY_ASSIGN(std::string output,
                expandEllipsis(StringRef(equation).contains("->")
                                   ? right.str()
                                   : implicitOutput(left),
                               widest));
  for (char label : output)
    RB_TRY(require(
        StringRef(all).contains(label) && StringRef(output).count(label) == 1,
        "the output of '{0}' repeats a label, or has a new one", equation));

  Labelled result = terms.front();
  for (size_t next = 1; next < terms.size(); ++next) {
    std::string needed = output;
    for (const Labelled &later : llvm::drop_begin(terms, next + 1))
      needed += later.labels;
    result = contract({result, terms[next]}, needed);
  }
  return contract(result, output).tensor;
}

void bench::addProductOps(OpTable &ops) {
  ops.beginFamily("product");
  ops.add("MatMul", 2, [](OnnxNode &n) { return multiply(n[0], n[1]); });
  ops.add("Gemm", 2, importGemm);
  ops.add("GroupedMatMul", 3, importGroupedMatMul);
  ops.add("Einsum", 1, importEinsum, "contracts from left to right");
}
