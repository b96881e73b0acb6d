#pragma once
// An output stream is one record file: its variables, and the times of its records.

#include <barocline/diagnostics/registry.hpp>

#include <optional>

namespace barocline::diagnostics {

/// The times at which output is due, in seconds of model time.
struct OutputSchedule {
  std::optional<double> interval{};
  double start = 0;             ///< the origin of the multiples of `interval`
  std::vector<double> times{};  ///< ascending; an alternative to `interval`
  std::int64_t steps = 0;       ///< output is also due at each multiple of this, unless it is 0
  std::int64_t step_offset = 0; ///< added to the step count before that test
};

struct TimeAverage {
  /// A record is the mean over this many seconds before its time, but not before the previous one.
  double window;
  std::optional<double> sample_interval{}; ///< in seconds; every step is sampled if it is empty
};

/// Reduces a field along one axis.
struct Section {
  exec::Axis axis;
  /// The ascending indices of the planes to extract. If empty, the mean along the axis is taken.
  std::vector<int> planes{};
};

/// One variable of a stream's file. `StreamBuilder` derives it from a request.
struct StreamVariable {
  io::Variable metadata; ///< as in the file
  DiagnosticSpec source;
  std::optional<Section> section{};
  double scale = 1;               ///< multiplies the values as they are written
  std::vector<exec::Axis> axes{}; ///< of `metadata.dimensions`
  exec::Index3 shape{1, 1, 1};    ///< of one record; 1 along an axis that is not in `axes`

  bool is_field() const { return source.kind == Kind::field; }
  /// Whether a value can be missing in some samples of a time mean and not in others.
  bool has_varying_mask() const {
    return source.metadata.allows_missing_values && !source.options.has_fixed_mask;
  }
};

struct OutputStream {
  std::string name; ///< the file is `<name>.nc`
  OutputSchedule schedule{};
  /// If empty, records are instantaneous, and the first and last state are written too.
  std::optional<TimeAverage> average{};
  int stride = 1; ///< fields are written at every `stride`-th cell along each axis
  io::Precision precision = io::Precision::float64;
  /// Whether a case or a converter defines the stream; false for the five default streams.
  bool is_user_defined = false;
  /// Whether it has the model's default variables, to which a later version may add.
  bool has_default_variables = false;
  std::vector<StreamVariable> variables{};
  std::vector<io::Coordinate> coordinates{};
  /// If present, the fields on the global grid are stored along this list of cells.
  std::optional<io::GatheredDimension> gathered{};

  /// The prefix of its entries and attributes in a checkpoint.
  std::string get_checkpoint_name() const { return is_user_defined ? "stream." + name : name; }
  bool has_fields() const { return std::ranges::any_of(variables, &StreamVariable::is_field); }
  /// The variables, coordinates and precision of its file.
  io::RecordFile::Contents describe_file() const {
    io::RecordFile::Contents contents{
        .coordinates = coordinates, .precision = precision, .gathered = gathered};
    for (const StreamVariable& variable : variables)
      contents.variables.push_back(variable.metadata);
    return contents;
  }
  /// Removes the coordinates that no variable uses.
  void remove_unused_coordinates() {
    std::erase_if(coordinates, [&](const io::Coordinate& coordinate) {
      return std::ranges::none_of(variables, [&](const StreamVariable& variable) {
        return io::is_coordinate_for(coordinate, variable.metadata);
      });
    });
  }
};

} // namespace barocline::diagnostics
