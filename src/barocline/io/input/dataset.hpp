#pragma once
// NetCDF variables that may be split over files in time, and into subdomains, as NEMO and OGSTM
// store them.

#include <barocline/io/netcdf/cf_time.hpp>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace barocline::io {

using exec::Axis, exec::Box, exec::Index3;

/// The attributes and coordinates of a variable. Files of a series that agree share one object.
struct VariableMetadata {
  std::string units;
  /// In the file's order. Those of a subdomain file cover only that subdomain.
  std::array<CfCoordinate, 3> coordinates;
  /// The names of 2-D coordinates; both are empty if there are none.
  std::string longitude_name, latitude_name;
  bool is_applied = true;   ///< false if the variable is read by index
  std::vector<Axis> axes{}; ///< as in `CfOptions`

  bool operator==(const VariableMetadata&) const = default;
  const CfCoordinate& get_coordinate(Axis axis) const {
    return coordinates.at(static_cast<std::size_t>(axis));
  }
  /// The vertical coordinate as a depth, in the file's order. Heights above the sea floor give
  /// negative values, to which the depth of the floor must be added.
  std::vector<double> compute_depths() const;
};

/// One record of a variable. A profile has one column, and a map one level.
struct RecordData {
  /// One file's part of the record.
  struct Piece {
    std::filesystem::path path;
    Box global_box;  ///< the cells that it provides, without halos
    Index3 origin{}; ///< the global index of the file's first value
    Index3 cells{};  ///< the shape of the variable in the file
  };

  std::string name;
  Index3 cells;
  std::vector<Piece> pieces;
  std::size_t record = 0;
  std::shared_ptr<const VariableMetadata> metadata{};
  /// `read_box` applies these. `Dataset` reverses z if the file has the deepest level first.
  exec::Triple<bool> is_reversed{};
  UnitConversion conversion{};
  /// If set, `read_box` calls it instead of reading `pieces`, and then applies `conversion`. It
  /// derives a field from stored ones, such as face values from centred values.
  std::function<void(const Box&, std::vector<double>& values, int threads)> compute_box{};

  /// Gives NaN for missing values and for cells outside all pieces. Throws InputError.
  void read_box(const Box& box, std::vector<double>& values, int threads = 1) const;
  /// Visits the same values in blocks that tile `box`, on up to `threads` threads at once. It never
  /// holds all of a large box in memory.
  void visit_blocks(const Box& box, int threads, const BlockVisitor& visit) const;
  std::vector<double> read_all() const;
  bool has_valid_value() const;
  /// Sets `conversion`. Throws InputError.
  void convert_to(const ExpectedUnit& unit);
  /// Such as "uo in /data/a.nc".
  std::string get_label() const;
};

/// The time of a record, from its file or from the file's name.
struct Timestamp : RecordTime {
  bool is_yearly = false; ///< the file's name has yyyy in place of the year
};

struct Record {
  RecordData data;
  Timestamp timestamp;
};

/// The values of whole records that have one piece each, one record after another. It opens a file
/// once for all its consecutive records. Throws InputError.
std::vector<double> read_records(const std::vector<Record>& records);

/// An index of the records of some variables in a set of files. Its constructors throw InputError.
class Dataset {
public:
  Dataset() = default;
  Dataset(const std::vector<std::filesystem::path>& files, const std::vector<std::string>& names,
          const CfOptions& options);
  Dataset(const std::vector<std::filesystem::path>& files, const std::vector<std::string>& names,
          bool applies_metadata = true)
      : Dataset(files, names, CfOptions{.applies_metadata = applies_metadata}) {}

  /// The records of the first of `names` that any file contains, in file order.
  std::vector<Record> find_records(const std::vector<std::string>& names) const;

private:
  std::map<std::string, std::vector<Record>> records_;
};

} // namespace barocline::io
