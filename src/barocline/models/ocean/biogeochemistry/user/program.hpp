#pragma once

#include <barocline/models/ocean/biogeochemistry/user/custom_model.hpp>
#include <barocline/models/ocean/biogeochemistry/user/network.hpp>

namespace barocline::ocean {

/// What `CustomModel` interprets, in host memory.
struct ReactionProgram {
  ProgramLayout layout;
  int register_count = 0;
  std::vector<Instruction<double>> instructions;
  std::vector<ProgramTerm<double>> terms;
  std::map<std::size_t, io::KeyOrigin> action_keys; ///< by the index of the instruction
};

/// Sinking group n is that of `network.sinking[n]`.
ReactionProgram compile_network(const ReactionNetwork& network);

} // namespace barocline::ocean
