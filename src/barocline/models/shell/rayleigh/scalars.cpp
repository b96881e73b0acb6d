// The active and passive scalars of a main_input.

#include <barocline/models/shell/rayleigh/quantity_codes.hpp>
#include <barocline/models/shell/rayleigh/reference.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

// The terms in the custom reference file of a scalar.
constexpr TermNumbers stratification_term{1, 1}, diffusivity_term{2, 2}, source_term{3, 3},
    buoyancy_term{4, 5};

/// Releases 1.2 and 1.3 append the coefficients of all scalars to the main custom reference file.
/// `position` counts the active scalars first, from 1.
CustomCoefficients get_appended_coefficients(const CustomCoefficients& custom, int position) {
  const CustomCoefficients::Constant constant = custom.get_constant(10 + 2 * position);
  return {.constants = {{diffusivity_term.constant, constant}, {buoyancy_term.constant, constant}},
          .functions = {{diffusivity_term.function, custom.get_function(13 + 2 * position)},
                        {buoyancy_term.function, custom.get_function(2)}}};
}

class ScalarTranslator {
public:
  ScalarTranslator(MainInput& file, Reference& reference, char kind, int number,
                   CustomCoefficients own_coefficients)
      : file_(file), reference_(reference), kind_(kind), number_(number),
        key_prefix_(fmt::format("scalars.{}.", get_converted_scalar_name(
                                                   {.is_active = kind == 'a', .number = number}))),
        coefficients_(std::move(own_coefficients)) {
    if (!file.find_file(format_name("chi_{}_custom_reference_file")) &&
        !file.has(format_name("chi_{}_constants")) &&
        (reference.type == 4 || file.get_element(format_name("kappa_chi_{}_type"), number, 1) == 3))
      coefficients_ =
          get_appended_coefficients(reference.get_custom_coefficients(),
                                    number + (kind == 'a' ? 0 : count_scalars(file, 'a')));
  }

  void translate_settings() {
    const double prandtl = read_prandtl_number();
    const auto [scale, profile] = read_diffusivity(
        file_, reference_, format_name("kappa_chi_{}"), number_, reference_.viscosity / prandtl,
        diffusivity_term, [&]() -> auto& { return coefficients_; });
    file_.set_key(key_prefix_ + "prandtl",
                  reference_.has_top_diffusivities() ? reference_.viscosity / scale : prandtl);
    file_.set_key(key_prefix_ + "diffusivity_profile", profile);
    file_.set_key(key_prefix_ + "density_weighted", false);
    file_.set_key(key_prefix_ + "initial.conduction", false);
    translate_custom_term("source", source_term);
    if (file_.get_element(format_name("chi_{}_advect_reference_state"), number_, true))
      translate_custom_term("stratification", stratification_term);
    if (kind_ == 'a' && !translate_custom_term("buoyancy", buoyancy_term))
      translate_buoyancy(prandtl);
    translate_scalar_wall(file_, "bottom", kind_, number_);
    translate_scalar_wall(file_, "top", kind_, number_);
  }

private:
  std::string format_name(std::string_view pattern) const {
    return fmt::format(fmt::runtime(pattern), kind_);
  }

  double read_prandtl_number() {
    const double own_number = file_.get_element(format_name("chi_{}_prandtl_number"), number_, 1.0);
    if (reference_.type != 5) return own_number;
    const double active_number = file_.get_element("chi_a_prandtl_number", number_, 1.0);
    if (active_number != own_number)
      file_.add_difference("chi_p_prandtl_number: in reference type 5, chi_a_prandtl_number "
                           "replaces it, as in Rayleigh");
    return active_number;
  }

  /// The numbers in this scalar's row of a matrix of `column_count` selected terms.
  std::vector<int> list_selected_numbers(const std::string& name, int column_count) {
    std::vector<int> numbers;
    for (int column = 1; column <= column_count; ++column)
      numbers.push_back(static_cast<int>(
          std::clamp(file_.get_matrix_element(name, number_, column, column_count), 0.0, 1e3)));
    return numbers;
  }

  /// Returns whether a custom reference file gives the term.
  bool translate_custom_term(const std::string& key, TermNumbers numbers) {
    std::optional<Profile> term;
    if (const std::string name = format_name("with_custom_chi_{}_functions");
        file_.get_flag("with_custom_reference"))
      term = select_custom_term(
          file_, name, coefficients_, numbers,
          list_selected_numbers(format_name("with_custom_chi_{}_constants"), 4),
          list_selected_numbers(name, 5), numbers.constant == stratification_term.constant);
    if (!term && reference_.type == 4)
      term = coefficients_.multiply_terms(numbers.constant, numbers.function);
    if (term) file_.set_key(key_prefix_ + key, term->make_value(file_));
    return term.has_value();
  }

  /// A positive Rayleigh number of Rayleigh's is that of a heavy scalar.
  void translate_buoyancy(double prandtl) {
    const auto read_number = [&](const std::string& name) {
      return file_.get_element("chi_a_" + name + "_number", number_, -1.0);
    };
    const double rossby = read_number("convective_rossby");
    const double modified =
        reference_.type == 5 && rossby > 0 ? rossby * rossby : read_number("modified_rayleigh");
    const bool uses_modified_number =
        reference_.type == 3 || (reference_.type == 5 && reference_.is_rotating && modified > 0);
    const double rayleigh = uses_modified_number
                                ? modified * prandtl / std::pow(reference_.ekman, 2)
                                : read_number("rayleigh");
    if (reference_.type == 1 || reference_.type == 3)
      file_.set_key(key_prefix_ + "rayleigh", -rayleigh);
    else
      file_.set_key(key_prefix_ + "buoyancy", (reference_.buoyancy_function *
                                               (reference_.type == 2 ? -1 : -rayleigh / prandtl))
                                                  .make_value(file_));
  }

  MainInput& file_;
  Reference& reference_;
  char kind_;
  int number_;
  std::string key_prefix_;
  CustomCoefficients coefficients_;
};

} // namespace

int count_scalars(MainInput& file, char kind) {
  const std::string name = kind == 'a' ? "n_active_scalars" : "n_passive_scalars";
  const int count = file.get_value(name, 0);
  if (count >= 0 && count <= max_scalar_count) return count;
  file.report_error(name, fmt::format("expected 0 to {}, got {}", max_scalar_count, count));
  return 0;
}

void translate_scalars(MainInput& file, Reference& reference) {
  for (const char kind : {'a', 'p'}) {
    const int count = count_scalars(file, kind);
    if (count == 0) continue;
    for (int number = 0; const CustomCoefficients& own : read_scalar_reference(file, kind, count))
      ScalarTranslator(file, reference, kind, ++number, own).translate_settings();
  }
}

} // namespace barocline::shell::rayleigh
