#include "RewriteBench/Support/SharedText.h"

#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;

static std::string writeSymbol(StringRef name, int64_t lines, int64_t digits) {
  std::string text = formatStr("  func.func @{0}() {{\n", name);
  for (int64_t line = 0; line < lines; ++line)
    text += formatStr("    %{0} = call @{1}_{0}() : () -> i32\n", line, name);
  return text + "  ^bb1:\n    use dense<\"0x" + std::string(digits, 'A') +
         "\">\n  }\n";
}

TEST(SharedText, AnyKernelComesBackWhole) {
  Chooser random(17);
  std::vector<std::string> symbols{"  module @inner {\n", "  }\n", "\n",
                                   "#loc = loc(\"@0x\":1:1)\n", "@unknown\n"};
  for (int number = 0; number < 30; ++number)
    symbols.push_back(writeSymbol(formatStr("h{0}", number),
                                  random.between(0, 60),
                                  number % 5 ? 2 : 20'000 * (number / 5)));
  TextSharer sharer(/*allowance=*/10'000);
  SharedConstants constants;
  size_t wholeBytes = 0, sharedBytes = 0;
  for (int kernel = 0; kernel < 100; ++kernel) {
    std::string ir = "module {\n" + writeSymbol(formatStr("k{0}", kernel), 2,
                                                random.between(0, 1) * 2000);
    for (const std::string &symbol : symbols)
      if (random.between(0, 3) > 0)
        ir += symbol;
    ir.resize(ir.size() - random.between(0, 8));
    std::string shared =
        sharer.shareKernel(extractConstants(ir, constants), constants);
    ASSERT_EQ(sharer.share(extractConstants(ir, constants), constants), shared);
    SharedConstants used;
    collectConstants(shared, constants, used);
    ASSERT_EQ(expandConstants(shared, used), ir);
    ASSERT_EQ(expandedSize(shared, used), ir.size());
    wholeBytes += ir.size();
    sharedBytes += shared.size();
  }
  for (const auto &[hash, text] : constants)
    sharedBytes += text.size();
  EXPECT_LT(sharedBytes, wholeBytes / 10);
}

TEST(SharedText, OnlyWhatAnEarlierKernelHadIsShared) {
  auto write = [](StringRef kernel) {
    return "module {\n" + writeSymbol(kernel, 50, 2) +
           writeSymbol("helper", 50, 2) + "}";
  };
  TextSharer eager(/*allowance=*/0), patient;
  SharedConstants constants;
  EXPECT_EQ(patient.shareKernel(write("a"), constants), write("a"));
  EXPECT_EQ(patient.shareKernel(write("b"), constants), write("b"));
  EXPECT_EQ(eager.shareKernel(write("a"), constants), write("a"));
  // The kernel's own function stays, even if it is repeated.
  std::string second = eager.shareKernel(write("a"), constants);
  ASSERT_EQ(constants.size(), 1U);
  EXPECT_EQ(second, "module {\n" + writeSymbol("a", 50, 2) + "@" +
                        constants.begin()->first + "\n}");
}
