// The name lists in this file describe stored files. Do not extend them when a model gains a
// statistic or a budget term.

#include <barocline/io/checkpoint/format_1.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::io {
namespace {

using NameList = std::vector<std::string>;
using EntryLocations = std::map<std::string, EntryLocation>;

/// Appends the words of `pattern` once for each of `subjects`, which replaces `{0}`.
void append_names(NameList& names, std::string_view pattern, const NameList& subjects = {""}) {
  for (const std::string& subject : subjects)
    names.append_range(split(fmt::format(fmt::runtime(pattern), subject), " "));
}

/// The names of the variables that start with `prefix`, without it, in the order of the file.
NameList list_stored_names(const EntryLocations& locations, std::string_view prefix) {
  std::map<int, std::string> names;
  for (const auto& [name, location] : locations)
    if (name.starts_with(prefix)) names[location.variable_id] = name.substr(prefix.size());
  return {std::from_range, names | std::views::values};
}

// Each of the following lists has every statistic that a case of the model could have.

NameList list_weather_statistics(const EntryLocations& locations) {
  NameList names{"mass", "rho_theta", "energy"};
  append_names(names, "{0}_min {0}_max", {"uwnd", "vwnd", "wwnd", "theta"});
  append_names(names, "{0}_total {0}_min {0}_max", list_stored_names(locations, "tracer_"));
  return names;
}

NameList list_les_statistics(const EntryLocations& locations) {
  NameList names;
  append_names(names, "ustar zi stress_height wstar stability kinetic_energy perturbation_energy "
                      "divergence divergence_before pressure_iterations");
  append_names(names,
               "{0}_max {0}_variance {0}_bulk {0} {0}_flux {0}_flux_resolved {0}_flux_subgrid",
               {"u", "v"});
  append_names(names, "w_max w_variance w_third_moment theta theta_variance heat_flux "
                      "heat_flux_resolved heat_flux_subgrid heat_flux_surface theta_total "
                      "theta_min theta_max e viscosity diffusivity");
  NameList scalars = list_stored_names(locations, "");
  std::erase_if(scalars, [](const std::string& name) {
    return name.contains('.') ||
           std::ranges::contains(std::array{"p", "u", "v", "w", "theta", "e"}, name);
  });
  append_names(names,
               "{0} {0}_variance {0}_flux {0}_flux_resolved {0}_flux_subgrid {0}_flux_surface "
               "{0}_total {0}_min {0}_max",
               scalars);
  return names;
}

constexpr std::string_view ocean_budget_terms =
    "surface rivers releases source nudging decay ageing sinking biology boundary";

NameList list_ocean_statistics(const EntryLocations& locations) {
  NameList names{"volume"};
  for (const std::string& tracer : list_stored_names(locations, "tracer."))
    append_names(names, tracer + "_{0}",
                 split(fmt::format("total min max residual {}", ocean_budget_terms), " "));
  append_names(names, "correction w_correction stability_rate");
  return names;
}

NameList list_shell_statistics() {
  NameList names;
  append_names(names,
               "{0} {0}_r {0}_theta {0}_phi {0}_axisymmetric {0}_nonaxisymmetric {0}_zonal "
               "{0}_meridional {0}_profile {0}_by_degree {0}_by_order",
               {"kinetic_energy", "magnetic_energy"});
  append_names(names, "axial_dipole outer_b_r_by_degree outer_b_r_by_order");
  append_names(names, "{0}_mean {0}_profile {0}_by_degree {0}_by_order",
               {"temperature", "entropy"});
  append_names(names, "heat_flow_inner heat_flow_outer angular_momentum drift_rate "
                      "conductive_flux convective_flux kinetic_flux viscous_flux poynting_flux "
                      "heating_flux");
  return names;
}

/// The order of a user's model is that of its mean_stats.nc, or else that of its declarations.
NameList list_user_statistics(const std::filesystem::path& checkpoint_path,
                              const RestartDeclarations& declarations) {
  const std::filesystem::path path = checkpoint_path.parent_path() / "mean_stats.nc";
  if (!std::filesystem::exists(path))
    return {std::from_range, declarations.statistics | std::views::keys};
  const auto library_lock = NetcdfFile::lock_library();
  const NetcdfFile file(path, NetcdfFile::Mode::read);
  NameList names;
  for (int variable = 0; variable < file.count_variables(); ++variable)
    names.push_back(file.get_variable_name(variable));
  return names;
}

NameList list_stored_statistics(const std::filesystem::path& path,
                                const RestartDeclarations& declarations,
                                const EntryLocations& locations) {
  if (declarations.model == "weather") return list_weather_statistics(locations);
  if (declarations.model == "les") return list_les_statistics(locations);
  if (declarations.model == "ocean") return list_ocean_statistics(locations);
  if (declarations.model == "shell") return list_shell_statistics();
  return list_user_statistics(path, declarations);
}

/// Replaces `variable` with consecutive `slices` along `axis`, given as names and lengths.
void split_variable(EntryLocations& locations, const std::string& variable, exec::Axis axis,
                    const std::vector<std::pair<std::string, int>>& slices) {
  const EntryLocation stored = locations.extract(variable).mapped();
  int offset = 0;
  for (const auto& [name, length] : slices) {
    EntryLocation& slice = locations[name] = stored;
    slice.is_slice = true;
    slice.box.start[axis] = offset;
    slice.box.cells[axis] = length;
    offset += length;
  }
  if (offset != stored.box.cells[axis])
    throw InputError(fmt::format("{}: expected length {}, as the model declares, got {}", variable,
                                 offset, stored.box.cells[axis]));
}

/// `mean_stats.all` is the concatenation of the means of all statistics of the case.
void split_statistic_means(const std::filesystem::path& path,
                           const RestartDeclarations& declarations, EntryLocations& locations) {
  const std::map<std::string, int> lengths(std::from_range, declarations.statistics);
  std::vector<std::pair<std::string, int>> slices;
  for (const std::string& name : list_stored_statistics(path, declarations, locations))
    if (const auto length = lengths.find(name); length != lengths.end())
      slices.emplace_back("mean_stats." + name, length->second);
  split_variable(locations, "mean_stats.all", exec::Axis::x, slices);
}

/// `budgets` has one level for each tracer and each of the terms that the case gives it.
void split_ocean_budgets(const RestartDeclarations& declarations, EntryLocations& locations) {
  std::vector<std::pair<std::string, int>> slices;
  for (const std::string& tracer : list_stored_names(locations, "tracer."))
    for (const std::string& term : split(fmt::format("initial {}", ocean_budget_terms), " "))
      if (const std::string name = fmt::format("budget.{}.{}", tracer, term);
          std::ranges::contains(declarations.field_names, name))
        slices.emplace_back(name, 1);
  split_variable(locations, "budgets", exec::Axis::z, slices);
}

bool has_file_with_fingerprint(const FileVariable& series, double fingerprint) {
  if (!is_glob_pattern(series.file)) return compute_file_fingerprint(series.file) == fingerprint;
  return std::ranges::contains(find_files({series.file}), fingerprint, compute_file_fingerprint);
}

} // namespace

