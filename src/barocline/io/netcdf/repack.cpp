#include <barocline/io/netcdf/repack.hpp>

#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/netcdf.hpp>
#include <barocline/io/temporary_file.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <functional>
#include <numeric>
#include <system_error>
#include <unistd.h>

namespace barocline::io {
namespace {

using Block = NetcdfFile::Block;

/// Complete rows, planes or records, up to about 2 MiB. A chunk of a field never spans two records,
/// so that each record can be read separately.
std::vector<std::size_t> choose_chunk_shape(std::vector<std::size_t> lengths) {
  std::size_t capacity = std::size_t{1} << 18;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    lengths[axis] =
        axis == 0 && lengths.size() > 2 ? 1 : std::clamp<std::size_t>(lengths[axis], 1, capacity);
    capacity /= lengths[axis];
  }
  return lengths;
}

void for_each_chunk(
    const NetcdfFile& file, const std::atomic<bool>& interrupt,
    const std::function<void(int, const Block&, const std::vector<double>&)>& visit) {
  std::vector<double> values;
  for (int variable = 0; variable < file.count_variables(); ++variable) {
    const std::vector<std::size_t> lengths = file.get_full_block(variable).count,
                                   chunk = choose_chunk_shape(lengths);
    Block block{std::vector<std::size_t>(lengths.size()), chunk};
    while (block.start[0] < lengths[0]) {
      if (interrupt) throw std::runtime_error("interrupted by a signal; no data was lost");
      for (std::size_t axis = 0; axis < lengths.size(); ++axis)
        block.count[axis] = std::min(chunk[axis], lengths[axis] - block.start[axis]);
      values.resize(
          std::reduce(block.count.begin(), block.count.end(), std::size_t{1}, std::multiplies()));
      file.read(variable, block, values.data());
      visit(variable, block, values);
      for (std::size_t axis = lengths.size() - 1;
           (block.start[axis] += chunk[axis]) >= lengths[axis] && axis > 0; --axis)
        block.start[axis] = 0;
    }
  }
}

void copy_records(const NetcdfFile& source, const std::filesystem::path& path, FileFormat format,
                  const std::atomic<bool>& interrupt) {
  using Mode = NetcdfFile::Mode;
  NetcdfFile target(path, format == FileFormat::cdf5 ? Mode::create : Mode::create_netcdf4);
  target.copy_definitions(source);
  for (int variable = 0; format == FileFormat::netcdf4 && variable < source.count_variables();
       ++variable)
    target.enable_compression(variable, choose_chunk_shape(source.get_full_block(variable).count));
  target.end_definitions();
  for_each_chunk(source, interrupt,
                 [&](int variable, const Block& block, const std::vector<double>& values) {
                   target.write(variable, block, values.data());
                 });
  target.sync();
}

void check_copy(const NetcdfFile& original, const std::filesystem::path& path,
                const std::atomic<bool>& interrupt) {
  const NetcdfFile copy(path, NetcdfFile::Mode::read);
  std::vector<double> copied_values;
  for_each_chunk(
      original, interrupt,
      [&](int variable, const Block& block, const std::vector<double>& values) {
        copied_values.resize(values.size());
        copy.read(variable, block, copied_values.data());
        if (std::memcmp(copied_values.data(), values.data(), values.size() * sizeof(double)) != 0)
          throw std::runtime_error(path.string() +
                                   ": verification failed: the values differ from those written");
      });
}

/// NetCDF reports every failed HDF5 write as "HDF error". This tries to extend `copy`, and throws
/// the file system's error if that fails.
void check_disk_space(const std::filesystem::path& copy, const std::filesystem::path& original) {
  constexpr off_t probe_bytes = 4 << 20;
  const int file = open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const int error = file < 0 ? errno : posix_fallocate(file, lseek(file, 0, SEEK_END), probe_bytes);
  if (file >= 0) close(file);
  if (error != 0)
    throw std::system_error(
        error, std::generic_category(),
        fmt::format("{} is unchanged: cannot write its copy {}", original.string(), copy.string()));
}

} // namespace

void disable_hdf5_exit_handler() {
  // HDF5 is optional in NetCDF, so it is not linked.
  if (const auto disable = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "H5dont_atexit")))
    disable();
}

void convert_file_format(const std::filesystem::path& path, FileFormat format,
                         const std::atomic<bool>& interrupt) {
  const auto lock = NetcdfFile::lock_library();
  const NetcdfFile original(path, NetcdfFile::Mode::read);
  if (original.is_netcdf4() == (format == FileFormat::netcdf4)) return;
  original.check_not_truncated();
  const TemporaryFile copy(path);
  try {
    copy_records(original, copy.get_path(), format, interrupt);
    flush_to_disk(copy.get_path());
    check_copy(original, copy.get_path(), interrupt);
  } catch (const std::exception&) {
    check_disk_space(copy.get_path(), path);
    throw;
  }
  std::filesystem::permissions(copy.get_path(), std::filesystem::status(path).permissions());
  copy.commit();
}

} // namespace barocline::io
