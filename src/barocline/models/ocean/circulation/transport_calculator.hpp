#pragma once

#include <barocline/models/ocean/circulation/stability_limit.hpp>

namespace barocline::ocean {

/// The interval between two circulation records, within which all fields are linear in time.
struct RecordInterval {
  io::Timeline::Interval span;
  StabilityLimit stability{};
  double correction = 0;   ///< rms correction of the lateral transports, relative to their rms
  double w_correction = 0; ///< the same for the vertical transport, if w is an input
};

/// Computes the volume transports at both endpoints of a record interval, on the host.
class TransportCalculator {
public:
  using Values = std::vector<double>;
  using Endpoint = TransportEndpoint;

  /// Collective, as is `compute_interval`. The arguments must outlive this object.
  TransportCalculator(const ModelSetup& setup, const Geometry& geometry,
                      parallel::Communicator& communicator, int thread_count);

  /// Returns the number of per-cell host arrays of doubles in this object and the geometry.
  static int count_fields(const ModelSetup& setup);

  /// The cells with an open boundary.
  const CellSubset& get_open_cells() const { return open_cells_; }
  const LateralMixing& get_lateral_mixing() const { return *mixing_; }
  const CirculationReader& get_reader() const { return reader_; }

  /// Reads the records of `span` and computes the transports at its endpoints.
  RecordInterval compute_interval(const io::Timeline::Interval& span);
  /// Returns an endpoint of the last computed interval. Both are the same for a steady flow.
  const Endpoint& get_endpoint(bool is_second) const {
    return is_second && !is_steady_ ? endpoints_[1] : endpoints_[0];
  }
  void release_endpoints() { endpoints_ = {}; }

private:
  /// Sums of squares for each column, from which the relative corrections are computed.
  struct CorrectionNorms {
    Values change, lateral, w_change, w;
  };

  /// Reads record `number`, and converts any volume transports in it to velocities.
  void read_record(std::int64_t number, CirculationRecord& record) const;
  void compute_endpoint(Endpoint& endpoint, CorrectionNorms& norms);
  void balance_columns(Endpoint& endpoint, CorrectionNorms& norms);
  void diagnose_vertical_transport(Endpoint& endpoint, CorrectionNorms& norms) const;
  /// Returns the lateral outflow plus the volume tendency of `cell`, in m3/s. `west` and `south`
  /// are the indices of the adjacent cells.
  double compute_volume_deficit(const Endpoint& endpoint, int cell, int west, int south) const;

  const ModelSetup& setup_;
  const Forcing& forcing_;
  const Geometry& geometry_;
  const WetCellLayout& layout_;
  parallel::Communicator& communicator_;
  int thread_count_;
  BarotropicCorrection barotropic_;
  CirculationReader reader_;
  std::unique_ptr<LateralMixing> mixing_;
  CellSubset open_cells_;
  std::vector<int> open_cell_offsets_; ///< for each column, its offset in `open_cells_`
  std::array<Endpoint, 2> endpoints_;
  bool is_steady_ = true;
  double inverse_interval_ = 0; ///< in 1/s; 0 if the volume tendency is ignored
};

} // namespace barocline::ocean
