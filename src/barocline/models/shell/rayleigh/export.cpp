#include <barocline/models/shell/rayleigh/export.hpp>

#include <barocline/io/netcdf/stored_records.hpp>
#include <barocline/models/shell/diagnostics/reductions.hpp>
#include <barocline/models/shell/rayleigh/output_writer.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>
#include <barocline/models/shell/schema.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::shell::rayleigh {
namespace {

class OutputExporter {
public:
  OutputExporter(const run::ExportSource& run, run::ExportDirectory& directory)
      : run_(run), directory_(directory), parameters_(parse_export_parameters(run.get_settings())),
        config_(parse_parameters(run.get_settings())),
        quantities_(config_, parse_diagnostic_parameters(run.get_settings())) {
    const int latitude_count = parameters_.latitude_count.value_or(config_.sphere.latitude_count);
    grid_ = {parameters_.radii, list_gauss_latitudes(latitude_count),
             make_sequence(2 * latitude_count, 180.0 / latitude_count)};
    if (grid_.radii.empty()) grid_.radii.assign_range(config_.radii.points | std::views::reverse);
  }

  void export_kinds() {
    std::vector<std::string> absent;
    for (const OutputKind& kind : output_kinds)
      if (!(parameters_.radii.empty() ? export_default_stream(kind) : export_own_stream(kind)))
        absent.emplace_back(kind.directory);
    if (!absent.empty() && parameters_.radii.empty())
      directory_.add_note(
          fmt::format("The case has no output for {}; a run of a main_input can write all kinds.",
                      fmt::join(absent, ", ")));
  }

private:
  /// Returns null if the run has no such file.
  std::unique_ptr<io::StoredRecords> open_stream(const std::string& name) const {
    const std::filesystem::path path = run_.get_files().get_record_path(name);
    return std::filesystem::exists(path) ? std::make_unique<io::StoredRecords>(path) : nullptr;
  }

  /// A file without step counts takes those of stats.nc, if that has all of its times.
  std::vector<ExportedRecord> list_records(const io::StoredRecords& stream) const {
    const std::vector<double> times = stream.read_times();
    const auto statistics =
        stream.get_file().find_variable("step") ? nullptr : open_stream("stats");
    const io::StoredRecords& source = statistics ? *statistics : stream;
    std::map<double, double> steps;
    if (const std::optional<int> variable = source.get_file().find_variable("step"))
      steps.insert_range(
          std::views::zip(source.read_times(), source.get_file().read_all(*variable)));
    const bool has_steps =
        std::ranges::all_of(times, [&](double time) { return steps.contains(time); });
    if (!has_steps)
      directory_.add_note(
          fmt::format("{} has no step counts, so its records are numbered consecutively.",
                      stream.get_file().path().filename().string()));
    std::vector<ExportedRecord> records;
    for (std::size_t index = 0; index < times.size(); ++index) {
      const std::int64_t step =
          has_steps ? std::llround(steps.at(times[index])) : static_cast<std::int64_t>(index);
      records.push_back(
          {index, static_cast<std::int32_t>(parameters_.first_iteration + step), times[index]});
    }
    return records;
  }

  bool export_own_stream(const OutputKind& kind) {
    const io::Case& settings = run_.get_settings();
    const std::string steps_key = fmt::format("output.streams.{}.steps", kind.directory);
    if (!settings.is_declared(steps_key)) return false;
    const std::unique_ptr<io::StoredRecords> records = open_stream(kind.directory);
    if (!records) {
      directory_.add_note(
          fmt::format("{} is not exported, because its NetCDF file is missing.", kind.directory));
      return false;
    }
    ExportedStream stream{kind, records->get_file()};
    for (const std::string& name : records->list_record_variables())
      if (const auto code = parse_quantity_code(name.substr(0, name.find('_', name.find('_') + 1))))
        stream.variables[*code] = kind.get_variable_name(*code);
    // A stream also has the first and the last state, which Rayleigh writes only if they are due.
    const std::int64_t frequency = settings.find<std::int64_t>(steps_key).value_or(1);
    std::vector<ExportedRecord> due = list_records(*records);
    std::erase_if(due,
                  [&](const ExportedRecord& record) { return record.iteration % frequency != 0; });
    if (due.empty())
      directory_.add_note(fmt::format("{} has no record yet at a multiple of {} iterations.",
                                      kind.directory, frequency));
    const auto entry = std::ranges::find(parameters_.directories, kind.directory,
                                         &ExportParameters::Directory::name);
    write_files(stream, due,
                frequency * (entry == parameters_.directories.end() ? 1 : entry->record_count));
    return true;
  }

