#pragma once
// Records that are computed from a stored one as they are read.

#include <barocline/io/input/dataset.hpp>

namespace barocline::ocean {

/// Returns the mean of each value of `centred` and of its neighbour at `offset`, 1 or -1, along
/// `axis`. A value without a neighbour is unchanged.
io::RecordData average_to_faces(const io::RecordData& centred, exec::Axis axis, int offset,
                                bool is_periodic = false);

/// Returns `stored` cropped to the shape `cells`, or padded to it with missing values.
io::RecordData resize_record(const io::RecordData& stored, exec::Index3 cells);

} // namespace barocline::ocean
