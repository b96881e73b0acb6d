#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <map>
#include <vector>

namespace barocline::shell::rayleigh {
namespace {

constexpr std::string_view quantity_prefix = "rayleigh_";
constexpr int codes_per_scalar = 200, first_active_code = 10001, first_passive_code = 20001;

using Templates = std::vector<std::string>;

/// A set of consecutive codes. In its formulas, `x@1` is the projection of `x` that the first
/// letter of a pattern selects: w for the whole, m for the zonal mean, and p for the remainder. A
/// formula with `@c` gives three codes, for the components r, theta and phi.
struct CodeBlock {
  int first_code;
  std::string patterns; ///< separated by spaces
  Templates formulas;
  /// The loops from the slowest to the fastest: Pattern, Formula and Component.
  std::string_view loop_order = "PFC";
};

/// Rayleigh omits the spherical mean of radial forces.
std::string remove_mean(const std::string& force) {
  return fmt::format("({0} - sphere_mean({0}.r) * e_r)", force);
}

/// The blocks of a variable and its first and second derivatives. `variables` alternate.
std::vector<CodeBlock> list_derivative_blocks(int first_code, const Templates& variables) {
  const int block_size = 3 * (variables[0].contains("@c") ? 3 : static_cast<int>(variables.size()));
  std::vector<CodeBlock> blocks;
  for (const char* derivative :
       {"{}", "dr({})", "dtheta({})", "dphi({})", "dtheta({}) / r", "dphi({}) / s", "dr(dr({}))",
        "dtheta(dtheta({}))", "dphi(dphi({}))", "dr(dtheta({}))", "dr(dphi({}))",
        "dtheta(dphi({}))"}) {
    CodeBlock& block = blocks.emplace_back(first_code, "w p m");
    for (const std::string& variable : variables)
      block.formulas.push_back(fmt::format(fmt::runtime(derivative), variable));
    first_code += block_size;
  }
  return blocks;
}

std::vector<CodeBlock> list_field_blocks() {
  const std::string enthalpy = "(thermal_capacity * thermal@1 + rayleigh_pressure@1)";
  std::vector<CodeBlock> blocks{
      {201, "w p m", {"mass_flux(u@1)@c"}},
      {301, "w p m", {"vorticity@1@c"}},
      {310, "ww pm mm pp", {"dot(vorticity@1, vorticity@2)"}},
      {314, "w p m", {"vorticity@1@c^2"}},
      {323, "w", {"density * u_toroidal"}},
      {324, "ww pp mm mp pm", {"u@1@c * vorticity@2@c"}},
      {339, "ww pp mm mp pm", {"helicity(u@1, vorticity@2)"}},
      {401, "w m p", {"kinetic_energy(u@1)", "density / 2 * u@1@c^2"}},
      {413, "w m p", {"dot(u@1, u@1)", "u@1@c^2"}},
      {573, "w p m", {"density * dr(rayleigh_pressure@1 / density)"}},
      {701,
       "w p m",
       {"thermal_capacity * thermal@1", enthalpy, "(thermal_capacity * thermal@1)^2",
        enthalpy + "^2"},
       "FPC"},
      {1001, "w p m", {"curl_b@1@c"}, "CPF"},
      {1010, "ww pp mm pm", {"dot(curl_b@1, curl_b@2)"}},
      {1014, "w p m", {"curl_b@1@c^2"}, "CPF"},
      {1101, "w m p", {"magnetic_energy(b@1)", "lorentz / 2 * b@1@c^2"}},
      {2801, "w m p", {"u@1.z", "grad(u@1.z).z", "vorticity@1.z"}, "FPC"},
      {2810, "ww mm pp mp pm", {"u@1.z * vorticity@2.z"}},
      {2815,
       "w m p",
       {"b@1.z", "curl_b@1.z", "grad(thermal@1).z", "grad(rayleigh_pressure@1).z"},
       "FPC"}};
  blocks.append_range(list_derivative_blocks(1, {"u@1@c"}));
  blocks.append_range(list_derivative_blocks(501, {"thermal@1", "rayleigh_pressure@1"}));
  blocks.append_range(list_derivative_blocks(801, {"b@1@c"}));
  return blocks;
}

std::vector<CodeBlock> list_momentum_blocks() {
  const std::string pressure =
                        "pressure_force(pressure_coefficient * rayleigh_pressure@1 / density)",
                    buoyancy = remove_mean("(thermal_buoyancy_force(thermal@1) * e_r)"),
                    viscous = remove_mean("viscous_force(u@1)"),
                    advection = remove_mean("advection_force(u@1, u@2)"),
                    lorentz = remove_mean("lorentz_force(curl_b@1, b@2)");
  return {
      {1201, "ww pm mp pp mm", {'-' + advection + "@c"}},
      {1216, "w p m", {buoyancy + ".r"}},
      {1219,
       "w p m",
       {remove_mean("coriolis_force(u@1)") + "@c", viscous + "@c", remove_mean(pressure) + "@c"},
       "FPC"},
      {1246, "w", {"sphere_mean(thermal_buoyancy_force)", "sphere_mean(" + pressure + ".r)"}},
      {1248, "ww pm mp mm pp", {lorentz + "@c"}},

      {1801, "p m", {"-s * advection_force(u@1, u@1).phi"}},
      {1803, "m", {"s * coriolis_force(u@1).phi", "s * viscous_force(u@1).phi"}},
      {1805, "m p", {"s * lorentz_force(curl_b@1, b@1).phi"}},
      {1807, "p m", {"advective_angular_flux(u@1).r", "advective_angular_flux(u@1).theta"}},
      {1811,
       "m",
       {"coriolis_angular_flux(u@1).r", "coriolis_angular_flux(u@1).theta",
        "viscous_angular_flux(u@1).r", "viscous_angular_flux(u@1).theta"}},
      {1815, "p m", {"maxwell_angular_flux(b@1).r", "maxwell_angular_flux(b@1).theta"}},
      {1819,
       "w p m",
       {"angular_momentum_density(u@1)", "density * cross(r * e_r, u@1).x",
        "density * cross(r * e_r, u@1).y"}},

      {1901,
       "w p m",
       {"dot(u@1, " + remove_mean(pressure) + ')', "dot(u@1, " + buoyancy + ')',
        "dot(u@1, " + viscous + ')'},
       "FPC"},
      {1910, "www ppp ppm mpp pmp mmm", {"dot(u@3, " + advection + ')'}},
      {1916, "www", {"dot(u@3, " + lorentz + ')'}},
      {1918, "ppp ppm mpp pmp mmm", {"dot(u@3, " + lorentz + ')'}},
      {1923, "ww mm mp pp", {"kinetic_energy(u@2) * u@1@c"}},
      {1935, "w p m", {"-viscous_flux(u@1)@c", "-rayleigh_pressure@1 * u@1@c"}, "FPC"},
      {1953, "ww pm mm", {"dot(u@1, advection_force(u@1, u@2))"}},

      {2701,
       "pm",
       {"thermal_buoyancy_force(thermal@1) * u@1.r", "dot(u@1, advection_force(u@1, u@2))",
        "strain_dissipation(u@1)", "-div(rayleigh_pressure@1 * u@1)", "-div(viscous_flux(u@1))",
        "dot(u@1, advection_force(u@1, u@1))", "dot(u@1, advection_force(u@2, u@1))"}},
      {2708,
       "pm",
       {"rayleigh_pressure@1 * u@1@c", "viscous_flux(u@1)@c", "kinetic_flux(u@1)@c",
        "kinetic_energy(u@1) * u@2@c"},
       "CPF"}};
}

std::vector<CodeBlock> list_heat_blocks() {
  return {{1401, "ww pp pm mm mp", {"-thermal_advection(u@1, thermal@2)"}},
          {1406, "ww pp pm mm mp", {"thermal_capacity * u@1@c * grad(thermal@2)@c"}, "CPF"},
          {1421,
           "w p m",
           {"thermal_diffusion(thermal@1)", "-div(conductive_flux(thermal@1).r * e_r)",
            "-div(conductive_flux(thermal@1).theta * e_theta)",
            "-div(conductive_flux(thermal@1).phi * e_phi)"},
           "FPC"},
          {1433, "w", {"heating_flux", "thermal_source", "viscous_heating", "ohmic_heating"}},
          {1437,
           "pm",
           {"ohmic_heating(curl_b@1)",
            "(ohmic_heating - ohmic_heating(curl_b@1) - ohmic_heating(curl_b@2)) / 2",
            "ohmic_heating(curl_b@2)"}},
          {1440, "ww pp pm mp mm", {"convective_flux(u@1, thermal@2)@c"}, "CPF"},
          {1455,
           "ww pp pm mp mm",
           {"(thermal_capacity * thermal@2 + enthalpy_coefficient * rayleigh_pressure@2) * u@1@c"}},
          {1470,
           "w p m",
           {"conductive_flux(thermal@1)@c", "-thermal_background_advection(u@1)"},
           "FPC"}};
}

std::vector<CodeBlock> list_induction_blocks() {
  const std::string stretching = "induction_stretching(u@1, b@2)",
                    compression = "induction_compression(u@1, b@2)",
                    advection = "induction_advection(u@1, b@2)", total = "induction(u@1, b@2)";
  return {{1601,
           "ww mm mp",
           {stretching + "@c", compression + "@c", advection + "@c", total + "@c",
            "magnetic_diffusion(curl_b@2)@c"},
           "PCF"},
          {1646,
           "pm pp",
           {stretching + "@c", compression + "@c", advection + "@c", total + "@c"},
           "PCF"},
          {2001, "w p m", {"cross(emf(u@1, b@1) - magnetic_diffusivity * curl_b@1, b@1)@c"}},
          {2010, "ppm pmp mpp", {"cross(emf(u@1, b@2), b@3)@c"}},
          {2019, "www ppp pmp mpp ppm mmm", {"dot(b@3, " + total + ')'}},
          {2025,
           "www mpp pmp mmm ppm ppp",
           {"dot(b@3, " + stretching + ')', "dot(b@3, " + advection + ')',
            "dot(b@3, " + compression + ')'}},
          {2043, "w p m", {"dot(b@1, magnetic_diffusion(curl_b@1))"}}};
}

/// Replaces the placeholders of a `CodeBlock`.
std::string expand_template(std::string formula, const std::string& pattern, int component) {
  constexpr std::array components{".r", ".theta", ".phi"};
  for (std::size_t at = formula.find('@'); at != std::string::npos; at = formula.find('@')) {
    if (formula[at + 1] == 'c') {
      formula.replace(at, 2, components.at(component));
      continue;
    }
    const char projection = pattern.at(formula[at + 1] - '1');
    formula.replace(at, 2, projection == 'w' ? "" : ")");
    if (projection == 'w') continue;
    const std::size_t before = formula.find_last_of(" (-", at);
    formula.insert(before == std::string::npos ? 0 : before + 1,
                   projection == 'm' ? "zonal(" : "fluctuation(");
  }
  return formula;
}

void add_block(const CodeBlock& block, std::map<int, std::string>& formulas) {
  std::map<std::vector<int>, std::string> ordered_formulas;
  for (int pattern_index = 0; const std::string& pattern : io::split(block.patterns, " ")) {
    for (int formula_index = 0; const std::string& formula : block.formulas) {
      for (int component = 0; component < (formula.contains("@c") ? 3 : 1); ++component) {
        std::vector<int> position;
        for (const char loop : block.loop_order)
          position.push_back(loop == 'P' ? pattern_index : loop == 'F' ? formula_index : component);
        ordered_formulas[position] = expand_template(formula, pattern, component);
      }
      ++formula_index;
    }
    ++pattern_index;
  }
  for (int code = block.first_code; const auto& [position, formula] : ordered_formulas)
    formulas[code++] = formula;
}

std::map<int, std::string> tabulate_formulas(const std::vector<std::vector<CodeBlock>>& groups) {
  std::map<int, std::string> formulas;
  for (const std::vector<CodeBlock>& blocks : groups)
    for (const CodeBlock& block : blocks) add_block(block, formulas);
  return formulas;
}

std::optional<std::string> find_code_formula(int code) {
  static const std::map<int, std::string> fixed_formulas = tabulate_formulas(
      {list_field_blocks(), list_momentum_blocks(), list_heat_blocks(), list_induction_blocks()});
  const auto find_formula = [](const std::map<int, std::string>& formulas, int key) {
    return formulas.contains(key) ? std::optional(formulas.at(key)) : std::nullopt;
  };
  const std::optional<ScalarCode> scalar = find_scalar_of_code(code);
  if (!scalar) return find_formula(fixed_formulas, code);
  const std::string name = get_converted_scalar_name(*scalar);
  const std::string force = name + "_buoyancy_force";
  return find_formula(
      tabulate_formulas(
          {list_derivative_blocks(1, {name + "@1"}),
           {{71, "w p m", {remove_mean(fmt::format("({}({}@1) * e_r)", force, name)) + ".r"}},
            {74, "w", {"sphere_mean(" + force + ')'}}}}),
      code % codes_per_scalar);
}

} // namespace

std::string get_quantity_name(int code) { return fmt::format("{}{}", quantity_prefix, code); }

std::optional<int> parse_quantity_code(const std::string& name) {
  if (!name.starts_with(quantity_prefix)) return {};
  return io::parse_number<int>(std::string_view(name).substr(quantity_prefix.size()));
}

std::optional<std::string> find_quantity_formula(const std::string& name) {
  // The spherical mean of Rayleigh's pressure balances only that of the buoyancy.
  if (name == "rayleigh_pressure")
    return "density / pressure_coefficient * (reduced_pressure - sphere_mean(reduced_pressure) + "
           "potential(sphere_mean(buoyancy_force)))";
  return parse_quantity_code(name).and_then(find_code_formula);
}

bool is_magnetic_code(int code) {
  const std::vector<std::string> tokens = io::split(find_code_formula(code).value_or(""), " (),.-");
  return std::ranges::any_of(tokens, [](const std::string& token) {
    return token == "b" || token == "curl_b" || token == "ohmic_heating";
  });
}

std::optional<ScalarCode> find_scalar_of_code(int code) {
  if (code < first_active_code) return {};
  const bool is_active = code < first_passive_code;
  return ScalarCode{
      is_active,
      (code - (is_active ? first_active_code : first_passive_code)) / codes_per_scalar + 1};
}

std::string get_converted_scalar_name(ScalarCode scalar) {
  return fmt::format("chi_{}{}", scalar.is_active ? 'a' : 'p', scalar.number);
}

} // namespace barocline::shell::rayleigh
