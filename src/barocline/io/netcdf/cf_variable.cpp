#include <barocline/io/netcdf/cf_variable.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <climits>
#include <fmt/format.h>
#include <ranges>

namespace barocline::io {

using exec::Axis, exec::Box, exec::Index3;

namespace {

/// From `positive`, the name, or a unit of pressure. Empty if none gives the direction.
std::optional<bool> find_is_depth(const NetcdfFile& file, int coordinate) {
  const std::string positive = to_lower_case(file.find_text(coordinate, "positive"));
  if (!positive.empty()) return positive == "down";
  const std::string names = to_lower_case(file.get_variable_name(coordinate) +
                                          file.find_text(coordinate, "standard_name"));
  const std::string units = file.find_text(coordinate, "units");
  if (names.contains("depth") || (!units.empty() && find_conversion(units, "Pa"))) return true;
  if (names.contains("height") || names.contains("altitude")) return false;
  return {};
}

/// Copies a box that was read with the given strides into x-fastest order.
void reorder_values(const std::vector<double>& stored, exec::Triple<std::int64_t> strides,
                    std::int64_t origin, Index3 cells, std::vector<double>& values,
                    int thread_count) {
#pragma omp parallel for collapse(2) num_threads(thread_count)
  for (int k = 0; k < cells.z; ++k)
    for (int j = 0; j < cells.y; ++j)
      for (int i = 0; i < cells.x; ++i)
        values[exec::get_linear_index(cells, {i, j, k})] =
            stored[origin + i * strides.x + j * strides.y + k * strides.z];
}

} // namespace

bool CfCoordinate::is_index() const {
  const auto is_not_unit_step = [](double a, double b) { return std::abs(b - a) != 1; };
  return is_unspecified_unit(units) && !values.empty() &&
         values.front() == std::round(values.front()) &&
         std::ranges::adjacent_find(values, is_not_unit_step) == values.end();
}

CfVariable::CfVariable(const NetcdfFile& file, const std::string& name, const CfOptions& options)
    : file_(&file), id_(file.get_variable_id(name)), options_(options),
      dimensions_(file.get_dimensions(id_)), roles_(assign_dimension_roles(file, id_, options)),
      decoder_{file.read_encoding(id_, options.applies_metadata), {}} {
  for (const NetcdfFile::Dimension& dimension : dimensions_)
    if (dimension.length == 0 || dimension.length > INT_MAX)
      throw InputError(fmt::format("{}: expected 1 to {} entries along {}, got {}", get_label(),
                                   INT_MAX, dimension.name, dimension.length));
}

std::optional<NetcdfFile::Dimension> CfVariable::find_dimension(DimensionRole role) const {
  const auto found = std::ranges::find(roles_, role);
  if (found == roles_.end()) return {};
  return dimensions_[found - roles_.begin()];
}

std::size_t CfVariable::get_length(DimensionRole role) const {
  const auto dimension = find_dimension(role);
  return dimension ? dimension->length : 1;
}

Index3 CfVariable::get_cells() const {
  Index3 counts;
  for (const Axis axis : exec::all_axes) counts[axis] = static_cast<int>(get_length(to_role(axis)));
  return counts;
}

std::string CfVariable::get_units() const {
  return options_.applies_metadata ? file_->find_text(id_, "units") : "";
}

std::string CfVariable::get_label() const {
  return fmt::format("{} in {}", file_->get_variable_name(id_), file_->path().string());
}

void CfVariable::orient_upward() {
  for (const Axis axis : exec::all_axes)
    if (const CfCoordinate coordinate = read_coordinate(axis);
        !coordinate.values.empty() &&
        coordinate.is_decreasing() != coordinate.is_depth.value_or(false))
      reverse_axis(axis);
}

void CfVariable::convert_to(const ExpectedUnit& unit) try {
  decoder_.conversion = unit.get_conversion(get_units());
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", get_label(), error.what()));
}

CfCoordinate CfVariable::read_coordinate(Axis axis) const {
  const auto dimension = find_dimension(to_role(axis));
  if (!dimension || !options_.applies_metadata) return {};
  auto id = find_coordinate_variable(*file_, dimension->name);
  for (const int auxiliary : list_auxiliary_coordinates(*file_, id_))
    if (const auto shape = file_->get_dimensions(auxiliary);
        shape.size() == 1 && shape.front().name == dimension->name &&
        identify_coordinate(*file_, auxiliary) == to_role(axis) &&
        (!id || is_unspecified_unit(file_->find_text(*id, "units"))))
      id = auxiliary;
  if (!id) return {};

  CfCoordinate coordinate{file_->get_variable_name(*id), file_->find_text(*id, "units"),
                          file_->decode_all(*id)};
  std::vector<double>& values = coordinate.values;
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) ||
      (values.size() > 1 && std::ranges::min(values) == std::ranges::max(values)))
    return {};
  if (is_reversed_[axis]) std::ranges::reverse(values);
  if (axis == Axis::z) coordinate.is_depth = find_is_depth(*file_, *id);
  if (is_unspecified_unit(coordinate.units)) return coordinate;
  if (const auto conversion = find_conversion(coordinate.units, "m")) {
    coordinate.is_length = true;
    for (double& value : values) value *= conversion->scale;
  }
  return coordinate;
}

