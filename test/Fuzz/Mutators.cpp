#include "Mutators.h"

#include "llvm/ADT/StringExtras.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using llvm::StringRef;

/// Small, or next to a power of two.
static int64_t awkwardInteger(std::mt19937 &random) {
  if (random() % 2 == 0)
    return int64_t(random() % 24) - 6;
  uint64_t size =
      (uint64_t(1) << std::min<uint64_t>(random() % 72, 63)) - random() % 2;
  return int64_t(random() % 4 == 0 ? -size : size);
}

std::string bench::mutateNumber(StringRef text, std::mt19937 &random) {
  StringRef rest =
      text.drop_front(random() % (text.size() + 1)).drop_until(llvm::isDigit);
  if (rest.empty())
    return "";
  StringRef before = text.drop_back(rest.size()).rtrim("0123456789."),
            after = rest.ltrim("0123456789.");
  constexpr std::array others{"1e308", "1e-320", "null"};
  return before.str() +
         (random() % 8 == 0 ? others[random() % others.size()]
                            : std::to_string(awkwardInteger(random))) +
         after.str();
}

namespace {
struct Field {
  Message *message;
  const FieldDescriptor *descriptor;
};
} // namespace

static void collectFields(Message &message, std::vector<Field> &fields) {
  const auto *reflection = message.GetReflection();
  std::vector<const FieldDescriptor *> present;
  reflection->ListFields(message, &present);
  for (const FieldDescriptor *field : present) {
    fields.push_back({&message, field});
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE)
      continue;
    if (!field->is_repeated())
      collectFields(*reflection->MutableMessage(&message, field), fields);
    for (int index = 0;
         field->is_repeated() && index < reflection->FieldSize(message, field);
         ++index)
      collectFields(*reflection->MutableRepeatedMessage(&message, field, index),
                    fields);
  }
}

static void mutate(Message *message, const FieldDescriptor *field,
                   std::mt19937 &random) {
  const auto *reflection = message->GetReflection();
  bool isWide = field->cpp_type() == FieldDescriptor::CPPTYPE_INT64;
  if (field->is_repeated()) {
    auto index = int(random() % reflection->FieldSize(*message, field));
    if (isWide && random() % 4 > 0)
      reflection->SetRepeatedInt64(message, field, index,
                                   awkwardInteger(random));
    else if (random() % 2 == 0)
      reflection->RemoveLast(message, field);
    else
      reflection->SwapElements(message, field, 0, index);
  } else if (isWide) {
    reflection->SetInt64(message, field, awkwardInteger(random));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    reflection->SetInt32(message, field, int(random() % 18));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT) {
    reflection->SetFloat(message, field,
                         random() % 4 == 0 ? NAN
                                           : float(awkwardInteger(random)));
  } else if (field->name() == "raw_data") {
    std::string bytes = reflection->GetString(*message, field);
    if (int64_t value = awkwardInteger(random); bytes.size() >= sizeof(value))
      std::memcpy(
          &bytes[random() % (bytes.size() / sizeof(value)) * sizeof(value)],
          &value, sizeof(value));
    reflection->SetString(message, field, bytes);
  }
}

std::string bench::mutateOnnxField(StringRef model, std::mt19937 &random) {
  onnx::ModelProto proto;
  std::vector<Field> fields;
  if (proto.ParseFromArray(model.data(), int(model.size())))
    collectFields(proto, fields);
  llvm::erase_if(fields, [](Field field) {
    auto type = field.descriptor->cpp_type();
    return !field.descriptor->is_repeated() &&
           field.descriptor->name() != "raw_data" &&
           (type == FieldDescriptor::CPPTYPE_MESSAGE ||
            type == FieldDescriptor::CPPTYPE_STRING);
  });
  if (fields.empty())
    return "";
  Field field = fields[random() % fields.size()];
  mutate(field.message, field.descriptor, random);
  return proto.SerializeAsString();
}
