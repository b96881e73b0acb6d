#pragma once

#include <barocline/models/ocean/biogeochemistry/reaction_arguments.hpp>

#include <span>

namespace barocline::ocean {

/// Assigns the rows of `spec`. `diagnostics` are the indices of the requested ones.
RowLayout make_row_layout(const EcosystemSpec& spec, std::span<const int> diagnostics,
                          bool has_predictor);

} // namespace barocline::ocean
