// Tables, text files and NetCDF variables as values of keys, against exact solutions.

#include "support/support.hpp"
#include <barocline/config/parameter_group.hpp>
#include <barocline/config/toml_case.hpp>
#include <barocline/io/input/forcing_source.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::test {
namespace {

using testing::DoubleNear, testing::ElementsAre, testing::Pointwise;

class InputKeys : public testing::Test {
protected:
  struct Config {
    io::FieldInput theta, wind, temperature, wall_value;
    io::ForcingInput heating, flux;
  };
  struct Dimension {
    std::string name, units;
    Values coordinate; ///< only its size is used if `units` is "index"
  };

  static io::ParameterGroup<Config> make_parameters() {
    return {{io::Schema{{.name = "model", .type = io::Type::text},
                        {.name = "time.start", .type = io::Type::text},
                        {.name = "time.end", .type = io::Type::duration},
                        {.name = "time.dt", .type = io::Type::duration},
                        {.name = "time.steps", .type = io::Type::integer}}},
            {&Config::theta, {.name = "initial.theta", .unit = "K", .fallback = "300"}},
            {&Config::wind, {.name = "wind", .unit = "m s-1", .variables = "z"}},
            {&Config::temperature, {.name = "temperature", .unit = "K", .variables = "t"}},
            {&Config::wall_value, {.name = "wall_value", .variables = "r, theta, phi"}},
            {&Config::heating, {.name = "heating", .unit = "K s-1"}},
            {&Config::flux, {.name = "flux", .unit = "K m s-1", .variables = "x, y"}}};
  }

  io::Case read_case(const std::string& toml) const {
    return io::read_case({"a.toml", toml, directory_.path()}, {},
                         {{"sample", make_parameters().make_schema()}});
  }
  Config parse_config(const std::string& toml) const {
    return make_parameters().parse_config(read_case("model = 'sample'\n" + toml));
  }

  /// Samples the whole grid.
  Values sample_field(const io::FieldInput& input, exec::Triple<double> shift = {}) const {
    Values values;
    io::FieldSource(input, grid_).sample({{}, grid_.cells}, 1, values, shift);
    return values;
  }
  /// The first column.
  Values sample_profile(const io::FieldInput& input) const {
    Values values;
    io::FieldSource(input, grid_).sample({{}, {1, 1, grid_.cells.z}}, 1, values);
    return values;
  }
  std::string capture_error(const std::string& toml) const {
    return capture_input_error([&] {
      const Config config = parse_config(toml);
      sample_field(config.theta);
      sample_field(config.wind);
      for (const io::ForcingInput& forcing : {config.heating, config.flux})
        io::ForcingSource(forcing, grid_);
    });
  }

  /// Writes the variable `a`.
  void write_netcdf(const std::string& name, const std::vector<Dimension>& dimensions,
                    const std::string& units, const Values& values) const {
    io::NetcdfFile file(directory_ / name, io::NetcdfFile::Mode::create);
    std::vector<int> ids;
    io::NetcdfFile::Block block;
    for (const auto& [dimension, coordinate_units, coordinate] : dimensions) {
      ids.push_back(file.add_dimension(dimension, coordinate.size()));
      block.start.push_back(0);
      block.count.push_back(coordinate.size());
      if (coordinate_units != "index")
        file.set_attribute(file.add_variable(dimension, io::Precision::float64, {ids.back()}),
                           "units", coordinate_units);
    }
    const int variable = file.add_variable("a", io::Precision::float64, ids);
    file.set_attribute(variable, "units", units);
    file.end_definitions();
    file.write(variable, block, values.data());
    for (const auto& [dimension, coordinate_units, coordinate] : dimensions)
      if (const auto id = file.find_variable(dimension))
        file.write(*id, {{0}, {coordinate.size()}}, coordinate.data());
  }

