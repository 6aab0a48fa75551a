//===- ConformanceTest.cpp ------------------------------------------------===//
//
// ONNX's own test cases, from Debian's libonnx-testdata.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>
#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral dataRoot = "/usr/share/libonnx-testdata/data/";

static OnnxOptions optionsFor(const std::string &folder) {
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(
      must(readFile(folder + "/model.onnx"))->getBuffer().str()));
  OnnxOptions options;
  for (auto [index, input] : llvm::enumerate(model.graph().input()))
    if (std::string path =
            formatStr("{0}/test_data_set_0/input_{1}.pb", folder, index);
        llvm::sys::fs::exists(path))
      options.inputs[input.name()] = path;
  return options;
}

/// With the tolerance of ONNX's own runner.
static void expectClose(const TensorRef &actual, TensorRef expected) {
  // The cases keep the bits of a bf16 in a ui16, and truncate where ONNX now
  // rounds.
  bool isBFloat = actual.spec.dtype == DType::BF16;
  if (isBFloat)
    expected.spec.dtype = DType::BF16;
  ASSERT_EQ(actual.spec.str(), expected.spec.str());
  for (int64_t i = 0; i < actual.spec.elements(); ++i) {
    double want = expected.real(i), got = actual.real(i);
    if (!isFloat(actual.spec.dtype))
      ASSERT_EQ(actual.integer(i), expected.integer(i)) << "at " << i;
    else if (want != got && !(std::isnan(want) && std::isnan(got)))
      ASSERT_NEAR(got, want, 1e-7 + (isBFloat ? 0x1p-7 : 1e-3) * std::abs(want))
          << "at " << i;
  }
}

static bool refuse(Error error) {
  EXPECT_THAT(toString(std::move(error)),
              testing::ContainsRegex("(, in|node|input|tensor) '"));
  return false;
}

/// Returns false if the case is refused.
static bool runCase(Device &device, const std::string &folder) {
  SCOPED_TRACE(folder);
  std::unique_ptr<MLIRContext> context = createContext();
  std::string path = folder + "/model.onnx";
  OnnxOptions options = optionsFor(folder);
  Expected<ImportedModel> model = importOnnx(*context, path, options);
  if (!model)
    return refuse(model.takeError());
  Schedule schedule = must(scheduleModel(*model->module));
  Expected<ModelData> data = ModelData::open(
      schedule,
      {.inputs = options.inputs, .onnx = path, .keepsPlaceholders = true});
  // A few cases have an input of another shape than their model declares.
  if (!data)
    return refuse(data.takeError());
  for (StringRef pipeline : {"uop-lower-direct", "uop-graph-rewrite"})
    for (auto [index, output] :
         llvm::enumerate(must(runSchedule(device, device.target(), schedule,
                                          *data, pipeline, poison.baseline))))
      expectClose(output.ref(),
                  must(readTensorFile(formatStr(
                           "{0}/test_data_set_0/output_{1}.pb", folder, index)))
                      .ref());
  return true;
}

/// Inputs/passing/NAME.txt lists the cases of Debian 12's ONNX that must pass.
static void runSuite(StringRef name) {
  std::string root = (dataRoot + name).str();
  if (!llvm::sys::fs::exists(root))
    GTEST_SKIP() << "libonnx-testdata is not installed";
  std::string list = must(readText(
      formatStr(TEST_SOURCE_DIR "/Onnx/Inputs/passing/{0}.txt", name)));
  SmallVector<StringRef> passing;
  llvm::SplitString(list, passing);
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu));
  for (const auto &entry : std::filesystem::directory_iterator(root)) {
    std::string folder = entry.path().filename();
    bool isListed =
        llvm::is_contained(passing, StringRef(folder).split('_').second);
    EXPECT_EQ(runCase(*device, entry.path()), isListed)
        << name.str() << "/" << folder
        << (isListed ? " is refused" : " is not listed");
  }
}

TEST(OnnxConformance, NodeTestsPassOrAreRefusedByName) { runSuite("node"); }
TEST(OnnxConformance, PyTorchLayersPassOrAreRefusedByName) {
  runSuite("pytorch-converted");
}
TEST(OnnxConformance, PyTorchOperatorsPassOrAreRefusedByName) {
  runSuite("pytorch-operator");
}
