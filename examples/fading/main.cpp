// The barocline command, with the ecosystem `fading` added to the ocean model.

#include "fading.hpp"

#include <barocline/cli/program.hpp>
#include <barocline/models/ocean/ocean.hpp>

int main(int argc, char** argv) {
  using namespace barocline;
  return cli::run_program(argc, argv, {ocean::model_type({ocean::biology_of<Fading>()})});
}
