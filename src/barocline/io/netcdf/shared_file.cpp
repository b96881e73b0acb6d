#include <barocline/io/netcdf/shared_file.hpp>

namespace barocline::io {

std::unique_ptr<SharedFile> open_shared_file(const std::filesystem::path& path,
                                             [[maybe_unused]] parallel::Communicator& ranks) {
#ifdef BAROCLINE_HAS_MPI
  if (ranks.size() > 1) return open_with_pnetcdf(path, ranks);
#endif
  return open_serial_file(path);
}

NetcdfFile::Block to_block(const exec::Box& box) {
  const auto to_slowest_first = [](exec::Index3 index) {
    return std::vector{static_cast<std::size_t>(index.z), static_cast<std::size_t>(index.y),
                       static_cast<std::size_t>(index.x)};
  };
  return {to_slowest_first(box.start), to_slowest_first(box.cells)};
}

} // namespace barocline::io
