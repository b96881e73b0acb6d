#include <barocline/models/ocean/ogstm/export.hpp>

#include <barocline/core/calendar.hpp>
#include <barocline/io/netcdf/stored_records.hpp>
#include <barocline/models/ocean/mesh/mesh_factory.hpp>
#include <barocline/models/ocean/ogstm/output_files.hpp>
#include <barocline/models/ocean/ogstm/output_settings.hpp>
#include <barocline/run/export.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/restart_source.hpp>

#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::ocean::ogstm {
namespace {

/// Formats the model time `time`, in s, as yyyymmdd-hh:mm:ss.
std::string format_ogstm_date(const io::Epoch& epoch, double time) {
  const io::Calendar calendar(epoch.calendar);
  const io::Date date =
      calendar.to_date(std::round(calendar.to_seconds(io::parse_date(epoch.date)) + time));
  const auto second = std::lround(date.second);
  return fmt::format("{:04}{:02}{:02}-{:02}:{:02}:{:02}", date.year, date.month, date.day,
                     second / 3600, second / 60 % 60, second % 60);
}

/// The fields of a record file of stride 1.
class StreamReader {
public:
  explicit StreamReader(const std::filesystem::path& path)
      : records_(path), file_(records_.get_file()), reader_(file_), times(records_.read_times()) {
    const int time = file_.get_variable_id("time");
    epoch = {file_.get_text_attribute(time, "units").substr(std::strlen("seconds since ")),
             file_.get_text_attribute(time, "calendar")};
    for (const std::string& name : records_.list_record_variables()) {
      std::vector<std::string> dimensions;
      for (const auto& dimension : reader_.get_grid_dimensions(file_.get_variable_id(name)))
        dimensions.push_back(dimension.name);
      using Names = std::vector<std::string>;
      if (dimensions == Names{"depth", "y", "x"}) volumes.push_back(name);
      else if (dimensions == Names{"y", "x"}) surfaces.push_back(name);
      else others.push_back(name);
    }
    if (volumes.empty() && surfaces.empty()) return;
    grid = {file_.get_dimension_length("x"), file_.get_dimension_length("y"),
            reader_.read_stored_values(file_.get_variable_id("lon"), 0),
            reader_.read_stored_values(file_.get_variable_id("lat"), 0)};
    if (!volumes.empty()) grid.depth = file_.read_all(file_.get_variable_id("depth"));
  }

  /// Writes the file `name` from one record of `variable`, unless its values are unchanged.
  void export_field(
      run::ExportDirectory& directory, const std::string& name, const std::string& variable,
      std::size_t record,
      const std::function<void(const std::filesystem::path&, std::vector<double>)>& write) {
    const int id = file_.get_variable_id(variable);
    std::vector<double> values = reader_.read_stored_values(id, record);
    const std::uint64_t checksum =
        io::compute_list_checksum(std::array{io::ListRange{0, values.size()}}, values.data());
    directory.write_file(
        name, [&](const auto& path) { write(path, reader_.expand_values(id, std::move(values))); },
        records_.get_attribute("run_id") + io::format_checksum(checksum));
  }

private:
  io::StoredRecords records_;
  const io::NetcdfFile& file_;
  io::ExpandingReader reader_;

public:
  std::vector<double> times;
  io::Epoch epoch;
  OutputGrid grid;
  std::vector<std::string> volumes, surfaces, others;
};

/// The scheduled start and end of the mean whose record has `time`. The record is later than that
/// end if no step ends there.
std::pair<double, double> find_mean_window(const run::StreamConfig& stream, double time) {
  const double reached_time = time * (1 + 1e-12);
  double start = stream.start, end = time;
  if (stream.times->empty()) {
    const double interval =
        stream.interval->value_or(time); // a valid stream has times or an interval
    end = start + std::floor((reached_time - start) / interval) * interval;
    start = end - interval;
  } else {
    const std::set<double> times(std::from_range, *stream.times);
    if (auto next = times.upper_bound(reached_time); next != times.begin()) {
      end = *--next;
      if (next != times.begin()) start = *--next;
    }
  }
  return {std::max(start, end - stream.window->value_or(HUGE_VAL)), end};
}

std::string get_ogstm_name(const std::string& variable) {
  for (const auto& [name, diagnostic] : physical_fields)
    if (diagnostic == variable) return std::string(name);
  return variable;
}

class Exporter {
public:
  Exporter(const run::ExportSource& source, run::ExportDirectory& directory)
      : source_(source), settings_(source.get_settings()), directory_(directory),
        config_(run::parse_output_config(settings_)),
        mesh_config_(make_mesh_parameters().parse_config(settings_)) {}

