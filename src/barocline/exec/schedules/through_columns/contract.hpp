#pragma once

#include <barocline/exec/ragged_columns.hpp>

namespace barocline::exec {

/// OverRagged, fused with a recurrence down and up each column. The kernel calls
/// `emit(coefficients, compute_value)` with two coefficients for the cell, and provides:
///   compute_links(first, second, carried&)  converts the coefficients, from the top down, into the
///                                           weights of the cells above and below
///   apply_link(value, neighbour, link)      one step of the recurrence
/// `kernel.to` may alias an input that is read along z only. It never receives -0, because the sign
/// of a zero could depend on undefined values.
struct ThroughColumns {};

template <class Kernel, class Accessor>
concept ColumnKernel = RaggedKernel<Kernel, Accessor> &&
                       requires(const Kernel& kernel, typename Kernel::Real coefficient,
                                double& carry, typename Accessor::Value value) {
                         kernel.compute_links(coefficient, coefficient, carry);
                         {
                           kernel.apply_link(value, value, value)
                         } -> std::same_as<typename Accessor::Value>;
                       };

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/through_columns/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/through_columns/cpu.hpp>
#endif