  bool export_default_stream(const OutputKind& kind) {
    const bool is_volume = kind.layout == Layout::volumes;
    if (!is_volume && kind.layout != Layout::volume_means && kind.layout != Layout::sphere_moments)
      return false;
    const std::unique_ptr<io::StoredRecords> records = open_stream(is_volume ? "fields" : "stats");
    if (!records) return false;
    ExportedStream stream{kind, records->get_file(),
                          list_default_variables(kind.layout, get_scalar_name(config_, 0))};
    // Codes 1935 and 2001 have another sign than their variables.
    std::erase_if(stream.variables, [&](const auto& entry) {
      return entry.first == 1935 || entry.first == 2001 ||
             !stream.file.find_variable(entry.second) ||
             (is_magnetic_code(entry.first) && !config_.reference_state.is_magnetic);
    });
    const std::vector<ExportedRecord> all = list_records(*records);
    write_files(stream, all, all.empty() ? 1 : all.back().iteration);
    return !stream.variables.empty();
  }

  /// A file has the records of `iterations_per_file` iterations, and is named after the last.
  void write_files(const ExportedStream& stream, std::span<const ExportedRecord> records,
                   std::int64_t iterations_per_file) {
    if (stream.variables.empty()) return;
    if (stream.kind.layout == Layout::volumes) return write_volumes(stream, records);
    const auto get_last_iteration = [&](const ExportedRecord& record) {
      return exec::ceil_divide<std::int64_t>(record.iteration, iterations_per_file) *
             iterations_per_file;
    };
    const auto share_file = [&](const auto& a, const auto& b) {
      return get_last_iteration(a) == get_last_iteration(b);
    };
    for (const std::span<const ExportedRecord> group : records | std::views::chunk_by(share_file))
      write_file(stream, fmt::format("{:08}", get_last_iteration(group.back())), group.back(),
                 [&](BinaryWriter& writer) { write_records(stream, group, grid_, writer); });
  }

  void write_volumes(const ExportedStream& stream, std::span<const ExportedRecord> records) {
    for (const auto& [code, name] : stream.variables) {
      const int variable = stream.file.get_variable_id(name);
      const std::vector<std::size_t> shape = stream.file.get_full_block(variable).count;
      if (!std::ranges::equal(
              shape | std::views::drop(1),
              std::array<std::size_t, 3>{config_.levels.size(),
                                         static_cast<std::size_t>(config_.sphere.latitude_count),
                                         static_cast<std::size_t>(config_.sphere.longitude_count)}))
        return directory_.add_note(
            "Spherical_3D is not exported, because its fields were written with a stride.");
      const bool is_odd = quantities_.get_graph()
                              .get_properties(quantities_.resolve_quantity(name).value[0].index)
                              .is_odd;
      for (const ExportedRecord& record : records)
        write_file(stream, fmt::format("{:08}_{:05}", record.iteration, code), record,
                   [&](BinaryWriter& writer) {
                     write_volume(stream.file, variable, record.index, is_odd, config_, grid_,
                                  writer);
                   });
    }
    for (const ExportedRecord& record : records)
      write_file(stream, fmt::format("{:08}_grid", record.iteration), record,
                 [&](BinaryWriter& writer) { write_volume_grid(grid_, writer); });
  }

  /// The run and the last record identify the content, so an unchanged file is not written again.
  void write_file(const ExportedStream& stream, const std::string& name, const ExportedRecord& last,
                  const std::function<void(BinaryWriter&)>& write_content) {
    directory_.write_file(
        std::filesystem::path(stream.kind.directory) / name,
        [&](const std::filesystem::path& path) {
          BinaryWriter writer(path);
          write_content(writer);
          writer.close_file();
        },
        fmt::format("{}:{}:{}", stream.file.find_text(io::NetcdfFile::global, "run_id"), last.index,
                    last.time));
  }

  const run::ExportSource& run_;
  run::ExportDirectory& directory_;
  ExportParameters parameters_;
  Config config_;
  Quantities quantities_;
  ExportGrid grid_;
};

} // namespace

void export_output(const run::ExportSource& run, run::ExportDirectory& directory) {
  OutputExporter(run, directory).export_kinds();
}

} // namespace barocline::shell::rayleigh
