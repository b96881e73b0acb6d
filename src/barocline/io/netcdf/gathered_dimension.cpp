#include <barocline/io/netcdf/gathered_dimension.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace barocline::io {

int define_gathered_dimension(NetcdfFile& file, const GatheredDimension& dimension) {
  std::size_t cell_count = 1;
  for (const std::string& name : dimension.grid_dimensions)
    cell_count *= file.get_dimension_length(name);
  const int id = file.add_dimension(dimension.name, dimension.length);
  // CF-1.8 has no 64-bit integers.
  const int list = file.add_variable(
      dimension.name, cell_count <= INT32_MAX ? Precision::int32 : Precision::int64, {id});
  const std::string grid = fmt::format("{}", fmt::join(dimension.grid_dimensions, " "));
  file.set_attribute(
      list, "long_name",
      fmt::format("linear index in ({})", fmt::join(dimension.grid_dimensions, ", ")));
  file.set_attribute(list, "compress", grid);
  return id;
}

std::optional<int> ExpandingReader::find_list_variable(int variable) const {
  const std::vector<NetcdfFile::Dimension> dimensions = file_.get_dimensions(variable);
  const auto list = dimensions.empty() ? std::nullopt : file_.find_variable(dimensions.back().name);
  return list && file_.has_attribute(*list, "compress") ? list : std::nullopt;
}

std::vector<NetcdfFile::Dimension> ExpandingReader::get_grid_dimensions(int variable) const {
  std::vector<NetcdfFile::Dimension> dimensions = file_.get_dimensions(variable);
  std::erase_if(dimensions, [](const auto& dimension) { return dimension.is_unlimited; });
  if (const auto list = find_list_variable(variable)) {
    dimensions.pop_back();
    for (const std::string& name : split(file_.get_text_attribute(*list, "compress"), " "))
      dimensions.push_back({name, file_.get_dimension_length(name)});
  }
  return dimensions;
}

std::vector<double> ExpandingReader::read_stored_values(int variable, std::size_t record) const {
  NetcdfFile::Block block = file_.get_full_block(variable);
  if (!block.start.empty() && file_.get_dimensions(variable).front().is_unlimited) {
    block.start.front() = record;
    block.count.front() = 1;
  }
  std::vector<double> values(
      std::reduce(block.count.begin(), block.count.end(), std::size_t{1}, std::multiplies()));
  file_.read(variable, block, values.data());
  return values;
}

std::vector<double> ExpandingReader::expand_values(int variable,
                                                   std::vector<double> stored_values) {
  const auto list = find_list_variable(variable);
  if (!list) return stored_values;
  if (*list != cached_list_) {
    const NetcdfFile::Block block = file_.get_full_block(*list);
    cached_indices_.resize(block.count.at(0));
    file_.read(*list, block, cached_indices_.data());
    cached_list_ = *list;
  }
  std::int64_t cell_count = 1;
  for (const NetcdfFile::Dimension& dimension : get_grid_dimensions(variable))
    cell_count *= static_cast<std::int64_t>(dimension.length);
  std::vector<double> values(cell_count, NAN);
  for (std::size_t n = 0; n < cached_indices_.size(); ++n) {
    const std::int64_t index = cached_indices_[n];
    if (index < 0 || index >= cell_count || (n > 0 && index <= cached_indices_[n - 1]))
      throw InputError(fmt::format("{}[{}] in {}: expected ascending indices below {}, got {}",
                                   file_.get_variable_name(*list), n, file_.path().string(),
                                   cell_count, index));
    values[index] = stored_values[n];
  }
  return values;
}

} // namespace barocline::io
