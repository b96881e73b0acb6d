#pragma once

#include <barocline/config/namelist.hpp>
#include <barocline/grid/box_grid.hpp>
#include <barocline/run/unsupported_features.hpp>

#include <filesystem>
#include <set>

namespace barocline::les::palm {

/// PALM's sentinel for an unset parameter, with either sign. As an interval, it disables the event.
inline constexpr double unset_value = 9999999.9;
/// Replaces PALM's interval of 0, in s; it is shorter than any time step.
inline constexpr double every_step_interval = 1e-6;

/// The state of the conversion of a `_p3d` file. A getter returns the parameter's last value in the
/// two main namelist groups, or the PALM default that the caller supplies. An invalid value is
/// added to `errors` and treated as absent, so that one report lists all errors.
class Conversion : public io::CaseBuilder, public run::UnsupportedFeatures {
public:
  explicit Conversion(std::filesystem::path path)
      : initialization(path, "initialization_parameters"), runtime(path, "runtime_parameters"),
        path_(std::move(path)) {}

  bool has(std::string_view name) const { return get_group(name).has(name); }
  template <class T> std::optional<T> find_value(std::string_view name) {
    std::optional<T> value;
    try_step([&] { value = get_group(name).find_scalar<T>(name); });
    if constexpr (std::is_same_v<T, double>)
      if (value && std::abs(*value) == unset_value) return {};
    return value;
  }
  /// Throws InputError if the parameter is absent or invalid.
  template <class T> T get_required(std::string_view name) const {
    if (const auto value = get_group(name).find_scalar<T>(name)) return *value;
    reject(name, "expected a value, got none");
  }
  double get_number(std::string_view name, double fallback) {
    return find_value<double>(name).value_or(fallback);
  }
  bool get_flag(std::string_view name, bool fallback) {
    return find_value<bool>(name).value_or(fallback);
  }
  /// Returns the value trimmed and in lower case.
  std::string get_keyword(std::string_view name, const std::string& fallback);
  /// Returns one of `choices`; the first is the default.
  std::string get_choice(std::string_view name, const std::vector<std::string>& choices);
  /// Returns an array with `unset` for omitted elements, without trailing `unset` elements.
  template <class T>
  std::vector<T> get_list(std::string_view name, const T& unset = {}, int lower_bound = 1) {
    std::vector<T> values;
    for (const io::NamelistGroup* group : {&initialization, &runtime})
      try_step([&] {
        const auto group_values = group->get_array<T>(name, lower_bound);
        values.resize(std::max(values.size(), group_values.size()), unset);
        for (std::size_t n = 0; n < group_values.size(); ++n)
          values[n] = group_values[n].value_or(values[n]);
      });
    while (!values.empty() && values.back() == unset) values.pop_back();
    return values;
  }

  [[noreturn]] void reject(std::string_view name, std::string_view problem) const {
    get_group(name).reject(name, problem);
  }
  /// Like `reject`, but adds the error to `errors` instead of throwing.
  void report_error(std::string_view name, std::string_view problem) {
    try_step([&] { reject(name, problem); });
  }
  /// Lists a parameter that is set, and that PALM ignores under `condition`.
  void report_ignored(const std::string& name, std::string_view condition);

  /// Returns the suffix of a child domain, such as "_N02", or an empty string.
  std::string get_nest_suffix() const;
  /// The input file of this run that has `suffix` in place of `_p3d`, or `local_name` in PALM's
  /// working directory.
  std::optional<std::filesystem::path> find_input_file(const std::string& suffix,
                                                       const std::string& local_name) const;
  std::optional<std::filesystem::path> find_static_driver() const {
    return find_input_file("_static", "PIDS_STATIC");
  }

  bool has_flux_layer() { return get_flag("constant_flux_layer", true); }
  /// If false, PALM ignores prescribed fluxes and diffuses towards the values in the solid cells.
  bool uses_surface_fluxes() { return has_flux_layer() || get_flag("use_surface_fluxes", false); }
  bool has_dynamic_fluxes() {
    return get_choice("flux_input_mode", {"application-specific", "kinematic", "dynamic"}) ==
           "dynamic";
  }
  /// Returns the air density at the surface, in kg m-3.
  double compute_surface_density();

  bool has_grid() const { return !grid.heights.empty(); }
  /// The height of the level above the lid, where PALM stores its top boundary values.
  double get_ghost_height() const { return 2 * faces.back() - centres.back(); }

  io::NamelistGroup initialization, runtime;
  /// Has no heights if the grid parameters are invalid.
  numerics::BoxGrid grid;
  /// Heights of the cell centres and faces, in m, from the ground to the lid.
  std::vector<double> centres, faces;
  bool has_obstacles = false;
  std::optional<double> canyon_top;
  /// The subset of z0, shf and ssws that the static driver contains.
  std::set<std::string> surface_maps;

private:
  const io::NamelistGroup& get_group(std::string_view name) const {
    return runtime.has(name) ? runtime : initialization;
  }

  std::filesystem::path path_;
};

/// Stores the two main groups, and lists the others as missing, not written or not needed. Returns
/// false if a main group has a syntax error.
bool classify_groups(const std::vector<io::NamelistGroup>& groups, Conversion& file);
/// Reports each parameter that PALM does not know, and lists those that are missing or not needed.
void classify_parameters(Conversion& file);

// The conversion steps, in dependency order.
void translate_grid(Conversion& file);
void translate_topography(Conversion& file);
void translate_site(Conversion& file);
void translate_dynamics(Conversion& file);
void translate_scalars(Conversion& file);
void translate_output(Conversion& file);
void list_differences(Conversion& file);

} // namespace barocline::les::palm
