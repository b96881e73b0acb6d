#include <barocline/models/ocean/ogstm/convert.hpp>

#include <barocline/core/calendar.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/definition.hpp>
#include <barocline/models/ocean/ogstm/conversion.hpp>
#include <barocline/models/ocean/ogstm/output_settings.hpp>
#include <barocline/models/ocean/schema.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean::ogstm {
namespace {

namespace fs = std::filesystem;

class RunDirectoryConverter : Conversion {
public:
  RunDirectoryConverter(const fs::path& path, bool drops_biology) : drops_biology_(drops_biology) {
    directory = fs::absolute(path);
  }

  std::string translate_directory() && {
    set_key("model", "ocean");

    set_key("mesh.files", "meshmask.nc");
    set_key("mesh.topology", "closed");
    const bool has_init = try_step([&] { read_init(); });
    has_biology = has_init && is_enabled("lbfm") && !drops_biology_;
    set_key("description",
            fmt::format("{} in the OGSTM run directory {}", has_biology ? "BFM" : "Transport",
                        fs::canonical(directory).filename().string()));
    const bool has_dates = try_step([&] { translate_dates(); });
    try_step([&] { translate_tracers(); });
    if (has_init) {
      try_step([&] { translate_time_step(); });
      try_step([&] { translate_schemes(); });
      try_step([&] { translate_forcing(*this); });
      if (has_biology && !tracers.empty()) try_step([&] { translate_biology(*this); });
      find_missing_physics();
    }
    try_step([&] { translate_boundaries(*this); });
    if (has_dates) translate_output();
    if (std::ranges::any_of(file_variables, [](const auto& entry) {
          return entry.first.starts_with("tracers.") && !entry.first.ends_with(".initial");
        }))
      add_difference("trcdmp: OGSTM adds sources and nudging to one tendency, at the start of the "
                     "step; here they are integrated over the step, before or after transport");
    set_key("ogstm.notes", fmt::format("{}", fmt::join(notes, "; ")));

    run::validate_draft(*this, directory, "ocean", make_model_schema({bfm::define_ecosystem()}),
                        *this);
    // Otherwise the inputs are checked after `--set`, which may replace them.
    if (!errors.empty()) {
      file_variables.emplace("mesh.files", io::FileVariable{directory / "meshmask.nc", "e1t"});
      for (const std::string& message : list_missing_inputs(file_variables)) add_error(message);
    }
    run::store_unsupported_features(*this, "ogstm", *this);
    return get_toml();
  }

private:
  void read_init() {
    init = NamelistFile(directory / "namelist.init");
    infer_release(init.check_settings(*this));
    if (init.get_group("natnum").list_variables().empty())
      throw InputError((directory / "namelist.init").string() +
                       ": expected settings in &natnum, got none");
    notes.push_back("namelist.init is read with the defaults of OGSTM " + format_release(release));
  }

  /// Defaults depend on the release, which no file names. Among the releases that read all the
  /// settings, the files of the directory select one.
  void infer_release(ReleaseRange range) {
    Release inferred = Release::v4_2;
    if (has_monthly_forcing()) inferred = Release::v4_7;
    else if (!find_width("FORCINGS/W*.nc", "votkeavt") && find_width("FORCINGS/T*.nc", "somxl010"))
      inferred = Release::v4_6_2;
    else if (has_file("DELTA_T")) inferred = Release::v4_3;
    else if (has_file("GibTimes") && !has_file("boundaries.nml")) inferred = Release::v3_3;
    release = std::max(range.first, std::min(inferred, range.last));
  }

  /// OGSTM does not initialise the settings of &namrun, so one that the group omits is 0.
  int get_run_setting(const char* name) {
    const int fallback = init.get_group("namrun").list_variables().empty() ? 1 : 0;
    const auto value = find_setting<int>("namrun", name);
    if (!value) notes.push_back(fmt::format("{} is not set, and is taken as {}", name, fallback));
    return value.value_or(fallback);
  }

  /// Appends `date` to `times`, in s from the start. A year of yyyy expands to every year of the
  /// run.
  void add_times(const std::string& date, std::vector<double>& times) const {
    if (!io::to_lower_case(date).starts_with("yyyy"))
      return times.push_back(calendar_.to_seconds(io::parse_date(date)) - start_);
    const double in_2000 = calendar_.to_seconds(io::parse_date("2000" + date.substr(4)));
    const int last = calendar_.to_date(start_ + end_).year;
    for (int year = calendar_.to_date(start_).year; year <= last; ++year)
      times.push_back(calendar_.add_years(in_2000, year - 2000) - start_);
    constexpr std::size_t max_dates = 1000000;
    if (times.size() > max_dates)
      throw InputError(fmt::format("expected at most {} dates after expanding yyyy, got {}",
                                   max_dates, times.size()));
  }

