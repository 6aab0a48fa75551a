#include "Ptx.h"

#include "RewriteBench/Support/Error.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static Type pointerTo(KernelBuilder &b, NVVM::NVVMMemorySpace space) {
  return LLVM::LLVMPointerType::get(b.getContext(), unsigned(space));
}

static Value addressOf(KernelBuilder &b, Value buffer, Type integer) {
  return arith::IndexCastOp::create(
      b, integer, memref::ExtractAlignedPointerAsIndexOp::create(b, buffer));
}

static Value toPointer(KernelBuilder &b, ptx::SharedAddress address) {
  Type type = pointerTo(b, NVVM::NVVMMemorySpace::Shared);
  return LLVM::GEPOp::create(b, type, b.getI8Type(),
                             LLVM::IntToPtrOp::create(b, type, address.base),
                             ArrayRef<LLVM::GEPArg>{int32_t(address.offset)});
}

static Type structOf(Type member, size_t count) {
  return LLVM::LLVMStructType::getLiteral(member.getContext(),
                                          SmallVector<Type>(count, member));
}

static SmallVector<Value> membersOf(KernelBuilder &b, Value packed) {
  size_t count = cast<LLVM::LLVMStructType>(packed.getType()).getBody().size();
  return llvm::map_to_vector(llvm::seq<int64_t>(count), [&](int64_t index) {
    return Value(LLVM::ExtractValueOp::create(b, packed, index));
  });
}

Value ptx::dynamicSharedMemory(KernelBuilder &b) {
  auto space =
      gpu::AddressSpaceAttr::get(b.getContext(), gpu::AddressSpace::Workgroup);
  auto type =
      MemRefType::get(ShapedType::kDynamic, b.getI8Type(), AffineMap(), space);
  return addressOf(b, gpu::DynamicSharedMemoryOp::create(b, type),
                   b.getI32Type());
}

Value ptx::globalAddress(KernelBuilder &b, Value buffer, ValueRange offsets) {
  Type type = pointerTo(b, NVVM::NVVMMemorySpace::Global);
  Value pointer = LLVM::AddrSpaceCastOp::create(
      b, type,
      LLVM::IntToPtrOp::create(b, pointerTo(b, NVVM::NVVMMemorySpace::Generic),
                               addressOf(b, buffer, b.getI64Type())));
  for (Value offset : offsets)
    pointer = LLVM::GEPOp::create(b, type, getElementTypeOrSelf(buffer),
                                  pointer, offset);
  return pointer;
}

void ptx::storeShared(KernelBuilder &b, SharedAddress address,
                      ValueRange words) {
  LLVM::StoreOp::create(b, b.pack(words), toPointer(b, address),
                        /*alignment=*/4 * words.size());
}

void ptx::copyAsync(KernelBuilder &b, SharedAddress address, Value source,
                    Value isRead) {
  constexpr int64_t bytes = 16;
  Value size = isRead ? b.zeroUnless(isRead, b.constant(b.getI32Type(), bytes))
                      : Value();
  NVVM::CpAsyncOp::create(b, toPointer(b, address), source, bytes,
                          NVVM::LoadCacheModifierKind::CG, size);
}

void ptx::fenceProxy(KernelBuilder &b) {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(b.getContext(),
                                 NVVM::SharedSpace::shared_cta));
}

Value ptx::roundToTf32(KernelBuilder &b, Value word) {
  return NVVM::ConvertFloatToTF32Op::create(
      b, b.getI32Type(), arith::BitcastOp::create(b, b.getF32Type(), word),
      NVVM::FPRoundingMode::RNA);
}

void ptx::roundSharedToTf32(KernelBuilder &b, SharedAddress address) {
  Value chunk = LLVM::LoadOp::create(b, VectorType::get(4, b.getI32Type()),
                                     toPointer(b, address), /*alignment=*/16);
  storeShared(b, address,
              llvm::map_to_vector(llvm::seq<int64_t>(4), [&](int64_t index) {
                return roundToTf32(b, b.extract(chunk, index));
              }));
}

