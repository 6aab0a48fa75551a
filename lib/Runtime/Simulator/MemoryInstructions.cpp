//===- MemoryInstructions.cpp ---------------------------------------------===//
//
// Loads, stores, asynchronous copies and fences.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir::bench;
using namespace mlir::bench::sim;
using llvm::SmallVector;

static Space takeSpace(Decoder &d) {
  if (d.takeAny({"global", "const"}))
    return Space::Global;
  if (d.takeAny({"shared", "shared::cta"}))
    return Space::Shared;
  return d.takeAny({"local", "param", "param::func", "param::entry"})
             ? Space::Local
             : Space::Generic;
}

static void skipCacheHints(Decoder &d) {
  d.takeAny({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.takeWithPrefix("L1::");
  d.takeAny({"L2::64B", "L2::128B", "L2::256B"});
}

Lanes<uint64_t> Address::evaluate(const Warp &warp) const {
  Lanes<uint64_t> addresses = warp.read<uint64_t>(base);
  for (uint64_t &address : addresses)
    address += offset;
  return addresses;
}

/// The results of a vector load that are used, unless all or none are. LLVM
/// widens a load of three elements to four, past the end of an array if need
/// be. No GPU faults on that, so the unused elements are not read here.
static SmallVector<size_t, 4> findPartialUse(const Module &module,
                                             llvm::ArrayRef<Register> results) {
  auto used =
      llvm::filter_to_vector<4>(llvm::seq(results.size()), [&](size_t part) {
        return module.readRows.contains(results[part].row);
      });
  return used.size() < results.size() ? used : SmallVector<size_t, 4>();
}

template <typename T>
static Effect load(Space space, Type type,
                   const SmallVector<Register, 4> &results, Address address) {
  return [=](Warp &warp) {
    Lanes<uint64_t> addresses = address.evaluate(warp);
    SmallVector<size_t, 4> used = findPartialUse(warp.block.module, results);
    std::array<Lanes<T>, 4> values{};
    warp.forEachActive([&](unsigned lane) {
      auto read = [&](size_t first, size_t count) {
        if (char *data = warp.access(space, addresses[lane] + first * sizeof(T),
                                     count * sizeof(T), Access::Read, lane))
          for (size_t part = 0; part < count; ++part)
            std::memcpy(&values[first + part][lane], data + part * sizeof(T),
                        sizeof(T));
      };
      // The alignment is still that of the whole vector.
      if (used.empty() || addresses[lane] % (results.size() * sizeof(T)) != 0)
        return read(0, results.size());
      for (size_t part : used)
        read(part, 1);
    });
    for (auto [result, loaded] : llvm::zip_first(results, values)) {
      if (result.bits == type.bits) {
        warp.write(result, loaded);
        continue;
      }
      Lanes<uint64_t> wide;
      llvm::transform(loaded, wide.begin(),
                      [&](T value) { return extend(value, type); });
      warp.write(result, wide);
    }
  };
}

template <typename T>
static Effect store(Space space, Address address,
                    const SmallVector<Register, 4> &sources) {
  return [=](Warp &warp) {
    Lanes<uint64_t> addresses = address.evaluate(warp);
    std::array<Lanes<T>, 4> values;
    for (auto [source, stored] : llvm::zip_first(sources, values))
      stored = warp.read<T>(source);
    warp.forEachActive([&](unsigned lane) {
      if (char *data =
              warp.access(space, addresses[lane], sources.size() * sizeof(T),
                          Access::Write, lane))
        for (size_t part = 0; part < sources.size(); ++part)
          std::memcpy(data + part * sizeof(T), &values[part][lane], sizeof(T));
    });
  };
}

static Effect decodeLoadOrStore(Decoder &d) {
  Space space = takeSpace(d);
  Type type = d.takeType();
  std::optional<size_t> vector = d.takeAny({"v2", "v4"});
  size_t count = vector ? 2 << *vector : 1;
  d.takeAny({"nc", "weak"});
  skipCacheHints(d);
  if (type.bits < 8)
    return d.refuse();
  unsigned &grain = d.symbols.module.sharedGrain;
  if (space == Space::Shared || space == Space::Generic)
    grain = std::min<unsigned>(grain,
                               (d.opcode == "ld" ? 1 : count) * type.bits / 8);

  auto decode = [&]<typename T>(T) {
    if (d.opcode == "ld") {
      auto results = d.results(type, count, Decoder::Width::AtLeast);
      return load<T>(space, type, results, d.address());
    }
    Address address = d.address();
    return store<T>(space, address,
                    d.sources(type, count, Decoder::Width::AtLeast));
  };
  if (type.bits <= 16)
    return type.bits == 8 ? decode(uint8_t()) : decode(uint16_t());
  return forWordType(type, decode);
}

static Effect decodeAddressConversion(Decoder &d) {
  bool isFromGeneric = d.take("to");
  Space space = takeSpace(d);
  d.require({"u64"});
  uint64_t window = space == Space::Shared ? sharedWindow : localWindow;
  if (space == Space::Global)
    window = 0;
  Register result = d.result(b64);
  return lanewise<uint64_t>(
      result,
      [shift = isFromGeneric ? -window : window](uint64_t address) {
        return address + shift;
      },
      d.source(b64));
}

// The last operand says how many of the bytes to read. The others become zero.
static Effect decodeCopy(Decoder &d) {
  if (!d.takeAny({"shared", "shared::cta"}) || !d.take("global"))
    return d.refuse();
  skipCacheHints(d);
  Address to = d.address(), from = d.address();
  uint64_t size = d.immediate();
  if (!llvm::is_contained({4U, 8U, 16U}, size))
    return d.refuse();
  Register used = d.hasOperand() ? d.source(b32) : d.symbols.constant(size);
  return [=](Warp &warp) {
    Lanes<uint64_t> targets = to.evaluate(warp), sources = from.evaluate(warp);
    Lanes<uint32_t> sizes = warp.read<uint32_t>(used);
    warp.forEachActive([&](unsigned lane) {
      if (sizes[lane] > size)
        return warp.fail("a source that is larger than the copy", lane);
      if (sources[lane] % size != 0)
        return warp.fail("misaligned access", lane);
      AsyncCopy copy{uint32_t(targets[lane]), uint32_t(size), {}};
      // An access has a power of two of bytes, and a source need not.
      for (uint32_t done = 0, piece = 0; done < sizes[lane]; done += piece) {
        piece = llvm::bit_floor(sizes[lane] - done);
        if (char *data = warp.access(Space::Global, sources[lane] + done, piece,
                                     Access::Read, lane))
          std::memcpy(&copy.data[done], data, piece);
      }
      if (!warp.access(Space::Shared, copy.address, size, Access::Write, lane))
        return;
      warp.block.shared.setInFlight(copy.address, size, true);
      warp.copies[lane].add(copy);
    });
  };
}

// A copy lands as late as it may, and counts as a write at that moment too.
static void waitForCopies(Warp &warp, uint64_t allowed) {
  warp.forEachActive([&](unsigned lane) {
    warp.copies[lane].wait(allowed, [&](AsyncCopy &copy) {
      warp.block.shared.setInFlight(copy.address, copy.size, false);
      if (char *data = warp.access(Space::Shared, copy.address, copy.size,
                                   Access::Write, lane))
        std::memcpy(data, copy.data.data(), copy.size);
    });
  });
}

static void commitCopies(Warp &warp) {
  warp.forEachActive([&](unsigned lane) { warp.copies[lane].commit(); });
}

static Effect decodeAsync(Decoder &d) {
  d.require({"async"});
  if (d.take("commit_group"))
    return commitCopies;
  if (d.take("wait_group"))
    return
        [allowed = d.immediate()](Warp &warp) { waitForCopies(warp, allowed); };
  if (d.take("wait_all"))
    return [](Warp &warp) {
      commitCopies(warp);
      waitForCopies(warp, 0);
    };
  return decodeCopy(d);
}

Effect sim::decodeMemory(Decoder &d) {
  if (d.opcode == "ld" || d.opcode == "st")
    return decodeLoadOrStore(d);
  if (d.opcode == "cvta")
    return decodeAddressConversion(d);
  if (d.opcode == "cp")
    return decodeAsync(d);
  if (d.opcode != "fence")
    return nullptr;
  d.require({"proxy", "async"});
  d.take("shared::cta");
  return [](Warp &warp) {
    warp.forEachActive([&](unsigned lane) {
      warp.block.shared.fenceProxy(warp.thread(lane));
    });
  };
}
