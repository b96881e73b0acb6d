// The settings of a main_input that name a checkpoint or a generic input file.

#include <barocline/core/text.hpp>
#include <barocline/models/shell/rayleigh/main_input.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>
#include <barocline/models/shell/rayleigh/spectral_files.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace barocline::shell::rayleigh {
namespace {

/// Returns an iteration, or the negated number of a quicksave.
std::int64_t read_last_checkpoint(const std::filesystem::path& path) {
  std::istringstream text(io::read_text_file(path));
  int iteration = 0, quicksave = 0;
  if (!(text >> iteration) || (iteration < 0 && (!(text >> quicksave) || quicksave < 1)))
    throw InputError(fmt::format("{}: expected an iteration, or a negated one and the number of a "
                                 "quicksave, got \"{:.40}\"",
                                 path.string(), io::trim(text.view())));
  return iteration < 0 ? -quicksave : iteration;
}

/// Sets the key of the checkpoint that `restart_iter` selects, and the first iteration.
void select_checkpoint(MainInput& file) {
  const std::filesystem::path directory = file.directory / "Checkpoints";
  const auto reject_absent_file = [&](const std::filesystem::path& path) {
    file.report_error("restart_iter",
                      fmt::format("expected the file {} for a restart, got none", path.string()));
  };
  std::int64_t number = file.get_value("restart_iter", 0);
  if (const std::filesystem::path path = directory / "last_checkpoint"; number == 0) {
    if (!std::filesystem::exists(path)) return reject_absent_file(path);
    number = read_last_checkpoint(path);
  }
  const int digit_count = std::clamp(file.get_value("integer_input_digits", 8), 1, 20);
  const std::string name = number < 0 ? fmt::format("quicksave_{:02}", -number)
                                      : fmt::format("{:0{}}", number, digit_count);
  const std::filesystem::path current_path = directory / name / "grid_etc",
                              path = std::filesystem::exists(current_path)
                                         ? current_path
                                         : directory / (name + "_grid_etc");
  if (!std::filesystem::exists(path)) return reject_absent_file(current_path);
  const std::optional<int> stored_iteration = read_checkpoint_header(path).iteration;
  if (number < 0 && !stored_iteration)
    throw InputError(path.string() + ": expected the iteration of the quicksave, got none");
  const int new_iteration = file.get_value("new_iteration", 0);
  file.first_iteration =
      new_iteration > 0 ? new_iteration : 1 + (number < 0 ? stored_iteration.value_or(0) : number);
  file.set_key("rayleigh.checkpoint", path.string());
}

} // namespace

bool translate_generic_input(MainInput& file, const std::string& field, const std::string& role,
                             const std::string& name, int index) {
  const std::optional<std::string> path = file.find_file(name, index);
  if (path) file.set_key(fmt::format("rayleigh.fields.{}.{}", field, role), *path);
  file.has_generic_input |= path.has_value();
  return path.has_value();
}

void translate_input_grid(MainInput& file) {
  if (!file.has_generic_input) return;
  file.set_key("rayleigh.input_radii", compute_grid_radii(file));
  if (!file.get_flag("chebyshev", true)) file.set_key("rayleigh.input_grid", "finite-difference");
}

void translate_restart(MainInput& file, bool restarts_flow, bool restarts_field) {
  if (!restarts_flow && !restarts_field) return;
  file.try_step([&] { select_checkpoint(file); });
  const auto select_field = [&](const std::string& field, const std::string& suffix,
                                const std::string& scaled_quantity = "") {
    file.set_key(fmt::format("rayleigh.fields.{}.checkpoint", field), suffix);
    if (!scaled_quantity.empty() && file.get_flag("rescale_" + scaled_quantity))
      file.set_key(fmt::format("rayleigh.fields.{}.scale", field),
                   file.get_value(scaled_quantity + "_scale", 1.0));
  };
  if (restarts_field) {
    select_field("poloidal_field", "C", "bfield");
    select_field("toroidal_field", "A", "bfield");
  }
  if (!restarts_flow) return;
  select_field("poloidal_flow", "W", "velocity");
  select_field("toroidal_flow", "Z", "velocity");
  select_field("thermal", "T", "tvar");
  for (const char kind : {'a', 'p'})
    for (int number = 1; number <= count_scalars(file, kind); ++number)
      select_field(get_converted_scalar_name({.is_active = kind == 'a', .number = number}),
                   fmt::format("X{}{:02}", kind, number));
}

} // namespace barocline::shell::rayleigh
