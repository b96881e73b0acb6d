#include <barocline/models/ocean/inputs/mesh_input.hpp>

#include <barocline/config/expression/expression.hpp>
#include <barocline/config/toml_case.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/exec/host_array.hpp>
#include <barocline/exec/run_in_parallel.hpp>
#include <barocline/io/input/input_keys.hpp>
#include <barocline/models/ocean/inputs/field_units.hpp>
#include <barocline/models/ocean/inputs/record_placement.hpp>
#include <barocline/models/ocean/regridding/regridder.hpp>

#include <fmt/format.h>
#include <numeric>
#include <ranges>

namespace barocline::ocean {
namespace {

/// Whether a variable is horizontally uniform and needs interpolation.
bool is_single_column(const io::RecordData& data, const Mesh& mesh, const Placement& placement) {
  return data.cells.x == 1 && data.cells.y == 1 &&
         (mesh.get_horizontal_box().size() > 1 || (!placement.is_2d && data.cells.z != mesh.nz));
}

/// Makes time units without a reference date, such as "s", count from the start of the run.
void anchor_relative_times(std::vector<io::Record>& records, const io::TimeReference& reference) {
  const std::string suffix = " since " + reference.format_time(0);
  for (io::Record& record : records)
    for (io::CfTime* time : {&record.timestamp.time, &record.timestamp.shared_time,
                             &record.timestamp.lower, &record.timestamp.upper})
      if (!time->units.empty() && !io::to_lower_case(time->units).contains("since"))
        *time = {time->units + suffix, {}, time->value};
}

} // namespace

io::Dataset MeshInput::open_dataset(const io::Case& settings, const std::string& key,
                                    const std::vector<std::string>& patterns,
                                    const std::vector<std::string>& names, bool are_required) try {
  const std::vector<std::filesystem::path> files = io::find_files(patterns);
  io::Dataset dataset(files, names, io::applies_metadata(settings));
  for (const std::string& name : are_required ? names : std::vector<std::string>{}) {
    std::set<std::filesystem::path> files_with_variable;
    for (const io::Record& record : dataset.find_records({name}))
      for (const io::RecordData::Piece& piece : record.data.pieces)
        files_with_variable.insert(piece.path);
    if (!files_with_variable.empty() && !std::ranges::all_of(patterns, io::has_name_list)) continue;
    for (const std::filesystem::path& file : files)
      if (!files_with_variable.contains(file))
        throw InputError(
            fmt::format("expected the variable {} in {}, got none", name, file.string()));
  }
  return dataset;
} catch (const InputError& error) {
  settings.reject(key, error.what());
}

std::vector<io::Record> MeshInput::find_key_records(const io::Case& settings,
                                                    const std::string& key) {
  const auto* source = std::get_if<io::FileVariable>(settings.find_value(key));
  if (source == nullptr || io::is_text_table(source->file)) return {};
  return open_dataset(settings, key, {source->file}, {source->variable}, true)
      .find_records({source->variable});
}

MeshInput::MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh,
                     Placement placement, std::string expression_text)
    : origin_(settings.get_origin(key)), mesh_(&mesh), placement_(placement),
      expression_text_(std::move(expression_text)) {
  if (expression_text_.empty() ||
      !io::Expression(expression_text_, io::Expression::all_variables).uses_variable("t"))
    return;
  if (settings.is_default("forcing.interval"))
    origin_.reject(
        "expected forcing.interval, the sampling interval of an expression in t, got no value");
  timeline_ = io::Timeline(settings.number("forcing.interval"));
}

MeshInput::MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh,
                     Placement placement, std::vector<io::Record> records,
                     const std::optional<SeriesOptions>& series_options, bool has_name_list)
    : MeshInput(settings, key, mesh, placement, std::string()) {
  if (records.empty() || (std::get_if<io::FileVariable>(settings.find_value(key)) != nullptr &&
                          is_single_column(records.front().data, mesh, placement)))
    load_table(settings,
               series_options && series_options->is_initial ? std::nullopt : series_options);
  else load_records(settings, std::move(records), series_options, has_name_list);
}

MeshInput::MeshInput(const io::Case& settings, const std::string& key, const Mesh& mesh,
                     Placement placement, const std::optional<SeriesOptions>& series_options)
    : MeshInput([&] {
        const io::Value* value = settings.find_value(key);
        if (value == nullptr || std::holds_alternative<std::string>(*value))
          return MeshInput(settings, key, mesh, placement, settings.text(key));
        const auto* source = std::get_if<io::FileVariable>(value);
        return MeshInput(settings, key, mesh, placement, find_key_records(settings, key),
                         series_options, source != nullptr && io::has_name_list(source->file));
      }()) {}

