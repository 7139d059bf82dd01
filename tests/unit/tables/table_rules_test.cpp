// The rules for delimited text, each on a file that needs it and on one that must be left alone.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "support/tables.h"

namespace labport::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

TEST(TableHeader, AFirstRowOfTheSameShapeIsData) {
  for (const char* text :
       {"TCGA-AB-2802\nTCGA-A1-A0SB\nTCGA-3C-AAAU\n", "P9\nP10\nP11\n", "A01\nB02\nH12\n",
        "1001\n1002\n1003\n", "P1,lung,61\nP2,skin,55\nP3,lung,7\n", "A,10\nB,25\nC,31\n",
        "2024-01-02,x\n2024-01-03,y\n2024-01-04,z\n"}) {
    const ReadTable table = read_text(text);
    EXPECT_THAT(table.rows, SizeIs(3)) << text;
    EXPECT_THAT(table.warnings, HasSubstr("`header` as true")) << text;
    EXPECT_THAT(read_text(text, {.header = true}).rows, SizeIs(2)) << text;
  }
}

TEST(TableHeader, AFirstRowThatCouldBeEitherIsNamed) {
  for (const std::string text :
       {"TP53\nKRAS\nEGFR\n", "KRAS\nTP53\nBRCA1\n", "Kras\nBrca1\nBrca2\n",
        "site,2019,2020\nlung,1500,30\nskin,2300,45\n"}) {
    const ReadTable table = read_text(text);
    EXPECT_THAT(table.rows, SizeIs(2)) << text;
    EXPECT_THAT(table.warnings,
                AllOf(HasSubstr(text.substr(0, 4)), HasSubstr("`header` as false")));
  }
}

TEST(TableHeader, AnEvidentHeaderGetsNoWarning) {
  for (const char* text :
       {"gene\nTP53\nKRAS\n", "ID\nP1\nP2\n", "Patient\nTCGA-AB-2802\nTCGA-AB-2803\n",
        "S1,S2\n1,2\n3,4\n", "site,stage\nlung,early\nskin,late\n",
        "gene,2019,2020\nTP53,1,2\nKRAS,3,4\n"}) {
    const ReadTable table = read_text(text);
    EXPECT_THAT(table.rows, SizeIs(2)) << text;
    EXPECT_EQ(table.warnings, "") << text;
  }
}

TEST(TableHeader, RowNamesThatRWritesGetAColumn) {
  const ReadTable table = read_text("mean\tp\nTP53\t1.5\t0.2\nKRAS\t2.5\t0.1\n");
  EXPECT_THAT(table.names, ElementsAre("row_name", "mean", "p"));
  EXPECT_THAT(table.rows, ElementsAre("TP53|1.5|0.2", "KRAS|2.5|0.1"));
}

TEST(TableHeader, ARowOfUnitsIsLeftOut) {
  for (const std::string units : {",kg,years", ",-,-", "-,[kg],(y)"}) {
    const std::string text = "id,weight,age\n" + units + "\nA,70,61\nB,80,9\n";
    const ReadTable table = read_text(text);
    EXPECT_THAT(table.rows, ElementsAre("A|70|61", "B|80|9")) << units;
    EXPECT_EQ(table.types.at(2), ColumnType::integer);
    EXPECT_THAT(table.warnings, HasSubstr("taken for units"));
    EXPECT_THAT(read_text(text, {.header = true}).rows, SizeIs(3));
  }
  for (const std::string first : {"Z,-,-", "Z,ND,ND", ",<5,<5", ",60,", ",NA,NA"}) {
    EXPECT_THAT(read_text("id,weight,age\n" + first + "\nA,70,61\nB,80,9\n").rows, SizeIs(3))
        << first;
  }
}

TEST(TableHeader, OneColumnOfDecimalCommasKeepsItsHeader) {
  const std::string text = "dose\n1,5\n2\n3,25\n";
  const ReadTable table = read_text(text);
  EXPECT_THAT(table.names, ElementsAre("dose"));
  EXPECT_THAT(table.rows, ElementsAre("1.5", "2", "3.25"));
  EXPECT_THAT(table.warnings, HasSubstr("`decimal_mark`"));
  EXPECT_THAT(read_text("title\n1,5\n2,7\n", {.decimal_mark = tables::DecimalMark::point}).rows,
              ElementsAre("1|5", "2|7"));
}

