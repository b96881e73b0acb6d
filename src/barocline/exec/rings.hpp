#pragma once
// The schedule OverRings, in addition to those of schedules.hpp.
// Every included schedule is compiled with the kernels, so prefer the individual contracts.

#include <barocline/exec/schedules.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>
