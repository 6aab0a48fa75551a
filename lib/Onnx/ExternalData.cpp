#include "RewriteBench/Onnx/ExternalData.h"

#include "Protos.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

/// Tensors also lie in attributes, branches and functions, so this visits every
/// message.
static void collectDataFiles(const google::protobuf::Message &message,
                             StringRef folder, std::set<std::string> &files) {
  if (message.GetDescriptor() == onnx::TensorProto::descriptor()) {
    for (const onnx::StringStringEntryProto &entry :
         static_cast<const onnx::TensorProto &>(message).external_data()) {
      SmallString<128> file = folder;
      llvm::sys::path::append(file, entry.value());
      if (entry.key() == "location")
        files.emplace(file);
    }
    return;
  }
  const google::protobuf::Reflection &reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor *> fields;
  reflection.ListFields(message, &fields);
  for (const google::protobuf::FieldDescriptor *field : fields) {
    if (!field->message_type())
      continue;
    if (!field->is_repeated()) {
      collectDataFiles(reflection.GetMessage(message, field), folder, files);
      continue;
    }
    for (int index : llvm::seq(reflection.FieldSize(message, field)))
      collectDataFiles(reflection.GetRepeatedMessage(message, field, index),
                       folder, files);
  }
}

std::set<std::string> bench::listExternalData(StringRef path) {
  std::set<std::string> files;
  StringRef folder = llvm::sys::path::parent_path(path);
  if (onnx::ModelProto model; path.ends_with_insensitive(".onnx") &&
                              !errorToBool(parseModel(path, model)))
    collectDataFiles(model, folder, files);
  if (onnx::TensorProto tensor; path.ends_with_insensitive(".pb") &&
                                !errorToBool(parseTensor(path, tensor)))
    collectDataFiles(tensor, folder, files);
  return files;
}
