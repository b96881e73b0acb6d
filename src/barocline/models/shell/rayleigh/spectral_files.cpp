#include <barocline/models/shell/rayleigh/spectral_files.hpp>

#include <barocline/models/shell/rayleigh/binary_file.hpp>

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <limits>
#include <mutex>

namespace barocline::shell::rayleigh {
namespace {

using Coefficients = std::vector<std::complex<double>>;

constexpr std::string_view header_name = "grid_etc";
constexpr int max_stored_index = 1 << 16; // of a degree or a radius; sizes cannot overflow below it
constexpr int max_integer = std::numeric_limits<int>::max();
constexpr std::int64_t real_size = sizeof(double);

/// The modes of a file are sorted by order, and then by degree.
std::int64_t compute_mode_index(std::int64_t degree, std::int64_t order, std::int64_t max_degree) {
  return order * (2 * max_degree + 1 - order) / 2 + degree;
}

std::int64_t count_modes(int max_degree) {
  return compute_mode_index(max_degree, max_degree, max_degree) + 1;
}

DegreeReader open_sparse_input(BinaryFile& file, int radius_count) {
  struct Term {
    int order, index;
    std::complex<double> value;
  };
  const std::int64_t count = file.read_integer("a coefficient count", 0, max_integer);
  file.require_remaining_bytes(count * (3 * std::int64_t{sizeof(int)} + 2 * real_size));
  const std::vector<int> indices = file.read_integers(count), degrees = file.read_integers(count),
                         orders = file.read_integers(count);
  const std::vector<double> parts = file.read_reals(2 * count);
  const auto terms = std::make_shared<std::map<int, std::vector<Term>>>();
  for (std::int64_t k = 0; k < count; ++k) {
    if (indices[k] < 0 || orders[k] < 0 || orders[k] > degrees[k])
      file.reject(fmt::format("expected n >= 0 and 0 <= m <= l, got n = {}, l = {}, m = {}",
                              indices[k], degrees[k], orders[k]));
    if (indices[k] < radius_count)
      (*terms)[degrees[k]].push_back({orders[k], indices[k], {parts[k], parts[count + k]}});
  }
  return [terms, radius_count](int degree) {
    const auto found = terms->find(degree);
    if (found == terms->end()) return Coefficients();
    Coefficients coefficients((degree + 1UZ) * radius_count);
    for (const Term& term : found->second)
      coefficients[term.order * radius_count + term.index] = term.value;
    return coefficients;
  };
}

DegreeReader open_dense_input(BinaryFile& header, const std::filesystem::path& path,
                              int radius_count) {
  const int term_count = header.read_integer("n_max", 0, max_stored_index) + 1;
  const int max_degree = header.read_integer("l_max", 0, max_stored_index);
  const std::int64_t part_size = count_modes(max_degree) * term_count * real_size;
  header.require_remaining_bytes(2 * part_size);
  return [=, start = header.get_position(), is_swapped = header.is_byte_swapped()](int degree) {
    if (degree > max_degree) return Coefficients();
    BinaryFile file(path, is_swapped);
    Coefficients coefficients((degree + 1UZ) * radius_count);
    for (int order = 0; order <= degree; ++order) {
      const auto read_part = [&](int part) {
        file.set_position(start + part * part_size +
                          compute_mode_index(degree, order, max_degree) * term_count * real_size);
        return file.read_reals(std::min(term_count, radius_count));
      };
      std::ranges::transform(read_part(0), read_part(1), &coefficients[1UZ * order * radius_count],
                             [](double real, double imag) { return std::complex(real, imag); });
    }
    return coefficients;
  };
}

} // namespace

CheckpointHeader read_checkpoint_header(const std::filesystem::path& path) {
  BinaryFile file(path);
  if (!path.string().ends_with(header_name))
    file.reject(fmt::format("expected a name that ends in {}, got {}", header_name,
                            path.filename().string()));
  // Before release 1.0, each item is a Fortran record, which its size precedes and follows.
  const bool has_records = path.filename() != header_name;
  file.detect_byte_order(has_records ? int{sizeof(int)} : byte_order_tag);
  if (!has_records) file.read_integer("a version", 1, 2);
  const auto skip_record_markers = [&] { file.read_integers(has_records ? 2 : 0); };
  const auto read_next_reals = [&](int count) {
    skip_record_markers();
    return file.read_reals(count);
  };
  const auto read_next_integer = [&](std::string_view name, int max) {
    skip_record_markers();
    return file.read_integer(name, 0, max);
  };
  const int radius_count = file.read_integer("n_r", 2, max_stored_index);
  const GridKind kind =
      read_next_integer("grid_type", 3) == 2 ? GridKind::chebyshev : GridKind::finite_difference;
  const int max_degree = read_next_integer("l_max", max_stored_index);
  read_next_reals(1); // the last time step
  read_next_reals(1); // the next time step
  CheckpointHeader header{.grid = {read_next_reals(radius_count), kind, path},
                          .max_degree = max_degree,
                          .time = read_next_reals(1).front(),
                          .is_byte_swapped = file.is_byte_swapped()};
  if (file.count_remaining_bytes() > (has_records ? 4 : 0))
    header.iteration = read_next_integer("an iteration", max_integer);
  return header;
}

/// The mode varies fastest in a field's file, so that one read serves several adjacent degrees.
class CheckpointFields::BlockCache {
public:
  explicit BlockCache(const CheckpointHeader& header)
      : max_degree_(header.max_degree), radius_count_(header.grid.count_radii()),
        block_size_(max_degree_ / 32 + 2), is_byte_swapped_(header.is_byte_swapped) {}

