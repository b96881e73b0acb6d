#include <barocline/models/ocean/ogstm/output_settings.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/variables.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean::ogstm {
namespace {

/// One of `mean_directories`.
struct MeanSet {
  std::vector<std::string> variables, zero_fields;
};

/// The entries of the array `names` for which each of the arrays `flags` is 1.
std::vector<std::string> select_flagged_names(const io::NamelistGroup& group,
                                              const std::string& names,
                                              const std::vector<std::string>& flags) {
  std::vector<std::optional<std::string>> entries = group.get_array<std::string>(names);
  for (const std::string& flag : flags) {
    std::vector<std::optional<int>> values = group.get_array<int>(flag);
    values.resize(entries.size());
    for (auto&& [entry, value] : std::views::zip(entries, values))
      if (value != 1) entry.reset();
  }
  std::vector<std::string> selected;
  for (const auto& entry : entries)
    if (entry) selected.emplace_back(io::trim(*entry));
  return selected;
}

/// `diagnostic` is empty if the model has none for OGSTM's field `name`.
void add_mean_field(Conversion& conversion, MeanSet& set, const std::string& name,
                    std::string_view diagnostic) {
  if (!diagnostic.empty()) set.variables.emplace_back(diagnostic);
  else if (std::ranges::contains(zero_field_names, name)) set.zero_fields.push_back(name);
  else conversion.not_written.insert(name);
}

void add_tracers_and_diagnostics(Conversion& conversion, MeanSet& set, bool is_frequent) {
  const NamelistFile file(conversion.directory / "namelist.passivetrc");
  set.variables = is_frequent ? select_flagged_names(file.get_group("nattrc"), "ctrcnm", {"ctr_hf"})
                              : conversion.tracers;
  const std::vector<DiagnosticSpec> diagnostics =
      conversion.has_biology ? bfm::list_diagnostics() : std::vector<DiagnosticSpec>{};
  for (const std::string suffix : {"", "_2d"}) {
    std::vector flags{"diawr" + suffix};
    if (is_frequent) flags.push_back("diahf" + suffix);
    for (const std::string& name :
         select_flagged_names(file.get_group("nattrc_diag" + suffix), "dianm" + suffix, flags))
      add_mean_field(conversion, set, name,
                     std::ranges::contains(diagnostics, name, &DiagnosticSpec::name) ? name : "");
  }
}

/// `number` is that of the set, 1 or 2.
void add_physical_fields(Conversion& conversion, MeanSet& set, int number) {
  if (!conversion.has_file("namelist.phys")) return;
  const NamelistFile file(conversion.directory / "namelist.phys");
  const io::NamelistGroup frequency = file.get_group("phys_freq");
  const int selected_number = frequency.find_scalar<int>("freq_ave_phys").value_or(0);
  if (selected_number < 0 || selected_number > 2)
    frequency.reject("freq_ave_phys", fmt::format("expected 0, 1 or 2, got {}", selected_number));
  if (selected_number != number) return;
  // The first entries of `physical_fields` are read only for BFM.
  const auto available = physical_fields | std::views::drop(conversion.has_biology ? 0 : 4);
  for (const auto& [group, suffix] : {std::pair{"phys_3d", std::string()}, {"phys_2d", "_2d"}})
    for (const std::string& name :
         select_flagged_names(file.get_group(group), "physnm" + suffix, {"physwr" + suffix})) {
      const auto field = std::ranges::find(available, name, [](auto names) { return names.first; });
      add_mean_field(conversion, set, name, field != available.end() ? field->second : "");
    }
}

} // namespace

io::Schema make_export_keys() {
  return {{.name = "ogstm.means_directory",
           .type = io::Type::text,
           .fallback = mean_directories[1],
           .choices = {mean_directories[0], mean_directories[1]},
           .may_change_on_restart = true,
           .help = "The directory to which barocline export writes the records of means.nc. The "
                   "next stream of time means goes to the other one."},
          {.name = "ogstm.zero_fields",
           .type = io::Type::names,
           .may_change_on_restart = true,
           .help = "Set by the converter of an OGSTM run directory: the 2-D means that OGSTM "
                   "leaves at zero and that barocline export adds, such as AVE_FREQ_1/sowaflcd."}};
}

void translate_means(Conversion& conversion, std::array<std::vector<double>, 2> times,
                     double end_time) {
  std::vector<std::string> zero_fields;
  bool has_default_stream = false;
  for (const int number : {2, 1}) {
    std::vector<double>& dates = times.at(number - 1);
    std::ranges::sort(dates);
    if (dates.empty() || dates.front() > end_time) continue;
    // The mean that is unfinished at the end is kept for an extension of the run.
    if (const auto last = std::ranges::lower_bound(dates, end_time); last != dates.end())
      dates.erase(last + 1, dates.end());
    MeanSet set;
    add_tracers_and_diagnostics(conversion, set, number == 1);
    add_physical_fields(conversion, set, number);
    if (set.variables.empty()) continue;

    const char* directory = mean_directories.at(number - 1);
    for (const std::string& name : set.zero_fields)
      zero_fields.push_back(fmt::format("{}/{}", directory, name));
    const std::string table = has_default_stream ? "output.streams.ave_freq_1" : "means";
    conversion.set_key(table + ".times", dates);
    conversion.set_key(table + ".variables", set.variables);
    if (std::exchange(has_default_stream, true)) {
      // Longer than any interval, so that each mean starts at the previous date.
      conversion.set_key(table + ".window", 1e11);
      conversion.set_key(table + ".precision", "single");
    } else {
      conversion.set_key("ogstm.means_directory", directory);
    }
  }
  if (!zero_fields.empty()) conversion.set_key("ogstm.zero_fields", zero_fields);
}

} // namespace barocline::ocean::ogstm
