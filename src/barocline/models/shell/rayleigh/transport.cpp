// The diffusivities of a main_input.

#include <barocline/models/shell/rayleigh/reference.hpp>

#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

/// The value of `<prefix>_top`, for which a constant of the custom reference file may substitute.
double read_top_diffusivity(MainInput& file, const std::string& prefix, int index,
                            CustomCoefficients::Constant substitute) {
  const std::string name = prefix + "_top";
  if (const double value = file.get_element(name, index, -1.0); value > 0) return value;
  if (substitute.is_set) return substitute.value;
  file.report_error(name, file.has(name) ? fmt::format("expected a value > 0, got {}",
                                                       file.get_element(name, index, -1.0))
                                         : "expected a value, got none");
  return 1;
}

} // namespace

Diffusivity read_diffusivity(MainInput& file, Reference& reference, const std::string& prefix,
                             int index, double dimensionless_scale, TermNumbers numbers,
                             const std::function<const CustomCoefficients&()>& get_coefficients) {
  const int type = file.get_type(prefix + "_type", {1, 2, 3}, index);
  const bool is_custom = type == 3 || reference.type == 4;
  if (is_custom && get_coefficients().functions.empty() && !file.errors.empty()) return {1, "1"};
  const CustomCoefficients::Constant constant =
      is_custom ? get_coefficients().get_constant(numbers.constant)
                : CustomCoefficients::Constant{};
  const double scale = reference.has_top_diffusivities()
                           ? read_top_diffusivity(file, prefix, index, constant)
                           : dimensionless_scale;
  if (type == 1 && reference.type != 5) return {scale, "1"};

  const double power = type == 2 ? file.get_element(prefix + "_power", index, 0.0) : 0;
  const double outer_factor = std::pow(reference.density(file.outer_radius), -power);
  Profile profile = Profile(type == 2 ? fmt::format("density^({})", power) : "1") * outer_factor;
  Profile values([&](double r) { return outer_factor * std::pow(reference.density(r), power); });
  if (type == 3) {
    const auto [function, is_set] = get_coefficients().get_function(numbers.function);
    if (!is_set)
      file.report_error(prefix + "_type",
                        "expected 1 or 2, as the custom reference file lacks that function, got 3");
    values = profile =
        function * (constant.is_set ? constant.value / scale : 1 / function(file.outer_radius));
    if (reference.type != 4 && file.get_flag("with_custom_reference"))
      file.add_difference(prefix + "_type: with_custom_reference makes Rayleigh lose the function "
                                   "of type 3; Barocline uses it");
  }
  if (reference.type == 5)
    profile = profile * (values(file.outer_radius) * reference.compute_normalization(values));
  return {scale, profile.make_value(file)};
}

void translate_transport(MainInput& file, Reference& reference) {
  const auto translate_diffusivity = [&](const std::string& prefix, const std::string& key,
                                         double prandtl, TermNumbers numbers) {
    const auto [scale, profile] =
        read_diffusivity(file, reference, prefix, 1, reference.viscosity / prandtl, numbers,
                         [&]() -> auto& { return reference.get_custom_coefficients(); });
    if (reference.type == 2 || reference.is_general()) file.set_key(key, scale);
    file.set_key(key + "_profile", profile);
    return scale;
  };
  reference.viscosity = translate_diffusivity("nu", "diffusion.viscosity", 1, {5, 3});
  translate_diffusivity("kappa", "diffusion.thermal", file.get_value("prandtl_number", 1.0),
                        {6, 5});
  if (file.is_magnetic)
    translate_diffusivity("eta", "diffusion.magnetic",
                          file.get_value("magnetic_prandtl_number", 1.0), {7, 7});
  if (!file.get_flag("hyperdiffusion")) return;
  file.set_key("diffusion.hyper_factor", file.get_value("hyperdiffusion_alpha", 1.0));
  file.set_key("diffusion.hyper_power", file.get_value("hyperdiffusion_beta", 0.0));
  file.add_difference("hyperdiffusion: Rayleigh omits the second radial derivative of the toroidal "
                      "flow from it; Barocline includes that term");
}

} // namespace barocline::shell::rayleigh
