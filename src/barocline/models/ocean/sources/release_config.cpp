#include <barocline/models/ocean/sources/release_config.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// The keys that releases and rivers share. `source` is the noun in their help texts.
io::ParameterGroup<ReleaseConfig> make_point_source_parameters(const char* source,
                                                               const char* rate_name) {
  return {
      {&ReleaseConfig::tracer,
       {.name = "tracer",
        .required = true,
        .help = fmt::format("Name of the tracer that this {} adds.", source)}},
      {&ReleaseConfig::lon,
       {.name = "lon",
        .unit = "degrees",
        .required = true,
        .help = fmt::format("Longitude of the {}, which is assigned to the nearest wet column.",
                            source)}},
      {&ReleaseConfig::lat,
       {.name = "lat",
        .unit = "degrees",
        .required = true,
        .help = fmt::format("Latitude of the {}.", source)}},
      {&ReleaseConfig::rate,
       {.name = rate_name,
        .help =
            fmt::format("Rate at which the {} adds the tracer from start to end, in tracer units "
                        "times m3/s: kg/s for a tracer in kg m-3.",
                        source)}},
      {&ReleaseConfig::discharge,
       {.name = "discharge",
        .unit = "m3/s",
        .help = fmt::format("Volume flux of the {}, whose product with concentration replaces {}. "
                            "It adds no water to the sea.",
                            source, rate_name)}},
      {&ReleaseConfig::concentration,
       {.name = "concentration",
        .help = "Concentration of the tracer in the discharge, in tracer units."}},
      {&ReleaseConfig::start,
       {.name = "start",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "0",
        .range = io::non_negative,
        .help = fmt::format(
            "Time at which the {} begins to act, counted from the start of the run.", source)}},
      {&ReleaseConfig::end,
       {.name = "end",
        .type = io::Type::duration,
        .unit = "s",
        .range = io::positive,
        .help = fmt::format("Time at which the {} or the discharge ends, counted from the start of "
                            "the run; it never ends if not set.",
                            rate_name)}},
  };
}

} // namespace

io::ParameterGroup<ReleaseConfig> make_release_parameters() {
  io::ParameterGroup<ReleaseConfig> group = make_point_source_parameters("point source", "rate");
  group.add_parameters(
      {{&ReleaseConfig::depth,
        {.name = "depth",
         .unit = "m",
         .fallback = "0",
         .range = io::non_negative,
         .help = "Depth of the point source below the surface."}},
       {&ReleaseConfig::amount,
        {.name = "amount",
         .help = "Amount that the point source releases at once at its start time, in tracer units "
                 "times m3: kg for a tracer in kg m-3."}}});
  return group;
}

io::ParameterGroup<ReleaseConfig> make_river_parameters() {
  return make_point_source_parameters("river mouth", "load");
}

void validate_release(const ReleaseConfig& release) {
  release.discharge.require_default_unless(release.rate.is_default, "with " + release.rate.key);
  release.concentration.require_default_unless(!release.discharge.is_default, "without discharge");
  if (!release.discharge.is_default && release.concentration.is_default)
    release.concentration.reject("expected a concentration, since discharge is set, got none");
  if (!release.has_rate() && release.amount.key.empty())
    release.rate.reject("expected a load or a discharge, got neither");
  if (!release.has_rate() && release.amount.is_default)
    release.amount.reject("expected an amount or a rate, got neither");
  release.end.require_default_unless(release.has_rate(), "without rate");
  if (const double end = release.end->value_or(HUGE_VAL); end <= release.start)
    release.end.reject(
        fmt::format("expected a time after start ({:g} s), got {:g} s", release.start, end));
}

} // namespace barocline::ocean
