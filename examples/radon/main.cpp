// The barocline command, with the radon process added to the les model.

#include "radon.hpp"

#include <barocline/cli/program.hpp>
#include <barocline/models/les/les.hpp>

int main(int argc, char** argv) {
  return barocline::cli::run_program(argc, argv,
                                     {barocline::les::make_model_type({radon::make_radon_type()})});
}
