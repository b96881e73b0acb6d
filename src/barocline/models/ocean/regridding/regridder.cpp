#include <barocline/models/ocean/regridding/regridder.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/models/ocean/regridding/level_interpolator.hpp>
#include <barocline/models/ocean/regridding/nearest_value.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// The distances, in mesh columns, over which gaps are filled. A rank reads the source within a
/// larger distance of its columns only if it has a gap that the smaller one leaves open.
constexpr std::array fill_distances{0, 12, 96};

[[noreturn]] void reject_uncovered_column(const io::RecordData& data, const RectilinearGrid& grid,
                                          const MeshPoint& centre) {
  throw InputError(fmt::format("{}: expected a grid that covers the mesh's wet column at ({:g}, "
                               "{:g}), got {}",
                               data.get_label(), centre.lon, centre.lat, grid.describe_extent()));
}

/// The interpolation of one record to one subset, from the top level of the source downward.
class RecordInterpolation {
public:
  /// The arguments must outlive this object.
  RecordInterpolation(const Mesh& mesh, const RectilinearGrid& grid, const Placement& placement,
                      const io::RecordData& data, const CellSubset& subset, int thread_count)
      : mesh_(mesh), grid_(grid), placement_(placement), data_(data), subset_(subset),
        thread_count_(thread_count) {
    for (const ColumnSegment& segment : subset.segments)
      if (const auto original = mesh.topology.find_original_point(Point::t, segment.i, segment.j))
        columns_.push_back({&segment, {original->i, original->j, 0}});
  }

  void compute_values(std::span<double> values) {
    if (columns_.empty()) return;
    locate_columns();
    for (const Column& column : columns_)
      if (!interpolator_->is_covered(column.position))
        reject_uncovered_column(data_, grid_, get_centre(column));
    for (int level = 0; !columns_.empty(); ++level) {
      select_level(level);
#pragma omp parallel for num_threads(thread_count_)
      for (Column& column : columns_)
        column.value_above =
            std::exchange(column.value, interpolator_->interpolate_value(column.position));
      fill_gaps(level);
      if (level == 0) fill_isolated_columns();
#pragma omp parallel for num_threads(thread_count_)
      for (Column& column : columns_) interpolate_cells(column, level, values);
      std::erase_if(columns_, [](const Column& column) {
        return column.cell_count == column.segment->level_count;
      });
    }
  }

private:
  /// A segment that has cells without a value yet.
  struct Column {
    const ColumnSegment* segment;
    Index3 position;
    int cell_count = 0;                    ///< those that have a value
    double value = NAN, value_above = NAN; ///< at the current and the previous source level
  };

  const MeshPoint& get_centre(const Column& column) const {
    return subset_.region->get_column(column.segment->i, column.segment->j).get_centre();
  }

  /// The bounding box of the columns, with `margin` columns on each side.
  Box find_box(int margin) const {
    Index3 low = columns_.front().position, high = low;
    for (const Column& column : columns_)
      for (const Axis axis : {Axis::x, Axis::y}) {
        low[axis] = std::min(low[axis], column.position[axis] - margin);
        high[axis] = std::max(high[axis], column.position[axis] + margin);
      }
    return exec::intersect_boxes({low, high - low + Index3{1, 1, 1}}, mesh_.get_horizontal_box());
  }

  void locate_columns() {
    const auto positions =
        mesh_.column_positions.load_columns(mesh_, find_box(fill_distances.back()));
    interpolator_ = std::make_unique<LevelInterpolator>(
        *positions, find_box(fill_distances.at(distance_index_)), grid_, data_,
        placement_.valid_above);
  }

  void select_level(int level) {
    interpolator_->select_level(level, level > 0 ? grid_.depths[level - 1] : 0, thread_count_);
  }

  std::vector<Column*> list_gaps() {
    std::vector<Column*> gaps;
    for (Column& column : columns_)
      if (std::isnan(column.value)) gaps.push_back(&column);
    return gaps;
  }

