#pragma once

#include <barocline/models/ocean/barotropic/barotropic_correction.hpp>
#include <barocline/models/ocean/circulation/forcing.hpp>
#include <barocline/models/ocean/inputs/tracked_input.hpp>

namespace barocline::ocean {

/// One circulation record, on the host.
struct CirculationRecord {
  std::optional<std::int64_t> number;
  Lateral<std::vector<double>> velocity; ///< in m/s
  std::vector<double> w;                 ///< in m/s; empty if w is not an input
  /// Cell volumes in m3 and face areas in m2; empty if they equal those of the mesh at rest.
  std::vector<double> volume;
  Lateral<std::vector<double>> face_area;
};

/// Reads the circulation records. With `forcing.correct`, it rescales the cell volumes so that each
/// closed basin has its volume of the first record.
class CirculationReader {
public:
  using Values = std::vector<double>;

  /// Collective, as is `read`. The arguments must outlive this object.
  CirculationReader(const Forcing& forcing, const Geometry& geometry,
                    const BarotropicCorrection& barotropic, parallel::Communicator& communicator,
                    int thread_count);

  /// Reads record `number`. It reuses the memory of `record`, because page faults cost more than
  /// the read.
  void read_record(std::int64_t number, CirculationRecord& record) const;
  /// Multiplies `field` by `forcing.damping`.
  void apply_damping(Values& field) const;
  TrackedInputs list_inputs() const;

private:
  void prepare_faces();
  void track_inputs();
  void read_volume(MeshInput::RecordPosition position, Values& volume) const;
  void read_face_area(Axis axis, MeshInput::RecordPosition position,
                      CirculationRecord& record) const;
  Values sum_closed_basin_volumes(const Values& volume) const;

  const Forcing& forcing_;
  const Geometry& geometry_;
  const WetCellLayout& layout_;
  const BarotropicCorrection& barotropic_;
  parallel::Communicator& communicator_;
  int thread_count_;
  CellSubset top_cells_;
  Lateral<CellSubset> faces_; ///< with the minimum depth of the two adjacent cells
  Lateral<Values> face_depths_;
  Values damping_, basin_volumes_; ///< for each column
  std::map<const MeshInput*, TrackedInput> inputs_;
};

} // namespace barocline::ocean
