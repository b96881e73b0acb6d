#include <barocline/models/ocean/circulation/vertical_diffusivity.hpp>

namespace barocline::ocean {
namespace {

void read_non_negative(const TrackedInput& tracked, std::vector<double>& values,
                       MeshInput::RecordPosition position) {
  tracked.read_into(values, position);
  tracked.get_input().check_values(
      tracked.get_subset(), values, [](double value) { return value >= 0; }, "is negative",
      position, tracked.get_thread_count());
}

/// Returns the last level whose centre is shallower than `depth`, or 0 if there is none.
int find_level_above(const Mesh& mesh, double depth) {
  int level = 0;
  while (level + 1 < mesh.nz && mesh.level_depth[level + 1] < depth) ++level;
  return level;
}

} // namespace

VerticalDiffusivity::VerticalDiffusivity(const ModelSetup& setup, const DeviceMesh& device_mesh,
                                         const CirculationReader& reader)
    : setup_(setup), layout_(device_mesh.layout), reader_(reader),
      surface_(layout_.owned.select_top_cells()),
      diffusivity_(*setup.forcing.diffusivity, layout_, layout_.owned,
                   setup.forcing.missing_value_policy, device_mesh.get_reader_thread_count(),
                   device_mesh.geometry.spacing_above) {
  if (setup.forcing.mixed_layer_depth)
    mixed_layer_depth_.emplace(*setup.forcing.mixed_layer_depth, layout_, surface_,
                               setup.forcing.missing_value_policy,
                               device_mesh.get_reader_thread_count());
}

const io::Timeline& VerticalDiffusivity::get_timeline() const {
  return (mixed_layer_depth_ ? *mixed_layer_depth_ : diffusivity_).get_input().get_timeline();
}

TrackedInputs VerticalDiffusivity::list_inputs() const {
  TrackedInputs inputs{&diffusivity_};
  if (mixed_layer_depth_) inputs.push_back(&*mixed_layer_depth_);
  return inputs;
}

/// As in OGSTM, a face takes the profile's value at the centre of the cell below it.
void VerticalDiffusivity::add_mixed_layer(std::vector<double>& diffusivity,
                                          const std::vector<double>& depths) const {
  const double surface_diffusivity = *setup_.config.mixing.mixed_layer_diffusivity;
  const double sigma = *setup_.config.mixing.mixed_layer_sigma;
#pragma omp parallel for schedule(dynamic, 256) num_threads(diffusivity_.get_thread_count())
  for (const ColumnSegment& column : layout_.owned.segments)
    for (int cell = column.first_cell + 1; cell < column.first_cell + column.level_count; ++cell) {
      const double scaled_depth =
          layout_.owned.depths[cell] / (sigma * depths[column.column_index]);
      diffusivity[cell] += surface_diffusivity * std::exp(-0.5 * scaled_depth * scaled_depth);
    }
}

void VerticalDiffusivity::apply_deep_filter(std::vector<double>& diffusivity) const {
  constexpr double stratification_threshold = 1e-5;
  constexpr double spurious_threshold = 1e-4;
  constexpr double background = 1e-7;
  const int upper_level = find_level_above(setup_.mesh, 50);
  const int lower_level = find_level_above(setup_.mesh, 150);
#pragma omp parallel for schedule(dynamic, 256) num_threads(diffusivity_.get_thread_count())
  for (const ColumnSegment& column : layout_.owned.segments) {
    // The top face of a column has no diffusivity.
    const int upper = std::max(1, upper_level - column.top_level);
    const int lower = lower_level - column.top_level;
    if (lower < upper || lower + 1 >= column.level_count) continue;
    const auto values = std::span(diffusivity).subspan(column.first_cell, column.level_count);
    if (std::ranges::min(values.subspan(upper, lower - upper + 1)) >= stratification_threshold)
      continue;
    for (double& value : values.subspan(lower))
      if (value > spurious_threshold) value = background;
  }
}

void VerticalDiffusivity::compute_record(std::vector<double>& diffusivity,
                                         MeshInput::RecordPosition position) const {
  read_non_negative(diffusivity_, diffusivity, position);
  if (mixed_layer_depth_) {
    std::vector<double> depths;
    read_non_negative(*mixed_layer_depth_, depths, position);
    add_mixed_layer(diffusivity, depths);
  }
  reader_.apply_damping(diffusivity);
  if (setup_.config.mixing.has_deep_filter) apply_deep_filter(diffusivity);
}

} // namespace barocline::ocean
