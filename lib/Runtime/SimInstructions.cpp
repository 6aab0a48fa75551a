#include "SimInstructions.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::bench;
using enum SimInstruction;

static constexpr size_t warpSize = 32;

size_t bench::lanesOf(SimInstruction instruction) {
  if (instruction >= WgmmaF16)
    return 4 * warpSize;
  return instruction >= LoadMatrices ? warpSize : 1;
}

static float toFloat(uint64_t bits) {
  return llvm::bit_cast<float>(uint32_t(bits));
}
static uint64_t toBits(double value) {
  return llvm::bit_cast<uint32_t>(float(value));
}

/// Element `index` of a register, which holds two halves or one tf32.
static double decode(uint64_t word, size_t index, SimInstruction type) {
  // The hardware drops the low bits, and does not round.
  if (type == MmaTf32)
    return toFloat(word & ~uint64_t(0x1FFF));
  auto half = uint16_t(word >> (16 * index));
  if (type == MmaBF16 || type == WgmmaBF16)
    return toFloat(uint32_t(half) << 16);
  // Converting each one would be most of a simulation's time.
  static const auto halves =
      llvm::map_to_vector<0>(llvm::seq(1U << 16), [](unsigned bits) {
        return APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToFloat();
      });
  return halves[half];
}

const char *SimBlock::access(uint64_t address, int64_t words, bool isWrite,
                             int32_t thread, uint32_t *&data) {
  auto index = int64_t(address / 4);
  if (address % 4 != 0)
    return "misaligned access";
  if (address < simSharedBase)
    return "out-of-bounds access";
  const char *problem = shared.check(
      index, words, isWrite, {thread, now.phase, now.firstPhaseOfBlock});
  data = problem ? nullptr : shared.words() + index;
  return problem;
}

const char *SimBlock::storeShared(SimLane &lane) {
  uint32_t *data = nullptr;
  if (const char *problem =
          access(lane.operands[0], int64_t(lane.operands.size()) - 1,
                 /*isWrite=*/true, now.thread, data))
    return problem;
  llvm::copy(llvm::drop_begin(lane.operands), data);
  lane.isUnfenced = true;
  return nullptr;
}

// The operands are the destination, the source, and how many of the 16 bytes to
// read. The others become zero.
const char *SimBlock::copyAsync(SimLane &lane) {
  uint64_t source = lane.operands[1], bytes = lane.operands[2];
  if (source % 16 != 0)
    return "misaligned access";
  if (bytes > 16 || llvm::none_of(globals, [&](const SimGlobal &buffer) {
        DeviceSpan span = buffer.tensor.span;
        return buffer.role == SimGlobal::Role::Input &&
               source >= span.address &&
               source + bytes <= span.address + span.size;
      }))
    return "out-of-bounds access";
  uint32_t *data = nullptr;
  if (const char *problem =
          access(lane.operands[0], 4, /*isWrite=*/true, now.thread, data))
    return problem;
  SimLane::Copy &copy =
      lane.copies.back().emplace_back(SimLane::Copy{data - shared.words()});
  std::memcpy(copy.data.data(), llvm::bit_cast<const void *>(source), bytes);
  shared.setInFlight(copy.word, 4, true);
  return nullptr;
}

// A copy lands as late as it may, and counts as a write at that moment too.
const char *SimBlock::waitForCopies(SimLane &lane) {
  for (; lane.copies.size() > lane.operands[0] + 1; lane.copies.pop_front()) {
    for (const SimLane::Copy &copy : lane.copies.front()) {
      shared.setInFlight(copy.word, 4, false);
      if (const char *problem =
              shared.check(copy.word, 4, /*isWrite=*/true, now))
        return problem;
      llvm::copy(copy.data, shared.words() + copy.word);
      lane.isUnfenced = true;
    }
  }
  return nullptr;
}

// Lane 8m + r addresses row r of matrix m, and lane 4r + w gets word w of it.
const char *SimBlock::loadMatrices(MutableArrayRef<SimLane> warp) {
  for (size_t lane = 0; lane < warpSize; ++lane) {
    uint32_t *row = nullptr;
    if (const char *problem =
            access(warp[lane].operands[0], 4, /*isWrite=*/false,
                   SimMoment::several, row))
      return problem;
    for (size_t word = 0; word < 4; ++word)
      warp[4 * (lane % 8) + word].results.push_back(row[word]);
  }
  return nullptr;
}

