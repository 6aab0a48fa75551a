#include "Ptx.h"

#include "RewriteBench/Support/Error.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// "{$first, ...}".
static std::string registers(size_t first, size_t count) {
  return "{" +
         llvm::join(llvm::map_range(
                        llvm::seq(first, first + count),
                        [](size_t index) { return formatStr("${0}", index); }),
                    ", ") +
         "}";
}

static std::string constraintOf(Type type) {
  if (type.isF32())
    return "f";
  return type.isInteger(32) ? "r" : "l";
}

/// The results come first in `text`, and the last operands start as they.
/// Without `touchesMemory`, LLVM may move or drop it.
static SmallVector<Value> emit(KernelBuilder &b, const std::string &text,
                               ValueRange operands, ArrayRef<Type> results = {},
                               size_t tied = 0, bool touchesMemory = true,
                               StringRef operandConstraint = "") {
  std::vector<std::string> constraints;
  for (Type type : results)
    constraints.push_back("=" + constraintOf(type));
  for (Type type : operands.drop_back(tied).getTypes())
    constraints.push_back(operandConstraint.empty() ? constraintOf(type)
                                                    : operandConstraint.str());
  for (size_t index = 0; index < tied; ++index)
    constraints.push_back(std::to_string(index));
  if (touchesMemory)
    constraints.emplace_back("~{memory}");
  SmallVector<Type, 1> packed(results.take_front(1));
  if (results.size() > 1)
    packed[0] = LLVM::LLVMStructType::getLiteral(b.getContext(), results);
  auto op = LLVM::InlineAsmOp::create(
      b, packed, operands, text, llvm::join(constraints, ","),
      /*has_side_effects=*/touchesMemory || tied > 0, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
      ArrayAttr());
  if (results.size() <= 1)
    return op->getResults();
  return llvm::map_to_vector(
      llvm::seq<int64_t>(results.size()), [&](int64_t index) -> Value {
        return LLVM::ExtractValueOp::create(b, op.getRes(), index);
      });
}

void ptx::storeShared(KernelBuilder &b, Value address, ValueRange words) {
  SmallVector<Value> operands{address};
  llvm::append_range(operands, words);
  emit(b,
       words.size() == 1 ? "st.shared.b32 [$0], $1;"
                         : "st.shared.v4.b32 [$0], {$1, $2, $3, $4};",
       operands);
}

void ptx::copyAsync(KernelBuilder &b, Value address, Value source,
                    Value bytes) {
  emit(b,
       "{ .reg .u64 source; cvta.to.global.u64 source, $1; "
       "cp.async.cg.shared.global [$0], [source], 16, $2; }",
       {address, source, bytes});
}

void ptx::commitCopies(KernelBuilder &b) {
  emit(b, "cp.async.commit_group;", {});
}

void ptx::waitForCopies(KernelBuilder &b, int64_t pending) {
  emit(b, "cp.async.wait_group $0;", b.constant(b.getI32Type(), pending), {},
       /*tied=*/0, /*touchesMemory=*/true, "n");
}

void ptx::fenceProxy(KernelBuilder &b) {
  emit(b, "fence.proxy.async.shared::cta;", {});
}

Value ptx::roundToTf32(KernelBuilder &b, Value word) {
  return emit(b, "cvt.rna.tf32.f32 $0, $1;",
              Value(arith::BitcastOp::create(b, b.getF32Type(), word)),
              b.getI32Type(), /*tied=*/0, /*touchesMemory=*/false)
      .front();
}

SmallVector<Value> ptx::loadMatrices(KernelBuilder &b, Value address) {
  return emit(
      b, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {$0, $1, $2, $3}, [$4];",
      address, SmallVector<Type>(4, b.getI32Type()));
}

static std::string operandTypes(Type type) {
  if (type.isF32())
    return "tf32.tf32";
  return type.isF16() ? "f16.f16" : "bf16.bf16";
}

SmallVector<Value> ptx::mma(KernelBuilder &b, Type type, ValueRange rows,
                            ValueRange columns, ValueRange sums) {
  std::string text = formatStr(
      "mma.sync.aligned.m16n8k{0}.row.col.f32.{1}.f32 {2}, {3}, {4}, {2};",
      type.isF32() ? 8 : 16, operandTypes(type), registers(0, 4),
      registers(4, 4), registers(8, 2));
  return emit(b, text,
              llvm::to_vector(llvm::concat<Value>(rows, columns, sums)),
              SmallVector<Type>(4, b.getF32Type()), /*tied=*/4,
              /*touchesMemory=*/false);
}

SmallVector<Value> ptx::wgmma(KernelBuilder &b, Type type, Value rows,
                              Value columns, ValueRange sums) {
  // The swizzle mode, 1024 bytes between groups of eight rows, and an unused
  // leading offset. Sizes are in units of 16 bytes.
  constexpr int64_t layout = int64_t(1) << 62 | int64_t(64) << 32 | 1 << 16;
  // It is all one statement, so that nothing touches the sums while they are in
  // flight.
  std::string text = "{ wgmma.fence.sync.aligned;\n";
  SmallVector<Value> operands;
  for (int64_t step = 0; step < 4; ++step) {
    text += formatStr("wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1} {2}, "
                      "${3}, ${4}, 1, 1, 1, 0, 0;\n",
                      2 * sums.size(), operandTypes(type),
                      registers(0, sums.size()), sums.size() + operands.size(),
                      sums.size() + operands.size() + 1);
    for (Value tile : {rows, columns}) {
      Value start = b.binary<arith::AndIOp>(
          b.binary<arith::ShRUIOp>(tile, b.constant(b.getI32Type(), 4)),
          b.constant(b.getI32Type(), 0x3FFF));
      operands.push_back(b.add(arith::ExtUIOp::create(b, b.getI64Type(), start),
                               b.constant(b.getI64Type(), layout + 2 * step)));
    }
  }
  text +=
      "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0; }";
  llvm::append_range(operands, sums);
  return emit(b, text, operands, SmallVector<Type>(sums.size(), b.getF32Type()),
              sums.size());
}