TEST(TableSections, TheFirstDataSectionIsTheDefaultSheet) {
  const std::string text =
      "[Header],,\nName,run 1,\n,,\n[Reads],,\n151,,\n[X_Data],,\nid,well,n\nS1,A1,3\n\n"
      "[Cloud_Data]\nid,project\nS1,p\n";
  const ReadTable table = read_text(text);
  EXPECT_THAT(table.rows, ElementsAre("S1|A1|3"));
  EXPECT_THAT(table.warnings, AllOf(HasSubstr("\"Cloud_Data\""), HasSubstr("`sheet`")));
  EXPECT_THAT(read_text(text, {.sheet = "cloud_data"}).rows, ElementsAre("S1|p"));
  EXPECT_EQ(try_read_text(text, {.sheet = "Other"}).error().reason.id, "sheet_not_found");
  EXPECT_THAT(read_text("Bracket Type=4,\r\nFile Name\r\nblank_01\r\ns_01\r\n").names,
              ElementsAre("File Name"));
}

TEST(TableSections, BracketsInCellsAreNoSections) {
  EXPECT_THAT(read_text("adduct\n[M+H]\n\n[Other]\n").rows, SizeIs(2));
  EXPECT_THAT(read_text("id,note\nP1,\"seen\n\n[Plan]\nnone\"\nP2,x\n").rows, SizeIs(2));
  EXPECT_THAT(read_text("age\n1\n\n[Not Available]\n3\n").rows, ElementsAre("1", "NULL", "3"));
}

TEST(TableQuotes, AStrayQuoteIsText) {
  for (const char separator : {'\t', ','}) {
    const auto rows_of = [&](std::string text) {
      std::ranges::replace(text, '|', separator);
      const ReadTable table =
          read_text("id" + std::string{separator} + "note" + separator + "n\n" + text);
      EXPECT_THAT(table.warnings, HasSubstr("line 2"));
      return table.rows;
    };
    EXPECT_THAT(rows_of("P1|\"big|1\nP2|ok|2\nP3|2\"|3\n"),
                ElementsAre("P1|\"big|1", "P2|ok|2", "P3|2\"|3"));
    EXPECT_THAT(rows_of("P1|\"Big\" mass|1\nP2|\"ok\"|2\n"),
                ElementsAre("P1|\"Big\" mass|1", "P2|ok|2"));
    EXPECT_THAT(rows_of("P1|\"big|1\nP2|ok|2\n"), ElementsAre("P1|\"big|1", "P2|ok|2"));
  }
}

TEST(TableQuotes, ACellMaySpanLinesAndHoldTabs) {
  const ReadTable table = read_text("id\tn\tnote\nP1\t1\t\"two\nlines\"\nP2\t2\t\"a\tb\"\n");
  EXPECT_THAT(table.rows, ElementsAre("P1|1|two\nlines", "P2|2|a\tb"));
  EXPECT_EQ(table.warnings, "");
  EXPECT_THAT(try_read_text("id,n,note\nP1,1,\"two\nlines\nP2,2,x\n").error().message,
              HasSubstr("Line 2"));
}

TEST(TableRows, ACutLastRowIsLeftOut) {
  for (const std::string cut : {"C,31", "C", "C,3100,\"two wo", "C,\"3"}) {
    const ReadTable table = read_text("id,n,note\nA,1,x\nB,2,y\n" + cut);
    EXPECT_THAT(table.rows, ElementsAre("A|1|x", "B|2|y")) << cut;
    EXPECT_TRUE(table.incomplete);
    EXPECT_THAT(table.warnings, HasSubstr("line 4"));
  }
  EXPECT_EQ(read_text("id,n,note\nA,1,x\nB,2,").warnings, "");
}

TEST(TableRows, ARaggedRowThatMayBeShiftedIsLeftOut) {
  for (const std::string ragged : {"B,55", "B,lung, left,55", "B,lung,5,5"}) {
    const std::string text = "id,site,age\nA,lung,61\n\n" + ragged + "\nC,skin,60\n";
    const ReadTable table = read_text(text);
    EXPECT_THAT(table.rows, ElementsAre("A|lung|61", "C|skin|60")) << ragged;
    EXPECT_TRUE(table.incomplete);
    EXPECT_THAT(table.warnings, AllOf(HasSubstr("line 4"), HasSubstr("`keep_ragged_rows`")));
    EXPECT_THAT(read_text(text, {.keep_ragged_rows = true}).rows, SizeIs(3));
  }
}

