#include <barocline/models/ocean/mesh/mesh_config.hpp>

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/mesh/expression_variables.hpp>

namespace barocline::ocean {

io::ParameterGroup<MeshConfig> make_mesh_parameters() {
  return {
      {&MeshConfig::files,
       {.name = "mesh.files",
        .type = io::Type::paths,
        .help = "NEMO's mesh_mask or domain_cfg, as one file or several, or the grid file of ROMS "
                "or CROCO. If not set, the keys of grid and domain generate a regular mesh; "
                "without those, the mesh is taken from forcing.files."}},
      {&MeshConfig::topology,
       {.name = "mesh.topology",
        .help =
            "How the edges of the mesh connect: closed, or any of periodic_x, periodic_y, fold_t "
            "and fold_f (north fold with a T or an F pivot), halos (the files duplicate edge rows "
            "and columns) and mirror (equatorial symmetry). Read from mesh.files if not set."}},
      {&MeshConfig::open_mask,
       {.name = "mesh.open",
        .variables = surface_variables,
        .help = "Mask that is non-zero in the water columns that are open boundaries. If not set, "
                "those are the wet columns at the open edges of a mesh from files, and those that "
                "mesh.rim detects."}},
      {&MeshConfig::floor,
       {.name = "mesh.floor",
        .fallback = "auto",
        .choices = {"auto", "closed"},
        .help = "Bottom boundary of columns that are wet at the last level of a mesh from files "
                "that was cut off at some depth: open with auto, or closed."}},
      {&MeshConfig::rim,
       {.name = "mesh.rim",
        .fallback = "auto",
        .choices = {"auto", "closed"},
        .format_1_value = "closed",
        .help = "Detection of open boundaries in a regional NEMO mesh, whose outer ring is always "
                "land. With auto and no mesh.open, wet columns next to that ring are open where "
                "the stored flow crosses it."}},
      {&MeshConfig::nx,
       {.name = "grid.nx",
        .range = {1, 1e6},
        .help = "Number of cells from west to east in a generated mesh."}},
      {&MeshConfig::ny,
       {.name = "grid.ny",
        .range = {1, 1e6},
        .help = "Number of cells from south to north in a generated mesh."}},
      {&MeshConfig::nz,
       {.name = "grid.nz",
        .range = {1, exec::Tiling::max_levels},
        .help = "Number of vertical levels in a generated mesh."}},
      {&MeshConfig::shape,
       {.name = "domain.shape",
        .fallback = "sphere",
        .choices = {"sphere", "plane"},
        .help = "Geometry of a generated mesh: longitude and latitude on a sphere, or a Cartesian "
                "plane, on which x, y, lon and lat are in metres."}},
      {&MeshConfig::x_range,
       {.name = "domain.x",
        .unit = "degrees",
        .help =
            "Longitudes of the west and east edges of a generated mesh; in metres on a plane."}},
      {&MeshConfig::y_range,
       {.name = "domain.y",
        .unit = "degrees",
        .help =
            "Latitudes of the south and north edges of a generated mesh; in metres on a plane."}},
      {&MeshConfig::depth,
       {.name = "domain.depth",
        .unit = "m",
        .range = io::positive,
        .help = "Depth of the bottom of the deepest level of a generated mesh."}},
      {&MeshConfig::stretch_ratio,
       {.name = "domain.stretch",
        .fallback = "1",
        .range = {1, 1e6},
        .help = "Thickness of the deepest level of a generated mesh, divided by that of the top "
                "level."}},
      {&MeshConfig::bathymetry,
       {.name = "domain.bathymetry",
        .unit = "m",
        .variables = surface_variables,
        .help = "Depth of the sea floor in a generated mesh, with values <= 0 on land. If not set, "
                "the floor is flat at domain.depth."}},
  };
}

} // namespace barocline::ocean
