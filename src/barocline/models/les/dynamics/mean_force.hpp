#pragma once

#include <barocline/physics/flow_setup.hpp>
#include <barocline/physics/runge_kutta.hpp>

namespace barocline::les {

/// The horizontal acceleration by the large-scale pressure gradient: a prescribed acceleration,
/// plus the part that balances the Coriolis force on the geostrophic wind.
class MeanForce {
public:
  MeanForce() = default;
  /// `acceleration` is along x and y, in m s-2, and `coriolis_parameter` is in s-1. Throws
  /// InputError.
  MeanForce(const physics::FlowSetup& setup, const std::array<io::FieldInput, 2>& acceleration,
            double coriolis_parameter);

  bool is_time_dependent() const;
  /// Along x and y at the centre of `level`, in m s-2.
  std::array<double, 2> compute_force(int level, const physics::InputTime& time) const;

private:
  struct Profile {
    io::FieldInput input;
    bool is_time_dependent;
    std::vector<double> initial_values; ///< by level
  };

  std::vector<Profile> profiles_; ///< the two accelerations, and then ug and vg
  std::vector<double> heights_;   ///< of the level centres, in m
  double coriolis_parameter_ = 0;
};

} // namespace barocline::les
