#pragma once
// Writes and reads checkpoint.nc, whose format docs/reference/checkpoint.md describes.

#include <barocline/io/checkpoint/checksum.hpp>
#include <barocline/io/netcdf/netcdf.hpp>
#include <barocline/io/writer.hpp>

#include <map>
#include <set>

namespace barocline::io {

/// Format 3 adds gathered variables. A checkpoint without them is written as format 2.
inline constexpr int checkpoint_format = 3;

/// The name of the domain that every run has.
inline constexpr std::string_view root_domain = "root";

/// One rank's part of an array of any element type that a checkpoint can store.
using AnyArrayView =
    std::variant<numerics::FieldView<float>, numerics::FieldView<double>,
                 numerics::FieldView<std::int32_t>, numerics::FieldView<std::int64_t>>;

/// One rank's part of a named array. The parts that are not replicas cover the array exactly once.
template <class View> struct NamedArray {
  std::string name;
  View field;
  std::optional<exec::Index3> cells{}; ///< the global shape, if it is not that of the root grid
  /// For arrays that are converted from and to another format through a shared buffer. Collective.
  std::function<void()> before_writing{}, after_reading{};
  bool is_optional = false; ///< a checkpoint may lack it, and the array then keeps its values
  bool is_replica = false;  ///< this rank reads its part, but another rank writes the same part
  /// If not null, only these cells of a real array are stored. The array must have no padding.
  std::shared_ptr<const ActiveCells> active_cells{};
};

/// A real array of the root domain, named without the domain.
using NamedField = NamedArray<numerics::AnyFieldView>;
/// An array named `<domain>.<field>`.
using CheckpointEntry = NamedArray<AnyArrayView>;

/// Returns `<domain>.<field>`.
std::string make_entry_name(std::string_view field, std::string_view domain = root_domain);
AnyArrayView to_array_view(const numerics::AnyFieldView& view);
CheckpointEntry to_checkpoint_entry(const NamedField& field);

struct CheckpointHeader {
  std::string case_toml;
  std::map<std::string, double> numbers;
  std::string used_records{}; ///< see `run::Model::describe_used_records`
  /// Set by the migration, and not stored: keys that the case omits take `Key::format_1_value`.
  bool has_format_1_defaults = false;
};

/// The name in `CheckpointHeader::numbers` of the run's identifier.
inline constexpr const char* run_id_name = "run_id";

/// Copies `entries` from their devices, and submits jobs that atomically replace the file at `path`
/// once the new one is on the disk. `root_shape` is the root domain's grid. Collective over
/// `ranks`.
void write_checkpoint(Writer& writer, parallel::Communicator& ranks,
                      const std::filesystem::path& path, const CheckpointHeader& header,
                      exec::Index3 root_shape, const std::vector<CheckpointEntry>& entries);

/// What the restarted run declares. The migration needs it to name the parts of the variables that
/// an earlier format stores by position.
struct RestartDeclarations {
  std::string model;
  std::vector<std::string> field_names{}; ///< of the fields that the model stores itself
  std::vector<std::pair<std::string, int>> statistics{}; ///< name and value count
};

/// The position of an entry in the file: a box of a NetCDF variable.
struct EntryLocation {
  int variable_id;
  exec::Box box;
  bool is_slice = false;    ///< the box is only part of the variable
  bool is_gathered = false; ///< the variable has only the active cells of the box
};

/// Each rank opens the file for itself. A checkpoint of format 1 is presented as format 2.
class CheckpointReader {
public:
  /// Throws InputError if the file is damaged or has a later format. Without `declarations`, the
  /// budgets and the means of statistics of a format-1 file are not available.
  explicit CheckpointReader(const std::filesystem::path& path,
                            const RestartDeclarations& declarations = {});

  /// The format of the file itself.
  int get_format() const { return format_; }
  const CheckpointHeader& get_header() const { return header_; }
  /// Whether the root domain has that field.
  bool has_field(const std::string& field) const {
    return locations_.contains(make_entry_name(field));
  }
  /// The fields of the root domain, in alphabetical order.
  std::vector<std::string> list_fields() const;
  /// The global shape of the entry `<domain>.<field>`. Throws InputError if it is missing.
  exec::Index3 get_shape(const std::string& entry_name) const;

  /// Fills `entries` in order. `root_shape` is the shape of those without `cells`. Throws
  /// InputError if one is missing, has another shape, or does not match its checksum. Collective.
  void read_entries(parallel::Communicator& ranks, exec::Index3 root_shape,
                    const std::vector<CheckpointEntry>& entries) const;
  /// The same for fields of the root domain.
  void read_fields(parallel::Communicator& ranks, exec::Index3 root_shape,
                   const std::vector<NamedField>& fields) const;
  /// Reads a whole real field of the root domain on one rank, with NaN in the cells that are not
  /// stored. Throws InputError if it is missing or does not match its checksum.
  std::vector<double> read_global_field(const std::string& field) const;

private:
  void read_header();
  void index_variables();
  void verify_sliced_variables() const;
  const EntryLocation& get_location(const std::string& entry_name) const;
  /// Returns this rank's term of the checksum.
  template <class T>
  std::uint64_t read_local_part(const EntryLocation& location,
                                const numerics::FieldView<T>& view) const;
  template <class T>
  std::uint64_t read_active_cells(int variable_id, const ActiveCells& cells,
                                  const numerics::FieldView<T>& view) const;
  /// Throws InputError unless the file's list of that name has exactly these cells. Collective.
  void verify_cell_list(parallel::Communicator& ranks, const ActiveCells& cells) const;
  bool matches_checksum(int variable_id, std::uint64_t checksum) const;
  void verify_checksum(int variable_id, std::uint64_t checksum) const;

  std::filesystem::path path_;
  NetcdfFile file_;
  int format_ = 0;
  CheckpointHeader header_;
  std::map<std::string, EntryLocation> locations_; ///< by entry name
  mutable std::set<std::string> verified_lists_;
};

} // namespace barocline::io