void MeshInput::load_table(const io::Case& settings,
                           const std::optional<SeriesOptions>& series_options) {
  io::TableRequest request(settings, origin_.key);
  request.unit = get_field_unit(settings, origin_.key);
  if (series_options) request.time_reference = series_options->time_reference;
  else if (!request.is_initial_value) std::erase(request.variables, "t");
  if (request.get_options().interpolation == "step")
    origin_.reject(
        R"(expected interpolation = "linear", got "step", which only a factor takes in ocean)");
  table_ = std::make_shared<const io::InputTable>(io::read_table_data(request), request);
  if (const io::TableAxis* times = table_->find_axis("t"); times != nullptr && series_options) {
    const double end = table_->get_time_range()[1];
    timeline_ = io::Timeline(times->nodes,
                             {end, fmt::format("the data of {} end on {}", origin_.key,
                                               series_options->time_reference.format_time(end))});
  }
}

void MeshInput::load_records(const io::Case& settings, std::vector<io::Record> records,
                             const std::optional<SeriesOptions>& series_options,
                             bool has_name_list) try {
  records_ = std::move(records);
  const auto* source = std::get_if<io::FileVariable>(settings.find_value(origin_.key));
  const io::InputOptions options = source != nullptr ? source->options : io::InputOptions{};
  const bool requests_interpolation = options == io::InputOptions{.interpolation = "linear"};
  if (!requests_interpolation && options != io::InputOptions{})
    throw InputError("expected no options for a variable on the mesh, got " +
                     io::format_input_options(options).substr(2));

  const bool is_model_output =
      mesh_->convert_records && mesh_->convert_records(records_, placement_);
  const io::RecordData& first = records_.front().data;
  is_broadcast_ = origin_.key.starts_with("tracers.") && !placement_.is_2d && mesh_->nz > 1 &&
                  first.cells.z == 1 && first.metadata->get_coordinate(Axis::z).values.empty();
  placement_.is_2d = placement_.is_2d || is_broadcast_;
  regridder_ = place_records(records_, *mesh_, placement_, origin_.key, requests_interpolation);
  is_transport_ = is_volume_transport(origin_.key, first);
  convert_units(records_, settings, origin_.key, regridder_ != nullptr);
  if (series_options && series_options->is_initial && (regridder_ || is_model_output)) {
    records_ = {
        interpolate_to_start(records_, series_options->time_reference, series_options->repeats)};
    return;
  }
  if (series_options && !series_options->is_initial) {
    if (requests_interpolation) anchor_relative_times(records_, series_options->time_reference);
    timeline_ =
        io::Timeline(records_, series_options->time_reference, series_options->repeats,
                     has_name_list ? HUGE_VAL : settings.find<double>("forcing.longest_gap"));
    return;
  }
  if (first.pieces.front().path != records_.back().data.pieces.front().path)
    throw InputError("expected one file, got a series of files");
  if (requests_interpolation && records_.size() > 1)
    throw InputError(fmt::format("expected a steady field, got {} times", records_.size()));
  records_ = {records_.back()};
} catch (const InputError& error) {
  origin_.reject(error.what());
}

void MeshInput::read_record(std::vector<double>& values, const CellSubset& subset,
                            std::int64_t number, int threads) const {
  const io::RecordData& data = records_[timeline_.get_record_index(number)].data;
  if (regridder_) return regridder_->interpolate_record(values, data, subset, threads);
  if (!is_broadcast_)
    return read_subset(values, data, subset, mesh_->topology, placement_, threads);
  const CellSubset top_cells = subset.select_top_cells();
  std::vector<double> top_values(top_cells.size);
  read_subset(top_values, data, top_cells, mesh_->topology, placement_, threads);
  for (const auto& [segment, value] : std::views::zip(subset.segments, top_values))
    std::fill_n(values.begin() + segment.first_value, segment.level_count, value);
}

void MeshInput::read_values(std::vector<double>& values, const CellSubset& subset,
                            RecordPosition position, int threads) const try {
  if (!is_interpolated_) return read_record(values, subset, position.record, threads);
  const io::Timeline::Interval interval = timeline_.find_interval(position.time);
  read_record(values, subset, interval.first, threads);
  const double weight = interval.compute_weight(position.time);
  if (weight <= 0) return;
  std::vector<double> next_values = values;
  read_record(next_values, subset, interval.second, threads);
#pragma omp parallel for num_threads(threads)
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] += weight * (next_values[index] - values[index]);
} catch (const InputError& error) {
  origin_.reject(error.what());
}

