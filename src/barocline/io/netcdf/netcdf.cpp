#include <barocline/io/netcdf/netcdf.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <array>
#include <dirent.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <limits>
#include <memory>
#include <mutex>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <numeric>

namespace barocline::io {
namespace {

/// The block size of the classic formats. The library buffers two adjacent blocks.
constexpr std::size_t block_bytes = std::size_t{128} << 10;

/// NetCDF probes files with HDF5 calls that are expected to fail, and disables HDF5's error
/// printing only on the first thread. HDF5 is optional in NetCDF, so it is not linked.
bool disable_hdf5_error_printing() {
  using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  const auto set_printer = reinterpret_cast<SetPrinter>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"));
  return set_printer != nullptr && set_printer(0, nullptr, nullptr) == 0;
}

bool is_text_type(nc_type type) { return type == NC_CHAR || type == NC_STRING; }

constexpr std::array types_by_precision{NC_FLOAT, NC_DOUBLE, NC_INT64, NC_INT};

static_assert(std::is_same_v<std::int64_t, long>, "the _long functions transfer 64-bit integers");

} // namespace

std::unique_lock<std::recursive_mutex> NetcdfFile::lock_library() {
  static std::recursive_mutex library_mutex;
  std::unique_lock lock(library_mutex);
  [[maybe_unused]] thread_local const bool is_printing_disabled = disable_hdf5_error_printing();
  return lock;
}

NetcdfFile::NetcdfFile(const std::filesystem::path& path, Mode mode) : path_(path), mode_(mode) {
  const auto lock = lock_library();
  if (const auto bytes = find_built_in(path); bytes && mode == Mode::read) {
    // The library only reads what it is given.
    check(
        nc_open_mem("built-in", NC_NOWRITE, bytes->size(), const_cast<char*>(bytes->data()), &id_));
    return;
  }
  // A plain absolute path, because the library would fetch anything that looks like a URL.
  std::filesystem::path local = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  // For NetCDF-4 it replaces each backslash by a slash, so it gets such a directory by descriptor.
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(
      local.native().contains('\\') ? opendir(local.parent_path().c_str()) : nullptr, closedir);
  if (directory) local = fmt::format("/proc/self/fd/{}", dirfd(directory.get())) / local.filename();
  std::size_t buffer_bytes = block_bytes;
  if (mode == Mode::create) check(nc__create(local.c_str(), NC_64BIT_DATA, 0, &buffer_bytes, &id_));
  else if (mode == Mode::create_netcdf4) check(nc_create(local.c_str(), NC_NETCDF4, &id_));
  else if (mode == Mode::append) check(nc__open(local.c_str(), NC_WRITE, &buffer_bytes, &id_));
  else {
    const int status = nc__open(local.c_str(), NC_NOWRITE, &buffer_bytes, &id_);
    // The system's errors are positive and explain themselves, but for this one.
    check(status, status < 0 || status == EINVAL ? "it is truncated, damaged or not NetCDF" : "");
  }
  if (mode != Mode::read) nc_set_fill(id_, NC_NOFILL, nullptr);
}

NetcdfFile::~NetcdfFile() {
  const auto lock = lock_library();
  nc_close(id_);
}

void NetcdfFile::check(int status, std::string_view context) const {
  if (status == NC_NOERR) return;
  const std::string message = fmt::format("{}: {}{}{}", path_.string(), context,
                                          context.empty() ? "" : ": ", nc_strerror(status));
  if (mode_ == Mode::read) throw InputError("cannot read " + message);
  throw std::runtime_error("cannot write " + message);
}

int NetcdfFile::add_dimension(const std::string& name, std::size_t length) {
  const auto lock = lock_library();
  int dimension = 0;
  check(nc_def_dim(id_, name.c_str(), length, &dimension), name);
  return dimension;
}

int NetcdfFile::add_variable(const std::string& name, Precision precision,
                             const std::vector<int>& dimensions) {
  const auto lock = lock_library();
  int variable = 0;
  check(nc_def_var(id_, name.c_str(), types_by_precision.at(static_cast<std::size_t>(precision)),
                   static_cast<int>(dimensions.size()), dimensions.data(), &variable),
        name);
  return variable;
}

void NetcdfFile::set_attribute(int variable, const std::string& name, const std::string& text) {
  const auto lock = lock_library();
  if (!text.empty())
    check(nc_put_att_text(id_, variable, name.c_str(), text.size(), text.data()), name);
}

void NetcdfFile::set_attribute(int variable, const std::string& name, double number) {
  const auto lock = lock_library();
  check(nc_put_att_double(id_, variable, name.c_str(), NC_DOUBLE, 1, &number), name);
}

void NetcdfFile::set_float_attribute(int variable, const std::string& name,
                                     std::span<const float> numbers) {
  const auto lock = lock_library();
  check(nc_put_att_float(id_, variable, name.c_str(), NC_FLOAT, numbers.size(), numbers.data()),
        name);
}

void NetcdfFile::set_nan_fill_value(int variable) {
  const auto lock = lock_library();
  const double fill_value = std::numeric_limits<double>::quiet_NaN();
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id_, variable, &type));
  check(nc_put_att_double(id_, variable, "_FillValue", type, 1, &fill_value));
}

