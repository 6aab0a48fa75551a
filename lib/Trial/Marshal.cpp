#include "Marshal.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

Descriptor trial::layOut(const Port &port, ArrayRef<int64_t> sizes,
                         int64_t padding) {
  bool hasLayout = !port.strides.empty();
  Descriptor buffer{
      .offset = ShapedType::isDynamic(port.offset) ? padding : port.offset,
      .sizes = Shape(sizes),
      .strides =
          hasLayout ? port.strides : Shape(sizes.size(), ShapedType::kDynamic)};
  // The dynamic strides step over all that the static ones reach.
  int64_t span = 1;
  for (auto [size, stride] : llvm::zip_equal(sizes, buffer.strides))
    if (ShapedType::isStatic(stride) && size > 0)
      span += (size - 1) * std::abs(stride);
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (ShapedType::isStatic(buffer.strides[axis]))
      continue;
    buffer.strides[axis] = span + (hasLayout ? padding : 0);
    span = buffer.strides[axis] * sizes[axis];
  }
  return buffer;
}

/// Calls `visit` with each stretch of cells that lie side by side: its address,
/// its first byte in the array, and its length in bytes. Stops at a false.
static bool forEachStretch(const Port &port, const Descriptor &buffer,
                           function_ref<bool(Address, size_t, size_t)> visit) {
  if (llvm::is_contained(buffer.sizes, 0))
    return true;
  size_t outer = buffer.sizes.size();
  int64_t cells = 1;
  while (outer > 0 &&
         (buffer.strides[outer - 1] == cells || buffer.sizes[outer - 1] == 1))
    cells *= buffer.sizes[--outer];
  uint64_t cellBytes = port.cellBytes();
  int64_t count = llvm::product_of(ArrayRef(buffer.sizes).take_front(outer));
  for (int64_t stretch = 0; stretch < count; ++stretch) {
    uint64_t cell = buffer.offset;
    int64_t rest = stretch;
    for (size_t axis = outer; axis-- > 0; rest /= buffer.sizes[axis])
      cell += uint64_t(rest % buffer.sizes[axis]) * buffer.strides[axis];
    if (!visit(buffer.base + cell * cellBytes, stretch * cells * cellBytes,
               cells * cellBytes))
      return false;
  }
  return true;
}

std::optional<Descriptor> trial::allocateBuffer(Memory &memory,
                                                const Port &port,
                                                ArrayRef<int64_t> sizes,
                                                int64_t padding) {
  Descriptor buffer = layOut(port, sizes, padding);
  int64_t least = buffer.offset, most = buffer.offset;
  for (auto [size, stride] : llvm::zip_equal(sizes, buffer.strides))
    (stride < 0 ? least : most) += std::max<int64_t>(size - 1, 0) * stride;
  least = std::min<int64_t>(least, 0);
  uint64_t bytes =
      llvm::SaturatingMultiply<uint64_t>(most - least + 1, port.cellBytes());
  Address block = memory.allocate(bytes);
  if (!block)
    return std::nullopt;
  buffer.base = block - least * port.cellBytes();
  uint8_t fresh = *Memory::shadowOf(block);
  std::memset(Memory::shadowOf(block), 0, bytes);
  forEachStretch(port, buffer, [&](Address address, size_t, size_t length) {
    return std::memset(Memory::shadowOf(address), fresh, length);
  });
  return buffer;
}

void trial::scatter(const Array &array, const Port &port,
                    const Descriptor &buffer) {
  forEachStretch(
      port, buffer, [&](Address address, size_t start, size_t length) {
        std::memcpy(Memory::at(address), &array.bytes[start], length);
        return std::memset(Memory::shadowOf(address), Memory::ordinary, length);
      });
}

void trial::overwrite(const Array &array, const Port &port,
                      const Descriptor &buffer) {
  forEachStretch(
      port, buffer, [&](Address address, size_t start, size_t length) {
        return std::memcpy(Memory::at(address), &array.bytes[start], length);
      });
}

std::optional<Array> trial::gather(const Memory &memory, const Port &port,
                                   const Descriptor &buffer, bool isOpen,
                                   uint8_t state) {
  Shape shape = buffer.sizes;
  llvm::append_range(shape, port.cell);
  double count = 1;
  for (int64_t extent : shape)
    count *= extent < 0 ? NAN : double(extent);
  if (!(count <= maxElements))
    return std::nullopt;
  Array array(port.element, shape);
  size_t width = port.element.bytes(),
         stored = llvm::divideCeil(port.element.bits, 8);
  auto copy = [&](Address address, size_t start, size_t length) {
    bool isOurs = !isOpen || memory.contains(address, 1);
    if (isOurs && !memory.allows(address, length, state))
      return false;
    std::memcpy(&array.bytes[start], Memory::at(address), length);
    const uint8_t *shadow = Memory::shadowOf(address);
    for (size_t byte = 0; isOurs && byte < length; ++byte)
      if ((shadow[byte] & Memory::Undefined) && byte % width < stored)
        array.undefined.set((start + byte) / width);
    return true;
  };
  if (!forEachStretch(port, buffer, copy))
    return std::nullopt;
  return array;
}

