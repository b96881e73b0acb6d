#pragma once
// The keys of the reference state, the walls, the core and the scalars, which schema.cpp assembles.

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/shell/parameters.hpp>

namespace barocline::shell {

inline constexpr const char* profile_variables = "r, density, temperature";
inline constexpr const char* field_variables = "r, theta, phi";

io::ParameterGroup<PolytropeParameters> make_polytrope_group();
io::ParameterGroup<BackgroundParameters> make_background_group();
io::ParameterGroup<CoefficientParameters> make_coefficient_group();
io::ParameterGroup<HeatingParameters> make_heating_group();
io::ParameterGroup<WallParameters> make_wall_group(bool is_outer);
io::ParameterGroup<CoreParameters> make_core_group();
io::ParameterGroup<ScalarParameters> make_scalar_group();
/// `field_key` and `noise_key` are the names of those two keys.
io::ParameterGroup<InitialScalar> make_initial_scalar_group(const std::string& quantity_name,
                                                            const std::string& field_key,
                                                            const std::string& noise_key);

} // namespace barocline::shell
