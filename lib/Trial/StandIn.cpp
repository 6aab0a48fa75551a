#include "Externals.h"
#include "Marshal.h"
#include "Values.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

void StandIn::record(const Stub &stub, const std::string &name, Array value) {
  Machine::stepsLeft -= value.size() / 8;
  bool isPrint = stub.kind == Stub::Kind::Print;
  machine.outcome.events.push_back(
      {isPrint ? Observation::Kind::Print : Observation::Kind::Call, name,
       std::move(value)});
}

void StandIn::follow(const Stub &stub, const std::string &name, Address pointer,
                     int depth) {
  Port port{.kind = Port::Kind::Pointer, .element = {8}};
  int64_t size = int64_t(machine.memory.reachOf(pointer));
  Descriptor block{pointer, 0, {size}, {1}};
  std::optional<Array> bytes = gather(machine.memory, port, block, false);
  if (!bytes)
    return;
  if (stub.kind == Stub::Kind::Library &&
      machine.memory.allows(pointer, size, Memory::Writable))
    scatter(*bytes, port, block);
  // An address is no part of what can be observed.
  for (int64_t start = 0; start + 8 <= size; start += 8) {
    Address word = 0;
    std::memcpy(&word, &bytes->bytes[start], 8);
    if (!machine.memory.contains(word, 1))
      continue;
    bytes->undefined.set(start, start + 8);
    if (depth > 0)
      follow(stub, name, word, depth - 1);
  }
  record(stub, name, std::move(*bytes));
}

void StandIn::answer(const Stub &stub, Address frame) {
  Memory &memory = machine.memory;
  uint64_t call = ++calls[stub.name];
  Random random{seed, llvm::xxh3_64bits(stub.name), call};
  std::string callName = formatStr("call {0} to @{1}", call, stub.name);
  auto fail = [&](Fault::Kind kind, const Twine &text) {
    machine.outcome.fault = {kind, text.str()};
  };

  FrameCursor arguments(memory, frame, stub.frame.arguments, stub.isBare);
  if (stub.signature.arguments.empty() && stub.kind != Stub::Kind::Clock)
    record(stub, callName, Array({1}, {0}));
  for (auto [number, port] : llvm::enumerate(stub.signature.arguments)) {
    std::string name = stub.kind == Stub::Kind::Print
                           ? formatStr("printed value {0}", printed++)
                           : formatStr("argument {0} of {1}", number, callName);
    if (!port.isBuffer()) {
      record(stub, name, arguments.takeValue(port));
      continue;
    }
    std::optional<Descriptor> buffer = arguments.takeBuffer(port);
    if (buffer && port.kind == Port::Kind::Pointer) {
      follow(stub, name, buffer->base, /*depth=*/2);
      continue;
    }
    std::optional<Array> contents =
        buffer ? gather(memory, port, *buffer, machine.isOpen) : std::nullopt;
    if (!contents)
      return fail(Fault::Kind::Undefined,
                  "passes @" + stub.name + " a buffer that is not there");
    record(stub, name, *contents);
    // The callee may write to a memref. A library's writes have no shadows, so
    // what it is given counts as defined from now on.
    if (stub.kind == Stub::Kind::Print || port.kind != Port::Kind::MemRef ||
        !gather(memory, port, *buffer, false, Memory::Writable))
      continue;
    if (stub.kind == Stub::Kind::Unknown)
      fillPlainly(*contents, random);
    scatter(*contents, port, *buffer);
  }
  if (stub.kind == Stub::Kind::Library)
    return;

  FrameCursor results(memory, frame, stub.frame.results, stub.isBare);
  for (const Port &port : stub.signature.results) {
    Shape sizes = port.shape;
    llvm::replace(sizes, ShapedType::kDynamic, int64_t(4));
    Array value = port.allocate(sizes);
    fillPlainly(value, random);
    if (stub.kind == Stub::Kind::Clock)
      value.undefined.set();
    if (!port.isBuffer()) {
      results.putValue(value);
      continue;
    }
    std::optional<Descriptor> buffer = allocateBuffer(memory, port, sizes);
    if (!buffer)
      return fail(Fault::Kind::TooLarge, memory.describeLack());
    scatter(value, port, *buffer);
    results.putBuffer(port, *buffer);
  }
}
