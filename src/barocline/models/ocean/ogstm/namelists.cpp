#include <barocline/models/ocean/ogstm/namelists.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/ocean/schema.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::ocean::ogstm {
namespace {

enum class Handling : std::uint8_t {
  translated,  ///< into a key, or reported as missing physics
  no_effect,   ///< on transport: unused, or for biology, assimilation, file formats or parallelism
  output_only, ///< selects output that Barocline does not write
};

struct KnownSettings {
  std::string_view group;
  Handling handling;
  std::string_view names;
  ReleaseRange releases{};

  bool contains(const std::string& name) const {
    return std::ranges::contains(io::split(names, " "), name);
  }
};

/// From the NAMELIST statements of every tagged release since 2.0, and of the master branch, whose
/// transport is that of 4.4.
constexpr auto known_settings = [] {
  using enum Handling;
  using enum Release;
  constexpr ReleaseRange master{v4_4, v4_4};
  return std::to_array<KnownSettings>({
      // namelist.init
      {"namhdf", translated, "aht0"},
      {"namrun", translated, "calendartype nsptint"},
      {"nameos", no_effect, "neos rau0 ralpha rbeta"},
      {"natnum", translated, "rdt rsc rtrn ncor ndttrc lhdf trcrat"},
      {"natnum", translated, "lbfm latmosph", {v3_0}},
      {"natnum", translated, "lrivers", {v3_0, v3_3}},
      {"natnum", translated, "ladv lzdf lsnu", {v3_2}},
      {"natnum", translated, "is_free_surface", {v4_0}},
      {"natnum", translated, "variable_rdt", {v4_3}},
      {"natnum", no_effect, "ahtrb0 ahtrc0 photop atlantic_bfm bottom_flux"},
      {"natnum", no_effect, "vsed", {v2_0, v4_6_4}},
      {"natnum", no_effect, "euphotic_lev", {v3_1}},
      {"natnum", no_effect, "lsbc", {v3_2}}, // the freshwater flux that it applies is always 0
      {"natnum", no_effect, "lhtp", {v3_2, v4_3}},
      {"natnum", no_effect, "vsedo5c", {v4_0}},
      {"natnum", no_effect, "vsedr6 vsedr8", {v4_7}},
      {"general_io", translated, "read_w_from_file internal_sponging ingv_lon_shift", {v3_0}},
      {"general_io", translated, "mld_flag dvmld sigma dvbackground", {v4_6_2}},
      {"general_io", output_only, "freq_ave_phys"},
      {"general_io", output_only, "freq_flux_dump", {v4_2}},
      {"general_io", no_effect, "nwritetrc save_bkp_group2 ischecklog"},
      {"general_io", no_effect, "ingv_files_direct_reading", {v3_0}},
      {"general_io",
       no_effect,
       "deflate_ave deflate_level_ave deflate_rst deflate_level_rst",
       {v3_1}},
      {"general_io", no_effect, "save_bkp_group1", master},
      {"domain_characteristic", translated, "jperio"},
      {"number_fluxes", no_effect, "jpflx jpwind jpemp jpkef jpice jpqsr"},
      {"mpi_config", no_effect, "mpi_pack_size", {v2_0, v2_4}},
      {"wind_speed_io",
       no_effect,
       "optics_windspeed_on_file forcings_windspeed_on_filet read_sowindsp_from_file",
       {v4_7}},
      {"da_setup", no_effect, "da_nprocs satfile_suffix satvarname", {v3_0}},
      {"da_setup", no_effect, "applyconditions", {v3_0, v3_0}},
      {"da_setup", no_effect, "assimilationlevels", {v3_1, v4_1}},
      {"da_setup", no_effect, "assimilationlevels_sat assimilationlevels_float", {v4_2}},
      {"da_setup", no_effect, "tred_procs_per_node max_procs_per_one_node", {v4_3}},
      {"ensemble_setup", translated, "enssize ens_restart_prefix", master},
      {"ensemble_setup", no_effect,
       "ensdebug useparams enssharerestart ensshareparams enssaveeachrestart enssavemeanrestart "
       "enssaveeachave enssavemeanave ensavedouble enssaveafterforecast enssaveafteranalysis "
       "ens_restart_ens_prefix ens_ave_freq_1_prefix ens_ave_freq_1_ens_prefix "
       "ens_ave_freq_2_prefix ens_ave_freq_2_ens_prefix ens_flux_prefix ens_flux_ens_prefix",
       master},
      {"ensemble_da_setup", no_effect,
       "enssaveafterforecast enssaveafteranalysis localrange uselocalobsdumping forgettingfactor "
       "ens_forecast_prefix ens_forecast_ens_prefix ens_analysis_prefix ens_analysis_ens_prefix",
       master},
      {"obs_sat_setup", no_effect, "usesat satfile_suffix satvarname satmulterror satadderror",
       master},
      {"obs_float_setup", no_effect, "usefloat floatmulterror floatadderror", master},
      {"ghosh_setup", no_effect, "ghoshorder", master},
      // namelist.passivetrc
      {"nattrc", translated, "ctrcnm ctrcun ctr_hf"},
      {"nattrc", no_effect, "ctrmax"},
      {"nattrc_diag", translated, "dianm diaun diahf diawr"},
      // OGSTM's own sample has the 3-D names in this group.
      {"nattrc_diag_2d", translated, "dianm_2d diaun_2d diahf_2d diawr_2d dianm diaun diahf diawr"},
      // The namelist of each boundary
      {"vars_dimension", translated, "n_vars"},
      {"core", translated, "vars var_names_idx alpha length geometry damping_coeff"},
      {"core", no_effect, "reduction_value_t"},
      {"nudging_vars_dimension", translated, "n_vars"},
      {"nudging_core", translated, "data_file vars var_names_idx rst_corr"},
  });
}();

const KnownSettings& find_setting(const io::NamelistGroup& group, const std::string& name) {
  std::vector<std::string> candidates;
  for (const KnownSettings& known : known_settings) {
    if (known.group != group.get_name()) continue;
    if (known.contains(name)) return known;
    std::ranges::copy(io::split(known.names, " "), std::back_inserter(candidates));
  }
  group.reject(name, fmt::format("unknown OGSTM setting in &{}; the nearest is {}",
                                 group.get_name(), io::find_closest_match(name, candidates)));
}

/// A group without any translated setting is listed by its own name, to keep the list short.
std::string label_setting(const io::NamelistGroup& group, const std::string& name) {
  const bool is_mixed = std::ranges::any_of(known_settings, [&](const KnownSettings& known) {
    return known.group == group.get_name() && known.handling == Handling::translated;
  });
  return is_mixed ? name : group.get_name();
}

} // namespace

