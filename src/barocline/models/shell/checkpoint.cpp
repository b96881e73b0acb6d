#include <barocline/models/shell/checkpoint.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/models/shell/initial_state.hpp>
#include <barocline/run/clock.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::shell {
namespace {

constexpr const char* header_name = "shell";
/// The coefficient pitch, the terms in the core, and then the terms and the outer radius of each
/// subdomain. It is absent for a single subdomain without a conducting or free core.
constexpr const char* layout_name = "shell.radial_layout";

/// Indices into the checkpoint variable `shell`.
enum HeaderIndex : std::uint8_t {
  nr_entry,
  degree_entry,
  symmetry_entry,
  magnetism_entry,
  inner_entry,
  outer_entry,
  valid_count_entry,
  step_entry,
  header_size = step_entry + 2
};

/// Rows [`first`, `first` + `count`) of a variable with `global_count` rows of `length` values.
io::NamedField make_row_field(const std::string& name, exec::Device& device, double* data,
                              int length, int first, int count, int global_count) {
  return {name,
          numerics::FieldView<double>{
              &device, data, exec::Layout::make_dense({length, 1, count}), {0, 0, first}},
          exec::Index3{length, 1, global_count}};
}

std::string get_entry_name(const Unknown& unknown) {
  return unknown.scalar_index > 0 ? "scalars." + unknown.name : unknown.name;
}

std::string get_functions_name(const Unknown& unknown) {
  return get_entry_name(unknown) + ".functions";
}

/// The coefficients of a range of degrees, and the Chebyshev series of their radial functions.
struct StoredCoefficients {
  numerics::Sphere sphere;
  DegreeRange degrees;
  int pitch, term_count; ///< the functions of a row, and the terms of a function
  std::vector<double> coefficients, series;

  static StoredCoefficients allocate(const numerics::Sphere& sphere, DegreeRange degrees, int pitch,
                                     int term_count) {
    StoredCoefficients stored{sphere, degrees, pitch, term_count};
    stored.coefficients.resize(stored.get_mode_stride() * degrees.mode_count);
    stored.series.resize(stored.get_degree_stride() * degrees.size());
    return stored;
  }

  std::size_t get_mode_stride() const { return std::size_t{2} * pitch; }
  std::size_t get_degree_stride() const { return std::size_t{1} * pitch * term_count; }

  /// The coefficients and the series of the degrees that `other` also contains.
  std::array<std::span<double>, 2> select_overlap(DegreeRange other) {
    const int begin = std::clamp(other.begin, degrees.begin, degrees.end);
    const DegreeRange overlap =
        DegreeRange::from_bounds(sphere, begin, std::clamp(other.end, begin, degrees.end));
    return {std::span(coefficients)
                .subspan((overlap.first_mode - degrees.first_mode) * get_mode_stride(),
                         overlap.mode_count * get_mode_stride()),
            std::span(series).subspan((begin - degrees.begin) * get_degree_stride(),
                                      overlap.size() * get_degree_stride())};
  }
};

/// Returns this rank's range of `target_ranges`, given its range of `source_ranges` in `source`.
/// Collective.
StoredCoefficients redistribute_degrees(parallel::Communicator& ranks, StoredCoefficients& source,
                                        const std::vector<DegreeRange>& source_ranges,
                                        const std::vector<DegreeRange>& target_ranges) {
  constexpr int tag = 4;
  StoredCoefficients target = StoredCoefficients::allocate(
      source.sphere, target_ranges[ranks.get_rank()], source.pitch, source.term_count);
  std::vector<parallel::Message> sends, receives;
  for (int peer = 0; peer < ranks.size(); ++peer)
    for (const auto [sent, received] :
         std::views::zip(source.select_overlap(target_ranges[peer]),
                         target.select_overlap(source_ranges[peer]))) {
      if (peer == ranks.get_rank()) {
        std::ranges::copy(sent, received.begin());
        continue;
      }
      if (!sent.empty()) sends.push_back({peer, tag, sent.data(), sent.size_bytes()});
      if (!received.empty())
        receives.push_back({peer, tag, received.data(), received.size_bytes()});
    }
  if (ranks.size() > 1) ranks.finish_exchange(ranks.start_exchange(sends, receives));
  return target;
}

/// Projects `stored` onto the radial functions of `state`, as `project_expansions` does.
std::vector<double> project_stored_coefficients(const SpectralState& state, const Unknown& unknown,
                                                const StoredCoefficients& stored,
                                                const SeriesProjector& projector,
                                                const SteadyState* steady_state) {
  const numerics::Sphere& sphere = state.config.sphere;
  const std::size_t mode_stride = stored.get_mode_stride(),
                    degree_stride = stored.get_degree_stride();
  const auto get_expansion = [&](int degree) {
    std::vector<double> rows(sphere.count_orders(degree) * mode_stride), series(degree_stride);
    if (stored.degrees.contains(degree)) {
      std::copy_n(&stored.series[(degree - stored.degrees.begin) * degree_stride], degree_stride,
                  series.begin());
      for (int order = 0; order <= degree; order += sphere.symmetry)
        if (order % stored.sphere.symmetry == 0)
          std::copy_n(&stored.coefficients[(stored.sphere.get_mode_index(degree, order) -
                                            stored.degrees.first_mode) *
                                           mode_stride],
                      mode_stride, &rows[order / sphere.symmetry * mode_stride]);
    }
    return RadialExpansion{std::move(rows), std::move(series)};
  };
  return project_expansions(state, steady_state, unknown, projector, get_expansion);
}

} // namespace

