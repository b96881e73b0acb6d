#pragma once

#include <barocline/io/input/dataset.hpp>
#include <barocline/models/ocean/circulation/forcing_config.hpp>

namespace barocline::ocean {

/// Returns one record of the wind speed for each pair of records of forcing.stress_x and
/// forcing.stress_y: (|tau| / (rho_air C_D))^(1/2), with OGSTM's 1.3 kg/m3 and 1.5e-3. A missing
/// component, as on a coast, counts as 0. Throws InputError.
std::vector<io::Record> derive_wind_records(const io::Case& settings, const ForcingConfig& config);

} // namespace barocline::ocean
