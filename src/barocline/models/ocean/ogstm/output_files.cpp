#include <barocline/models/ocean/ogstm/output_files.hpp>

#include <barocline/io/netcdf/netcdf.hpp>

namespace barocline::ocean::ogstm {
namespace {

using io::NetcdfFile, io::Precision;

/// Also in double-precision files.
constexpr float land_value = 1e20F;

void write_masked_field(NetcdfFile& file, int variable, const NetcdfFile::Block& block,
                        std::vector<double> values) {
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, land_value);
  file.write(variable, block, values.data());
  file.sync();
}

/// Defines a 1-D coordinate of a mean file, and returns its variable ID.
int define_mean_axis(NetcdfFile& file, const char* name, int dimension,
                     const std::vector<std::pair<const char*, const char*>>& attributes,
                     const std::vector<double>& values) {
  const int id = file.add_variable(name, Precision::float32, {dimension});
  for (const auto& [attribute, text] : attributes) file.set_attribute(id, attribute, text);
  const auto [minimum, maximum] = std::ranges::minmax(values);
  file.set_float_attribute(id, "actual_range",
                           std::array{static_cast<float>(minimum), static_cast<float>(maximum)});
  return id;
}

} // namespace

void write_mean_file(const std::filesystem::path& path, const OutputGrid& grid,
                     const MeanFile& contents, std::vector<double> values) {
  NetcdfFile file(path, NetcdfFile::Mode::create_netcdf4);
  file.set_attribute(NetcdfFile::global, "Convenctions", "COARDS"); // OGSTM's spelling
  file.set_attribute(NetcdfFile::global, "DateStart", contents.start_date);
  file.set_attribute(NetcdfFile::global, "Date__End", contents.end_date);
  const int x = file.add_dimension("lon", grid.nx), y = file.add_dimension("lat", grid.ny);
  std::vector dimensions{y, x};
  NetcdfFile::Block block{{0, 0, 0}, {1, grid.ny, grid.nx}};
  std::map<int, std::vector<double>> axes;
  if (!contents.is_2d) {
    dimensions.insert(dimensions.begin(), file.add_dimension("depth", grid.depth.size()));
    block = {{0, 0, 0, 0}, {1, grid.depth.size(), grid.ny, grid.nx}};
    axes.emplace(define_mean_axis(file, "depth", dimensions.front(),
                                  {{"units", "meter"}, {"positive", "down"}}, grid.depth),
                 grid.depth);
  }
  dimensions.insert(dimensions.begin(),
                    file.add_dimension("time", contents.is_2d ? NetcdfFile::unlimited : 1));

  // Along the middle lines of the mesh, which matters only if it is curvilinear.
  std::vector<double> lat(grid.ny), lon(grid.nx);
  for (std::size_t j = 0; j < grid.ny; ++j) lat[j] = grid.lat[j * grid.nx + grid.nx / 2];
  for (std::size_t i = 0; i < grid.nx; ++i) lon[i] = grid.lon[grid.ny / 2 * grid.nx + i];
  axes.emplace(define_mean_axis(file, "lat", y,
                                {{"units", "degrees_north"}, {"long_name", "Latitude"}}, lat),
               lat);
  axes.emplace(define_mean_axis(file, "lon", x,
                                {{"units", "degrees_east"}, {"long_name", "Longitude"}}, lon),
               lon);
  const int id = file.add_variable(contents.variable, Precision::float32, dimensions);
  file.set_attribute(id, "long_name", contents.variable);
  file.set_float_attribute(id, "missing_value", std::array{land_value});
  file.end_definitions();
  for (const auto& [axis, points] : axes)
    file.write(axis, file.get_full_block(axis), points.data());
  write_masked_field(file, id, block, std::move(values));
}

void write_restart_file(const std::filesystem::path& path, const OutputGrid& grid,
                        const std::string& tracer, const std::string& date,
                        std::vector<double> values) {
  NetcdfFile file(path, NetcdfFile::Mode::create_netcdf4);
  file.set_attribute(NetcdfFile::global, "TimeString", date);
  const int x = file.add_dimension("x", grid.nx), y = file.add_dimension("y", grid.ny),
            z = file.add_dimension("z", grid.depth.size()), time = file.add_dimension("time", 1);
  for (const auto& [name, length] : {std::pair{"x_a", 1}, {"y_a", 1}, {"z_a", 3}})
    file.add_dimension(name, length);
  const std::array coordinates{
      std::pair{file.add_variable("nav_lon", Precision::float64, {y, x}), &grid.lon},
      std::pair{file.add_variable("nav_lat", Precision::float64, {y, x}), &grid.lat},
      std::pair{file.add_variable("nav_lev", Precision::float64, {z}), &grid.depth}};
  const int id = file.add_variable("TRN" + tracer, Precision::float64, {time, z, y, x});
  file.set_float_attribute(id, "missing_value", std::array{land_value});
  constexpr std::size_t max_chunk_size = 1 << 19;
  constexpr int deflate_level = 4;
  const std::size_t chunk_level_count =
      std::clamp<std::size_t>(max_chunk_size / grid.lon.size(), 1, grid.depth.size());
  file.enable_compression(id, {1, chunk_level_count, grid.ny, grid.nx}, deflate_level, false);
  file.end_definitions();
  for (const auto& [coordinate, points] : coordinates)
    file.write(coordinate, file.get_full_block(coordinate), points->data());
  write_masked_field(file, id, file.get_full_block(id), std::move(values));
}

} // namespace barocline::ocean::ogstm