  void export_means() {
    std::vector<std::string> directories(std::from_range, mean_directories);
    run::StreamConfig means = config_.means;
    means.name = "means";
    if (!means.variables.is_default) {
      const std::string& name = settings_.text("ogstm.means_directory");
      if (export_mean_stream(means, name)) std::erase(directories, name);
    }
    for (const run::StreamConfig& stream : config_.user_streams) {
      if (!*stream.window || stream.variables.is_default) continue;
      if (directories.empty() || stream.stride > 1)
        directory_.add_note(fmt::format(
            "{}.nc is not exported: OGSTM has two sets of means, and no stride.", stream.name));
      else if (export_mean_stream(stream, directories.front()))
        directories.erase(directories.begin());
    }
    if (directories.size() == mean_directories.size())
      directory_.add_note("The run has no time means of whole fields; see means.variables.");
  }

  /// The checkpoint has the last state if fields.nc lacks tracers or precision.
  void export_restarts() {
    const std::vector<std::string> tracers = list_tracers();
    const auto path = source_.get_files().get_record_path("fields");
    std::unique_ptr<StreamReader> snapshots;
    if (config_.fields.stride == 1 && run::is_record_file(path))
      snapshots = std::make_unique<StreamReader>(path);
    std::vector<std::string> stored_tracers;
    for (const std::string& name : tracers)
      if (snapshots && std::ranges::contains(snapshots->volumes, name))
        stored_tracers.push_back(name);
    const bool is_rounded =
        config_.fields.precision == "single" && config_.run_precision != "single";
    std::string checkpoint_date;
    if (is_rounded || stored_tracers != tracers) checkpoint_date = export_checkpoint(tracers);
    if (!snapshots || stored_tracers.empty()) return;
    adopt_ogstm_depths(snapshots->grid);

    std::map<std::string, std::size_t> records; // by date
    for (std::size_t record = 0; record < snapshots->times.size(); ++record)
      if (const double time = snapshots->times[record]; time > 0)
        records[format_ogstm_date(snapshots->epoch, time)] = record;
    records.erase(checkpoint_date);
    if (is_rounded && !records.empty())
      directory_.add_note("The restarts from fields.nc are rounded, by output.precision.");
    for (const auto& [date, record] : records)
      for (const std::string& tracer : stored_tracers)
        snapshots->export_field(directory_, format_restart_name(date, tracer), tracer, record,
                                [&](const auto& file, std::vector<double> values) {
                                  write_restart_file(file, snapshots->grid, tracer, date,
                                                     std::move(values));
                                });
  }

  void export_mesh() {
    std::shared_ptr<const Mesh> original;
    try {
      original = make_mesh(settings_, mesh_config_, nullptr);
    } catch (const InputError& error) {
      return directory_.add_note(fmt::format("meshmask.nc is not exported: {}", error.what()));
    }
    const io::CheckpointReader* checkpoint = source_.find_checkpoint();
    directory_.write_file(
        "meshmask.nc",
        [&](const std::filesystem::path& path) {
          if (const auto file = find_ogstm_mesh_file()) std::filesystem::copy_file(*file, path);
          else write_mesh_file(path, *original);
        },
        checkpoint != nullptr ? run::format_run_id(checkpoint->get_header()) : "");
  }

private:
  static std::string format_restart_name(const std::string& date, const std::string& tracer) {
    return fmt::format("RESTARTS/RST.{}.{}.nc", date, tracer);
  }

  /// The meshmask.nc of the OGSTM directory that the case was converted from, if it still exists.
  std::optional<std::filesystem::path> find_ogstm_mesh_file() const {
    const std::vector<std::string>& files = mesh_config_.files;
    if (settings_.is_default("ogstm.notes") || files.size() != 1 ||
        !std::filesystem::is_regular_file(files.front()))
      return {};
    return files.front();
  }

  /// A run estimates the depths of levels from the cells' thicknesses if its mesh has no 1-D gdept.
  void adopt_ogstm_depths(OutputGrid& grid) const {
    const auto path = find_ogstm_mesh_file();
    if (!path) return;
    const io::NetcdfFile file(*path, io::NetcdfFile::Mode::read);
    if (const auto id = file.find_variable("nav_lev");
        id && file.get_full_block(*id).count == std::vector{grid.depth.size()})
      grid.depth = file.read_all(*id);
  }