  TemporaryDirectory directory_;
  /// The cell centres are at x = 5, 15 m, y = 5, 15 m and z = 50, 150, 250 m.
  numerics::BoxGrid grid_{{2, 2, 3}, {20, 20, 300}};
};

TEST_F(InputKeys, InlineProfileIsLinearBetweenItsHeights) {
  for (const char* table :
       {"{ z = [0, 100, 300], values = [300, 302, 310] }",
        "{ Z = [300, 100, 0], values = [36.85, 28.85, 26.85], units = 'degC' }",
        "{ z = [500, 600, 800], values = [300, 302, 310], surface_altitude = 500 }"}) {
    const Config config = parse_config(fmt::format("initial.theta = {}", table));
    EXPECT_THAT(sample_profile(config.theta), Pointwise(DoubleNear(1e-12), Values{301, 304, 308}));
    EXPECT_NEAR(sample_field(config.theta, {0, 0, -0.5}).back(), 306, 1e-12);
  }
}

TEST_F(InputKeys, InlineTableRoundTripsThroughTheStoredCase) {
  const io::Case settings = read_case(
      "model = 'sample'\nheating = { time = [0, '1h'], z = [0, 1e3], values = [[1, 2], [3, nan]] "
      "}\n"
      "temperature = { time = [2020-06-01T12:00:00, '2020-06-01 13:00'], values = [1, 2.5], "
      "interpolation = 'step' }\nwind = { file = 's.csv', variable = 'u', units = 'knot' }");
  const std::string stored = io::write_case(settings);
  EXPECT_THAT(stored,
              HasSubstr("{ time = [0, 3600], z = [0, 1000], values = [[1, 2], [3, nan]] }"));
  EXPECT_EQ(io::write_case(read_case(stored)), stored);
  for (const char* key : {"temperature", "wind"})
    EXPECT_EQ(*read_case(stored).find_value(key), *settings.find_value(key)) << key;
}

TEST_F(InputKeys, TimeMeanIsExactAcrossRecords) {
  const std::string series = "temperature = { time = [0, 10, 11, 40], values = [0, 10, 2, 2]";
  const io::FieldInput linear = parse_config(series + " }").temperature;
  EXPECT_EQ(linear.compute_time_mean(4, 4), 4);
  EXPECT_DOUBLE_EQ(linear.compute_time_mean(5, 20), (37.5 + 6 + 18) / 15);
  EXPECT_DOUBLE_EQ(linear.compute_time_moment(0, 10, 5), 100.0 / 12);
  const io::FieldInput stepwise = parse_config(series + ", interpolation = 'step' }").temperature;
  EXPECT_DOUBLE_EQ(stepwise.compute_time_mean(5, 20), (10 + 18) / 15.0);

  double integral = 0;
  for (int step = 0; step < 7; ++step)
    integral += 40.0 / 7 * linear.compute_time_mean(step * (40.0 / 7), (step + 1) * (40.0 / 7));
  EXPECT_NEAR(integral, 50 + 6 + 58, 1e-12);
}

TEST_F(InputKeys, SeriesTimesFactorHasTheMeanOfTheProduct) {
  for (const char* factor : {"'t'", "{ time = [0, 1, 4], values = [0, 1, 4] }"}) {
    const io::ForcingSource flux(
        parse_config(
            fmt::format("flux = {{ time = [0, 2, 4], values = [0, 2, 2] }}\nflux_factor = {}",
                        factor))
            .flux,
        grid_);
    EXPECT_TRUE(flux.is_time_dependent());
    EXPECT_FALSE(flux.needs_resampling());
    EXPECT_THAT(sample_field(flux.get_field().get_input()), testing::Each(1));
    EXPECT_NEAR(flux.compute_mean_factor(0, 4), (8.0 / 3 + 12) / 4, 1e-12) << factor;
  }
}

TEST_F(InputKeys, TimeHeightDataAreBilinearInEveryFormat) {
  // The data are z t.
  directory_.write_file("long.csv", "z,time,a\n300,0,0\n0,0,0\n0,10,0\n300,10,3000\n");
  write_netcdf("a.nc", {{"height", "km", {0.3, 0}}, {"time", "s", {0, 10}}}, "K/s",
               {0, 3000, 0, 0});
  for (const char* value :
       {"{ time = [0, 10], z = [0, 300], values = [[0, 0], [0, 3000]] }",
        "{ file = 'long.csv', variable = 'a' }", "{ file = 'a.nc', variable = 'a' }"}) {
    const std::string toml = fmt::format("heating = {}\nheating_factor = 't'", value);
    const io::ForcingSource heating(parse_config(toml).heating, grid_, true);
    ASSERT_TRUE(heating.needs_resampling());
    Values means;
    heating.sample_time_mean({{}, {1, 1, 3}}, 0, 3, means);
    EXPECT_THAT(means, Pointwise(DoubleNear(1e-9), Values{150, 450, 750})) << value;
    EXPECT_THAT(capture_error(toml), HasSubstr("vary in space or in time, got both"));
  }
}

TEST_F(InputKeys, ReadsSoundingsAsTheyAreSaved) {
  for (const char* text :
       {"z u\n0 0\n400 8\n", "\xEF\xBB\xBFHeight;Station;U\r\n\r\n0;a;0\r\n;;\r\n400;b;8\r\n",
        "# z u\n0 0\n4e2 8\n", "z (km)  U (M/S)\n0.4 8\n0 0\n",
        "Wind u at Lindenberg\n---\n PRES HGHT u\n hPa m km/h\n---\n 1000 0 0\n 950 400 28.8\n",
        "time,\"z [m]\",u\n2020-06-01 12:00,0,0\n2020-06-01 12:02,400,8\n",
        "z\tremark\tu\n0\t\t0\n400\tcloud base\t8\n"}) {
    directory_.write_file("s.txt", text);
    EXPECT_THAT(sample_profile(parse_config("wind = { file = 's.txt', variable = 'u' }").wind),
                Pointwise(DoubleNear(1e-12), Values{1, 3, 5}))
        << text;
  }
}

TEST_F(InputKeys, ReadsTowerFilesAsTheyAreSaved) {
  for (const char* text : {"time,T\n0,280\n3600,290\n", "Time (h),T (degC)\n-1,-3.15\n1,16.85\n",
                           "timestamp,T\n2020-06-01T14:00:00+02:00,280\n2020-06-01T13:00:00Z,290\n",
                           "Date Time T\n2020/06/01 12:00 280\n2020/06/01 13:00 290\n",
                           "time T\n2020-06-01 12:00 280\n2020-06-01 13:00 290\n",
                           "\"TOA5\",\"mast\"\n\"TIMESTAMP\",\"RECORD\",\"T\"\n\"TS\",\"RN\","
                           "\"K\"\n\"\",\"\",\"Avg\"\n"
                           "\"2020-06-01 12:00:00\",7,280\n\"2020-06-01 13:00:00\",8,290\n",
                           "TIMESTAMP_START,TIMESTAMP_END,T\n202006011200,202006011230,"
                           "282\n202006011230,202006011300,288\n"}) {
    directory_.write_file("t.csv", text);
    const Config config = parse_config("time = { start = '2020-06-01 12:00', end = '1h' }\n"
                                       "temperature = { file = 't.csv', variable = 't' }");
    EXPECT_NEAR(config.temperature.compute_time_mean(0, 3600), 285, 1e-12) << text;
  }
}

TEST_F(InputKeys, IntervalMeansAreConstantAndTheirGapsAreMissing) {
  directory_.write_file("t.csv", "timestamp_start,timestamp_end,a\n0,10,1\n10,20,3\n30,40,5\n");
  const std::string key = "temperature = { file = 't.csv', variable = 'a'";
  EXPECT_DOUBLE_EQ(parse_config(key + " }").temperature.compute_time_mean(5, 20), 35.0 / 15);
  EXPECT_THAT(capture_error("time.end = 40\n" + key + " }"),
              HasSubstr("at t = 25 s, got a missing"));
  EXPECT_EQ(parse_config(key + ", missing = 'interpolate' }").temperature.compute_time_mean(20, 30),
            4);
}

TEST_F(InputKeys, MissingValueIsAnErrorOnlyWhereItIsUsed) {
  directory_.write_file("s.csv", "z,u,v\n0,0,0\n200,4,-9999\n400,8,8\n600,NaN,\n");
  EXPECT_THAT(sample_profile(parse_config("wind = { file = 's.csv', variable = 'u' }").wind),
              ElementsAre(1, 3, 5));
  EXPECT_THAT(capture_error("wind = { file = 's.csv', variable = 'v' }"),
              AllOf(HasSubstr("a.toml:2: wind: v in"), HasSubstr("at z = 50, got a missing")));
  EXPECT_THAT(
      sample_profile(
          parse_config("wind = { file = 's.csv', variable = 'v', missing = 'interpolate' }").wind),
      ElementsAre(1, 3, 5));
}

TEST_F(InputKeys, NetcdfSeriesSpansFilesAndDecodesDates) {
  write_netcdf("b1.nc", {{"time", "days since 2020-06-02", {0, 1}}}, "degC", {10, 30});
  write_netcdf("b2.nc", {{"time", "hours since 2020-06-01", {0, 12}}}, "degC", {0, 5});
  const std::string key = "temperature = { file = 'b?.nc', variable = 'a' }";
  const Config config = parse_config("time.start = '2020-06-01 12:00'\n" + key);
  EXPECT_NEAR(config.temperature.compute_time_mean(0, 86400), 273.15 + (7.5 + 15) / 2, 1e-12);
  EXPECT_THAT(capture_error(key), HasSubstr("expected time.start"));
  EXPECT_THAT(capture_error("time = { start = '2020-06-02', end = '2d' }\n" + key),
              HasSubstr("expected data from 2020-06-02 00:00:00 to 2020-06-04 00:00:00, got "
                        "2020-06-01 00:00:00 to 2020-06-03 00:00:00"));
}

TEST_F(InputKeys, NetcdfVariableIsUniformAlongTheAxesThatItLacks) {
  const auto sample_variable = [&](const std::vector<Dimension>& dimensions, const Values& values) {
    write_netcdf("a.nc", dimensions, "K", values);
    return sample_field(parse_config("initial.theta = { file = 'a.nc', variable = 'a' }").theta);
  };
  EXPECT_THAT(sample_variable({{"z", "index", Values(3)}}, {1, 2, 3}),
              ElementsAre(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3));
  EXPECT_THAT(sample_variable({{"y", "m", {1015, 1005}}, {"x", "m", {5, 15}}}, {1, 2, 3, 4}),
              ElementsAre(3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2));
  EXPECT_THAT(sample_variable({{"z", "m", {0, 400}}, {"x", "index", Values(2)}}, {0, 8, 8, 8}),
              ElementsAre(1, 8, 1, 8, 3, 8, 3, 8, 5, 8, 5, 8));
  EXPECT_THAT(sample_variable({{"x", "m", {5, 15}}}, {1, 2}),
              ElementsAre(1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2));
}

TEST_F(InputKeys, InitialValueIsInterpolatedToTheStartOnRequest) {
  write_netcdf("a.nc", {{"time", "h", {-1, 3}}, {"z", "m", {0, 400}}}, "K", {0, 8, 4, 12});
  const std::string key = "time.end = '9h'\ninitial.theta = { file = 'a.nc', variable = 'a'";
  EXPECT_THAT(capture_error(key + " }"), HasSubstr("only on x, y, z, got 2 values of t"));
  EXPECT_THAT(sample_profile(parse_config(key + ", interpolation = 'linear' }").theta),
              ElementsAre(2, 4, 6));
}

TEST_F(InputKeys, MapOnASphereIsPeriodicInLongitude) {
  write_netcdf("a.nc",
               {{"lat", "degrees_north", {-90, 90}}, {"lon", "degrees_east", {-180, -90, 0, 90}}},
               "", {0, 1, 2, 3, 10, 11, 12, 13});
  const io::FieldInput value =
      parse_config("wall_value = { file = 'a.nc', variable = 'a' }").wall_value;
  constexpr double pi = std::numbers::pi;
  EXPECT_NEAR(value({.theta = pi / 4, .phi = 0}), 9.5, 1e-12);
  EXPECT_NEAR(value({.theta = pi, .phi = 0.75 * pi}), 1.5, 1e-12);
  EXPECT_NEAR(value({.theta = pi, .phi = 1.5 * pi}), 1, 1e-12);
}

TEST_F(InputKeys, RejectsDataThatDoNotCoverTheRunOrDoNotFitTheKey) {
  directory_.write_file("s.csv", "z,u\n0,1\n400,x\n");
  write_netcdf("level.nc", {{"z", "m", {50}}}, "K", {300});
  write_netcdf("pressure.nc", {{"level", "hPa", {1000, 500}}}, "K", {300, 320});
  const std::map<std::string, std::string> expected_messages{
      {"wind = { z = [0, 200], values = [1, 2] }", "expected data at z = 250, got z = 0 to 200"},
      {"wind = { z = [60, 300], values = [1, 2] }", "expected data at z = 50"},
      {"wind = { z = [0, 300, 200], values = [1, 2, 3] }", "monotonic values of z, got 200"},
      {"wind = { z = [0, 300], values = [1] }", "expected 2 values along z, got 1"},
      {"wind = { z = [0, 300], valeus = [1, 2] }", "got valeus"},
      {"wind = { time = [0, 9], values = [1, 2] }", "only on z, got 2 values of t"},
      {"wind = { z = [0, 300], values = [1, 2], units = 'K' }", "convertible to \"m s-1\""},
      {"wind = { z = [0, 300], values = [1, 2], interpolation = 'step' }", "expected times"},
      {"wind = { file = 's.csv', variable = 'u' }", "s.csv:3: in the column u"},
      {"wind = { file = 's.csv', variable = 'v' }", "header line with the column v"},
      {"initial.theta = { file = 'level.nc', variable = 'a' }", "at z = 150, got z = 50 to 50"},
      {"initial.theta = { file = 'pressure.nc', variable = 'a' }", "increases upward, got level"},
      {"flux = { z = [0, 300], values = [1, 2] }", "only on x, y, t, got 2 values of z"},
      {"flux = { time = [1, 9], values = [1, 2] }", "got t = 1 s to t = 9 s"},
      {"flux = { time = [0, 9], values = [1, 2] }\ntime.end = 10", "from t = 0 s to t = 10 s"},
      {"temperature = { time = [0, 9], values = [1, 2] }\ntime = { dt = 2, steps = 5 }",
       "to t = 10 s"}};
  for (const auto& [toml, message] : expected_messages)
    EXPECT_THAT(capture_error(toml), AllOf(HasSubstr("a.toml:2: " + toml.substr(0, toml.find(' '))),
                                           HasSubstr(message)));

  const Config config = parse_config("temperature = { time = [0, 9], values = [1, 2] }");
  EXPECT_THAT(capture_input_error([&] { config.temperature.compute_time_mean(8, 10); }),
              HasSubstr("temperature: the table: expected data from t = 8 s to t = 10 s"));
}

} // namespace
} // namespace barocline::test
