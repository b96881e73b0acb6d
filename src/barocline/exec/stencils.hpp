#pragma once
// The stencil schedules and OverItems, in addition to those of schedules.hpp.
// Every included schedule is compiled with the kernels, so prefer the individual contracts.

#include <barocline/exec/schedules.hpp>
#include <barocline/exec/schedules/down_and_up/contract.hpp>
#include <barocline/exec/schedules/over_faces/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/over_levels/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>