NetcdfFile::Block CfVariable::get_hyperslab(std::size_t record, const Box& box) const {
  NetcdfFile::Block block{std::vector<std::size_t>(roles_.size(), 0),
                          std::vector<std::size_t>(roles_.size(), 1)};
  for (std::size_t index = 0; index < roles_.size(); ++index) {
    if (roles_[index] == DimensionRole::record) block.start[index] = record;
    if (roles_[index] > DimensionRole::z) continue;
    const auto axis = static_cast<Axis>(roles_[index]);
    block.count[index] = box.cells[axis];
    block.start[index] = is_reversed_[axis]
                             ? dimensions_[index].length - box.start[axis] - box.cells[axis]
                             : box.start[axis];
  }
  return block;
}

std::optional<ChunkReader> CfVariable::make_chunk_reader(std::size_t record, const Box& box) const {
  const NetcdfFile::Block hyperslab = get_hyperslab(record, box);
  std::optional<ChunkIndex> index = ChunkIndex::find_chunks(*file_, id_, hyperslab);
  if (!index) return {};
  std::vector<std::optional<Axis>> axes;
  axes.reserve(roles_.size());
  for (const DimensionRole role : roles_)
    axes.push_back(role <= DimensionRole::z ? std::optional(static_cast<Axis>(role))
                                            : std::nullopt);
  return ChunkReader{std::move(*index), box, hyperslab, axes, is_reversed_, decoder_};
}

void CfVariable::read(std::size_t record, const Box& box, std::vector<double>& values,
                      int thread_count) const {
  exec::Triple<std::int64_t> strides{};
  std::int64_t origin = 0;
  std::int64_t stride = 1;
  bool is_in_order = true;
  for (const DimensionRole role : roles_ | std::views::reverse) {
    if (role > DimensionRole::z) continue;
    const auto axis = static_cast<Axis>(role);
    const int count = box.cells[axis];
    strides[axis] = is_reversed_[axis] ? -stride : stride;
    if (is_reversed_[axis]) origin += (count - 1) * stride;
    is_in_order = is_in_order &&
                  (count == 1 || strides[axis] == exec::get_linear_index(
                                                      box.cells, exec::make_unit_offset(axis)));
    stride *= count;
  }
  values.resize(box.size());
  std::vector<double> stored(is_in_order ? 0 : values.size());
  file_->read(id_, get_hyperslab(record, box), is_in_order ? values.data() : stored.data());
  if (!is_in_order) reorder_values(stored, strides, origin, box.cells, values, thread_count);

#pragma omp parallel for num_threads(thread_count)
  for (double& value : values) value = decoder_(value);
}

} // namespace barocline::io
