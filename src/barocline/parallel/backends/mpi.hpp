#pragma once

#include <barocline/parallel/communicator.hpp>

#include <mpi.h>

namespace barocline::parallel {

/// MPI's counts are `int`, so a longer transfer is split into chunks of at most this size.
inline constexpr std::size_t default_chunk_bytes = std::size_t{1} << 30;

/// Duplicates the communicator `ranks` of a caller that has initialised MPI, such as a coupler.
/// Output overlaps with time stepping only with MPI_THREAD_MULTIPLE.
std::unique_ptr<Communicator> from_mpi(MPI_Comm ranks,
                                       std::size_t chunk_bytes = default_chunk_bytes);

/// The MPI_Comm of `ranks`, for which `is_mpi` must be true.
MPI_Comm to_mpi(Communicator& ranks);

} // namespace barocline::parallel
