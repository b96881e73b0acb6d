#include <barocline/models/ocean/inputs/coordinates.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/core/text.hpp>
#include <barocline/exec/run_in_parallel.hpp>

#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace barocline::ocean {
namespace {

/// A point may lie anywhere in its cell: up to half a cell from the centre, plus rounding.
constexpr double max_cell_offset = 0.55;
constexpr double radians_per_degree = std::numbers::pi / 180;

/// Checks the depth of each wet level.
void check_levels(const io::RecordData& data, const Mesh& mesh, const Placement& placement) {
  const io::CfCoordinate& vertical = data.metadata->get_coordinate(Axis::z);
  const bool is_unitless_depth = io::is_unspecified_unit(vertical.units) && !vertical.is_index() &&
                                 io::to_lower_case(vertical.name).contains("depth");
  if (placement.is_2d || !mesh.has_reference_levels || !(vertical.is_length || is_unitless_depth))
    return;
  std::vector<double> depths = data.metadata->compute_depths();
  if (data.is_reversed.z) std::ranges::reverse(depths);
  const double floor_depth = std::reduce(mesh.level_thickness.begin(), mesh.level_thickness.end());
  const double origin = depths.front() < 0 ? floor_depth : 0;
  for (int k = 0; k < mesh.get_summary().wet_level_count; ++k) {
    // On stretched levels a face is a little more than half a thickness from the centre.
    const double offset = (origin + depths[k] - mesh.level_depth[k]) / mesh.level_thickness[k];
    if (offset < -0.75 || offset > (placement.is_top_face ? 0.25 : 0.75))
      throw InputError(fmt::format(
          "{}: expected {} of level {} at the {} of the mesh's level, whose centre is {:g} m deep "
          "and which is {:g} m thick, got a depth of {:g} m",
          data.get_label(), vertical.name, k,
          placement.is_top_face ? "top or centre" : "centre or a face", mesh.level_depth[k],
          mesh.level_thickness[k], origin + depths[k]));
  }
}

using Sample = MeshSummary::Sample;

/// A horizontal coordinate of a file in the mesh's unit, at a list of the file's indices.
struct HorizontalCoordinate {
  std::string name;
  std::vector<double> values; ///< empty if the file has none that can be compared
};

/// Collects the values of a 2-D coordinate at some indices, from one block at a time.
struct CoordinateSampler {
  const std::vector<Index3>& indices;
  std::vector<double> samples = std::vector<double>(indices.size());
  std::optional<double> first_value{};
  bool is_constant = true; ///< some tools write a placeholder if they do not know the coordinates

