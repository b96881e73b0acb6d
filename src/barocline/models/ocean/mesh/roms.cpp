#include <barocline/models/ocean/mesh/roms.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/time_units.hpp>
#include <barocline/models/ocean/mesh/face_average.hpp>
#include <barocline/models/ocean/mesh/roms_boundaries.hpp>
#include <barocline/models/ocean/mesh/roms_levels.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

using io::NetcdfFile;

std::optional<std::filesystem::path> find_file(const FilePaths& files, const std::string& name) {
  for (const std::filesystem::path& path : files)
    if (const NetcdfFile file(path, NetcdfFile::Mode::read);
        file.find_variable(name) || file.has_attribute(NetcdfFile::global, name))
      return path;
  return {};
}

void reject_unsupported_options(const NetcdfFile& file) {
  const auto reject_option = [&](const char* description, const char* option, const char* names) {
    if (has_cpp_option(file, option) ||
        std::ranges::any_of(io::split(names, " "), [&](const std::string& name) {
          return file.find_variable(name).has_value();
        }))
      throw InputError(fmt::format("{}: expected a run without {}, got one with {}",
                                   file.path().string(), description, option));
  };
  reject_option("wetting and drying", "WET_DRY", "wetdry_mask_rho rmask_wet");
  reject_option("ice shelves", "ICESHELF", "zice");
  if (file.has_attribute(NetcdfFile::global, "partition"))
    throw InputError(fmt::format("{}: expected the whole domain, got one MPI partition; join the "
                                 "partitions with ncjoin",
                                 file.path().string()));
}

/// The 2-D fields of the grid, at the rho points.
class RomsGrid {
public:
  explicit RomsGrid(std::filesystem::path path)
      : path_(std::move(path)), floor_depth_(read_floor_depth()), inverse_dx_(require_field("pm")),
        inverse_dy_(require_field("pn")), mask_(find_first_record(path_, {"mask_rho"})),
        is_plane_(!has_geographic_positions()), x_(require_field(is_plane_ ? "x_rho" : "lon_rho")),
        y_(require_field(is_plane_ ? "y_rho" : "lat_rho")) {
    if (mask_) mask_ = require_field("mask_rho");
  }

  const io::RecordData& get_floor_depth() const { return floor_depth_; }
  bool is_plane() const { return is_plane_; }

  /// As in ROMS, the spacing at a face is the inverse of the mean of pm or pn.
  void read_points(MeshRegion& region, Point point) const {
    const auto read_at_points = [&](const io::RecordData& field) {
      std::vector<double> values;
      (point == Point::t ? field
                         : average_to_faces(field, point == Point::u ? Axis::x : Axis::y, 1))
          .read_box(region.box, values);
      return values;
    };
    const std::vector x = read_at_points(x_), y = read_at_points(y_);
    const std::vector pm = read_at_points(inverse_dx_), pn = read_at_points(inverse_dy_);
    for (std::size_t n = 0; n < x.size(); ++n) {
      MeshColumn& column = region.columns[n];
      // The mean of two longitudes across the date line is 180 degrees from the face.
      const bool is_wrapped =
          !is_plane_ && point != Point::t && std::abs(x[n] - column.get_centre().lon) > 90;
      column.get_point(point) = {is_wrapped ? x[n] + 180 : x[n], y[n], 1 / pm[n], 1 / pn[n]};
    }
  }

  void read_wet_levels(MeshRegion& region) const {
    const Mesh& mesh = *region.mesh;
    std::vector<double> mask(region.columns.size(), 1);
    if (mask_) mask_->read_box(region.box, mask);
    region.for_each_column([&](int i, int j, MeshColumn& column) {
      // The outer row along a wall lies beyond the wall.
      const bool is_wet = mask[region.get_index(i, j)] > 0.5 && !mesh.is_at_edge(i, j, false);
      column.bottom = is_wet ? mesh.nz : 0;
    });
  }

private:
  io::RecordData find_required_record(const std::string& name) const {
    const auto data = find_first_record(path_, {name});
    if (!data)
      throw InputError(fmt::format("{}: expected a variable {}, got none", path_.string(), name));
    return *data;
  }

  io::RecordData read_floor_depth() const {
    io::RecordData data = find_required_record("h");
    if (data.cells.x < 3 || data.cells.y < 3 || data.cells.z != 1)
      throw InputError(fmt::format("{}: expected a 2-D field of at least 3 x 3, got {} x {} x {}",
                                   data.get_label(), data.cells.x, data.cells.y, data.cells.z));
    data.convert_to({.unit = "m"});
    return data;
  }

  io::RecordData require_field(const std::string& name) const {
    io::RecordData data = find_required_record(name);
    if (const Index3 shape = floor_depth_.cells; data.cells != shape)
      throw InputError(fmt::format("{}: expected the shape of h, {} x {}, got {} x {} x {}",
                                   data.get_label(), shape.x, shape.y, data.cells.x, data.cells.y,
                                   data.cells.z));
    return data;
  }