std::string format_release(Release release) {
  const int number = std::to_underlying(release);
  const std::string major_minor = fmt::format("{}.{}", number / 100, number / 10 % 10);
  return number % 10 == 0 ? major_minor : fmt::format("{}.{}", major_minor, number % 10);
}

NamelistFile::NamelistFile(const std::filesystem::path& path)
    : path_(path), groups_(io::read_namelist(io::read_text_file(path), path)) {}

io::NamelistGroup NamelistFile::get_group(const std::string& name) const {
  const auto found = std::ranges::find(groups_, name, &io::NamelistGroup::get_name);
  return found != groups_.end() ? *found : io::NamelistGroup(path_, name);
}

/// OGSTM skips a group that it does not know, unless that is a misspelling of one that it needs.
void NamelistFile::check_unknown_group(const io::NamelistGroup& group) const {
  for (const std::string& name : group.list_variables())
    for (const KnownSettings& known : known_settings)
      if (known.handling == Handling::translated && known.contains(name) &&
          !std::ranges::contains(groups_, known.group, &io::NamelistGroup::get_name) &&
          !group.get_name().contains(known.group))
        group.reject(name,
                     fmt::format("expected it in &{}, got &{}", known.group, group.get_name()));
}

ReleaseRange NamelistFile::check_settings(run::UnsupportedFeatures& findings) const {
  ReleaseRange range;
  for (const io::NamelistGroup& group : groups_) {
    if (!std::ranges::contains(known_settings, group.get_name(), &KnownSettings::group)) {
      findings.try_step([&] { check_unknown_group(group); });
      findings.not_needed.insert(group.get_name());
      continue;
    }
    if (std::ranges::count(groups_, group.get_name(), &io::NamelistGroup::get_name) > 1)
      findings.add_error(fmt::format("{}: expected each group once, got &{} twice", path_.string(),
                                     group.get_name()));
    for (const std::string& name : group.list_variables())
      findings.try_step([&] {
        const KnownSettings& known = find_setting(group, name);
        range = {std::max(range.first, known.releases.first),
                 std::min(range.last, known.releases.last)};
        if (known.handling == Handling::translated) return;
        (known.handling == Handling::no_effect ? findings.not_needed : findings.not_written)
            .insert(label_setting(group, name));
      });
  }
  return range;
}

std::vector<std::string> read_tracer_names(const io::NamelistGroup& group, std::string_view array) {
  std::vector<std::string> names;
  for (const auto& name : group.get_array<std::string>(array)) {
    if (!name)
      group.reject(array,
                   fmt::format("expected a name for element {}, got none", names.size() + 1));
    names.emplace_back(io::trim(*name));
    if (std::ranges::count(names, names.back()) > 1)
      group.reject(array, fmt::format("expected distinct names, got {} twice", names.back()));
    if (names.size() > max_tracer_table_count)
      group.reject(array,
                   fmt::format("expected at most {} tracers, got more", max_tracer_table_count));
  }
  if (names.empty()) group.reject(array, "expected at least one name, got none");
  return names;
}

} // namespace barocline::ocean::ogstm
