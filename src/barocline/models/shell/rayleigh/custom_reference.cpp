#include <barocline/models/shell/rayleigh/custom_reference.hpp>

#include <barocline/models/shell/rayleigh/binary_file.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <limits>

namespace barocline::shell::rayleigh {
namespace {

constexpr int max_term_count = 1000;

struct TermCounts {
  int constants, functions, sets;
};

/// Returns the grid of the functions. Rayleigh takes them as values on its own grid, whatever the
/// radii are, if their number is n_r.
RadialGrid make_function_grid(MainInput& file, const std::string& name, const std::string& path,
                              const std::vector<double>& radii) {
  const double tolerance = 1e-6 * file.outer_radius;
  if (std::ssize(radii) == file.nr) {
    RadialGrid grid = make_radial_grid(file);
    if (!std::ranges::equal(radii, grid.get_radii(), [&](double stored, double actual) {
          return std::abs(stored - actual) <= tolerance;
        }))
      file.add_difference(name + ": it has n_r radii that are not those of the grid; they are "
                                 "replaced by the grid's, as in Rayleigh");
    return grid;
  }
  if (radii.back() > file.inner_radius + tolerance || radii.front() < file.outer_radius - tolerance)
    file.add_difference(fmt::format("{}: it covers only r = {:g} to {:g}; its functions are "
                                    "constant beyond, as in Rayleigh",
                                    name, radii.back(), radii.front()));
  return {radii, GridKind::table, path};
}

/// Reads the flags, the constants, the radii and the functions, which follow the counts.
std::vector<CustomCoefficients> read_coefficient_sets(MainInput& file, const std::string& name,
                                                      const std::string& path, BinaryFile& input,
                                                      TermCounts counts) {
  const std::vector<int> constant_flags = input.read_integers(1L * counts.sets * counts.constants),
                         function_flags = input.read_integers(1L * counts.sets * counts.functions);
  const std::vector<double> constants = input.read_reals(std::ssize(constant_flags));
  const std::int64_t radius_count =
      input.read_integer("a radius count", 2, std::numeric_limits<int>::max());
  input.require_remaining_bytes((1 + std::ssize(function_flags)) * radius_count *
                                std::int64_t{sizeof(double)});
  std::vector<double> radii = input.read_reals(radius_count);
  const bool is_ascending = radii.front() < radii.back();
  if (is_ascending) std::ranges::reverse(radii);
  const auto grid = std::make_shared<RadialGrid>(make_function_grid(file, name, path, radii));

  std::vector<CustomCoefficients> sets(counts.sets);
  for (int index = 0; index < std::ssize(constants); ++index)
    if (constant_flags[index] == 1)
      sets[index / counts.constants].constants[1 + index % counts.constants] = {constants[index],
                                                                                true};
  for (int index = 0; index < std::ssize(function_flags); ++index) {
    std::vector<double> values = input.read_reals(radius_count);
    if (is_ascending) std::ranges::reverse(values);
    sets[index / counts.functions].functions[1 + index % counts.functions] = {
        Profile([grid, values](double r) { return grid->interpolate_values(values, r); }),
        function_flags[index] == 1};
  }
  return sets;
}

/// A constant of the namelist applies if it overrides the file's, or if the file has none.
void apply_namelist_constant(CustomCoefficients& coefficients, int number, double value,
                             bool is_overridden) {
  if (is_overridden || !coefficients.get_constant(number).is_set)
    coefficients.constants[number] = {value, is_overridden};
}

} // namespace

CustomCoefficients read_custom_reference(MainInput& file) {
  const std::string name = "custom_reference_file";
  const std::optional<std::string> path = file.find_file(name);
  CustomCoefficients coefficients;
  if (!path) file.report_error(name, "expected a value, got none");
  if (!path || !file.try_step([&] {
        BinaryFile input(path.value());
        input.detect_byte_order();
        const bool is_version_1 = input.read_integer("a version", 1, 2) == 1;
        const TermCounts counts =
            is_version_1
                ? TermCounts{10, 14, 1}
                : TermCounts{input.read_integer("a constant count", 10, max_term_count),
                             input.read_integer("a function count", 14, max_term_count), 1};
        coefficients = read_coefficient_sets(file, name, path.value(), input, counts).front();
        if (counts.constants == 10) coefficients.constants[11] = {1, true};
      }))
    return {};
  for (int number = 1; number <= 11 + 4 * max_scalar_count; ++number)
    apply_namelist_constant(coefficients, number, file.get_element("ra_constants", number, 0.0),
                            file.get_flag("override_constants") ||
                                file.get_element("override_constant", number, false));
  file.add_difference(name + ": Rayleigh interpolates by splines, and takes derivatives from f_8 "
                             "to f_13; Barocline uses local cubics, and computes the derivatives");
  return coefficients;
}

std::vector<CustomCoefficients> read_scalar_reference(MainInput& file, char kind, int count) {
  constexpr int constant_count = 4, function_count = 5;
  const std::string name = fmt::format("chi_{}_custom_reference_file", kind);
  std::vector<CustomCoefficients> sets;
  if (const std::optional<std::string> path = file.find_file(name))
    file.try_step([&] {
      BinaryFile input(path.value());
      input.detect_byte_order();
      input.read_integer("a version", 1, 2);
      const TermCounts counts{
          input.read_integer("a constant count", constant_count, max_term_count),
          input.read_integer("a function count", function_count, max_term_count),
          input.read_integer("a scalar count", 1, max_scalar_count)};
      sets = read_coefficient_sets(file, name, path.value(), input, counts);
    });
  sets.resize(count);
  for (int scalar = 1; scalar <= count; ++scalar)
    for (int number = 1; number <= constant_count; ++number)
      apply_namelist_constant(sets[scalar - 1], number,
                              file.get_matrix_element(fmt::format("chi_{}_constants", kind), scalar,
                                                      number, constant_count),
                              file.get_flag("override_constants"));
  return sets;
}

} // namespace barocline::shell::rayleigh
