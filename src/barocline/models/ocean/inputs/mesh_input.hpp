#pragma once

#include <barocline/io/input/input_table.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

class Regridder;

/// The treatment of a wet cell whose value is missing in a file.
enum class MissingValuePolicy : std::uint8_t { reject, zero, keep };

/// How the times of a series map to the run's time.
struct SeriesOptions {
  io::TimeReference time_reference;
  bool repeats = false;
  /// Makes the input steady. A series on another grid, or in the layout of the mesh's own model, is
  /// interpolated to time 0.
  bool is_initial = false;
};

/// Samples a key's value on the mesh: an expression, a table, or records on the mesh or on another
/// grid. Its functions throw InputErrors that name the key. The mesh must outlive it.
class MeshInput {
public:
  /// Without `series_options`, a variable with the mesh's shape is steady, and equals its last
  /// record.
  MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh, Placement placement,
            const std::optional<SeriesOptions>& series_options = {});
  /// From `records` that were found for `key`. With `has_name_list`, gaps between them are allowed.
  MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh, Placement placement,
            std::vector<io::Record> records, const std::optional<SeriesOptions>& series_options,
            bool has_name_list);
  /// From an expression that substitutes for the key's value.
  MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh, Placement placement,
            std::string expression_text);

  /// Indexes the variables `names` in the files that match `patterns`. If they `are_required`, each
  /// file of a name list must contain them.
  static io::Dataset open_dataset(const io::Case& settings, const std::string& key,
                                  const std::vector<std::string>& patterns,
                                  const std::vector<std::string>& names, bool are_required);
  /// The records of the NetCDF variable that `key` names; empty for any other value.
  static std::vector<io::Record> find_key_records(const io::Case& settings, const std::string& key);

  bool is_zero() const { return expression_text_ == "0"; }
  /// Whether a component of the flow is a volume transport in m3/s, and not a velocity.
  bool is_transport() const { return is_transport_; }
  /// Makes sampling interpolate to `RecordPosition::time`, for a field that is used at the record
  /// times of another.
  void enable_interpolation() { is_interpolated_ = true; }
  const std::string& get_key() const { return origin_.key; }
  bool has_same_values(const MeshInput& other) const {
    return this == &other ||
           (!expression_text_.empty() && expression_text_ == other.expression_text_);
  }
  /// Empty for an expression or a table.
  const std::vector<io::Record>& get_records() const { return records_; }
  const io::Timeline& get_timeline() const { return timeline_; }

  struct RecordPosition {
    std::int64_t record; ///< a record number of the timeline
    double time;         ///< s
  };
  /// Sets the values of the cells in `subset`, and leaves the other elements of `values` unchanged.
  /// If `mask` is not empty, cells where it is not positive become 0.
  void sample_into(std::vector<double>& values, const CellSubset& subset,
                   MissingValuePolicy missing_value_policy, RecordPosition position, int threads,
                   std::span<const double> mask = {}) const;
  std::vector<double> sample_values(const CellSubset& subset,
                                    MissingValuePolicy missing_value_policy,
                                    RecordPosition position = {}, int threads = 1,
                                    std::span<const double> mask = {}) const {
    std::vector<double> values;
    sample_into(values, subset, missing_value_policy, position, threads, mask);
    return values;
  }

  /// Whether it has records, and all their values are missing.
  bool is_entirely_missing() const;

  /// Throws unless `is_valid` holds for each cell. `problem` is a predicate such as "is negative".
  void check_values(const CellSubset& subset, const std::vector<double>& values,
                    bool (*is_valid)(double), std::string_view problem,
                    RecordPosition position = {}, int threads = 1) const;

private:
  /// For data that are interpolated in space, such as a profile or a time series.
  void load_table(const io::Case& settings, const std::optional<SeriesOptions>& series_options);
  void load_records(const io::Case& settings, std::vector<io::Record> records,
                    const std::optional<SeriesOptions>& series_options, bool has_name_list);

  void read_record(std::vector<double>& values, const CellSubset& subset, std::int64_t number,
                   int threads) const;
  void read_values(std::vector<double>& values, const CellSubset& subset, RecordPosition position,
                   int threads) const;
  void evaluate_values(std::vector<double>& values, const CellSubset& subset, double time,
                       int threads) const;

  io::KeyOrigin origin_;
  const Mesh* mesh_;
  Placement placement_;
  // Exactly one of these three is not empty.
  std::string expression_text_;
  std::shared_ptr<const io::InputTable> table_;
  std::vector<io::Record> records_;
  std::shared_ptr<const Regridder> regridder_; ///< null unless the records are on another grid
  io::Timeline timeline_;
  bool is_transport_ = false, is_interpolated_ = false;
  bool is_broadcast_ = false; ///< whether 2-D records apply to all levels
};

} // namespace barocline::ocean
