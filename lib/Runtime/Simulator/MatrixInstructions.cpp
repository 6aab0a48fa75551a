//===- MatrixInstructions.cpp ---------------------------------------------===//
//
// The instructions of tensor cores: `ldmatrix`, `mma` and `wgmma`.
//
// In the fragments of all three, lane l has word l % 4 of row or column l / 4
// of a matrix with eight lines of 16 bytes.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"
#include "Floats.h"

#include <cmath>

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::ArrayRef;
using llvm::SmallVector;

static constexpr Type f32{Type::Kind::Float};

/// Makes `effect` that of an instruction which all of a warp must execute.
static Effect aligned(Decoder &d, Effect effect) {
  d.require({"sync", "aligned"});
  d.instruction.isCollective = true;
  return [effect = std::move(effect)](Warp &warp) {
    if (warp.requireLanes(allLanes))
      effect(warp);
  };
}

/// The 16 bytes at a shared address, read on behalf of the whole warp.
static bool readLine(Warp &warp, uint32_t address, unsigned lane, void *to) {
  SharedMemory &shared = warp.block.shared;
  char *data = nullptr;
  const char *problem = address % 16 != 0
                            ? "misaligned access"
                            : shared.access(address, 16, Access::Read,
                                            SharedMemory::severalThreads, data);
  if (problem)
    warp.fail(problem + (" at " + shared.describe(address)), lane);
  else
    std::memcpy(to, data, 16);
  return !problem;
}

// Lane 8m + r addresses row r of matrix m.
static Effect decodeLoadMatrix(Decoder &d) {
  d.require({"m8n8", "b16"});
  std::optional<size_t> log = d.takeAny({"x1", "x2", "x4"});
  if (!log || !d.takeAny({"shared", "shared::cta"}))
    return d.refuse();
  bool transposes = d.take("trans");
  SmallVector<Register, 4> results = d.results(b32, 1 << *log);
  return [=, address = d.address()](Warp &warp) {
    Lanes<uint64_t> addresses = address.evaluate(warp);
    for (auto [matrix, result] : llvm::enumerate(results)) {
      std::array<std::array<uint16_t, 8>, 8> rows;
      for (unsigned row = 0, lane = 8 * matrix; row < 8; ++row, ++lane)
        if (!readLine(warp, addresses[lane], lane, &rows[row]))
          return;
      Lanes<uint32_t> words;
      for (unsigned lane = 0; lane < warpSize; ++lane) {
        unsigned line = lane / 4, k = 2 * (lane % 4);
        words[lane] = transposes
                          ? uint32_t(rows[k + 1][line]) << 16 | rows[k][line]
                          : uint32_t(rows[line][k + 1]) << 16 | rows[line][k];
      }
      warp.write(result, words);
    }
  };
}

/// Adds a product to four registers of sums. A lane has two neighbouring
/// columns, in row `lane / 4` and then eight rows further down.
static void accumulate(const Warp &warp, const Factors<16> &a,
                       const Factors<8> &b, Type type,
                       const std::array<Lanes<float> *, 4> &registers) {
  TileSums sums;
  auto forEachSum = [&](auto visit) {
    for (unsigned index = 0; index < 4; ++index)
      for (unsigned lane = 0; lane < warpSize; ++lane)
        visit(sums[lane / 4 + 8 * (index / 2)][2 * (lane % 4) + index % 2],
              (*registers[index])[lane]);
  };
  forEachSum([](float &sum, float &held) { sum = held; });
  multiplyTile(a, b, type, warp.block.options.capability, sums);
  forEachSum([](float &sum, float &held) { held = sum; });
}

/// Takes the types of D, A and B, and returns that of the factors.
static Type takeFactorType(Decoder &d) {
  Type sum = d.takeType(), factor = d.takeType();
  if (sum != f32 || d.takeType() != factor || !factor.isFloat() ||
      (factor.bits != 16 && factor.kind != Type::Kind::Tf32))
    d.refuse();
  return factor;
}

// A's registers are its upper and lower rows in the first half of K, and then
// in the second. B's are the two halves.
static Effect decodeMma(Decoder &d) {
  if (!llvm::StringRef(d.instruction.name).contains(".row.col."))
    return d.refuse();
  Type type = takeFactorType(d);
  d.require({"row", "col", "f32", type.bits == 16 ? "m16n8k16" : "m16n8k8"});
  SmallVector<Register, 4> results = d.results(f32, 4),
                           rows = d.sources(b32, 4),
                           columns = d.sources(b32, 2),
                           addends = d.sources(f32, 4);
  return [=](Warp &warp) {
    auto gather = [&](auto &factors, ArrayRef<Register> fragment) {
      size_t perHalf = fragment.size() / 2;
      for (auto [index, source] : llvm::enumerate(fragment)) {
        Lanes<uint32_t> words = warp.read<uint32_t>(source);
        for (unsigned lane = 0; lane < warpSize; ++lane)
          factors.setWord(lane / 4 + 8 * (index % perHalf),
                          lane % 4 + 4 * (index / perHalf), words[lane], type);
      }
    };
    Factors<16> a;
    Factors<8> b;
    gather(a, rows);
    gather(b, columns);
    std::array<Lanes<float>, 4> sums;
    for (auto [sum, addend] : llvm::zip_equal(sums, addends))
      sum = warp.read<float>(addend);
    accumulate(warp, a, b, type, {&sums[0], &sums[1], &sums[2], &sums[3]});
    for (auto [sum, result] : llvm::zip_equal(sums, results))
      warp.write(result, sum);
  };
}

