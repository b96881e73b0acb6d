#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/ocean/mesh/dense_field_buffer.hpp>

namespace barocline::ocean {

/// How a time mean obtains the wet-cell values of a field.
template <class Real> struct WetCellSource {
  /// Returns the current values.
  std::function<Tracers<Real>()> get_values{};
  bool is_2d = false;  ///< it has one value for each owned column
  Axis axis = Axis::z; ///< that of a lateral vector component
  /// The values are computed into a shared buffer, so they are valid until the next source's are.
  bool is_computed = false;
  /// The field is an input of the step, and is sampled at its start instead of its end.
  bool precedes_step = false;
};

/// The running time means of the fields of one stream, on wet cells and in double precision. One
/// pass updates the means of all stored fields.
template <class Real> class WetCellMeans final : public diagnostics::RunningMeans {
public:
  using SourceFactory = std::function<WetCellSource<Real>(const std::string& name)>;

  /// The first two arguments must outlive this object.
  WetCellMeans(const DeviceMesh& device_mesh, DenseFieldBuffer& dense_buffer,
               const std::vector<std::string>& names, const SourceFactory& make_source);

  void prepare_sample(double fraction) override { update_means(fraction, true); }
  void add_sample(double fraction) override { update_means(fraction, false); }
  io::NamedField get_mean(const std::string& name) override;

private:
  /// The means of the 3-D or of the 2-D fields, whose components are in the order of `sources`.
  struct Group {
    std::vector<WetCellSource<Real>> sources;
    std::int64_t item_count = 0;
    exec::Buffer<double> storage;
    Tracers<double> means;
  };

  void update_means(double fraction, bool precedes_step);

  const DeviceMesh& device_mesh_;
  DenseFieldBuffer& dense_buffer_;
  Group volumes_, surfaces_;
  std::map<std::string, std::pair<const Group*, int>> components_; ///< by field name
};

} // namespace barocline::ocean
