#include <barocline/io/netcdf/chunk_index.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>

#include <array>
#include <cerrno>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <netcdf.h>
#include <numeric>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace barocline::io {
namespace {

/// The functions of HDF5 1.10.5 or later, and of its zlib. HDF5 is optional in NetCDF, so they are
/// not linked, but found among the libraries that NetCDF has loaded.
struct Hdf5Api {
  using Id = std::int64_t;
  static constexpr Id default_properties = 0;
  static constexpr unsigned read_only = 0;
  static constexpr int deflate_filter = 1, shuffle_filter = 2, max_rank = 32;
  static constexpr std::uint64_t undefined_address = UINT64_MAX;

  bool is_loaded = true;
  Id (*open_file)(const char*, unsigned, Id){};
  Id (*open_dataset)(Id, const char*, Id){};
  Id (*get_properties)(Id){};
  Id (*get_space)(Id){};
  int (*get_extent)(Id, std::size_t*, std::size_t*){};
  int (*release_id)(Id){};
  int (*count_filters)(Id){};
  int (*get_filter)(Id, unsigned, unsigned*, std::size_t*, unsigned*, std::size_t, char*,
                    unsigned*){};
  std::uint64_t (*get_offset)(Id){};
  int (*locate_chunk)(Id, const std::size_t*, unsigned*, std::uint64_t*, std::uint64_t*){};
  int (*inflate_bytes)(std::byte*, unsigned long*, const std::byte*, unsigned long){};

  Hdf5Api() {
    find_function(open_file, "H5Fopen");
    find_function(open_dataset, "H5Dopen2");
    find_function(get_properties, "H5Dget_create_plist");
    find_function(get_space, "H5Dget_space");
    find_function(get_extent, "H5Sget_simple_extent_dims");
    find_function(release_id, "H5Idec_ref");
    find_function(count_filters, "H5Pget_nfilters");
    find_function(get_filter, "H5Pget_filter2");
    find_function(get_offset, "H5Dget_offset");
    find_function(locate_chunk, "H5Dget_chunk_info_by_coord");
    find_function(inflate_bytes, "uncompress");
  }
  template <class Function> void find_function(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
    is_loaded = is_loaded && function != nullptr;
  }
};

const Hdf5Api& get_hdf5_api() {
  static const Hdf5Api api;
  return api;
}

/// Owns an identifier, which is negative after a failure. Calls with such an identifier fail too.
struct Hdf5Handle {
  Hdf5Api::Id id;

  explicit Hdf5Handle(Hdf5Api::Id owned_id) : id(owned_id) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle() {
    if (id >= 0) get_hdf5_api().release_id(id);
  }
};

std::vector<int> list_hdf5_filters(const Hdf5Handle& dataset) {
  const Hdf5Api& hdf5 = get_hdf5_api();
  const Hdf5Handle properties(hdf5.get_properties(dataset.id));
  std::vector<int> filters(std::max(0, hdf5.count_filters(properties.id)));
  for (unsigned n = 0; n < filters.size(); ++n)
    filters[n] = hdf5.get_filter(properties.id, n, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  return filters;
}

} // namespace

struct ChunkIndex::OpenFile {
  std::filesystem::path path;
  int descriptor;

  explicit OpenFile(const std::filesystem::path& file_path)
      : path(file_path), descriptor(open(file_path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor < 0) reject(std::generic_category().message(errno));
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor); }

  [[noreturn]] void reject(std::string_view problem) const {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), problem));
  }
  void read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) reject(std::generic_category().message(errno));
      if (count == 0) reject(fmt::format("it is truncated before byte {}", offset + bytes.size()));
      offset += count;
      bytes = bytes.subspan(count);
    }
  }
};

std::optional<ChunkIndex> ChunkIndex::find_chunks(const NetcdfFile& file, int variable,
                                                  const NetcdfFile::Block& hyperslab) {
  const auto lock = NetcdfFile::lock_library();
  ChunkIndex index;
  if (is_built_in(file.path()) ||
      nc_inq_vartype(file.get_id(), variable, &index.type) != NC_NOERR || index.type == NC_CHAR ||
      index.type > NC_UINT64 ||
      nc_inq_type(file.get_id(), index.type, nullptr, &index.value_bytes) != NC_NOERR)
    return {};
  index.chunk_shape = file.get_full_block(variable).count;
  // The library reports a hyperslab that is out of bounds.
  for (std::size_t n = 0; n < index.chunk_shape.size(); ++n)
    if (hyperslab.start[n] + hyperslab.count[n] > index.chunk_shape[n]) return {};
  index.file_ = std::make_shared<const OpenFile>(file.path());
  if (!file.is_netcdf4()) index.find_classic_chunks(file, variable, hyperslab);
  else if (!index.find_hdf5_chunks(file, variable, hyperslab)) return {};
  return index;
}

std::size_t ChunkIndex::count_chunk_values() const {
  return std::reduce(chunk_shape.begin(), chunk_shape.end(), std::size_t{1}, std::multiplies());
}

void ChunkIndex::list_chunks(const NetcdfFile::Block& hyperslab) {
  chunks = {{{}, 0, count_chunk_values() * value_bytes}};
  for (std::size_t n = 0; n < chunk_shape.size(); ++n)
    for (const Chunk& outer : std::exchange(chunks, {}))
      for (std::size_t start = hyperslab.start[n] / chunk_shape[n] * chunk_shape[n];
           start < hyperslab.start[n] + hyperslab.count[n]; start += chunk_shape[n])
        chunks.emplace_back(outer).start.push_back(start);
}