  void operator()(const io::ValueBlock& block) {
    std::vector<double> row(block.box.cells.x);
    for (int y = 0; y < block.box.cells.y && is_constant; ++y) {
      block.decode_row(block.box.start.y + y, 0, row.data());
      const double reference = first_value.value_or(row.front());
      first_value = reference;
      is_constant = std::ranges::count(row, reference) == std::ssize(row);
    }
    for (std::size_t n = 0; n < indices.size(); ++n)
      if (contains_column(block.box, indices[n].x, indices[n].y))
        block.decode_cells({&indices[n], 1}, &samples[n]);
  }
};

/// Returns the values at `indices` and the units of the 2-D variable `name` in the file of `piece`.
/// It has no values if it is constant, or has another shape.
std::pair<std::vector<double>, std::string>
sample_2d_coordinate(const io::RecordData::Piece& piece, const std::string& name,
                     const std::vector<Index3>& indices) {
  const Box box{{}, {piece.cells.x, piece.cells.y, 1}};
  CoordinateSampler sampler{indices};
  std::optional<io::ChunkReader> reader;
  std::string units;
  {
    const auto lock = io::NetcdfFile::lock_library();
    const io::NetcdfFile file(piece.path, io::NetcdfFile::Mode::read);
    io::CfVariable variable(file, name, {.axes = {Axis::x, Axis::y}});
    variable.set_fill_threshold(1e19);
    if (variable.get_cells() != box.cells) return {};
    units = variable.get_units();
    reader = variable.make_chunk_reader(0, box);
    std::vector<double> values;
    for (const Box& band : exec::split_into_row_bands(reader ? Box{} : box)) {
      variable.read(0, band, values);
      io::visit_values(band, values, 1, std::ref(sampler));
    }
  }
  if (reader) reader->visit_blocks(1, std::ref(sampler));
  return {sampler.is_constant ? std::vector<double>() : sampler.samples, units};
}

/// The factor from a coordinate's units to the mesh's: metres on a plane, and otherwise degrees.
std::optional<double> find_coordinate_scale(const std::string& name, const std::string& units,
                                            const Mesh& mesh) {
  const std::string lower_name = io::to_lower_case(name);
  const bool is_geographic = lower_name.contains("lon") || lower_name.contains("lat");
  if (io::is_unspecified_unit(units))
    return is_geographic != mesh.is_plane ? std::optional(1.0) : std::nullopt;
  if (mesh.is_plane)
    return io::find_conversion(units, "m").transform([](auto length) { return length.scale; });
  // The coordinates of a rotated pole are not geographic.
  if (lower_name == "rlon" || lower_name == "rlat") return {};
  if (io::to_lower_case(units).starts_with("deg")) return 1;
  return units.starts_with("rad") ? std::optional(1 / radians_per_degree) : std::nullopt;
}

HorizontalCoordinate read_horizontal_coordinate(const io::RecordData& data, Axis axis,
                                                const Mesh& mesh,
                                                const std::vector<Index3>& indices) {
  const io::VariableMetadata& metadata = *data.metadata;
  HorizontalCoordinate result{axis == Axis::x ? metadata.longitude_name : metadata.latitude_name};
  std::optional<double> scale;
  if (result.name.empty()) {
    const io::CfCoordinate& coordinate = metadata.get_coordinate(axis);
    result.name = coordinate.name;
    if (coordinate.values.empty() || coordinate.is_index()) return result;
    for (const Index3 index : indices) result.values.push_back(coordinate.values[index[axis]]);
    scale = find_coordinate_scale(result.name, coordinate.is_length ? "m" : coordinate.units, mesh);
  } else {
    std::string units;
    std::tie(result.values, units) =
        sample_2d_coordinate(data.pieces.front(), result.name, indices);
    scale = find_coordinate_scale(result.name, units, mesh);
  }
  if (!scale) result.values.clear();
  for (double& value : result.values) value *= scale.value_or(1);
  return result;
}

/// Compares the horizontal coordinates of one file with a sample of the mesh's wet columns.
class PositionCheck {
public:
  /// `samples` lie in the first piece of `data`. The references must outlive this object.
  PositionCheck(const io::RecordData& data, const Mesh& mesh, const Placement& placement,
                bool is_regular_mesh, std::span<const Sample> samples)
      : data_(data), mesh_(mesh), placement_(placement), is_regular_mesh_(is_regular_mesh),
        samples_(samples) {
    // A plane mesh from files has no origin of its own.
    if (mesh.is_plane && !is_regular_mesh) return;
    const io::RecordData::Piece& piece = data.pieces.front();
    std::vector<Index3> indices; // in the order of `get_value_index`
    for (const Sample& sample : samples) {
      const Index3 index = sample.position + Index3{placement.skipped_columns, 0, 0} - piece.origin;
      for (const int y : {index.y, piece.cells.y - 1 - index.y})
        for (const int x : {index.x, piece.cells.x - 1 - index.x}) indices.push_back({x, y, 0});
    }
    x_ = read_horizontal_coordinate(data, Axis::x, mesh, indices);
    y_ = read_horizontal_coordinate(data, Axis::y, mesh, indices);
  }

  /// The axes to reverse for the coordinates to match. Throws InputError if no reversal matches.
  exec::Triple<bool> find_reversal() const {
    const bool is_single_file = data_.pieces.size() == 1;
    exec::Triple<bool> preferred = data_.is_reversed;
    for (const Axis axis : {Axis::x, Axis::y}) {
      // Longitudes may also decrease by crossing 180 or 360 degrees; the comparison resolves that
      // case.
      const bool is_comparable = !(axis == Axis::x ? x_ : y_).values.empty();
      preferred[axis] = is_single_file && is_regular_mesh_ && (!is_comparable || axis != Axis::x) &&
                        data_.metadata->get_coordinate(axis).is_decreasing();
    }
    const auto mismatch = find_mismatch(preferred);
    if (!mismatch) return preferred;
    for (const auto& [flips_x, flips_y] : {std::pair{false, true}, {true, false}, {true, true}})
      if (const exec::Triple<bool> other{preferred.x != flips_x, preferred.y != flips_y,
                                         preferred.z};
          is_single_file && !find_mismatch(other))
        return other;

    const auto& [index, column] = samples_[*mismatch];
    const MeshPoint& point = column.get_point(placement_.point);
    const auto describe_coordinate = [&](const HorizontalCoordinate& coordinate) {
      return coordinate.values.empty()
                 ? ""
                 : fmt::format(" {} = {:g}", coordinate.name,
                               coordinate.values[get_value_index(*mismatch, preferred)]);
    };
    throw InputError(fmt::format(
        "{}: expected coordinates that match the mesh, which has ({:g}, {:g}) at i = {}, j = {}, "
        "got{}{}",
        data_.get_label(), point.lon, point.lat, index.x, index.y, describe_coordinate(x_),
        describe_coordinate(y_)));
  }

private:
  /// Each sample has a value for each of the four reversals.
  static std::size_t get_value_index(std::size_t sample, exec::Triple<bool> is_reversed) {
    return 4 * sample + (is_reversed.y ? 2 : 0) + (is_reversed.x ? 1 : 0);
  }

