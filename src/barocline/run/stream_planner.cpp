#include <barocline/run/stream_planner.hpp>

#include <barocline/core/text.hpp>
#include <barocline/diagnostics/stream_builder.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>
#include <set>

namespace barocline::run {
namespace {

using diagnostics::Kind, diagnostics::OutputStream, diagnostics::OutputVariable;
using VariableRequests = std::vector<OutputVariable>;

diagnostics::OutputSchedule make_schedule(const StreamConfig& config) {
  if (!config.times->empty() && !config.interval.is_default)
    config.times.reject(fmt::format("expected either this or {}, got both", config.interval.key));
  std::vector<double> times = config.times;
  std::ranges::sort(times);
  return {config.interval, config.start, std::move(times), config.steps->value_or(0),
          config.step_offset};
}

diagnostics::TimeAverage make_time_average(const StreamConfig& config) {
  if (config.times->empty() && !*config.interval)
    config.interval.reject("expected the time between the records of a time mean, got no value");
  const double interval = config.interval->value_or(INFINITY);
  const double window = config.window->value_or(interval);
  if (window > interval)
    config.window.reject(
        fmt::format("expected at most the interval, {:g} s, got {:g} s", interval, window));
  return {window, config.sample_interval};
}

void reject_unused_schedule(const StreamConfig& config, const io::KeyOrigin& required) {
  for (const io::KeyOrigin* setting : std::initializer_list<const io::KeyOrigin*>{
           &config.interval, &config.steps, &config.times, &config.start, &config.window,
           &config.sample_interval})
    setting->require_default_unless(false, "without " + required.key);
}

/// The listed variables and then the listed statistics, with their names, scales and units.
VariableRequests list_requests(const StreamConfig& config) {
  VariableRequests requests;
  for (const std::string& name : config.variables->value_or(StreamConfig::Names{}))
    requests.push_back({Kind::field, name});
  for (const std::string& name : config.statistics->value_or(StreamConfig::Names{}))
    requests.push_back({Kind::statistic, name});
  const auto assign_column = [&](const auto& column, auto member) {
    if (!column->empty() && column->size() != requests.size())
      column.reject(fmt::format("expected {} entries, one for each variable and statistic, got {}",
                                requests.size(), column->size()));
    for (auto&& [request, value] : std::views::zip(requests, *column)) request.*member = value;
  };
  assign_column(config.output_names, &OutputVariable::output_name);
  assign_column(config.scales, &OutputVariable::scale);
  assign_column(config.units, &OutputVariable::unit);
  if (!config.scales->empty() && config.units->empty())
    config.units.reject("expected the units of the scaled values, got no value");
  return requests;
}

class StreamPlanner {
public:
  StreamPlanner(const OutputConfig& config, const diagnostics::DiagnosticRegistry& registry,
                const Experiment& experiment)
      : config_(config), registry_(registry), experiment_(experiment) {}

  OutputStream plan_stats() const {
    return build_selection({.name = "stats", .schedule = inherit_schedule(config_.stats)},
                           config_.stats, Kind::statistic);
  }

  OutputStream plan_fields() const {
    OutputStream stream = build_selection({.name = "fields",
                                           .schedule = make_schedule(config_.fields),
                                           .stride = config_.fields.stride},
                                          config_.fields, Kind::field);
    if (!config_.writes_fields) stream.variables.clear();
    return stream;
  }

  OutputStream plan_sections() const {
    const StreamConfig& config = config_.sections;
    const VariableRequests requests = list_requests(config);
    if (requests.empty()) {
      reject_unused_schedule(config, config.variables);
      return {};
    }
    OutputStream stream =
        build_stream({.name = "sections", .schedule = inherit_schedule(config)}, config, requests);
    for (const diagnostics::StreamVariable& variable : stream.variables)
      if (!variable.section && std::ranges::contains(variable.axes, exec::Axis::z))
        config.variables.reject(
            fmt::format("expected a section such as {0}_xy, {0}_xz or {0}_yz, got the volume {0}",
                        variable.metadata.name));
    return stream;
  }

  OutputStream plan_means() const {
    const StreamConfig& config = config_.means;
    const VariableRequests requests = list_requests(config);
    if (requests.empty()) {
      reject_unused_schedule(config, config.variables);
      return {};
    }
    return build_stream({"means", make_schedule(config), make_time_average(config)}, config,
                        requests);
  }

  OutputStream plan_mean_stats() const {
    StreamConfig config = config_.mean_stats;
    if (config.interval.is_default) {
      reject_unused_schedule(config, config.interval);
      config.statistics.require_default_unless(false, "without " + config.interval.key);
      return {};
    }
    if (!*config.statistics) config.statistics = config_.stats.statistics;
    if (const auto& names = *config.statistics; names && names->empty())
      config.statistics.reject("expected a statistic for mean_stats.nc, got an empty list");
    return build_selection({"mean_stats", make_schedule(config), make_time_average(config)}, config,
                           Kind::statistic);
  }

