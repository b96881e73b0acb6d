#pragma once
// The schedules OverCells, OverLines and Reduction.
// Every included schedule is compiled with the kernels, so prefer the individual contracts.

#include <barocline/exec/atomic.hpp>
#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/exec/schedules/reduction/contract.hpp>