TEST(TableRows, AShortRowThatFitsOnlyFromTheLeftIsKept) {
  ReadTable table = read_text("id,site,age\nA,lung,61\nB,bone\nC,skin,60\n");
  EXPECT_EQ(table.rows.at(1), "B|bone|NULL");
  EXPECT_THAT(table.warnings, HasSubstr("line 3"));
  table = read_text("id,a,b\nA,1,2\nB,3\nC,4\nD,5\nE,6,7\n");
  EXPECT_THAT(table.rows, SizeIs(5));
  EXPECT_FALSE(table.incomplete);
}

TEST(TableRows, RowsThatOmitTheirEmptyEndsAreKept) {
  for (const std::string text : {"id,site,drug\nA,lung,x\nB,bone\nC,skin,y\nD,liver\n",
                                 "id,site,Notes\nA,lung,x\nB,bone\nC,skin,y\nD,liver,z\n"}) {
    const ReadTable table = read_text(text);
    ASSERT_THAT(table.rows, SizeIs(4)) << text;
    EXPECT_EQ(table.rows.at(1), "B|bone|NULL");
    EXPECT_FALSE(table.incomplete);
  }
  // A writer that ends C with an empty cell did not omit B's.
  EXPECT_TRUE(read_text("id,site,note\nA,lung,x\nB,big\nC,skin,\n").incomplete);
}

TEST(TableTotals, AmongWordsTheNumbersShowATotalWhateverItIsCalled) {
  for (const std::string closing :
       {"Guztira,69,15.3", "Cyfanswm,69,", "Batezbeste,23,5.1", "Total général,69,", "Total,,",
        "Guztira,69,15.3\nBatezbeste,23,5.1", "Total,69,15.3\nStd Dev,10.1,1.97"}) {
    const ReadTable table =
        read_text("organ,a,b\nLiver,12,3.5\nLung,25,4.5\nSkin,32,7.3\n" + closing + "\n");
    EXPECT_THAT(table.rows, SizeIs(3)) << closing;
    EXPECT_THAT(table.warnings, HasSubstr("left out")) << closing;
  }
}

TEST(TableTotals, TheLabelMayBeInAnyColumnAndTheMeansRounded) {
  for (const std::string text :
       {"dose,id\n10,S1\n20,S2\n35,S3\n65,Total\n", "dose,id\n10,S1\n20,S2\n35,S3\n65,Guztira\n",
        "arm,id,dose\nA,S1,10\nA,S2,20\nA,S3,35\nA,Total,65\n",
        "id,dose\nS1,10\nS2,20\nS3,35\n-,65\n",
        "n,id,dose\n1,S1,10\n2,S2,20\n3,S3,35\n4,Total,65\n",
        "sex,n\nMale,12\nFemale,25\nOther,1\nAll,38\n",
        "id,age,dose\nS1,61,10\nS2,55,20\nS3,41,35\nGuztira,3,65\n",
        "id,a,b\nS1,12.1,1.22\nS2,25.3,1.35\nS3,32.0,1.71\nBatezbeste,23.1,1.43\n"}) {
    EXPECT_THAT(read_text(text).rows, SizeIs(3)) << text;
  }
}

TEST(TableTotals, AClosingRowOfSumsOrMeansIsLeftOut) {
  for (const std::string closing :
       {"Total,x,60", "TOTAL:,,60", "Kokku,,60", "Укупно,,60", "合计,,60", ",,60", "Media,,20",
        "All (n=3),,60", "Mean,,20\nSD,,10", "Sum,,60\nSource: the lab,,"}) {
    for (const std::string rows :
         {"A,x,10\nB,y,20\nC,x,30\n", "S1,x,10\nS2,y,20\nS3,x,30\n", "1,x,10\n2,y,20\n3,x,30\n",
          "liver,x,10\nlung,y,20\nskin,x,30\n"}) {
      const std::string text = fmt::format("sample,site,dose\n{}{}\n", rows, closing);
      const ReadTable table = read_text(text);
      EXPECT_THAT(table.rows, SizeIs(3)) << text;
      EXPECT_THAT(table.warnings, HasSubstr("`keep_totals`")) << text;
      EXPECT_GT(read_text(text, {.keep_totals = true}).rows.size(), 3U);
    }
  }
  EXPECT_THAT(read_text("id;x\nS1;1,5\nS2;2,0\nS3;2,0\nSnitt;1,83\n").rows, SizeIs(3));
}

