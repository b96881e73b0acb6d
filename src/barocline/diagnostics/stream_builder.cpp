#include <barocline/diagnostics/stream_builder.hpp>

#include <barocline/core/text.hpp>

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <functional>
#include <set>
#include <utility>

namespace barocline::diagnostics {
namespace {

void check_output_name(const std::string& name) {
  constexpr std::size_t max_length = 128;
  const auto is_word_character = [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_';
  };
  if (name.size() > max_length || std::isalpha(static_cast<unsigned char>(name.front())) == 0 ||
      !std::ranges::all_of(name, is_word_character))
    throw StreamError("names",
                      fmt::format("expected a letter followed by letters, digits or _, at most {} "
                                  "in all, got \"{}\"",
                                  max_length, name));
}

} // namespace

const DiagnosticSpec& get_diagnostic(const DiagnosticRegistry& registry, Kind kind,
                                     std::string_view name) {
  if (const DiagnosticSpec* spec = registry.find_diagnostic(kind, name)) return *spec;
  std::vector<std::string> names;
  for (const DiagnosticSpec& spec : registry.list_diagnostics(kind))
    names.push_back(spec.metadata.name);
  constexpr std::size_t max_listed_count = 60;
  if (names.size() > max_listed_count)
    names = {fmt::format("{} in all; the nearest is {}", names.size(),
                         io::find_closest_match(name, names))};
  const bool is_field = kind == Kind::field;
  throw StreamError(is_field ? "variables" : "statistics",
                    fmt::format("expected one of the {} ({}), got {}",
                                is_field ? "fields" : "statistics", fmt::join(names, ", "), name));
}

StreamBuilder::StreamBuilder(OutputStream stream, const DiagnosticRegistry& registry,
                             exec::Triple<std::vector<double>> plane_positions)
    : stream_(std::move(stream)), registry_(registry),
      plane_positions_(std::move(plane_positions)) {
  for (const io::Coordinate& coordinate : stream_.coordinates)
    if (!coordinate.variable.dimensions.empty()) auxiliary_coordinates_.push_back(coordinate);
}

const io::Coordinate* StreamBuilder::find_coordinate(const std::string& name) const {
  const auto found = std::ranges::find_if(stream_.coordinates, [&](const io::Coordinate& other) {
    return other.variable.name == name;
  });
  return found == stream_.coordinates.end() ? nullptr : &*found;
}

const io::Coordinate& StreamBuilder::get_coordinate(const std::string& name) const {
  if (const io::Coordinate* coordinate = find_coordinate(name)) return *coordinate;
  throw std::logic_error(
      fmt::format("a diagnostic has the dimension {}, which is not a coordinate", name));
}

void StreamBuilder::add_variable(const OutputVariable& request) {
  StreamVariable variable = resolve_source(request);
  io::Variable& metadata = variable.metadata;
  if (!request.output_name.empty()) {
    check_output_name(request.output_name);
    metadata.name = request.output_name;
  }
  if (!request.unit.empty()) metadata.unit = request.unit;
  variable.scale = request.scale;
  // A scaled variable can be another quantity, such as a heat flux from a temperature flux.
  if (request.scale != 1) metadata.standard_name.clear();
  if (stream_.average)
    metadata.cell_methods += metadata.cell_methods.empty() ? "time: mean" : " time: mean";

  for (const std::string& dimension : metadata.dimensions) {
    const io::Coordinate& coordinate = get_coordinate(dimension);
    if (!variable.axes.empty() && variable.axes.back() <= coordinate.axis)
      throw std::logic_error(fmt::format("{}: expected dimensions in the order z, y, x, got ({})",
                                         metadata.name, fmt::join(metadata.dimensions, ", ")));
    variable.axes.push_back(coordinate.axis);
    variable.shape[coordinate.axis] = static_cast<int>(coordinate.values.size());
  }
  if (!variable.is_field() && !variable.axes.empty() && stream_.stride != 1)
    throw StreamError("stride", fmt::format("expected 1 in a stream with the profile {}, got {}",
                                            request.source, stream_.stride));

  for (const StreamVariable& other : stream_.variables) {
    if (other.metadata.name != metadata.name) continue;
    if (request.output_name.empty() && other.source.kind == request.kind) return;
    throw StreamError("names", fmt::format("expected a unique name for each variable, got {} twice",
                                           metadata.name));
  }
  stream_.variables.push_back(std::move(variable));
}

OutputStream StreamBuilder::build_stream() const {
  OutputStream stream = stream_;
  stream.remove_unused_coordinates();
  std::set<std::string> coordinate_names{"time"};
  for (const io::Coordinate& coordinate : stream.coordinates)
    coordinate_names.insert(coordinate.variable.name);
  for (const StreamVariable& variable : stream.variables)
    if (coordinate_names.contains(variable.metadata.name))
      throw StreamError("names", fmt::format("expected a name that no coordinate has, got {}",
                                             variable.metadata.name));
  return stream;
}

StreamVariable StreamBuilder::resolve_source(const OutputVariable& request) {
  using exec::Axis;
  static const std::map<std::string, Axis> axes_by_suffix{{"_xy", Axis::z},    {"_xz", Axis::y},
                                                          {"_yz", Axis::x},    {"_xmean", Axis::x},
                                                          {"_ymean", Axis::y}, {"_zmean", Axis::z}};
  const std::string& name = request.source;
  const std::size_t suffix_start = std::min(name.rfind('_'), name.size());
  const auto suffix = axes_by_suffix.find(io::to_lower_case(name.substr(suffix_start)));
  const bool is_section = request.kind == Kind::field && suffix != axes_by_suffix.end() &&
                          registry_.find_diagnostic(Kind::field, name) == nullptr;
  const DiagnosticSpec& source =
      get_diagnostic(registry_, request.kind, is_section ? name.substr(0, suffix_start) : name);
  StreamVariable variable{source.metadata, source};
  if (is_section) apply_section(variable, suffix->first, suffix->second);
  return variable;
}

/// Replaces the variable's dimension along `axis` by that of the section, and adds its coordinates.
void StreamBuilder::apply_section(StreamVariable& variable, const std::string& suffix,
                                  exec::Axis axis) {
  io::Variable& metadata = variable.metadata;
  const auto dimension = std::ranges::find(metadata.dimensions, axis, [&](const std::string& name) {
    return get_coordinate(name).axis;
  });
  if (dimension == metadata.dimensions.end())
    throw StreamError("variables",
                      fmt::format("expected a field with a dimension along {0} for {1}{2}, got {1} "
                                  "on ({3})",
                                  exec::get_axis_letter(axis), metadata.name, suffix,
                                  fmt::join(metadata.dimensions, ", ")));
  io::Coordinate coordinate = get_coordinate(*dimension);
  const std::vector<double> grid_values = std::exchange(coordinate.values, {});
  metadata.name += suffix;
  *dimension += suffix;
  coordinate.variable.name = *dimension;
  Section& section = variable.section.emplace(Section{axis});
  if (suffix.ends_with("mean")) {
    coordinate.values = {(grid_values.front() + grid_values.back()) / 2};
    metadata.cell_methods = *dimension + ": mean";
  } else {
    section.planes = find_nearest_planes(axis, grid_values);
    for (const int plane : section.planes) coordinate.values.push_back(grid_values[plane]);
  }
  if (find_coordinate(*dimension) != nullptr) return;
  stream_.coordinates.push_back(coordinate);
  // A mean takes the auxiliary coordinates of the middle line.
  const std::vector<int> lines = section.planes.empty()
                                     ? std::vector{static_cast<int>(grid_values.size() / 2)}
                                     : section.planes;
  for (const io::Coordinate& auxiliary : auxiliary_coordinates_)
    if (axis != exec::Axis::z || auxiliary.variable.dimensions.size() == 3)
      stream_.coordinates.push_back(extract_lines(auxiliary, axis, lines, suffix));
}

std::vector<int> StreamBuilder::find_nearest_planes(exec::Axis axis,
                                                    const std::vector<double>& values) const {
  if (plane_positions_[axis].empty()) return {static_cast<int>(values.size() / 2)};
  // The last low face is one cell from the end of the domain, so the limit is 1.5 cells beyond it.
  const auto compute_limit = [](const auto& end) { return end[0] + 1.5 * (end[0] - end[1]); };
  std::set<int> planes;
  for (const double position : plane_positions_[axis]) {
    if (values.size() > 1 &&
        (position < compute_limit(values.begin()) || position > compute_limit(values.rbegin())))
      throw StreamError({exec::get_axis_letter(axis)},
                        fmt::format("expected a position within the grid, whose points span {:g} "
                                    "to {:g}, got {:g}",
                                    values.front(), values.back(), position));
    const auto compute_distance = [&](double value) { return std::abs(value - position); };
    planes.insert(
        static_cast<int>(std::ranges::min_element(values, {}, compute_distance) - values.begin()));
  }
  return {planes.begin(), planes.end()};
}

/// The values of an auxiliary coordinate at the indices `lines` along `axis`.
io::Coordinate StreamBuilder::extract_lines(const io::Coordinate& auxiliary, exec::Axis axis,
                                            const std::vector<int>& lines,
                                            const std::string& suffix) const {
  const bool is_along_y = axis == exec::Axis::y;
  const std::size_t row_length = get_coordinate(auxiliary.variable.dimensions.back()).values.size();
  io::Coordinate extracted{auxiliary.axis, auxiliary.variable};
  extracted.variable.name += suffix;
  extracted.variable.dimensions.rbegin()[static_cast<int>(axis)] += suffix;
  if (auxiliary.read_values)
    extracted.read_values = [read_values = auxiliary.read_values, axis,
                             lines](const exec::Box& box) {
      exec::Box bounds = box;

      bounds.cells[axis] = 1;
      std::vector<double> values(box.size());
      for (int line = 0; line < box.cells[axis]; ++line) {
        bounds.start[axis] = lines[box.start[axis] + line];
        for (std::int64_t index = 0; const double value : read_values(bounds)) {
          exec::Index3 position = bounds.get_cell(index++) - bounds.start;
          position[axis] = line;
          values[exec::get_linear_index(box.cells, position)] = value;
        }
      }
      return values;
    };
  for (std::size_t index = 0; index < auxiliary.values.size(); ++index)
    if (const auto line = static_cast<int>(is_along_y ? index / row_length : index % row_length);
        std::ranges::binary_search(lines, line))
      extracted.values.push_back(auxiliary.values[index]);
  return extracted;
}

} // namespace barocline::diagnostics
