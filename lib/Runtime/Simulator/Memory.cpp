#include "Memory.h"

#include "llvm/ADT/Sequence.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;

static constexpr const char *outOfBounds = "out-of-bounds access",
                            *uninitialised = "uninitialised read",
                            *twoWrites = "race between two writes";

//===----------------------------------------------------------------------===//
// GlobalMemory
//===----------------------------------------------------------------------===//

void GlobalMemory::add(Buffer buffer) {
  uint64_t address = buffer.address;
  std::vector<uint8_t> writtenIn(
      buffer.role == Role::Output ? buffer.contents.size() : 0);
  buffers[address] = {std::move(buffer), std::move(writtenIn)};
}

void GlobalMemory::remove(uint64_t address) {
  buffers.erase(address);
  last = nullptr;
}

const char *GlobalMemory::access(uint64_t address, size_t size, Access access,
                                 char *&data) {
  auto holds = [&](const Entry &buffer) {
    return size <= buffer.contents.size() &&
           address - buffer.address <= buffer.contents.size() - size;
  };
  if (!last || !holds(*last)) {
    auto after = buffers.upper_bound(address);
    if (after == buffers.begin() || !holds(std::prev(after)->second))
      return outOfBounds;
    last = &std::prev(after)->second;
  }
  uint64_t offset = address - last->address;
  if (last->role == Role::Input && access == Access::Write)
    return "write to an input";
  if (last->role == Role::Output) {
    for (uint8_t &written :
         MutableArrayRef(last->writtenIn).slice(offset, size)) {
      if (access == Access::Read && (written == 0 || written == launch))
        return uninitialised;
      if (access == Access::Write && std::exchange(written, launch) != 0)
        return twoWrites;
    }
  }
  data = last->contents.data() + offset;
  return nullptr;
}

std::string GlobalMemory::describe(uint64_t address) const {
  auto distance = [&](const Entry &buffer) {
    uint64_t end = buffer.address + buffer.contents.size();
    return address < buffer.address ? buffer.address - address
                                    : address - std::min(address, end);
  };
  auto nearest = llvm::min_element(buffers, [&](const auto &a, const auto &b) {
    return distance(a.second) < distance(b.second);
  });
  if (nearest == buffers.end() || distance(nearest->second) >> 32 != 0)
    return formatStr("address {0:x}", address);
  const Entry &buffer = nearest->second;
  return formatStr("{0} {1} of {2}",
                   buffer.elementBytes == 1 ? "byte" : "element",
                   llvm::divideFloorSigned(int64_t(address - buffer.address),
                                           int64_t(buffer.elementBytes)),
                   buffer.name);
}

//===----------------------------------------------------------------------===//
// SharedMemory
//===----------------------------------------------------------------------===//

SharedMemory::SharedMemory(const Module &module, const Function &kernel,
                           uint64_t dynamicBytes)
    : grainShift(llvm::Log2_32(module.sharedGrain)) {
  constexpr size_t gap = 4096, maxThreads = 1024;
  auto place = [&](uint64_t size, uint64_t alignment) {
    alignment = std::max<uint64_t>(alignment, module.sharedGrain);
    uint64_t address =
        llvm::alignTo(bytes.size() + gap, 2 * alignment) + alignment;
    bytes.resize(address + size);
    cells.resize(address >> grainShift);
    cells.resize(bytes.size() >> grainShift, {.isDeclared = true});
    return uint32_t(address);
  };
  uint64_t dynamicAlignment = 0;
  for (size_t number : kernel.sharedVariables) {
    const Variable &variable = module.variables[number];
    regions.push_back(
        {&variable,
         variable.isDynamic ? 0 : place(variable.size, variable.alignment)});
    if (variable.isDynamic)
      dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
  }
  // Dynamic shared memory exists only if declared, and all its names share it.
  if (dynamicAlignment > 0)
    for (uint32_t address = place(dynamicBytes, dynamicAlignment);
         Region &region : regions)
      if (region.variable->isDynamic)
        region.address = address;
  unfenced.resize(module.usesAsyncProxy ? maxThreads : 0);
}

uint32_t SharedMemory::addressOf(const Variable &variable) const {
  const Region *found = llvm::find_if(
      regions, [&](Region region) { return region.variable == &variable; });
  return found == regions.end() ? 0 : found->address;
}

