#pragma once

#include <barocline/io/input/timeline.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

class Regridder;

/// Matches the `records` of `key` to the mesh. Returns null if they are read cell by cell, and
/// otherwise the interpolation from their grid. Records with the mesh's shape but other coordinates
/// need `requests_interpolation`. Throws InputError.
std::shared_ptr<const Regridder> place_records(std::vector<io::Record>& records, const Mesh& mesh,
                                               const Placement& placement, const std::string& key,
                                               bool requests_interpolation);

/// Interpolates a series to time 0. Throws InputError unless it covers that time.
io::Record interpolate_to_start(std::vector<io::Record> records,
                                const io::TimeReference& time_reference, bool repeats);

} // namespace barocline::ocean
