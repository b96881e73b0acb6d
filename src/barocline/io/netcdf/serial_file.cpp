// The SharedFile of one rank. It writes the bytes of CDF-5 itself: NetCDF-C reads each block before
// it writes it, and its global lock would delay the threads that read input files.

#include <barocline/io/buffered_file.hpp>
#include <barocline/io/netcdf/shared_file.hpp>

#include <bit>
#include <cstring>
#include <map>

namespace barocline::io {
namespace {

template <class Stored, class Source>
void encode_big_endian(const Source* values, std::span<std::byte> bytes) {
  using Word = std::conditional_t<sizeof(Stored) == 4, std::uint32_t, std::uint64_t>;
  for (std::size_t n = 0; n < bytes.size() / sizeof(Word); ++n) {
    auto word = std::bit_cast<Word>(static_cast<Stored>(values[n]));
    if constexpr (std::endian::native == std::endian::little) word = std::byteswap(word);
    std::memcpy(bytes.data() + n * sizeof(Word), &word, sizeof(Word));
  }
}

class SerialFile final : public SharedFile {
public:
  explicit SerialFile(const std::filesystem::path& path) : file_(path) {
    const NetcdfFile header(path, NetcdfFile::Mode::read);
    const NetcdfFile::ClassicLayout layout = header.read_classic_layout();
    record_bytes_ = static_cast<std::uint64_t>(layout.record_bytes);
    for (int id = 0; id < header.count_variables(); ++id)
      variables_[header.get_variable_name(id)] = {
          static_cast<std::uint64_t>(layout.variables[id].offset), header.get_precision(id),
          header.get_dimensions(id)};
  }

  void write(const std::string& name, const NetcdfFile::Block& block, AnyValues values) override {
    const StoredVariable& variable = variables_.at(name);
    std::size_t count = 1;
    for (const std::size_t length : block.count) count *= length;
    if (count == 0) return;
    const std::size_t row_length = variable.dimensions.back().is_unlimited ? 1 : block.count.back();
    for (std::size_t first = 0; first < count; first += row_length) {
      std::size_t record = 0, position = 0;
      for (std::size_t axis = block.count.size(), stride = 1, rest = first; axis-- > 0;) {
        const std::size_t index = block.start[axis] + rest % block.count[axis];
        if (variable.dimensions[axis].is_unlimited) record = index;
        else position += index * stride;
        rest /= block.count[axis];
        stride *= variable.dimensions[axis].length;
      }
      write_range(variable, record, {position, row_length}, values);
    }
  }

  void write_ranges(const std::string& name, std::optional<std::size_t> record,
                    std::span<const ListRange> ranges, AnyValues values) override {
    for (const ListRange& range : ranges)
      write_range(variables_.at(name), record.value_or(0), range, values);
  }

  void begin_record(std::size_t /*record*/) override {}

  void end_record(std::size_t record, double time) override {
    write("time", {{record}, {1}}, &time);
    file_.flush(); // before the record count, which makes the record visible
    const std::uint64_t count = record + 1;
    encode_big_endian<std::uint64_t>(&count,
                                     file_.reserve_elements(record_count_offset, 1, sizeof count));
    file_.flush();
  }

  void flush_to_disk() override { file_.flush_to_disk(); }

private:
  struct StoredVariable {
    std::uint64_t offset;
    Precision precision;
    std::vector<NetcdfFile::Dimension> dimensions;
  };

  /// Advances `values` past the range.
  void write_range(const StoredVariable& variable, std::size_t record, ListRange range,
                   AnyValues& values) {
    const std::uint64_t offset = variable.offset + record * record_bytes_;
    std::visit(
        [&](auto& first) {
          switch (variable.precision) {
          case Precision::float32: return write_as<float>(offset, range, first);
          case Precision::float64: return write_as<double>(offset, range, first);
          case Precision::int64: return write_as<std::int64_t>(offset, range, first);
          case Precision::int32: return write_as<std::int32_t>(offset, range, first);
          }
        },
        values);
  }

  template <class Stored, class Source>
  void write_as(std::uint64_t variable_offset, ListRange range, const Source*& values) {
    while (range.count > 0) {
      const std::span<std::byte> bytes = file_.reserve_elements(
          variable_offset + range.start * sizeof(Stored), range.count, sizeof(Stored));
      encode_big_endian<Stored>(values, bytes);
      const std::size_t count = bytes.size() / sizeof(Stored);
      values += count;
      range = {range.start + count, range.count - count};
    }
  }

  BufferedFile file_;
  std::uint64_t record_bytes_ = 0;
  std::map<std::string, StoredVariable> variables_;
};

} // namespace

std::unique_ptr<SharedFile> open_serial_file(const std::filesystem::path& path) {
  return std::make_unique<SerialFile>(path);
}

} // namespace barocline::io
