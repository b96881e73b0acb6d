#include <barocline/models/shell/equations/grid_passes.hpp>

#include <barocline/models/shell/kernels/modes.hpp>

#include <algorithm>

namespace barocline::shell {
namespace {

constexpr int vector_size = 3;

int count_dynamics_inputs(const Config& config) {
  return (config.reference_state.is_magnetic ? input::current + vector_size : input::field) +
         (config.has_viscous_heating ? input::strain_count : 0);
}

/// The fields in the order of the indices in namespace `input`.
numerics::Spectra list_dynamics_inputs(const SpectralState& state) {
  const Config& config = state.config;
  using enum numerics::Derivative;
  const int thermal = config.unknowns.get_scalar(0).synthesis_slot;
  numerics::Spectra fields = state.synthesis_profiles.get_by_radius();
  fields.scalar(thermal + 1).tangent(thermal, numerics::Spectra::none);
  const auto add_vector_and_curl = [&](const VectorSlots& slots) {
    fields.scalar(slots.q)
        .tangent(slots.s, slots.t)
        .scalar(slots.t, laplacian)
        .tangent(slots.curl_s, slots.curl_t);
  };
  const VectorSlots flow = config.unknowns.get_flow_slots();
  add_vector_and_curl(flow);
  if (config.reference_state.is_magnetic) add_vector_and_curl(config.unknowns.get_field_slots());
  if (config.has_viscous_heating)
    fields.scalar(flow.s, laplacian)
        .tangent(flow.q, numerics::Spectra::none)
        .tangent(flow.s, flow.t, by_longitude);
  return fields;
}

/// The number of additional scalars in each pass.
std::vector<int> partition_scalars(const Config& config) {
  // A ring that exceeds the shared memory of a GPU, or the cache of a CPU, is much slower.
  constexpr std::size_t max_ring_bytes = 224 << 10;
  constexpr int max_count = numerics::Spectra::max_field_count;
  const int dynamics_count = count_dynamics_inputs(config);
  const auto resident_count = static_cast<int>(
      max_ring_bytes / exec::Rings::get_field_bytes(config.sphere.longitude_count / 2));
  const int field_count =
      resident_count < dynamics_count ? max_count : std::min(resident_count, max_count);
  std::vector<int> counts;
  int remaining_count = config.unknowns.count_scalars() - 1;
  for (int other_count = dynamics_count; counts.empty() || remaining_count > 0;
       other_count = vector_size)
    remaining_count -=
        counts.emplace_back(std::min(remaining_count, (field_count - other_count) / vector_size));
  return counts;
}

} // namespace

numerics::SphericalTransform::Size get_transform_size(const Config& config, int level_count) {
  const std::vector<int> counts = partition_scalars(config);
  const int max_count = std::ranges::max(counts);
  return {level_count,
          std::max({count_dynamics_inputs(config) + vector_size * counts[0],
                    vector_size * (1 + max_count)}),
          std::max(output::emf + (config.reference_state.is_magnetic ? vector_size : 0) + counts[0],
                   max_count)};
}

GridPasses::GridPasses(SpectralState& state) : state_(state) {
  const EquationSet& unknowns = state.config.unknowns;
  for (int next_scalar = 1; const int scalar_count : partition_scalars(state.config)) {
    Pass& pass = passes_.emplace_back(passes_.empty() ? make_dynamics_pass() : make_scalar_pass());
    pass.kernel.scalar_count = scalar_count;
    pass.kernel.first_scalar_input = pass.inputs.field_count;
    pass.kernel.first_scalar_output = pass.outputs.field_count;
    for (int n = 0; n < scalar_count; ++n) {
      const Unknown& scalar = unknowns.get_scalar(next_scalar++);
      pass.inputs.scalar(scalar.synthesis_slot + 1)
          .tangent(scalar.synthesis_slot, numerics::Spectra::none);
      pass.outputs.scalar(scalar.projection_slot);
    }
  }
  passes_.front().callbacks.before_synthesis = state.transpose.get_callbacks().before_synthesis;
  passes_.back().callbacks.after_analysis = state.transpose.get_callbacks().after_analysis;

  const Unknown& thermal = unknowns.get_scalar(0);
  add_linear_term(thermal.synthesis_slot, thermal.projection_slot,
                  [&](const ReferenceLevel& level) {
                    return -state.config.heating.relaxation_rate * level.scalars[0].capacity;
                  });
  for (int n = 0; n < unknowns.count_scalars(); ++n) {
    const Unknown& scalar = unknowns.get_scalar(n);
    add_linear_term(scalar.synthesis_slot,
                    unknowns.get_potential(UnknownKind::poloidal_flow).projection_slot,
                    [&](const ReferenceLevel& level) { return level.scalars[n].buoyancy; });
    if (scalar.is_thermal()) continue; // the grid kernel includes its stratification
    add_linear_term(unknowns.get_flow_slots().q, scalar.projection_slot,
                    [&](const ReferenceLevel& level) { return -level.scalars[n].stratification; });
  }
}

GridPasses::Pass GridPasses::make_dynamics_pass() const {
  using enum UnknownKind;
  const EquationSet& unknowns = state_.config.unknowns;
  numerics::Spectra outputs = state_.projection_profiles.get_by_radius();
  const auto add_vector = [&](UnknownKind q_and_s, UnknownKind t) {
    const int q = unknowns.get_potential(q_and_s).projection_slot;
    outputs.scalar(q).tangent(q + 1, unknowns.get_potential(t).projection_slot);
  };
  add_vector(poloidal_flow, toroidal_flow);
  outputs.scalar(unknowns.get_scalar(0).projection_slot);
  if (state_.equations.is_magnetic) add_vector(toroidal_field, poloidal_field);
  return {list_dynamics_inputs(state_), outputs, {{}, state_.equations}};
}

GridPasses::Pass GridPasses::make_scalar_pass() const {
  const VectorSlots flow = state_.config.unknowns.get_flow_slots();
  Pass pass{state_.synthesis_profiles.get_by_radius().scalar(flow.q).tangent(flow.s, flow.t),
            state_.projection_profiles.get_by_radius(),
            {{}, state_.equations}};
  pass.kernel.has_only_scalars = true;
  return pass;
}

void GridPasses::add_linear_term(
    int synthesis_slot, int projection_slot,
    const std::function<double(const ReferenceLevel&)>& compute_factor) {
  std::vector<double> factors(state_.config.nr);
  std::ranges::transform(state_.config.levels, factors.begin(), compute_factor);
  if (state_.degrees.mode_count > 0 &&
      std::ranges::any_of(factors, [](double factor) { return factor != 0; }))
    linear_terms_.push_back({synthesis_slot, projection_slot, {state_.context.device, factors}});
}

void GridPasses::evaluate_explicit_terms() {
  state_.transpose.start_to_radii();
  for (const Pass& pass : passes_)
    state_.transform.apply_grid_kernel(pass.inputs, pass.kernel, pass.outputs, pass.callbacks);
  state_.transpose.finish_to_degrees();
  const std::int64_t padded_nr = state_.config.get_padded_nr();
  for (const LinearTerm& term : linear_terms_)
    state_.context.device.run(
        AddLinearTerm{{state_.config.nr, 2 * state_.degrees.mode_count, 1},
                      term.factors.data(),
                      state_.synthesis_profiles.get_by_degree() + term.synthesis_slot * padded_nr,
                      state_.projection_profiles.get_by_degree() + term.projection_slot * padded_nr,
                      state_.synthesis_profiles.get_slot_count() * padded_nr,
                      state_.projection_profiles.get_slot_count() * padded_nr});
}

} // namespace barocline::shell
