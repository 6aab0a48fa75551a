#include "RewriteBench/Support/Files.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Support/Json.h"

#include <csignal>
#include <filesystem>

using namespace mlir;
using namespace mlir::bench;
namespace fs = std::filesystem;

TEST(Files, WritingKeepsLinksAndLeavesNothingBehind) {
  fs::path folder =
      fs::path(testing::TempDir()) / formatStr("100% of {0}", getpid());
  fs::create_directories(folder);
  std::string file = folder / "50%.json", link = folder / "link";
  EXPECT_EQ(toString(writeFile(file, "old")), "");
  fs::create_symlink(file, link);
  EXPECT_EQ(toString(checkWritable(link)), "");
  EXPECT_EQ(must(readFile(file))->getBuffer(), "old");
  EXPECT_EQ(toString(writeFile(link, "new")), "");
  EXPECT_EQ(must(readFile(file))->getBuffer(), "new");
  EXPECT_THAT(toString(checkWritable(folder.string())),
              testing::HasSubstr("it is a folder"));
  EXPECT_EQ(fs::remove_all(folder), 3U);
}

TEST(Files, WritingLeavesTheCallersSignalHandlersAlone) {
  auto *before = std::signal(SIGTERM, SIG_IGN);
  std::string file =
      fs::path(testing::TempDir()) / formatStr("handlers-{0}", getpid());
  EXPECT_EQ(toString(writeFile(file, "")), "");
  EXPECT_EQ(std::signal(SIGTERM, before), SIG_IGN);
  fs::remove(file);
}

TEST(Files, AFullDiskIsAnError) {
  EXPECT_EQ(toString(writeFile("/dev/full", "x")),
            "cannot write '/dev/full': No space left on device");
}

TEST(Json, RefusesDeepNestingOutsideStrings) {
  EXPECT_THAT(errorOf(parseJson(std::string(100000, '['))),
              testing::HasSubstr("nested more than"));
  EXPECT_EQ(errorOf(parseJson("\"\\\"" + std::string(1000, '[') + "\"")), "");
}
