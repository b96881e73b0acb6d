#include <barocline/models/shell/equations/spectral_state.hpp>

#include <barocline/models/shell/equations/grid_passes.hpp>

namespace barocline::shell {

double SpectralState::estimate_device_bytes(const Config& config,
                                            const parallel::Decomposition& grid,
                                            DegreeRange degrees) {
  const std::size_t unknown_count = config.unknowns.size();
  const int synthesis_slot_count = config.unknowns.count_synthesis_slots();
  return RadialOperators::estimate_device_bytes(config, degrees) +
         DistributedProfiles::estimate_device_bytes(config, grid, degrees,
                                                    synthesis_slot_count +
                                                        config.unknowns.count_projection_slots()) +
         ProfileTranspose::estimate_device_bytes(config, grid, degrees, synthesis_slot_count) +
         numerics::SphericalTransform::estimate_bytes(
             config.sphere, get_transform_size(config, grid.part().cells.z),
             numerics::TransformLayout::from_decomposition(grid)) +
         2.0 * unknown_count * degrees.mode_count * config.get_coefficient_pitch() * sizeof(double);
}

SpectralState::SpectralState(const Config& shell_config, const parallel::Context& parallel_context)
    : config(shell_config), context(parallel_context),
      degrees(partition_degrees(config.sphere, config.nr,
                                parallel_context.ranks.size())[parallel_context.ranks.get_rank()]),
      first_level(parallel_context.grid.part().start.z),
      level_count(parallel_context.grid.part().cells.z),
      radial(config, parallel_context.device, degrees),
      synthesis_profiles(config, parallel_context, degrees,
                         config.unknowns.count_synthesis_slots()),
      projection_profiles(config, parallel_context, degrees,
                          config.unknowns.count_projection_slots()),
      transform(parallel_context, config.sphere, get_transform_size(config, level_count)),
      transpose(config, parallel_context, transform.get_batch_count(), synthesis_profiles,
                projection_profiles),
      coefficients(parallel_context.device, count_coefficients()),
      equations{{},
                config.reference_state.coriolis,
                config.reference_state.lorentz,
                config.reference_state.dissipation,
                config.reference_state.ohmic_dissipation,
                config.reference_state.is_magnetic,
                config.has_lorentz_force,
                config.has_viscous_heating,
                config.has_ohmic_heating} {
  upload_equation_tables();
}

void SpectralState::upload_equation_tables() {
  const auto tabulate = [&](int first, int count, const std::function<double(int)>& compute_value) {
    std::vector<double> values(count);
    for (int n = 0; n < count; ++n) values[n] = compute_value(first + n);
    return equation_tables_.emplace_back(context.device, values).data();
  };
  const auto tabulate_levels = [&](const std::function<double(int)>& compute_value) {
    return tabulate(first_level, level_count, compute_value);
  };
  const auto tabulate_rows = [&](const std::function<double(double, double)>& compute_value) {
    return tabulate(0, static_cast<int>(transform.get_rows().size()), [&](int row) {
      const numerics::Colatitude& colatitude = transform.get_rows()[row].colatitude;
      return compute_value(colatitude.cosine.high, colatitude.sine.high);
    });
  };
  const std::vector<ReferenceLevel>& reference = config.levels;
  const auto tabulate_member = [&](double ReferenceLevel::* member) {
    return tabulate_levels([&](int k) { return reference[k].*member; });
  };
  const auto compute_radial_k2 = [&](int k) {
    const int below = std::max(k - 1, 0), above = std::min(k + 1, config.nr - 1);
    return std::pow(2 * (above - below) / (reference[above].r - reference[below].r), 2);
  };
  const auto compute_horizontal_k2 = [&](int k) {
    return config.sphere.degree * (config.sphere.degree + 1.0) / (reference[k].r * reference[k].r);
  };
  // Halved, because the stable step of an overdamped wave is half that of an oscillating one.
  const auto compute_squared_decay = [&](int k, double wavenumber_squared) {
    return std::pow(
        std::max(reference[k].viscosity, reference[k].resistivity) * wavenumber_squared / 2, 2);
  };

  equations.tables = {
      .inverse_radius = tabulate_levels([&](int k) { return 1 / reference[k].r; }),
      .density = tabulate_member(&ReferenceLevel::density),
      .heat_capacity =
          tabulate_levels([&](int k) { return reference[k].density * reference[k].temperature; }),
      .log_density_gradient = tabulate_member(&ReferenceLevel::log_density_gradient),
      .stratification = tabulate_member(&ReferenceLevel::stratification),
      .dynamic_viscosity =
          tabulate_levels([&](int k) { return reference[k].density * reference[k].viscosity; }),
      .resistivity = tabulate_member(&ReferenceLevel::resistivity),
      .radial_wavenumber_squared = tabulate_levels(compute_radial_k2),
      .horizontal_wavenumber_squared = tabulate_levels(compute_horizontal_k2),
      .radial_decay =
          tabulate_levels([&](int k) { return compute_squared_decay(k, compute_radial_k2(k)); }),
      .horizontal_decay = tabulate_levels(
          [&](int k) { return compute_squared_decay(k, compute_horizontal_k2(k)); }),
      .alfven_factor = tabulate_levels(
          [&](int k) { return config.reference_state.lorentz / reference[k].density; }),
      .cosine = tabulate_rows([](double cosine, double) { return cosine; }),
      .sine = tabulate_rows([](double, double sine) { return sine; }),
      .cotangent = tabulate_rows(std::divides<>{})};
}

std::span<double> SpectralState::get_degree_rows(int degree,
                                                 std::vector<double>& unknown_coefficients) const {
  const std::size_t pitch = config.get_coefficient_pitch();
  return std::span(unknown_coefficients)
      .subspan(get_first_row(degree) * pitch, 2 * pitch * config.sphere.count_orders(degree));
}

void SpectralState::upload_unknown(const Unknown& unknown, const std::vector<double>& values) {
  if (count_unknown_coefficients() > 0)
    context.device.copy(exec::Direction::to_device,
                        coefficients.data() + unknown.index * count_unknown_coefficients(),
                        values.data(), count_unknown_coefficients() * sizeof(double));
}

std::vector<double> SpectralState::download_unknown(const Unknown& unknown) const {
  std::vector<double> values(count_unknown_coefficients());
  if (count_unknown_coefficients() > 0)
    context.device.copy(exec::Direction::to_host, values.data(),
                        coefficients.data() + unknown.index * count_unknown_coefficients(),
                        count_unknown_coefficients() * sizeof(double));
  return values;
}

} // namespace barocline::shell