std::vector<CheckpointFields::Entry> CheckpointFields::list_entries(const Config& config) {
  std::vector<Entry> entries{{header_name, &CheckpointFields::make_header_view}};
  if (config.basis.count_subdomains() > 1 || config.has_conducting_core() || config.has_free_core())
    entries.push_back({layout_name, &CheckpointFields::make_layout_view});
  for (const Unknown& unknown : config.unknowns) {
    for (int age = 0; const char* suffix : {"", ".forcing1", ".forcing2"})
      entries.push_back({get_entry_name(unknown) + suffix,
                         std::bind_back(&CheckpointFields::make_coefficient_view, unknown, age++)});
    entries.push_back({get_functions_name(unknown),
                       std::bind_back(&CheckpointFields::make_eigenfunction_view, unknown)});
  }
  return entries;
}

std::vector<fields::ExternalFieldId>
CheckpointFields::declare_fields(const Config& config, fields::FieldRegistry& registry) {
  std::vector<fields::ExternalFieldId> ids;
  for (const Entry& entry : list_entries(config))
    ids.push_back(registry.add_external_field(entry.name));
  return ids;
}

void CheckpointFields::bind_fields(fields::AnyFieldStore& store,
                                   const std::vector<fields::ExternalFieldId>& ids) {
  for (std::size_t index = 0; const Entry& entry : list_entries(state_.config))
    store.bind_field(ids.at(index++), std::bind_front(entry.make_view, std::ref(*this)));
}

double* CheckpointFields::get_array(const Unknown& unknown, int age) const {
  return (age == 0 ? state_.coefficients.data() : stepper_.get_forcing(age)) +
         unknown.index * state_.count_unknown_coefficients();
}

io::NamedField CheckpointFields::make_coefficient_view(const Unknown& unknown, int age) {
  return make_row_field({}, state_.context.device, get_array(unknown, age),
                        2 * state_.config.get_coefficient_pitch(), state_.degrees.first_mode,
                        state_.degrees.mode_count, state_.config.sphere.count_modes());
}