  void fill_gaps(int level) {
    const std::vector<Column*> gaps = list_gaps();
    std::vector<Index3> positions(gaps.size());
    std::ranges::transform(gaps, positions.begin(), &Column::position);
    auto filled = interpolator_->fill_gaps(positions, fill_distances.at(distance_index_));
    while (!filled.is_final && distance_index_ + 1 < fill_distances.size()) {
      ++distance_index_;
      locate_columns();
      select_level(level);
      filled = interpolator_->fill_gaps(positions, fill_distances.at(distance_index_));
    }
    for (std::size_t n = 0; n < gaps.size(); ++n)
      gaps[n]->value = std::isnan(filled.values[n]) ? gaps[n]->value_above : filled.values[n];
  }

  /// Fills lakes and remote inlets, which can only take a value from across land.
  void fill_isolated_columns() {
    const std::vector<Column*> gaps = list_gaps();
    const auto find_nearest_index = [](const GridAxis& axis, double position) {
      return static_cast<int>(std::lround(axis.find_index(position).value_or(0))) % axis.size();
    };
    std::vector<std::pair<int, int>> points(gaps.size());
    std::ranges::transform(gaps, points.begin(), [&](const Column* gap) {
      return std::pair(find_nearest_index(grid_.x, get_centre(*gap).lon),
                       find_nearest_index(grid_.y, get_centre(*gap).lat));
    });
    const std::vector<double> values =
        find_nearest_values(data_, grid_, placement_.valid_above, points);
    for (std::size_t n = 0; n < gaps.size(); ++n) gaps[n]->value = values[n];
  }

  double get_depth(const ColumnSegment& segment, int index) const {
    const double* depth = &subset_.depths[segment.first_cell + index];
    return placement_.is_top_face && index > 0 ? (depth[-1] + depth[0]) / 2 : depth[0];
  }

  /// Sets the cells down to the source's `level`, or all remaining ones if it is the last.
  void interpolate_cells(Column& column, int level, std::span<double> values) const {
    const ColumnSegment& segment = *column.segment;
    for (int& n = column.cell_count; n < segment.level_count; ++n) {
      double value = column.value;
      if (data_.cells.z > 1) {
        const double depth = get_depth(segment, n), lower_depth = grid_.depths[level];
        if (depth > lower_depth && level + 1 < data_.cells.z) return;
        if (depth < lower_depth && level > 0)
          value = std::lerp(value, column.value_above,
                            (lower_depth - depth) / (lower_depth - grid_.depths[level - 1]));
      }
      values[segment.first_value + n] = value;
    }
  }

  const Mesh& mesh_;
  const RectilinearGrid& grid_;
  const Placement& placement_;
  const io::RecordData& data_;
  const CellSubset& subset_;
  int thread_count_;
  std::vector<Column> columns_;
  std::size_t distance_index_ = 0; ///< into `fill_distances`
  std::unique_ptr<LevelInterpolator> interpolator_;
};

} // namespace

Regridder::Regridder(const Mesh& mesh, RectilinearGrid grid, const io::RecordData& data,
                     const Placement& placement)
    : mesh_(&mesh), grid_(std::move(grid)), placement_(placement) {
  for (const MeshSummary::Sample& sample : mesh.get_summary().samples)
    if (const MeshPoint& centre = sample.column.get_centre();
        !grid_.x.find_index(centre.lon) || !grid_.y.find_index(centre.lat))
      reject_uncovered_column(data, grid_, centre);

  const Index3 shape = grid_.get_shape();
  std::string note = fmt::format("input on a grid of {} x {} x {} points is interpolated", shape.x,
                                 shape.y, shape.z);
  if (!placement.is_2d && !grid_.depths.empty() &&
      grid_.depths.back() < mesh.level_depth[mesh.get_summary().wet_level_count - 1])
    note +=
        fmt::format("; its values at {:g} m also apply to all deeper cells", grid_.depths.back());
  mesh.add_note(note);
}

void Regridder::interpolate_record(std::span<double> values, const io::RecordData& data,
                                   const CellSubset& subset, int thread_count) const {
  RecordInterpolation(*mesh_, grid_, placement_, data, subset, thread_count).compute_values(values);
}

} // namespace barocline::ocean