void NetcdfFile::copy_definitions(const NetcdfFile& source) {
  const auto lock = lock_library();
  std::array<char, NC_MAX_NAME + 1> name{};
  int dimension_count = 0;
  int record_dimension = 0;
  source.check(nc_inq(source.id_, &dimension_count, nullptr, nullptr, &record_dimension));
  for (int dimension = 0; dimension < dimension_count; ++dimension) {
    std::size_t length = 0;
    source.check(nc_inq_dim(source.id_, dimension, name.data(), &length));
    add_dimension(name.data(), dimension == record_dimension ? unlimited : length);
  }
  for (int variable = global; variable < source.count_variables(); ++variable) {
    if (variable != global) {
      std::vector<int> ids(source.get_dimensions(variable).size());
      source.check(
          nc_inq_var(source.id_, variable, name.data(), nullptr, nullptr, ids.data(), nullptr));
      if (ids.empty()) source.check(NC_EBADTYPE, name.data());
      add_variable(name.data(), source.get_precision(variable), ids);
    }
    for (int n = 0; nc_inq_attname(source.id_, variable, n, name.data()) == NC_NOERR; ++n)
      check(nc_copy_att(source.id_, variable, name.data(), id_, variable), name.data());
  }
}

void NetcdfFile::enable_compression(int variable, const std::vector<std::size_t>& chunk_shape,
                                    int level, bool shuffles) {
  const auto lock = lock_library();
  check(nc_def_var_chunking(id_, variable, NC_CHUNKED, chunk_shape.data()));
  check(nc_def_var_deflate(id_, variable, shuffles ? NC_SHUFFLE : NC_NOSHUFFLE, 1, level));
}

bool NetcdfFile::is_netcdf4() const {
  const auto lock = lock_library();
  int format = 0;
  check(nc_inq_format(id_, &format));
  return format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC;
}

int NetcdfFile::count_variables() const {
  const auto lock = lock_library();
  int count = 0;
  check(nc_inq_nvars(id_, &count));
  return count;
}

void NetcdfFile::end_definitions() {
  const auto lock = lock_library();
  // Records never share the buffer with the header, so the library writes a record before it
  // writes the new record count. In one write, SIGKILL could leave the count without the data.
  check(nc__enddef(id_, 0, 4, 0, 2 * block_bytes));
}

std::optional<int> NetcdfFile::find_variable(const std::string& name) const {
  const auto lock = lock_library();
  int variable = 0;
  if (nc_inq_varid(id_, name.c_str(), &variable) != NC_NOERR) return {};
  return variable;
}

int NetcdfFile::get_variable_id(const std::string& name) const {
  const auto lock = lock_library();
  int variable = 0;
  const int status = nc_inq_varid(id_, name.c_str(), &variable);
  // A truncated header can open as that of a file without variables.
  if (status != NC_NOERR && mode_ == Mode::read) check_not_truncated();
  check(status, name);
  return variable;
}

std::string NetcdfFile::get_variable_name(int variable) const {
  const auto lock = lock_library();
  std::array<char, NC_MAX_NAME + 1> name{};
  check(nc_inq_varname(id_, variable, name.data()));
  return name.data();
}

std::vector<NetcdfFile::Dimension> NetcdfFile::get_dimensions(int variable) const {
  const auto lock = lock_library();
  int rank = 0;
  check(nc_inq_varndims(id_, variable, &rank));
  std::vector<int> ids(rank);
  check(nc_inq_vardimid(id_, variable, ids.data()));
  int record_dimension = 0;
  check(nc_inq_unlimdim(id_, &record_dimension));
  std::vector<Dimension> dimensions;
  for (const int id : ids) {
    std::array<char, NC_MAX_NAME + 1> name{};
    std::size_t length = 0;
    check(nc_inq_dim(id_, id, name.data(), &length));
    dimensions.push_back({name.data(), length, id == record_dimension});
  }
  return dimensions;
}

std::size_t NetcdfFile::get_dimension_length(const std::string& name) const {
  const auto lock = lock_library();
  int dimension = 0;
  std::size_t length = 0;
  check(nc_inq_dimid(id_, name.c_str(), &dimension), name);
  check(nc_inq_dimlen(id_, dimension, &length), name);
  return length;
}

Precision NetcdfFile::get_precision(int variable) const {
  const auto lock = lock_library();
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id_, variable, &type));
  const auto* found = std::ranges::find(types_by_precision, type);
  if (found == types_by_precision.end()) check(NC_EBADTYPE, get_variable_name(variable));
  return static_cast<Precision>(found - types_by_precision.begin());
}