  /// Returns the dates of a list, in seconds from the start.
  std::vector<double> read_times(const std::string& list) const {
    std::vector<double> times;
    for (const std::string& date : io::read_name_list(directory / list)) try {
        add_times(date, times);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", (directory / list).string(), error.what()));
      }
    return times;
  }

  /// Returns the times of the optional file `list` after the start, up to `end`. Adds an error if
  /// it is invalid.
  std::vector<double> find_event_times(const std::string& list, double end) {
    std::vector<double> times;
    if (has_file(list)) try_step([&] { times = read_times(list); });
    std::erase_if(times, [&](double time) { return time <= 0 || time > end; });
    return times;
  }

  void translate_dates() {
    try_step([&] {
      const std::map<int, std::string> names{{1, "gregorian"}, {0, "noleap"}, {30, "360_day"}};
      const int type = get_run_setting("calendartype");
      if (!names.contains(type))
        init.get_group("namrun").reject("calendartype",
                                        fmt::format("expected 1, 0 or 30, got {}", type));
      calendar_ = io::Calendar(names.at(type));
      set_key("time.calendar", names.at(type));
    });
    const int interpolation = get_run_setting("nsptint");
    if (interpolation == 0) set_key("forcing.interpolation", "next");
    else if (interpolation != 1)
      try_step([&] {
        init.get_group("namrun").reject("nsptint",
                                        fmt::format("expected 0 or 1, got {}", interpolation));
      });

    const std::vector<double> run_bounds = read_times("Start_End_Times");
    if (run_bounds.size() != 2 || run_bounds[1] < run_bounds[0])
      throw InputError(
          fmt::format("{}: expected a start date and a later end date, got {}",
                      (directory / "Start_End_Times").string(),
                      fmt::join(io::read_name_list(directory / "Start_End_Times"), ", ")));
    start_ = run_bounds[0];
    end_ = run_bounds[1] - run_bounds[0];
    start_date_ = io::read_name_list(directory / "Start_End_Times").front();
    set_key("time.start", calendar_.format_time(start_));
    set_key("time.end", end_);
  }

  double read_time_step(const fs::path& file) {
    const std::string text = io::read_text_file(file);
    const auto step = io::parse_number<double>(io::trim(text));
    if (!step)
      throw InputError(fmt::format("{}: expected a step in seconds, got {:?}", file.string(),
                                   text.substr(0, 20)));
    if (io::parse_number<double>(io::trim(std::string_view(text).substr(0, 5))) != step)
      add_difference(
          "DELTA_T: OGSTM reads the first five characters; the whole number is read here");
    return *step;
  }

  void translate_time_step() {
    if (!is_enabled("variable_rdt", release >= Release::v4_3))
      return set_key("time.dt", find_setting<double>("natnum", "rdt").value_or(3600));
    std::vector<double> steps;
    try {
      for (const fs::path& file :
           io::find_files({directory / "DELTA_T/DeltaT_{../forcingsTimes}.txt"}))
        steps.push_back(read_time_step(file));
    } catch (const InputError& error) {
      init.get_group("natnum").reject("variable_rdt", error.what());
    }
    if (is_enabled("ladv") || is_enabled("is_free_surface"))
      return set_key("time.dt_by_record", steps);
    set_key("time.dt", std::ranges::min(steps));
    add_difference("variable_rdt: without a flow, the shortest step of DELTA_T is used throughout");
  }

  void translate_schemes() {
    const auto get_number = [&](const char* name, double fallback) {
      return find_setting<double>("natnum", name).value_or(fallback);
    };
    set_key("advection.scheme", "smolarkiewicz");
    const int corrections = find_setting<int>("natnum", "ncor").value_or(1);
    set_key("advection.corrections", std::int64_t{corrections == 0 ? 1 : corrections});
    set_key("advection.strength", corrections == 0 ? 0 : get_number("rsc", 1));
    set_key("advection.epsilon", get_number("rtrn", 1e-15));
    if (is_enabled("lsnu"))
      add_difference(fmt::format(
          "lsnu: OGSTM raises values below 0 to 1e-11, which creates mass; they are kept here{}",
          has_biology ? " unless biology.bfm.corrections is false" : ""));
    if (!is_enabled("lhdf")) return set_key("mixing.lateral", "none");
    const double coefficient =
        find_setting<double>("namhdf", "aht0").value_or(2000) * get_number("trcrat", 1);
    if (coefficient > 0)
      init.get_group("namhdf").reject(
          "aht0",
          fmt::format(
              "expected aht0 * trcrat <= 0, as the bilaplacian is unstable otherwise, got {}",
              coefficient));
    set_key("mixing.lateral", "bilaplacian");
    set_key("mixing.coefficient", std::abs(coefficient));
  }

