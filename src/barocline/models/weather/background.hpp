#pragma once

#include <barocline/grid/box_grid.hpp>
#include <barocline/io/input/table.hpp>
#include <barocline/models/weather/schema.hpp>

namespace barocline::weather {

/// The hydrostatic reference atmosphere. Heights `z` are in metres.
class Background {
public:
  /// Throws InputError.
  Background(const Parameters& parameters, const numerics::BoxGrid& grid);

  Level<double> compute_level(double z) const;

  /// Whether the sounding has a non-zero wind along y.
  bool has_sounding_v() const;

private:
  void read_sounding(const std::string& path);
  /// The row at the bottom of the layer that contains `z`, clamped to the table.
  std::size_t find_layer(double z) const;
  /// Constant beyond the table, where only ghost cells lie.
  double interpolate_column(const std::string& column, double z) const;
  double compute_theta(double z) const;
  /// ∫ dz/θ from the sounding's lowest height, or from the ground without a sounding.
  double integrate_inverse_theta(double z) const;
  double compute_exner(double z) const;
  double compute_wind(const std::string& column, const io::FieldInput& profile, double z) const;

  BackgroundParameters parameters_;
  double stability_; ///< N²/g, in m-1
  double surface_exner_, domain_height_;
  io::Table sounding_;
  std::vector<double> row_integrals_; ///< ∫ dz/θ up to each row of the sounding
};

} // namespace barocline::weather
