#include <barocline/models/les/dynamics/mean_force.hpp>

namespace barocline::les {

MeanForce::MeanForce(const physics::FlowSetup& setup,
                     const std::array<io::FieldInput, 2>& acceleration, double coriolis_parameter)
    : coriolis_parameter_(coriolis_parameter) {
  for (const auto& components : {acceleration, setup.geostrophic_wind})
    for (const io::FieldInput& input : components)
      profiles_.push_back({input, input.uses_variable("t"), setup.sample_profile(input)});
  for (int k = 0; k < setup.grid.cells.z; ++k)
    heights_.push_back(setup.grid.get_centre(exec::Axis::z, k));
}

bool MeanForce::is_time_dependent() const {
  return std::ranges::any_of(profiles_, &Profile::is_time_dependent);
}

std::array<double, 2> MeanForce::compute_force(int level, const physics::InputTime& time) const {
  std::array<double, 4> values{};
  std::ranges::transform(profiles_, values.begin(), [&](const Profile& profile) {
    if (!profile.is_time_dependent) return profile.initial_values[level];
    return time.evaluate_input([&](double start, double end) {
      return profile.input.compute_time_mean_at({.z = heights_[level]}, start, end);
    });
  });
  const auto [u_acceleration, v_acceleration, ug, vg] = values;
  return {u_acceleration - coriolis_parameter_ * vg, v_acceleration + coriolis_parameter_ * ug};
}

} // namespace barocline::les
