#include <barocline/models/les/diagnostics/statistics.hpp>

#include <barocline/models/les/diagnostics/moment_kernels.hpp>
#include <barocline/models/les/diagnostics/variables.hpp>
#include <barocline/physics/field_kernels.hpp>
#include <barocline/physics/surface_layer/surface_layer.hpp>

namespace barocline::les {
namespace {

constexpr std::array wind_names{"u", "v", "w"};

/// The height of the minimum heat flux in the lowest layer where it is downward. Gravity waves
/// above that layer can have a larger transient flux.
double find_inversion_height(const numerics::BoxGrid& grid, const std::vector<double>& flux) {
  const auto is_downward = [&](double value) { return value < -1e-6 * std::abs(flux.front()); };
  const auto bottom = std::ranges::find_if(flux, is_downward);
  const auto minimum = std::min_element(bottom, std::find_if_not(bottom, flux.end(), is_downward));
  return minimum == flux.end() ? 0
                               : grid.get_face(Axis::z, static_cast<int>(minimum - flux.begin()));
}

/// The height at which the stress is 5% of its surface value, divided by 0.95 (Kosovic and Curry
/// 2000).
double find_stress_height(const numerics::BoxGrid& grid, const std::vector<double>& u_flux,
                          const std::vector<double>& v_flux) {
  const auto compute_stress = [&](int k) {
    return k < grid.cells.z ? std::hypot(u_flux[k], v_flux[k]) : 0;
  };
  const double threshold = 0.05 * compute_stress(0);
  if (!(threshold > 0)) return 0;
  int k = 1;
  while (compute_stress(k) > threshold) ++k;
  return std::lerp(grid.get_face(Axis::z, k - 1), grid.get_face(Axis::z, k),
                   (compute_stress(k - 1) - threshold) /
                       (compute_stress(k - 1) - compute_stress(k))) /
         0.95;
}

} // namespace

template <class Real>
StatisticsCalculator<Real>::StatisticsCalculator(FlowState<Real>& flow)
    : flow_(flow), setup_(flow.setup),
      device_means_(flow.context.device, std::size_t{2} * flow.layout.cells.z) {
  for (int k = 0; k < flow.layout.cells.z; ++k)
    fluid_volume_ += flow.get_open_point_counts(centred)[k] * setup_.grid.get_thickness(k);
}

template <class Real>
void StatisticsCalculator<Real>::compute_diagnostics(diagnostics::DiagnosticSink& sink) {
  compute_output_fields(sink);
  diagnostics::Statistics& values = sink.get_statistics();
  if (sink.is_requested("velocity_moments")) compute_velocity_moments(values);
  if (sink.is_requested("momentum_fluxes")) compute_momentum_fluxes(values);
  for (std::size_t n = 0; n < setup_.scalars.size(); ++n) {
    const Scalar& scalar = setup_.scalars[n];
    if (sink.is_requested(scalar.config.name + ".means")) compute_scalar_means(scalar, sink);
    if (sink.is_requested(scalar.config.name + ".moments")) compute_scalar_moments(n, values);
  }
  if (sink.is_requested("convective_scales")) compute_convective_scales(values);
}

template <class Real>
void StatisticsCalculator<Real>::compute_output_fields(diagnostics::DiagnosticSink& sink) {
  for (const std::string& name : sink.list_requested_fields("velocity_fields")) {
    const int component = name.front() - 'u';
    flow_.set_output_field(sink, name, flow_.get_velocity().at(component),
                           {.component = component});
  }
  if (sink.is_requested("pressure_field")) {
    const Real* pressure = flow_.get_current(setup_.pressure);
    Profile offsets = flow_.compute_mean_profile(pressure);
    std::ranges::transform(offsets, offsets.begin(), std::negate{});
    flow_.set_output_field(sink, "p", pressure, {.offsets = offsets});
  }
  for (const Scalar& scalar : setup_.scalars)
    if (sink.is_requested(scalar.config.name + ".field"))
      flow_.set_output_field(sink, scalar.config.name, flow_.get_current(scalar.field),
                             {.offsets = Profile(setup_.grid.cells.z, scalar.offset)});
}

template <class Real>
double StatisticsCalculator<Real>::compute_volume_mean(const Profile& profile,
                                                       int component) const {
  const numerics::BoxGrid& grid = setup_.grid;
  double sum = 0;
  for (int k = 0; k < grid.cells.z; ++k)
    sum += profile[k] * flow_.get_open_point_counts(component)[k] *
           (component == vertical ? grid.get_centre_distance(k) : grid.get_thickness(k));
  return sum / fluid_volume_;
}

template <class Real> const Real* StatisticsCalculator<Real>::upload_means(const Profile& means) {
  exec::upload(flow_.context.device, device_means_.data(), means);
  return device_means_.data();
}

template <class Real> double StatisticsCalculator<Real>::compute_perturbation_energy() {
  diagnostics::Statistics values;
  compute_velocity_moments(values);
  return values["perturbation_energy"].front();
}

template <class Real>
void StatisticsCalculator<Real>::compute_velocity_moments(diagnostics::Statistics& values) {
  using Moments = SumVelocityMoments<Real>;
  const Velocity<Real> velocity = flow_.get_velocity();
  const auto sums = flow_.level_sums.reduce_by_level(
      SumFields<Real>{{{}, flow_.make_mesh_kernel()}, {velocity[0], velocity[1]}, 2});
  const std::array mean{flow_.compute_level_means(sums, 0, 0),
                        flow_.compute_level_means(sums, 1, 1)};
  Profile interleaved_means;
  for (std::size_t k = 0; k < sums.size(); ++k)
    interleaved_means.insert(interleaved_means.end(), {mean[0][k], mean[1][k]});
  const auto levels =
      flow_.level_sums.reduce_by_level(Moments{{{}, flow_.make_mesh_kernel()},
                                               velocity,
                                               flow_.get_current(setup_.mixing.viscosity),
                                               upload_means(interleaved_means),
                                               Real(setup_.wide_stencils.momentum ? 1 : 0)});
  const auto find_maximum = [&](int n) {
    double maximum = 0;
    for (const auto& level : levels) maximum = std::max(maximum, level.maxima[n]);
    return maximum;
  };

  double perturbation_energy = 0;
  double mean_flow_energy = 0;
  for (int c = 0; c < 3; ++c) {
    const std::string name = wind_names[c];
    values[name + "_max"] = {find_maximum(Moments::max_speed + c)};
    values[name + "_variance"] = flow_.compute_level_means(levels, Moments::variance + c, c);
    perturbation_energy += compute_volume_mean(values[name + "_variance"], c) / 2;
    if (c == vertical) continue;
    Profile squares = values[name] = mean[c];
    for (double& value : squares) value *= value;
    mean_flow_energy += compute_volume_mean(squares, c) / 2;
    values[name + "_bulk"] = {compute_volume_mean(mean[c], c)};
    values[name + "_flux_resolved"] = flow_.compute_level_means(levels, Moments::resolved + c, c);
    values[name + "_flux_subgrid"] = flow_.compute_level_means(levels, Moments::subgrid + c, c);
  }
  values["w_third_moment"] = flow_.compute_level_means(levels, Moments::w_cubed, vertical);
  values["perturbation_energy"] = {perturbation_energy};
  values["kinetic_energy"] = {perturbation_energy + mean_flow_energy};
  values["divergence"] = {find_maximum(Moments::max_divergence)};
}

template <class Real>
void StatisticsCalculator<Real>::complete_flux(const std::string& name, const Profile& surface_sums,
                                               int component,
                                               diagnostics::Statistics& values) const {
  Profile& subgrid = values[name + "_subgrid"];
  Profile& total = values[name] = values[name + "_resolved"];
  for (std::size_t k = 0; k < total.size(); ++k) {
    subgrid[k] += surface_sums[k] / std::max(1.0, flow_.get_open_point_counts(component)[k]);
    total[k] += subgrid[k];
  }
}

template <class Real>
void StatisticsCalculator<Real>::compute_momentum_fluxes(diagnostics::Statistics& values) {
  const auto& surface_sums =
      flow_.template get_process<SurfaceLayer<Real>>().sum_surface_fluxes({});
  for (int c = 0; c < 2; ++c)
    complete_flux(std::string(wind_names[c]) + "_flux", surface_sums[c], c, values);
  values["stress_height"] = {find_stress_height(setup_.grid, values["u_flux"], values["v_flux"])};
}

template <class Real>
void StatisticsCalculator<Real>::compute_scalar_means(const Scalar& scalar,
                                                      diagnostics::DiagnosticSink& sink) {
  const std::string& name = scalar.config.name;
  const auto levels = flow_.level_sums.reduce_by_level(
      SummarizeField<Real>{{{}, flow_.make_mesh_kernel()}, flow_.get_current(scalar.field)});
  std::array extremes{-HUGE_VAL, -HUGE_VAL};
  for (const auto& level : levels)
    for (int n = 0; n < 2; ++n) extremes[n] = std::max(extremes[n], level.maxima[n]);
  sink.set_extremes(name, scalar.offset - extremes[1], scalar.offset + extremes[0]);
  Profile mean = flow_.compute_level_means(levels, 0, centred);
  sink.set_profile(name + ".stored_mean", mean);
  sink.set_scalar(name + "_total", (scalar.offset + compute_volume_mean(mean, centred)) *
                                       fluid_volume_ * setup_.grid.spacing(Axis::x) *
                                       setup_.grid.spacing(Axis::y));
  for (double& value : mean) value += scalar.offset;
  sink.set_profile(name, mean);
}

template <class Real>
void StatisticsCalculator<Real>::compute_scalar_moments(std::size_t scalar_index,
                                                        diagnostics::Statistics& values) {
  using Moments = SumScalarMoments<Real>;
  const Scalar& scalar = setup_.scalars[scalar_index];
  const std::string& name = scalar.config.name;
  const auto levels =
      flow_.level_sums.reduce_by_level(Moments{{{}, flow_.make_mesh_kernel()},
                                               flow_.get_current(scalar.field),
                                               flow_.get_current(setup_.mixing.diffusivity),
                                               Real(setup_.mixing.diffusivity_factor),
                                               flow_.get_velocity()[vertical],
                                               upload_means(values.at(name + ".stored_mean")),
                                               Real(setup_.wide_stencils.scalars ? 1 : 0)});
  const std::string flux = get_flux_name(setup_, scalar_index);
  values[name + "_variance"] = flow_.compute_level_means(levels, Moments::variance, centred);
  values[flux + "_resolved"] = flow_.compute_level_means(levels, Moments::resolved, centred);
  values[flux + "_subgrid"] = flow_.compute_level_means(levels, Moments::subgrid, centred);

  auto& surface_layer = flow_.template get_process<SurfaceLayer<Real>>();
  const Profile& surface_sums = surface_layer.sum_surface_fluxes(scalar_index)[0];
  values[flux + "_surface"] = {surface_layer.compute_surface_mean(surface_sums)};
  complete_flux(flux, surface_sums, centred, values);
}

template <class Real>
void StatisticsCalculator<Real>::compute_convective_scales(diagnostics::Statistics& values) const {
  const double zi = find_inversion_height(setup_.grid, values["heat_flux"]);
  const double buoyancy_flux =
      gravity / setup_.scalars.front().offset * values["heat_flux_surface"].front();
  values["zi"] = {zi};
  values["wstar"] = {std::cbrt(std::max(0.0, buoyancy_flux) * zi)};
}

template class StatisticsCalculator<float>;
template class StatisticsCalculator<double>;

} // namespace barocline::les
