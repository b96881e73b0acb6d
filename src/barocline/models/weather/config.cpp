#include <barocline/core/errors.hpp>
#include <barocline/models/weather/config.hpp>
#include <barocline/models/weather/sweep.hpp>

#include <fmt/format.h>

namespace barocline::weather {
namespace {

using numerics::BoxGrid;

BoxGrid make_grid(const Parameters& parameters) {
  const double cell_count = 1.0 * parameters.nx * parameters.ny * parameters.nz;
  if (const double limit = std::ldexp(1, fault_cell_bits); cell_count >= limit)
    throw InputError(fmt::format(
        "grid: expected fewer than {:.3g} cells, got {:.3g}, which is too large for memory", limit,
        cell_count));
  return {{parameters.nx, parameters.ny, parameters.nz},
          {parameters.lx, parameters.ly.value_or(parameters.lx), parameters.lz}};
}

exec::Triple<Boundary> select_boundaries(const Parameters& parameters) {
  const auto select_side = [](const io::Setting<SideBoundary>& side, int cell_count) {
    if (*side == SideBoundary::periodic) return Boundary::periodic;
    if (cell_count < 4)
      side.reject(fmt::format("expected at least 4 cells between walls, got {}", cell_count));
    return Boundary::wall;
  };
  return {
      select_side(parameters.boundary_x, parameters.nx),
      parameters.ny > 1 ? select_side(parameters.boundary_y, parameters.ny) : Boundary::periodic,
      parameters.boundary_z == VerticalBoundary::wall ? Boundary::wall : Boundary::leaking_wall};
}

void validate_2d_wind(const Config& config) {
  const Parameters& parameters = config.parameters;
  const char* problem = "expected no wind along y in a 2-D run, got a non-zero v; set grid.ny > 1";
  for (const io::FieldInput* input :
       {&parameters.background.v, &parameters.initial.v, &parameters.forcing_v.field})
    if (!input->is_default) input->reject(problem);
  if (config.background.has_sounding_v()) parameters.background.sounding_path.reject(problem);
}

void validate_inflow(const Config& config) {
  const InflowParameters& inflow = config.parameters.inflow;
  for (const io::FieldInput* input : {&inflow.u, &inflow.theta}) {
    input->require_default_unless(config.has_inflow(), "without inflow.where");
    if (config.has_inflow() && input->is_default)
      input->reject("expected a value, since inflow.where is set, got none");
  }
  if (config.has_inflow() && (config.boundary.x != Boundary::periodic || config.grid.cells.x < 4))
    inflow.mask.reject("expected boundary.x = \"periodic\" and grid.nx >= 4 for a jet");
}

} // namespace

Config::Config(Parameters parsed)
    : parameters(std::move(parsed)), grid(make_grid(parameters)),
      boundary(select_boundaries(parameters)), background(parameters, grid),
      initial{{{parameters.initial.theta, grid},
               {parameters.initial.density, grid},
               {parameters.initial.u, grid},
               {parameters.initial.v, grid},
               {parameters.initial.w, grid}}},
      sponge(parameters.sponge_rate, grid) {
  if (grid.get_dimension_count() == 2) validate_2d_wind(*this);
  validate_inflow(*this);
  constexpr bool can_resample = true;
  for (const auto& [unknown, input] : {std::pair{x_momentum, &parameters.forcing_u},
                                       {y_momentum, &parameters.forcing_v},
                                       {z_momentum, &parameters.forcing_w},
                                       {rho_theta, &parameters.forcing_theta}})
    if (!input->field.is_zero()) forcing.try_emplace(unknown, *input, grid, can_resample);
  for (const TracerParameters& tracer : parameters.tracers)
    tracers.push_back({tracer.name, {tracer.initial, grid}, {tracer.source, grid, can_resample}});
}

exec::Triple<double> Config::get_inverse_spacing() const {
  exec::Triple<double> inverse;
  for (const Axis axis : grid.get_axes()) inverse[axis] = 1 / grid.spacing(axis);
  return inverse;
}

double Config::get_min_spacing() const {
  double min_spacing = grid.spacing(Axis::z);
  for (const Axis axis : grid.get_axes()) min_spacing = std::min(min_spacing, grid.spacing(axis));
  return min_spacing;
}

double Config::compute_damping_rate(Axis axis) const {
  // miniWeather damps by a fixed fraction each step, and its step is the time in which this speed
  // crosses the smallest spacing.
  constexpr double damping_speed = 300; // m/s
  return parameters.hyperviscosity * damping_speed /
         (parameters.scheme == Scheme::miniweather ? get_min_spacing() : grid.spacing(axis));
}

std::vector<Jet<double>> Config::sample_jets() const {
  std::vector<Jet<double>> jets;
  if (!has_inflow()) return jets;
  const InflowParameters& inflow = parameters.inflow;
  for (int k = 0; k < grid.cells.z; ++k)
    for (int j = 0; j < grid.cells.y; ++j) {
      const io::FieldInput::Point point{.y = grid.get_centre(Axis::y, j),
                                        .z = grid.get_centre(Axis::z, k)};
      const auto evaluate_finite = [&](const io::FieldInput& input) {
        const double value = input(point);
        if (!std::isfinite(value))
          input.reject(
              fmt::format("expected a finite number, got {} at z = {:g} m", value, point.z));
        return value;
      };
      Jet<double>& jet = jets.emplace_back();
      if (evaluate_finite(inflow.mask) == 0) continue;
      jet = {evaluate_finite(inflow.u), evaluate_finite(inflow.theta)};
      if (jet.theta <= 0)
        inflow.theta.reject(
            fmt::format("expected a value > 0 K, got {:g} K at z = {:g} m", jet.theta, point.z));
    }
  if (std::ranges::all_of(jets, [](const Jet<double>& jet) { return jet.theta == 0; }))
    inflow.mask.reject("expected a non-zero value at one cell centre or more, got 0 at all");
  return jets;
}

void Config::sample_sponge(const exec::Box& slab, int thread_count,
                           std::vector<double>& rates) const {
  sponge.sample(slab, thread_count, rates);
  if (const auto minimum = std::ranges::min_element(rates); *minimum < 0)
    sponge.reject(slab, minimum - rates.begin(),
                  fmt::format("expected a non-negative rate, got {:g}", *minimum));
}

} // namespace barocline::weather
