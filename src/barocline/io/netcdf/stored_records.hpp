#pragma once
// Read-only access to a record file that an earlier run wrote.

#include <barocline/io/netcdf/record_file.hpp>

namespace barocline::io {

class StoredRecords {
public:
  /// Throws InputError if the file is not NetCDF.
  explicit StoredRecords(const std::filesystem::path& path);

  /// A global attribute, or empty text if there is none.
  std::string get_attribute(const std::string& name) const;
  std::size_t count_records() const;
  /// Throws InputError if the file is truncated within that record.
  double read_time(std::size_t index) const;
  /// The times of the complete records, also while a run is appending one.
  std::vector<double> read_times() const;
  const NetcdfFile& get_file() const { return file_; }

  /// The variables that have the dimension `time`, other than `time` itself, in the file's order.
  std::vector<std::string> list_record_variables() const;
  /// Throws InputError unless the file has these variables on these coordinates.
  void check_layout(const RecordFile::Contents& contents) const;

private:
  void check_dimensions(const std::string& name, const std::vector<std::string>& expected) const;
  void check_coordinate(const Coordinate& coordinate) const;

  NetcdfFile file_;
};

} // namespace barocline::io
