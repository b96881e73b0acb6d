#pragma once
// Identifies the dimensions of a NetCDF variable: CF section 4, and the usual names.

#include <barocline/core/layout.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

namespace barocline::io {

enum class DimensionRole : std::uint8_t { x, y, z, record, unknown };

inline DimensionRole to_role(exec::Axis axis) { return static_cast<DimensionRole>(axis); }

struct CfOptions {
  /// The axes that the variable may have, x first. If empty: z for one dimension, else x, y and z.
  std::vector<exec::Axis> axes{};
  /// If false, dimensions go by position, and coordinates, units and the valid range are not used.
  bool applies_metadata = true;
};

/// The variable that has a dimension's name and that dimension alone.
std::optional<int> find_coordinate_variable(const NetcdfFile& file, const std::string& dimension);

/// The variables that the `coordinates` attribute lists and the file contains.
std::vector<int> list_auxiliary_coordinates(const NetcdfFile& file, int variable);

/// From a coordinate's `axis`, `standard_name`, `units` or `positive`, or else from its name.
DimensionRole identify_coordinate(const NetcdfFile& file, int coordinate);

/// A role for each dimension. Unidentified ones take the remaining axes by position, x last, and
/// a surplus one counts records. Those of length 1 may stay unknown. Throws InputError.
std::vector<DimensionRole> assign_dimension_roles(const NetcdfFile& file, int variable,
                                                  const CfOptions& options);

/// Such as "(time = 2, y = 6, x = 8)".
std::string describe_dimensions(const NetcdfFile& file, int variable);

} // namespace barocline::io
