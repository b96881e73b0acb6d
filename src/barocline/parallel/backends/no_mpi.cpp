// Replaces the MPI back end in a build without MPI.

#include <barocline/core/errors.hpp>
#include <barocline/parallel/communicator.hpp>

namespace barocline::parallel {

std::unique_ptr<Communicator> make_world_communicator() {
  if (const int rank_count = get_launched_rank_count(); rank_count > 1)
    throw InputError("ranks: expected 1, since this build has no MPI, got " +
                     std::to_string(rank_count) +
                     "; for several ranks, install MPI and PnetCDF and build from source");
  return make_serial_communicator();
}

std::unique_ptr<Communicator> make_from_fortran_handle(int /*handle*/) {
  throw InputError("this build has no MPI; install MPI and PnetCDF and build from source");
}

std::string get_mpi_library_version() { return {}; }

} // namespace barocline::parallel
