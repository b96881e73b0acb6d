#pragma once
// The schedules for ragged columns, and InTeams.
// Every included schedule is compiled with the kernels, so prefer the individual contracts.

#include <barocline/exec/schedules/in_teams/contract.hpp>
#include <barocline/exec/schedules/over_ragged/contract.hpp>
#include <barocline/exec/schedules/through_columns/contract.hpp>
