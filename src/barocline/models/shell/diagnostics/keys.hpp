#pragma once
// The keys under diagnostics, quantities and reductions, as plain structs.

#include <barocline/config/case.hpp>

namespace barocline::shell {

/// `quantities.<name>.*`
struct QuantityParameters {
  std::string name;
  io::Setting<std::string> formula;
  std::string unit;
};

enum class ReductionType : std::uint8_t {
  points,
  zonal_mean,
  sphere_mean,
  volume_mean,
  moments,
  harmonics,
  spectrum
};

/// `reductions.<name>.*`
struct ReductionParameters {
  std::string name;
  io::Setting<ReductionType> type;
  io::Setting<std::vector<std::string>> quantities;
  io::Setting<std::vector<double>> radii, latitudes, longitudes, degrees;
  io::Setting<std::optional<int>> latitude_count, longitude_count;
};

struct DiagnosticParameters {
  bool writes_force_balance;
  io::Setting<double> wall_distance;
  int gauss_degree;
  io::Setting<std::optional<double>> gauss_radius;
  std::optional<double> pressure_coefficient; ///< `rayleigh.pressure_coefficient`
  std::vector<QuantityParameters> quantities;
  std::vector<ReductionParameters> reductions;
};

io::Schema make_diagnostic_schema();
DiagnosticParameters parse_diagnostic_parameters(const io::Case& settings);

} // namespace barocline::shell
