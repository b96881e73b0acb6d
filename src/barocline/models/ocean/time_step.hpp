#pragma once

#include <barocline/models/ocean/model_setup.hpp>

namespace barocline::ocean {

/// Returns the number of substeps that a step of `dt` seconds needs. `stability_rate` is the
/// inverse of the maximum stable step, in 1/s. Throws InputError if the number is 1e6 or more.
std::int64_t count_substeps(const ModelSetup& setup, double stability_rate, double dt);

/// Returns the length of the step that starts at `time`, in s.
double compute_time_step(const ModelSetup& setup, double stability_rate, double time);

/// Describes how the time step is chosen, for the run log.
std::string describe_time_step(const TimeConfig& config);

} // namespace barocline::ocean
