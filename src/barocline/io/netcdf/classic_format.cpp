// Operations on the byte layout of the classic formats, which NetCDF-C does not expose.

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <array>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <netcdf.h>

namespace barocline::io {

NetcdfFile::ClassicLayout NetcdfFile::read_classic_layout() const {
  const auto lock = lock_library();
  int format = 0;
  int dimension_count = 0;
  int record_dimension = 0;
  check(nc_inq_format(id_, &format));
  check(nc_inq(id_, &dimension_count, nullptr, nullptr, &record_dimension));

  // A writer may leave padding between the sections of a file, and NetCDF-C does not report the
  // offset of a variable. This walks the header of the classic formats to read each offset.
  const std::size_t count = format == NC_FORMAT_CDF5 ? 8 : 4;
  const std::size_t offset = format == NC_FORMAT_CLASSIC ? 4 : 8;
  constexpr std::size_t tag_bytes = 4;
  std::array<char, NC_MAX_NAME + 1> name{};
  const auto pad_bytes = [](std::size_t bytes) { return bytes + -bytes % 4; };
  const auto count_name_bytes = [&] { return count + pad_bytes(std::strlen(name.data())); };
  const auto get_type_size = [&](nc_type type) {
    std::size_t bytes = 0;
    check(nc_inq_type(id_, type, nullptr, &bytes));
    return bytes;
  };
  const auto count_attribute_bytes = [&](int variable) {
    std::size_t bytes = tag_bytes + count;
    for (int n = 0; nc_inq_attname(id_, variable, n, name.data()) == NC_NOERR; ++n) {
      nc_type type = NC_NAT;
      std::size_t length = 0;
      check(nc_inq_att(id_, variable, name.data(), &type, &length));
      bytes += count_name_bytes() + tag_bytes + count + pad_bytes(length * get_type_size(type));
    }
    return bytes;
  };
  std::size_t header = tag_bytes + count + 2 * (tag_bytes + count) + count_attribute_bytes(global);
  std::size_t records = 0;
  for (int dimension = 0; dimension < dimension_count; ++dimension) {
    std::size_t length = 0;
    check(nc_inq_dim(id_, dimension, name.data(), &length));
    if (dimension == record_dimension) records = length;
    header += count_name_bytes() + count;
  }

  std::ifstream file(path_, std::ios::binary);
  ClassicLayout layout{.record_count = records};
  std::vector<double> record_variable_bytes;
  for (int variable = 0; variable < count_variables(); ++variable) {
    nc_type type = NC_NAT;
    const std::vector<Dimension> shape = get_dimensions(variable);
    header += count_attribute_bytes(variable);
    check(nc_inq_var(id_, variable, name.data(), &type, nullptr, nullptr, nullptr));
    header += count_name_bytes() + count * (shape.size() + 2) + tag_bytes + offset;
    file.seekg(static_cast<std::streamoff>(header - offset));
    double begin = 0;
    for (std::size_t n = 0; n < offset; ++n) begin = 256 * begin + file.get();
    auto bytes = static_cast<double>(get_type_size(type));
    for (const Dimension& dimension : shape)
      bytes *= dimension.is_unlimited ? 1 : static_cast<double>(dimension.length);
    const bool has_records = !shape.empty() && shape.front().is_unlimited;
    if (has_records) record_variable_bytes.push_back(bytes);
    layout.variables.push_back({begin, bytes, has_records});
  }
  layout.header_bytes = static_cast<double>(header);
  for (const double bytes : record_variable_bytes) // a record of one variable has no padding
    layout.record_bytes += record_variable_bytes.size() == 1 ? bytes : 4 * std::ceil(bytes / 4);
  return layout;
}

void NetcdfFile::check_not_truncated(std::size_t max_records) const {
  if (is_netcdf4() || is_built_in(path_)) return;
  const ClassicLayout layout = read_classic_layout();
  const auto record_count = static_cast<double>(std::min(layout.record_count, max_records));
  double end = layout.header_bytes;
  for (const auto& [offset, size, has_records] : layout.variables)
    if (!has_records) end = std::max(end, offset + size);
    else if (record_count > 0)
      end = std::max(end, offset + size + (record_count - 1) * layout.record_bytes);
  if (const std::size_t size = std::filesystem::file_size(path_); static_cast<double>(size) < end)
    throw InputError(
        fmt::format("{} is truncated: expected at least {:.0f} bytes from its header, got {}",
                    path_.string(), end, size));
}

void set_record_count(const std::filesystem::path& path, std::uint64_t count) {
  // NetCDF-C cannot reduce the record count.
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  std::string magic(record_count_offset, '\0');
  file.read(magic.data(), std::ssize(magic));
  if (magic != "CDF\x05")
    throw InputError(path.string() + ": expected a CDF-5 file, got another format");
  file.seekp(std::ssize(magic));
  for (int shift = 56; shift >= 0; shift -= 8) file.put(static_cast<char>(count >> shift));
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path.string());
}

} // namespace barocline::io
