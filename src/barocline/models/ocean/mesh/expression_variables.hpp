#pragma once
// The values of `io::Key::variables` for the keys that take a field on the mesh.

namespace barocline::ocean {

inline constexpr const char* surface_variables = "lon, lat, x, y, i, j";
inline constexpr const char* surface_time_variables = "lon, lat, x, y, i, j, t";
inline constexpr const char* volume_variables = "lon, lat, depth, x, y, z, i, j, k";
inline constexpr const char* volume_time_variables = "lon, lat, depth, x, y, z, i, j, k, t";

} // namespace barocline::ocean