TEST(TableTotals, ARowThatIsLikeTheRestIsDataWhateverItHolds) {
  for (const std::string rows :
       {"A,10\nB,20\nC,30\n", "S1,10\nS2,20\nS3,30\nS4,60\n", "Ann,10\nBob,20\nCharlotte,30\n",
        "WT,10\nKO,20\nRescue,30\n", "1,10\n2,20\n3,30\n", "S1,5\nS2,5\nBlank,5\n",
        "S1,0\nS2,0\nBlank,0\n", "S1,10\nS2,20\nControl,17\n", "low,10\nhigh,30\nmid,20\n",
        "S1,10\nS2,20\nControl,30\n", "S1,21\nS2,23\nS3,22\nNTC,22\n", "S1,10\nS2,20\nX,30\n",
        "TP53,10\nBRCA1,20\nKRAS,30\n", "TP53,1\nBRCA1,3\nIDH1,2\nKRAS,2\n",
        "chr1,10\nchr2,30\nchrX,20\n", "AML,10\nCML,20\nALL,30\n", "Ann,12\nBob,25\nCyd,37\n",
        "2023-01-01,10\n2023-01-02,20\n2023-01-03,30\n"}) {
    const ReadTable table = read_text("sample,dose\n" + rows);
    EXPECT_EQ(std::ssize(table.rows), std::ranges::count(rows, '\n')) << rows;
    EXPECT_EQ(table.warnings, "") << rows;
  }
}

TEST(TableTotals, ATypicalLineAmongDosagesIsData) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 40; ++round) {
    std::string text = "line";
    for (int marker = 0; marker < 60; ++marker) text += fmt::format(",m{}", marker);
    for (int line = 0; line <= 8; ++line) {
      text += line < 8 ? fmt::format("\nL{}", line) : "\nMorex";
      for (int marker = 0; marker < 60; ++marker) text += {',', "0000000112"[random() % 10]};
    }
    EXPECT_THAT(read_text(text + "\n").rows, SizeIs(9)) << text;
  }
}

TEST(TableTotals, ASubtotalOrAnUnclearRowIsKeptAndNamed) {
  ReadTable table = read_text("site,n\nliver,10\nlung,20\nTotal,30\nskin,5\n");
  EXPECT_THAT(table.rows, SizeIs(4));
  EXPECT_THAT(table.warnings, HasSubstr("Row 3"));
  table = read_text("site,n\nliver,10\nlung,20\nskin,30\nbrain,60\n");
  EXPECT_THAT(table.rows, SizeIs(4));
  EXPECT_THAT(table.warnings, HasSubstr("brain"));
  table = read_text("site,age\nlung,50\nskin,70\n,60\n");
  EXPECT_THAT(table.rows, SizeIs(3));
  EXPECT_THAT(table.warnings, HasSubstr("may be chance"));
}

// The cells of a column beside one of ids.
ReadTable read_column(std::string_view name, const std::vector<std::string>& cells,
                      const tables::Options& options = {}, char separator = '\t') {
  std::string text = fmt::format("id{}{}\n", separator, name);
  for (const std::string& cell : cells) text += fmt::format("x{}{}\n", separator, cell);
  ReadTable table = read_text(text, options);
  for (std::string& row : table.rows) row.erase(0, 2);
  return table;
}

TEST(TableCells, MarksAmongNumbersAreNull) {
  for (const char* mark :
       {"-Inf", "inf", "+Infinity", "∞", "-nan", "[Not Available]", "[Not Done]", "'--", "--"}) {
    const ReadTable table = read_column("v", {"1", mark, "3"});
    EXPECT_THAT(table.rows, ElementsAre("1", "NULL", "3"));
    EXPECT_THAT(table.types, ElementsAre(ColumnType::text, ColumnType::integer));
    EXPECT_THAT(table.warnings, HasSubstr(mark));
  }
}

TEST(TableCells, AmongWordsOnlyNaAndThePortalsMarksAreNull) {
  EXPECT_THAT(read_column("v", {"lung", "NA", "[Unknown]", "'--", "Na", "Inf", "-", "[ring]"}).rows,
              ElementsAre("lung", "NULL", "NULL", "NULL", "Na", "Inf", "-", "[ring]"));
  EXPECT_THAT(read_column("v", {"AG", "NA", "BB"}).rows, ElementsAre("AG", "NULL", "BB"));
  const ReadTable countries = read_column("v", {"NL", "NA", "NG"});
  EXPECT_THAT(countries.rows, ElementsAre("NL", "NA", "NG"));
  EXPECT_THAT(countries.warnings, HasSubstr("`missing`"));
}