SmallVector<Value> ptx::loadMatrices(KernelBuilder &b, SharedAddress address) {
  return membersOf(b, NVVM::LdMatrixOp::create(
                          b, structOf(b.getI32Type(), 4), toPointer(b, address),
                          /*num=*/4, NVVM::MMALayout::row,
                          NVVM::LdStMatrixShapeAttr::get(b.getContext(), 8, 8),
                          NVVM::LdStMatrixEltType::B16));
}

SmallVector<Value> ptx::mma(KernelBuilder &b, Type type, ValueRange rows,
                            ValueRange columns, ValueRange sums) {
  NVVM::MMATypes factor =
      type.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  if (type.isF32())
    factor = NVVM::MMATypes::tf32;
  // NVVM takes f16s as pairs, and the other types as words.
  auto typed = [&](ValueRange words) {
    return llvm::map_to_vector(words, [&](Value word) -> Value {
      return type.isF16()
                 ? LLVM::BitcastOp::create(b, VectorType::get(2, type), word)
                 : word;
    });
  };
  SmallVector<Value> left = typed(rows), right = typed(columns);
  return membersOf(b,
                   NVVM::MmaOp::create(
                       b, structOf(b.getF32Type(), 4), left, right, sums,
                       {16, 8, type.isF32() ? 8 : 16}, std::nullopt,
                       std::nullopt, std::array{factor, factor},
                       std::array{NVVM::MMALayout::row, NVVM::MMALayout::col}));
}

// NVVM's op is inline assembly too, but one statement for each instruction.
// Here it is all one, so that nothing touches the sums while they are in
// flight.
SmallVector<Value> ptx::wgmma(KernelBuilder &b, Type type, Value rows,
                              Value columns, ValueRange sums) {
  // The swizzle mode, 1024 bytes between groups of eight rows, and an unused
  // leading offset. Sizes are in units of 16 bytes.
  constexpr int64_t layout = int64_t(1) << 62 | int64_t(64) << 32 | 1 << 16;
  auto numbered = [&](StringRef prefix) {
    return llvm::join(llvm::map_range(llvm::seq(sums.size()),
                                      [&](size_t index) {
                                        return (prefix + Twine(index)).str();
                                      }),
                      ",");
  };
  // Only 16-bit factors have operands that could transpose them.
  std::string factors =
      type.isF32() ? "k8.f32.tf32.tf32" : formatStr("k16.f32.{0}.{0}", type);
  StringRef transposes = type.isF32() ? "" : ", 0, 0";
  // The results come first, then the descriptors, and then the sums again, in
  // the registers of the results.
  std::string text = "{ wgmma.fence.sync.aligned;\n", constraints;
  for (size_t sum = 0; sum < sums.size(); ++sum)
    constraints += "=f,";
  SmallVector<Value> operands;
  for (int64_t step = 0; step < 4; ++step) {
    text += formatStr("wgmma.mma_async.sync.aligned.m64n{0}{1} {{{2}}, ${3}, "
                      "${4}, 1, 1, 1{5};\n",
                      2 * sums.size(), factors, numbered("$"),
                      sums.size() + operands.size(),
                      sums.size() + operands.size() + 1, transposes);
    for (Value tile : {rows, columns}) {
      Value start = b.binary<arith::AndIOp>(
          b.binary<arith::ShRUIOp>(tile, b.constant(b.getI32Type(), 4)),
          b.constant(b.getI32Type(), 0x3FFF));
      operands.push_back(b.add(arith::ExtUIOp::create(b, b.getI64Type(), start),
                               b.constant(b.getI64Type(), layout + 2 * step)));
      constraints += "l,";
    }
  }
  text +=
      "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0; }";
  llvm::append_range(operands, sums);
  auto op = LLVM::InlineAsmOp::create(
      b, structOf(b.getF32Type(), sums.size()), operands, text,
      constraints + numbered("") + ",~{memory}", /*has_side_effects=*/true,
      /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
      LLVM::AsmDialectAttr(), ArrayAttr());
  return membersOf(b, op.getRes());
}
