#include <barocline/models/shell/diagnostics/benchmark.hpp>

#include <barocline/models/shell/diagnostics/evaluation/point_sampler.hpp>
#include <barocline/models/shell/sphere_sampler.hpp>

#include <fmt/format.h>
#include <numeric>

namespace barocline::shell {
namespace {

struct ReferenceValue {
  std::string quantity;
  double value;
  double error = 0; ///< tolerance of the reference; 0 selects a tolerance of 0.5%
};

struct Benchmark {
  std::string source;
  bool is_magnetic, has_integrals; ///< whether energies are volume integrals instead of means
  std::vector<ReferenceValue> values;
};

const std::map<std::string, Benchmark> benchmarks{{"christensen-0",
                                                   {"Christensen et al. 2001, case 0",
                                                    false,
                                                    false,
                                                    {{"kinetic_energy", 58.348, 0.050},
                                                     {"temperature", 0.42812, 0.00012},
                                                     {"u_phi", -10.1571, 0.0020},
                                                     {"drift_rate", 0.1824, 0.0050}}}},
                                                  {"christensen-1",
                                                   {"Christensen et al. 2001, case 1",
                                                    true,
                                                    false,
                                                    {{"kinetic_energy", 30.773, 0.020},
                                                     {"magnetic_energy", 626.41, 0.40},
                                                     {"temperature", 0.37338, 0.00040},
                                                     {"u_phi", -7.6250, 0.0060},
                                                     {"b_theta", -4.9289, 0.0060},
                                                     {"drift_rate", -3.1017, 0.0040}}}},
                                                  {"breuer",
                                                   {"MagIC's solution of Breuer et al. 2010",
                                                    false,
                                                    false,
                                                    {{"kinetic_energy", 106.733, 0.107}}}},
                                                  {"jones-hydro",
                                                   {"Jones et al. 2011, hydrodynamic case",
                                                    false,
                                                    true,
                                                    {{"kinetic_energy", 5.57028e35},
                                                     {"kinetic_energy_zonal", 6.38099e34},
                                                     {"kinetic_energy_meridional", 1.49825e32},
                                                     {"entropy", 7.9452e5},
                                                     {"u_phi", 690.27},
                                                     {"drift_rate", 3.10512e-6}}}},
                                                  {"jones-dynamo",
                                                   {"Jones et al. 2011, steady dynamo",
                                                    true,
                                                    true,
                                                    {{"kinetic_energy", 8.03623e36},
                                                     {"kinetic_energy_zonal", 1.15318e36},
                                                     {"kinetic_energy_meridional", 1.01587e33},
                                                     {"magnetic_energy", 6.13333e36},
                                                     {"magnetic_energy_zonal", 4.62046e36},
                                                     {"magnetic_energy_meridional", 3.24927e35},
                                                     {"entropy", 6.0893e5},
                                                     {"u_phi", -2942.2},
                                                     {"abs_b_theta", 272.92},
                                                     {"drift_rate", 4.30760e-6}}}}};

/// The fields along the equator at mid depth.
class EquatorialRing {
public:
  EquatorialRing(const SpectralState& state, const DiagnosticCatalog& catalog, Evaluator& evaluator)
      : sphere_(state.config.sphere) {
    const Config& config = state.config;
    std::vector<double> longitudes(sphere_.longitude_count);
    for (int i = 0; double& longitude : longitudes) longitude = compute_longitude(sphere_, i++);
    const PointSampler sampler(state, {0.0}, longitudes);
    evaluator.select_radii(
        {std::midpoint(config.radii.points.front(), config.radii.points.back())});
    std::vector<std::string> names{get_scalar_name(config, 0), "u_r", "u_phi"};
    if (config.reference_state.is_magnetic) names.emplace_back("b_theta");
    for (const std::string& name : names)
      fields_[name] = sampler.sample_node(evaluator, catalog.get_field_node(name));
  }

  /// The value of each field at the longitude `phi`, in radians.
  diagnostics::Statistics interpolate_fields(double phi) const {
    const std::vector<double> weights = compute_longitude_weights(sphere_, {phi});
    diagnostics::Statistics values;
    for (const auto& [name, field] : fields_)
      values[name] = {std::inner_product(field.begin(), field.end(), weights.begin(), 0.0)};
    return values;
  }

  /// The first longitude, in radians, at which u_r changes from negative to positive, or NaN.
  double find_probe_longitude() const {
    const auto is_downflow = [&](double phi) { return interpolate_fields(phi).at("u_r")[0] < 0; };
    const int sample_count = 8 * sphere_.count_orders();
    const double spacing = 2 * std::numbers::pi / (1.0 * sphere_.symmetry * sample_count);
    for (int n = 0; n < sample_count; ++n) {
      double lower_bound = n * spacing;
      if (!is_downflow(lower_bound) || is_downflow(lower_bound + spacing)) continue;
      for (int bisection = 1; bisection < 50; ++bisection)
        if (const double next = lower_bound + std::ldexp(spacing, -bisection); is_downflow(next))
          lower_bound = next;
      return lower_bound;
    }
    return NAN;
  }

private:
  numerics::Sphere sphere_;
  diagnostics::Statistics fields_; ///< at the grid longitudes
};

} // namespace

void check_benchmark(const Config& config) {
  const auto found = benchmarks.find(config.benchmark);
  if (found != benchmarks.end() && found->second.is_magnetic && !config.reference_state.is_magnetic)
    config.benchmark.reject_value(
        "\"none\" or a hydrodynamic benchmark with physics.magnetism = false");
}

std::vector<std::string> format_benchmark_table(const SpectralState& state,
                                                const DiagnosticCatalog& catalog,
                                                Evaluator& evaluator,
                                                const diagnostics::Statistics& statistics) {
  const auto found = benchmarks.find(state.config.benchmark);
  if (found == benchmarks.end()) return {};
  const Benchmark& benchmark = found->second;
  const EquatorialRing equator(state, catalog, evaluator);
  diagnostics::Statistics computed = equator.interpolate_fields(equator.find_probe_longitude());
  if (computed.contains("b_theta")) computed["abs_b_theta"] = {std::abs(computed["b_theta"][0])};
  computed["temperature"] = computed["entropy"] = computed.at(get_scalar_name(state.config, 0));
  computed.insert_range(statistics);

  std::vector lines{fmt::format("Against {}, valid for the steady state:", benchmark.source),
                    fmt::format("{:<27}{:>14}{:>14}{:>11}{:>11}", "quantity", "this run",
                                "reference", "off by", "allowed")};
  for (const auto& [name, published, error] : benchmark.values) {
    const bool is_integral = benchmark.has_integrals && name.contains("energy");
    const double value =
        computed.at(name)[0] * (is_integral ? state.config.reference_state.compute_volume() : 1);
    const double tolerance = error > 0 ? error : 0.005 * std::abs(published);
    lines.push_back(fmt::format("{:<27}{:>14.7g}{:>14.6g}{:>11.2g}{:>11.2g}  {}", name, value,
                                published, value - published, tolerance,
                                std::abs(value - published) <= tolerance ? "inside" : "OUTSIDE"));
  }
  return lines;
}

} // namespace barocline::shell