io::NamedField CheckpointFields::make_header_view() {
  const Config& config = state_.config;
  TimeStepper::History& history = stepper_.history;
  header_ = {1.0 * config.nr,
             1.0 * config.sphere.degree,
             1.0 * config.sphere.symmetry,
             config.reference_state.is_magnetic ? 1.0 : 0.0,
             config.reference_state.inner_radius,
             config.reference_state.outer_radius,
             1.0 * history.valid_count,
             history.steps[0],
             history.steps[1]};
  parallel::Communicator& ranks = state_.context.ranks;
  io::NamedField field = make_row_field(header_name, *host_, header_.data(), header_size, 0,
                                        ranks.is_root() ? 1 : 0, 1);
  field.after_reading = [this, &history, &ranks] {
    ranks.all_reduce(header_, parallel::ReduceOp::max); // only the root has read the values
    history = {static_cast<int>(header_[valid_count_entry]),
               {header_[step_entry], header_[step_entry + 1]}};
  };
  return field;
}

io::NamedField CheckpointFields::make_layout_view() {
  const Config& config = state_.config;
  layout_ = {1.0 * config.get_coefficient_pitch(), 1.0 * config.core_term_count};
  for (int n = 0; n < config.basis.count_subdomains(); ++n)
    layout_.insert(layout_.end(),
                   {1.0 * config.basis.get_term_counts()[n], config.basis.get_edges()[n + 1]});
  return make_row_field(layout_name, *host_, layout_.data(), static_cast<int>(layout_.size()), 0,
                        state_.context.ranks.is_root() ? 1 : 0, 1);
}

std::vector<double> CheckpointFields::collect_local_series(const Unknown& unknown) const {
  std::vector<double> series;
  for (int degree = state_.degrees.begin; degree < state_.degrees.end; ++degree)
    std::ranges::copy(state_.radial.get_eigenfunctions(unknown, degree).series,
                      std::back_inserter(series));
  return series;
}

io::NamedField CheckpointFields::make_eigenfunction_view(const Unknown& unknown) {
  const Config& config = state_.config;
  const int length = config.get_coefficient_pitch() * config.count_series_terms();
  series_.resize(std::size_t{1} * length * state_.degrees.size());
  io::NamedField field =
      make_row_field(get_functions_name(unknown), *host_, series_.data(), length,
                     state_.degrees.begin, state_.degrees.size(), config.sphere.degree + 1);
  field.before_writing = [this, unknown] {
    std::ranges::copy(collect_local_series(unknown), series_.begin());
  };
  // The eigenfunctions of another build or processor can differ in rounding and in sign.
  field.after_reading = [this, unknown, &config] {
    if (state_.context.ranks.all_reduce_value<double>(
            collect_local_series(unknown) == series_ ? 0 : 1, parallel::ReduceOp::max) == 0)
      return;
    const SeriesProjector projector(config, config.basis, config.core_term_count);
    StoredCoefficients stored = StoredCoefficients::allocate(
        config.sphere, state_.degrees, config.get_coefficient_pitch(), config.count_series_terms());
    stored.series = series_;
    for (int age = 0; age < 3 && state_.degrees.mode_count > 0; ++age) {
      double* array = get_array(unknown, age);
      state_.context.device.copy(exec::Direction::to_host, stored.coefficients.data(), array,
                                 stored.coefficients.size() * sizeof(double));
      exec::upload(
          state_.context.device, array,
          project_stored_coefficients(state_, unknown, stored, projector,
                                      age == 0 && steady_state_ ? &*steady_state_ : nullptr));
    }
    // The forcing of the core's momentum belongs to no function, so the projection loses it.
    if (config.has_free_core()) stepper_.history.valid_count = 0;
  };
  return field;
}

