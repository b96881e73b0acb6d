#pragma once
// Resolves requests for output variables against the diagnostics and coordinates of a model.

#include <barocline/core/errors.hpp>
#include <barocline/diagnostics/output_stream.hpp>

namespace barocline::diagnostics {

/// A request for one variable. Another code's output names can be written as a table of these.
struct OutputVariable {
  Kind kind;
  /// The name of a diagnostic, in any letter case. A field's may end in `_xy`, `_xz` or `_yz` for
  /// planes, or in `_xmean`, `_ymean` or `_zmean` for the mean along an axis.
  std::string source;
  std::string output_name{}; ///< that of the source if empty
  double scale = 1;
  std::string unit{}; ///< of the scaled values; that of the source if empty
};

/// An invalid request. The message has no key; the caller derives one from `parameter`.
class StreamError : public InputError {
public:
  StreamError(std::string name, const std::string& message)
      : InputError(message), parameter(std::move(name)) {}

  /// "variables" or "statistics" for a source, "names", "stride", or "x", "y" or "z" for a plane.
  std::string parameter;
};

/// Adds variables to a stream. Each function throws StreamError.
class StreamBuilder {
public:
  /// `stream` has no variables yet, and has the model's coordinates at its stride. A section takes
  /// the planes nearest to `plane_positions`, in the units of the coordinates, or the middle plane
  /// along an axis that has none. `registry` must outlive the builder.
  StreamBuilder(OutputStream stream, const DiagnosticRegistry& registry,
                exec::Triple<std::vector<double>> plane_positions = {});

  /// Ignores a repetition of an earlier request.
  void add_variable(const OutputVariable& request);
  /// The stream, with only the coordinates that its variables use.
  OutputStream build_stream() const;

private:
  const io::Coordinate* find_coordinate(const std::string& name) const;
  const io::Coordinate& get_coordinate(const std::string& name) const;
  StreamVariable resolve_source(const OutputVariable& request);
  void apply_section(StreamVariable& variable, const std::string& suffix, exec::Axis axis);
  std::vector<int> find_nearest_planes(exec::Axis axis, const std::vector<double>& values) const;
  io::Coordinate extract_lines(const io::Coordinate& auxiliary, exec::Axis axis,
                               const std::vector<int>& lines, const std::string& suffix) const;

  OutputStream stream_;
  const DiagnosticRegistry& registry_;
  exec::Triple<std::vector<double>> plane_positions_;
  std::vector<io::Coordinate> auxiliary_coordinates_; ///< on (y, x), such as longitude
};

/// The diagnostic of that name, in any letter case. Throws StreamError if there is none.
const DiagnosticSpec& get_diagnostic(const DiagnosticRegistry& registry, Kind kind,
                                     std::string_view name);

} // namespace barocline::diagnostics
