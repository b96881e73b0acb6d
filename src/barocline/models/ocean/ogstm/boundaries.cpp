#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/ogstm/conversion.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::ocean::ogstm {
namespace {

/// One line of boundaries.nml.
struct BoundaryEntry {
  std::string name, kind;
  NamelistFile namelist;
  std::string file_list;
  bool is_periodic, is_nudged;

  std::string format_pattern() const { return '{' + file_list + '}'; }
};

class BoundaryTranslator {
public:
  explicit BoundaryTranslator(Conversion& conversion)
      : conversion_(conversion),
        damps_flow_(
            conversion.find_setting<bool>("general_io", "internal_sponging").value_or(true)) {}

  void translate_all_boundaries() {
    if (conversion_.has_file("boundaries.nml"))
      translate_list(conversion_.directory / "boundaries.nml");
    else translate_fixed_boundaries();
    if (!damping_.empty()) conversion_.set_key("forcing.damping", damping_);
    if (surface_factor_ != "1") conversion_.set_key("biology.bfm.surface_factor", surface_factor_);
    for (const std::string& tracer : masked_tracers_)
      conversion_.set_key(format_tracer_key(tracer, "valid_above"), -0.1);
    if (!masked_tracers_.empty())
      conversion_.add_difference(
          "RIV, SPO: OGSTM takes a boundary's cells from its first variable in its first file; "
          "here each variable acts wherever it has a value");
  }

private:
  /// Before 4.0, the sponge and the rivers were built in, and their files held lists of cells.
  void translate_fixed_boundaries() {
    if (conversion_.release >= Release::v4_0) return;
    const bool is_release_3 = conversion_.release >= Release::v3_0;
    if (is_release_3 && damps_flow_) add_damping(-7.5, 1);
    if (conversion_.has_file("GibTimes")) conversion_.missing.insert("indexed_nudging");
    if (!conversion_.is_enabled("lrivers", !is_release_3)) return;
    if (conversion_.has_file("RiversTimes")) conversion_.missing.insert("indexed_rivers");
    else
      conversion_.add_difference("RiversTimes: OGSTM stops without it; there are no rivers here");
  }

  void translate_list(const std::filesystem::path& path) {
    if (io::trim(io::read_text_file(path)).empty())
      throw InputError(path.string() +
                       ": expected a boundary count (0 for none), got an empty file");
    std::vector<std::string> lines = io::read_name_list(path);
    // `read_name_list` keeps a count that differs from the number of lines. OGSTM reads only that
    // many.
    if (const auto count =
            lines.empty() ? std::nullopt : io::parse_number<std::size_t>(lines.front());
        count && *count < lines.size())
      lines = {lines.begin() + 1, lines.begin() + 1 + static_cast<std::ptrdiff_t>(*count)};
    for (const std::string& line : lines)
      conversion_.try_step([&] { translate_entry(parse_entry(path, line)); });
  }

  BoundaryEntry parse_entry(const std::filesystem::path& path, const std::string& line) const {
    std::vector<std::string> tokens = io::split(line, ", \t");
    if (tokens.size() != 6) tokens.assign(6, {});
    const std::string kind = io::to_lower_case(tokens[1]);
    const auto is_periodic = io::parse_logical(tokens[4]);
    const auto is_nudged = io::parse_logical(tokens[5]);
    if ((kind != "riv" && kind != "spo" && kind != "ope") || !is_periodic || !is_nudged)
      throw InputError(fmt::format(
          R"({}: expected a line such as "riv, RIV, riv.nml, files_namelist_riv.dat, T, F", got "{}")",
          path.string(), line));
    return {tokens[0], kind,         NamelistFile(conversion_.directory / tokens[2]),
            tokens[3], *is_periodic, *is_nudged};
  }

  void translate_entry(const BoundaryEntry& entry) {
    entry.namelist.check_settings(conversion_);
    if (entry.is_nudged && entry.kind != "spo")
      conversion_.missing.insert("nudged_" + io::to_lower_case(entry.name));
    if (entry.kind != "spo" || entry.is_nudged) conversion_.try_step([&] { check_dates(entry); });
    if (entry.kind == "ope") return translate_open_boundary(entry);
    if (entry.kind == "riv") return translate_rivers(entry);
    if (entry.is_nudged) conversion_.try_step([&] { translate_nudging(entry); });
    const io::NamelistGroup core = entry.namelist.get_group("core");
    if (!damps_flow_) return;
    const auto east_edge = get_required<double>(core, "length");
    add_damping(east_edge, get_required<double>(core, "alpha"));
    if (!conversion_.has_biology) return;
    surface_factor_ = fmt::format("lon < {} ? {} : ({})", east_edge,
                                  get_required<double>(core, "reduction_value_t"), surface_factor_);
    conversion_.not_needed.erase("reduction_value_t");
  }

  void check_dates(const BoundaryEntry& entry) const {
    const auto files = io::read_name_list(conversion_.directory / entry.file_list);
    if (entry.is_periodic && files.size() > 1 && !files.front().contains("yyyy"))
      conversion_.add_difference(
          entry.file_list + ": OGSTM ignores the years of a periodic boundary's files; here each "
                            "file is used at its own date, and only yyyy in a name repeats it");
  }