InitialCheckpoint::InitialCheckpoint(const Config& config) try
    : path_(config.initial.checkpoint.value.value_or("")) {
  const io::CheckpointReader file(path_);
  if (!file.has_field(header_name))
    throw InputError("expected a checkpoint of model shell, got one of another model");
  const auto read_row = [&](const char* name, int length) {
    std::vector<double> row(length);
    file.read_fields(*parallel::make_serial_communicator(), {},
                     {make_row_field(name, *exec::open_cpu(1), row.data(), length, 0, 1, 1)});
    return row;
  };
  const std::vector<double> header = read_row(header_name, header_size);
  nr_ = static_cast<int>(header[nr_entry]);
  sphere_ = {static_cast<int>(header[degree_entry]), static_cast<int>(header[symmetry_entry])};
  for (const Unknown& unknown : config.unknowns)
    if (file.has_field(get_entry_name(unknown))) stored_names_.insert(unknown.name);
    else missing_names_.push_back(unknown.name);
  time_ = run::Clock::from_attributes(file.get_header().numbers).get_time();
  const ReferenceState& reference = config.reference_state;
  if (std::hypot(header[inner_entry] - reference.inner_radius,
                 header[outer_entry] - reference.outer_radius) > 1e-6 * reference.outer_radius)
    throw InputError(fmt::format("expected the radii of the case, {:g} and {:g}, got {:g} and {:g}",
                                 reference.inner_radius, reference.outer_radius,
                                 header[inner_entry], header[outer_entry]));

  const std::vector<double> layout =
      file.has_field(layout_name)
          ? read_row(layout_name, file.get_shape(io::make_entry_name(layout_name)).x)
          : std::vector<double>{1.0 * (nr_ + nr_ % 2), 0, 1.0 * nr_, reference.outer_radius};
  coefficient_pitch_ = static_cast<int>(layout.at(0));
  core_term_count_ = static_cast<int>(layout.at(1));
  edges_ = {reference.inner_radius};
  for (std::size_t n = 2; n + 1 < layout.size(); n += 2) {
    term_counts_.push_back(static_cast<int>(layout[n]));
    edges_.push_back(layout[n + 1]);
  }
  edges_.back() = reference.outer_radius;
} catch (const InputError& error) {
  config.initial.checkpoint.reject(error.what());
}

std::string InitialCheckpoint::format_summary() const {
  return fmt::format(
      "starting at t = {:g} from a checkpoint with {} radii, lmax {} and symmetry {}; "
      "the other initial keys are not used{}",
      time_, nr_, sphere_.degree, sphere_.symmetry,
      missing_names_.empty() ? ""
                             : fmt::format(", except for {}", fmt::join(missing_names_, ", ")));
}

void InitialCheckpoint::load_state(SpectralState& state, const SteadyState& steady_state) const {
  parallel::Communicator& ranks = state.context.ranks;
  std::unique_ptr<io::CheckpointReader> file;
  ranks.together([&] { file = std::make_unique<io::CheckpointReader>(path_); });
  // The checksums also cover truncated degrees, so the ranks read equal parts of the stored grid.
  const int degree_count = sphere_.degree + 1;
  const std::vector<DegreeRange> read_ranges = partition_degrees(sphere_, nr_, ranks.size());
  std::vector<DegreeRange> required_ranges =
      partition_degrees(state.config.sphere, state.config.nr, ranks.size());
  for (DegreeRange& range : required_ranges)
    range = DegreeRange::from_bounds(sphere_, std::min(range.begin, degree_count),
                                     std::min(range.end, degree_count));
  const DegreeRange& degrees = read_ranges[ranks.get_rank()];
  const numerics::PiecewiseChebyshev basis(edges_, term_counts_);
  const SeriesProjector projector(state.config, basis, core_term_count_);
  StoredCoefficients stored = StoredCoefficients::allocate(sphere_, degrees, coefficient_pitch_,
                                                           basis.count_terms() + core_term_count_);
  const auto host = exec::open_cpu(1);
  for (const Unknown& unknown : state.config.unknowns) {
    if (!contains(unknown)) continue;
    file->read_fields(ranks, {},
                      {make_row_field(get_entry_name(unknown), *host, stored.coefficients.data(),
                                      2 * stored.pitch, degrees.first_mode, degrees.mode_count,
                                      sphere_.count_modes()),
                       make_row_field(get_functions_name(unknown), *host, stored.series.data(),
                                      stored.pitch * stored.term_count, degrees.begin,
                                      degrees.size(), degree_count)});
    state.upload_unknown(unknown,
                         project_stored_coefficients(
                             state, unknown,
                             redistribute_degrees(ranks, stored, read_ranges, required_ranges),
                             projector, &steady_state));
  }
}

} // namespace barocline::shell
