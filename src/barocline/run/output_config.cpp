#include <barocline/run/output_config.hpp>

#include <barocline/config/parameter_group.hpp>

namespace barocline::run {
namespace {

using StreamParameters = io::ParameterGroup<StreamConfig>;

io::Key declare_duration(std::string name, std::string help, std::string replaces = "") {
  return {.name = std::move(name),
          .type = io::Type::duration,
          .unit = "s",
          .range = io::positive,
          .replaces = std::move(replaces),
          .help = std::move(help)};
}

io::Key declare_steps(std::string name, const std::string& file) {
  return {.name = std::move(name),
          .range = {1, 1e15},
          .help = "Number of time steps between records of " + file +
                  ", in addition to the records of its time interval."};
}

io::Key declare_times(const std::string& file, std::string replaces = "") {
  return {.name = "times",
          .unit = "s",
          .range = io::positive,
          .replaces = std::move(replaces),
          .help = "Model times at which to write a record of " + file +
                  ", instead of at a regular interval."};
}

io::Key declare_start(const std::string& file) {
  return {.name = "start",
          .type = io::Type::duration,
          .unit = "s",
          .fallback = "0",
          .range = io::non_negative,
          .help = "Model time from which the output interval of " + file + " is counted."};
}

io::Key declare_stride() {
  return {.name = "stride",
          .fallback = "1",
          .range = {1, 1e9},
          .help = "Subsampling of the written fields: a stride of n keeps every n-th cell along "
                  "each axis."};
}

io::Key declare_precision(std::string help) {
  return {.name = "precision", .choices = {"double", "single"}, .help = std::move(help)};
}

io::Key allow_change_on_restart(io::Key key) {
  key.may_change_on_restart = true;
  return key;
}

StreamParameters make_plane_parameters() {
  const auto declare_planes = [](const char* axis, const std::string& plane) {
    return io::Key{.name = axis,
                   .help = std::string("Positions along ") + axis + " of the " + plane +
                           " cross-sections, in the units of the grid. If not set, there is one in "
                           "the middle of the domain."};
  };
  return {{&StreamConfig::x_planes, declare_planes("x", "yz")},
          {&StreamConfig::y_planes, declare_planes("y", "xz")},
          {&StreamConfig::z_planes, declare_planes("z", "xy")}};
}

/// `default_text` completes "if not set, ".
StreamParameters make_average_parameters(const std::string& default_text) {
  return {
      {&StreamConfig::window,
       declare_duration(
           "window",
           "Length of the averaging window, which ends at the time of each record. If not set, " +
               default_text + '.')},
      {&StreamConfig::sample_interval,
       declare_duration(
           "sample_interval",
           "Time between the samples that enter a time mean. If not set, every step is sampled.")}};
}

StreamParameters make_fields_schedule_parameters() {
  return {{&StreamConfig::interval,
           allow_change_on_restart(declare_duration("interval",
                                                    "Model time between records of fields.nc. The "
                                                    "initial and final states are always written.",
                                                    "output.times"))},
          {&StreamConfig::steps, allow_change_on_restart(declare_steps("steps", "fields.nc"))},
          {&StreamConfig::times,
           allow_change_on_restart(declare_times("fields.nc", "output.interval"))},
          {&StreamConfig::start, allow_change_on_restart(declare_start("fields.nc"))}};
}

/// `prefix` precedes the keys `interval` and `steps`.
StreamParameters make_interval_parameters(const std::string& prefix, const std::string& file) {
  return {{&StreamConfig::interval,
           allow_change_on_restart(declare_duration(
               prefix + "interval", "Model time between records of " + file +
                                        ". If no interval or step count is set for this file, it "
                                        "follows the schedule of fields.nc."))},
          {&StreamConfig::steps, allow_change_on_restart(declare_steps(prefix + "steps", file))}};
}

StreamParameters make_fields_content_parameters() {
  return {{&StreamConfig::variables,
           {.name = "variables",
            .help = "Names of the fields to write to fields.nc. If not set, the model's default "
                    "fields are written."}},
          {&StreamConfig::stride, declare_stride()},
          {&StreamConfig::precision,
           declare_precision("Floating-point precision of the fields in the output files. If not "
                             "set, it is the precision of the run.")}};
}

StreamParameters make_stats_parameters() {
  StreamParameters group = make_interval_parameters("stats_", "stats.nc");
  group.add_parameters(
      {{&StreamConfig::statistics,
        {.name = "statistics",
         .help = "Names of the time series and profiles to write to stats.nc. If not set, the "
                 "model's default statistics are written; an empty list omits the file."}}});
  return group;
}

StreamParameters make_sections_parameters() {
  StreamParameters group{
      {&StreamConfig::variables,
       {.name = "variables",
        .help =
            "The variables in sections.nc: a field's name followed by _xy, _xz or _yz for planes, "
            "or by _xmean, _ymean or _zmean for the mean along an axis."}}};
  group.add_group(make_plane_parameters());
  group.add_group(make_interval_parameters("", "sections.nc"));
  group.add_parameters(
      {{&StreamConfig::start, allow_change_on_restart(declare_start("sections.nc"))}});
  return group;
}

StreamParameters make_means_parameters() {
  StreamParameters group{
      {&StreamConfig::variables,
       {.name = "variables",
        .help = "The fields and sections whose time means are written to means.nc."}},
      {&StreamConfig::interval,
       declare_duration(
           "interval",
           "Model time between records of means.nc, which contains time means of fields.",
           "means.times")},
      {&StreamConfig::times, declare_times("means.nc", "means.interval")},
      {&StreamConfig::start, declare_start("means.nc")}};
  group.add_group(make_average_parameters("it is the whole interval between records"));
  return group;
}

StreamParameters make_mean_stats_parameters() {
  StreamParameters group{
      {&StreamConfig::statistics,
       {.name = "statistics",
        .help = "Names of the statistics whose time means are written to mean_stats.nc. If not "
                "set, they are those of stats.nc."}},
      {&StreamConfig::interval,
       declare_duration("interval", "Model time between records of mean_stats.nc, which contains "
                                    "time means of statistics.")},
      {&StreamConfig::start, declare_start("mean_stats.nc")}};
  group.add_group(make_average_parameters("it is the whole interval between records"));
  return group;
}

StreamParameters make_user_stream_parameters() {
  StreamParameters group{
      {&StreamConfig::name, io::member_name},
      {&StreamConfig::variables,
       {.name = "variables",
        .help = "Names of the fields and sections to write to this user-defined stream. The stream "
                "named tower is written to tower.nc."}},
      {&StreamConfig::statistics,
       {.name = "statistics",
        .help = "Names of the time series and profiles to write to this stream."}},
      {&StreamConfig::output_names,
       {.name = "names",
        .help = "Names to use in the stream's file: one for each variable, followed by one for "
                "each statistic. If not set, the model's names are used."}},
      {&StreamConfig::scales,
       {.name = "scales",
        .help = "Factors by which the written values are multiplied: one for each variable, "
                "followed by one for each statistic. The units must then be given too."}},
      {&StreamConfig::units,
       {.name = "units",
        .help = "Units of the written values, after scaling: one for each variable, followed by "
                "one for each statistic."}},
      {&StreamConfig::interval,
       declare_duration("interval",
                        "Model time between records of the stream. If its interval, steps and "
                        "times are all unset, it follows the schedule of fields.nc.")},
      {&StreamConfig::steps, declare_steps("steps", "the stream")},
      {&StreamConfig::step_offset,
       {.name = "step_offset",
        .range = {0, 1e15},
        .help = "Number that is added to the step count, so that records are written where the sum "
                "is a multiple of steps."}},
      {&StreamConfig::times, declare_times("the stream")},
      {&StreamConfig::start, declare_start("the stream")}};
  group.add_group(make_average_parameters("records are instantaneous"));
  group.add_group(make_plane_parameters());
  group.add_parameters(
      {{&StreamConfig::stride, declare_stride()},
       {&StreamConfig::precision,
        declare_precision("Floating-point precision of the stream's file. If not set, it is that "
                          "of fields.nc, or double for a stream with only statistics.")}});
  return group;
}

/// The order of the keys is part of a run's identifier.
const io::ParameterGroup<OutputConfig>& get_output_parameters() {
  static const io::ParameterGroup<OutputConfig> parameters{
      {&OutputConfig::model, "model"},
      {&OutputConfig::description, "description"},
      {&OutputConfig::run_precision, "precision"},
      {[](OutputConfig& config) -> auto& { return config.checkpoint_schedule.interval; },
       "checkpoint.interval"},
      {[](OutputConfig& config) -> auto& { return config.checkpoint_schedule.steps; },
       "checkpoint.steps"},
      {&OutputConfig::writes_fields,
       {.name = "output.enabled", .fallback = "true", .help = "Whether to write fields.nc."}},
      {&OutputConfig::fields, make_fields_schedule_parameters(), "output."},
      {&OutputConfig::stats, make_stats_parameters(), "output."},
      {&OutputConfig::fields, make_fields_content_parameters(), "output."},
      {&OutputConfig::user_streams, make_user_stream_parameters(), "output.streams"},
      {&OutputConfig::sections, make_sections_parameters(), "sections."},
      {&OutputConfig::means, make_means_parameters(), "means."},
      {&OutputConfig::mean_stats, make_mean_stats_parameters(), "mean_stats."}};
  return parameters;
}

} // namespace

std::vector<std::string> OutputConfig::list_stream_names() const {
  std::vector<std::string> names{"fields", "stats"};
  if (!sections.variables.is_default) names.emplace_back("sections");
  if (!means.variables.is_default) names.emplace_back("means");
  if (!mean_stats.interval.is_default) names.emplace_back("mean_stats");
  for (const StreamConfig& stream : user_streams) names.push_back(stream.name);
  return names;
}

io::Schema make_output_schema() {
  io::Schema schema = get_output_parameters().make_schema();
  for (io::Key& key : schema) key.may_be_added_on_restart = key.name.starts_with("output.streams.");
  return schema;
}

OutputConfig parse_output_config(const io::Case& settings) {
  return get_output_parameters().parse_config(settings);
}

} // namespace barocline::run
