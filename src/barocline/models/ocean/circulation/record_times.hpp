#pragma once
// The time axis of the run, and the consistency of the record times of the forcing fields.

#include <barocline/models/ocean/circulation/forcing_config.hpp>
#include <barocline/models/ocean/time_config.hpp>

#include <span>

namespace barocline::ocean {

/// Returns the calendar and start date of the run. By default they are the calendar and the lower
/// time bound of the first series in `all_records` that has dates. Throws InputError.
io::TimeReference find_time_reference(const TimeConfig& config, TimeInterpolation interpolation,
                                      std::span<const std::vector<io::Record>> all_records);

/// Whether two inputs have the same record times, within one minute.
bool has_same_times(const MeshInput& first, const MeshInput& second);

/// Throws InputError unless two inputs have matching records. One record of a pair may be a time
/// mean and the other an instantaneous value.
void check_matching_records(const io::Case& settings, const io::TimeReference& time_reference,
                            const MeshInput& first, const MeshInput& second);

} // namespace barocline::ocean