  /// The larger of the eastward and northward distances from a point of the mesh, in cells.
  double compute_offset(const MeshColumn& column, Point point, std::size_t value_index) const {
    const MeshPoint& expected = column.get_point(point);
    const MeshPoint& centre = column.get_centre();
    double offset = 0;
    for (const Axis axis : {Axis::x, Axis::y}) {
      const HorizontalCoordinate& coordinate = axis == Axis::x ? x_ : y_;
      if (coordinate.values.empty()) continue;
      const double value = coordinate.values[value_index];
      double difference = value - (axis == Axis::x ? expected.lon : expected.lat);
      if (!mesh_.is_plane) difference = std::remainder(difference, 360);
      // Coordinates are often stored in single precision.
      double distance = std::abs(difference) - 2e-7 * std::abs(value);
      if (!mesh_.is_plane)
        distance *= earth_radius * radians_per_degree *
                    (axis == Axis::x ? std::abs(std::cos(centre.lat * radians_per_degree)) : 1);
      // The axes of a curvilinear mesh may point in any direction.
      const double cell_size = is_regular_mesh_ ? (axis == Axis::x ? centre.e1 : centre.e2)
                                                : std::max(centre.e1, centre.e2);
      offset = std::max(offset, distance / cell_size);
    }
    return offset;
  }

  /// A sample whose coordinates do not match; empty if nearly all samples match.
  std::optional<std::size_t> find_mismatch(exec::Triple<bool> is_reversed) const {
    std::vector<std::size_t> mismatched_samples;
    double offset_sum = 0;
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      const MeshColumn& column = samples_[sample].column;
      const std::size_t index = get_value_index(sample, is_reversed);
      const double offset = compute_offset(column, placement_.point, index);
      offset_sum += std::min(offset, 1.0);
      if (offset > 0.1 && compute_offset(column, Point::t, index) > max_cell_offset)
        mismatched_samples.push_back(sample);
    }
    // Global meshes have a few columns with irregular coordinates, at poles and in inland seas.
    if (50 * mismatched_samples.size() > samples_.size()) return mismatched_samples.front();
    // Velocities on the west or south faces are in their cells, but one cell from their points.
    if (offset_sum > 0.9 * static_cast<double>(samples_.size())) return 0;
    return {};
  }

  const io::RecordData& data_;
  const Mesh& mesh_;
  Placement placement_;
  bool is_regular_mesh_;
  std::span<const Sample> samples_;
  HorizontalCoordinate x_, y_;
};

} // namespace

void match_coordinates(std::vector<io::Record>& records, const Mesh& mesh,
                       const Placement& placement) {
  const bool is_regular_mesh =
      mesh.format == MeshFormat::generated || mesh.format == MeshFormat::rectilinear;
  // Reading the 2-D coordinates of every file of a long series would take minutes.
  constexpr std::int64_t max_2d_value_count = 1 << 25;
  std::int64_t value_count = 0;
  const io::RecordData* previous = nullptr;
  // The file of a subdomain is compared with a sample of its own columns.
  std::map<std::array<int, 4>, MeshSummary> piece_summaries;
  const auto get_summary = [&](const Box& piece) -> const MeshSummary& {
    const Box box =
        exec::intersect_boxes({piece.start - Index3{placement.skipped_columns, 0, 0}, piece.cells},
                              mesh.get_horizontal_box());
    if (box.size() == mesh.get_horizontal_box().size()) return mesh.get_summary();
    return piece_summaries
        .try_emplace({box.start.x, box.start.y, box.cells.x, box.cells.y}, mesh, box)
        .first->second;
  };
  // The records whose coordinates are compared, with their samples; the others follow them.
  std::vector<std::pair<io::Record*, std::span<const Sample>>> checked;
  for (io::Record& record : records) {
    const io::RecordData& data = record.data;
    const bool has_new_metadata = previous == nullptr || previous->metadata != data.metadata;
    const bool has_new_2d_coordinates = !data.metadata->longitude_name.empty() && data.record == 0;
    previous = &data;
    if (!has_new_metadata && (!has_new_2d_coordinates || value_count >= max_2d_value_count))
      continue;
    checked.emplace_back(&record, get_summary(data.pieces.front().global_box).samples);
    value_count += static_cast<std::int64_t>(mesh.get_horizontal_box().size());
  }
  std::vector<exec::Triple<bool>> reversals(checked.size());
  exec::run_in_parallel(mesh.get_thread_count(), static_cast<int>(checked.size()), [&](int n) {
    const auto [record, samples] = checked[n];
    reversals[n] =
        PositionCheck(record->data, mesh, placement, is_regular_mesh, samples).find_reversal();
  });
  for (std::size_t n = 0; n < checked.size(); ++n) {
    io::Record* const end =
        n + 1 < checked.size() ? checked[n + 1].first : records.data() + records.size();
    for (io::Record& record : std::span(checked[n].first, end))
      record.data.is_reversed = reversals[n];
    check_levels(checked[n].first->data, mesh, placement);
  }
}

} // namespace barocline::ocean