  void add_damping(double east_edge, double alpha) {
    damping_ = fmt::format("lon < {0} ? exp(-({1}) * (lon - ({0}))^2) : ({2})", east_edge, alpha,
                           damping_.empty() ? "1" : damping_);
  }

  /// Returns `vars` of the group `<prefix>core`, checked against the settings that repeat it.
  std::vector<std::string> read_variables(const BoundaryEntry& entry,
                                          const std::string& prefix = "") const {
    const io::NamelistGroup core = entry.namelist.get_group(prefix + "core");
    const std::vector<std::string>& tracers = conversion_.tracers;
    std::vector<std::string> names = read_tracer_names(core, "vars");
    const io::NamelistGroup dimension = entry.namelist.get_group(prefix + "vars_dimension");
    conversion_.try_step([&] {
      if (const auto count = dimension.find_scalar<int>("n_vars");
          count && *count != std::ssize(names))
        dimension.reject(
            "n_vars", fmt::format("expected {}, the length of vars, got {}", names.size(), *count));
    });
    const auto indices = core.get_array<int>("var_names_idx");
    for (std::size_t n = 0; n < names.size() && !tracers.empty(); ++n)
      conversion_.try_step([&] {
        const auto tracer = std::ranges::find(tracers, names[n]);
        if (tracer == tracers.end())
          core.reject("vars", "expected a tracer of namelist.passivetrc, got " + names[n]);
        const auto expected = tracer - tracers.begin() + 1;
        if (const auto index = n < indices.size() ? indices[n] : std::nullopt;
            index && *index != expected)
          core.reject("var_names_idx", fmt::format("expected {}, the index of {}, got {}", expected,
                                                   names[n], *index));
      });
    return names;
  }

  /// Releases name a boundary's variables differently, so the files decide between two names.
  void set_boundary_input(const BoundaryEntry& entry, const std::string& tracer, const char* key,
                          const std::string& name, const std::string& other_name) {
    const std::string pattern = entry.format_pattern();
    const bool uses_other_name =
        !conversion_.find_width(pattern, name) && conversion_.find_width(pattern, other_name);
    conversion_.set_file_variable(format_tracer_key(tracer, key), pattern,
                                  uses_other_name ? other_name : name);
    masked_tracers_.insert(tracer);
  }

  void translate_rivers(const BoundaryEntry& entry) {
    for (const std::string& tracer : read_variables(entry))
      set_boundary_input(entry, tracer, "rivers", "riv_" + tracer, entry.name + '_' + tracer);
  }

  void translate_nudging(const BoundaryEntry& entry) {
    const io::NamelistGroup nudging = entry.namelist.get_group("nudging_core");
    const std::vector<std::string> tracers_with_data = read_variables(entry);
    const std::vector<std::string> tracers = read_variables(entry, "nudging_");
    const auto factors = nudging.get_array<double>("rst_corr");
    const std::string rate_file(io::trim(get_required<std::string>(nudging, "data_file")));
    for (std::size_t n = 0; n < tracers.size(); ++n) {
      const std::string& tracer = tracers[n];
      if (!std::ranges::contains(tracers_with_data, tracer)) continue;
      const auto factor = n < factors.size() ? factors[n] : std::nullopt;
      if (!factor)
        nudging.reject("rst_corr", fmt::format("expected a value for {}, got none", tracer));
      set_boundary_input(entry, tracer, "nudge_to", entry.name + '_' + tracer, tracer);
      conversion_.set_file_variable(format_tracer_key(tracer, "nudge_rate"), rate_file,
                                    "re" + tracer);
      conversion_.set_key(format_tracer_key(tracer, "nudge_rate_factor"), *factor);
    }
  }

  void translate_open_boundary(const BoundaryEntry& entry) const {
    const io::NamelistGroup core = entry.namelist.get_group("core");
    const std::string prefix = fmt::format("held.{}.", io::to_toml(entry.name));
    conversion_.set_key(prefix + "files", entry.format_pattern());
    conversion_.try_step([&] { conversion_.set_key(prefix + "tracers", read_variables(entry)); });
    conversion_.try_step([&] {
      conversion_.set_key(prefix + "follow_time", get_required<double>(core, "damping_coeff"));
    });
    constexpr std::array sides{"north", "east", "south", "west"};
    const int side = get_required<int>(core, "geometry");
    if (side < 0 || side >= std::ssize(sides))
      core.reject("geometry", fmt::format("expected 0, 1, 2 or 3, got {}", side));
    conversion_.set_key(prefix + "side", sides.at(side));
    conversion_.add_difference("OPE: OGSTM relaxes the other tracers by an explicit step, and its "
                               "master branch can hold inner cells in the wrong column; here the "
                               "relaxation is exact, and the next cell inward is held");
  }

  Conversion& conversion_;
  bool damps_flow_;
  std::string damping_;
  std::string surface_factor_ = "1";     ///< on the wind and the light
  std::set<std::string> masked_tracers_; ///< whose files mark cells without a value by -1
};

} // namespace

void translate_boundaries(Conversion& conversion) {
  BoundaryTranslator(conversion).translate_all_boundaries();
}

} // namespace barocline::ocean::ogstm