void ChunkIndex::find_classic_chunks(const NetcdfFile& file, int variable,
                                     const NetcdfFile::Block& hyperslab) {
  const bool has_records =
      !chunk_shape.empty() && file.get_dimensions(variable).front().is_unlimited;
  if (has_records) chunk_shape.front() = 1;
  list_chunks(hyperslab);
  const NetcdfFile::ClassicLayout layout = file.read_classic_layout();
  for (Chunk& chunk : chunks)
    chunk.file_offset = static_cast<std::uint64_t>(
        layout.variables[variable].offset +
        (has_records ? static_cast<double>(chunk.start.front()) * layout.record_bytes : 0));
}

bool ChunkIndex::find_hdf5_chunks(const NetcdfFile& file, int variable,
                                  const NetcdfFile::Block& hyperslab) {
  const Hdf5Api& hdf5 = get_hdf5_api();
  const std::string name = file.get_variable_name(variable);
  const std::vector<std::size_t> shape = chunk_shape;
  // After a user block, the versions of HDF5 count addresses from different origins.
  std::array<char, 4> signature{};
  file_->read_bytes(0, std::as_writable_bytes(std::span(signature)));
  int storage = 0, endianness = 0;
  // A variable with the name of a dimension may have another name in HDF5.
  if (!hdf5.is_loaded || std::string_view(signature) != "\x89HDF" ||
      nc_inq_dimid(file.get_id(), name.c_str(), nullptr) == NC_NOERR ||
      nc_inq_var_endian(file.get_id(), variable, &endianness) != NC_NOERR ||
      nc_inq_var_chunking(file.get_id(), variable, &storage, chunk_shape.data()) != NC_NOERR)
    return false;
  is_big_endian = endianness == NC_ENDIAN_BIG;

  const Hdf5Handle hdf5_file(
      hdf5.open_file(file.path().c_str(), Hdf5Api::read_only, Hdf5Api::default_properties));
  const Hdf5Handle dataset(
      hdf5.open_dataset(hdf5_file.id, name.c_str(), Hdf5Api::default_properties));
  // A variable may be shorter than its unlimited dimension.
  std::array<std::size_t, Hdf5Api::max_rank> extent{};
  if (hdf5.get_extent(Hdf5Handle(hdf5.get_space(dataset.id)).id, extent.data(), nullptr) !=
      std::ssize(shape))
    return false;
  for (std::size_t n = 0; n < shape.size(); ++n)
    if (hyperslab.start[n] + hyperslab.count[n] > extent.at(n)) return false;
  if (storage != NC_CHUNKED) {
    chunk_shape = shape;
    list_chunks(hyperslab);
    chunks.front().file_offset = hdf5.get_offset(dataset.id);
    return chunks.front().file_offset != Hdf5Api::undefined_address;
  }

  const std::vector<int> filters = list_hdf5_filters(dataset);
  is_deflated = !filters.empty();
  is_shuffled = filters == std::vector{Hdf5Api::shuffle_filter, Hdf5Api::deflate_filter};
  if (is_deflated && !is_shuffled && filters != std::vector{Hdf5Api::deflate_filter}) return false;
  // HDF5 before 1.14 finds an address by a linear search, whose cost per chunk is that of reading a
  // few values.
  constexpr double max_chunks_per_value = 0.5, max_cheap_chunk_count = 256;
  double chunk_count = 1;
  for (std::size_t n = 0; n < shape.size(); ++n)
    chunk_count *= std::ceil(static_cast<double>(shape[n]) / static_cast<double>(chunk_shape[n]));
  if (chunk_count > std::max(max_cheap_chunk_count,
                             max_chunks_per_value * static_cast<double>(count_chunk_values())))
    return false;

  list_chunks(hyperslab);
  const std::uint64_t file_bytes = std::filesystem::file_size(file.path());
  return std::ranges::all_of(chunks, [&](Chunk& chunk) {
    unsigned skipped_filters = 0;
    chunk.file_offset = Hdf5Api::undefined_address;
    return hdf5.locate_chunk(dataset.id, chunk.start.data(), &skipped_filters, &chunk.file_offset,
                             &chunk.byte_count) >= 0 &&
           skipped_filters == 0 && chunk.file_offset < file_bytes && chunk.byte_count < file_bytes;
  });
}

void ChunkIndex::read_bytes(const Chunk& chunk, std::size_t first_byte,
                            std::span<std::byte> bytes) const {
  if (!is_deflated) return file_->read_bytes(chunk.file_offset + first_byte, bytes);
  thread_local std::vector<std::byte> buffer;
  use_scratch_buffer(buffer, chunk.byte_count, [&](std::span<std::byte> deflated) {
    file_->read_bytes(chunk.file_offset, deflated);
    unsigned long size = bytes.size();
    if (get_hdf5_api().inflate_bytes(bytes.data(), &size, deflated.data(), deflated.size()) != 0 ||
        size != bytes.size())
      file_->reject(fmt::format("the deflated chunk at byte {} is damaged", chunk.file_offset));
  });
}

} // namespace barocline::io
