// Tables and NetCDF variables as input.

#include "support/support.hpp"
#include <barocline/io/input/table.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <fmt/format.h>
#include <numeric>
#include <thread>

namespace barocline::test {
namespace {

TEST(Netcdf, ThreadsOpenAndCloseFilesConcurrently) {
  const TemporaryDirectory directory;
  const auto write_and_read_files = [&](const std::string& name) {
    for (int iteration = 0; iteration < 1500; ++iteration) {
      const double value = iteration;
      {
        io::NetcdfFile file(directory / name, io::NetcdfFile::Mode::create);
        const int variable = file.add_variable(name, io::Precision::float64, {});
        file.end_definitions();
        file.write(variable, {}, &value);
      }
      ASSERT_EQ(read_variable(directory / name, name), Values{value});
    }
  };
  const std::jthread other_thread(write_and_read_files, "a");
  write_and_read_files("b");
}

TEST(Table, AcceptsAllSeparatorsAndLineEndings) {
  const TemporaryDirectory directory;
  const io::Table expected{{"z", {0, 1000}}, {"theta", {300, 303.5}}};
  for (const char* text : {"z theta\n0 300\n1000 303.5\n", "z theta\r0 300\r1000 303.5",
                           "\xEF\xBB\xBFZ,Theta\r\n0,300\r\n\r\n,\r\n1e3, +303.5",
                           "# launch 12\n\"z\";\"theta\"\n0;300 # ground\n1000;303.5\n",
                           "z\ttheta\n 0\t300\n1000\t303.5\t\n"})
    EXPECT_EQ(io::read_table(directory.write_file("s.txt", text)), expected) << text;
}

TEST(Table, ErrorNamesTheLine) {
  const TemporaryDirectory directory;
  const auto capture_table_error = [&](const char* text) {
    return capture_input_error([&] { io::read_table(directory.write_file("s.txt", text)); });
  };
  EXPECT_THAT(capture_table_error("0 300\n"),
              HasSubstr("s.txt:1: expected the first line to name"));
  EXPECT_THAT(capture_table_error("z theta\n0\n"),
              HasSubstr("s.txt:2: expected 2 values, for z, theta, got 1"));
  EXPECT_THAT(capture_table_error("z;theta\n0;300,5\n"), HasSubstr("got \"300,5\""));
  EXPECT_THAT(capture_table_error("z theta\n0 nan\n"), HasSubstr("expected a number"));
  EXPECT_THAT(capture_table_error("z,theta\n0,,300\n"), HasSubstr("s.txt:2"));
  EXPECT_THAT(capture_table_error("z,theta\n1 000,\n"), HasSubstr("s.txt:2"));
  EXPECT_THAT(capture_table_error("z z\n"), HasSubstr("got two named z"));
  EXPECT_THAT(capture_table_error("Launch of Monday morning\nz theta\n"),
              HasSubstr("a title, put # before it"));
  EXPECT_THAT(capture_table_error("z theta\n0 \u2212300\n"),
              AllOf(HasSubstr("s.txt:2: in the column theta"), HasSubstr("non-ASCII character")));
}

class NetcdfInput : public testing::Test {
protected:
  /// A 4 x 4 variable `a`, whose values increase by 1 from `first`.
  std::string write_variable(const char* outer_dimension, const char* inner_dimension, double first,
                             const std::map<std::string, double>& attributes = {}) {
    io::NetcdfFile file(directory_ / "in.nc", io::NetcdfFile::Mode::create);
    const int variable = file.add_variable(
        "a", io::Precision::float64,
        {file.add_dimension(outer_dimension, 4), file.add_dimension(inner_dimension, 4)});
    for (const auto& [name, number] : attributes) file.set_attribute(variable, name, number);
    file.end_definitions();
    Values values(16);
    std::ranges::generate(values, [&] { return first++; });
    file.write(variable, {{0, 0}, {4, 4}}, values.data());
    return directory_ / "in.nc";
  }

  Values read_initial_field(const std::string& file, const Overrides& extra_overrides = {}) {
    const Overrides overrides{"grid.nx=4", "grid.nz=4",
                              fmt::format("tracers.a.initial={{file='{}', variable='a'}}", file)};
    return TestSimulation(*cpu_, "", overrides + extra_overrides).get_field("a");
  }

  TemporaryDirectory directory_;
  std::unique_ptr<exec::Device> cpu_ = exec::open_cpu();
};

TEST_F(NetcdfInput, UnpacksScaledValues) {
  const Values values =
      read_initial_field(write_variable("z", "x", 0, {{"scale_factor", 2}, {"add_offset", 1}}));
  EXPECT_EQ(values.front(), 1);
  EXPECT_EQ(values.back(), 31);
}

TEST_F(NetcdfInput, RejectsWrongAxesMissingValuesAndTruncation) {
  EXPECT_THAT(capture_input_error([&] { read_initial_field(write_variable("y", "x", 0)); }),
              HasSubstr("expected the axes (z, x)"));
  EXPECT_THAT(
      capture_input_error([&] { read_initial_field(write_variable("z", "x", 0), {"grid.nx=5"}); }),
      HasSubstr("expected the grid's shape (z = 4, x = 5)"));
  EXPECT_THAT(capture_input_error(
                  [&] { read_initial_field(write_variable("z", "x", 0, {{"_FillValue", 1}})); }),
              HasSubstr("no value at x = 3750 m, z = 1250 m"));
  EXPECT_THAT(capture_input_error([&] { read_initial_field(write_variable("z", "x", NAN)); }),
              HasSubstr("no value"));
  const std::string truncated = write_variable("z", "x", 0);
  std::filesystem::resize_file(truncated, std::filesystem::file_size(truncated) - 8);
  EXPECT_THAT(capture_input_error([&] { read_initial_field(truncated); }), HasSubstr("truncated"));
}

TEST_F(NetcdfInput, OutputOfOneRunInitializesAnother) {
  const Overrides grid{"grid.nx=40", "grid.nz=20"};
  run_to_directory(directory_ / "first", {get_serial_communicator(), exec::open_cpu()},
                   "weather/collision", grid + Overrides{"time.steps=40"});
  std::string toml =
      "model = 'weather'\ngrid = { nx = 40, nz = 20 }\ndomain = { lx = 20000, lz = 10000 }\n"
      "time.steps = 0\n[initial]\nhold = 'density'\n";
  const std::map<std::string, std::string> keys{
      {"dens", "dens"}, {"uwnd", "u"}, {"wwnd", "w"}, {"theta", "theta"}};
  for (const auto& [variable, key] : keys)
    toml += fmt::format("{} = {{ file = 'first/fields.nc', variable = '{}' }}\n", key, variable);
  TestSimulation second(*cpu_, directory_.write_file("second.toml", toml), {});
  for (const auto& [variable, key] : keys) {
    const Values all_records = read_variable(directory_ / "first/fields.nc", variable);
    const Values last_record(all_records.end() - 800, all_records.end());
    EXPECT_LT(compute_max_difference(second.get_field(variable), last_record),
              1e-14 * compute_max_abs(last_record))
        << variable;
  }
}

} // namespace
} // namespace barocline::test
