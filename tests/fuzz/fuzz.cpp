// Passes libFuzzer's inputs to one parser, or substitutes them for one file of a case.
// Any exception other than InputError is a failure.

#include <barocline/cli/model_registry.hpp>
#include <barocline/config/expression/expression.hpp>
#include <barocline/config/namelist.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/table.hpp>
#include <barocline/io/netcdf/time_units.hpp>
#include <barocline/models/les/palm/driver.hpp>
#include <barocline/run/plan.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <span>
#include <unistd.h>

namespace barocline::fuzz {
namespace {

namespace fs = std::filesystem;
using Target = std::function<void(const std::string&)>;

Target target;
fs::path temporary_directory;

fs::path write_input_file(const std::string& text, const fs::path& name = "input") {
  std::ofstream(temporary_directory / name, std::ios::binary) << text;
  return temporary_directory / name;
}

/// Whether an input could name a file outside the temporary directory.
bool may_escape_directory(std::string_view text) {
  for (std::size_t index = 0; (index = text.find('/', index)) != std::string_view::npos; ++index)
    if ((index == 0 || std::isalnum(static_cast<unsigned char>(text[index - 1])) == 0) &&
        index + 1 < text.size() && text[index + 1] != ' ' && text[index + 1] != '\n')
      return true;
  return text.contains("..") || text.contains('\\');
}

void ignore_input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the expected rejection
  }
}

/// A restart parses the case that its run wrote, so writing and parsing must round-trip.
void check_case_round_trip(const std::string& name, const std::vector<std::string>& overrides) {
  const run::Plan plan(cli::find_case(name).text, overrides, cli::get_model_types());
  const std::string written = io::write_case(plan.get_settings());
  std::string rewritten;
  ignore_input_error(
      [&] { rewritten = io::write_case(plan.parse_earlier_case(written, "case.toml")); });
  if (rewritten != written) throw std::logic_error("the case does not round-trip");
}

void fuzz_namelist(const std::string& text) {
  for (const io::NamelistGroup& group : io::read_namelist(text, "input"))
    for (const std::string& name : group.list_variables()) {
      ignore_input_error([&] { group.find_scalar<bool>(name); });
      ignore_input_error([&] { group.find_scalar<int>(name); });
      ignore_input_error([&] { group.get_array<double>(name, 0); });
      ignore_input_error([&] { group.get_array<std::string>(name); });
    }
}

/// The lines are a calendar, a duration, and CF's units.
void fuzz_dates(const std::string& text) {
  std::vector<std::string> lines = io::split(text, "\n");
  lines.resize(3);
  const io::Calendar calendar(lines[0]);
  const double seconds = io::TimeUnits(lines[2]).decode(io::parse_duration(lines[1]), calendar);
  calendar.format_time(calendar.add_years(seconds, std::ssize(text) - 40));
  if (std::abs(calendar.to_seconds(calendar.to_date(seconds)) - seconds) > 1e-3)
    throw std::logic_error("a date does not round-trip");
}

/// The first line is a pattern, and the rest is the file `list`.
void fuzz_glob_pattern(const std::string& text) {
  if (may_escape_directory(text)) return;
  const std::size_t end = std::min(text.find('\n'), text.size());
  write_input_file(text.substr(end), "list");
  io::find_files({temporary_directory / text.substr(0, end)});
}

/// The first line is a built-in case, and the others are for `--fuzz_overrides`.
void fuzz_overrides(const std::string& text) {
  const std::vector<std::string> lines = io::split(text, "\n");
  if (!may_escape_directory(text) && !lines.empty() &&
      std::ranges::contains(cli::list_built_in_cases(), lines.front()))
    check_case_round_trip(lines.front(), {lines.begin() + 1, lines.end()});
}

Target find_parser(const std::string& name) {
  const std::map<std::string, Target> parsers{
      {"dates", fuzz_dates},
      {"expression",
       [](const auto& text) { io::Expression(text, io::Expression::all_variables)({1, 2, 3}); }},
      {"heights",
       [](const auto& text) {
         les::palm::read_height_map(write_input_file(text), {{3, 2, 1}}, {{}, {3, 2, 1}});
       }},
      {"namelist", fuzz_namelist},
      {"pattern", fuzz_glob_pattern},
      {"set", fuzz_overrides},
      {"table", [](const auto& text) { io::read_table(write_input_file(text)); }}};
  return parsers.at(name);
}

void initialize_target(std::span<char*> arguments) {
  std::map<std::string, std::string> options;
  for (const std::string_view argument : arguments)
    if (const std::size_t equals = argument.find('='); argument.starts_with("--"))
      options[std::string(argument.substr(0, equals))] = argument.substr(equals + 1);
  temporary_directory = fs::temp_directory_path() / fmt::format("barocline-fuzz-{}", getpid());
  fs::create_directory(temporary_directory);
  std::atexit([] { fs::remove_all(temporary_directory); });
  if (options.contains("--parser")) {
    target = find_parser(options["--parser"]);
    return;
  }
  const fs::path file = fs::absolute(options.at("--file"));
  fs::copy(file.parent_path(), temporary_directory, fs::copy_options::recursive);
  options.try_emplace("--case", file.filename());
  target = [file, name = options["--case"]](const std::string& text) {
    if (may_escape_directory(text)) return;
    write_input_file(text, file.filename());
    check_case_round_trip(temporary_directory / name, {});
  };
}

} // namespace
} // namespace barocline::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's
// interface
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  barocline::fuzz::initialize_target({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  barocline::fuzz::ignore_input_error([&] { barocline::fuzz::target({bytes, bytes + size}); });
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
