#include <barocline/models/shell/diagnostics/statistics.hpp>

#include <barocline/models/shell/diagnostics/evaluation/reducer.hpp>

#include <numeric>

namespace barocline::shell {
namespace {

constexpr double full_solid_angle = 4 * std::numbers::pi;
/// In the order of the outputs of `MultiplyComponents`.
constexpr std::array grid_statistic_names{"kinetic_flux", "kinetic_energy_theta",
                                          "kinetic_energy_phi", "magnetic_energy_theta",
                                          "magnetic_energy_phi"};

double sum_values(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::vector<double> add_values(std::vector<double> left, const std::vector<double>& right) {
  std::ranges::transform(left, right, left.begin(), std::plus{});
  return left;
}

} // namespace

StatisticsCalculator::StatisticsCalculator(SpectralState& state, const TimeStepper& stepper,
                                           GaussSettings gauss)
    : state_(state), gauss_(gauss),
      volume_weights_(compute_volume_weights(state.config, 0, INFINITY)),
      profile_summation_(state, state.config.get_padded_nr()), budget_(state, stepper),
      device_volume_weights_(profile_summation_.upload_table(volume_weights_)),
      row_weights_(state.context.device,
                   std::vector(state.transform.get_rows().size(), 1 / (2 * full_solid_angle))),
      sphere_means_(state.context.device, grid_statistic_names.size() * state.level_count,
                    exec::InitialContents::zero) {
  const Config& config = state.config;
  add_energy_products("kinetic_energy", config.unknowns.get_flow_slots(),
                      [](const ReferenceLevel& level) { return level.density / 2; });
  add_viscous_flux_products();
  if (config.reference_state.is_magnetic) add_magnetic_products();
  for (int n = 0; n < config.unknowns.count_scalars(); ++n) {
    add_scalar_products(n);
    source_flows_.push_back(integrate_source_flow(config, n));
  }
  for (const double r : config.radii.points)
    heating_flux_.push_back(config.reference_state.integrate_heating_above(r) /
                            (full_solid_angle * r * r));
}

SlotView StatisticsCalculator::get_slot(int slot) const {
  return get_slot_view(state_.config, state_.synthesis_profiles, slot);
}

void StatisticsCalculator::add_product(const std::string& name, SlotView left, SlotView right,
                                       Form form, const RadialFunction& factor, bool has_orders) {
  std::vector<double> factors;
  factors.reserve(state_.config.levels.size());
  for (const ReferenceLevel& level : state_.config.levels)
    factors.push_back(factor(level) / full_solid_angle);
  ModeProduct product{left,
                      right,
                      form,
                      {profile_summation_.upload_table(factors), {.x = 1}},
                      device_volume_weights_,
                      false};
  profile_products_.emplace_back(name, product);
  product.is_by_order = true;
  if (has_orders) profile_products_.emplace_back(name, product);
}

void StatisticsCalculator::add_energy_products(const std::string& name, VectorSlots slots,
                                               const RadialFunction& factor) {
  add_product(name + ".q", get_slot(slots.q), get_slot(slots.q), Form::scalar, factor, true);
  add_product(name + ".s", get_slot(slots.s), get_slot(slots.s), Form::tangential, factor, true);
  add_product(name + ".t", get_slot(slots.t), get_slot(slots.t), Form::tangential, factor, true);
}

/// The radial component of -u . stress, with the strain rate in terms of the profiles.
void StatisticsCalculator::add_viscous_flux_products() {
  const auto [q, s, t, curl_s, curl_t] = state_.config.unknowns.get_flow_slots();
  const auto add_term = [&](int left, int right, Form form, const RadialFunction& factor) {
    add_product("viscous_flux", get_slot(left), get_slot(right), form,
                [&](const ReferenceLevel& level) {
                  return level.density * level.viscosity * factor(level);
                });
  };
  add_term(q, q, Form::scalar,
           [](const auto& level) { return 4 * (level.log_density_gradient / 3 + 1 / level.r); });
  add_term(q, s, Form::tangential, [](const auto& level) { return -4 / level.r; });
  add_term(s, s, Form::tangential, [](const auto& level) { return 2 / level.r; });
  add_term(t, t, Form::tangential, [](const auto& level) { return 2 / level.r; });
  add_term(s, curl_t, Form::tangential, [](const auto&) { return 1; });
  add_term(t, curl_s, Form::tangential, [](const auto&) { return -1; });
}

void StatisticsCalculator::add_magnetic_products() {
  const Config& config = state_.config;
  const double lorentz = config.reference_state.lorentz;
  const VectorSlots slots = config.unknowns.get_field_slots();
  add_energy_products("magnetic_energy", slots, [&](const auto&) { return lorentz / 2; });
  add_product(
      "outer_b_r", get_slot(slots.q), get_slot(slots.q), Form::scalar,
      [&](const ReferenceLevel& level) {
        return &level == &config.levels.back() ? 1 / volume_weights_.back() : 0;
      },
      true);

  // The last step has analysed u x B, and its truncation does not change the product with B.
  const auto get_emf_slot = [&](UnknownKind kind, int offset) {
    return get_slot_view(config, state_.projection_profiles,
                         config.unknowns.get_potential(kind).projection_slot + offset);
  };
  for (const auto& [sign, field, current, emf] :
       {std::tuple{1, slots.s, slots.curl_t, get_emf_slot(UnknownKind::poloidal_field, 0)},
        {-1, slots.t, slots.curl_s, get_emf_slot(UnknownKind::toroidal_field, 1)}}) {
    add_product("poynting_flux", get_slot(field), get_slot(current), Form::tangential,
                [&](const ReferenceLevel& level) { return sign * lorentz * level.resistivity; });
    add_product("poynting_flux", get_slot(field), emf, Form::tangential,
                [&](const auto&) { return -sign * lorentz; });
  }
}

void StatisticsCalculator::add_scalar_products(int scalar_index) {
  const Config& config = state_.config;
  const SlotView scalar = get_slot(config.unknowns.get_scalar(scalar_index).synthesis_slot),
                 u_r = get_slot(config.unknowns.get_flow_slots().q);
  add_product(
      get_scalar_name(config, scalar_index), scalar, scalar, Form::scalar,
      [](const auto&) { return 1; }, true);
  add_product(get_flux_prefix(config, scalar_index) + "convective_flux", scalar, u_r, Form::scalar,
              [&](const ReferenceLevel& level) { return level.scalars[scalar_index].capacity; });
}

double StatisticsCalculator::average_over_volume(const std::vector<double>& profile) const {
  return std::inner_product(volume_weights_.begin(), volume_weights_.end(), profile.begin(), 0.0);
}

void StatisticsCalculator::add_spectral_statistics(diagnostics::Statistics& values) {
  const Config& config = state_.config;
  std::map<std::string, ModeSummation::Sums> sums =
      profile_summation_.sum_products(profile_products_);
  for (auto& [name, sum] : sums) {
    sum.profile.resize(config.nr);
    if (name.ends_with("_flux")) values[name] = sum.profile;
    if (name.ends_with("_flux") || name.contains('.')) continue; // a part of an energy has a dot
    values[name + "_by_degree"] = std::move(sum.by_degree);
    values[name + "_by_order"] = std::move(sum.by_order);
  }
  add_energies("kinetic_energy", sums, values);
  values["magnetic_energy"] = {0};
  if (config.reference_state.is_magnetic) add_energies("magnetic_energy", sums, values);
  add_axisymmetric_profiles(values);

  std::vector<double> buoyancy_power(config.nr);
  for (int n = 0; n < config.unknowns.count_scalars(); ++n)
    for (int k = 0; const double flux : values.at(get_flux_prefix(config, n) + "convective_flux")) {
      const ScalarLevel& level = config.levels[k].scalars[n];
      buoyancy_power[k++] += level.buoyancy / level.capacity * flux;
    }
  budget_.add_statistics(average_over_volume(buoyancy_power), values);
  add_flow_numbers(config, volume_weights_, values);
  for (int n = 0; n < config.unknowns.count_scalars(); ++n)
    add_nusselt_numbers(config, n, source_flows_[n], values);
  if (config.reference_state.is_magnetic) add_exterior_field(state_, gauss_, values);
  values["heating_flux"] = heating_flux_;
}

void StatisticsCalculator::add_energies(const std::string& name,
                                        const std::map<std::string, ModeSummation::Sums>& sums,
                                        diagnostics::Statistics& values) const {
  const ModeSummation::Sums &q = sums.at(name + ".q"), &s = sums.at(name + ".s"),
                            &t = sums.at(name + ".t");
  const std::vector<double> poloidal = add_values(q.by_degree, s.by_degree),
                            by_order = add_values(add_values(q.by_order, s.by_order), t.by_order);
  values[name + "_by_degree"] = add_values(poloidal, t.by_degree);
  values[name + "_by_order"] = by_order;
  values[name + "_profile"] = add_values(add_values(q.profile, s.profile), t.profile);
  values[name] = {sum_values(by_order)};
  values[name + "_r"] = {sum_values(q.by_degree)};
  values[name + "_poloidal"] = {sum_values(poloidal)};
  values[name + "_toroidal"] = {sum_values(t.by_degree)};
  values[name + "_axisymmetric"] = {by_order[0]};
  values[name + "_nonaxisymmetric"] = {sum_values(std::span(by_order).subspan(1))};
  values[name + "_zonal"] = {t.by_order[0]};
  values[name + "_meridional"] = {q.by_order[0] + s.by_order[0]};
}

/// The statistics that are linear in the state, from the harmonics of order 0 and degrees 0 and 1.
void StatisticsCalculator::add_axisymmetric_profiles(diagnostics::Statistics& values) const {
  const Config& config = state_.config;
  const std::int64_t pitch = get_slot(0).pitch, padded_nr = config.get_padded_nr();
  std::vector<double> rows(2 * pitch);
  for (const int degree : {0, 1})
    if (state_.degrees.contains(degree))
      state_.context.device.copy(exec::Direction::to_host, &rows[degree * pitch],
                                 get_slot(0).get_real_part(degree - state_.degrees.first_mode),
                                 pitch * sizeof(double));
  state_.context.ranks.all_reduce(rows, parallel::ReduceOp::sum);
  const auto scale_profile = [&](int degree, int slot, const RadialFunction& factor) {
    std::vector<double> profile;
    profile.reserve(config.levels.size());
    for (const double* row = &rows[degree * pitch + slot * padded_nr];
         const ReferenceLevel& level : config.levels)
      profile.push_back(std::sqrt((2 * degree + 1) / full_solid_angle) * factor(level) * *row++);
    return profile;
  };
  for (int n = 0; n < config.unknowns.count_scalars(); ++n) {
    const std::string name = get_scalar_name(config, n);
    const int slot = config.unknowns.get_scalar(n).synthesis_slot;
    values[name + "_profile"] = scale_profile(0, slot, [](const auto&) { return 1; });
    values[name + "_mean"] = {average_over_volume(values[name + "_profile"])};
    values[get_flux_prefix(config, n) + "conductive_flux"] =
        scale_profile(0, slot + 1, [&](const ReferenceLevel& level) {
          return -level.scalars[n].capacity * level.scalars[n].diffusivity;
        });
  }
  const ReferenceState& reference = config.reference_state;
  const std::vector<double>& flux = values.at("conductive_flux");
  values["heat_flow_inner"] = {full_solid_angle * std::pow(reference.inner_radius, 2) *
                               flux.front()};
  values["heat_flow_outer"] = {full_solid_angle * std::pow(reference.outer_radius, 2) *
                               flux.back()};
  constexpr double mean_squared_sine = 2.0 / 3;
  values["angular_momentum"] = {
      reference.compute_volume() * mean_squared_sine *
      average_over_volume(
          scale_profile(1, config.unknowns.get_flow_slots().t,
                        [](const ReferenceLevel& level) { return level.density * level.r; }))};
}

void StatisticsCalculator::add_grid_statistics(diagnostics::Statistics& values) {
  const Config& config = state_.config;
  const VectorSlots flow = config.unknowns.get_flow_slots();
  numerics::Spectra fields =
      state_.synthesis_profiles.get_by_radius().scalar(flow.q).tangent(flow.s, flow.t);
  if (config.reference_state.is_magnetic)
    fields.tangent(config.unknowns.get_field_slots().s, config.unknowns.get_field_slots().t);
  const int count = fields.field_count;
  const auto sum_rows = [&](const exec::Rings& rings) {
    const std::int64_t level_stride = std::int64_t{2} * count;
    state_.context.device.run(
        ContractAxis{{count, 1, rings.levels},
                     exec::Axis::y,
                     rings.row_count,
                     {&rings.outputs.terms->re, {2, level_stride * rings.levels, level_stride}},
                     row_weights_.data(),
                     sphere_means_.data() + std::int64_t{rings.first_level} * count});
  };
  state_.transform.compute_zonal_means(fields, MultiplyComponents{{}, count}, count, sum_rows);

  const std::size_t nr = config.nr;
  std::vector<double> profiles(nr * count); // indexed (radius, product)
  if (state_.level_count > 0)
    state_.context.device.copy(exec::Direction::to_host,
                               &profiles[std::size_t{1} * state_.first_level * count],
                               sphere_means_.data(), sizeof(double) * state_.level_count * count);
  state_.context.ranks.all_reduce(profiles, parallel::ReduceOp::sum);

  for (int n = 0; n < count; ++n) {
    std::vector<double> profile(nr);
    for (std::size_t k = 0; k < nr; ++k)
      profile[k] = (n < 3 ? config.levels[k].density : config.reference_state.lorentz) / 2 *
                   profiles[k * count + n];
    values[grid_statistic_names.at(n)] =
        n == 0 ? profile : std::vector{average_over_volume(profile)};
  }
}

} // namespace barocline::shell
