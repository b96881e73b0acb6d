#include "support/support.hpp"
#include <barocline/config/namelist.hpp>

#include <fmt/format.h>
#include <rapidcheck.h>

namespace barocline::test {
namespace {

using std::nullopt;
using testing::ElementsAre;

io::NamelistGroup parse_group(const std::string& body) {
  return io::read_namelist("&g " + body + " /", "file").at(0);
}

TEST(Namelist, ReadsEachKindOfValue) {
  const auto group = parse_group(R"(A = 1.5D2, b=.T. c = F, n = +3 ! a comment, with / and '
    text = 'it''s "so" / ! *  ', other = "w*""u", bare = word, sn%name = 'x', sn(2)%n = 4)");
  EXPECT_EQ(group.find_scalar<double>("a"), 150);
  EXPECT_EQ(group.find_scalar<bool>("b"), true);
  EXPECT_EQ(group.find_scalar<bool>("c"), false);
  EXPECT_EQ(group.find_scalar<int>("n"), 3);
  EXPECT_EQ(group.find_scalar<std::string>("text"), R"(it's "so" / ! *)");
  EXPECT_EQ(group.find_scalar<std::string>("other"), "w*\"u");
  EXPECT_EQ(group.find_scalar<std::string>("bare"), "word");
  EXPECT_EQ(group.find_scalar<std::string>("sn%name"), "x");
  EXPECT_EQ(group.find_scalar<int>("sn(2)%n"), 4);
  EXPECT_EQ(group.find_scalar<int>("absent"), nullopt);
}

TEST(Namelist, ArraysSupportRepeatCountsNullValuesAndSubscripts) {
  EXPECT_THAT(parse_group("a = 2*7, , 1,\n 2* 3,,").get_array<int>("a"),
              ElementsAre(7, 7, nullopt, 1, nullopt, nullopt, 3));
  EXPECT_THAT(parse_group("a = 1 2 3 a(2) = 8, 9, 10").get_array<int>("a"),
              ElementsAre(1, 8, 9, 10));
  EXPECT_THAT(parse_group("a(0:4:2) = 3*5 a( :1 ) = 6").get_array<int>("a", 0),
              ElementsAre(6, nullopt, 5, nullopt, 5));
  EXPECT_THAT(parse_group("a = t f t = 2").get_array<bool>("a"), ElementsAre(true, false));
  EXPECT_THAT(parse_group("a = 2*'x y'").get_array<std::string>("a"), ElementsAre("x y", "x y"));
}

TEST(Namelist, AcceptsAllTerminatorsAndIgnoresTextBetweenGroups) {
  const auto groups = io::read_namelist(
      "A title & more\n!&off a=1 /\n $ONE a=1 $END\n&two &end &three\n/ text", "file");
  ASSERT_EQ(groups.size(), 3);
  EXPECT_EQ(groups[0].get_name(), "one");
  EXPECT_EQ(groups[2].get_name(), "three");
}

TEST(Namelist, IgnoresDigitsAndNonAsciiTextAfterGroup) {
  EXPECT_EQ(io::read_namelist("&a x = 1\n/ 2nd try\n\u00e9t\u00e9 &off\n&b /", "file").size(), 2);
}

// The expected values in the next three tests are those that gfortran 12.2 reads.
TEST(Namelist, ReadsAllFormsOfRealNumbers) {
  for (const auto& [text, expected] : {std::pair{"2.9+2", 290.0},
                                       {"2.9-2", 0.029},
                                       {"29+1", 290},
                                       {"1q2", 100},
                                       {"1.Q-2", 0.01},
                                       {"1.e2", 100},
                                       {".5", 0.5},
                                       {"-.5d+1", -5},
                                       {"+5.", 5},
                                       {"007", 7},
                                       {"1e-400", 0}})
    EXPECT_EQ(io::parse_fortran_real(text), expected) << text;
  for (const char* text : {"1e", "1e+", "1+", "1.d", ".", "-.", ".e2", "e2", "1.0_8", "0x10", ""})
    EXPECT_EQ(io::parse_fortran_real(text), nullopt) << text;
}

TEST(Namelist, ReadsSemicolonsAndNegativeStrides) {
  EXPECT_THAT(parse_group("a=1;;3;n=2").get_array<int>("a"), ElementsAre(1, nullopt, 3));
  EXPECT_THAT(parse_group("a(4:1:-1)=1,2,3,4").get_array<int>("a"), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(parse_group("a(3:2:-1)=1,2").get_array<int>("a"), ElementsAre(nullopt, 2, 1));
}

TEST(Namelist, FindsAGroupInAnySurroundingText) {
  for (const char* text : {"$Id: t 12 $\n&g x=1 /",
                           "$Id$\n&g x=1/",
                           "text &g x=1 /",
                           "# &g x=1 /\n&g x=2 /",
                           "a ! &g x=2 /\n&g x=1 /",
                           "R&D it's\n&g x=1 /",
                           "&h junk ' ( \n&g x=1 /",
                           "&h y=1\n&g x=1 /",
                           "&h y=1/3 /\n&g x=1 /",
                           "&g x=1,&END",
                           "$g x=1 $end",
                           "&g x=1 &endg",
                           "&g;x=1/",
                           "&g!c\nx=1/",
                           "&g x=1 /text",
                           "&g x=1\n/text",
                           "&g x=1 //",
                           "&g x=1, /end",
                           "&g x=1 / 2nd",
                           "\u00a0&g x=1 /",
                           "&h y=1 / &g x=1 /",
                           "&end\n&g x=1 /"}) {
    const auto groups = io::read_namelist(text, "file");
    const auto group = std::ranges::find(groups, "g", &io::NamelistGroup::get_name);
    ASSERT_NE(group, groups.end()) << text;
    EXPECT_EQ(group->find_scalar<int>("x"), 1) << text;
  }
}

TEST(Namelist, ErrorsReportLineNumber) {
  const auto get_error = [](const std::string& body) {
    return capture_input_error([&] { parse_group(body).get_array<double>("a"); });
  };
  EXPECT_THAT(get_error("\na = 1.0.0"), HasSubstr("file:2: a: expected a number, got 1.0.0"));
  EXPECT_THAT(get_error("a = nan"), HasSubstr("expected a number"));
  EXPECT_THAT(get_error("\n\na = 'open"), HasSubstr("file:3: expected a closing quotation mark"));
  EXPECT_THAT(get_error("a = 1\nb\u00a0= 2"), HasSubstr("file:2: expected ASCII text"));
  EXPECT_THAT(get_error("a = 1/3"), HasSubstr("a / inside a value"));
  EXPECT_THAT(get_error("a = 1 / 3"), HasSubstr("a / inside a value"));
  EXPECT_THAT(get_error("a = +-1"), HasSubstr("expected a number, got +-1"));
  EXPECT_THAT(get_error("a((1) = 1"), HasSubstr("expected a closing parenthesis"));
  EXPECT_THAT(get_error("a = /data/file"), HasSubstr("a / inside a value"));
  EXPECT_THAT(get_error("a = 1e400"), HasSubstr("expected a number"));
  EXPECT_THAT(get_error("a = 1\n&h"), HasSubstr("file:1: expected a closing / for the group &g"));
  EXPECT_THAT(get_error("a(0) = 1"), HasSubstr("at least 1"));
  EXPECT_THAT(get_error("a(1,2) = 1"), HasSubstr("one subscript"));
  EXPECT_THAT(get_error("a(1:2) = 3*1"), HasSubstr("values that fit the subscript"));
  EXPECT_THAT(get_error("a = 99999999999*1"), HasSubstr("at most 1000000 values"));
}

TEST(Namelist, RandomArraysRoundTrip) {
  EXPECT_TRUE(rc::check([] {
    const auto draw_separator = [] {
      return *rc::gen::element<std::string>(",", " ", " ,\n", "\r\n", "\t, ! it's / 3\n");
    };
    const auto numbers = *rc::gen::container<std::vector<double>>(rc::gen::arbitrary<double>());
    const auto texts = *rc::gen::container<std::vector<std::string>>(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a'\"/!*&=,( #"))));
    std::string body = *rc::gen::element("x =", "X=", "x(1) =\n", "X( 1: )=");
    std::vector<std::optional<double>> expected_numbers;
    for (const double number : numbers) {
      const int count = *rc::gen::inRange(1, 4);
      std::string word = fmt::format("{:.17e}", number);
      std::ranges::replace(word, 'e', *rc::gen::element('e', 'E', 'd', 'D'));
      body += (count > 1 ? fmt::format("{}*{}", count, word) : word) + draw_separator();
      expected_numbers.insert(expected_numbers.end(), count, number);
    }
    body += " s = ";
    std::vector<std::optional<std::string>> expected_texts;
    for (const std::string& text : texts) {
      const char quote = *rc::gen::element('\'', '"');
      body += quote;
      for (const char letter : text) body.append(letter == quote ? 2 : 1, letter);
      body += fmt::format("z{}{}", quote, draw_separator());
      expected_texts.emplace_back(text + 'z');
    }
    const bool is_same = parse_group(body).get_array<double>("x") == expected_numbers &&
                         parse_group(body).get_array<std::string>("s") == expected_texts;
    RC_ASSERT(is_same);
  }));
}

TEST(Namelist, RandomTextParsesOrThrowsInputError) {
  EXPECT_TRUE(rc::check([] {
    const auto body = *rc::gen::container<std::string>(
        rc::gen::elementOf(std::string("aa==12*,:()%'\"/&$! \n.")));
    const std::string message =
        capture_input_error([&] { parse_group("a" + body).get_array<double>("a"); });
    RC_ASSERT(message.starts_with("file:") || message == "(no error)");
  }));
}

} // namespace
} // namespace barocline::test