NetcdfFile::Block NetcdfFile::get_full_block(int variable) const {
  Block block;
  for (const Dimension& dimension : get_dimensions(variable)) {
    block.start.push_back(0);
    block.count.push_back(dimension.length);
  }
  return block;
}

std::vector<double> NetcdfFile::read_all(int variable) const {
  const Block block = get_full_block(variable);
  constexpr double max_values = 1 << 24;
  const double count =
      std::accumulate(block.count.begin(), block.count.end(), 1.0, std::multiplies());
  if (count > max_values)
    throw InputError(fmt::format("{} in {}: expected at most 2^24 values, got {:g}",
                                 get_variable_name(variable), path_.string(), count));
  std::vector<double> values(static_cast<std::size_t>(count));
  read(variable, block, values.data());
  return values;
}

bool NetcdfFile::has_attribute(int variable, const std::string& name) const {
  const auto lock = lock_library();
  return nc_inq_attid(id_, variable, name.c_str(), nullptr) == NC_NOERR;
}

std::string NetcdfFile::get_text_attribute(int variable, const std::string& name) const {
  const auto lock = lock_library();
  nc_type type = NC_NAT;
  std::size_t length = 0;
  check(nc_inq_att(id_, variable, name.c_str(), &type, &length), name);
  if (type == NC_STRING && length == 1) {
    char* library_string = nullptr;
    check(nc_get_att_string(id_, variable, name.c_str(), &library_string), name);
    std::string text = library_string != nullptr ? library_string : "";
    nc_free_string(1, &library_string);
    return text;
  }
  std::string text(length, '\0');
  check(nc_get_att_text(id_, variable, name.c_str(), text.data()), name);
  return text;
}

std::optional<double> NetcdfFile::find_number_attribute(int variable,
                                                        const std::string& name) const {
  const std::vector<double> numbers = get_numbers_attribute(variable, name);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

int NetcdfFile::get_attribute_type(int variable, const std::string& name) const {
  const auto lock = lock_library();
  nc_type type = NC_NAT;
  return nc_inq_atttype(id_, variable, name.c_str(), &type) == NC_NOERR ? type : NC_NAT;
}

std::string NetcdfFile::find_text(int variable, const std::string& name) const {
  if (!is_text_type(get_attribute_type(variable, name)))
    return fmt::format("{}", fmt::join(get_numbers_attribute(variable, name), " "));
  const std::string text = get_text_attribute(variable, name);
  // Some writers include the terminating null in the attribute's length.
  return std::string(trim(std::string_view(text).substr(0, text.find('\0'))));
}

std::vector<double> NetcdfFile::get_numbers_attribute(int variable, const std::string& name) const {
  const auto lock = lock_library();
  std::vector<double> numbers;
  if (is_text_type(get_attribute_type(variable, name))) {
    for (const std::string& word : split(to_lower_case(find_text(variable, name)), " ,")) {
      const auto number = word == "nan" ? NAN : parse_number<double>(word);
      if (!number) check(NC_ECHAR, name);
      numbers.push_back(number.value_or(NAN));
    }
    return numbers;
  }
  std::size_t length = 0;
  if (nc_inq_attlen(id_, variable, name.c_str(), &length) != NC_NOERR || length == 0) return {};
  numbers.resize(length);
  check(nc_get_att_double(id_, variable, name.c_str(), numbers.data()), name);
  return numbers;
}

void NetcdfFile::write(int variable, const Block& block, const float* values) {
  const auto lock = lock_library();
  check(nc_put_vara_float(id_, variable, block.start.data(), block.count.data(), values));
}

void NetcdfFile::write(int variable, const Block& block, const double* values) {
  const auto lock = lock_library();
  check(nc_put_vara_double(id_, variable, block.start.data(), block.count.data(), values));
}
void NetcdfFile::write(int variable, const Block& block, const std::int64_t* values) {
  const auto lock = lock_library();
  check(nc_put_vara_long(id_, variable, block.start.data(), block.count.data(), values));
}

void NetcdfFile::read(int variable, const Block& block, std::int64_t* values) const {
  const auto lock = lock_library();
  check(nc_get_vara_long(id_, variable, block.start.data(), block.count.data(), values),
        get_variable_name(variable));
}

void NetcdfFile::read(int variable, const Block& block, float* values) const {
  const auto lock = lock_library();
  check(nc_get_vara_float(id_, variable, block.start.data(), block.count.data(), values),
        get_variable_name(variable));
}

void NetcdfFile::read(int variable, const Block& block, double* values) const {
  const auto lock = lock_library();
  check(nc_get_vara_double(id_, variable, block.start.data(), block.count.data(), values),
        get_variable_name(variable));
}

void NetcdfFile::sync() {
  const auto lock = lock_library();
  check(nc_sync(id_));
}

} // namespace barocline::io
