#include <barocline/cli/program.hpp>

int main(int argc, char** argv) { return barocline::cli::run_program(argc, argv); }
