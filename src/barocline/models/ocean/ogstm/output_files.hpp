#pragma once
// Writes the NetCDF files of OGSTM. Fields have x as the fastest index, and NaN on land.

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean::ogstm {

struct OutputGrid {
  std::size_t nx = 0, ny = 0;
  std::vector<double> lon, lat; ///< of each column
  std::vector<double> depth;    ///< of each level
};

/// A file of AVE_FREQ_1 or AVE_FREQ_2. The dates have the form yyyymmdd-hh:mm:ss.
struct MeanFile {
  std::string variable, start_date, end_date;
  bool is_2d;
};

void write_mean_file(const std::filesystem::path& path, const OutputGrid& grid,
                     const MeanFile& contents, std::vector<double> values);
void write_restart_file(const std::filesystem::path& path, const OutputGrid& grid,
                        const std::string& tracer, const std::string& date,
                        std::vector<double> values);
/// Writes meshmask.nc. Throws InputError if the mesh's own files cannot be read.
void write_mesh_file(const std::filesystem::path& path, const Mesh& mesh);

} // namespace barocline::ocean::ogstm
