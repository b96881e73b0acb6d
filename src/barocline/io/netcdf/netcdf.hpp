#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace barocline::io {

/// The type in which a variable is stored.
enum class Precision : std::uint8_t { float32, float64, int64, int32 };

/// The mapping from the stored numbers of a variable to its values, from its CF attributes.
struct Encoding {
  std::vector<double> missing;
  double scale = 1, offset = 0;
  double valid_min = -HUGE_VAL, valid_max = HUGE_VAL; ///< in packed units
  /// With `_Unsigned`, the range of the intended integer type: `wrap_min` to `wrap_min + modulus`.
  double wrap_min = 0, modulus = 0;

  /// Reinterprets a stored integer as `_Unsigned` requires.
  double apply_signedness(double stored) const {
    if (modulus == 0) return stored;
    if (stored < wrap_min) return stored + modulus;
    return stored >= wrap_min + modulus ? stored - modulus : stored;
  }
  /// Returns NaN for a missing value.
  double decode(double stored) const {
    const double packed = apply_signedness(stored);
    return packed < valid_min || packed > valid_max || std::ranges::contains(missing, packed)
               ? NAN
               : packed * scale + offset;
  }
};

/// An open NetCDF file. NetCDF-C is not thread-safe; a global mutex serialises all calls. Errors in
/// read mode throw InputError; errors in the other modes throw std::runtime_error.
class NetcdfFile {
public:
  enum class Mode : std::uint8_t { read, append, create, create_netcdf4 };
  static constexpr int global = -1; ///< the variable ID of global attributes
  static constexpr std::size_t unlimited = 0;

  struct Dimension {
    std::string name;
    std::size_t length;
    bool is_unlimited = false;
  };
  /// A hyperslab of a variable, slowest dimension first.
  struct Block {
    std::vector<std::size_t> start, count;
  };

  /// The positions of the values in a file of a classic format, in bytes. They are doubles, since
  /// those of a damaged header can overflow any integer.
  struct ClassicLayout {
    struct Extent {
      double offset, size; ///< of the first record, if the variable has records
      bool has_records;
    };
    std::vector<Extent> variables; ///< by ID
    double header_bytes, record_bytes;
    std::size_t record_count;
  };

  /// Locks the global mutex, as each member function does. A thread that may open the same
  /// NetCDF-4 file as another thread holds the lock for as long as the file is open.
  static std::unique_lock<std::recursive_mutex> lock_library();

  /// `Mode::create` selects CDF-5, which unlike NetCDF-4 can be read while it is being written.
  NetcdfFile(const std::filesystem::path& path, Mode mode);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  int add_dimension(const std::string& name, std::size_t length);
  int add_variable(const std::string& name, Precision precision,
                   const std::vector<int>& dimensions);
  /// Empty `text` sets nothing. After `end_definitions`, an attribute can change but not grow.
  void set_attribute(int variable, const std::string& name, const std::string& text);
  void set_attribute(int variable, const std::string& name, double number);
  void set_float_attribute(int variable, const std::string& name, std::span<const float> numbers);
  void set_nan_fill_value(int variable);
  /// Copies all dimensions, variables and attributes of a file without groups, with the same IDs.
  void copy_definitions(const NetcdfFile& source);
  /// Enables deflation. `chunk_shape` has one length for each dimension. Higher levels are much
  /// slower, and gain little on floating-point data.
  void enable_compression(int variable, const std::vector<std::size_t>& chunk_shape, int level = 1,
                          bool shuffles = true);
  void end_definitions();

  const std::filesystem::path& path() const { return path_; }
  /// NetCDF's ID of the open file, for calls under `lock_library`.
  int get_id() const { return id_; }
  bool is_netcdf4() const;
  int count_variables() const;
  std::optional<int> find_variable(const std::string& name) const;
  int get_variable_id(const std::string& name) const;
  std::string get_variable_name(int variable) const;
  std::vector<Dimension> get_dimensions(int variable) const;
  std::size_t get_dimension_length(const std::string& name) const;
  /// Throws for a type that `Precision` does not have.
  Precision get_precision(int variable) const;
  Block get_full_block(int variable) const;
  /// For coordinates and similar variables. Throws InputError above 2^24 values.
  std::vector<double> read_all(int variable) const;
  bool has_attribute(int variable, const std::string& name) const;
  std::string get_text_attribute(int variable, const std::string& name) const;
  /// An attribute of any type as trimmed text; empty if it is absent.
  std::string find_text(int variable, const std::string& name) const;
  std::optional<double> find_number_attribute(int variable, const std::string& name) const;
  /// Empty if the attribute is absent. Text is parsed as a list of numbers.
  std::vector<double> get_numbers_attribute(int variable, const std::string& name) const;
  /// With `applies_valid_range`, values outside `valid_range`, `valid_min` or `valid_max` are
  /// missing.
  Encoding read_encoding(int variable, bool applies_valid_range = true) const;
  /// As `read_all`, but unpacked, and with NaN for missing values. It ignores the valid range,
  /// which tools leave stale on coordinates that they shift or concatenate.
  std::vector<double> decode_all(int variable) const;

  void write(int variable, const Block& block, const float* values);
  void write(int variable, const Block& block, const double* values);
  void write(int variable, const Block& block, const std::int64_t* values);
  void read(int variable, const Block& block, float* values) const;
  void read(int variable, const Block& block, double* values) const;
  void read(int variable, const Block& block, std::int64_t* values) const;

  /// Flushes the library's buffers to the operating system, so that other processes can read them.
  void sync();

  ClassicLayout read_classic_layout() const;
  /// Throws InputError if a classic file is shorter than its first `max_records` records require.
  /// NetCDF-C would read zeros past the end of the file.
  void check_not_truncated(std::size_t max_records = SIZE_MAX) const;

private:
  /// NetCDF's `nc_type`; 0 if the attribute is absent.
  int get_attribute_type(int variable, const std::string& name) const;
  void check(int status, std::string_view context = "") const;

  std::filesystem::path path_;
  Mode mode_;
  int id_ = -1;
};

/// CDF-5 stores the record count after its magic number, as a big-endian 8-byte integer.
inline constexpr std::size_t record_count_offset = 4;

/// Sets the record count in the header of a CDF-5 file, which hides any later records.
void set_record_count(const std::filesystem::path& path, std::uint64_t count);

} // namespace barocline::io
