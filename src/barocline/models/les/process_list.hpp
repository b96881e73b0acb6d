#pragma once

#include <barocline/physics/process.hpp>

namespace barocline::les {

/// The processes of the model in the order in which they are called, with `additional_processes`
/// before the built-in ones.
std::vector<physics::ProcessType>
make_process_list(std::vector<physics::ProcessType> additional_processes = {});

/// The keys of the dynamical core and of `processes`.
io::Schema make_schema(const std::vector<physics::ProcessType>& processes = make_process_list());

} // namespace barocline::les
