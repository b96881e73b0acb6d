#include <barocline/models/ocean/biogeochemistry/bfm/namelists.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean::bfm {
namespace {

struct KnownGroup {
  std::string_view file, name;
  /// The entries besides those of the parameter table: the options that
  /// `reject_unsupported_options` checks, and entries without effect when BFM runs in OGSTM.
  std::string_view other_entries;
};

constexpr auto known_groups = std::to_array<KnownGroup>({
    {"BFM_General.nml", "param_parameters",
     "calcpelagicflag calcbenthicflag calcphytoplankton calcpelbacteria calcmicrozooplankton "
     "calcmesozooplankton calcpelchemistry assignpelbenfluxesinbfmflag assignairpelfluxesinbfmflag "
     "chldynamicsflag p_small calcseaiceflag calctransportflag calcconservationflag p_pe_r1s"},
    {"Pelagic_Ecology.nml", "pelbacteria_parameters", ""},
    // These concern self-shading, and the light adaptation of ChlDynamicsFlag = 1.
    {"Pelagic_Ecology.nml", "phyto_parameters",
     "p_epschla p_iswltyp p_addepth p_chelippy p_clelippy p_ruelippy p_qccppy"},
    {"Pelagic_Ecology.nml", "microzoo_parameters", ""},
    {"Pelagic_Ecology.nml", "mesozoo_parameters", ""},
    {"Pelagic_Environment.nml", "pelchem_parameters", ""},
    // The host model provides the light, the sinking of particles and the atmosphere.
    {"Pelagic_Environment.nml", "par_parameters",
     "lightperiodflag lightlocationflag chlattenflag p_par p_eps0 p_epsir p_epsess p_epsr6"},
    {"Pelagic_Environment.nml", "pelglobal_parameters",
     "p_rr6m p_ro5m ksink_rppy aggregatesink depth_factor"},
    {"Benthic_Environment.nml", "settling_parameters", "p_burvel_r6 p_burvel_o5 p_burvel_r2"},
    {"Carbonate_Dynamics.nml", "csys_parameters", "atmco20 atmco2_n atmslp_n maxiterphsolver"},
});

/// Rejects the entry `name` unless each of its values is one of `supported`.
template <class T>
void require_option(const io::NamelistGroup& group, std::string_view name,
                    std::initializer_list<T> supported, std::string_view reason) {
  for (const std::optional<T>& value : group.get_array<T>(name))
    if (value && !std::ranges::contains(supported, *value))
      group.reject(name, fmt::format("expected {}, got {}: {}", fmt::join(supported, " or "),
                                     *value, reason));
}

} // namespace

Namelists::Namelists(const std::filesystem::path& directory) {
  std::map<std::string_view, std::vector<io::NamelistGroup>> files;
  for (const KnownGroup& known : known_groups) {
    const std::filesystem::path path = directory / known.file;
    if (!files.contains(known.file))
      files[known.file] = io::read_namelist(io::read_text_file(path), path);
    const auto count =
        std::ranges::count(files[known.file], known.name, &io::NamelistGroup::get_name);
    if (count != 1)
      throw InputError(
          fmt::format("{}: expected one group &{}, got {}", path.string(), known.name, count));
  }
  for (const auto& file : files) groups_.append_range(file.second);
  reject_other_versions();
  reject_unknown_entries();
  reject_unsupported_options();
}

const io::NamelistGroup& Namelists::get_group(std::string_view name) const {
  return *std::ranges::find(groups_, name, &io::NamelistGroup::get_name);
}

void Namelists::reject_other_versions() const {
  for (const auto& [group, entry] :
       {std::pair{"pelchem_parameters", "p_aer6n5"}, {"pelglobal_parameters", "r6deepburial"}})
    if (get_group(group).has(entry))
      get_group(group).reject(entry, "expected namelists of the OGS branch of BFM 5.1, got this "
                                     "entry of BFM 5.3, whose equations differ");
}

void Namelists::reject_unknown_entries() const {
  Parameters<double> parameters{};
  const std::vector<TableEntry> table = make_parameter_table(parameters);
  for (const KnownGroup& known : known_groups) {
    std::vector<std::string> names = io::split(known.other_entries, " ");
    for (const TableEntry& parameter : table)
      if (parameter.namelist_group == known.name && !parameter.namelist_entry.empty())
        names.push_back(io::to_lower_case(parameter.namelist_entry));
    const io::NamelistGroup& group = get_group(known.name);
    for (const std::string& name : group.list_variables())
      if (!std::ranges::contains(names, name))
        group.reject(name, fmt::format("expected an entry of &{} in the OGS branch of BFM 5.1, got "
                                       "an unknown one; the nearest is {}",
                                       known.name, io::find_closest_match(name, names)));
  }
  for (const io::NamelistGroup& group : groups_)
    if (group.get_name().ends_with("_iron"))
      for (const std::string& name : group.list_variables())
        group.reject(name, "expected no value, got one: iron is not implemented");
}

void Namelists::reject_unsupported_options() const {
  const io::NamelistGroup& general = get_group("param_parameters");
  for (const char* name :
       {"calcpelagicflag", "calcphytoplankton", "calcpelbacteria", "calcmicrozooplankton",
        "calcmesozooplankton", "calcpelchemistry", "assignairpelfluxesinbfmflag"})
    require_option(general, name, {true}, "no pelagic process can be switched off");
  require_option(general, "calcbenthicflag", {0}, "the benthos is not implemented");
  require_option(general, "assignpelbenfluxesinbfmflag", {false},
                 "the bottom flux is set by biology.bfm.sinking.bottom_flux");
  require_option(general, "chldynamicsflag", {2}, "a constant Chl:C ratio is not implemented");
  require_option(general, "p_small", {small_value}, "it is a constant");
  const io::NamelistGroup& light = get_group("par_parameters");
  require_option(light, "lightperiodflag", {1}, "the light is always instantaneous");
  require_option(light, "lightlocationflag", {1, 2}, "the light is that at the cell centre");
}

std::vector<double> Namelists::read_values(const TableEntry& parameter) const {
  const io::NamelistGroup& group = get_group(parameter.namelist_group);
  const std::string name = io::to_lower_case(parameter.namelist_entry);
  const auto count = static_cast<int>(parameter.targets.size());
  std::vector<std::optional<double>> items;
  if (parameter.kind == ParameterKind::preference)
    items = group.get_matrix(name, parameter.row_count, count / parameter.row_count);
  else if (parameter.kind == ParameterKind::flag)
    for (const std::optional<bool>& flag : group.get_array<bool>(name))
      items.push_back(flag.transform([](bool is_true) { return is_true ? 1.0 : 0.0; }));
  else items = group.get_array<double>(name);
  if (const int capacity = std::max(count, parameter.row_count); std::ssize(items) > capacity)
    group.reject(name, fmt::format("expected at most {} values, got {}", capacity, items.size()));

  items.resize(count);
  std::vector<double> values;
  for (const std::optional<double>& item : items) {
    values.push_back(item.value_or(parameter.omitted_value));
    if (const auto constraint = parameter.find_violation(values.back()))
      group.reject(name, fmt::format("expected {} as value {}, got {}", *constraint, values.size(),
                                     item ? fmt::format("{}", *item) : "none"));
  }
  return values;
}

std::optional<double> Namelists::find_initial_value(const std::string& tracer) const {
  const auto group = std::ranges::find(groups_, "bfm_init_nml", &io::NamelistGroup::get_name);
  if (group == groups_.end()) return {};
  return group->find_scalar<double>(io::to_lower_case(tracer) + '0');
}

} // namespace barocline::ocean::bfm
