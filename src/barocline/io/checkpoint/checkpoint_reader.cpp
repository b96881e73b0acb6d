#include <barocline/io/checkpoint/checkpoint.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/checkpoint/format_1.hpp>
#include <barocline/io/netcdf/shared_file.hpp>

#include <fmt/format.h>
#include <set>

namespace barocline::io {
namespace {

exec::Index3 read_array_shape(const NetcdfFile& file, int variable) {
  const std::vector<NetcdfFile::Dimension> dimensions =
      ExpandingReader(file).get_grid_dimensions(variable);
  if (dimensions.size() != 3)
    throw InputError(fmt::format("{}: expected 3 dimensions, got {}",
                                 file.get_variable_name(variable), dimensions.size()));
  if (file.has_attribute(variable, "is_empty")) return {0, 1, 1};
  return {static_cast<int>(dimensions[2].length), static_cast<int>(dimensions[1].length),
          static_cast<int>(dimensions[0].length)};
}

/// Reads this rank's part of a variable along `cells` into `values`, and returns its term of the
/// checksum.
template <class T>
std::uint64_t read_list_part(const NetcdfFile& file, int variable, const ActiveCells& cells,
                             std::vector<T>& values) {
  values.resize(cells.get_local_count());
  std::uint64_t checksum = 0;
  for (const ActiveCells::Chunk& chunk : cells.get_chunks()) {
    for (T* next = values.data() + chunk.offset; const auto& [start, count] : chunk.ranges) {
      file.read(variable, {{start}, {count}}, next);
      next += count;
    }
    checksum += compute_list_checksum(chunk.ranges, values.data() + chunk.offset);
  }
  return checksum;
}

} // namespace

CheckpointReader::CheckpointReader(const std::filesystem::path& path,
                                   const RestartDeclarations& declarations) try
    : path_(path), file_(path, NetcdfFile::Mode::read) {
  read_header();
  index_variables();
  if (format_ == 1) migrate_format_1(path, declarations, header_, locations_);
  verify_sliced_variables();
} catch (const InputError& error) {
  throw InputError(
      fmt::format("the checkpoint {} is damaged, truncated or from a later release: {}",
                  path.string(), error.what()));
}

void CheckpointReader::read_header() {
  constexpr int global = NetcdfFile::global;
  const double format = file_.find_number_attribute(global, "format_version").value_or(0);
  if (format != 1 && format != 2 && format != checkpoint_format)
    throw InputError(
        fmt::format("format_version: expected 1, 2 or {}, got {}", checkpoint_format, format));
  format_ = static_cast<int>(format);
  file_.check_not_truncated();
  header_.case_toml = file_.get_text_attribute(global, "case");
  if (file_.has_attribute(global, "used_records"))
    header_.used_records = file_.get_text_attribute(global, "used_records");
  for (const std::string& name : split(file_.get_text_attribute(global, "numbers"), " "))
    header_.numbers[name] = file_.find_number_attribute(global, name).value_or(-1);
  if (format_checksum(compute_header_checksum(header_)) !=
      file_.get_text_attribute(global, "checksum"))
    throw InputError("the header does not match its checksum");
}

void CheckpointReader::index_variables() {
  for (int variable = 0; variable < file_.count_variables(); ++variable)
    locations_[file_.get_variable_name(variable)] = {variable,
                                                     {{}, read_array_shape(file_, variable)},
                                                     false,
                                                     file_.get_dimensions(variable).size() == 1};
}

/// A checksum covers a complete variable, of which a caller may read only some slices.
void CheckpointReader::verify_sliced_variables() const {
  std::set<int> verified;
  for (const auto& [name, location] : locations_) {
    if (!location.is_slice || !verified.insert(location.variable_id).second) continue;
    const exec::Index3 shape = read_array_shape(file_, location.variable_id);
    std::uint64_t checksum = 0;
    for (const exec::Box& slab : numerics::slabs_of({{}, shape})) {
      std::vector<double> values(slab.size());
      file_.read(location.variable_id, to_block(slab), values.data());
      checksum += compute_slab_checksum(shape, slab, values.data());
    }
    if (!matches_checksum(location.variable_id, checksum))
      throw InputError(file_.get_variable_name(location.variable_id) +
                       " does not match its checksum");
  }
}

bool CheckpointReader::matches_checksum(int variable_id, std::uint64_t checksum) const {
  return format_checksum(checksum) == file_.get_text_attribute(variable_id, "checksum");
}

void CheckpointReader::verify_checksum(int variable_id, std::uint64_t checksum) const {
  if (!matches_checksum(variable_id, checksum))
    throw InputError(fmt::format("the checkpoint {} is damaged: {} does not match its checksum",
                                 path_.string(), file_.get_variable_name(variable_id)));
}

void CheckpointReader::verify_cell_list(parallel::Communicator& ranks,
                                        const ActiveCells& cells) const {
  if (!verified_lists_.insert(cells.get_name()).second) return;
  const int variable = get_location(cells.get_name()).variable_id;
  const auto reject_list = [&] {
    throw InputError(fmt::format("{} in the checkpoint {}: expected the indices of the {} active "
                                 "cells of this grid, got others",
                                 cells.get_name(), path_.string(), cells.get_global_count()));
  };
  if (file_.get_full_block(variable).count != std::vector{cells.get_global_count()}) reject_list();
  std::uint64_t checksum = 0;
  std::vector<std::int64_t> stored, expected(cells.get_local_count());
  ranks.together([&] { checksum = read_list_part(file_, variable, cells, stored); });
  verify_checksum(variable, ranks.all_reduce_value(checksum, parallel::ReduceOp::sum));
  ranks.together([&] {
    if (expected.empty()) return;
    const exec::Buffer<std::int64_t> indices(cells.get_device(), expected.size());
    cells.compute_global_indices(indices.data());
    cells.get_device().copy(exec::Direction::to_host, expected.data(), indices.data(),
                            expected.size() * sizeof(std::int64_t));
    if (stored != expected) reject_list();
  });
}

const EntryLocation& CheckpointReader::get_location(const std::string& entry_name) const {
  const auto found = locations_.find(entry_name);
  if (found == locations_.end())
    throw InputError(
        fmt::format("the checkpoint {} has no variable {}", path_.string(), entry_name));
  return found->second;
}

std::vector<std::string> CheckpointReader::list_fields() const {
  const std::string prefix = make_entry_name("");
  std::vector<std::string> fields;
  for (const auto& [name, location] : locations_)
    if (name.starts_with(prefix)) fields.push_back(name.substr(prefix.size()));
  return fields;
}

exec::Index3 CheckpointReader::get_shape(const std::string& entry_name) const {
  return get_location(entry_name).box.cells;
}

void CheckpointReader::read_entries(parallel::Communicator& ranks, exec::Index3 root_shape,
                                    const std::vector<CheckpointEntry>& entries) const {
  for (const CheckpointEntry& entry : entries) {
    if (entry.is_optional && !locations_.contains(entry.name)) continue;
    const EntryLocation& location = get_location(entry.name);
    const exec::Index3 expected = entry.cells.value_or(root_shape), stored = location.box.cells;
    if (stored != expected)
      throw InputError(fmt::format(
          "{} in the checkpoint {}: expected the shape {} x {} x {}, got {} x {} x {}", entry.name,
          path_.string(), expected.x, expected.y, expected.z, stored.x, stored.y, stored.z));
    const ActiveCells* cells = location.is_gathered ? entry.active_cells.get() : nullptr;
    if (location.is_gathered && cells == nullptr)
      throw InputError(fmt::format("{} in the checkpoint {}: expected 3 dimensions, got 1",
                                   entry.name, path_.string()));
    if (cells != nullptr) verify_cell_list(ranks, *cells);
    std::uint64_t checksum = 0;
    ranks.together([&] {
      checksum = std::visit(
          [&]<class T>(const numerics::FieldView<T>& view) {
            if constexpr (std::is_floating_point_v<T>)
              if (cells != nullptr) return read_active_cells(location.variable_id, *cells, view);
            return read_local_part(location, view);
          },
          entry.field);
    });
    checksum = ranks.all_reduce_value<std::uint64_t>(entry.is_replica ? 0 : checksum,
                                                     parallel::ReduceOp::sum);
    if (!location.is_slice) verify_checksum(location.variable_id, checksum);
    if (entry.after_reading) entry.after_reading();
  }
}

void CheckpointReader::read_fields(parallel::Communicator& ranks, exec::Index3 root_shape,
                                   const std::vector<NamedField>& fields) const {
  for (const NamedField& field : fields)
    read_entries(ranks, root_shape, {to_checkpoint_entry(field)});
}

std::vector<double> CheckpointReader::read_global_field(const std::string& field) const {
  const int variable = get_location(make_entry_name(field)).variable_id;
  ExpandingReader reader(file_);
  std::vector<double> values = reader.read_stored_values(variable, 0);
  verify_checksum(variable,
                  compute_list_checksum(std::array{ListRange{0, values.size()}}, values.data()));
  return reader.expand_values(variable, std::move(values));
}

template <class T>
std::uint64_t CheckpointReader::read_active_cells(int variable_id, const ActiveCells& cells,
                                                  const numerics::FieldView<T>& view) const {
  std::vector<T> values;
  const std::uint64_t checksum = read_list_part(file_, variable_id, cells, values);
  if (values.empty()) return 0;
  const exec::Buffer<T> list(cells.get_device(), values);
  cells.scatter_values(list.data(), view);
  return checksum;
}

template <class T>
std::uint64_t CheckpointReader::read_local_part(const EntryLocation& location,
                                                const numerics::FieldView<T>& view) const {
  using Stored = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  std::uint64_t checksum = 0;
  std::vector<Stored> values;
  for (const exec::Box& slab : numerics::slabs_of(view.part())) {
    values.resize(slab.size());
    file_.read(location.variable_id, to_block({location.box.start + slab.start, slab.cells}),
               values.data());
    checksum += compute_slab_checksum(location.box.cells, slab, values.data());
    if constexpr (std::is_same_v<T, Stored>) view.upload(slab, values.data());
    else view.upload(slab, std::vector<T>(values.begin(), values.end()).data());
  }
  return checksum;
}

} // namespace barocline::io
