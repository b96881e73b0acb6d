#pragma once

#include <barocline/physics/process.hpp>
#include <barocline/run/model.hpp>

namespace barocline::les {

/// The large-eddy model. A program passes its own processes in `additional_processes`; they are
/// called in that order, before the built-in ones.
run::ModelType make_model_type(std::vector<physics::ProcessType> additional_processes = {});

} // namespace barocline::les
