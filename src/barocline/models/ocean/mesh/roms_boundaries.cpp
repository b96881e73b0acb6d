#include <barocline/models/ocean/mesh/roms_boundaries.hpp>

#include <barocline/core/text.hpp>

namespace barocline::ocean {
namespace {

std::vector<std::string> list_cpp_options(const io::NetcdfFile& file) {
  std::vector<std::string> options;
  for (const char* attribute : {"CPP-options", "CPP_options", "CPPS"})
    options.append_range(io::split(file.find_text(io::NetcdfFile::global, attribute), " ,\n"));
  return options;
}

enum class EdgeCondition : std::uint8_t { unknown, closed, open, periodic };

/// ROMS tabulates its conditions in NLM_LBC, and CROCO selects them with preprocessor options.
/// `side` is 0 for the west or south edge, and 1 for the east or north edge.
EdgeCondition read_edge_condition(const io::NetcdfFile& file, Axis axis, int side) {
  const std::ptrdiff_t edge = 2 * side + (axis == Axis::y ? 1 : 0);
  const std::vector<std::string> table =
      io::split(file.find_text(io::NetcdfFile::global, "NLM_LBC"), " \n");
  if (const auto row = std::ranges::find(table, axis == Axis::x ? "u:" : "v:");
      table.end() - row > 4) {
    if (row[1 + edge] == "Per") return EdgeCondition::periodic;
    return row[1 + edge] == "Clo" ? EdgeCondition::closed : EdgeCondition::open;
  }
  constexpr std::array open_options{"OBC_WEST", "OBC_SOUTH", "OBC_EAST", "OBC_NORTH"};
  if (has_cpp_option(file, axis == Axis::x ? "EW_PERIODIC" : "NS_PERIODIC"))
    return EdgeCondition::periodic;
  if (has_cpp_option(file, open_options.at(edge))) return EdgeCondition::open;
  return file.has_attribute(io::NetcdfFile::global, "CPP-options") ? EdgeCondition::closed
                                                                   : EdgeCondition::unknown;
}

/// The normal velocities on the faces number `index` along `axis`, in the first two records, since
/// the first may be at rest. Missing values become 0.
std::vector<double> read_face_velocities(const std::vector<io::Record>& records, Axis axis,
                                         int index) {
  std::vector<double> velocities, values;
  for (std::size_t n = 0; n < std::min<std::size_t>(2, records.size()); ++n) {
    Box faces{{}, records[n].data.cells};
    faces.start[axis] = std::min(index, faces.cells[axis] - 1);
    faces.cells[axis] = 1;
    records[n].data.read_box(faces, values);
    for (const double value : values) velocities.push_back(std::isnan(value) ? 0 : value);
  }
  return velocities;
}

bool has_flow(const std::vector<double>& velocities) {
  return std::ranges::any_of(velocities, [](double velocity) { return velocity != 0; });
}

} // namespace

bool has_cpp_option(const io::NetcdfFile& file, const std::string& option) {
  return std::ranges::contains(list_cpp_options(file), option);
}

/// The flow takes precedence, because a subset of a model keeps the attributes of the whole.
void read_roms_boundaries(const io::NetcdfFile& history, Mesh& mesh) {
  const io::Dataset dataset({history.path()}, {"u", "v"});
  const auto read_faces = [&](Axis axis, int index) {
    return read_face_velocities(dataset.find_records({axis == Axis::x ? "u" : "v"}), axis, index);
  };
  const Index3 shape = mesh.get_shape();
  const bool is_at_rest = !has_flow(read_faces(Axis::x, shape.x / 2 - 1)) &&
                          !has_flow(read_faces(Axis::y, shape.y / 2 - 1));
  for (const Axis axis : {Axis::x, Axis::y}) {
    const std::array velocities{read_faces(axis, 0), read_faces(axis, shape[axis] - 2)};
    for (const int side : {0, 1}) {
      const EdgeCondition condition = read_edge_condition(history, axis, side);
      mesh.is_edge_open[axis].at(side) = has_flow(velocities.at(side)) ||
                                         condition == EdgeCondition::open ||
                                         (condition == EdgeCondition::unknown && is_at_rest);
    }
    (axis == Axis::x ? mesh.topology.periodic_x : mesh.topology.periodic_y) =
        read_edge_condition(history, axis, 0) == EdgeCondition::periodic &&
        velocities[0] == velocities[1];
  }
}

} // namespace barocline::ocean
