#include <barocline/models/shell/equations/inner_core.hpp>

#include <numeric>

namespace barocline::shell {
namespace {

std::vector<double> download_values(exec::Device& device, const double* source, std::size_t count) {
  std::vector<double> values(count);
  device.copy(exec::Direction::to_host, values.data(), source, count * sizeof(double));
  return values;
}

/// The mass form of the Couette flow `function`, with the core that drives it.
double compute_total_mass(const Config& config, const BoundaryFunction& function) {
  return function.mass +
         compute_core_inertia(config) / std::pow(config.compute_core_potential(), 2);
}

} // namespace

double compute_core_inertia(const Config& config) {
  const ReferenceLevel& wall = config.levels.front();
  return 8 * std::numbers::pi / 15 * *config.core.density_ratio * wall.density *
         std::pow(wall.r, 5);
}

double InnerCore::estimate_device_bytes(const Config& config, DegreeRange degrees) {
  const double pitch = config.has_conducting_core() ? config.get_coefficient_pitch() : 0;
  return 2 * pitch * (pitch * degrees.size() + 2.0 * degrees.mode_count) * sizeof(double);
}

InnerCore::InnerCore(SpectralState& state) : state_(state) {
  if (state.config.has_rotating_core() && state.degrees.contains(1)) prepare_rotation();
  if (state.config.has_conducting_core() && state.degrees.mode_count > 0) prepare_induction();
}

void InnerCore::prepare_rotation() {
  const Config& config = state_.config;
  const Unknown& toroidal = config.unknowns.get_potential(UnknownKind::toroidal_flow);
  const BoundaryFunction& function =
      state_.radial.get_eigenfunctions(toroidal, 1).get_boundary_function(false);
  if (config.has_free_core()) {
    std::vector<double> weights = function.overlaps;
    weights.append_range(std::array{compute_total_mass(config, function), -1.0});
    momentum_weights_ = {state_.context.device, weights};
    momentum_constraint.emplace(
        state_, WallConstraints::Definition{
                    .walls = {{toroidal, false}},
                    .degrees = DegreeRange::from_bounds(config.sphere, 1, 2),
                    .row_count = 1,
                    .compute_weights =
                        [&](int, const Unknown& unknown, int) {
                          return unknown.index == toroidal.index ? weights : std::vector<double>();
                        },
                    .values = {0}});
  }
  wall_state_ = {state_.context.device, 3, exec::InitialContents::zero};
  momentum_kernel_ = {.count = 1,
                      .wall_index = function.index,
                      .row_count = 2 * config.sphere.count_orders(1),
                      .pitch = config.get_coefficient_pitch(),
                      .weights = momentum_weights_.data(),
                      .stiffness = function.stiffness * config.compute_hyperdiffusion_factor(1),
                      .coefficients = state_.coefficients.data() + state_.get_offset(toroidal, 1),
                      .wall_state = wall_state_.data()};
}

void InnerCore::prepare_induction() {
  const Config& config = state_.config;
  exec::Device& device = state_.context.device;
  const DegreeRange& degrees = state_.degrees;
  const int pitch = config.get_coefficient_pitch();
  potentials_ = {config.unknowns.get_potential(UnknownKind::poloidal_field),
                 config.unknowns.get_potential(UnknownKind::toroidal_field)};
  std::vector<double> matrices(potentials_.size() * degrees.size() * pitch * pitch);
  std::vector<exec::Product> products(potentials_.size() * degrees.size());
  state_.radial.for_each_degree([&](int degree) {
    for (std::int64_t n = 0; n < std::ssize(potentials_); ++n) {
      const Unknown& unknown = potentials_[n];
      const std::int64_t index = n * degrees.size() + degree - degrees.begin;
      std::ranges::copy(state_.radial.get_solver().compute_core_mass(
                            unknown, degree, state_.radial.get_eigenfunctions(unknown, degree)),
                        &matrices[index * pitch * pitch]);
      products[index] = {
          static_cast<std::int64_t>(state_.get_offset(unknown, degree)), index * pitch,
          2 * n * degrees.mode_count + static_cast<std::int64_t>(state_.get_first_row(degree)),
          2 * config.sphere.count_orders(degree), pitch};
    }
  });
  std::vector<int> orders;
  for (int degree = degrees.begin; degree < degrees.end; ++degree)
    for (int order = 0; order <= degree; order += config.sphere.symmetry) orders.push_back(order);
  mass_matrices_ = {device, matrices};
  mass_products_ = {device, potentials_.size() * state_.count_unknown_coefficients()};
  products_ = {device, products};
  orders_ = {device, orders};
}

void InnerCore::multiply_by_core_mass() const {
  const int pitch = state_.config.get_coefficient_pitch();
  state_.context.device.run(exec::Multiply<exec::Fold::none>{
      products_.data(), 2 * state_.degrees.size(),
      2 * state_.config.sphere.count_orders(state_.degrees.end - 1), pitch,
      state_.coefficients.data(), pitch, mass_matrices_.data(), pitch, mass_products_.data(),
      pitch});
}

std::array<double, 3> InnerCore::download_wall_state() const {
  std::array<double, 3> values{};
  if (momentum_kernel_)
    state_.context.device.copy(exec::Direction::to_host, values.data(), wall_state_.data(),
                               sizeof(values));
  return values;
}

void InnerCore::add_forcing(double* forcing) {
  const Config& config = state_.config;
  exec::Device& device = state_.context.device;
  if (momentum_kernel_) {
    momentum_kernel_->forcing =
        forcing + (momentum_kernel_->coefficients - state_.coefficients.data());
    device.run(*momentum_kernel_);
  }
  if (!config.has_conducting_core() || !config.has_rotating_core()) return;
  const double angular_velocity =
      config.has_free_core() ? state_.context.ranks.all_reduce_value(download_wall_state()[0],
                                                                     parallel::ReduceOp::sum) /
                                   config.compute_core_potential()
                             : *config.core.angular_velocity;
  if (potentials_.empty()) return;
  multiply_by_core_mass();
  for (std::size_t n = 0; const Unknown& unknown : potentials_) {
    const int count =
        state_.radial.get_eigenfunctions(unknown, state_.degrees.end - 1).eigenfunction_count;
    if (count > 0)
      device.run(AddCoreAdvection{{count, state_.degrees.mode_count, 1},
                                  config.get_coefficient_pitch(),
                                  orders_.data(),
                                  mass_products_.data() + n++ * state_.count_unknown_coefficients(),
                                  forcing + state_.get_offset(unknown, state_.degrees.begin),
                                  angular_velocity});
  }
}

InnerCore::Statistics InnerCore::compute_statistics() const {
  const Config& config = state_.config;
  exec::Device& device = state_.context.device;
  const ReferenceLevel& wall = config.levels.front();
  const std::size_t pitch = config.get_coefficient_pitch(),
                    count = state_.count_unknown_coefficients();
  const auto [wall_potential, torque, momentum_tendency] = download_wall_state();
  double shear = 0, energy = 0, kinetic_energy = 0;
  if (state_.degrees.contains(1)) {
    const Unknown& toroidal = config.unknowns.get_potential(UnknownKind::toroidal_flow);
    const Eigenfunctions& functions = state_.radial.get_eigenfunctions(toroidal, 1);
    const std::vector<double> row =
        download_values(device, state_.coefficients.data() + state_.get_offset(toroidal, 1), pitch);
    for (std::size_t n = 0; n < pitch && config.inner_wall.is_no_slip(); ++n)
      shear += row[n] * (functions.wall_gradients[0][n] - 2 / wall.r * functions.wall_values[0][n]);
    if (config.has_free_core()) {
      const BoundaryFunction& function = functions.get_boundary_function(false);
      kinetic_energy = wall_potential * (row[function.index + 1] -
                                         compute_total_mass(config, function) * wall_potential / 2);
    }
  }
  if (!potentials_.empty()) multiply_by_core_mass();
  for (std::size_t n = 0; const Unknown& unknown : potentials_) {
    const std::vector<double> coefficients = state_.download_unknown(unknown),
                              products = download_values(
                                  device, mass_products_.data() + n++ * count, count);
    for (std::size_t index = 0, degree = state_.degrees.begin; index < count; ++degree)
      for (std::size_t order = 0; order <= degree;
           order += config.sphere.symmetry, index += 2 * pitch)
        energy += (order == 0 ? 1 : 0.5) *
                  std::inner_product(&coefficients[index], coefficients.data() + index + 2 * pitch,
                                     &products[index], 0.0);
  }
  const double potential = config.compute_core_potential(),
               volume = 4 * std::numbers::pi / 3 * std::pow(wall.r, 3);
  std::array sums{wall_potential / potential,
                  2 * volume * wall.r * wall.density * wall.viscosity * shear / potential,
                  torque * potential,
                  config.reference_state.lorentz / 2 * energy / volume,
                  kinetic_energy,
                  wall_potential * momentum_tendency};
  state_.context.ranks.all_reduce(sums, parallel::ReduceOp::sum);
  return {sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]};
}

} // namespace barocline::shell
