#pragma once

#include <barocline/io/netcdf/cf_axes.hpp>
#include <barocline/io/netcdf/value_block.hpp>

namespace barocline::io {

/// The coordinate variable of an axis.
struct CfCoordinate {
  std::string name, units;
  /// In metres if `is_length`. Empty if there is no coordinate, or it is unwritten or constant.
  std::vector<double> values;
  bool is_length = false;
  /// Whether it increases downward; empty if the file does not specify the direction.
  std::optional<bool> is_depth{};

  bool operator==(const CfCoordinate&) const = default;
  /// Whether the values are consecutive indices without units, and so give no positions.
  bool is_index() const;
  bool is_decreasing() const { return values.size() > 1 && values.back() < values.front(); }
};

/// A NetCDF variable as the CF conventions define it. All input fields are read through this class.
/// It throws InputError.
class CfVariable {
public:
  /// The file must outlive it.
  CfVariable(const NetcdfFile& file, const std::string& name, const CfOptions& options);

  /// The shape of one record; 1 along an axis that the variable lacks.
  exec::Index3 get_cells() const;
  /// 1 if there is no record dimension.
  std::size_t get_record_count() const { return get_length(DimensionRole::record); }
  std::optional<NetcdfFile::Dimension> find_dimension(DimensionRole role) const;
  int get_id() const { return id_; }
  const NetcdfFile& get_file() const { return *file_; }
  const CfOptions& get_options() const { return options_; }
  std::string get_units() const;
  /// Such as "uo in /data/a.nc".
  std::string get_label() const;

  /// Makes `read` and `read_coordinate` return an axis in the opposite order.
  void reverse_axis(exec::Axis axis) { is_reversed_[axis] = !is_reversed_[axis]; }
  /// Reverses axes as needed for x and y to increase, and for z to start at the bottom.
  void orient_upward();
  /// Makes `read` return values in a unit.
  void convert_to(const ExpectedUnit& unit);
  void convert_to(const char* unit) { convert_to(ExpectedUnit{.unit = unit}); }
  void set_conversion(UnitConversion conversion) { decoder_.conversion = conversion; }
  /// Makes stored numbers of this magnitude or more missing, as undeclared fill values are.
  void set_fill_threshold(double magnitude) { decoder_.fill_threshold = magnitude; }

  CfCoordinate read_coordinate(exec::Axis axis) const;
  /// Sets `values` to a box of a record, with x fastest and NaN for missing values.
  void read(std::size_t record, const exec::Box& box, std::vector<double>& values,
            int thread_count = 1) const;
  /// Returns a reader of the same values that needs no lock, unless only the library can read them.
  std::optional<ChunkReader> make_chunk_reader(std::size_t record, const exec::Box& box) const;

private:
  std::size_t get_length(DimensionRole role) const;
  NetcdfFile::Block get_hyperslab(std::size_t record, const exec::Box& box) const;

  const NetcdfFile* file_;
  int id_;
  CfOptions options_;
  std::vector<NetcdfFile::Dimension> dimensions_;
  std::vector<DimensionRole> roles_;
  ValueDecoder decoder_;
  exec::Triple<bool> is_reversed_{};
};

} // namespace barocline::io
