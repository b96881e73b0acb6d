#include <barocline/models/shell/rayleigh/convert.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/shell/rayleigh/reference.hpp>
#include <barocline/models/shell/schema.hpp>
#include <barocline/run/schema.hpp>

#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

/// Rayleigh keeps a custom reference state in a benchmark, but resets the settings that modify it.
void translate_benchmark_reference(MainInput& file, const io::Case& benchmark, int type) {
  file.ignore_settings("luminosity heating_integral angular_velocity nu_type kappa_type eta_type "
                       "nu_top kappa_top eta_top hyperdiffusion advect_reference_state");
  Reference reference(file);
  reference.type = type;
  reference.is_rotating = true;
  if (file.is_boussinesq) reference.buoyancy_constant = benchmark.number("numbers.rayleigh");
  if (type == 4) {
    translate_custom_reference(file, reference);
    file.set_key("physics.lorentz_force", file.has_lorentz_force);
    translate_transport(file, reference);
  }
  complete_reference(file, reference);
}

/// Rayleigh keeps a restart in a benchmark, and then takes all fields from the checkpoint.
bool translate_benchmark_restart(MainInput& file) {
  const auto requests_restart = [&](const std::string& name) {
    return file.get_value(name, 1) == -1 && file.get_type(name, {1, -1}) == -1;
  };
  bool is_restart = requests_restart("init_type");
  is_restart |= file.is_magnetic && requests_restart("magnetic_init_type");
  file.ignore_settings(
      "n_active_scalars n_passive_scalars rescale_velocity rescale_bfield rescale_tvar");
  translate_restart(file, is_restart, is_restart && file.is_magnetic);
  return is_restart;
}

/// The entries of the last override of `rayleigh.drop`.
std::set<std::string> list_dropped_features(const std::vector<std::string>& overrides) {
  std::vector<std::string> words;
  for (const std::string& text : overrides)
    if (text.starts_with("rayleigh.drop")) words = io::split(io::to_lower_case(text), "=, []\"'");
  return {words.begin(), words.end()};
}

/// `benchmark_mode` replaces the physics of the file with that of a built-in case.
void translate_benchmark(MainInput& file, int mode) {
  constexpr std::array names{"christensen-0", "christensen-1", "jones-hydro", "jones-dynamo"};
  constexpr std::array max_time_steps{1e-4, 1e-4, 30.0, 200.0};
  if (mode > std::ssize(names))
    return file.report_error("benchmark_mode", fmt::format("expected 1 to 4, got {}", mode));
  const std::string path = fmt::format("cases/shell/{}.toml", names.at(mode - 1));
  const io::Case benchmark = read_shell_case(path, std::string(io::get_embedded_files().at(path)));
  int reference_type = 1;
  if (file.get_value("reference_type", 1) == 4)
    reference_type = benchmark.is_default("physics.equations")
                         ? file.get_type("reference_type", {1, 4})
                         : file.get_type("reference_type", {1});
  for (const io::Key& key : make_schema())
    if (benchmark.is_declared(key.name) && !benchmark.is_default(key.name) &&
        !key.name.starts_with("grid.") && !key.name.starts_with("time.") &&
        (reference_type != 4 || !key.name.starts_with("numbers.")))
      file.set_key(key.name, *benchmark.find_value(key.name));
  file.set_key("time.dt_max", max_time_steps.at(mode - 1));
  file.inner_radius = benchmark.number("domain.inner_radius");
  file.outer_radius = benchmark.number("domain.outer_radius");
  file.is_magnetic = benchmark.get<bool>("physics.magnetism");
  file.is_boussinesq = benchmark.is_default("physics.equations");
  file.add_difference(
      fmt::format("benchmark_mode: mode {} replaces the file's physics, radii, walls "
                  "and initial condition with those of shell/{}",
                  mode, names.at(mode - 1)));
  if (!translate_benchmark_restart(file) && !benchmark.is_default("initial.thermal_noise"))
    describe_random_initial_state(file, "benchmark_mode");
  // Rayleigh does not reset these settings, although they invalidate its anelastic benchmarks.
  for (const std::string name : {"no_slip_top", "no_slip_bottom"})
    if (!file.is_boussinesq && file.get_flag(name))
      file.add_difference(name + ": Rayleigh applies it to the benchmark; Barocline does not");
  if (file.has("domain_bounds") || (!file.is_boussinesq && file.has("shell_depth")))
    file.add_difference("domain_bounds, shell_depth: Rayleigh lets them override the benchmark's "
                        "radii; Barocline does not");
  translate_subdomains(file);
  translate_benchmark_reference(file, benchmark, reference_type);
}

