#pragma once

#include <barocline/models/les/namespace.hpp>
#include <barocline/physics/scalar.hpp>

namespace barocline::les {

/// The value below which transport must not take `scalar` during `step`. It is 0 unless the state
/// or a prescribed sink is below 0, and empty for a signed scalar, whose fluxes are not limited.
/// `range` is that of the current values, and `source_range` that of the source before its factor.
std::optional<double> find_lower_bound(const Scalar& scalar, const numerics::BoxGrid& grid,
                                       ValueRange range, ValueRange source_range,
                                       const InputTime& step);

} // namespace barocline::les