// A descriptor has the start in bits 0 to 13, and the stride between groups of
// eight lines in bits 32 to 45, both in units of 16 bytes. Only the swizzle
// that has 1 in bits 62 and 63 is known. Its lines have 128 bytes, and it XORs
// bits 4 to 6 of an address with bits 7 to 9.
template <size_t Count>
static bool readDescribed(Warp &warp, uint64_t descriptor, size_t firstLine,
                          Type type, Factors<Count> &factors) {
  uint32_t start = (descriptor & 0x3FFF) * 16,
           stride = (descriptor >> 32 & 0x3FFF) * 16;
  if (descriptor >> 46 != 1 << 16 || start % 1024 > 96) {
    warp.fail("unknown or misaligned matrix descriptor", 0);
    return false;
  }
  for (size_t chunk = 0; chunk < 2 * Count; ++chunk) {
    size_t line = firstLine + chunk / 2;
    uint32_t address =
        start + line / 8 * stride + line % 8 * 128 + 16 * (chunk % 2);
    address ^= address >> 3 & 0x70;
    std::array<uint32_t, 4> words;
    if (!readLine(warp, address, 0, &words))
      return false;
    if (!warp.block.shared.isFenced(address, 16)) {
      warp.fail("missing proxy fence", 0);
      return false;
    }
    for (auto [index, word] : llvm::enumerate(words))
      factors.setWord(chunk / 2, 4 * (chunk % 2) + index, word, type);
  }
  return true;
}

/// Reads a warp's 16 rows of A and all of B, and calls `visit` for each eight
/// columns, with the first of the four registers that they go to.
static void forEachTile(
    Warp &warp, std::array<uint64_t, 2> descriptors, Type type, size_t sums,
    llvm::function_ref<void(const Factors<16> &, const Factors<8> &, size_t)>
        visit) {
  Factors<16> a;
  Factors<8> b;
  if (!readDescribed(warp, descriptors[0],
                     size_t(warp.thread(0)) / warpSize % 4 * 16, type, a))
    return;
  for (size_t first = 0;
       first < sums && readDescribed(warp, descriptors[1], 2 * first, type, b);
       first += 4)
    visit(a, b, first);
}

/// Reads the operands again, since nothing may write them until the wait, and
/// hands back the sums that no later instruction is working on.
static void finishWgmma(Warp &warp, std::array<uint64_t, 2> descriptors,
                        Type type, ArrayRef<Register> sums) {
  forEachTile(warp, descriptors, type, sums.size(),
              [](auto &, auto &, size_t) {});
  for (Register sum : sums)
    if (AsyncProducts::Sum &held = warp.products.sums[sum.row];
        --held.owners == 0)
      warp.write(sum, held.values);
}

static Effect decodeWarpgroupMma(Decoder &d) {
  Type type = takeFactorType(d);
  llvm::StringRef shape = d.takeWithPrefix("m64n");
  size_t columns = 0;
  if (!shape.consume_back(type.bits == 16 ? "k16" : "k8") ||
      shape.getAsInteger(10, columns) || columns % 8 != 0 || columns > 256)
    return d.refuse();
  d.symbols.module.usesAsyncProxy = true;
  SmallVector<Register, 4> sums = d.results(f32, columns / 2);
  std::array operands{d.source(b64), d.source(b64)};
  Register keepsSums = d.source(predicate);
  // Factors that are negated or transposed are not known. Only those of 16 bits
  // have the operands that would transpose them.
  constexpr std::array<uint64_t, 4> plain{1, 1, 0, 0};
  for (uint64_t usual : ArrayRef(plain).take_front(type.bits == 16 ? 4 : 2))
    if (d.immediate() != usual)
      return d.refuse();
  return [=](Warp &warp) {
    AsyncProducts &products = warp.products;
    if (!products.isFenced)
      return warp.fail("missing wgmma.fence", 0);
    std::array<uint64_t, 2> descriptors;
    for (auto [descriptor, operand] : llvm::zip_equal(descriptors, operands)) {
      Lanes<uint64_t> each = warp.read<uint64_t>(operand);
      if (!llvm::all_equal(each))
        return warp.fail("descriptors that differ between threads", 0);
      products.log.insert(products.log.end(),
                          {warp.nextInstruction(), descriptor = each.front()});
    }
    Lanes<float> garbage;
    garbage.fill(NAN);
    for (Register sum : sums) {
      AsyncProducts::Sum &held = products.sums[sum.row];
      if (held.owners++ == 0)
        held.values = warp.read<float>(sum);
      if ((warp.read<uint32_t>(keepsSums).front() & 1) == 0)
        held.values = {};
      warp.write(sum, garbage);
    }
    forEachTile(warp, descriptors, type, sums.size(),
                [&](const Factors<16> &a, const Factors<8> &b, size_t first) {
                  auto at = [&](size_t index) {
                    return &products.sums[sums[first + index].row].values;
                  };
                  accumulate(warp, a, b, type, {at(0), at(1), at(2), at(3)});
                });
    products.groups.add(
        [=](Warp &waiting) { finishWgmma(waiting, descriptors, type, sums); });
  };
}

static Effect decodeWgmma(Decoder &d) {
  if (d.take("fence"))
    return [](Warp &warp) { warp.products.isFenced = true; };
  if (d.take("commit_group"))
    return [](Warp &warp) { warp.products.groups.commit(); };
  if (d.take("wait_group"))
    return [allowed = d.immediate()](Warp &warp) {
      warp.products.groups.wait(allowed, [&](Effect &finish) { finish(warp); });
    };
  d.require({"mma_async"});
  return decodeWarpgroupMma(d);
}

Effect sim::decodeMatrix(Decoder &d) {
  if (d.opcode == "ldmatrix")
    return aligned(d, decodeLoadMatrix(d));
  if (d.opcode == "mma")
    return aligned(d, decodeMma(d));
  return d.opcode == "wgmma" ? aligned(d, decodeWgmma(d)) : nullptr;
}
