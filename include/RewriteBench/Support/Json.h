//===- Json.h ---------------------------------------------------*- C++ -*-===//
//
// JSON for plain structs and enums, from one list of fields.
//
// A struct lists its fields once, for both directions:
//
//   static void fields(auto &self, auto field) { field("name", self.name); }
//
// An enum provides `enumNames(E)`, with a name for each value in order.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_JSON_H
#define REWRITEBENCH_SUPPORT_JSON_H

#include "RewriteBench/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace mlir::bench {

namespace json = llvm::json;

template <typename T>
concept JsonRecord =
    requires(T &value) { T::fields(value, [](StringLiteral, auto &) {}); };

template <typename T>
concept NamedEnum = std::is_enum_v<T> && requires(T e) { enumNames(e); };

template <NamedEnum E>
StringRef nameOf(E value) {
  return enumNames(value)[static_cast<size_t>(value)];
}

template <NamedEnum E>
std::optional<E> parseEnum(StringRef name) {
  for (auto [index, candidate] : llvm::enumerate(enumNames(E{})))
    if (name == candidate)
      return static_cast<E>(index);
  return std::nullopt;
}

template <NamedEnum E>
json::Value toJSON(E value) {
  return nameOf(value);
}

template <NamedEnum E>
bool fromJSON(const json::Value &value, E &result, json::Path path) {
  std::optional<E> parsed = parseEnum<E>(value.getAsString().value_or(""));
  if (parsed)
    result = *parsed;
  else
    path.report("unknown name");
  return parsed.has_value();
}

template <typename T>
json::Value encodeMember(const T &member) {
  return member;
}

/// `json::Value` has a constructor for maps, but it does not compile.
template <typename T>
json::Value encodeMember(const std::map<std::string, T> &member) {
  json::Object object;
  for (const auto &[key, value] : member)
    object[key] = value;
  return object;
}

template <typename T>
json::Value encodeMember(const std::optional<T> &member) {
  return member ? encodeMember(*member) : nullptr;
}

template <JsonRecord T>
json::Value toJSON(const T &record) {
  json::Object object;
  T::fields(record, [&](StringLiteral name, const auto &member) {
    object[name] = encodeMember(member);
  });
  return object;
}

/// Unknown fields are ignored. Only `std::optional` members may be missing.
template <JsonRecord T>
bool fromJSON(const json::Value &value, T &record, json::Path path) {
  json::ObjectMapper mapper(value, path);
  bool ok = static_cast<bool>(mapper);
  T::fields(record, [&](StringLiteral name, auto &member) {
    ok = ok && mapper.map(name, member);
  });
  return ok;
}

/// Converts `value` to a `T`. An error has the path, starting at `rootName`.
template <typename T>
Expected<T> decodeJson(const json::Value &value, StringRef rootName) {
  json::Path::Root root(rootName);
  T result;
  if (!fromJSON(value, result, root))
    return root.getError();
  return result;
}

/// As `json::parse`, but refuses nesting that would overflow its stack.
Expected<json::Value> parseJson(StringRef text);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_JSON_H
