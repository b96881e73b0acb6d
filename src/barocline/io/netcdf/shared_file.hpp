#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/io/netcdf/gathered_dimension.hpp>
#include <barocline/parallel/communicator.hpp>

#include <variant>

namespace barocline::io {

/// Values on the host, which are converted to the type of the variable that they are written to.
using AnyValues = std::variant<const float*, const double*, const std::int64_t*>;

/// An existing CDF-5 file whose variables all ranks fill together. Every function is collective,
/// and throws on all ranks or on none.
class SharedFile {
public:
  virtual ~SharedFile() = default;

  /// A rank with nothing to write passes an empty block.
  virtual void write(const std::string& variable, const NetcdfFile::Block& block,
                     AnyValues values) = 0;
  /// Writes ascending `ranges` of a variable with one dimension, besides that of any `record`.
  virtual void write_ranges(const std::string& variable, std::optional<std::size_t> record,
                            std::span<const ListRange> ranges, AnyValues values) = 0;

  /// A record becomes visible to readers in `end_record`, which writes its `time`.
  virtual void begin_record(std::size_t record) = 0;
  virtual void end_record(std::size_t record, double time) = 0;

  /// Values that precede neither this call nor `end_record` may be discarded.
  virtual void flush_to_disk() = 0;
};

std::unique_ptr<SharedFile> open_shared_file(const std::filesystem::path& path,
                                             parallel::Communicator& ranks);

/// Implements `open_shared_file` for one rank.
std::unique_ptr<SharedFile> open_serial_file(const std::filesystem::path& path);
/// Implements `open_shared_file` for several ranks. Defined only in a build with MPI.
std::unique_ptr<SharedFile> open_with_pnetcdf(const std::filesystem::path& path,
                                              parallel::Communicator& ranks);

/// Converts a box to a block on (z, y, x).
NetcdfFile::Block to_block(const exec::Box& box);

} // namespace barocline::io
