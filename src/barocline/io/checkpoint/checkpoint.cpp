#include <barocline/io/checkpoint/checkpoint.hpp>

#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/shared_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::io {
namespace {

/// A checkpoint that is being written, as `<path>.partial`. It is removed unless it is committed.
class TemporaryCheckpoint {
public:
  struct Variable {
    std::string name;
    Precision precision;
    exec::Index3 shape;
    std::shared_ptr<const ActiveCells> active_cells{};
    bool is_cell_list = false; ///< it has the indices of `active_cells`
  };

  TemporaryCheckpoint(const std::filesystem::path& path, parallel::Communicator& ranks,
                      exec::Index3 root_shape, std::vector<Variable> variables)
      : path_(path), temporary_path_(path.string() + ".partial"), ranks_(ranks),
        root_shape_(root_shape), variables_(std::move(variables)), checksums_(variables_.size()) {}
  TemporaryCheckpoint(const TemporaryCheckpoint&) = delete;
  TemporaryCheckpoint& operator=(const TemporaryCheckpoint&) = delete;
  ~TemporaryCheckpoint() {
    // Only a rank that fails alone unwinds through here, and a collective close would deadlock.
    if (std::uncaught_exceptions() > 0 && ranks_.size() > 1) std::ignore = file_.release();
    file_.reset();
    std::error_code ignored;
    if (is_open_ && ranks_.is_root()) std::filesystem::remove(temporary_path_, ignored);
  }

  void open(const CheckpointHeader& header) {
    is_open_ = true;
    ranks_.run_on_root([&] { define_file(header); });
    file_ = open_shared_file(temporary_path_, ranks_);
  }

  template <class T> void write_slab(std::size_t index, const exec::Box& slab, const T* values) {
    checksums_[index] += compute_slab_checksum(variables_[index].shape, slab, values);
    file_->write(variables_[index].name, to_block(slab), values);
  }

  void write_ranges(std::size_t index, std::span<const ListRange> ranges, AnyValues values) {
    checksums_[index] +=
        std::visit([&](const auto* first) { return compute_list_checksum(ranges, first); }, values);
    file_->write_ranges(variables_[index].name, {}, ranges, values);
  }

  /// Stores the checksums, and renames the file once it is on the disk.
  void commit() {
    file_->flush_to_disk();
    file_.reset();
    ranks_.all_reduce(checksums_, parallel::ReduceOp::sum);
    if (!ranks_.is_root()) return;
    {
      NetcdfFile file(temporary_path_, NetcdfFile::Mode::append);
      for (const auto& [variable, checksum] : std::views::zip(variables_, checksums_))
        file.set_attribute(file.get_variable_id(variable.name), "checksum",
                           format_checksum(checksum));
      file.sync();
    }
    flush_to_disk(temporary_path_);
    std::filesystem::rename(temporary_path_, path_);
    is_open_ = false;
    flush_to_disk(std::filesystem::absolute(path_).parent_path());
  }

private:
  void define_file(const CheckpointHeader& header) const {
    constexpr int global = NetcdfFile::global;
    NetcdfFile file(temporary_path_, NetcdfFile::Mode::create);
    file.set_attribute(global, "format_version",
                       std::ranges::any_of(variables_, &Variable::is_cell_list) ? checkpoint_format
                                                                                : 2);
    file.set_attribute(global, "case", header.case_toml);
    file.set_attribute(global, "used_records", header.used_records);
    for (const auto& [name, number] : header.numbers) file.set_attribute(global, name, number);
    file.set_attribute(global, "numbers",
                       fmt::format("{}", fmt::join(header.numbers | std::views::keys, " ")));
    file.set_attribute(global, "checksum", format_checksum(compute_header_checksum(header)));

    std::map<std::string, int> dimension_ids;
    const auto define_dimension = [&](exec::Axis axis, exec::Index3 shape) {
      // NetCDF reserves length 0 for the unlimited dimension.
      const int length = std::max(1, shape[axis]);
      std::string name(1, exec::get_axis_letter(axis));
      if (length != root_shape_[axis]) name += fmt::format("_{}", length);
      if (!dimension_ids.contains(name)) dimension_ids[name] = file.add_dimension(name, length);
      return name;
    };
    for (const auto& [name, precision, shape, cells, is_cell_list] : variables_) {
      using enum exec::Axis;
      std::vector dimensions{define_dimension(z, shape), define_dimension(y, shape),
                             define_dimension(x, shape)};
      if (is_cell_list)
        dimension_ids[name] =
            define_gathered_dimension(file, cells->describe_dimension(dimensions));
      if (cells) dimensions = {cells->get_name()};
      const std::vector ids(std::from_range,
                            dimensions | std::views::transform([&](const auto& dimension) {
                              return dimension_ids.at(dimension);
                            }));
      const int id =
          is_cell_list ? file.get_variable_id(name) : file.add_variable(name, precision, ids);
      file.set_attribute(id, "checksum", format_checksum(0));
      if (exec::volume(shape) == 0) file.set_attribute(id, "is_empty", 1);
    }
    file.end_definitions();
    file.sync();
  }

