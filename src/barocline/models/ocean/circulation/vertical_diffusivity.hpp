#pragma once

#include <barocline/models/ocean/circulation/circulation_reader.hpp>
#include <barocline/models/ocean/mesh/device_mesh.hpp>
#include <barocline/models/ocean/model_setup.hpp>

namespace barocline::ocean {

/// Computes the records of the vertical diffusivity, on the host.
class VerticalDiffusivity {
public:
  /// The arguments must outlive this object.
  VerticalDiffusivity(const ModelSetup& setup, const DeviceMesh& device_mesh,
                      const CirculationReader& reader);

  const io::Timeline& get_timeline() const;
  TrackedInputs list_inputs() const;

  /// Computes the diffusivity on the top face of each cell, in m2/s. Throws InputError.
  void compute_record(std::vector<double>& diffusivity, MeshInput::RecordPosition position) const;

private:
  void add_mixed_layer(std::vector<double>& diffusivity, const std::vector<double>& depths) const;
  void apply_deep_filter(std::vector<double>& diffusivity) const;

  const ModelSetup& setup_;
  const WetCellLayout& layout_;
  const CirculationReader& reader_;
  CellSubset surface_;
  TrackedInput diffusivity_;
  std::optional<TrackedInput> mixed_layer_depth_;
};

} // namespace barocline::ocean
