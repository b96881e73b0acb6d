#include <barocline/io/netcdf/block_chunks.hpp>
#include <barocline/io/netcdf/shared_file.hpp>
#include <barocline/parallel/backends/mpi.hpp>

#include <array>
#include <cerrno>
#include <cmath>
#include <fcntl.h>
#include <numeric>
#include <pnetcdf.h>
#include <system_error>
#include <unistd.h>

namespace barocline::io {
namespace {

/// Some MPI-IO libraries hang on a full disk, or do not report it. The space is therefore allocated
/// in advance, on file systems that support `fallocate`.
void allocate_file_range(const std::filesystem::path& path, MPI_Offset start, MPI_Offset bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const int error = file < 0 || fallocate(file, 0, start, bytes) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0 && error != EOPNOTSUPP && error != ENOSYS)
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

MPI_Datatype get_mpi_type(const AnyValues& values) {
  return std::array{MPI_FLOAT, MPI_DOUBLE, MPI_LONG_LONG_INT}.at(values.index());
}

class PnetcdfFile final : public SharedFile {
public:
  PnetcdfFile(std::filesystem::path path, parallel::Communicator& ranks)
      : path_(std::move(path)), ranks_(ranks) {
    ranks.run_on_root([&] {
      allocate_file_range(path_, 0, static_cast<MPI_Offset>(std::filesystem::file_size(path_)));
    });
    check_status(ncmpi_open(parallel::to_mpi(ranks), path_.c_str(), NC_WRITE, MPI_INFO_NULL, &id_));
  }
  PnetcdfFile(const PnetcdfFile&) = delete;
  PnetcdfFile& operator=(const PnetcdfFile&) = delete;
  ~PnetcdfFile() override { ncmpi_close(id_); }

  void write(const std::string& variable, const NetcdfFile::Block& block,
             AnyValues values) override {
    // PnetCDF rejects a request above 2 GiB. The calls are collective, so a rank with fewer chunks
    // than another adds empty ones.
    std::vector<BlockChunk> chunks =
        split_block(block, parallel::default_chunk_bytes / sizeof(double));
    const BlockChunk empty_chunk{{block.start, std::vector<std::size_t>(block.count.size())}, 0};
    chunks.resize(ranks_.all_reduce_value<std::uint64_t>(chunks.size(), parallel::ReduceOp::max),
                  empty_chunk);
    for (const auto& [chunk, offset] : chunks) {
      const std::vector<MPI_Offset> start(chunk.start.begin(), chunk.start.end());
      const std::vector<MPI_Offset> count(chunk.count.begin(), chunk.count.end());
      const void* first =
          std::visit([&](const auto* typed) -> const void* { return typed + offset; }, values);
      check_status(ncmpi_put_vara_all(
          id_, get_variable_id(variable), start.data(), count.data(), first,
          std::reduce(count.begin(), count.end(), MPI_Offset{1}, std::multiplies()),
          get_mpi_type(values)));
    }
  }

  void write_ranges(const std::string& variable, std::optional<std::size_t> record,
                    std::span<const ListRange> ranges, AnyValues values) override {
    // The start and then the count of each range, as (record, position).
    std::vector<std::array<MPI_Offset, 4>> blocks;
    MPI_Offset value_count = 0;
    for (const auto& [start, count] : ranges) {
      blocks.push_back({static_cast<MPI_Offset>(record.value_or(0)), static_cast<MPI_Offset>(start),
                        1, static_cast<MPI_Offset>(count)});
      value_count += blocks.back().back();
    }
    std::vector<MPI_Offset*> starts, counts;
    for (auto& block : blocks) {
      starts.push_back(block.data() + (record ? 0 : 1));
      counts.push_back(starts.back() + 2);
    }
    const void* first = std::visit([](const void* typed) { return typed; }, values);
    check_status(ncmpi_put_varn_all(id_, get_variable_id(variable), static_cast<int>(ranges.size()),
                                    starts.data(), counts.data(), first, value_count,
                                    get_mpi_type(values)));
  }

  // PnetCDF updates the record count only at a record's first write. This makes that write, and
  // then resets the count until `end_record`.
  void begin_record(std::size_t record) override {
    MPI_Offset first_offset = 0;
    MPI_Offset bytes = 0;
    check_status(ncmpi_inq_varoffset(id_, get_variable_id("time"),
                                     &first_offset)); // time is the first record variable
    check_status(ncmpi_inq_recsize(id_, &bytes));
    ranks_.run_on_root([&] {
      allocate_file_range(path_, first_offset + static_cast<MPI_Offset>(record) * bytes, bytes);
    });
    write_time(record, std::nan(""));
    ranks_.run_on_root([&] { set_record_count(path_, record); });
  }

  void end_record(std::size_t record, double time) override {
    write_time(record, time);
    ranks_.run_on_root([&] { set_record_count(path_, record + 1); });
  }

  void flush_to_disk() override { check_status(ncmpi_sync(id_)); }

private:
  void check_status(int status) {
    ranks_.together([&] {
      if (status != NC_NOERR)
        throw std::runtime_error("cannot write " + path_.string() + ": " + ncmpi_strerror(status));
    });
  }

  int get_variable_id(const std::string& variable) {
    int id = 0;
    check_status(ncmpi_inq_varid(id_, variable.c_str(), &id));
    return id;
  }

  void write_time(std::size_t record, double time) {
    write("time", {{record}, {ranks_.is_root() ? 1U : 0U}}, &time);
  }

  std::filesystem::path path_;
  parallel::Communicator& ranks_;
  int id_ = -1;
};

} // namespace

std::unique_ptr<SharedFile> open_with_pnetcdf(const std::filesystem::path& path,
                                              parallel::Communicator& ranks) {
  return std::make_unique<PnetcdfFile>(path, ranks);
}

} // namespace barocline::io