  /// The grid file of an idealised case may have constant longitudes and latitudes.
  bool has_geographic_positions() const {
    if (!find_first_record(path_, {"lon_rho"})) return false;
    std::vector<double> row;
    require_field("lon_rho").read_box({{}, {floor_depth_.cells.x, 1, 1}}, row);
    return !find_first_record(path_, {"x_rho"}) ||
           std::ranges::count(row, row.front()) < std::ssize(row);
  }

  std::filesystem::path path_;
  io::RecordData floor_depth_, inverse_dx_, inverse_dy_;
  std::optional<io::RecordData> mask_;
  bool is_plane_;
  io::RecordData x_, y_;
};

bool has_s_levels(const io::RecordData& data) {
  const auto lock = NetcdfFile::lock_library();
  const NetcdfFile file(data.pieces.front().path, NetcdfFile::Mode::read);
  return std::ranges::any_of(file.get_dimensions(file.get_variable_id(data.name)),
                             [](const NetcdfFile::Dimension& dimension) {
                               return dimension.name.starts_with("s_") || dimension.name == "N";
                             });
}

/// ROMS stores the bottom level first, and the sea floor among the w levels. It has no face beyond
/// the last column or row.
bool convert_roms_records(Index3 shape, std::vector<io::Record>& records,
                          const Placement& placement) {
  if (!has_s_levels(records.front().data)) return false;
  normalise_roms_times(records);
  const Index3 stored_shape =
      shape + Index3{placement.point == Point::u ? -1 : 0, placement.point == Point::v ? -1 : 0,
                     placement.is_top_face ? 1 : 0};
  for (io::Record& record : records) {
    record.data.is_reversed.z = true;
    if (record.data.cells == stored_shape && stored_shape != shape)
      record.data = resize_record(record.data, shape);
  }
  return true;
}

/// Older CROCO files have only scrum_time, whose units have no date.
io::CfTime read_scrum_time(const io::RecordData& data) {
  const auto lock = NetcdfFile::lock_library();
  const NetcdfFile file(data.pieces.front().path, NetcdfFile::Mode::read);
  for (const char* name : {"scrum_time", "ocean_time"})
    if (const auto id = file.find_variable(name))
      if (const std::vector<double> times = file.decode_all(*id); data.record < times.size())
        return {"seconds", {}, times[data.record]};
  return {};
}

} // namespace

void read_roms_mesh(const FilePaths& files, Mesh& mesh) {
  const auto grid_path = find_file(files, "pm"), history_path = find_file(files, "Cs_w");
  if (!grid_path || !history_path)
    throw InputError(fmt::format("expected a history file with the s-coordinate Cs_w in mesh.files "
                                 "or forcing.files, got none with {}",
                                 files.front().string()));
  const NetcdfFile history(*history_path, NetcdfFile::Mode::read);
  reject_unsupported_options(history);
  reject_unsupported_options({*grid_path, NetcdfFile::Mode::read});

  const auto grid = std::make_shared<const RomsGrid>(*grid_path);
  mesh.name += " in " + grid_path->string();
  mesh.topology = {.nx = grid->get_floor_depth().cells.x, .ny = grid->get_floor_depth().cells.y};
  mesh.is_plane = grid->is_plane();
  read_roms_levels(history, grid->get_floor_depth(), mesh);
  read_roms_boundaries(
      NetcdfFile(find_file(files, "u").value_or(*history_path), NetcdfFile::Mode::read), mesh);
  mesh.read_points = std::bind_front(&RomsGrid::read_points, grid);
  mesh.read_wet_levels = std::bind_front(&RomsGrid::read_wet_levels, grid);
  mesh.convert_records = std::bind_front(convert_roms_records, mesh.get_shape());
}

void normalise_roms_times(std::vector<io::Record>& records) {
  static const std::map<std::string, std::string> calendars{
      {"360.0 days in every year", "360_day"},
      {"365.0 days in every year", "noleap"},
      {"365.25 days in every year", "julian"}};
  std::map<std::pair<std::string, double>, std::filesystem::path> files_by_time;
  std::vector<io::Record> distinct_records;
  for (io::Record& record : records) {
    io::Timestamp& timestamp = record.timestamp;
    if (timestamp.time.units.empty())
      timestamp.time = timestamp.shared_time = timestamp.lower = timestamp.upper =
          read_scrum_time(record.data);
    for (io::CfTime* time :
         {&timestamp.time, &timestamp.shared_time, &timestamp.lower, &timestamp.upper}) {
      if (!time->units.empty() && !io::has_reference_date(time->units))
        *time = {time->units + " since 2000-01-01", {}, time->value};
      if (calendars.contains(time->calendar)) time->calendar = calendars.at(time->calendar);
    }
    const std::filesystem::path& path = record.data.pieces.front().path;
    if (timestamp.time.units.empty() ||
        files_by_time.try_emplace({timestamp.time.units, timestamp.time.value}, path)
                .first->second == path)
      distinct_records.push_back(std::move(record));
  }
  records = std::move(distinct_records);
}

} // namespace barocline::ocean