void SharedMemory::beginBlock() {
  firstPhaseOfBlock = ++phase;
  for (Cell &cell : cells)
    cell.isInFlight = false;
  for (std::vector<uint32_t> &written : unfenced)
    written.clear();
}

const char *SharedMemory::touch(Cell &cell, Access access,
                                int16_t thread) const {
  if (!cell.isDeclared)
    return outOfBounds;
  if (cell.isInFlight)
    return "race with an asynchronous copy";
  if (cell.writePhase == phase && cell.writer != thread)
    return access == Access::Write ? twoWrites
                                   : "race between a write and a read";
  bool othersRead = cell.readPhase == phase && cell.reader != thread;
  if (access == Access::Write) {
    cell.writePhase = phase;
    cell.fencePhase = never;
    cell.writer = thread;
    return othersRead ? "race between a read and a write" : nullptr;
  }
  cell.readPhase = phase;
  cell.reader = othersRead ? severalThreads : thread;
  return cell.writePhase < firstPhaseOfBlock ? uninitialised : nullptr;
}

const char *SharedMemory::access(uint32_t address, size_t size, Access access,
                                 int16_t thread, char *&data) {
  size_t first = address >> grainShift, end = first + (size >> grainShift);
  if (end > cells.size())
    return outOfBounds;
  for (size_t cell = first; cell < end; ++cell)
    if (const char *problem = touch(cells[cell], access, thread))
      return problem;
  if (access == Access::Write && !unfenced.empty())
    llvm::append_range(unfenced[thread], llvm::seq<uint32_t>(first, end));
  data = &bytes[address];
  return nullptr;
}

void SharedMemory::setInFlight(uint32_t address, size_t size, bool isInFlight) {
  for (Cell &cell :
       MutableArrayRef(cells).slice(address >> grainShift, size >> grainShift))
    cell.isInFlight = isInFlight;
}

void SharedMemory::fenceProxy(int16_t thread) {
  if (unfenced.empty())
    return;
  for (uint32_t cell : unfenced[thread])
    if (cells[cell].writer == thread)
      cells[cell].fencePhase = phase;
  unfenced[thread].clear();
}

bool SharedMemory::isFenced(uint32_t address, size_t size) const {
  return llvm::all_of(
      ArrayRef(cells).slice(address >> grainShift, size >> grainShift),
      [&](const Cell &cell) { return cell.fencePhase < phase; });
}

std::string SharedMemory::describe(uint32_t address) const {
  const Region *nearest = nullptr;
  for (const Region &region : regions)
    if (region.address <= address &&
        (!nearest || region.address > nearest->address))
      nearest = &region;
  if (!nearest)
    return formatStr("shared address {0}", address);
  return formatStr("byte {0} of shared '{1}'", address - nearest->address,
                   nearest->variable->name);
}

//===----------------------------------------------------------------------===//
// LocalMemory
//===----------------------------------------------------------------------===//

LocalMemory::LocalMemory(const Module &module)
    : bytes(module.localBytes), states(module.localBytes) {
  for (const Variable &variable : module.variables)
    if (variable.space == Space::Local)
      std::fill_n(states.data() + variable.address, variable.size,
                  State::Unwritten);
}

const char *LocalMemory::access(uint32_t address, size_t size, Access access,
                                char *&data) {
  if (address + size > states.size())
    return outOfBounds;
  for (State &state : MutableArrayRef(states).slice(address, size)) {
    if (state == State::Undeclared)
      return outOfBounds;
    if (access == Access::Read && state == State::Unwritten)
      return uninitialised;
    state = State::Written;
  }
  data = &bytes[address];
  return nullptr;
}

void LocalMemory::assign(const Variable &to, const void *from) {
  std::memcpy(bytes.data() + to.address, from, to.size);
  std::fill_n(states.data() + to.address, to.size, State::Written);
}

void LocalMemory::copy(const Variable &to, const Variable &from) {
  size_t size = std::min(to.size, from.size);
  std::copy_n(bytes.data() + from.address, size, bytes.data() + to.address);
  std::copy_n(states.data() + from.address, size, states.data() + to.address);
}