  std::filesystem::path path_, temporary_path_;
  parallel::Communicator& ranks_;
  exec::Index3 root_shape_;
  std::vector<Variable> variables_;
  std::vector<std::uint64_t> checksums_;
  std::unique_ptr<SharedFile> file_;
  bool is_open_ = false;
};

template <class T> Precision get_stored_precision(const numerics::FieldView<T>& /*view*/) {
  if constexpr (std::is_integral_v<T>) return Precision::int64;
  else return std::is_same_v<T, float> ? Precision::float32 : Precision::float64;
}

Writer::ListJob make_list_job(const std::shared_ptr<TemporaryCheckpoint>& file, std::size_t index) {
  return [file, index](std::span<const ListRange> ranges, AnyValues values) {
    file->write_ranges(index, ranges, values);
  };
}

/// Copies `view`, or only its `cells` if they are given, and submits the jobs that write it as
/// variable `index`.
template <class T>
void submit_array(Writer& writer, parallel::Communicator& ranks,
                  const std::shared_ptr<TemporaryCheckpoint>& file, std::size_t index,
                  const numerics::FieldView<T>& view,
                  const std::shared_ptr<const ActiveCells>& cells) {
  if constexpr (std::is_integral_v<T>) {
    std::vector<exec::Box> slabs = numerics::slabs_of(view.part());
    slabs.resize(ranks.all_reduce_value<std::uint64_t>(slabs.size(), parallel::ReduceOp::max));
    for (const exec::Box& slab : slabs) {
      std::vector<T> values(slab.size());
      if (!values.empty()) view.download(slab, values.data());
      writer.submit_job(
          [file, index, slab, widened = std::vector<std::int64_t>(values.begin(), values.end())] {
            file->write_slab(index, slab, widened.data());
          });
    }
  } else if (cells) {
    writer.submit_gathered_field(cells, view, 1, get_stored_precision(view),
                                 make_list_job(file, index));
  } else {
    writer.submit_field(view, [file, index](const exec::Box& slab, auto values) {
      std::visit([&](const auto* first) { file->write_slab(index, slab, first); }, values);
    });
  }
}

/// One for each entry, preceded by the lists of active cells that the entries use.
std::vector<TemporaryCheckpoint::Variable>
list_variables(const std::vector<CheckpointEntry>& entries, exec::Index3 root_shape) {
  std::vector<TemporaryCheckpoint::Variable> variables;
  for (const CheckpointEntry& entry : entries)
    if (const auto& cells = entry.active_cells;
        cells &&
        !std::ranges::contains(variables, cells, &TemporaryCheckpoint::Variable::active_cells))
      variables.push_back(
          {cells->get_name(), Precision::int64, cells->get_global_shape(), cells, true});
  for (const CheckpointEntry& entry : entries)
    variables.push_back(
        {entry.name,
         std::visit([](const auto& view) { return get_stored_precision(view); }, entry.field),
         entry.cells.value_or(root_shape), entry.active_cells});
  return variables;
}

} // namespace

std::string make_entry_name(std::string_view field, std::string_view domain) {
  return fmt::format("{}.{}", domain, field);
}

AnyArrayView to_array_view(const numerics::AnyFieldView& view) {
  return std::visit([](const auto& typed) { return AnyArrayView(typed); }, view);
}

CheckpointEntry to_checkpoint_entry(const NamedField& field) {
  return {make_entry_name(field.name),
          to_array_view(field.field),
          field.cells,
          field.before_writing,
          field.after_reading,
          field.is_optional,
          field.is_replica,
          field.active_cells};
}

void write_checkpoint(Writer& writer, parallel::Communicator& ranks,
                      const std::filesystem::path& path, const CheckpointHeader& header,
                      exec::Index3 root_shape, const std::vector<CheckpointEntry>& entries) {
  const std::vector<TemporaryCheckpoint::Variable> variables = list_variables(entries, root_shape);
  auto file =
      std::make_shared<TemporaryCheckpoint>(path, writer.get_job_ranks(), root_shape, variables);
  writer.submit_job([file, header] { file->open(header); });
  std::size_t index = 0;
  for (; index < variables.size() - entries.size(); ++index)
    writer.submit_cell_indices(variables[index].active_cells, make_list_job(file, index));
  for (const CheckpointEntry& entry : entries) {
    if (entry.before_writing) entry.before_writing();
    std::visit(
        [&](auto view) {
          if (entry.is_replica) view.layout.cells = {};
          submit_array(writer, ranks, file, index++, view, entry.active_cells);
        },
        entry.field);
  }
  // Moved, so that the file is closed on the writer's thread even if a job has failed.
  writer.submit_job([last_owner = std::move(file)] { last_owner->commit(); });
}

} // namespace barocline::io
