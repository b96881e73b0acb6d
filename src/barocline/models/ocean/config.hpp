#pragma once

#include <barocline/models/ocean/advection/advection_config.hpp>
#include <barocline/models/ocean/biogeochemistry/biology_config.hpp>
#include <barocline/models/ocean/circulation/forcing_config.hpp>
#include <barocline/models/ocean/circulation/mixing_config.hpp>
#include <barocline/models/ocean/mesh/mesh_config.hpp>
#include <barocline/models/ocean/sources/dirichlet_config.hpp>
#include <barocline/models/ocean/sources/release_config.hpp>
#include <barocline/models/ocean/time_config.hpp>
#include <barocline/models/ocean/tracer_config.hpp>
#include <barocline/run/precision.hpp>

namespace barocline::ocean {

/// The parsed keys of an ocean case. Each member's keys are declared next to its type.
struct Config {
  run::Precision precision{};
  MeshConfig mesh;
  TimeConfig time;
  ForcingConfig forcing;
  AdvectionConfig advection;
  MixingConfig mixing;
  std::vector<TracerConfig> tracers;
  std::vector<ReleaseConfig> releases, rivers;
  std::vector<DirichletConfig> dirichlet_boundaries;
  BiologyConfig biology;
  bool writes_wet_cells_only = false;
};

/// Throws InputError for keys that conflict, or that have no effect in this case. It opens no file.
void validate_config(const Config& config);

} // namespace barocline::ocean
