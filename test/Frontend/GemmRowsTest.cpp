#include "RewriteBench/Frontend/GemmRows.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;

static std::string utf16(StringRef ascii, bool bigEndian, StringRef mark) {
  std::string text = mark.str();
  for (char c : ascii)
    text += bigEndian ? std::string{0, c} : std::string{c, 0};
  return text;
}

TEST(GemmRows, ReadsCsvAsPeopleSaveIt) {
  std::string clean = "1,20,3,,4,5,6,7\n1,20,3,,4,5,6,7\n";
  std::string quoted = " 1 , \"20\" ,3.0,\"a \"\"b\"\"\nc\",4,5,6,7\n"
                       "\n,,,,\n1,20,3,,4,5,6,7,\n";
  for (const std::string &text : std::vector<std::string>{
           clean, "\xEF\xBB\xBF" + clean, utf16(clean, false, "\xFF\xFE"),
           utf16(clean, true, "\xFE\xFF"), utf16(clean, false, ""),
           "1;20;3;;4;5;6;7\r\n1;20;3;note, with a comma;4;5;6;7",
           "1\t20\t3\t\t4\t5\t6\t7\r1\t20\t3\t\t4\t5\t6\t7\t\t\r",
           "sep=|\n1|20|3||4|5|6|7\n1|20|3||4|5|6|7\n", quoted,
           "ResNet50, batch,64\nm,k,n,,b,m,k,n\n" + clean}) {
    std::vector<GemmRow> rows = must(parseGemmRows(text));
    ASSERT_EQ(rows.size(), 2U) << text;
    EXPECT_EQ(rows[1].perBatch, (GemmShape{1, 1, 20, 3})) << text;
    EXPECT_EQ(rows[0].perSample, (GemmShape{4, 5, 6, 7})) << text;
  }
}

TEST(GemmRows, NamesABadCell) {
  EXPECT_THAT(errorOf(parseGemmRows("title\n1,2x,3,,4,5,6,7")),
              HasSubstr("row 2, column 2: expected a whole number from 1 to "
                        "2147483647, not '2x'"));
  EXPECT_THAT(errorOf(parseGemmRows("1,2,3,,4,5,6,7\ntotal,,,")),
              HasSubstr("row 2, column 1"));
  EXPECT_THAT(errorOf(parseGemmRows("1,2,3,,0,5,6,7")),
              HasSubstr("row 1, column 5"));
  EXPECT_THAT(errorOf(parseGemmRows("1,2,3,,4,5,6")),
              HasSubstr("row 1, column 8"));
  EXPECT_THAT(errorOf(parseGemmRows("1;2.000;3;;4;5;6;7")),
              HasSubstr("row 1, column 2"));
  EXPECT_THAT(errorOf(parseGemmRows("1,2,3,,4,5,6,7,8")),
              HasSubstr("row 1, column 9"));
  EXPECT_THAT(errorOf(parseGemmRows("1,2,\"3,,4,5,6,7")),
              HasSubstr("never closed"));
  EXPECT_THAT(errorOf(parseGemmRows("m,k,n\n")), HasSubstr("no row"));
}
