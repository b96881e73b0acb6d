#include <barocline/models/les/setup.hpp>

#include <barocline/models/les/boundaries/domain.hpp>
#include <barocline/models/les/boundaries/surface_driver.hpp>

#include <fmt/format.h>

namespace barocline::les {
namespace {

AdvectionScheme select_scheme(AdvectionOrder order) {
  return order == AdvectionOrder::fifth ? AdvectionScheme::fifth : AdvectionScheme::second;
}

/// Rejects the settings of the core that would have no effect.
void check_unused_settings(const Config& config) {
  const ScalarConfig& theta = config.theta;
  for (const io::KeyOrigin* origin : std::initializer_list<const io::KeyOrigin*>{
           &config.reference, &config.reference_theta, &theta.surface_flux.field,
           &theta.surface_value, &theta.obstacle_flux, &theta.source.field, &theta.lid,
           &theta.lid_gradient})
    origin->require_default_unless(!config.is_neutral, "in a neutral flow");
  config.reference.require_default_unless(!*config.reference_theta, "with physics.reference_theta");
  config.sponge.bottom.require_default_unless(config.sponge.rate > 0, "without sponge.rate");
  config.sponge.acts_on_scalars.require_default_unless(config.sponge.rate > 0,
                                                       "without sponge.rate");
}

/// The value in the first cell that has one. Obstacles never fill the whole domain.
double find_first_value(const FlowSetup& setup, const io::FieldSource& source) {
  const Index3 cells = source.is_file() ? setup.grid.cells : Index3{1, 1, 1};
  std::vector<double> values;
  for (int level = 0; level < cells.z; ++level)
    for (exec::Box band : numerics::split_into_bands(cells)) {
      band.start.z = level;
      setup.sample_fluid(source, band, centred, 1, values);
      const auto first =
          std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
      if (first != values.end()) return *first;
    }
  return 0;
}

void add_theta(FlowSetup& setup, ScalarConfig config) {
  config.name = "theta";
  config.unit = "K";
  config.long_name = "potential temperature";
  config.standard_name = "air_potential_temperature";
  Scalar& theta = setup.scalars.at(setup.add_scalar(std::move(config)));
  theta.offset = find_first_value(setup, theta.initial);
  if (setup.is_neutral && std::ranges::any_of(exec::all_axes, [&](Axis axis) {
        return theta.initial.varies_along(axis);
      }))
    theta.config.initial.reject(
        "expected a constant in a neutral flow, got a field that varies in space");
  if (theta.offset <= 0)
    theta.config.initial.reject(fmt::format("expected values > 0 K, got {:g} K", theta.offset));
}

} // namespace

Setup::Setup(const io::Case& settings, const std::vector<ProcessType>& process_types)
    : config(make_parameters().parse_config(settings)),
      momentum_scheme(select_scheme(config.momentum_order)),
      scalar_scheme(select_scheme(config.scalar_order)),
      rotation{config.f_x, config.f_y, config.f} {
  check_unused_settings(config);
  grid = make_grid(config.grid);
  add_obstacles(config, *this);
  const double top_centre = grid.get_centre(Axis::z, grid.cells.z - 1);
  if (const std::optional<double> bottom = config.sponge.bottom; bottom && *bottom >= top_centre)
    config.sponge.bottom.reject(
        fmt::format("expected a height below the centre of the top level ({:g} m), got {:g} m",
                    top_centre, *bottom));

  wide_stencils = {momentum_scheme == AdvectionScheme::fifth,
                   scalar_scheme == AdvectionScheme::fifth};
  is_neutral = config.is_neutral;
  averages_input = config.time_sampling == io::TimeSampling::mean;
  reference_theta = *config.reference_theta;
  has_zero_wind_at_surfaces = config.has_zero_wind_at_surfaces;
  geostrophic_wind = {config.ug, config.vg};
  mean_force = MeanForce(*this, {config.u_acceleration, config.v_acceleration}, config.f);
  for (const auto& [initial, geostrophic] :
       {std::pair{config.initial_u, config.ug}, {config.initial_v, config.vg}})
    initial_wind.push_back(initial ? io::FieldSource(*initial, grid)
                                   : io::FieldSource::from_initial_time(geostrophic, grid));
  initial_wind.emplace_back(config.initial_w, grid);
  add_theta(*this, config.theta);
  for (const ScalarConfig& scalar : config.scalars) add_scalar(scalar);

  roughness_overlay = read_driver_roughness(config, *this);
  for (const ProcessType& type : process_types)
    if (auto definition = type.define_process(settings, *this))
      processes.push_back(std::move(definition));
  apply_driver_fluxes(config, *this);
}

void Setup::declare_fields(fields::FieldRegistry& registry) {
  const Index3 halo{halo_width, halo_width, halo_width};
  volume = registry.add_volume(
      {.halo_width = halo, .make_layout = [halo](const fields::LayoutRequest& request) {
         const std::size_t cache_line_bytes = request.is_gpu ? 128 : 64;
         return exec::Layout::padded(request.grid.part().cells, halo, request.real_bytes,
                                     cache_line_bytes);
       }});
  surface = registry.add_surface();
  pressure = registry.add_field({.metadata = {"p"},
                                 .space = volume,
                                 .role = fields::FieldRole::persistent,
                                 .is_zero_initialized = true});
  for (int c = 0; c < 3; ++c) velocity[c] = registry.add_field(make_transported_volume({"uvw"[c]}));
  if (is_neutral) {
    scalars.front().field = registry.add_field(make_derived_volume("theta"));
  } else {
    fields::FieldSpec theta = make_transported_volume("theta");
    theta.edit_name = "theta_excess";
    buoyancy_theta = scalars.front().field = registry.add_field(theta);
  }
  for (const auto& process : processes) process->declare_fields(registry);

  for (Scalar& scalar : std::span(scalars).subspan(1)) {
    if (registry.find_field_index(scalar.config.name, {}) >= 0)
      reject_scalar_name(scalar, scalar.config.name);
    scalar.field = registry.add_field(make_transported_volume(scalar.config.name));
  }
  for (Scalar& scalar : scalars)
    if (!scalar.source.get_field().is_zero())
      scalar.source_field = registry.add_field(make_derived_volume(scalar.config.name + ".source"));
  if (std::ranges::any_of(scalars, [](const Scalar& scalar) { return scalar.config.is_positive; }))
    for (std::size_t n = 0; n < limiter_fields.size(); ++n)
      limiter_fields[n] =
          registry.add_field(make_derived_volume(fmt::format("flux_limiter.{}", n)));
}

void reject_scalar_name(const Scalar& scalar, const std::string& duplicate_name) {
  io::KeyOrigin table = scalar.config.initial;
  table.key = table.key.substr(0, table.key.rfind('.'));
  table.reject(fmt::format("expected an unused name, got {}: another variable has the name {}",
                           scalar.config.name, duplicate_name));
}

} // namespace barocline::les
