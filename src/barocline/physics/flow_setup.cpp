#include <barocline/physics/flow_setup.hpp>

#include <fmt/format.h>

namespace barocline::physics {

std::size_t FlowSetup::add_scalar(ScalarConfig config) {
  config.obstacle_flux.require_default_unless(declares_obstacles, "without obstacles");
  scalars.emplace_back(std::move(config), grid);
  return scalars.size() - 1;
}

void FlowSetup::sample_fluid(const io::FieldSource& source, const exec::Box& slab, int component,
                             int thread_count, std::vector<double>& values) const {
  Triple<double> shift;
  if (component != centred) shift[static_cast<Axis>(component)] = -0.5;
  source.sample_with_missing(slab, thread_count, values, shift);
  for (std::int64_t n = 0; source.is_file() && n < std::ssize(values); ++n)
    if (std::isnan(values[n]) && is_open(*obstacles.load_mask(slab), slab.get_cell(n), component))
      source.reject_missing(slab, n);
}

std::vector<double> FlowSetup::sample_profile(const io::FieldInput& input) const {
  std::vector<double> values;
  io::FieldSource::from_initial_time(input, grid).sample({{}, {1, 1, grid.cells.z}}, 1, values);
  return values;
}

ReferenceLevel<double> FlowSetup::make_reference_level(const std::vector<double>& theta,
                                                       int level) const {
  const double reference = reference_theta.value_or(scalars.front().offset + theta[level]);
  if (reference <= 0)
    scalars.front().config.initial.reject(
        fmt::format("expected a horizontal mean > 0 K, got {:g} K at z = {:g} m", reference,
                    grid.get_centre(Axis::z, level)));
  // The pressure balances any horizontally uniform force, so the profile is subtracted even if
  // `reference_theta` is set.
  return {gravity / reference, theta[level]};
}

double FlowSetup::compute_boundary_distance(int level) const {
  const double height = grid.get_centre(Axis::z, level);
  return has_no_slip_lid ? std::min(height, grid.size.z - height) : height;
}

std::string FlowSetup::get_coordinate_name(Axis axis, bool is_face) {
  return std::string{exec::get_axis_letter(axis)} +
         (is_face ? Triple<const char*>{"u", "v", "w"}[axis] : "");
}

io::Variable FlowSetup::make_surface_variable(io::Variable variable) const {
  for (const Axis axis : grid.get_axes())
    if (axis != Axis::z)
      variable.dimensions.insert(variable.dimensions.begin(), get_coordinate_name(axis, false));
  return variable;
}

void FlowSetup::declare_output_field(const diagnostics::DiagnosticGroup& group,
                                     io::Variable variable, int component, bool is_default) const {
  for (const Axis axis : grid.get_axes())
    variable.dimensions.insert(variable.dimensions.begin(),
                               get_coordinate_name(axis, static_cast<int>(axis) == component));
  variable.allows_missing_values = obstacles.has_obstacles();
  group.add_field(std::move(variable), {.is_default = is_default, .has_fixed_mask = true});
}

} // namespace barocline::physics