  void translate_tracers() {
    const NamelistFile file(directory / "namelist.passivetrc");
    file.check_settings(*this);
    const io::NamelistGroup group = file.get_group("nattrc");
    tracers = read_tracer_names(group, "ctrcnm");
    const auto units = group.get_array<std::string>("ctrcun");
    const std::string prefix(
        io::trim(find_setting<std::string>("ensemble_setup", "ens_restart_prefix")
                     .value_or("RESTARTS/RST")));
    for (std::size_t n = 0; n < tracers.size() && !start_date_.empty(); ++n) {
      const std::string& name = tracers[n];
      set_file_variable(format_tracer_key(name, "initial"),
                        fmt::format("{}.{}.{}.nc", prefix, start_date_, name), "TRN" + name);
      if (const auto unit = n < units.size() ? units[n] : std::nullopt)
        set_key(format_tracer_key(name, "unit"), std::string(io::trim(*unit)));
      for (const int list : {1, 2})
        if (has_file(fmt::format("AVE_FREQ_{}/ave.{}.{}.nc.bkp", list, start_date_, name)))
          add_difference("ave.*.nc.bkp: OGSTM continues these unfinished means; here the first "
                         "mean starts with the run");
    }
  }

  void translate_output() {
    if (!find_event_times("daTimes", end_).empty()) missing.insert("assimilation");
    if (has_file("Fluxes.nc")) not_written.insert("Fluxes.nc");
    if (const auto times = find_event_times("restartTimes", end_); !times.empty())
      set_key("output.times", times);
    if (!tracers.empty())
      try_step([&] {
        translate_means(
            *this,
            {find_event_times("1.aveTimes", HUGE_VAL), find_event_times("2.aveTimes", HUGE_VAL)},
            end_);
      });
  }

  void find_missing_physics() {
    if (is_enabled("lbfm") && drops_biology_) missing.insert("bfm");
    if (find_setting<double>("natnum", "ndttrc").value_or(4) != 1) missing.insert("ndttrc");
    if (find_setting<int>("domain_characteristic", "jperio").value_or(0) != 0)
      missing.insert("jperio");
    if (find_setting<int>("ensemble_setup", "enssize").value_or(1) != 1) missing.insert("ensemble");
  }

  bool drops_biology_;
  io::Calendar calendar_;
  std::string start_date_; ///< as in Start_End_Times; empty if that is invalid
  double start_ = 0, end_ = 0;
};

/// Whether the last of `overrides` that sets ogstm.drop names bfm.
bool is_biology_dropped(const std::vector<std::string>& overrides) {
  bool is_dropped = false;
  for (const std::string& setting : overrides)
    if (const auto words = io::split(io::to_lower_case(setting), "=, []\"'");
        !words.empty() && words.front() == "ogstm.drop")
      is_dropped = std::ranges::contains(words, "bfm");
  return is_dropped;
}

FileVariables collect_file_variables(const io::Case& settings) {
  FileVariables variables;
  for (const io::Key& key : settings.get_keys())
    if (const auto* source = std::get_if<io::FileVariable>(settings.find_value(key.name)))
      variables.emplace(key.name, *source);
  return variables;
}

} // namespace

std::optional<std::string> convert_run_directory(const fs::path& path, const std::string& /*text*/,
                                                 const std::vector<std::string>& overrides) {
  const fs::path directory =
      path.filename() == "namelist.init" ? fs::absolute(path).parent_path() : path;
  if (!fs::is_directory(directory) ||
      !(fs::exists(directory / "namelist.init") || fs::exists(directory / "Start_End_Times")))
    return {};
  return RunDirectoryConverter(directory, is_biology_dropped(overrides)).translate_directory();
}

void report_all_problems(const io::Case& settings, const std::function<void()>& set_up) {
  run::require_dropped(settings, "ogstm", "with the rest of the case unchanged", [&] {
    try {
      set_up();
    } catch (const InputError& error) {
      if (settings.is_default("ogstm.notes")) throw;
      std::string report = error.what();
      for (const std::string& message : list_missing_inputs(collect_file_variables(settings)))
        if (!report.contains(message)) report += "\n  " + message;
      throw InputError(report);
    }
  });
}

std::vector<std::string> list_notes(const io::Case& settings) {
  std::vector<std::string> notes = run::list_unsupported_feature_notes(settings, "ogstm");
  for (const std::string& note :
       io::split(settings.find<std::string>("ogstm.notes").value_or(""), ";"))
    notes.emplace_back(io::trim(note));
  return notes;
}

} // namespace barocline::ocean::ogstm
