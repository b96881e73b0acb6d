#pragma once

#include <barocline/run/model.hpp>

namespace barocline::weather {

/// A dry, compressible, stratified atmosphere in a box: see docs/models/weather.md.
run::ModelType model_type();

} // namespace barocline::weather
