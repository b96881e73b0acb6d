#pragma once

#include <barocline/run/model.hpp>

namespace barocline::shell {

/// The keys, the experiment factory and the Rayleigh converter of the model "shell".
run::ModelType make_model_type();

} // namespace barocline::shell
