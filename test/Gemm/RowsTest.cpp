#include "RewriteBench/Gemm/Rows.h"
#include "Helpers/Helpers.h"
#include "llvm/ADT/StringExtras.h"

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

static void expectRow(StringRef text) {
  SCOPED_TRACE(text.str());
  std::vector<GemmRow> rows = must(parseGemmRows(text));
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].perBatch, (GemmShape{1, 16, 20, 3}));
  EXPECT_EQ(rows[0].perSample, (GemmShape{4, 5, 6, 7}));
}

TEST(GemmRows, ReadsNotesCommentsAndFormattedNumbers) {
  expectRow("1.6E+01,20,3,,4,5,6,7");
  expectRow("16,00;2,0E+01;3;;4;5;6;7");
  expectRow("16,20,3,,4,5,6,7,a 3\" kernel");
  expectRow("conv1,16,20,3,,4,5,6,7");
  expectRow("# sizes\n16,20,3,,4,5,6,7\n# 1,2,3,,4,5,6,7\n# the end");
  expectRow("m,k,n,,b,m,k,n,notes\n16,20,3,,4,5,6,7,3");
  expectRow("a, b, c, d, e, f, g, h, i, j, k\n16;20;3;;4;5;6;7");
}

TEST(GemmRows, ReadsThousandsSeparatorsThatCannotBeDecimalMarks) {
  for (std::string text :
       {"1,\"12,544\",3,,4,5,6,7", "1;12 544;3;;4;5;6;7",
        "1;12\u00A0544;3;;4;5;6;7", "1\t12'544\t3\t\t4\t5\t6\t7"})
    EXPECT_EQ(must(parseGemmRows(text)).front().perBatch.k, 12544) << text;
  for (std::string text : {"1;12,544;3;;4;5;6;7", "1,12.544,3,,4,5,6,7"})
    EXPECT_THAT(errorOf(parseGemmRows(text)),
                HasSubstr("no decimal or thousands separator"));
}

TEST(GemmRows, FollowsTheHeader) {
  expectRow("m,n,k,,b,m,n,k\n16,3,20,,4,5,7,6");
  expectRow("# M,N,K,Unnamed: 3,Batch,M.1,N.1,K.1\n16,3,20,,4,5,7,6");
  expectRow("m=64,n=32,k=8\n16,20,3,,4,5,6,7");
  expectRow("m,k,n,b,m,k,n\n16,20,3,,4,5,6,7");
  expectRow("m,k,n,b,m,k,n\n16,20,3,4,5,6,7");
  expectRow("m,k,n,batch,b,m,k,n\n16,20,3,64,4,5,6,7");
  expectRow("n,k,m,b,,n,k,m\n7,6,5,4,,3,20,16");
  expectRow("b,m,k,n,,m,k,n\n4,5,6,7,,16,20,3");
  expectRow("b,m,k,n,avg_time(ms),stdev,,b,m,k,n,avg_time(ms),stdev\n"
            "1,16,20,3,0.5,0.1,,4,5,6,7,0.5,0.1");
  EXPECT_THAT(errorOf(parseGemmRows("m,n,k\n16,3,20,,4,5,7,6")),
              HasSubstr("row 1: a header in another order"));
  for (std::string header : {"k,n,m,b,note,k,n,m", "m,m,k,k,n,n,b"})
    EXPECT_THAT(errorOf(parseGemmRows(header + "\n1,2,3,4,5,6,7,8")),
                HasSubstr("which m, k and n go with b"));
}

TEST(GemmRows, AnyOrderOfColumnsAndAnyDialectGiveTheSameRow) {
  using Column = std::pair<std::string, std::string>;
  Chooser random(7);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Column> columns{{"m", "16"}, {"k", "2.0E+01"}, {"n", " 3 "},
                                {"b", "4"},  {"m", "\"5\""},   {"k", "6.00"},
                                {"n", "7"}};
    random.shuffle(columns.begin(), columns.begin() + 3);
    random.shuffle(columns.begin() + 3, columns.end());
    // Notes right after b would leave it unclear which sizes b belongs to.
    auto place = columns.begin() + random.between(0, 7);
    if (place != columns.begin() && place[-1].first == "b")
      --place;
    columns.insert(place, {"layer", "\"a;\t\"\"b\"\",\nc\""});
    StringRef separator = std::array{",", ";", "\t"}[random.between(0, 2)],
              lineEnd = std::array{"\n", "\r\n", "\r"}[random.between(0, 2)];
    expectRow((llvm::join(llvm::make_first_range(columns), separator) +
               lineEnd +
               llvm::join(llvm::make_second_range(columns), separator))
                  .str());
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
  for (std::string error : {"#N/A", "#DIV/0!", "#NAME?", "####"})
    EXPECT_THAT(
        errorOf(parseGemmRows("1,2,3,,4,5,6,7\n" + error + ",2,3,,4,5,6,7")),
        HasSubstr("row 2, column 1"));
  EXPECT_THAT(errorOf(parseGemmRows("m,k,n\n")), HasSubstr("no row"));
}
