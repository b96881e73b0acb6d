#pragma once
// A scalar that the model transports: theta, a passive scalar of the case, or a process's own.

#include <barocline/config/parameter_group.hpp>
#include <barocline/fields/field_spec.hpp>
#include <barocline/io/input/forcing_source.hpp>
#include <barocline/physics/constants.hpp>
#include <barocline/physics/runge_kutta.hpp>
#include <barocline/physics/surface_map.hpp>
#include <barocline/physics/value_range.hpp>

namespace barocline::physics {

enum class LidCondition : std::uint8_t { initial_gradient, no_flux, initial_value };

/// Values are in `unit`, sources in `unit` s-1, and fluxes in `unit` m s-1.
struct ScalarConfig {
  std::string name, unit;
  std::string long_name{}, standard_name{}; ///< for output; an empty `long_name` means `name`
  io::FieldInput initial;
  io::ForcingInput source, surface_flux;
  /// If set, it replaces `surface_flux` on upward-facing surfaces.
  io::Setting<std::optional<io::FieldInput>> surface_value;
  io::FieldInput surface_value_offset;
  /// From the upward, west, east, south, north and downward faces of obstacles.
  io::Setting<std::optional<std::array<double, face_count>>> obstacle_flux;
  io::Setting<std::optional<std::string>> driver_flux; ///< a variable of the static driver
  io::Setting<LidCondition> lid;
  io::Setting<std::optional<double>> lid_gradient;
  bool is_positive = false; ///< whether fluxes are limited to keep it non-negative
};

/// The keys of `scalars.*`, without that prefix. A process nests them under a prefix of its own.
io::ParameterGroup<ScalarConfig> make_scalar_parameters();

/// A scalar's configuration, bound to the grid.
struct Scalar {
  /// Throws InputError.
  Scalar(ScalarConfig scalar_config, const numerics::BoxGrid& grid);

  double compute_source_factor(const InputTime& time) const;
  /// The source on `level`, including its factor. Requires `source.needs_resampling()`.
  double compute_level_source(int level, const InputTime& time) const;
  /// If the source depends on height and time, sets its range on each level to its mean at `time`.
  void update_source_ranges(std::span<ValueRange> ranges, const InputTime& time) const;
  double compute_flux_factor(const InputTime& time) const;
  bool has_unsteady_flux() const {
    return !config.surface_flux.factor.is_default || surface_flux.is_time_dependent();
  }
  bool has_surface_value() const { return config.surface_value->has_value(); }
  /// The prescribed surface value less `offset`; empty if the flux is prescribed.
  std::optional<double> compute_surface_value(const InputTime& time) const;
  double get_surface_offset(int level) const {
    return surface_offsets.empty() ? 0 : surface_offsets[level];
  }

  /// Replaces the flux of each column for which `read_fluxes` does not return NaN: on its floors
  /// and, if `includes_walls`, on its walls and ceilings.
  void overlay_fluxes(const numerics::ColumnReader& read_fluxes, bool includes_walls);
  ValueRange get_floor_flux_range() const {
    return merge_ranges(std::array{ground_flux.get_range(), roof_flux.get_range()});
  }
  /// Bounds on the tendency of one cell from the fluxes through the walls and ceilings of
  /// obstacles.
  ValueRange compute_obstacle_tendency_range(const numerics::BoxGrid& grid) const;

  ScalarConfig config;
  io::FieldSource initial;
  io::ForcingSource source, surface_flux;
  SurfaceMap ground_flux, roof_flux; ///< the second applies to all floors above the ground
  /// Added to the surface value, by the level of the surface cell; empty if all are 0.
  std::vector<double> surface_offsets;
  /// The flux of a column's walls and ceilings, or NaN for `obstacle_flux`.
  SurfaceMap wall_flux;
  /// By the face of the fluid cell.
  std::optional<std::array<double, face_count>> obstacle_flux;
  /// The field stores the value less this offset, which preserves digits in single precision.
  double offset = 0;
  /// Set when the model declares its fields. There is no `source_field` if the source is 0.
  fields::FieldId field, source_field;
};

} // namespace barocline::physics
