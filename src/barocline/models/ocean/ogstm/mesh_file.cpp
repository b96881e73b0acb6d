// Writes a mesh as OGSTM's meshmask.nc.

#include <barocline/io/netcdf/netcdf.hpp>
#include <barocline/models/ocean/mesh/geometry.hpp>
#include <barocline/models/ocean/ogstm/output_files.hpp>

#include <numeric>

namespace barocline::ocean::ogstm {
namespace {

class MeshFileWriter {
public:
  MeshFileWriter(const std::filesystem::path& path, const Mesh& mesh)
      : mesh_(mesh), geometry_(mesh, {{mesh.get_horizontal_box()}}, {1, 1}, 1),
        file_(path, io::NetcdfFile::Mode::create_netcdf4), nx_(mesh.topology.nx),
        ny_(mesh.topology.ny) {
    const std::vector<std::pair<std::string, std::size_t>> lengths{
        {"x", nx_}, {"y", ny_}, {"z", mesh.nz}, {"time", 1}, {"x_a", 1}, {"y_a", 1}, {"z_a", 1}};
    for (const auto& [name, length] : lengths)
      dimensions_[name] = file_.add_dimension(name, length);
  }

  void write_variables() {
    for (const auto& [name, member] : {std::pair{"glam", &MeshPoint::lon},
                                       {"gphi", &MeshPoint::lat},
                                       {"e1", &MeshPoint::e1},
                                       {"e2", &MeshPoint::e2}})
      for (const Point point : all_points)
        write_array(name + std::string(1, "tuv"[std::to_underlying(point)]),
                    {"time", "z_a", "y", "x"}, list_point_values(point, member));
    write_cell_fields();
    std::vector<double> top_depths(mesh_.nz);
    std::exclusive_scan(mesh_.level_thickness.begin(), mesh_.level_thickness.end(),
                        top_depths.begin(), 0.0);
    write_array("gdepw", {"time", "z", "y_a", "x_a"}, top_depths);
    constexpr auto single = io::Precision::float32;
    write_array("nav_lev", {"z"}, mesh_.level_depth, single);
    write_array("nav_lon", {"y", "x"}, list_point_values(Point::t, &MeshPoint::lon), single);
    write_array("nav_lat", {"y", "x"}, list_point_values(Point::t, &MeshPoint::lat), single);
    file_.sync();
  }

private:
  /// The value in a wet cell of a column, or 0 if the cell has none.
  using CellFunction = std::function<double(int cell, int column_index)>;

  void write_cell_fields() {
    const std::vector<double> zeros(mesh_.nz);
    write_levels("tmask", zeros, [](int, int) { return 1; });
    write_levels("e3t_0", mesh_.level_thickness, [&](int cell, int column) {
      return geometry_.volume[cell] / geometry_.area[column];
    });
    for (const Axis axis : lateral_axes) {
      const std::vector<double>& area = geometry_.face_area[axis];
      write_levels(axis == Axis::x ? "umask" : "vmask", zeros,
                   [&](int cell, int) { return area[cell] > 0 ? 1 : 0; });
      write_levels(axis == Axis::x ? "e3u_0" : "e3v_0", mesh_.level_thickness,
                   [&](int cell, int column) {
                     return area[cell] > 0 ? area[cell] / geometry_.face_width[axis][column] : 0;
                   });
    }
    write_levels("e3w_0", mesh_.level_spacing,
                 [&](int cell, int) { return geometry_.spacing_above[cell]; });
    write_levels("gdept", mesh_.level_depth, [&](int cell, int) { return geometry_.depth[cell]; });
  }

  std::vector<double> list_point_values(Point point, double MeshPoint::* member) const {
    std::vector<double> values;
    for (int j = 0; j < mesh_.topology.ny; ++j)
      for (int i = 0; i < mesh_.topology.nx; ++i)
        values.push_back(geometry_.layout.region->get_column(i, j).get_point(point).*member);
    return values;
  }

  int add_variable(const std::string& name, const std::vector<std::string>& dimensions,
                   io::Precision precision) {
    std::vector<int> ids(dimensions.size());
    std::ranges::transform(dimensions, ids.begin(),
                           [&](const std::string& dimension) { return dimensions_.at(dimension); });
    return file_.add_variable(name, precision, ids);
  }

  void write_array(const std::string& name, const std::vector<std::string>& dimensions,
                   const std::vector<double>& values,
                   io::Precision precision = io::Precision::float64) {
    const int id = add_variable(name, dimensions, precision);
    file_.write(id, file_.get_full_block(id), values.data());
  }

  /// `fallbacks` has the value of each level for the cells that have none.
  void write_levels(const std::string& name, const std::vector<double>& fallbacks,
                    const CellFunction& get_value) {
    const int id = add_variable(name, {"time", "z", "y", "x"}, io::Precision::float64);
    const std::vector<std::size_t> level_shape{1, 1, ny_, nx_};
    file_.enable_compression(id, level_shape);
    for (int level = 0; level < mesh_.nz; ++level) {
      std::vector values(nx_ * ny_, fallbacks[level]);
      for (const ColumnSegment& column : geometry_.layout.all.segments) {
        const int cell = WetCellLayout::find_cell(&column, level);
        if (cell == 0 || !contains_column(mesh_.get_horizontal_box(), column.i, column.j)) continue;
        if (const double value = get_value(cell, column.column_index); value != 0)
          values[column.j * nx_ + column.i] = value;
      }
      file_.write(id, {{0, static_cast<std::size_t>(level), 0, 0}, level_shape}, values.data());
    }
  }

  const Mesh& mesh_;
  Geometry geometry_;
  io::NetcdfFile file_;
  std::size_t nx_, ny_;
  std::map<std::string, int> dimensions_;
};

} // namespace

void write_mesh_file(const std::filesystem::path& path, const Mesh& mesh) {
  MeshFileWriter(path, mesh).write_variables();
}

} // namespace barocline::ocean::ogstm