  OutputStream plan_user_stream(const StreamConfig& config) const {
    const VariableRequests requests = list_requests(config);
    if (requests.empty())
      config.variables.reject("expected at least one variable or statistic, got none");
    OutputStream stream{.name = config.name,
                        .schedule = inherit_schedule(config),
                        .stride = config.stride,
                        .is_user_defined = true};
    if (*config.window) stream.average = make_time_average(config);
    stream = build_stream(std::move(stream), config, requests);

    config.steps.require_default_unless(!stream.average, "with " + config.window.key);
    config.step_offset.require_default_unless(config.steps->has_value(),
                                              "without " + config.steps.key);
    config.sample_interval.require_default_unless(stream.average.has_value(),
                                                  "without " + config.window.key);
    config.start.require_default_unless(stream.schedule.interval || stream.average,
                                        "without an interval");
    config.stride.require_default_unless(stream.has_fields(), "without " + config.variables.key);
    for (const auto& [axis, planes] : {std::pair{exec::Axis::x, &config.x_planes},
                                       {exec::Axis::y, &config.y_planes},
                                       {exec::Axis::z, &config.z_planes}}) {
      const auto has_planes = [axis](const diagnostics::StreamVariable& variable) {
        return variable.section && variable.section->axis == axis &&
               !variable.section->planes.empty();
      };
      planes->require_default_unless(std::ranges::any_of(stream.variables, has_planes),
                                     "without a section normal to that axis");
    }
    return stream;
  }

private:
  /// The schedule of fields.nc, counted from the stream's own start, unless `config` has one.
  diagnostics::OutputSchedule inherit_schedule(const StreamConfig& config) const {
    const bool is_inherited =
        config.interval.is_default && config.steps.is_default && config.times.is_default;
    diagnostics::OutputSchedule schedule = make_schedule(is_inherited ? config_.fields : config);
    schedule.start = config.start;
    return schedule;
  }

  /// A stream of the diagnostics that `config` lists, or else of the default ones. They keep the
  /// order of their declaration, with the default ones first.
  OutputStream build_selection(OutputStream stream, const StreamConfig& config, Kind kind) const {
    const auto& listed = kind == Kind::field ? config.variables : config.statistics;
    std::set<std::string> names;
    try {
      for (const std::string& name : listed->value_or(StreamConfig::Names{}))
        names.insert(get_diagnostic(registry_, kind, name).metadata.name);
    } catch (const diagnostics::StreamError& error) {
      listed.reject(error.what());
    }
    stream.has_default_variables = !*listed;
    VariableRequests requests;
    for (const bool is_default : {true, false})
      for (const diagnostics::DiagnosticSpec& spec : registry_.list_diagnostics(kind))
        if (spec.options.is_default == is_default &&
            (*listed ? names.contains(spec.metadata.name) : is_default))
          requests.push_back({kind, spec.metadata.name});
    return build_stream(std::move(stream), config, requests);
  }

  OutputStream build_stream(OutputStream stream, const StreamConfig& config,
                            const VariableRequests& requests) const {
    const bool has_fields = std::ranges::contains(requests, Kind::field, &OutputVariable::kind);
    const std::string precision = config.precision.value_or(
        has_fields ? config_.fields.precision.value_or(config_.run_precision) : "double");
    if (precision == "single") stream.precision = io::Precision::float32;
    stream.coordinates = experiment_.coordinates(stream.stride);
    // sections.nc and means.nc share their planes.
    const StreamConfig& planes = stream.is_user_defined ? config : config_.sections;
    try {
      diagnostics::StreamBuilder builder(std::move(stream), registry_,
                                         {planes.x_planes, planes.y_planes, planes.z_planes});
      for (const OutputVariable& request : requests) builder.add_variable(request);
      return builder.build_stream();
    } catch (const diagnostics::StreamError& error) {
      const std::map<std::string, io::KeyOrigin> origins{
          {"variables", config.variables}, {"statistics", config.statistics},
          {"names", config.output_names},  {"stride", config.stride},
          {"x", planes.x_planes},          {"y", planes.y_planes},
          {"z", planes.z_planes}};
      const io::KeyOrigin& origin = origins.at(error.parameter);
      if (origin.key.empty()) throw; // a default stream has no key for its names
      origin.reject(error.what());
    }
  }

  const OutputConfig& config_;
  const diagnostics::DiagnosticRegistry& registry_;
  const Experiment& experiment_;
};

/// Letter case is ignored, since some file systems ignore it.
void check_stream_names(const std::vector<StreamConfig>& user_streams) {
  std::set<std::string> names(default_stream_names.begin(), default_stream_names.end());
  names.insert("checkpoint");
  for (const StreamConfig& stream : user_streams)
    if (!names.insert(io::to_lower_case(stream.name)).second)
      io::KeyOrigin{"output.streams." + stream.name,
                    (stream.variables.is_default ? stream.statistics : stream.variables).origin}
          .reject(fmt::format("expected a name that no other file of the run has ({}), got {}",
                              fmt::join(names, ", "), stream.name));
}

} // namespace

std::vector<OutputStream> plan_streams(const OutputConfig& config,
                                       const diagnostics::DiagnosticRegistry& registry,
                                       const Experiment& experiment) {
  check_stream_names(config.user_streams);
  const StreamPlanner planner(config, registry, experiment);
  std::vector streams{planner.plan_stats(), planner.plan_fields(), planner.plan_sections(),
                      planner.plan_means(), planner.plan_mean_stats()};
  std::erase_if(streams, [](const OutputStream& stream) { return stream.variables.empty(); });
  for (const StreamConfig& user_stream : config.user_streams)
    streams.push_back(planner.plan_user_stream(user_stream));
  return streams;
}

} // namespace barocline::run
