#pragma once
// Rayleigh's files of spherical-harmonic coefficients: checkpoints and generic input files. All
// errors are InputErrors that name the file.

#include <barocline/models/shell/rayleigh/radial_grid.hpp>

#include <filesystem>
#include <memory>

namespace barocline::shell::rayleigh {

/// The contents of a checkpoint's file `grid_etc`.
struct CheckpointHeader {
  RadialGrid grid;
  int max_degree;
  double time;
  std::optional<int> iteration;
  bool is_byte_swapped;
};

/// Reads `<iteration>/grid_etc`, or `<iteration>_grid_etc` of a release before 1.0.
CheckpointHeader read_checkpoint_header(const std::filesystem::path& path);

/// Reads the fields of a checkpoint on demand, and buffers only two blocks of adjacent degrees.
class CheckpointFields {
public:
  explicit CheckpointFields(const std::filesystem::path& header_path);

  const CheckpointHeader& get_header() const { return header_; }
  /// `suffix` names the file, such as "W". `scale` multiplies all degrees above 0.
  HarmonicField open_field(const std::string& suffix, double scale) const;

private:
  class BlockCache;

  std::string path_prefix_;
  CheckpointHeader header_;
  std::shared_ptr<BlockCache> cache_;
};

/// Opens a sparse or dense generic input file, whose radial index refers to `grid`.
HarmonicField open_generic_input(const std::filesystem::path& path, const RadialGrid& grid);

} // namespace barocline::shell::rayleigh