  Coefficients read_degree(const std::string& path, int degree) {
    const std::scoped_lock lock(mutex_);
    const int first_degree = degree - degree % block_size_;
    for (const Block& block : blocks_)
      if (block.first_degree == first_degree && block.path == path)
        return block.degrees[degree - first_degree];
    if (blocks_.size() == 2) blocks_.pop_front();
    return blocks_.emplace_back(read_block(path, first_degree)).degrees[degree - first_degree];
  }

private:
  struct Block {
    std::string path;
    int first_degree;
    std::vector<Coefficients> degrees;
  };

  Block read_block(const std::string& path, int first_degree) const {
    const int end_degree = std::min(first_degree + block_size_, max_degree_ + 1);
    Block block{path, first_degree, {}};
    for (int degree = first_degree; degree < end_degree; ++degree)
      block.degrees.emplace_back((degree + 1UZ) * radius_count_);
    BinaryFile file(path, is_byte_swapped_);
    for (int plane = 0; plane < 2 * radius_count_; ++plane)
      for (int order = 0; order < end_degree; ++order) {
        int degree = std::max(order, first_degree);
        file.set_position(real_size * (plane * count_modes(max_degree_) +
                                       compute_mode_index(degree, order, max_degree_)));
        for (const double value : file.read_reals(end_degree - degree)) {
          std::complex<double>& coefficient =
              block.degrees[degree++ - first_degree][order * radius_count_ + plane % radius_count_];
          if (plane < radius_count_) coefficient.real(value);
          else coefficient.imag(value);
        }
      }
    return block;
  }

  int max_degree_, radius_count_, block_size_;
  bool is_byte_swapped_;
  std::mutex mutex_;
  std::deque<Block> blocks_;
};

CheckpointFields::CheckpointFields(const std::filesystem::path& header_path)
    : path_prefix_(header_path), header_(read_checkpoint_header(header_path)),
      cache_(std::make_shared<BlockCache>(header_)) {
  path_prefix_.resize(path_prefix_.size() - header_name.size());
}

HarmonicField CheckpointFields::open_field(const std::string& suffix, double scale) const {
  const std::string path = path_prefix_ + suffix;
  BinaryFile(path).require_remaining_bytes(2 * real_size * header_.grid.count_radii() *
                                           count_modes(header_.max_degree));
  return header_.grid.make_harmonic_field(
      [cache = cache_, max_degree = header_.max_degree, path, scale](int degree) {
        if (degree > max_degree) return Coefficients();
        Coefficients coefficients = cache->read_degree(path, degree);
        if (degree > 0)
          for (std::complex<double>& coefficient : coefficients) coefficient *= scale;
        return coefficients;
      });
}

HarmonicField open_generic_input(const std::filesystem::path& path, const RadialGrid& grid) {
  BinaryFile file(path);
  file.detect_byte_order();
  file.read_integer("a version", 0, 1);
  return grid.make_harmonic_field(file.read_integer("a storage mode", 0, 1) == 0
                                      ? open_sparse_input(file, grid.count_radii())
                                      : open_dense_input(file, path, grid.count_radii()));
}

} // namespace barocline::shell::rayleigh
