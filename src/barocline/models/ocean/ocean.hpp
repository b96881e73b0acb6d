#pragma once

#include <barocline/models/ocean/biogeochemistry/ecosystem.hpp>
#include <barocline/run/model.hpp>

namespace barocline::ocean {

/// Returns the built-in choices of `biology.model`.
std::vector<EcosystemDefinition> list_ecosystems();

/// Returns the offline tracer model `ocean`. `ecosystems`, from `biology_of`, become choices of
/// `biology.model` in addition to those. A program passes the result to `cli::run_program`.
run::ModelType model_type(std::vector<EcosystemDefinition> ecosystems = {});

} // namespace barocline::ocean
