#pragma once
// Writes the binary files of Rayleigh's output, one variable of one record at a time.

#include <barocline/io/netcdf/netcdf.hpp>
#include <barocline/models/shell/config.hpp>
#include <barocline/models/shell/rayleigh/output_kinds.hpp>

#include <fstream>

namespace barocline::shell::rayleigh {

/// A stream of native int32 and float64 values. A failed write throws.
class BinaryWriter {
public:
  static constexpr std::int32_t byte_order_tag = 314;

  explicit BinaryWriter(const std::filesystem::path& path);

  void write_integers(const std::vector<std::int32_t>& values) {
    write_bytes(std::as_bytes(std::span(values)));
  }
  void write_reals(std::span<const double> values) { write_bytes(std::as_bytes(values)); }
  void close_file() { file_.close(); }

private:
  void write_bytes(std::span<const std::byte> bytes);

  std::ofstream file_;
};

/// The grid to which the indices and the volumes of an export refer.
struct ExportGrid {
  std::vector<double> radii;                 ///< descending
  std::vector<double> latitudes, longitudes; ///< ascending, in degrees
};

struct ExportedRecord {
  std::size_t index; ///< in the stream's file
  std::int32_t iteration;
  double time;
};

/// The variables of one kind in a record file.
struct ExportedStream {
  const OutputKind& kind;
  const io::NetcdfFile& file;
  std::map<int, std::string> variables; ///< by quantity code
};

/// Writes a file of any kind but the volumes.
void write_records(const ExportedStream& stream, std::span<const ExportedRecord> records,
                   const ExportGrid& grid, BinaryWriter& writer);

/// Writes the file that describes the grid of the volumes.
void write_volume_grid(const ExportGrid& grid, BinaryWriter& writer);
/// Interpolates one record of the field `variable` from the grid of `config` to `grid`. `is_odd` is
/// that of `NodeProperties`.
void write_volume(const io::NetcdfFile& file, int variable, std::size_t record, bool is_odd,
                  const Config& config, const ExportGrid& grid, BinaryWriter& writer);

} // namespace barocline::shell::rayleigh
