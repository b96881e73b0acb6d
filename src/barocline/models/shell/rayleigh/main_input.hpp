#pragma once

#include <barocline/config/namelist.hpp>
#include <barocline/models/shell/rayleigh/radial_grid.hpp>
#include <barocline/run/unsupported_features.hpp>

#include <array>
#include <cmath>
#include <functional>

namespace barocline::shell::rayleigh {

/// The length of Rayleigh's arrays of settings for the active or the passive scalars.
inline constexpr int max_scalar_count = 50;

/// A `main_input` during its conversion to a case. A setting is read by its name alone, and the
/// caller supplies Rayleigh's default. An invalid setting adds to `errors` and yields a
/// placeholder, so that the conversion continues and one report has all problems.
class MainInput : public io::CaseBuilder, public run::UnsupportedFeatures {
public:
  /// Reports each group or name that Rayleigh does not have, and classifies the others.
  /// `dropped_features` are the entries of `rayleigh.drop`.
  MainInput(std::string path, const std::string& text, std::set<std::string> dropped_features);

  /// From now on, these space-separated settings have Rayleigh's defaults.
  void ignore_settings(const std::string& names);

  bool has(const std::string& name) const { return get_group(name).has(name); }
  template <class T> T get_value(const std::string& name, T value) {
    try_step([&] { value = get_group(name).find_scalar<T>(name).value_or(value); });
    return value;
  }
  bool get_flag(const std::string& name, bool fallback = false) {
    return get_value(name, fallback);
  }
  /// Returns a number that has no usable default in Rayleigh; adds an error if it is absent.
  double get_required(const std::string& name);
  /// Returns the elements of an array that are set.
  template <class T> std::vector<T> get_list(const std::string& name) {
    std::vector<T> values;
    try_step([&] {
      for (const auto& value : get_group(name).get_array<T>(name))
        if (value) values.push_back(*value);
    });
    return values;
  }
  /// `index` starts at 1, and is 1 for a setting that is not an array.
  template <class T> T get_element(const std::string& name, int index, T value) {
    try_step([&] {
      if (const auto values = get_group(name).get_array<T>(name); index <= std::ssize(values))
        value = values[index - 1].value_or(value);
    });
    return value;
  }
  /// An element of a matrix with a row for each scalar, or 0.
  double get_matrix_element(const std::string& name, int row, int column,
                            int column_count = max_scalar_count);
  /// The absolute path of the file that a setting names, if any.
  std::optional<std::string> find_file(const std::string& name, int index = 1);
  /// Adds an error that names the setting and its line.
  void report_error(const std::string& name, std::string_view problem) {
    try_step([&] { get_group(name).reject(name, problem); });
  }

  /// Returns a value in `supported`. The first is the default, and replaces an unsupported or
  /// dropped value.
  int get_type(const std::string& name, std::initializer_list<int> supported, int index = 1);

  std::string source;
  std::filesystem::path directory; ///< the base of relative paths
  /// The file has a setting that release 1.0 removed, so the defaults of release 0.9 apply.
  bool is_release_0_9 = false;
  int nr = 0, degree = 0, latitude_count = 0;
  std::int64_t first_iteration = 1; ///< Rayleigh's number for the output of the initial state
  double inner_radius = 0, outer_radius = 0;
  bool is_magnetic = false, is_boussinesq = true, has_lorentz_force = true;
  bool has_generic_input = false;

private:
  const io::NamelistGroup& get_group(const std::string& name) const;
  void classify_setting(const io::NamelistGroup& group, const std::string& name);

  std::map<std::string, io::NamelistGroup> groups_;
  std::set<std::string> dropped_features_, ignored_settings_;
};

/// The thermal boundary condition at one wall.
struct ThermalWall {
  bool fixes_gradient = false;
  double value = 0; ///< of the temperature or entropy, or of its radial derivative
  bool is_coupled = false;
};

struct ThermalForcing {
  ThermalWall inner, outer;
  double luminosity = 0;
};

/// Parses and validates `toml` as a shell case, with `source` as its name. Throws InputError.
io::Case read_shell_case(const std::string& source, const std::string& toml);

struct Subdomain {
  double inner_radius, outer_radius;
  int radius_count;
};

void translate_grid(MainInput& file);
void translate_radii(MainInput& file);
/// Sets the keys of the radial grid, once the radii of the walls are known.
void translate_subdomains(MainInput& file);
/// The subdomains of the case, from the innermost.
std::vector<Subdomain> list_subdomains(MainInput& file);
/// Rayleigh's grid radii in descending order, to which the indices of its output refer.
std::vector<double> compute_grid_radii(MainInput& file);
RadialGrid make_radial_grid(MainInput& file);

/// `kind` is 'a' for the active scalars, and 'p' for the passive ones.
int count_scalars(MainInput& file, char kind);
double read_luminosity(MainInput& file);

// In the functions of the walls, `side` is "top" or "bottom".
void translate_flow_conditions(MainInput& file);
ThermalWall read_thermal_wall(MainInput& file, const std::string& side);
void translate_thermal_wall(MainInput& file, const std::string& side, const ThermalWall& condition);
void translate_scalar_wall(MainInput& file, const std::string& side, char kind, int number);
bool has_fixed_field(MainInput& file, const std::string& side);
void translate_magnetic_walls(MainInput& file);

/// Sets the key `rayleigh.fields.<field>.<role>`, and returns true, if the setting names a file.
bool translate_generic_input(MainInput& file, const std::string& field, const std::string& role,
                             const std::string& name, int index = 1);
/// Sets the keys that take the flow with the scalars, or the magnetic field, from a checkpoint.
void translate_restart(MainInput& file, bool restarts_flow, bool restarts_field);
/// Sets the grid of the generic input files, if there are any.
void translate_input_grid(MainInput& file);

ThermalForcing translate_physics(MainInput& file);
void translate_initial_state(MainInput& file, const ThermalForcing& forcing);
/// Adds the difference of the random initial condition that the setting `name` selects.
void describe_random_initial_state(MainInput& file, const std::string& name);
void translate_output(MainInput& file);

} // namespace barocline::shell::rayleigh
