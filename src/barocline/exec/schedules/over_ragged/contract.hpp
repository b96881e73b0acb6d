#pragma once

#include <barocline/exec/ragged_columns.hpp>

namespace barocline::exec {

/// Calls `kernel(site, emit)` for every slot of `kernel.ragged_grid`; see `RaggedKernel`. The
/// kernel computes the terms common to all tracers, and then calls `emit(compute_values)` if it has
/// tracers. `compute_values(tracer)` returns an array for each of `kernel.count` tracers; the
/// arrays are stored consecutively in `kernel.to`. `site` has a type `Value`, and provides:
///   shift_by<axis, shift>()   a neighbour; along z, values beyond the column are undefined
///   (field), (tracers, n)     loads a value that the launch does not write
///   store(field, value)
///   load_column_value(field)  loads from a 2-D field with one value per column
struct OverRagged {};

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_ragged/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_ragged/cpu.hpp>
#endif