/// The words of a descriptor, of which `pointers` come first.
static std::pair<size_t, size_t> wordsOf(const Port &port, bool isBare) {
  if (isBare || port.kind == Port::Kind::Pointer)
    return {1, 1};
  return {3 + 2 * port.shape.size(), 2};
}

bool trial::consumeSlots(ArrayRef<Slot> &slots, const Port &port, bool isBare) {
  auto consume = [&](size_t count, unsigned bits, bool isPointer) {
    bool fits =
        slots.size() >= count &&
        llvm::all_of(slots.take_front(count), [&](const Slot &slot) {
          return slot.element.bits == bits && slot.isPointer == isPointer;
        });
    slots = slots.drop_front(fits ? count : 0);
    return fits;
  };
  if (!port.isBuffer())
    return consume(llvm::product_of(port.cell), port.element.bits, false);
  if (port.isUnranked)
    return !isBare && consume(1, 64, false) && consume(1, 64, true);
  if (isBare && (ShapedType::isDynamicShape(port.shape) ||
                 ShapedType::isDynamicShape(port.strides) ||
                 ShapedType::isDynamic(port.offset)))
    return false;
  auto [words, pointers] = wordsOf(port, isBare);
  return consume(pointers, 64, true) && consume(words - pointers, 64, false);
}

Address FrameCursor::next() { return frame + slots.consume_front().offset; }

static void putBytes(Address address, const void *from, size_t size,
                     bool isUndefined = false) {
  std::memcpy(Memory::at(address), from, size);
  std::memset(Memory::shadowOf(address),
              Memory::ordinary | (isUndefined ? Memory::Undefined : 0), size);
}

void FrameCursor::putValue(const Array &value) {
  size_t width = value.element.bytes();
  for (int64_t i = 0; i < value.size(); ++i)
    putBytes(next(), &value.bytes[i * width], width, value.undefined[i]);
}

void FrameCursor::putBuffer(const Port &port, const Descriptor &buffer) {
  SmallVector<int64_t> words{int64_t(buffer.base), int64_t(buffer.base),
                             buffer.offset};
  llvm::append_range(words, buffer.sizes);
  llvm::append_range(words, buffer.strides);
  if (port.isUnranked) {
    Address ranked = memory.allocate(8 * words.size());
    if (ranked)
      putBytes(ranked, words.data(), 8 * words.size());
    words = {int64_t(buffer.sizes.size()), int64_t(ranked)};
  } else {
    words.truncate(wordsOf(port, isBare).first);
  }
  for (int64_t word : words)
    putBytes(next(), &word, 8);
}

Array FrameCursor::takeValue(const Port &port) {
  Array value(port.element, port.cell);
  size_t width = port.element.bytes();
  for (int64_t i = 0; i < value.size(); ++i) {
    Address address = next();
    std::memcpy(&value.bytes[i * width], Memory::at(address), width);
    value.undefined[i] = *Memory::shadowOf(address) & Memory::Undefined;
  }
  return value;
}

std::optional<Descriptor> FrameCursor::takeBuffer(const Port &port) {
  bool isDefined = true;
  auto wordAt = [&](Address address) {
    int64_t word = 0;
    isDefined &= memory.allows(address, 8, Memory::Readable) &&
                 !memory.allows(address, 1, Memory::Undefined);
    if (isDefined)
      std::memcpy(&word, Memory::at(address), 8);
    return word;
  };
  SmallVector<int64_t> words;
  size_t rank = port.shape.size();
  if (port.isUnranked) {
    rank = wordAt(next());
    Address ranked = wordAt(next());
    for (size_t i = 0; isDefined && i < 3 + 2 * rank; ++i)
      words.push_back(wordAt(ranked + 8 * i));
  } else {
    for (size_t i = wordsOf(port, isBare).first; i > 0; --i)
      words.push_back(wordAt(next()));
  }
  if (!isDefined)
    return std::nullopt;
  if (words.size() == 1) {
    Descriptor buffer = layOut(port, port.shape, 0);
    buffer.base = words[0];
    return buffer;
  }
  ArrayRef<int64_t> extents = ArrayRef(words).drop_front(3);
  return Descriptor{Address(words[1]), words[2],
                    Shape(extents.take_front(rank)),
                    Shape(extents.drop_front(rank))};
}
