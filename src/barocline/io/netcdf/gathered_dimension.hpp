#pragma once
// Compression by gathering, as in section 8.2 of the CF conventions: a variable is stored along a
// list of grid cells, and the list's coordinate variable has their linear indices.

#include <barocline/io/netcdf/netcdf.hpp>

namespace barocline::io {

/// `count` consecutive positions in a list, from `start`.
struct ListRange {
  std::size_t start, count;
};

struct GatheredDimension {
  std::string name;
  std::vector<std::string> grid_dimensions; ///< those that it replaces, slowest first
  std::size_t length;
};

/// Defines the dimension and its coordinate variable, and returns the dimension's ID. The file
/// must have the grid's dimensions.
int define_gathered_dimension(NetcdfFile& file, const GatheredDimension& dimension);

/// Reads whole fields of a file on their grid, whether or not they are gathered. Each function
/// throws InputError.
class ExpandingReader {
public:
  /// `file` must outlive the reader.
  explicit ExpandingReader(const NetcdfFile& file) : file_(file) {}

  /// The dimensions of the variable on its grid, without the record dimension.
  std::vector<NetcdfFile::Dimension> get_grid_dimensions(int variable) const;
  /// The values as the file has them. `record` is ignored for a variable without records.
  std::vector<double> read_stored_values(int variable, std::size_t record) const;
  /// Converts such values to the grid, with NaN in the cells that the file omits.
  std::vector<double> expand_values(int variable, std::vector<double> stored_values);

private:
  /// The coordinate variable of the variable's last dimension, if that is gathered.
  std::optional<int> find_list_variable(int variable) const;

  const NetcdfFile& file_;
  int cached_list_ = -1;
  std::vector<std::int64_t> cached_indices_;
};

} // namespace barocline::io