TEST(TableCells, MissingAddsMarksOrTurnsThemOff) {
  using Marks = std::vector<std::string>;
  EXPECT_THAT(
      read_column("v", {"1.5", "-9", "-9.0", "?", "NA"}, {.missing = Marks{"-9", "?"}}).rows,
      ElementsAre("1.5", "NULL", "NULL", "NULL", "NULL"));
  EXPECT_THAT(read_column("v", {"NL", "NA"}, {.missing = Marks{"NA"}}).rows,
              ElementsAre("NL", "NULL"));
  EXPECT_THAT(read_column("v", {"HA1", "NA"}, {.missing = Marks()}).rows, ElementsAre("HA1", "NA"));
  EXPECT_THAT(read_column("v", {"HA1", "NA"}, {.text_columns = {"v"}}).rows,
              ElementsAre("HA1", "NA"));
}

TEST(TableCells, SignedScoresAndCodesStayAsWritten) {
  EXPECT_THAT(read_column("v", {"+1", "-", "0"}).rows, ElementsAre("+1", "-", "0"));
  EXPECT_THAT(read_column("v", {"+1", "—"}).rows, ElementsAre("+1", "—"));
  EXPECT_THAT(read_column("v", {"+1.5", "-", "-2"}).rows, ElementsAre("1.5", "NULL", "-2"));
  for (const char* name : {"icd", "ICD9_dx", "dxCode", "Diagnosis code", "diag_1"}) {
    EXPECT_THAT(read_column(name, {"250.00", "174.9"}).rows, ElementsAre("250.00", "174.9"))
        << name;
  }
  for (const char* name :
       {"acid", "ENCODE", "code_rate", "CIE_L", "icd_days", "age_at_diagnosis"}) {
    EXPECT_THAT(read_column(name, {"250.00", "174.9"}).rows, ElementsAre("250", "174.9")) << name;
  }
}

TEST(TableCells, ChromosomesAreNamesAndNotNumbersGoneWrong) {
  EXPECT_EQ(read_column("Chromosome", {"1", "17", "X"}).warnings, "");
  EXPECT_THAT(read_column("chromosome_count", {"46", "47", "X"}).warnings, HasSubstr("TRY_CAST"));
}

TEST(TableCells, APointBeforeThreeDigitsMayGroupThousands) {
  const std::vector<std::string> cells{"1.200", "12.500", "980"};
  for (const char separator : {';', '\t'}) {
    const ReadTable table = read_column("v", cells, {}, separator);
    EXPECT_EQ(table.rows, cells);
    EXPECT_THAT(table.warnings, HasSubstr("`decimal_mark`"));
  }
  EXPECT_THAT(read_column("v", cells, {.decimal_mark = tables::DecimalMark::comma}).rows,
              ElementsAre("1200", "12500", "980"));
  EXPECT_THAT(read_column("v", {"1.200", "12.345"}, {}, ',').rows, ElementsAre("1.2", "12.345"));
  EXPECT_THAT(read_column("v", {"1.200", "0.345"}, {}, ';').rows, ElementsAre("1.2", "0.345"));
}

TEST(TableCells, ATwoDigitYearInTheFutureNeedsItsCentury) {
  const std::vector<std::string> cells{"25/03/68", "14/07/05"};
  const ReadTable table = read_column("v", cells, {.date_format = "%d/%m/%y"});
  EXPECT_EQ(table.rows, cells);
  EXPECT_THAT(table.warnings, AllOf(HasSubstr("25/03/68"), HasSubstr("`century`")));
  EXPECT_THAT(read_column("v", cells, {.date_format = "%d/%m/%y", .century = 1930}).rows,
              ElementsAre("1968-03-25", "2005-07-14"));
  const ReadTable past = read_column("v", {"25/03/75", "14/07/05"}, {.date_format = "%d/%m/%y"});
  EXPECT_THAT(past.rows, ElementsAre("1975-03-25", "2005-07-14"));
  EXPECT_THAT(past.warnings, IsEmpty());
}

}  // namespace
}  // namespace labport::test
