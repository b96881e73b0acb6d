#pragma once

#include <barocline/diagnostics/registry.hpp>
#include <barocline/fields/field_registry.hpp>
#include <barocline/grid/local_mask.hpp>
#include <barocline/physics/reference_state.hpp>
#include <barocline/physics/scalar.hpp>

#include <ranges>

namespace barocline::physics {

/// What a turbulence closure provides to the dynamical core and the surface layer.
struct SubgridMixing {
  /// In m2 s-1, with one halo cell filled. They may be the same field.
  fields::FieldId viscosity, diffusivity;
  double diffusivity_factor = 1; ///< scalars diffuse with this multiple of `diffusivity`
  /// The subgrid kinetic energy and its source, if the closure has them. The model transports it
  /// with `tke_diffusivity_factor` * viscosity, and clips it to `min_tke`, in m2 s-2.
  fields::FieldId tke, tke_source;
  double tke_diffusivity_factor = 1, min_tke = 0;
  /// By level: the wall distance, in m, within which the mixing length is reduced.
  std::vector<double> wall_influence_radius;
};

/// Roughness lengths from a land-use file, which replace those of the key surface.roughness.
struct RoughnessOverlay {
  numerics::ColumnReader read_values; ///< in m, with NaN for no value; may be null
  bool applies_to_scalars = false;    ///< and not only to momentum
  bool applies_to_walls = false;      ///< whether a wall takes the value of its solid column
};

/// The configuration that the model and its processes share, on the host and equal on all ranks.
/// The model sets it first, and each process definition may then complete it.
struct FlowSetup {
  /// Adds a scalar that the model transports, checkpoints and writes with its statistics. Returns
  /// its index in `scalars`. Call it from `ProcessType::define_process`. Throws InputError.
  std::size_t add_scalar(ScalarConfig config);
  /// The indices of all scalars, except theta in a neutral flow.
  auto list_transported_scalars() const {
    return std::views::iota(std::size_t{is_neutral ? 1U : 0U}, scalars.size());
  }

  /// Samples `source` at the points of `component` in `slab`. Missing values in a file become NaN
  /// at points that are not open, as in fields.nc; any other throws InputError.
  void sample_fluid(const io::FieldSource& source, const exec::Box& slab, int component,
                    int thread_count, std::vector<double>& values) const;
  /// Samples a function of z at the cell centres of all levels.
  std::vector<double> sample_profile(const io::FieldInput& input) const;

  /// The reference state on `level` for the stored profile `theta`. Throws InputError.
  ReferenceLevel<double> make_reference_level(const std::vector<double>& theta, int level) const;
  /// The distance in m from the centres of `level` to the ground, or to a no-slip lid if nearer.
  double compute_boundary_distance(int level) const;
  /// The inverse spacing along `axis` in m-1, or 0 if the axis has one cell.
  double get_inverse_spacing(Axis axis) const {
    return grid.cells[axis] > 1 ? 1 / grid.spacing(axis) : 0;
  }

  /// The declaration of a zero-initialised volume that is not checkpointed.
  fields::FieldSpec make_derived_volume(std::string name) const {
    return {.metadata = {std::move(name)},
            .space = volume,
            .role = fields::FieldRole::derived,
            .is_zero_initialized = true};
  }
  /// The declaration of a zero-initialised prognostic volume with a next register.
  fields::FieldSpec make_transported_volume(std::string name) const {
    return {.metadata = {std::move(name)},
            .space = volume,
            .has_next_register = true,
            .is_zero_initialized = true};
  }

  /// The name of the output coordinate at the cell centres or the low faces along `axis`.
  static std::string get_coordinate_name(Axis axis, bool is_face);
  /// Returns `variable` with the dimensions of a surface.
  io::Variable make_surface_variable(io::Variable variable) const;
  /// Adds to `group` a volume at the points of `component`, for `FlowState::set_output_field`.
  void declare_output_field(const diagnostics::DiagnosticGroup& group, io::Variable variable,
                            int component = centred, bool is_default = true) const;

  numerics::BoxGrid grid;
  numerics::Obstacles obstacles;
  bool declares_obstacles = false; ///< whether a key of obstacles is set; a file may be flat
  numerics::WideStencils wide_stencils{};
  bool is_neutral = false;     ///< without buoyancy and the equation for theta
  bool averages_input = false; ///< whether stages apply time means of input, and not instants
  std::optional<double> reference_theta;          ///< for all heights, in K
  std::vector<io::FieldSource> initial_wind;      ///< by component, in m s-1
  bool has_zero_wind_at_surfaces = false;         ///< in the initial state
  std::array<io::FieldInput, 2> geostrophic_wind; ///< of z and t, in m s-1
  std::vector<Scalar> scalars;                    ///< theta first
  RoughnessOverlay roughness_overlay;

  bool has_no_slip_lid = false; ///< set by the surface layer
  SubgridMixing mixing;         ///< set by the closure

  // Set when the model declares its fields.
  fields::SpaceId volume;  ///< with a halo of `halo_width` cells
  fields::SpaceId surface; ///< one value for each column, without a halo
  std::array<fields::FieldId, 3> velocity;
  fields::FieldId pressure; ///< divided by the density, in m2 s-2
  /// The field from which buoyancy and stratification are computed, less the offset of theta;
  /// absent in a neutral flow. A process may replace theta by a derived field, such as the virtual
  /// potential temperature, and must then precede the closure in the process list.
  fields::FieldId buoyancy_theta;
};

} // namespace barocline::physics