void translate_time(MainInput& file) {
  file.set_key("time.steps", std::int64_t{file.get_value("max_iterations", 1000000)});
  if (file.has("max_simulated_time"))
    file.set_key("time.end", file.get_required("max_simulated_time"));
  if (file.has("max_time_minutes"))
    file.set_key("time.wall_limit", 60 * file.get_required("max_time_minutes"));
  file.set_key("time.dt_min", file.get_value("min_time_step", 1e-13));
  file.add_difference("cflmax: Barocline has another time scheme and another step limit than "
                      "Rayleigh, so max_iterations can reach a different time");
  // Barocline writes one checkpoint, at the shorter interval of Rayleigh's checkpoints and
  // quicksaves.
  const auto find_min_positive = [&](std::initializer_list<const char*> names) {
    double minimum = INFINITY;
    for (const char* name : names)
      if (file.get_value(name, -1.0) > 0) minimum = std::min(minimum, file.get_required(name));
    return minimum;
  };
  if (const double steps =
          find_min_positive({"checkpoint_interval", "check_frequency", "quicksave_interval"});
      std::isfinite(steps))
    file.set_key("checkpoint.steps", steps);
  if (const double minutes = find_min_positive({"checkpoint_minutes", "quicksave_minutes"});
      std::isfinite(minutes))
    file.set_key("checkpoint.wall_interval", 60 * minutes);
}

void translate_equations(MainInput& file) {
  if (const int mode = file.get_value("benchmark_mode", 0); mode > 0)
    return translate_benchmark(file, mode);
  file.set_key("time.dt_max", file.get_value("max_time_step", 1.0));
  file.set_key("time.cfl", file.get_value("cflmax", 0.6));
  translate_radii(file);
  translate_subdomains(file);
  translate_initial_state(file, translate_physics(file));
  translate_input_grid(file);
}

} // namespace

io::Case read_shell_case(const std::string& source, const std::string& toml) {
  io::Schema schema = run::make_shared_schema({"shell"});
  std::ranges::copy(make_schema(), std::back_inserter(schema));
  return io::read_case({source, toml, {}, true}, {}, {{"shell", schema}});
}

std::optional<std::string> convert_main_input(const std::filesystem::path& path,
                                              const std::string& text,
                                              const std::vector<std::string>& overrides) {
  if (const auto main_input_path = path / "main_input";
      std::filesystem::is_regular_file(main_input_path))
    return convert_main_input(main_input_path, io::read_text_file(main_input_path), overrides);
  if (io::to_lower_case(path.extension().string()) == ".toml" ||
      (path.filename() != "main_input" &&
       !io::to_lower_case(text).contains("&problemsize_namelist")))
    return {};
  MainInput file(path, text, list_dropped_features(overrides));
  file.set_key("model", "shell");
  file.set_key("description", "From Rayleigh's " + path.filename().string());
  translate_grid(file);
  translate_time(file);
  file.try_step([&] { translate_equations(file); });
  translate_output(file);
  if (file.is_release_0_9)
    file.add_difference("release: the file has settings that only Rayleigh 0.9 accepts, so the "
                        "defaults of that release apply");
  run::validate_draft(file, file.source, "shell", make_schema(), file);
  run::store_unsupported_features(file, "rayleigh", file);
  return file.get_toml();
}

} // namespace barocline::shell::rayleigh
