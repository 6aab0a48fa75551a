#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Frontend/Safetensors.h"

using namespace mlir;
using namespace mlir::bench;
using namespace std::string_literals;
using testing::HasSubstr;

static std::string npyFile(StringRef header, StringRef data) {
  return "\x93NUMPY\x01\x00"s + char(header.size()) + '\0' + header.str() +
         data.str();
}

TEST(Npy, RoundTripsEveryTypeAndRank) {
  for (DType dtype :
       {DType::F32, DType::F16, DType::I1, DType::I32, DType::I64}) {
    for (const SmallVector<int64_t, 4> &shape :
         {SmallVector<int64_t, 4>{}, {5}, {2, 0}, {2, 3, 4}}) {
      HostTensor tensor =
          seededTensor({dtype, shape}, defaultDistribution(dtype), 0, "x");
      HostTensor back = must(decodeNpy(encodeNpy(tensor.ref())));
      EXPECT_EQ(back.spec, tensor.spec);
      EXPECT_EQ(back.data, tensor.data);
    }
  }
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  std::string data;
  for (char value : {1, 4, 2, 5, 3, 6})
    data += "\0\0\0"s + value;
  HostTensor tensor = must(decodeNpy(npyFile(
      "{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }", data)));
  for (int64_t i = 0; i < 6; ++i)
    EXPECT_EQ(tensor.ref().integer(i), i + 1);
}

TEST(Npy, RefusesEveryTruncation) {
  std::string whole = encodeNpy(HostTensor(TensorSpec{DType::F32, {3}}).ref());
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(errorOf(decodeNpy(whole.substr(0, size))),
                HasSubstr(size < 6 ? "not a .npy" : "truncated"));
}

TEST(Npy, NamesWhatItCannotRead) {
  auto problem = [](StringRef descr, StringRef shape) {
    return errorOf(decodeNpy(npyFile(
        formatStr("{{'descr': '{0}', 'fortran_order': False, 'shape': {1}}",
                  descr, shape),
        "")));
  };
  EXPECT_THAT(problem("<u8", "(1,)"), HasSubstr("'<u8' is not a float"));
  EXPECT_THAT(problem("<f4", "(4294967296, 4294967296)"),
              HasSubstr("too large"));
  EXPECT_THAT(problem("<f4", "(1,,2)"), HasSubstr("malformed"));
  EXPECT_THAT(problem("<f4", "(-1,)"), HasSubstr("no usable 'shape'"));
}

static std::string safetensorsFile(StringRef header, StringRef data) {
  return char(header.size()) + std::string(7, '\0') + header.str() + data.str();
}

static Expected<HostTensor> readWeight(StringRef file, StringRef name,
                                       const TensorSpec &spec) {
  RB_TRY_ASSIGN(Safetensors weights,
                Safetensors::parse(llvm::MemoryBuffer::getMemBufferCopy(
                    file, "w.safetensors")));
  return weights.read(name, spec);
}

TEST(Safetensors, ConvertsFloatsAndChecksShapes) {
  std::string file = safetensorsFile(
      R"({"__metadata__":{"a":"b"},"w":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}})",
      "\x00\x3C\x00\xC0"s);
  HostTensor weight = must(readWeight(file, "w", {DType::F32, {2}}));
  EXPECT_EQ(weight.ref().real(0), 1);
  EXPECT_EQ(weight.ref().real(1), -2);
  EXPECT_EQ(errorOf(readWeight(file, "w", {DType::F32, {1, 2}})),
            "w.safetensors: 'w' is 2xf16, but the model needs 1x2xf32");
  EXPECT_THAT(errorOf(readWeight(file, "w", {DType::I32, {2}})),
              HasSubstr("needs 2xi32"));
  EXPECT_THAT(errorOf(readWeight(file, "v", {DType::F32, {2}})),
              HasSubstr("no tensor 'v'"));
  for (size_t size = 9; size < file.size(); ++size)
    EXPECT_THAT(
        errorOf(readWeight(file.substr(0, size), "w", {DType::F32, {2}})),
        HasSubstr("truncated"));
}

TEST(HostTensor, WidensEveryHalfAsAPFloatDoes) {
  for (auto [dtype, semantics] : {std::pair(DType::F16, &APFloat::IEEEhalf()),
                                  std::pair(DType::BF16, &APFloat::BFloat())})
    for (uint32_t count = 0; count < 1 << 16; ++count) {
      auto bits = uint16_t(count);
      APFloat widened(
          TensorRef{{dtype, {}}, reinterpret_cast<const char *>(&bits)}.real(
              0));
      APFloat exact(APFloat(*semantics, APInt(16, bits)).convertToDouble());
      ASSERT_TRUE(exact.isNaN() ? widened.isNaN()
                                : exact.bitwiseIsEqual(widened))
          << count;
    }
}

TEST(Safetensors, RefusesOffsetsThatLie) {
  for (StringRef offsets : {"[4,0]", "[-4,4]", "[0]", "[0,4]"}) {
    std::string header = formatStr(
        R"({{"w":{{"dtype":"F32","shape":[2],"data_offsets":{0}}})", offsets);
    EXPECT_THAT(errorOf(readWeight(safetensorsFile(header, "12345678"), "w",
                                   {DType::F32, {2}})),
                HasSubstr("'w' has"));
  }
}
