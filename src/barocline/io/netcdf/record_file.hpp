#pragma once

#include <barocline/grid/box_grid.hpp>
#include <barocline/io/netcdf/shared_file.hpp>

#include <map>

namespace barocline::io {

struct Variable {
  std::string name, unit, long_name;
  std::string standard_name{};           ///< from the CF table, if it has one
  std::vector<std::string> dimensions{}; ///< excluding time, slowest first
  bool allows_missing_values = false;    ///< NaN marks them, and is the fill value
  std::string cell_methods{};
};

/// The coordinate of an axis; or an auxiliary coordinate, such as the longitude of each column, if
/// its variable has dimensions.
struct Coordinate {
  exec::Axis axis;
  Variable variable;
  std::vector<double> values;
  /// Replaces `values` for an auxiliary coordinate on (y, x) or (z, y, x) that is too large for
  /// every rank to hold. It returns the values in a box, with x as the fastest index.
  std::function<std::vector<double>(const exec::Box&)> read_values{};
};

/// The coordinate along an axis of a box, without values.
Coordinate make_box_coordinate(exec::Axis axis);
/// The coordinates of every `stride`-th cell centre, in metres, slowest axis first.
std::vector<Coordinate> cell_centres(const numerics::BoxGrid& grid, int stride);

/// The date of time zero, which CF requires. An empty `date` means that time is dimensionless.
struct Epoch {
  std::string date = "2000-01-01 00:00:00", calendar = "proleptic_gregorian";

  /// Formats a time for messages, with its unit.
  std::string format_time(double time) const;
};

/// Whether `variable` has all the dimensions of `coordinate`.
bool is_coordinate_for(const Coordinate& coordinate, const Variable& variable);

/// A CF NetCDF file in which every variable has a record for each time.
class RecordFile {
public:
  struct Contents {
    std::vector<Coordinate> coordinates;
    std::vector<Variable> variables;
    Precision precision = Precision::float64;
    std::map<std::string, std::string> attributes;
    Epoch epoch{};
    /// The variables on exactly its grid dimensions are stored along this dimension instead.
    std::optional<GatheredDimension> gathered{};

    /// Those in the file, excluding time.
    std::vector<std::string> list_stored_dimensions(const Variable& variable) const {
      if (gathered && gathered->grid_dimensions == variable.dimensions) return {gathered->name};
      return variable.dimensions;
    }
  };

  /// Writes a file without records. Only one rank calls it.
  static void create(const std::filesystem::path& path, const Contents& contents);

  /// Opens a file to append after its first `record_count` records. This and the following
  /// functions are collective.
  RecordFile(std::filesystem::path path, std::size_t record_count, parallel::Communicator& ranks);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  /// Discards an incomplete record.
  ~RecordFile();

  void begin_record();
  /// Writes `box` of the variable `name`, whose dimensions lie along `axes`, slowest first. A
  /// scalar has no axes. A rank with nothing to write passes an empty box.
  void write(const std::string& name, const std::vector<exec::Axis>& axes, const exec::Box& box,
             AnyValues values);
  /// Writes `ranges` of a gathered variable, or outside a record, of the list's own variable.
  void write_ranges(const std::string& name, std::span<const ListRange> ranges, AnyValues values);
  void end_record(double time);
  void flush_to_disk() { file_->flush_to_disk(); }

private:
  std::filesystem::path path_;
  bool is_root_;
  std::unique_ptr<SharedFile> file_;
  std::size_t record_count_;
  bool is_record_open_ = false;
};

} // namespace barocline::io
