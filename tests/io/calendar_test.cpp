#include "support/support.hpp"
#include <barocline/core/calendar.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/netcdf/time_units.hpp>

#include <rapidcheck.h>

namespace barocline::test {
namespace {

TEST(Calendar, ParsesCommonFormatsAndRejectsAmbiguousDates) {
  const io::Calendar calendar;
  const auto normalise_date = [&](const char* text) {
    return calendar.format_time(calendar.to_seconds(io::parse_date(text)));
  };
  for (const char* text : {"2020-01-04 12:00:00", " 2020-1-4T12:00Z ", "2020/01/04  12:00:00.0 UTC",
                           "20200104-12:00:00", "2020-JAN-04 12", "2020-01-04T12:00:00+00:00"})
    EXPECT_EQ(normalise_date(text), "2020-01-04 12:00:00");
  for (const char* text :
       {"04/01/2020", "1/4/20", "04-01-20", "2020-01-04T12:00+02:00", "2020-01-04 25:00", ""})
    EXPECT_THAT(capture_input_error([&] { normalise_date(text); }), HasSubstr("year first"))
        << text;
  EXPECT_THAT(capture_input_error([&] { normalise_date("2100-02-29"); }),
              HasSubstr("calendar, got 2100-02-29"));
}

TEST(Calendar, DecodesCfTimes) {
  const auto decode_time = [](const char* calendar_name, double value, const char* units) {
    const io::Calendar calendar(calendar_name);
    return calendar.format_time(io::TimeUnits(units).decode(value, calendar));
  };
  EXPECT_EQ(decode_time("gregorian", 1e9, "seconds since 1970-01-01"), "2001-09-09 01:46:40");
  EXPECT_EQ(decode_time("360_day", -59050944000, "seconds since 1900-01-01 00:00:00"),
            "0001-07-01 00:00:00");
  EXPECT_EQ(decode_time("NOLEAP", 3709, "days since 1-1-1"), "0011-03-01 00:00:00");
  EXPECT_TRUE(rc::check([](std::int32_t minutes) {
    const io::Calendar calendar(
        *rc::gen::element("gregorian", "noleap", "360_day", "standard", "julian", "all_leap"));
    RC_ASSERT(calendar.to_seconds(calendar.to_date(60.0 * minutes)) == 60.0 * minutes);
  }));
}

TEST(FileGlob, MatchesInDirectoryWithWildcardCharacters) {
  const TemporaryDirectory temporary;
  const std::filesystem::path directory = temporary / "run [1] {a}";
  std::filesystem::create_directory(directory);
  for (const char* name : {"U1.nc", "U2.nc", "V1.nc", "._U3.nc"})
    temporary.write_file(directory / name, "");
  temporary.write_file(directory / "list", "2\r\n'2'\r\n\r\n 1 \r\n");
  const std::vector expected{directory / "U1.nc", directory / "U2.nc"};
  EXPECT_EQ(io::find_files({directory / "*U*.nc", directory / "U[1].nc"}), expected);
  EXPECT_EQ(io::find_files({directory / "U{list}.nc"}), expected);
  EXPECT_THAT(capture_input_error([&] { io::find_files({directory / "V{list}.nc"}); }),
              HasSubstr("V2.nc is missing"));
}

} // namespace
} // namespace barocline::test