// With g = lane / 4 and t = lane % 4, a lane's operands are word t of: rows g
// and g + 8 of A, in the first half of K and then the second; and column g of
// B, in both halves. Its sums are columns 2t and 2t + 1 of rows g and g + 8.
static void multiplyInWarp(MutableArrayRef<SimLane> warp, SimInstruction type) {
  size_t perWord = type == MmaTf32 ? 1 : 2, depth = 8 * perWord;
  std::array<std::array<double, 16>, 16> a{}, b{};
  for (auto [index, lane] : llvm::enumerate(warp)) {
    for (size_t k = 0; k < 2 * perWord; ++k) {
      size_t half = k / perWord,
             at = (4 * half + index % 4) * perWord + k % perWord;
      a[index / 4][at] = decode(lane.operands[2 * half], k % perWord, type);
      a[index / 4 + 8][at] =
          decode(lane.operands[2 * half + 1], k % perWord, type);
      b[index / 4][at] = decode(lane.operands[4 + half], k % perWord, type);
    }
  }
  for (auto [index, lane] : llvm::enumerate(warp)) {
    for (size_t sum = 0; sum < 4; ++sum) {
      const auto &row = a[index / 4 + 8 * (sum / 2)],
                 &column = b[2 * (index % 4) + sum % 2];
      lane.results.push_back(toBits(
          std::inner_product(row.begin(), row.begin() + depth, column.begin(),
                             double(toFloat(lane.operands[6 + sum])))));
    }
  }
}

// A descriptor has the start in bits 0 to 13 and the stride between groups of
// eight rows in bits 32 to 45, both in units of 16 bytes. Swizzle mode 1, in
// bits 62 and 63, has rows of 128 bytes, and XORs bits 4 to 6 of an address
// with 7 to 9.
const char *SimBlock::readRow(uint64_t descriptor, int64_t row,
                              SimInstruction type,
                              MutableArrayRef<double> values) {
  uint64_t start = (descriptor & 0x3FFF) * 16,
           stride = (descriptor >> 32 & 0x3FFF) * 16;
  if (descriptor >> 62 != 1 || start % 1024 > 96)
    return "unknown or misaligned matrix descriptor";
  for (size_t chunk = 0; chunk < 2; ++chunk) {
    uint64_t address = start + row / 8 * stride + row % 8 * 128 + 16 * chunk;
    uint32_t *data = nullptr;
    if (const char *problem =
            access(address ^ (address >> 3 & 0x70), 4, /*isWrite=*/false,
                   SimMoment::several, data))
      return problem;
    for (size_t k = 0; k < 8; ++k)
      values[8 * chunk + k] = decode(data[k / 2], k % 2, type);
  }
  return nullptr;
}

// The operands are four pairs of descriptors, then the sums. Warp w has rows
// 16w on, and each eight columns of them as `mma` does.
const char *SimBlock::multiplyInWarpgroup(MutableArrayRef<SimLane> lanes,
                                          SimInstruction type) {
  constexpr size_t descriptors = 8, rows = 64, depth = 64;
  ArrayRef<uint64_t> given =
      ArrayRef(lanes.front().operands).take_front(descriptors);
  if (hasUnfencedWrites)
    return "missing proxy fence";
  if (llvm::any_of(lanes, [&](const SimLane &lane) {
        return ArrayRef(lane.operands).take_front(descriptors) != given;
      }))
    return "descriptors that differ between threads";
  size_t sums = lanes.front().operands.size() - descriptors;
  std::vector<std::array<double, depth>> matrix(rows + 2 * sums);
  for (auto [row, values] : llvm::enumerate(matrix))
    for (size_t step = 0; step < descriptors / 2; ++step)
      if (const char *problem =
              readRow(given[2 * step + (row < rows ? 0 : 1)],
                      int64_t(row < rows ? row : row - rows), type,
                      MutableArrayRef(values).slice(16 * step, 16)))
        return problem;
  for (auto [index, lane] : llvm::enumerate(lanes)) {
    for (size_t sum = 0; sum < sums; ++sum) {
      const auto &row = matrix[index / warpSize * 16 + index % warpSize / 4 +
                               8 * (sum / 2 % 2)];
      const auto &column =
          matrix[rows + sum / 4 * 8 + 2 * (index % 4) + sum % 2];
      lane.results.push_back(toBits(std::inner_product(
          row.begin(), row.end(), column.begin(),
          double(toFloat(lane.operands[descriptors + sum])))));
    }
  }
  return nullptr;
}

const char *SimBlock::execute(MutableArrayRef<SimLane> lanes) {
  SimLane &lane = lanes.front();
  switch (SimInstruction instruction = lane.instruction.value_or(FenceProxy)) {
  case StoreShared:
    return storeShared(lane);
  case CopyAsync:
    return copyAsync(lane);
  case CommitCopies:
    lane.copies.emplace_back();
    return nullptr;
  case WaitForCopies:
    return waitForCopies(lane);
  case FenceProxy:
    lane.isUnfenced = false;
    return nullptr;
  case RoundToTf32:
    lane.results.push_back(toBits(roundToTf32(toFloat(lane.operands[0]))));
    return nullptr;
  case LoadMatrices:
    return loadMatrices(lanes);
  case WgmmaF16:
  case WgmmaBF16:
    return multiplyInWarpgroup(lanes, instruction);
  default:
    multiplyInWarp(lanes, instruction);
    return nullptr;
  }
}
