#include <barocline/models/shell/diagnostics/resolution.hpp>

#include <barocline/models/shell/diagnostics/evaluation/mode_summation.hpp>
#include <barocline/models/shell/diagnostics/formulas/definitions.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace barocline::shell {
namespace {

/// The last two terms of a series, because a symmetry can make every second one vanish.
constexpr int tail_length = 2;

/// The name of a spectrum among the statistics, and the slots of its variable.
struct CheckedVariable {
  std::string name;
  std::vector<int> slots;
};

/// Omits a flow that is only rounding error, whose spectrum is flat.
std::vector<CheckedVariable> list_checked_variables(const Config& config,
                                                    const diagnostics::Statistics& statistics) {
  constexpr double min_reynolds_number = 1e-6;
  std::vector<CheckedVariable> variables;
  const auto add_vector = [&](const char* name, VectorSlots slots) {
    variables.push_back({name, {slots.q, slots.s, slots.t}});
  };
  if (statistics.at("reynolds")[0] > min_reynolds_number)
    add_vector("kinetic_energy", config.unknowns.get_flow_slots());
  if (config.reference_state.is_magnetic)
    add_vector("magnetic_energy", config.unknowns.get_field_slots());
  for (int n = 0; n < config.unknowns.count_scalars(); ++n)
    variables.push_back(
        {get_scalar_name(config, n), {config.unknowns.get_scalar(n).synthesis_slot}});
  return variables;
}

/// The power of the last degrees relative to the peak. Degree 0 only sets the rounding error.
double measure_angular_tail(std::span<const double> spectrum) {
  constexpr double rounding_fraction = 1e-20;
  const std::span<const double> waves = spectrum.subspan(1);
  const double peak = std::ranges::max(waves);
  return peak > rounding_fraction * spectrum[0] && waves.size() > tail_length
             ? std::ranges::max(waves.last(tail_length)) / peak
             : 0;
}

/// The matrix, indexed (grid radius, column), that gives the last Chebyshev coefficients of each
/// subdomain, scaled so that their squares are their contributions to an integral over r.
std::vector<double> make_tail_matrix(const Config& config) {
  const numerics::PiecewiseChebyshev& basis = config.basis;
  const std::size_t padded_nr = config.get_padded_nr(), term_count = basis.count_terms();
  const std::vector<double> to_series = basis.make_collocation_matrix();
  std::vector<double> matrix(padded_nr * padded_nr);
  for (std::size_t point = 0; const double r : basis.list_collocation_points()) {
    const std::vector<double> weights = basis.compute_interpolation_weights(r);
    for (int column = 0; column < tail_length * basis.count_subdomains(); ++column) {
      const int subdomain = column / tail_length,
                term = basis.count_terms_below(subdomain + 1) - 1 - column % tail_length;
      const double factor =
          to_series[point * term_count + term] *
          std::sqrt((basis.get_edges()[subdomain + 1] - basis.get_edges()[subdomain]) / 2);
      for (int k = 0; k < config.nr; ++k) matrix[k * padded_nr + column] += factor * weights[k];
    }
    ++point;
  }
  return matrix;
}

/// For each variable, the fraction of its mean square in the last Chebyshev polynomials.
std::vector<double> measure_radial_tails(const SpectralState& state, SeriesTransform& transform,
                                         const std::vector<CheckedVariable>& variables) {
  const Config& config = state.config;
  ModeSummation summation(state, config.get_padded_nr());
  const double *matrix = summation.upload_table(make_tail_matrix(config)),
               *weights = summation.upload_table(config.radii.weights),
               *ones = summation.upload_table(std::vector(config.nr, 1.0));
  std::vector<double> fractions;
  for (const CheckedVariable& variable : variables) {
    ModeSummation::NamedProducts products;
    for (int n = 0; n < std::ssize(variable.slots); ++n) {
      const SlotView profiles = get_slot_view(config, state.synthesis_profiles, variable.slots[n]),
                     tail = transform.get_result(n);
      const auto form = n == 0 ? ModeProduct::Form::scalar : ModeProduct::Form::tangential;
      transform.multiply_profiles(profiles, config.get_padded_nr(), matrix, tail);
      products.emplace_back("total",
                            ModeProduct{profiles, profiles, form, {ones, {}}, weights, false});
      products.emplace_back("tail", ModeProduct{tail, tail, form, {ones, {}}, ones, false});
    }
    const auto sums = summation.sum_products(products);
    const auto sum_degrees = [&](const char* name) {
      return std::ranges::fold_left(sums.at(name).by_degree, 0.0, std::plus{});
    };
    fractions.push_back(sum_degrees("total") > 0 ? sum_degrees("tail") / sum_degrees("total") : 0);
  }
  return fractions;
}

} // namespace

std::vector<std::string> check_resolution(const SpectralState& state, SeriesTransform& transform,
                                          const diagnostics::Statistics& statistics) {
  constexpr double max_angular_tail = 1e-2, max_radial_tail = 1e-4;
  const std::vector<CheckedVariable> variables = list_checked_variables(state.config, statistics);
  const std::vector<double> radial_tails = measure_radial_tails(state, transform, variables);
  std::vector<std::string> angular, radial, remarks;
  for (std::size_t n = 0; n < variables.size(); ++n) {
    const std::string& name = variables[n].name;
    if (const double tail = measure_angular_tail(statistics.at(name + "_by_degree"));
        tail > max_angular_tail)
      angular.push_back(fmt::format("{:.2g} for {}", tail, name));
    if (radial_tails[n] > max_radial_tail)
      radial.push_back(fmt::format("{:.2g} for {}", radial_tails[n], name));
  }
  if (!angular.empty())
    remarks.push_back(fmt::format(
        "The final state is under-resolved in angle: expected at most {:g} of a spectrum's peak "
        "in its last two degrees, got {}. Increase grid.lmax.",
        max_angular_tail, fmt::join(angular, ", ")));
  if (!radial.empty())
    remarks.push_back(fmt::format(
        "The final state is under-resolved in radius: expected at most {:g} of the mean square "
        "in the last two Chebyshev polynomials, got {}. Increase grid.nr.",
        max_radial_tail, fmt::join(radial, ", ")));
  return remarks;
}

} // namespace barocline::shell
