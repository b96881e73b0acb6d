#pragma once

#include "support/support.hpp"
#include <barocline/cli/model_registry.hpp>

#include <cmath>
#include <fmt/format.h>

namespace barocline::test::ocean_model {

/// A tracer `c` in a closed box of 100 km x 100 km x 100 m, without flow or diffusion.
inline const std::string box_case = R"(model = "ocean"
  grid = { nx = 4, ny = 4, nz = 10 }
  domain = { shape = "plane", x = [0, 1e5], y = [0, 1e5], depth = 100 }
  forcing.diffusivity = 0
  mixing.lateral = "none"
  time.end = "1d"
  [tracers.c]
)";
/// The same tracer, for a mesh that is read from files.
inline const std::string meshless_case = "model = 'ocean'\ntime.end = '1d'\n[tracers.c]";

/// Runs the case in the TOML text `toml` to its end time.
class CompletedRun : public TestSimulation {
public:
  CompletedRun(exec::Device& device, const std::string& toml, const Overrides& overrides)
      : TestSimulation(device, {"box", toml}, overrides, cli::get_model_types()) {
    run_to_end();
  }

  /// Returns the values of the field `name` in the wet cells.
  Values get_wet_values(const std::string& name = "c") {
    Values values = get_field(name);
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values;
  }
};

inline Values compute_initial_values(exec::Device& device, const std::string& toml,
                                     const Overrides& overrides) {
  return CompletedRun(device, toml, overrides + Overrides{"time.end=0"}).get_wet_values();
}

inline std::string capture_run_error(exec::Device& device, const std::string& toml,
                                     const Overrides& overrides) {
  return capture_input_error([&] { CompletedRun(device, toml, overrides); });
}

inline std::string format_file_override(const std::string& key, const std::filesystem::path& file,
                                        const std::string& variable) {
  return fmt::format("{}={{ file = '{}', variable = '{}' }}", key, file.string(), variable);
}

struct TimeAxis {
  Values times;
  std::string units = "days since 2001-01-01", calendar{};
};

/// Writes `fields` on (time_counter, z, y, x), or on (z, y, x) if the time axis is empty.
inline void write_fields(const std::filesystem::path& path, exec::Index3 cells,
                         const std::map<std::string, Values>& fields,
                         const TimeAxis& time_axis = {}) {
  std::filesystem::create_directories(path.parent_path());
  io::NetcdfFile file(path, io::NetcdfFile::Mode::create);
  std::vector<int> dimensions;
  io::NetcdfFile::Block all;
  const auto add_dimension = [&](const char* name, std::size_t length) {
    dimensions.push_back(file.add_dimension(name, length));
    all.start.push_back(0);
    all.count.push_back(length);
  };
  if (!time_axis.times.empty()) {
    add_dimension("time_counter", time_axis.times.size());
    const int time = file.add_variable("time_counter", io::Precision::float64, dimensions);
    file.set_attribute(time, "units", time_axis.units);
    file.set_attribute(time, "calendar", time_axis.calendar);
  }
  add_dimension("z", cells.z);
  add_dimension("y", cells.y);
  add_dimension("x", cells.x);
  for (const auto& [name, values] : fields)
    file.add_variable(name, io::Precision::float64, dimensions);
  file.end_definitions();
  if (!time_axis.times.empty())
    file.write(file.get_variable_id("time_counter"), {{0}, {time_axis.times.size()}},
               time_axis.times.data());
  for (const auto& [name, values] : fields)
    file.write(file.get_variable_id(name), all, values.data());
}

/// Reads tracer 0, 1 or 2 from a variable of an OGSTM reference solution.
inline Values read_oracle_tracer(const std::filesystem::path& file, const std::string& name,
                                 int tracer) {
  const Values all = read_variable(file, name);
  const std::ptrdiff_t size = std::ssize(all) / 3;
  return {all.begin() + tracer * size, all.begin() + (tracer + 1) * size};
}
inline constexpr exec::Index3 oracle_shape{12, 10, 20};

/// Selects OGSTM's numerical schemes on the mesh of the reference solution in `file`.
inline Overrides make_ogstm_overrides(const std::filesystem::path& file) {
  return {"mesh.files=" + file.string(),
          "advection.scheme=smolarkiewicz",
          "forcing.correct=false",
          "time.dt=300",
          "time.steps=1",
          "forcing.diffusivity=0",
          "mixing.lateral=none"};
}

} // namespace barocline::test::ocean_model
