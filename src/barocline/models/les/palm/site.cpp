// The site parameters of the static driver and the namelist: date, rotation and surface properties.

#include <barocline/core/calendar.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/conversion.hpp>
#include <barocline/models/les/palm/solid_cells.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::les::palm {
namespace {

/// PALM's form is 'YYYY-MM-DD hh:mm:ss ZZZ', where ZZZ is the signed offset from UTC in hours.
void translate_origin_date(Conversion& file) {
  const std::string text = file.get_keyword("origin_date_time", "2019-06-21 12:00:00 +00");
  const std::size_t zone = text.find_first_of("+-", text.rfind(':'));
  const auto hours = zone == std::string::npos ? 0 : io::parse_number<int>(text.substr(zone));
  try {
    const io::Calendar calendar;
    const double local = calendar.to_seconds(io::parse_date(hours ? text.substr(0, zone) : text));
    file.set_key("time.start", calendar.format_time(local - 3600.0 * hours.value_or(0)));
  } catch (const InputError&) {
    file.reject("origin_date_time",
                fmt::format("expected a date such as '2019-06-21 12:00:00 +00', got '{}'", text));
  }
}

/// A static driver's latitude and angle replace those of the namelist.
void translate_rotation(Conversion& file) {
  double latitude = file.get_number("latitude", 55);
  double angle = file.get_number("rotation_angle", 0);
  if (const auto path = file.find_static_driver()) {
    const io::NetcdfFile driver(*path, io::NetcdfFile::Mode::read);
    driver.check_not_truncated();
    for (const auto& [attribute, parameter, value] :
         {std::tuple{"origin_lat", "latitude", &latitude},
          {"rotation_angle", "rotation_angle", &angle}}) {
      const auto attribute_value = driver.find_number_attribute(io::NetcdfFile::global, attribute);
      if (attribute_value && !std::isfinite(*attribute_value))
        throw InputError(fmt::format("{} in {}: expected a finite number, got {}", attribute,
                                     path->string(), *attribute_value));
      if (attribute_value && attribute_value != *value)
        file.report_ignored(parameter, "beside a static driver");
      *value = attribute_value.value_or(*value);
    }
  }
  constexpr double degree = std::numbers::pi / 180;
  const double two_omega = 2 * file.get_number("omega", 7.29212e-5);
  const double northward = two_omega * std::cos(latitude * degree);
  file.set_key("rotation.f", two_omega * std::sin(latitude * degree));
  file.set_key("rotation.f_y", northward * std::cos(angle * degree));
  file.set_key("rotation.f_x", 0 - northward * std::sin(angle * degree));
}

void translate_driver_topography(Conversion& file, const StaticDriver& driver) {
  const std::string kind = file.get_keyword("topography", "flat");
  bool has_solid_cells = false;
  const TerrainSummary terrain = summarize_terrain(driver);
  for (const exec::Box& band : numerics::split_into_bands(file.grid.cells))
    visit_solid_cells(driver, terrain, Conventions::palm, band,
                      [&](exec::Index3) { has_solid_cells = true; });
  if (kind != "read_from_file") {
    if (has_solid_cells)
      file.reject(
          "topography",
          fmt::format("expected 'read_from_file' for the terrain or buildings of {}, got '{}'",
                      driver.get_path(), kind));
    return;
  }
  if (driver.has_topography()) file.set_key("obstacles.driver", driver.get_path());
  file.has_obstacles = has_solid_cells;
  if (driver.has_variable("buildings_3d") &&
      !matches_grid_levels(driver.read_voxels({{}, {1, 1, 1}}), file.grid))
    file.add_difference("buildings_3d: each cell takes the nearest level of the static driver, "
                        "where PALM rejects levels other than the grid's");
}

void translate_driver_variables(Conversion& file, const StaticDriver& driver) {
  // These variables are read only by PALM modules that are dropped or disabled.
  for (const std::string& name :
       io::split("albedo_pars albedo_type bad building_surface_pars lad pavement_pars "
                 "pavement_subsurface_pars pavement_type qsws root_area_dens_r root_area_dens_s "
                 "soil_pars soil_type street_crossing street_type surface_fraction vegetation_pars "
                 "vegetation_type water_pars water_type",
                 " "))
    if (driver.has_variable(name)) file.not_needed.insert("static:" + name);
  for (const char* name : {"z0", "shf", "ssws"})
    if (driver.has_variable(name)) file.surface_maps.insert(name);
  if (!file.surface_maps.empty() && file.uses_surface_fluxes()) {
    file.set_key("surface.driver", driver.get_path());
    if (file.has_dynamic_fluxes())
      file.set_key("surface.driver_density", file.compute_surface_density());
  }
  for (const char* name : {"zt", "buildings_2d", "buildings_3d", "z0", "shf", "ssws"})
    if (driver.has_variable(name) && driver.is_resampled(name))
      file.add_difference("static driver: each column takes the nearest value, where PALM rejects "
                          "a resolution other than the grid's");
}

void translate_static_driver(Conversion& file) {
  const auto path = file.find_static_driver();
  // The model rejects a larger level, before anything of that size is allocated.
  if (!path || !file.has_grid() ||
      exec::volume({file.grid.cells.x, file.grid.cells.y, 1}) > 1 << 30)
    return;
  const StaticDriver driver(*path, file.grid);
  file.try_step([&] { translate_driver_topography(file, driver); });
  translate_driver_variables(file, driver);
}

} // namespace

void translate_site(Conversion& file) {
  for (const auto step : {translate_origin_date, translate_rotation, translate_static_driver})
    file.try_step([&] { step(file); });
}

} // namespace barocline::les::palm