  /// Returns whether the stream has a field to export.
  bool export_mean_stream(const run::StreamConfig& stream, const std::string& subdirectory) {
    const auto path = source_.get_files().get_record_path(stream.name);
    if (!run::is_record_file(path)) {
      directory_.add_note(fmt::format("{} is missing, or is not a record file.", path.string()));
      return true;
    }
    StreamReader reader(path);
    if (!reader.others.empty())
      directory_.add_note(fmt::format("OGSTM has no files for these variables of {}.nc: {}.",
                                      stream.name, fmt::join(reader.others, ", ")));
    std::vector<std::string> fields = reader.volumes;
    fields.append_range(reader.surfaces);
    if (fields.empty()) return false;
    adopt_ogstm_depths(reader.grid);

    // An extended run can have two records of one window, of which the later is final.
    std::map<std::pair<double, double>, std::size_t> records;
    for (std::size_t record = 0; record < reader.times.size(); ++record)
      records[find_mean_window(stream, reader.times[record])] = record;
    const auto zero_fields = settings_.find<std::vector<std::string>>("ogstm.zero_fields");
    for (const auto& [window, record] : records) {
      const auto [start, end] = window;
      const auto export_mean = [&](const std::string& name, const std::string& variable,
                                   bool is_zero) {
        const MeanFile contents{name, format_ogstm_date(reader.epoch, start),
                                format_ogstm_date(reader.epoch, end),
                                is_zero || std::ranges::contains(reader.surfaces, variable)};
        reader.export_field(directory_,
                            fmt::format("{}/ave.{}.{}.nc", subdirectory,
                                        format_ogstm_date(reader.epoch, (start + end) / 2), name),
                            variable, record, [&](const auto& file, std::vector<double> values) {
                              if (is_zero) { // the top level, with its mask
                                values.resize(reader.grid.lon.size());
                                for (double& value : values) value = std::isnan(value) ? value : 0;
                              }
                              write_mean_file(file, reader.grid, contents, std::move(values));
                            });
      };
      for (const std::string& field : fields) export_mean(get_ogstm_name(field), field, false);
      for (const char* name : zero_field_names)
        if (zero_fields && std::ranges::contains(*zero_fields, subdirectory + '/' + name))
          export_mean(name, fields.front(), true);
    }
    return true;
  }

  /// Returns the date of the restart files, or empty text if there are none.
  std::string export_checkpoint(const std::vector<std::string>& tracers) {
    const io::CheckpointReader* checkpoint = source_.find_checkpoint();
    if (checkpoint == nullptr) {
      directory_.add_note("The run has no checkpoint, and fields.nc lacks tracers or precision.");
      return {};
    }
    const double time = run::Clock::from_attributes(checkpoint->get_header().numbers).get_time();
    const std::unique_ptr<run::Plan> plan = source_.make_plan();
    const std::string date = format_ogstm_date(plan->get_description().epoch, time);
    const Index3 shape = plan->get_description().splitting.cells;
    OutputGrid grid{static_cast<std::size_t>(shape.x), static_cast<std::size_t>(shape.y)};
    for (const io::Coordinate& coordinate : plan->get_experiment().coordinates(1))
      if (const std::string& name = coordinate.variable.name; name == "depth")
        grid.depth = coordinate.values;
      else if (name == "lon" || name == "lat")
        (name == "lon" ? grid.lon : grid.lat) = coordinate.read_values({{}, {shape.x, shape.y, 1}});
    adopt_ogstm_depths(grid);
    for (const std::string& tracer : tracers)
      directory_.write_file(format_restart_name(date, tracer), [&](const auto& path) {
        write_restart_file(path, grid, tracer, date,
                           checkpoint->read_global_field("tracer." + tracer));
      });
    return date;
  }

  /// The checkpoint names them without any input file of the case.
  std::vector<std::string> list_tracers() const {
    std::vector<std::string> fields, tracers;
    if (const io::CheckpointReader* checkpoint = source_.find_checkpoint())
      fields = checkpoint->list_fields();
    else fields = run::list_restart_declarations(*source_.make_plan()).field_names;
    for (constexpr std::string_view prefix = "tracer."; const std::string& name : fields)
      if (name.starts_with(prefix)) tracers.push_back(name.substr(prefix.size()));
    return tracers;
  }

  const run::ExportSource& source_;
  const io::Case& settings_;
  run::ExportDirectory& directory_;
  run::OutputConfig config_;
  MeshConfig mesh_config_;
};

} // namespace

void export_files(const run::ExportSource& source, run::ExportDirectory& directory) {
  Exporter exporter(source, directory);
  exporter.export_means();
  exporter.export_restarts();
  exporter.export_mesh();
}

} // namespace barocline::ocean::ogstm