void migrate_format_1(const std::filesystem::path& path, const RestartDeclarations& declarations,
                      CheckpointHeader& header, EntryLocations& locations) {
  // Version 0.5.0 stored no run identifier, and its cases lack the keys that 0.6.0 added.
  header.has_format_1_defaults = !header.numbers.contains(run_id_name);
  if (const auto count = header.numbers.extract("field_records"))
    header.numbers["fields_records"] = count.mapped();

  if (!declarations.model.empty() && locations.contains("mean_stats.all"))
    split_statistic_means(path, declarations, locations);
  if (declarations.model == "ocean" && locations.contains("budgets"))
    split_ocean_budgets(declarations, locations);

  EntryLocations qualified;
  for (const auto& [name, location] : locations) qualified[make_entry_name(name)] = location;
  locations = std::move(qualified);
}

void migrate_format_1_input_checksums(const Case& settings,
                                      const std::map<std::string, double>& current,
                                      std::map<std::string, double>& stored) {
  for (const Key& key : settings.get_keys()) {
    const auto* input = std::get_if<FileVariable>(settings.find_value(key.name));
    if (input == nullptr) continue;
    const std::string name = "file." + key.name;
    // Version 0.5.0 stored no fingerprint for a pattern.
    if (current.contains(name)) stored.emplace(name, current.at(name));
    // It did store one for a time series in a single file. That file must remain in the series,
    // since the checkpoint has no used records by which the model could verify it.
    else if (stored.contains(name) && has_file_with_fingerprint(*input, stored.at(name)))
      stored.erase(name);
  }
}

} // namespace barocline::io
