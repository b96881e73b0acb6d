#pragma once
// The reference state of a main_input: the coefficients of its equations.

#include <barocline/models/shell/rayleigh/custom_reference.hpp>

namespace barocline::shell::rayleigh {

/// What the diffusivities, the heating and the scalars need to know of the reference state.
class Reference {
public:
  explicit Reference(MainInput& file) : file_(file) {}

  /// Reads `custom_reference_file` on first use.
  const CustomCoefficients& get_custom_coefficients();
  bool is_general() const { return type > 3; }
  /// Whether the diffusivities are dimensional settings, and do not follow from Prandtl numbers.
  bool has_top_diffusivities() const { return type == 2 || type == 4; }
  /// The factor that scales `profile` to 1 at a wall or in the mean, as type 5 selects.
  double compute_normalization(const Profile& profile) const;

  int type = 1;
  bool is_rotating = false;
  double ekman = 1;
  /// The value of diffusion.viscosity, or the viscosity in the units of the equations.
  double viscosity = 1;
  /// In types 4 and 5 the actual values; otherwise they are 1 at the outer wall.
  Profile density{"1"}, temperature{"1"};
  /// Rayleigh's c_2, and its f_2 in types 2 and 5.
  double buoyancy_constant = 1;
  Profile buoyancy_function{"1"};
  /// Each replaces the default of its key, if it is set.
  std::optional<Profile> buoyancy, stratification, heating;
  double heating_constant = 0; ///< c_10, if `heating` is set

private:
  MainInput& file_;
  std::optional<CustomCoefficients> custom_coefficients_;
};

/// The numbers of a constant and a function in a custom reference file, whose product is one term.
struct TermNumbers {
  int constant, function;
};

/// Sets the keys of the equations and of the reference state, apart from heating and diffusion.
Reference translate_reference(MainInput& file);
/// Reference type 4.
void translate_custom_reference(MainInput& file, Reference& reference);
/// Reference type 5.
void translate_general_polytrope(MainInput& file, Reference& reference);
/// Applies `with_custom_reference`, and sets the keys of the buoyancy, the stratification and a
/// custom heating.
void complete_reference(MainInput& file, Reference& reference);

/// The term that `with_custom_reference` selects, if `constants` and `functions` list its numbers.
/// An unlisted constant is 1 if `is_constant_optional`. `name` is the setting for errors.
std::optional<Profile> select_custom_term(MainInput& file, const std::string& name,
                                          const CustomCoefficients& coefficients,
                                          TermNumbers numbers, const std::vector<int>& constants,
                                          const std::vector<int>& functions,
                                          bool is_constant_optional = false);

/// A diffusivity is `scale` times `profile`.
struct Diffusivity {
  double scale;
  io::Value profile;
};

/// Reads the settings `<prefix>_type`, `_top` and `_power` of array element `index`.
/// `dimensionless_scale` replaces `_top` unless the reference has top diffusivities.
Diffusivity read_diffusivity(MainInput& file, Reference& reference, const std::string& prefix,
                             int index, double dimensionless_scale, TermNumbers numbers,
                             const std::function<const CustomCoefficients&()>& get_coefficients);
void translate_transport(MainInput& file, Reference& reference);
void translate_scalars(MainInput& file, Reference& reference);

} // namespace barocline::shell::rayleigh