void MeshInput::evaluate_values(std::vector<double>& values, const CellSubset& subset, double time,
                                int threads) const {
  using Coordinates = io::Expression::Point;

  // `evaluate_column(surface_point, segment, column_values)` sets the values of one segment.
  const auto evaluate_segment = [&](const ColumnSegment& segment, const auto& evaluate_column) {
    const auto original =
        mesh_->topology.find_original_point(placement_.point, segment.i, segment.j);
    if (!original) return;
    const auto [lon, lat, e1, e2] =
        subset.region->get_column(segment.i, segment.j).get_point(placement_.point);
    const double i = std::floor(original->i * mesh_->coarsening_factor[0]);
    const double j = std::floor(original->j * mesh_->coarsening_factor[1]);
    const auto column = std::span(values).subspan(segment.first_value, segment.level_count);
    evaluate_column(Coordinates{lon, lat, 0, time, lon, lat, 0, i, j}, column);
    if (placement_.is_vector_component)
      for (double& value : column) value *= original->sign;
  };
  if (table_) {
    const bool varies_with_depth =
        table_->find_axis("depth") != nullptr || table_->find_axis("z") != nullptr;
    const bool is_profile =
        std::ranges::all_of(table_->get_data().axes, [](const io::TableAxis& axis) {
          return axis.variable == "depth" || axis.variable == "z" || axis.variable == "t";
        });
    constexpr int segments_per_task = 256;
    const auto tasks = subset.segments | std::views::chunk(segments_per_task);
    exec::run_in_parallel(threads, static_cast<int>(tasks.size()), [&](int task) {
      // Most columns have the same depths, at which a profile is interpolated only once.
      std::vector<double> last_depths(mesh_->nz, NAN), last_values(mesh_->nz);
      for (const ColumnSegment& segment : tasks[task])
        evaluate_segment(segment, [&](Coordinates point, std::span<double> column) {
          for (int level = 0; level < segment.level_count; ++level) {
            if (varies_with_depth) point.depth = subset.depths[segment.first_cell + level];
            point.z = -point.depth;
            if (std::exchange(last_depths[level], point.depth) != point.depth || !is_profile)
              last_values[level] = (*table_)(point);
            column[level] = last_values[level];
          }
        });
    });
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    const io::Expression expression(expression_text_, io::Expression::all_variables);
    const bool varies_with_depth = expression.uses_variable("depth") ||
                                   expression.uses_variable("z") || expression.uses_variable("k");
    std::vector<double> heights, levels;
#pragma omp for schedule(dynamic, 256)
    for (const ColumnSegment& segment : subset.segments)
      evaluate_segment(segment, [&](const Coordinates& point, std::span<double> column) {
        std::span<const double> depths;
        if (varies_with_depth) {
          depths = subset.depths.subspan(segment.first_cell, segment.level_count);
          heights.resize(segment.level_count);
          levels.resize(segment.level_count);
          std::ranges::transform(depths, heights.begin(), std::negate{});
          std::ranges::iota(levels, segment.top_level);
        }
        expression.evaluate_line(
            point,
            {{&Coordinates::z, heights}, {&Coordinates::depth, depths}, {&Coordinates::k, levels}},
            column);
      });
  }
}

void MeshInput::sample_into(std::vector<double>& values, const CellSubset& subset,
                            MissingValuePolicy missing_value_policy, RecordPosition position,
                            int threads, std::span<const double> mask) const {
  exec::resize_in_parallel(values, subset.size, threads);
  if (records_.empty()) evaluate_values(values, subset, position.time, threads);
  else read_values(values, subset, position, threads);
  if (records_.empty()) missing_value_policy = MissingValuePolicy::reject;
  bool is_finite = true;
#pragma omp parallel for schedule(dynamic, 1 << 14) num_threads(threads) reduction(&& : is_finite)
  for (std::size_t index = 0; index < values.size(); ++index) {
    if ((!mask.empty() && !(mask[index] > 0)) ||
        (missing_value_policy == MissingValuePolicy::zero && std::isnan(values[index])))
      values[index] = 0;
    is_finite = is_finite && std::isfinite(values[index]);
  }
  if (!is_finite && missing_value_policy == MissingValuePolicy::reject)
    check_values(
        subset, values, [](double value) { return std::isfinite(value); },
        records_.empty() ? "is not a finite number" : "has no value", position);
}

bool MeshInput::is_entirely_missing() const try {
  return !records_.empty() &&
         std::ranges::none_of(records_, &io::RecordData::has_valid_value, &io::Record::data);
} catch (const InputError& error) {
  origin_.reject(error.what());
}

void MeshInput::check_values(const CellSubset& subset, const std::vector<double>& values,
                             bool (*is_valid)(double), std::string_view problem,
                             RecordPosition position, int threads) const {
  bool are_all_valid = true;
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads) reduction(&& : are_all_valid)
  for (const ColumnSegment& segment : subset.segments)
    are_all_valid =
        are_all_valid &&
        std::ranges::all_of(std::span(values).subspan(segment.first_value, segment.level_count),
                            is_valid);
  if (are_all_valid) return;
  for (const ColumnSegment& segment : subset.segments)
    for (int level = 0; level < segment.level_count; ++level)
      if (const double value = values[segment.first_value + level]; !is_valid(value)) {
        const std::string label =
            !records_.empty()
                ? records_[timeline_.get_record_index(position.record)].data.get_label()
            : table_ ? table_->get_data().label
                     : "the expression";
        origin_.reject(fmt::format(
            "expected a valid value in each wet cell, got {:g}: {} {} at {}", value, label, problem,
            subset.region->describe_cell(segment.i, segment.j, segment.top_level + level)));
      }
}

} // namespace barocline::ocean
