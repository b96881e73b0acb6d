#pragma once

#include <barocline/models/shell/parameters.hpp>

namespace barocline::shell {

/// The keys of the model, without those that all models share.
io::Schema make_schema();

/// Reads a case of this model. The result does not refer to `settings`. Throws InputError.
Parameters parse_parameters(const io::Case& settings);

/// Reads only the keys `grid.*`.
GridParameters parse_grid_parameters(const io::Case& settings);

} // namespace barocline::shell
